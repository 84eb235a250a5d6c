"""`index.html`, one file that works offline: its cells, their panels, and the picture of a trial's timeline."""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import groupby, takewhile
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from conformance.gate import causes
from conformance.gate.standing import Standing, worst
from conformance.judge.history import History, Lane
from conformance.judge.results import FAILING, INVARIANT_PREFIX, Result, StepResult, Trial, is_about_your_job
from conformance.report import sections, wording, your_job
from conformance.report.evidence import Sheet, telling_line, telling_trials
from conformance.report.text import is_web_link, printable, tail
from conformance.store.files import GENERATOR

MAX_PAGE_BYTES = 9_000_000
LOG_CHARACTERS = 200_000  # the most of any one log
ALL_LOG_CHARACTERS = 2_000_000  # shared between the results, so that a large run shows less of each log

_SYMBOLS = {"pass": "✓", "fail": "✕", "flaky": "≈", "error": "!", "unsupported": "·"}
_BADGES = {
    Standing.UNSEEN: "never seen",
    Standing.EXCLUDED: "excluded",
    Standing.CHANGED_STEP: "other step",
    Standing.LOST_SUPPORT: "lost",
    Standing.FIXED: "fixed",
    Standing.KNOWN: "known",
}

# The picture is measured in percent of its width.
MAX_ROWS = 40
MAX_BARS = 60  # in one lane; a hot loop has thousands
MIN_WIDTH = 0.6  # so that a state that lasted an instant still shows
MAX_TICKS = 8
CHARACTER_WIDTH = 1.05  # 7 pixels of about 680

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_MARK_LABELS = {"crash": "the operator crashed", "gap": "a gap in the watch: {}", "fault": "fault: {}"}
_WINDOW_NAMES = {"passed": "✓", "failed": "✕", "error": "!"}


@dataclass(frozen=True)
class Cell:
    sheet: Sheet
    result: Result
    anchor: str

    @property
    def standing(self) -> Standing:
        return self.sheet.gate.standing(self.result)

    @property
    def accepted(self) -> bool:
        return self.standing in (Standing.KNOWN, Standing.EXCLUDED)

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self.result.verdict]

    @property
    def badge(self) -> str:
        if self.standing is Standing.NEW_FAILURE and self.sheet.gate.baseline:
            return "new"
        return _BADGES.get(self.standing, "")

    @property
    def cause(self) -> causes.KnownCause | None:
        return causes.cause_of(self.sheet.gate.run.environment, self.result)


def page(sheets: Sequence[Sheet], out: Path) -> str:
    several = len(sheets) > 1
    columns = [(sheet, sorted({result.dialect for result in sheet.gate.run.results})) for sheet in sheets]
    rows: dict[str, dict[tuple[Sheet, str], Cell]] = {}
    for number, sheet in enumerate(sheets, 1):
        for result in sheet.gate.run.results:
            parts = (result.case, result.dialect, *([str(number)] if several else []))
            anchor = "@".join(quote(part, errors="backslashreplace") for part in parts)
            rows.setdefault(result.case, {})[sheet, result.dialect] = Cell(sheet, result, anchor)
    areas: dict[str, list[str]] = {}
    for case in sorted(rows, key=lambda case: (case.startswith(INVARIANT_PREFIX), not is_about_your_job(case), case)):
        areas.setdefault(case.rpartition("/")[0], []).append(case)
    cells = [cell for row in rows.values() for cell in row.values()]
    cells.sort(key=lambda cell: (list(Standing).index(cell.standing), cell.anchor))
    script = _asset("page.js")
    shell = render_page(
        "page.html",
        sheets=sheets,
        gate=worst(sheet.gate for sheet in sheets),
        columns=columns,
        areas=areas,
        rows=rows,
        cells=cells,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    details = _details(cells, out, MAX_PAGE_BYTES - len(shell.encode()))
    head, _, foot = shell.rpartition("</body>")
    return f"{head}{details}</body>{foot}"


def render_page(template: str, **values: object) -> str:
    return _templates().get_template(template).render(generator=GENERATOR, style=Markup(_asset("page.css")), **values)


def _asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def compile_templates() -> None:
    """Compiling is slow, so a run does it while its trials wait."""
    for name in ("page.html", "cell.html"):
        _templates().get_template(name)


def _details(cells: Sequence[Cell], out: Path, room: int) -> str:
    """Render each cell's panel, deflated until it is opened. The most urgent come first, and get the most room."""
    template = _templates().get_template("cell.html")

    def packed(cell: Cell, log_limit: int) -> str:
        folder = cell.sheet.folder.relative_to(out)
        text = template.render(cell=cell, result=cell.result, gate=cell.sheet.gate, log_limit=log_limit, folder=folder)
        data = base64.b64encode(zlib.compress(text.encode())).decode()
        return f'<script type="application/octet-stream" id="cell:{cell.anchor}">{data}</script>\n'

    panels = []
    for position, cell in enumerate(cells):
        share = min(ALL_LOG_CHARACTERS // len(cells), LOG_CHARACTERS)
        # A third of an even share is held back for each later cell, which is ample for a panel without evidence.
        free = room - (len(cells) - position - 1) * MAX_PAGE_BYTES // (3 * len(cells))
        # Whole logs for whatever is red, as long as they leave the others most of the page.
        limits = {LOG_CHARACTERS: free - MAX_PAGE_BYTES // 3} if cell.result.verdict != "pass" else {}
        tries = ((packed(cell, limit), most) for limit, most in (limits | {share: free}).items() if most > 0)
        panel = next((text for text, most in tries if len(text) <= most), None) or packed(cell, 0)
        room -= len(panel)
        panels.append(panel)
    return "".join(panels)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.globals |= {"wording": wording, "sections": sections, "your_job": your_job, "causes": causes}
    templates.globals |= {each.__name__: each for each in (picture, deciding_lines, telling_trials, telling_line)}
    templates.filters["tail"] = tail
    templates.tests["web_link"] = is_web_link
    return templates


def deciding_lines(result: Result, source: str) -> range:
    """Find the lines of the step that decided a result: its first, and those indented under it."""
    if result.verdict not in (*FAILING, "error") or not result.line:
        return range(0)
    indents = [len(line) - len(line.lstrip()) for line in source.split("\n")[result.line - 1 :]]
    length = 1 + len(list(takewhile(lambda indent: indent > indents[0], indents[1:])))
    return range(result.line, result.line + length)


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
    actions: list[float]  # where a line runs through every row
    failed_window: Bar | None
    left_out: int


def picture(past: History, trial: Trial) -> Picture:
    last = max(past.end, *(step.end or 0 for step in trial.steps), 0.1)
    axis = _Axis(last * 1.15)  # room for the last label
    lanes, marks = past.lanes[:MAX_ROWS], past.marks[:MAX_ROWS]
    actions = [
        Row(_MARK_LABELS.get(at.kind, "{}").format(at.text), at.kind, [axis.bar(at.t, at.t, at.kind, at.text)])
        for at in marks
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
        """Make a bar that shows the first of `texts` that fits in it."""
        when = f"{start:.2f}s" if start == stop else f"{start:.2f}s to {stop:.2f}s"
        width = max(self._percent(stop - start), MIN_WIDTH)
        text = next((text for text in texts if (len(text) + 1) * CHARACTER_WIDTH <= width), "")
        return Bar(start, self._percent(start), width, tone, text, f"{when}: {detail}")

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
        texts = [wording.state_text(first)] if first is last else []
        tooltip = ", then ".join(map(wording.state_text, same))
        bars.append(axis.bar(first.start, last.end, first.state.lower(), tooltip, *texts, first.state))
    # A brief state has no room for its name, so the label lists them all, the last with its details.
    story = [same[0].state for same in states]
    if lane.deleted_at is None:
        story[-1:] = map(wording.state_text, spans[-1:])
    else:
        bars.append(axis.bar(lane.deleted_at, lane.deleted_at, "deleted", "deleted"))
        story.append("deleted")
    return Row(lane.label, lane.kind, bars, " → ".join(story if len(story) <= 6 else ["…", *story[-5:]]))
