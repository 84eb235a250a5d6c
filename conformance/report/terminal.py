"""The summary that ends a run in the terminal."""

import os
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from conformance.errors import ExitCode
from conformance.gate.causes import by_cause, tally
from conformance.gate.standing import FAILING, Gate, Standing, label, shown_verdict
from conformance.judge.results import Difference, Result, Run, is_about_your_job
from conformance.report import your_job
from conformance.report.annotations import annotations
from conformance.report.differences import sentence, where
from conformance.report.operator_log import telling_line
from conformance.report.text import count, one_line, printable
from conformance.report.wording import (
    common_changes,
    doubtful_fixes,
    facts,
    heading,
    left_out,
    next_commands,
    operator_name,
    particulars,
    setting,
    slowness,
    snapshot_notes,
    some_cases,
)
from conformance.store.evidence import Sheet
from conformance.store.secrets import redact

MAX_FACT_LINES = 12
MAX_DIFFERENCES = 40
MAX_OUTCOME = 600

# A word, a symbol for tables too wide for words, a style, and the legend's text.
_CELLS = {
    "pass": ("pass", "✓", "green", ""),
    "fail": ("FAIL", "F", "bold red", ""),
    "flaky": ("FLAKY", "~", "bold red", ""),
    "error": ("ERROR", "E", "bold magenta", ""),
    "unsupported": ("-", "-", "dim", "unsupported"),
    Standing.UNTESTABLE: ("n/c", "?", "dim", "not checked: this set-up cannot"),
    Standing.EXCLUDED: ("excl", "x", "yellow", "excluded from the gate"),
    Standing.UNSEEN: ("FAIL+", "N", "bold red", "fails; the baseline never saw it"),
    Standing.KNOWN: ("known", "k", "yellow", "in the baseline"),
    Standing.CHANGED_STEP: ("STEP", "S", "bold red", "fails at another step"),
    Standing.FIXED: ("FIXED", "+", "bold cyan", "passes, but is in the baseline"),
    Standing.LOST_SUPPORT: ("LOST", "L", "bold red", "no longer supported"),
    Standing.BELOW_LEVEL: ("fail*", "f", "yellow", "below the gate's level"),
    Standing.UNGATED: ("fail?", "n", "yellow", "from your job as written, which the baseline lacks"),
    "uncounted error": ("err*", "e", "magenta", "an error below the gate's level"),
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


def print_summary(console: Console, run: Run, gate: Gate, out: Path | None, *, verbose: bool = False) -> None:
    """`gate` holds the run as it was published, without secrets, so the results are taken from there."""
    say(console)
    say(console, (operator_name(run.environment), "bold"), f" on {setting(run.environment)}")
    for name, text in particulars(gate.run.environment).items():
        say(console, (f"{name}: ", "dim"), text)
    if own := your_job.section(gate):
        _print_your_job(console, gate, own)
    if changes := common_changes(gate.run):
        say(console, ("Changed in the job file, for every case:", "dim"))
        for change in changes:
            say(console, f"  - {change}")
    _print_table(console, gate)
    _print_unexpected(console, gate)
    print_differences(console, "Differences from the snapshot", gate.differences, mark_unconfirmed=True)
    say(console)
    if known := gate.having(Standing.KNOWN):
        say(console, (count(len(known), "known failure"), "yellow"), f": {some_cases(known)}")
    if uncounted := gate.having(Standing.BELOW_LEVEL):
        say(
            console, (f"{len(uncounted)} below the gate's level ({gate.level})", "yellow"), f": {some_cases(uncounted)}"
        )
    if slow := slowness(gate.run):
        say(console, ("Lag: ", "yellow"), slow)
    for warning in gate.run.environment.warnings:
        print_fact(console, ("Warning: ", "bold yellow"), warning)
    for standing, text in left_out(gate):
        print_fact(console, (f"{standing.capitalize()}: ", "yellow"), text)
    for stale in gate.stale:
        say(console, ("Stale baseline: ", "bold cyan"), stale.advice)
    if doubt := doubtful_fixes(gate):
        say(console, ("Baseline: ", "bold cyan"), doubt)
    for note in snapshot_notes(gate):
        say(console, ("Snapshot: ", "bold cyan"), note)
    if own:
        say(console, ("Your job as written, at the top: ", "bold"), own.totals)
    for obstacle in gate.obstacles:
        print_fact(console, ("Problem: ", "bold magenta"), obstacle)
    say(console, (f"{gate.verdict}: {gate.because}", VERDICT_STYLES[gate.exit_code]), f" ({gate.totals})")
    if out:
        say(console, f"Report: {out / 'index.html'}")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        console.file.writelines(f"{command}\n" for command in annotations(gate))


def print_differences(
    console: Console, title: str, found: Sequence[Difference], mark_unconfirmed: bool = False
) -> None:
    if found:
        say(console)
        say(console, (f"{title} ({len(found)})", "bold red"))
    for each in found[:MAX_DIFFERENCES]:
        say(console, f"  {sentence(each)}")
        say(console, (f"    {where(each, mark_unconfirmed)}", "dim"))
    if len(found) > MAX_DIFFERENCES:
        say(console, f"  … and {len(found) - MAX_DIFFERENCES} more")


def _print_your_job(console: Console, gate: Gate, own: your_job.Section) -> None:
    say(console)
    say(console, (own.title, "bold"))
    for note in own.notes:
        say(console, (note, "dim"))
    say(console)
    for result in own.results:
        word, _, style, _ = _CELLS[shown_verdict(result)]
        counts = "" if result.verdict not in (*FAILING, "error") else _UNCOUNTED.get(gate.standing(result), "")
        say(console, (word.ljust(6), style), (result.title, "bold"), (f"  {result.case}{counts}", "dim"))
        for line in your_job.lines(result):
            say(console, " " * 6, one_line(line.text, MAX_OUTCOME))
            if line.fields:
                say(console, " " * 8, (line.fields, "yellow" if result.verdict in FAILING else "dim"))
        if gate.standing(result) in (Standing.CHANGED_STEP, Standing.LOST_SUPPORT, Standing.UNSEEN):
            say(console, " " * 6, (gate.note(result), "red"))
    say(console)


def _print_table(console: Console, gate: Gate) -> None:
    """Cells come before the behaviour, and headers form a staircase, so that no name is ever cut or folded."""
    results = [each for each in gate.run.results if not is_about_your_job(each.case)]
    cells = {(result.case, result.dialect): _cell(gate, result) for result in results}
    caveats = {each.case: f"  {your_job.caveat(each)}" for each in results if each.overrides}
    cases, dialects = (sorted({key[axis] for key in cells}) for axis in (0, 1))
    words = len(dialects) <= 6 or 6 * len(dialects) + max(map(len, cases)) <= console.width
    width, form = (6, 0) if words else (2, 1)
    say(console)
    if caveats:
        say(console, your_job.CATALOGUE)
    for column, dialect in enumerate(dialects):
        say(console, ("│".ljust(width) * column + "┌ ", "dim"), (dialect, "bold"))
    for case in cases:
        row = [cells.get((case, dialect), (" ", " ", "", "")) for dialect in dialects]
        say(console, *((cell[form].ljust(width), cell[2]) for cell in row), case, (caveats.get(case, ""), "dim"))
    shown = [cell for cell in _CELLS.values() if cell in cells.values() and (cell[3] or not words)]
    legend = [f"{cell[form]} {cell[3] or cell[0].lower()}" for cell in shown]
    for start in range(0, len(legend), 2):
        say(console, ("   ".join(legend[start : start + 2]), "dim"))


def _cell(gate: Gate, result: Result) -> tuple[str, str, str, str]:
    standing = gate.standing(result)
    if standing is Standing.BELOW_LEVEL and result.verdict not in ("fail", "flaky"):
        return _CELLS["uncounted error" if result.verdict == "error" else result.verdict]
    return _CELLS.get(standing) or _CELLS[result.verdict]


def _print_unexpected(console: Console, gate: Gate) -> None:
    """Failures by cause, each cause with the details of its first; then the rest."""
    groups, sheet = by_cause(gate.run.environment, gate.to_explain), Sheet("", gate.folder or Path(), gate)
    if groups:
        say(console)
        say(console, (tally(groups), "bold"))
    for number, group in enumerate(groups, 1):
        say(console)
        say(console, (f"{number}. {group.headline}", "bold"))
        say(console, "   ", (group.pointer, "yellow" if group.cause else "bold red"))
        first, *others = group.results
        _print_result(console, sheet, first)
        for result in others:
            say(console, (heading(gate, result).upper(), "red"), " ", your_job.with_caveat(label(result), result))
            if note := gate.note(result):
                print_fact(console, ("  gate:     ", "dim"), note)
    for result in gate.to_explain:
        if result.verdict not in FAILING:
            say(console)
            _print_result(console, sheet, result)


def _print_result(console: Console, sheet: Sheet, result: Result) -> None:
    gate = sheet.gate
    style = "bold magenta" if result.verdict == "error" else "bold red"
    say(console, (heading(gate, result).upper(), style), " ", (your_job.with_caveat(label(result), result), "bold"))
    if result.title:
        say(console, "  ", result.title)
    found = {name: text for name, text in facts(gate, result).items() if name not in ("why", "history")}
    if gate.folder and result.trials and (line := telling_line(sheet.evidence(result, result.trials[0]).operator_log)):
        found["operator"] = line
    for name, text in (found | next_commands(gate, result, "explain")).items():
        print_fact(console, (f"  {name + ':':<10}".rstrip().ljust(11) + " ", "dim"), text)


def print_fact(console: Console, name: tuple[str, str], text: str) -> None:
    first, *rest = redact(text).rstrip().split("\n")
    say(console, name, first)
    if len(rest) > MAX_FACT_LINES:
        rest = [f"[{len(rest) - MAX_FACT_LINES} more lines are in the report]", *rest[-MAX_FACT_LINES:]]
    for line in rest:
        say(console, ("│ ".rjust(len(name[0])), "dim"), line)
