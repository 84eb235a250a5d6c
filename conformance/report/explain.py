"""`conformance explain`: one result, with its evidence, in the terminal."""

from rich.console import Console

from conformance.gate.standing import label, shown_verdict
from conformance.judge.history import History
from conformance.judge.results import Trial
from conformance.report import wording
from conformance.report.choice import Choice
from conformance.report.operator_log import telling_line, without_repeats
from conformance.report.terminal import print_fact, say
from conformance.report.text import one_line
from conformance.store.evidence import telling_trials

_MOST_LINES = {"Timeline": 60, "Operator log, for this job": 15, "Events": 20}
_STEP_MARKS = {
    "passed": ("✓", "green"),
    "failed": ("✕", "bold red"),
    "error": ("!", "magenta"),
    "skipped": ("·", "dim"),
}


def explain(choice: Choice, console: Console) -> None:
    sheet, result = choice.sheet, choice.result
    style = {"pass": "bold green", "fail": "bold red", "flaky": "bold red"}.get(result.verdict, "bold magenta")
    say(console, (shown_verdict(result).upper(), style), " ", (label(result), "bold"), f" on {sheet.name}")
    say(console, "  ", result.title)
    facts = wording.facts(sheet.gate, result) | {"basis": result.basis}
    for name, text in (facts | wording.next_commands(sheet.gate, result, "repro")).items():
        print_fact(console, (f"  {name + ':':<12}", "dim"), text)
    for trial in telling_trials(result) if result.verdict != "unsupported" else ():
        _print_trial(console, choice, trial)
    if others := [f"{each.dialect} ({shown_verdict(each)})" for each in choice.others]:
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
        _print_section(console, "Timeline", wording.chronicle(past))
        _print_panics(console, past)
        _print_section(
            console, "Operator log, for this job", without_repeats(evidence.operator_log) or evidence.no_operator_log
        )
        if line := telling_line(evidence.operator_log):
            say(console, ("  Most telling: ", "bold"), line)
        _print_section(console, "Events", "\n".join(filter(None, (wording.events(past), past.missing_events))))
    else:
        _print_section(console, "Timeline", evidence.trouble)
    if trial.evidence:
        say(console)
        say(console, ("Evidence: ", "bold"), str(sheet.folder / trial.evidence))


def _print_panics(console: Console, past: History) -> None:
    """Whole, unlike the other sections."""
    crashes = [mark.text for mark in past.marks if mark.kind == "crash"][:1]
    panics = ["\n  ".join([each["text"], *each["stack"]]) for each in past.panics]
    for title, texts in (("Panic", panics), ("Crash", crashes)):
        for text in texts:
            say(console)
            say(console, (title, "bold"))
            for line in text.splitlines():
                say(console, "  ", line)


def _print_section(console: Console, title: str, text: str) -> None:
    lines, most = text.splitlines(), _MOST_LINES[title]
    say(console)
    say(console, (title, "bold"), (f" (the last {most} of {len(lines)} lines)" if len(lines) > most else "", "dim"))
    for line in lines[-most:]:
        say(console, "  ", line if len(line) <= 400 else f"{line[:200]} … {line[-200:]}")
