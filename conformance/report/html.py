"""`index.html`: one file that works offline."""

import base64
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from conformance.gate import causes
from conformance.gate.standing import Standing, shown_verdict, verdict_counts, worst
from conformance.judge.results import INVARIANT_PREFIX, Result, is_about_your_job
from conformance.report import differences as words
from conformance.report import wording, your_job
from conformance.report.operator_log import telling_line
from conformance.report.picture import picture
from conformance.report.text import is_web_link, printable, tail
from conformance.store.evidence import Sheet, telling_trials
from conformance.store.runs import GENERATOR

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


@dataclass(frozen=True)
class Cell:
    sheet: Sheet
    result: Result
    anchor: str

    @property
    def standing(self) -> Standing:
        return self.sheet.gate.standing(self.result)

    @property
    def verdict(self) -> str:
        return shown_verdict(self.result)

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

    @property
    def urgency(self) -> int:
        return list(Standing).index(self.standing)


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
    cells = sorted((cell for row in rows.values() for cell in row.values()), key=lambda c: (c.urgency, c.anchor))

    templates = _templates()
    script, style = _asset("page.js"), _asset("page.css")
    shell = templates.get_template("page.html").render(
        generator=GENERATOR,
        sheets=sheets,
        gate=worst(sheet.gate for sheet in sheets),
        columns=columns,
        areas=areas,
        rows=rows,
        cells=cells,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(style),
    )
    details = _details(templates.get_template("cell.html"), cells, out, MAX_PAGE_BYTES - len(shell.encode()))
    head, _, foot = shell.rpartition("</body>")
    return f"{head}{details}</body>{foot}"


def static_page(template: str, **values: object) -> str:
    """One in the report's style that needs no script."""
    return _templates().get_template(template).render(generator=GENERATOR, style=Markup(_asset("page.css")), **values)


def _asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def compile_templates() -> None:
    for name in ("page.html", "cell.html"):
        _templates().get_template(name)


def _details(template: jinja2.Template, cells: Sequence[Cell], out: Path, room: int) -> str:
    """Each cell's panel, deflated until it is opened. The most urgent come first, and so get the room for evidence."""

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
    templates.globals |= {"wording": wording, "picture": picture, "telling_trials": telling_trials}
    templates.globals |= {"causes": causes, "verdict_counts": verdict_counts, "telling_line": telling_line}
    templates.globals |= {"words": words, "your_job": your_job}
    templates.filters["tail"] = tail
    templates.tests["web_link"] = is_web_link
    return templates
