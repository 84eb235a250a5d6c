"""Printing in the terminal: safe lines, the parts that Markdown shares, and the summary that ends a run."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from conformance.errors import ExitCode
from conformance.gate.grouping import by_cause
from conformance.gate.standing import Gate, Standing
from conformance.judge.results import FAILING, Result, Run, is_about_your_job
from conformance.report import sections, wording, your_job
from conformance.report.ci import annotations
from conformance.report.evidence import Sheet, telling_line
from conformance.report.sections import Document, Note, Table
from conformance.report.text import count, one_line, printable, redact

MAX_FACT_LINES = 12
MAX_OUTCOME = 600


class _Mark(NamedTuple):
    word: str
    symbol: str  # for a table that is too wide for words
    style: str = ""
    legend: str = ""


_MARKS = {
    "pass": _Mark("pass", "✓", "green"),
    "fail": _Mark("FAIL", "F", "bold red"),
    "flaky": _Mark("FLAKY", "~", "bold red"),
    "error": _Mark("ERROR", "E", "bold magenta"),
    "unsupported": _Mark("-", "-", "dim", "unsupported"),
    Standing.UNTESTABLE: _Mark("n/c", "?", "dim", "not checked: this set-up cannot"),
    Standing.EXCLUDED: _Mark("excl", "x", "yellow", "excluded from the gate"),
    Standing.UNSEEN: _Mark("FAIL+", "N", "bold red", "fails; the baseline never saw it"),
    Standing.KNOWN: _Mark("known", "k", "yellow", "in the baseline"),
    Standing.CHANGED_STEP: _Mark("STEP", "S", "bold red", "fails at another step"),
    Standing.FIXED: _Mark("FIXED", "+", "bold cyan", "passes, but is in the baseline"),
    Standing.LOST_SUPPORT: _Mark("LOST", "L", "bold red", "no longer supported"),
    Standing.COSTLIER: _Mark("COST", "C", "bold red", "passes, but costs more"),
    Standing.BELOW_LEVEL: _Mark("fail*", "f", "yellow", "below the gate's level"),
    Standing.UNGATED: _Mark("fail?", "n", "yellow", "provisional, or from your job as written; not in the baseline"),
    "uncounted error": _Mark("err*", "e", "magenta", "an error below the gate's level"),
}
_UNCOUNTED = {
    Standing.KNOWN: ", known",
    Standing.EXCLUDED: ", excluded",
    Standing.BELOW_LEVEL: ", below the gate's level",
}
VERDICT_STYLES = {ExitCode.OK: "bold green", ExitCode.FAILED: "bold red", ExitCode.UNJUDGED: "bold magenta"}


def say(console: Console, *parts: str | tuple[str, str]) -> None:
    """Print one unwrapped line in which no text is markup, an escape code or a CI runner's command."""
    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(printable(redact(text)).replace("\n", r"\n").replace("##[", r"##\["), style)
    console.print(Text("\\") + line if line.plain.lstrip().startswith("::") else line, soft_wrap=True)


def print_fact(console: Console, name: tuple[str, str], text: str) -> None:
    first, *rest = redact(text).rstrip().split("\n")
    say(console, name, first)
    if len(rest) > MAX_FACT_LINES:  # a panic has its cause at the start, and a log at the end
        half = MAX_FACT_LINES // 2
        rest = [*rest[:half], f"[{len(rest) - 2 * half} more lines are in the report]", *rest[-half:]]
    for line in rest:
        say(console, ("│ ".rjust(len(name[0])), "dim"), line)


def print_parts(console: Console, parts: Iterable[Note | Table]) -> None:
    """Print a line for each note, and each table between empty lines."""
    follows_table = False
    for part in parts:
        if isinstance(part, Note):
            print_fact(console, (f"{part.name}: ", part.style), part.text)
        else:
            if not follows_table:
                say(console)
            _print_rows(console, part)
        follows_table = isinstance(part, Table)


def _print_rows(console: Console, table: Table) -> None:
    say(console, (f"{table.title} ({len(table.rows)})", table.style))
    for row in (printed := table.rows[: table.most_printed]):
        say(console, "  ", table.line.format(*row))
        if row[-1]:
            say(console, "    ", (one_line(row[-1]), "dim"))
    if more := len(table.rows) - len(printed):
        say(console, f"  … and {more} more")
    say(console)


def print_document(console: Console, content: Document) -> None:
    say(console, (content.title, "bold"))
    print_parts(console, content.parts)
    say(console, (content.totals, "bold"))


def print_summary(console: Console, run: Run, gate: Gate, out: Path | None, *, verbose: bool = False) -> None:
    """End a run with what needs attention, and the gate's verdict. `verbose` adds the table of every result."""
    environment, own = run.environment, sections.as_written(gate)
    say(console)
    say(console, (environment.operator_name, "bold"), f" on {wording.setting(environment)}")
    print_parts(console, (Note(name, text, "dim") for name, text in wording.particulars(environment).items()))
    if own:
        _print_your_job(console, gate, own)
    if changes := your_job.common_changes(gate.run):
        say(console, ("Changed in the job file, for every case:", "dim"))
        for change in changes:
            say(console, f"  - {change}")
    catalogue = [each for each in gate.run.results if not is_about_your_job(each.case)]
    if any(each.overrides for each in catalogue):
        say(console, your_job.CATALOGUE)
    if verbose:
        _print_table(console, gate, catalogue)
    _print_unexpected(console, gate)
    say(console)
    if known := gate.having(Standing.KNOWN):
        groups = by_cause(gate, known)
        causes = f" from {count(len(groups), 'cause')}" if 0 < len(groups) < len(known) else ""
        say(console, (count(len(known), "known failure") + causes, "yellow"), f": {wording.some_cases(known)}")
    if below := gate.having(Standing.BELOW_LEVEL):
        how_many = f"{len(below)} below the gate's level ({gate.level})"
        say(console, (how_many, "yellow"), f": {wording.some_cases(below)}")
    print_parts(console, [*sections.left_out(gate, briefly=not verbose), *sections.beside_the_results(gate)])
    if own:
        say(console, ("Your job as written, at the top: ", "bold"), wording.totals(own.results))
    verdict = f"{wording.verdict(gate)}: {wording.because(gate)}"
    say(console, (verdict, VERDICT_STYLES[gate.exit_code]), f" ({wording.totals(gate.run.results)})")
    if out:
        say(console, f"Report: {out / 'index.html'}")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        console.file.writelines(f"{command}\n" for command in annotations(gate))


def _print_your_job(console: Console, gate: Gate, own: sections.AsWritten) -> None:
    say(console)
    say(console, (own.title, "bold"))
    for note in own.notes:
        say(console, (note, "dim"))
    say(console)
    for result in own.results:
        word, _, style, _ = _MARKS[wording.shown_verdict(result)]
        counts = "" if result.verdict not in (*FAILING, "error") else _UNCOUNTED.get(gate.standing(result), "")
        say(console, (word.ljust(6), style), (result.title, "bold"), (f"  {result.case}{counts}", "dim"))
        for line in your_job.lines(result):
            say(console, " " * 6, one_line(line.text, MAX_OUTCOME))
            if line.fields:
                say(console, " " * 8, (line.fields, "yellow" if result.verdict in FAILING else "dim"))
        if gate.standing(result) in (Standing.CHANGED_STEP, Standing.LOST_SUPPORT, Standing.UNSEEN):
            say(console, " " * 6, (wording.note(gate, result), "red"))
    say(console)


def _print_table(console: Console, gate: Gate, results: list[Result]) -> None:
    """Marks come before the behaviour, and headers form a staircase, so that no name is ever cut or folded."""
    marks = {result.cell: _mark(gate, result) for result in results}
    caveats = {each.case: f"  {your_job.caveat(each)}" for each in results if each.overrides}
    cases, dialects = sorted({each.case for each in results}), sorted({each.dialect for each in results})
    in_words = len(dialects) <= 6 or 6 * len(dialects) + max(map(len, cases)) <= console.width
    width, shown = (6, 0) if in_words else (2, 1)
    say(console)
    for column, dialect in enumerate(dialects):
        say(console, ("│".ljust(width) * column + "┌ ", "dim"), (dialect, "bold"))
    for case in cases:
        row = [marks.get((case, dialect), _Mark(" ", " ")) for dialect in dialects]
        say(console, *((mark[shown].ljust(width), mark.style) for mark in row), case, (caveats.get(case, ""), "dim"))
    used = [mark for mark in _MARKS.values() if mark in marks.values() and (mark.legend or not in_words)]
    legend = [f"{mark[shown]} {mark.legend or mark.word.lower()}" for mark in used]
    for start in range(0, len(legend), 2):
        say(console, ("   ".join(legend[start : start + 2]), "dim"))


def _mark(gate: Gate, result: Result) -> _Mark:
    standing = gate.standing(result)
    if standing is Standing.BELOW_LEVEL and result.verdict not in FAILING:
        return _MARKS["uncounted error" if result.verdict == "error" else result.verdict]
    return _MARKS.get(standing) or _MARKS[result.verdict]


def _print_unexpected(console: Console, gate: Gate) -> None:
    """Print failures by cause, each cause with the details of its first result, and then errors and lost support."""
    groups, sheet = by_cause(gate, gate.to_explain), Sheet(gate)
    if groups:
        say(console)
        say(console, (wording.tally(groups), "bold"))
    for number, group in enumerate(groups, 1):
        say(console)
        say(console, (f"{number}. {wording.headline(group)}", "bold"))
        say(console, "   ", (wording.history(group.cause), "yellow" if group.cause else "bold red"))
        if group.clues:
            say(
                console,
                "   ",
                (f"probably one bug: in all of them {one_line('; and '.join(wording.clues(group)))}", "dim"),
            )
        first, *others = group.results
        _print_result(console, sheet, first)
        for result in others:
            say(console, (wording.heading(gate, result).upper(), "red"), " ", wording.named(result))
            if note := wording.note(gate, result):
                print_fact(console, ("  gate:     ", "dim"), note)
    for result in gate.to_explain:
        if result.verdict not in FAILING:
            say(console)
            _print_result(console, sheet, result)


def _print_result(console: Console, sheet: Sheet, result: Result) -> None:
    gate = sheet.gate
    style = "bold magenta" if result.verdict == "error" else "bold red"
    say(console, (wording.heading(gate, result).upper(), style), " ", (wording.named(result), "bold"))
    if result.title:
        say(console, "  ", result.title)
    found = {name: text for name, text in wording.facts(gate, result).items() if name not in ("why", "history")}
    if gate.folder and result.trials and (line := telling_line(sheet.evidence(result, result.trials[0]).operator_log)):
        found["operator"] = line
    for name, text in (found | wording.next_commands(gate, result, "explain")).items():
        print_fact(console, (f"  {name + ':':<9} ", "dim"), text)
