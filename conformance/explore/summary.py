"""What an exploration leaves besides its case files: a report of them, and a few lines in the terminal."""

import shlex
from collections.abc import Mapping
from dataclasses import replace

from rich.console import Console

from conformance import ownfiles
from conformance.explore import findings, leads
from conformance.explore.causes import title
from conformance.explore.investigation import Finding
from conformance.explore.runner import SCRATCH
from conformance.explore.search import Tally
from conformance.judge.referee import judge
from conformance.judge.results import Run
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.report.publish import publish
from conformance.report.terminal import say
from conformance.report.text import count
from conformance.spec.case import load_case
from conformance.spec.dialect import Dialect
from conformance.spec.yamlfile import read_text
from conformance.suite.selection import Suite
from conformance.suite.settings import Settings

Grouped = Mapping[str, list[Finding]]
_MOST_ERRORS = 5
_MOST_UNEXAMINED = 10


def _rerun_flags(settings: Settings) -> tuple[str, ...]:
    return (*settings.flags, "--cases", str(settings.out / findings.FOLDER))


def publish_findings(run: Run, grouped: Grouped, settings: Settings, dialects: list[Dialect]) -> None:
    """Each confirming timeline is judged again by the file as written, so that the report points at its lines."""
    out, folder = settings.out, settings.out / findings.FOLDER
    files = {name: load_case(folder / f"{name}.yaml", name) for name in grouped}
    rerun = replace(settings, flags=_rerun_flags(settings))
    suite = Suite(rerun, [folder], lambda: [*files.values()], files, dialects, None)
    requests, trials = suite.requests(dialects), {}
    for name, group in grouped.items():
        for finding in group:
            [request] = requests[name, finding.scenario.dialect]
            ownfiles.copy(out / str(finding.trials[0].evidence), out / request.evidence)
            entries = read_timeline(out / request.evidence / FILE_NAME)
            trial = judge(entries, request.plan, entries[0]["started"])
            trials[request.cell] = [trial.model_copy(update={"evidence": request.evidence})]
    ownfiles.remove(out / SCRATCH)
    run.results, run.selection = suite.results(trials), suite.selection()
    run.sources = {name: read_text(file.path) for name, file in files.items()}
    publish(run, out, None)


def print_summary(console: Console, run: Run, grouped: Grouped, tally: Tally, settings: Settings) -> None:
    for name, group in grouped.items():
        say(console)
        say(console, (f"{settings.out / findings.FOLDER / name}.yaml", "bold red"))
        say(console, f"  {title(group[0].scenario)}")
        for finding in group:
            say(console, f"  {finding.scenario.dialect}: {findings.seen(finding.scenario, finding.trials[0])}")
    say(console)
    for message, times in tally.errors.most_common(_MOST_ERRORS):
        say(console, (f"{count(times, 'scenario')} not judged", "yellow"), f": {message}")
    for lead in tally.unexamined[:_MOST_UNEXAMINED]:
        say(console, ("Not examined", "yellow"), f": [{lead.dialect}] {title(lead)}")
    for problem in run.problems:
        say(console, ("Problem", "bold magenta"), f": {problem}")
    verdicts = ", ".join(f"{times} {verdict}" for verdict, times in tally.verdicts.most_common())
    say(console, f"{count(tally.verdicts.total(), 'scenario')} in {run.seconds:.0f}s" + (verdicts and f": {verdicts}"))
    say(
        console,
        f"Failures set aside: {tally.repeats} like a finding, {tally.in_baseline} in the baseline, "
        f"{len(tally.unconfirmed)} not seen again, {len(tally.unexamined)} not examined",
    )
    if (folder := settings.out / leads.FOLDER).is_dir():
        command = shlex.join(["conformance", "run", *settings.flags, "--cases", str(folder), "--repeat", "10"])
        say(console, f"To look again at those not seen again or not examined: {command}")
    if grouped:
        command = shlex.join(["conformance", "run", *_rerun_flags(settings)])
        say(console, (count(len(grouped), "finding"), "bold red"), f". To reproduce: {command}")
    else:
        say(console, ("No findings", "bold magenta" if run.problems else "bold green"))
