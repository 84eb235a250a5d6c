"""The geometry of a trial's timeline picture, in percent of its width."""

from dataclasses import dataclass, replace
from itertools import groupby

from conformance.judge.history import History, Lane
from conformance.judge.results import StepResult, Trial
from conformance.report.wording import state_text

MAX_ROWS = 40
MAX_BARS = 60  # in one lane; a hot loop has thousands
MIN_WIDTH = 0.6  # so that a state that lasted an instant still shows
MAX_TICKS = 8
CHARACTER_WIDTH = 1.05  # 7 pixels of about 680

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_MARK_LABELS = {"crash": "the operator crashed", "gap": "a gap in the watch: {}", "fault": "fault: {}"}
_WINDOW_NAMES = {"passed": "✓", "failed": "✕", "error": "!"}


@dataclass(frozen=True)
class Bar:
    start: float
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
    story: str = ""


@dataclass(frozen=True)
class Picture:
    rows: list[Row]
    ticks: list[tuple[float, str]]
    actions: list[float]
    """Where a line runs through every row."""
    failed_window: Bar | None
    left_out: int


def picture(past: History, trial: Trial) -> Picture:
    last = max(past.end, *(step.end or 0 for step in trial.steps), 0.1)
    axis = _Axis(last * 1.15)  # room for the last label
    lanes, marks = past.lanes[:MAX_ROWS], past.marks[:MAX_ROWS]
    actions = [
        Row(
            _MARK_LABELS.get(mark.kind, "{}").format(mark.text), mark.kind, [axis.instant(mark.t, mark.kind, mark.text)]
        )
        for mark in marks
    ]
    windows = [
        Row(step.text, f"window {step.status}", [axis.window(step, step.start, step.end, trial.lag)])
        for step in trial.steps
        if step.kind != "action" and step.start is not None and step.end is not None
    ]
    drawn = len(marks) + sum(min(len(lane.spans), MAX_BARS) for lane in lanes)
    return Picture(
        rows=[_lane(lane, axis) for lane in lanes] + sorted(actions + windows, key=lambda row: row.bars[0].start),
        ticks=axis.ticks(),
        actions=[row.bars[0].x for row in actions],
        failed_window=next((row.bars[0] for row in windows if row.bars[0].tone in ("failed", "error")), None),
        left_out=len(past.marks) + sum(len(lane.spans) for lane in past.lanes) - drawn,
    )


@dataclass(frozen=True)
class _Axis:
    end: float

    def bar(self, start: float, stop: float, tone: str, detail: str, *texts: str) -> Bar:
        """A bar that shows the first of `texts` that fits in it."""
        when = f"{start:.2f}s" if start == stop else f"{start:.2f}s to {stop:.2f}s"
        width = max(self._percent(stop - start), MIN_WIDTH)
        text = next((text for text in texts if (len(text) + 1) * CHARACTER_WIDTH <= width), "")
        return Bar(start, self._percent(start), width, tone, text, f"{when}: {detail}")

    def instant(self, t: float, tone: str, detail: str) -> Bar:
        return self.bar(t, t, tone, detail)

    def window(self, step: StepResult, start: float, stop: float, lag: float) -> Bar:
        text = f"{_WINDOW_NAMES.get(step.status, '')} {stop - start:.1f}s"
        if step.window:
            text += f" of {step.window:g}s"
            text += f", {step.node_seconds:.1f}s the node's" if step.node_seconds >= 1 else ""
            text += f", lag {lag:.1f}s" if lag >= 1 and stop - start > step.window + step.node_seconds else ""
        return replace(self.bar(start, stop, step.status, step.status), text=text)

    def ticks(self) -> list[tuple[float, str]]:
        tick = next((seconds for seconds in _TICK_SECONDS if self.end / seconds <= MAX_TICKS), self.end)
        return [(self._percent(n * tick), f"{n * tick:g}s") for n in range(int(0.97 * self.end / tick) + 1)]

    def _percent(self, seconds: float) -> float:
        return round(100 * seconds / self.end, 2)


def _lane(lane: Lane, axis: _Axis) -> Row:
    spans = lane.spans if len(lane.spans) <= MAX_BARS else lane.spans[: MAX_BARS // 2] + lane.spans[-MAX_BARS // 2 :]
    states = [list(same) for _, same in groupby(spans, key=lambda span: span.state)]
    bars = []
    for same in states:
        first, last = same[0], same[-1]
        texts = [state_text(first)] if first is last else []
        tooltip = ", then ".join(map(state_text, same))
        bars.append(axis.bar(first.start, last.end, first.state.lower(), tooltip, *texts, first.state))
    # A brief state has no room for its name, so the label lists them all, the last with its details.
    story = [same[0].state for same in states]
    if lane.deleted_at is None:
        story[-1:] = map(state_text, spans[-1:])
    else:
        bars.append(axis.instant(lane.deleted_at, "deleted", "deleted"))
        story.append("deleted")
    return Row(lane.label, lane.kind, bars, " → ".join(story if len(story) <= 6 else ["…", *story[-5:]]))
