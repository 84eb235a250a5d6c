"""`index.html`, one file that works offline: its cells and their panels."""

import base64
import hashlib
import zlib
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from conformance.gate import causes
from conformance.gate.grouping import by_cause
from conformance.gate.standing import Standing, worst
from conformance.judge.results import FAILING, INVARIANT_PREFIX, Result, is_about_your_job
from conformance.report import measures, sections, side_by_side, wording, your_job
from conformance.report.evidence import Sheet, telling_line, telling_trials
from conformance.report.picture import charts, picture
from conformance.report.text import count, is_web_link, printable, tail
from conformance.report.unlocks import unlocks
from conformance.store.files import GENERATOR

MAX_PAGE_BYTES = 9_000_000
LOG_CHARACTERS = 200_000  # the most of any one log
ALL_LOG_CHARACTERS = 2_000_000  # shared between the results, so that a large run shows less of each log
PANELS_TOGETHER = 32  # deflated as one, they take a third of the room
TOOLTIP_CHARACTERS, SEARCHED_CHARACTERS = 300, 1000

_SYMBOLS = {"pass": "✓", "fail": "✕", "flaky": "≈", "error": "!", "unsupported": "·"}
_BADGES = {
    Standing.UNSEEN: "never seen",
    Standing.EXCLUDED: "excluded",
    Standing.CHANGED_STEP: "other step",
    Standing.LOST_SUPPORT: "lost",
    Standing.COSTLIER: "costs more",
    Standing.FIXED: "fixed",
    Standing.KNOWN: "known",
}


@dataclass(frozen=True)
class Cell:
    sheet: Sheet
    result: Result
    anchor: str
    shared: str = ""  # what it has in common with the other failures of its cause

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
        if self.standing is Standing.FIXED and self.sheet.gate.new_failure_beside(self.result):
            return "in doubt"
        return _BADGES.get(self.standing, "")

    @property
    def cause(self) -> causes.KnownCause | None:
        return causes.cause_of(self.sheet.gate.run.environment, self.result)

    @property
    def kind(self) -> str:
        return "unchecked" if self.result.untestable else self.result.verdict

    @property
    def words(self) -> str:
        """What a search finds it by, beside the text that it and its row show."""
        gate, result, cause = self.sheet.gate, self.result, self.cause
        entry = gate.exclusion(result) or gate.entry(result)
        texts = [self.shared, cause.why if cause else "", entry.reason if entry else "", *result.exposed_by]
        texts += [result.message] if len(result.message) > TOOLTIP_CHARACTERS else []
        return searchable(texts, [*(cause.links if cause else ()), entry.link if entry else ""])


def searchable(texts: Iterable[str | None], links: Iterable[str | None]) -> str:
    """Join texts and links, each link also as people name it."""
    named = [each for link in links if link for each in (link, wording.report_name(link))]
    return " ".join(dict.fromkeys(each[:SEARCHED_CHARACTERS] for each in (*texts, *named) if each))


def page(sheets: Sequence[Sheet], out: Path) -> str:
    columns: list[tuple[Sheet, side_by_side.Column]] = []
    rows: dict[str, dict[tuple[Sheet, str], Cell]] = {}
    for number, sheet in enumerate(sheets, 1):
        anchor = partial(_anchor, number if len(sheets) > 1 else None)
        columns += [(sheet, each) for each in side_by_side.columns_of(sheet.gate.run, sheet.name, anchor)]
        groups = by_cause(sheet.gate, sheet.gate.to_explain)
        shared = {each.cell: " ".join(wording.clues(group)) for group in groups for each in group.results}
        for result in sheet.gate.run.results:
            cell = Cell(sheet, result, anchor(result), shared.get(result.cell, "").replace("`", ""))
            rows.setdefault(result.case, {})[sheet, result.dialect] = cell
    cells = [cell for row in rows.values() for cell in row.values()]
    cells.sort(key=lambda cell: (list(Standing).index(cell.standing), cell.anchor))
    shell = render_page(
        "page.html",
        ("filters.js", "panel.js"),
        sheets=sheets,
        gate=worst(sheet.gate for sheet in sheets),
        columns=columns,
        grids=side_by_side.grids([column for _, column in columns]),
        areas=by_area(rows, {cell.result.case for cell in cells if cell.result.verdict != "unsupported"}),
        rows=rows,
        cells=cells,
    )
    details = _details(cells, out, MAX_PAGE_BYTES - len(shell.encode()))
    head, _, foot = shell.rpartition("</body>")
    return f"{head}{details}</body>{foot}"


def _anchor(run_number: int | None, result: Result) -> str:
    parts = (result.case, result.dialect, *([str(run_number)] if run_number else []))
    return "@".join(quote(part, errors="backslashreplace") for part in parts)


def by_area(cases: Iterable[str], tried: Container[str]) -> dict[str, list[str]]:
    """Order the areas: the user's own job first, and last the invariants and those in which nothing was tried."""
    areas: dict[str, list[str]] = {}
    for case in sorted(cases, key=lambda case: (case.startswith(INVARIANT_PREFIX), not is_about_your_job(case), case)):
        areas.setdefault(case.rpartition("/")[0], []).append(case)
    return dict(sorted(areas.items(), key=lambda area: not any(case in tried for case in area[1])))


def render_page(template: str, scripts: Sequence[str] = (), **values: object) -> str:
    script = "".join(map(_asset, scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assets = {"style": Markup(_asset("page.css")), "script": Markup(script), "script_hash": digest}
    return _templates().get_template(template).render(generator=GENERATOR, **assets, **values)


def _asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def compile_templates() -> None:
    """Compiling is slow, so a run does it while its trials wait."""
    for name in ("static.html", "parts.html", "findings.html", "page.html", "cell.html"):
        _templates().get_template(name)


def _details(cells: Sequence[Cell], out: Path, room: int) -> str:
    """Render each cell's panel, deflated until it is opened. The most urgent come first, and get the most room."""
    template = _templates().get_template("cell.html")

    def panel(cell: Cell, log_limit: int) -> tuple[str, int]:
        folder = cell.sheet.folder.relative_to(out)
        text = template.render(cell=cell, result=cell.result, gate=cell.sheet.gate, log_limit=log_limit, folder=folder)
        return text, len(_packed({cell.anchor: text}))  # among others it takes less

    panels = {}
    for position, cell in enumerate(cells):
        share = min(ALL_LOG_CHARACTERS // len(cells), LOG_CHARACTERS)
        # A third of an even share is held back for each later cell, which is ample for a panel without evidence.
        free = room - (len(cells) - position - 1) * MAX_PAGE_BYTES // (3 * len(cells))
        # Whole logs for whatever is red, as long as they leave the others most of the page.
        limits = {LOG_CHARACTERS: free - MAX_PAGE_BYTES // 3} if cell.result.verdict != "pass" else {}
        tries = ((panel(cell, limit), most) for limit, most in (limits | {share: free}).items() if most > 0)
        panels[cell.anchor], size = next((each for each, most in tries if each[1] <= most), None) or panel(cell, 0)
        room -= size
    alike = sorted(panels.items())
    return "".join(_packed(dict(alike[at : at + PANELS_TOGETHER])) for at in range(0, len(alike), PANELS_TOGETHER))


def _packed(panels: Mapping[str, str]) -> str:
    """Deflate panels, by their anchors. A form feed divides them, which the templates spell out in any text."""
    data = base64.b64encode(zlib.compress("\f".join(panels.values()).encode())).decode()
    return f'<script type="application/octet-stream" data-cells="{" ".join(panels)}">{data}</script>\n'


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
    templates.globals |= {"wording": wording, "sections": sections, "your_job": your_job, "measures": measures}
    functions = (by_cause, picture, charts, deciding_lines, telling_trials, telling_line, count, unlocks)
    templates.globals |= {each.__name__: each for each in (*functions, searchable, Standing)}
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
