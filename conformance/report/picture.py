"""The geometry of a trial's timeline picture, in percent of its width."""

from dataclasses import dataclass

from conformance.judge.history import History
from conformance.judge.results import Trial
from conformance.report.wording import state_text

MAX_LANES = 40
MAX_BARS = 60  # in one lane; a hot loop has thousands
MIN_WIDTH = 0.6  # so that a state that lasted an instant still shows
MAX_TICKS = 8

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_MARK_LABELS = {"crash": "the operator crashed", "gap": "a gap in the watch: {}", "fault": "fault: {}"}
_WINDOW_NAMES = {"passed": "✓", "failed": "✕", "error": "!"}


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    tone: str
    text: str
    tooltip: str


@dataclass(frozen=True)
class Row:
    label: str
    kind: str
    bars: list[Bar]


@dataclass(frozen=True)
class Picture:
    rows: list[Row]
    ticks: list[tuple[float, str]]
    actions: list[float]
    """Where a line runs through every row."""
    failed_window: Bar | None
    left_out: int


def picture(past: History, trial: Trial) -> Picture:
    end = max(past.end, *(step.end or 0 for step in trial.steps), 0.1) * 1.1  # room for the last label

    def bar(start: float, stop: float, tone: str, text: str, detail: str = "") -> Bar:
        when = f"{start:.2f}s" if start == stop else f"{start:.2f}s to {stop:.2f}s"
        width = max(round(100 * (stop - start) / end, 2), MIN_WIDTH)
        return Bar(round(100 * start / end, 2), width, tone, text, f"{when}: {detail or text}")

    rows, left_out = [], sum(len(lane.spans) for lane in past.lanes)
    for lane in past.lanes[:MAX_LANES]:
        spans = (
            lane.spans if len(lane.spans) <= MAX_BARS else lane.spans[: MAX_BARS // 2] + lane.spans[-MAX_BARS // 2 :]
        )
        bars = [bar(span.start, span.end, span.state.lower(), state_text(span)) for span in spans]
        left_out -= len(bars)
        if lane.deleted_at is not None:
            bars.append(bar(lane.deleted_at, lane.deleted_at, "deleted", "✕ deleted"))
        rows.append(Row(lane.label, lane.kind, bars))

    timed = [
        (
            mark.t,
            Row(
                _MARK_LABELS.get(mark.kind, "{}").format(mark.text),
                mark.kind,
                [bar(mark.t, mark.t, mark.kind, "", mark.text)],
            ),
        )
        for mark in past.marks
    ]
    left_out += max(0, len(timed) - MAX_LANES)
    timed = timed[:MAX_LANES]
    actions = [row.bars[0].x for _, row in timed]
    failed_window = None
    for step in trial.steps:
        if step.kind != "action" and step.start is not None and step.end is not None:
            text = f"{_WINDOW_NAMES.get(step.status, '')} {step.end - step.start:.1f}s"
            window = bar(step.start, step.end, step.status, text, f"{step.text} ({step.status})")
            timed.append((step.start, Row(step.text, f"window {step.status}", [window])))
            if step.status in ("failed", "error"):
                failed_window = window
    rows += [row for _, row in sorted(timed, key=lambda each: (each[0], each[1].kind.startswith("window")))]

    tick = next((seconds for seconds in _TICK_SECONDS if end / seconds <= MAX_TICKS), end)
    ticks = [(round(100 * n * tick / end, 2), f"{n * tick:g}s") for n in range(int(0.97 * end / tick) + 1)]
    return Picture(rows, ticks, actions, failed_window, left_out)
