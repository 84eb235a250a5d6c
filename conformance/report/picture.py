"""The pictures of a trial: its timeline, and a chart of its series. Both are measured in percent of their width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from conformance.judge.history import History, Lane, Mark
from conformance.judge.results import StepResult, Trial
from conformance.report.timers import Timer
from conformance.report.wording import state_text

MAX_ROWS = 40
MAX_ALIKE = 6  # lanes with one story; more would only push the case's steps out of sight
MAX_BARS = 60  # in one lane; a hot loop has thousands
MAX_LINES = 8  # in one chart, as there are no more colours that can be told apart
MIN_WIDTH = 0.6  # so that a state that lasted an instant still shows
MAX_TICKS = 8
CHARACTER_WIDTH = 1.05  # 7 pixels of about 680
NOTICEABLE = 0.5  # seconds by which an action or a window has to go on before that is explained

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_MARK_LABELS = {"crash": "the operator crashed", "gap": "a gap in the watch: {}", "fault": "fault: {}"}
_WINDOW_NAMES = {"passed": "✓", "failed": "✕", "error": "!"}

Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Bar:
    start: float
    x: float
    width: float
    tone: str
    text: str
    tooltip: str

    @property
    def is_tight(self) -> bool:
        """Whether its text would be cut off on a phone or on paper, where the picture is half as wide."""
        return (len(self.text) + 1) * CHARACTER_WIDTH * 2 > self.width


@dataclass(frozen=True)
class Row:
    label: str
    kind: str
    bars: list[Bar]
    story: str = ""
    limit: float | None = None  # where its time ran out


@dataclass(frozen=True)
class Picture:
    rows: list[Row]
    ticks: list[tuple[float, str]]
    actions: list[float]  # where a line runs through every row
    deadlines: list[float]  # likewise
    failed_window: Bar | None
    others: int  # the jobs and pods that have no lane
    left_out: int


@dataclass(frozen=True)
class _Axis:
    end: float

    def bar(self, start: float, stop: float, tone: str, detail: str, *texts: str) -> Bar:
        """Make a bar that shows the first of `texts` that fits in it."""
        when = f"{start:.2f}s" if start == stop else f"{start:.2f}s to {stop:.2f}s"
        width = max(self.percent(min(stop, self.end) - start), MIN_WIDTH)
        text = next((text for text in texts if (len(text) + 1) * CHARACTER_WIDTH <= width), "")
        return Bar(start, self.percent(start), width, tone, text, f"{when}: {detail}")

    def ticks(self) -> list[tuple[float, str]]:
        tick = next((seconds for seconds in _TICK_SECONDS if self.end / seconds <= MAX_TICKS), self.end)
        return [(self.percent(n * tick), f"{n * tick:g}s") for n in range(int(0.97 * self.end / tick) + 1)]

    def percent(self, seconds: float) -> float:
        return round(100 * seconds / self.end, 2)


def picture(past: History, trial: Trial, its_timers: Sequence[Timer] = ()) -> Picture:
    last = max(past.end, *(step.end or 0 for step in trial.steps), 0.1)
    axis = _Axis(last * 1.15)  # room for the last label
    lanes, marks = list(_in_order(past.lanes[:MAX_ROWS])), past.marks[:MAX_ROWS]
    shown = list(_unless_common(_lane(lane, axis) for lane in lanes))
    timers = [_timer(each, axis, last) for each in its_timers]
    steps = [step for step in trial.steps if step.start is not None and step.end is not None]
    # Steps can begin in the same instant, and then the case's own order tells which came first.
    windows = [
        ((step.start, at), _window(step, trial.lag, axis)) for at, step in enumerate(steps) if step.kind != "action"
    ]
    done = ((at, step.end or 0) for at, step in enumerate(steps) if step.kind == "action")
    actions = []
    for mark in marks:
        at, end = next(done if mark.kind == "action" else iter(()), (len(steps), mark.t))
        actions.append(((mark.t, at), _action(mark, max(end, mark.t), axis)))
    drawn = len(marks) + sum(min(len(lane.spans), MAX_BARS) for lane in lanes)
    return Picture(
        rows=[
            *shown,
            *timers,
            *(row for _, row in sorted(actions + windows, key=lambda each: each[0])),
        ],
        ticks=axis.ticks(),
        actions=[row.bars[0].x for _, row in actions],
        deadlines=[row.limit for row in timers if row.limit is not None],
        failed_window=next((row.bars[0] for _, row in windows if row.bars[0].tone in ("failed", "error")), None),
        others=past.left_out + len(lanes) - len(shown),
        left_out=len(past.marks) + sum(len(lane.spans) for lane in past.lanes) - drawn,
    )


def _in_order(lanes: Iterable[Lane]) -> Iterator[Lane]:
    """Put a job's pods in the order of their making, so that those of a restart come below those that they replace."""
    for _, same in groupby(lanes, key=lambda lane: lane.kind):
        yield from sorted(same, key=lambda lane: lane.spans[0].start if lane.spans else lane.deleted_at or 0)


def _unless_common(rows: Iterable[Row]) -> Iterator[Row]:
    stories: Counter[tuple[str, str]] = Counter()
    for row in rows:
        stories[row.kind, row.story] += 1
        if stories[row.kind, row.story] <= MAX_ALIKE:
            yield row


def _lane(lane: Lane, axis: _Axis) -> Row:
    spans = lane.spans if len(lane.spans) <= MAX_BARS else lane.spans[: MAX_BARS // 2] + lane.spans[-MAX_BARS // 2 :]
    # A container that restarts in place leaves its pod Running, with other details.
    states = [list(same) for _, same in groupby(spans, key=lambda s: s.detail if s.state == "Running" else s.state)]
    bars = []
    for same in states:
        first, last = same[0], same[-1]
        texts = [state_text(first)] if first is last else []
        tooltip = ", then ".join(map(state_text, same))
        bars.append(axis.bar(first.start, last.end, first.state.lower(), tooltip, *texts, first.state))
    # A brief state has no room for its name, so the label lists them all.
    story = [state_text(same[-1]) if same[0].state in ("Running", "Failed") else same[0].state for same in states]
    if lane.deleted_at is None:
        story[-1:] = map(state_text, spans[-1:])
    else:
        bars.append(axis.bar(lane.deleted_at, lane.deleted_at, "deleted", "deleted"))
        story.append("deleted")
    return Row(lane.label, lane.kind, bars, " → ".join(story if len(story) <= 6 else ["…", *story[-5:]]))


def _timer(timer: Timer, axis: _Axis, last: float) -> Row:
    due = timer.start + timer.seconds
    story = f"due at {due:.1f}s" + ("" if due <= last else ", after the trial's end")
    bar = axis.bar(timer.start, due, "timer", f"{timer.name} runs")
    return Row(f"{timer.name}: {timer.seconds:g}", "timer", [bar], story, axis.percent(due) if due <= last else None)


def _action(mark: Mark, done: float, axis: _Axis) -> Row:
    """Draw an action until it has taken effect, or else what follows from it would seem to follow from the next."""
    story = f"took effect {done - mark.t:.1f}s later" if done - mark.t >= NOTICEABLE else ""
    label = _MARK_LABELS.get(mark.kind, "{}").format(mark.text)
    return Row(label, f"mark {mark.kind}", [axis.bar(mark.t, done, mark.kind, mark.text)], story)


def _window(step: StepResult, lag: float, axis: _Axis) -> Row:
    start, stop, allowed = step.start or 0, step.end or 0, step.window or 0
    text = f"{_WINDOW_NAMES.get(step.status, '')} {stop - start:.1f}s"
    row = Row(step.text, f"window {step.status}", [replace(axis.bar(start, stop, step.status, step.status), text=text)])
    if not allowed or (over := stop - start - allowed) < NOTICEABLE:
        return row
    waits = [f"the node ({step.node_seconds:.1f}s)"] if step.node_seconds >= 0.1 else []
    waits.append(
        "the operator to show that it had caught up" + (f" (it was up to {lag:.1f}s behind)" if lag >= 0.1 else "")
    )
    story = f"watched {over:.1f}s beyond its {allowed:g}s, waiting for {' and for '.join(waits)}"
    return replace(row, story=story, limit=axis.percent(start + allowed))


@dataclass(frozen=True)
class Chart:
    title: str
    lines: list[tuple[str, str]]  # the name and the SVG path of each
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, str]]  # from the top
    marks: list[tuple[float, str]]
    left_out: int


def charts(trial: Trial) -> list[Chart]:
    """Draw a trial's series and actions against time. Names such as `QUANTITY: WHO` give a chart for each quantity."""
    quantities: dict[str, dict[str, Points]] = {}
    for name, points in trial.series.items():
        quantity, _, who = name.rpartition(": ")
        quantities.setdefault(quantity, {})[who] = points
    actions = [(step.start, step.text) for step in trial.steps if step.kind == "action" and step.start is not None]
    end = max([trial.seconds, *(step.end or 0 for step in trial.steps)])
    return [each for title, lines in quantities.items() if (each := chart(title, lines, actions[1:], end))]


def chart(
    title: str, lines: Mapping[str, Points], marks: Sequence[tuple[float, str]] = (), end: float = 0
) -> Chart | None:
    """Each line holds its value until its next point, and its last until `end`."""
    if not (lines := {name: points for name, points in lines.items() if points}):
        return None
    axis = _Axis(max(end, 0.1, *(points[-1][0] for points in lines.values())) * 1.02)
    highest = max(value for points in lines.values() for _, value in points) * 0.99  # 1,001 needs no further level
    level = next(each for power in count() for each in (10**power, 2 * 10**power, 5 * 10**power) if highest <= 5 * each)
    levels = range(0, max(int(-(-highest // level)), 1) * level + 1, level)

    def height(value: float) -> float:
        return round(100 - 100 * value / levels[-1], 2)

    def path(points: Points) -> str:
        steps = "".join(f"H{axis.percent(t)}V{height(value)}" for t, value in points[1:])
        return f"M{axis.percent(points[0][0])} {height(points[0][1])}{steps}H{axis.percent(max(end, points[-1][0]))}"

    return Chart(
        title,
        [(name, path(points)) for name, points in list(lines.items())[:MAX_LINES]],
        axis.ticks(),
        [(height(each), f"{each:,}") for each in levels],
        [(axis.percent(t), text) for t, text in marks[:MAX_LINES]],
        max(0, len(lines) - MAX_LINES),
    )
