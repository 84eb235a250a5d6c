"""`conformance explain`: finding one result of a saved run, and printing it with its evidence."""

import shlex
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from rich.console import Console

from conformance.errors import InputError
from conformance.gate.standing import Gate
from conformance.judge.history import History
from conformance.judge.results import WORST_FIRST, Result, Trial, label
from conformance.report import wording
from conformance.report.evidence import Sheet, telling_line, telling_trials, without_repeats
from conformance.report.terminal import print_fact, say
from conformance.report.text import one_line
from conformance.spec import catalogue
from conformance.spec.model import suggestion
from conformance.store.archive import archive_of
from conformance.store.files import file_of
from conformance.store.runs import read_run

_STEP_MARKS = {
    "passed": ("✓", "green"),
    "failed": ("✕", "bold red"),
    "error": ("!", "magenta"),
    "skipped": ("·", "dim"),
}


@dataclass(frozen=True)
class Choice:
    sheet: Sheet
    result: Result
    others: list[Result]  # of the same case, on other dialects


def choose(path: Path, case: str, dialect: str | None) -> Choice:
    """Find a case's result. Without a dialect, it is the first on which the case is red."""
    run = read_run(path)
    cases = list(dict.fromkeys(each.case for each in run.results))
    named = [case] if case in cases else [each for each in cases if catalogue.matches(each, case)]
    if len(named) > 1:
        raise InputError(f"{path} has several results for '{case}'; name one of {', '.join(named)}")
    if not named:
        advice = suggestion(case, cases) if get_close_matches(case.lower(), cases) else "its report shows the ids"
        raise InputError(f"{path} has no result for '{case}'; {advice}")
    found = sorted((each for each in run.results if each.case in named), key=lambda r: WORST_FIRST.index(r.verdict))
    if not (matching := [each for each in found if dialect in (None, each.dialect)]):
        advice = suggestion(str(dialect), (each.dialect for each in found))
        raise InputError(f"{named[0]} was not run on '{dialect}'; {advice}")
    return Choice(Sheet(Gate(run, None, "advisory", file_of(path).parent)), matching[0], matching[1:])


def explain(choice: Choice, console: Console) -> None:
    sheet, result = choice.sheet, choice.result
    style = {"pass": "bold green", "fail": "bold red", "flaky": "bold red"}.get(result.verdict, "bold magenta")
    say(console, (wording.shown_verdict(result).upper(), style), " ", (label(result), "bold"), f" on {sheet.name}")
    say(console, "  ", result.title)
    facts = wording.facts(sheet.gate, result) | {"basis": result.basis}
    for name, text in (facts | wording.next_commands(sheet.gate, result, "repro")).items():
        print_fact(console, (f"  {name + ':':<12}", "dim"), text)
    for trial in telling_trials(result) if result.verdict != "unsupported" else ():
        _print_trial(console, choice, trial)
    if others := [f"{each.dialect} ({wording.shown_verdict(each)})" for each in choice.others]:
        say(console)
        say(console, ("Choose another with --dialect: ", "dim"), ", ".join(others))


def _print_trial(console: Console, choice: Choice, trial: Trial) -> None:
    sheet, result = choice.sheet, choice.result
    evidence, name = sheet.evidence(result, trial), wording.trial_name(result, trial)
    say(console)
    say(console, ("Steps" + (f" ({name}: {trial.verdict})" if name != "trial" else ""), "bold"))
    for step in trial.steps:
        say(console, "  ", _STEP_MARKS[step.status], " ", one_line(step.text))
    if past := evidence.history:
        _print_section(console, "Timeline", wording.chronicle(past), 60)
        _print_panics(console, past)
        log = without_repeats(evidence.operator_log) or evidence.no_operator_log
        _print_section(console, "Operator log, for this job", log, 15)
        if line := telling_line(evidence.operator_log):
            say(console, ("  Most telling: ", "bold"), line)
        _print_section(console, "Events", "\n".join(filter(None, (wording.events(past), past.missing_events))), 20)
    else:
        _print_section(console, "Timeline", evidence.trouble, 60)
    if trial.evidence:
        say(console)
        archive = archive_of(sheet.folder)
        first = f", after: {shlex.join(['tar', '-xf', str(archive), '-C', str(archive.parent)])}" if archive else ""
        say(console, ("Evidence: ", "bold"), f"{sheet.folder / trial.evidence}{first}")


def _print_panics(console: Console, past: History) -> None:
    """Print each panic and the crash whole, unlike the other sections."""
    crashes = [mark.text for mark in past.marks if mark.kind == "crash"][:1]
    panics = ["\n  ".join([each["text"], *each["stack"]]) for each in past.panics]
    for title, texts in (("Panic", panics), ("Crash", crashes)):
        for text in texts:
            say(console)
            say(console, (title, "bold"))
            for line in text.splitlines():
                say(console, "  ", line)


def _print_section(console: Console, title: str, text: str, most: int) -> None:
    lines = text.splitlines()
    say(console)
    say(console, (title, "bold"), (f" (the last {most} of {len(lines)} lines)" if len(lines) > most else "", "dim"))
    for line in lines[-most:]:
        say(console, "  ", line if len(line) <= 400 else f"{line[:200]} … {line[-200:]}")
