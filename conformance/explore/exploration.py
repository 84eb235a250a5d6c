"""The `explore` command, from its set-up to its report and its summary in the terminal."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from conformance import bundled, ownfiles
from conformance.cluster.namespaces import ensure_home
from conformance.errors import ExitCode, InfrastructureError
from conformance.explore import findings
from conformance.explore.casefile import known_causes
from conformance.explore.generate import scenarios
from conformance.explore.profile import Profile, profile_of
from conformance.explore.rules import Cause, title
from conformance.explore.runner import SCRATCH, ScenarioRunner, signature
from conformance.explore.search import OUT_OF_TIME, Finding, Search, Tally
from conformance.judge.aggregate import invariant_results
from conformance.judge.replay import judge
from conformance.judge.results import Run
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.options import Options
from conformance.report.publish import publish
from conformance.report.terminal import say
from conformance.report.text import count
from conformance.spec import render
from conformance.spec.case import load_case
from conformance.spec.catalogue import load_cases
from conformance.spec.dialect import Dialect
from conformance.spec.job import Job
from conformance.spec.model import Json
from conformance.spec.workload import DEFAULT_IMAGE
from conformance.steps.queue import queue_file
from conformance.store import outfolder
from conformance.store.baseline import load_baseline
from conformance.suite.interrupts import Interrupts
from conformance.suite.scheduler import Scheduler
from conformance.suite.selection import Suite, complete_options
from conformance.suite.session import Session, candidate_dialects, open_session
from conformance.suite.terminal import Live

MOST_AT_A_TIME = 32  # unless -n says otherwise; a scenario is busier than the usual case
_CLOSING_SECONDS = 4
_MOST_ERRORS = 5
_MOST_UNEXAMINED = 10
_SAMPLE_POLICY: Json = {
    "ttlSecondsAfterFinished": 60,
    "activeDeadlineSeconds": 60,
    "backoffLimit": 1,
    "cleanPodPolicy": "All",
    "suspend": True,
}


Grouped = Mapping[str, list[Finding]]  # by case id


def explore(flags: Mapping[str, object], seed: int, budget: float, console: Console) -> ExitCode:
    began, options, signals = time.monotonic(), complete_options(flags), Interrupts()
    if options.parallel is None:
        options = replace(options, parallel=min(options.at_a_time, MOST_AT_A_TIME))
    candidates, folder = candidate_dialects(options), options.out / findings.FOLDER
    known = known_causes(load_baseline(options.baseline), load_cases(bundled.CASES)) if options.baseline else []

    def note(text: str) -> None:
        """Leaves out the rest of a stack trace, which the hunt for a crash would repeat many times."""
        say(console, (" ".join(text.splitlines()[:2]), "dim"))

    with signals.handled(), outfolder.take(options.out):
        findings.clear(folder)
        try:
            with open_session(options, candidates, note) as session:
                signals.wind_down = session.scheduler.cancel
                profiles = _profiles(session)
                runner = ScenarioRunner(session.scheduler, profiles, session.setup.out, options.timing.scale)
                tally = _search(runner, known, seed, began + budget - _CLOSING_SECONDS, folder, console)
        except KeyboardInterrupt:
            raise InfrastructureError(f"{signals.received} before any scenario ran") from None
        problems, seconds = _problems(session.scheduler, tally), round(time.monotonic() - began, 1)
        run = Run(environment=session.environment, results=[], seconds=seconds, problems=problems)
        grouped = findings.write(folder, tally.findings, profiles, seed)
        findings.write_leads(options.out, tally, profiles)
        _publish(run, grouped, options, session.dialects)
        _print_summary(console, run, grouped, tally, options)
    if grouped:
        return ExitCode.FAILED
    return ExitCode.UNJUDGED if problems else ExitCode.OK


def _profiles(session: Session) -> dict[str, Profile]:
    """Finds out what can be tried on each dialect with this operator and this cluster."""
    setup, profiles = session.setup, {}
    home = ensure_home(setup.api, setup.cluster.run_id)
    queues = [each for each in setup.neighbours.running if each.name == queue_file().neighbour]
    for dialect in session.dialects:
        if dialect.name not in setup.sentinels:
            raise InfrastructureError(f"the cluster does not serve {dialect.kind} in {dialect.api_version}")
        profile = profile_of(
            dialect,
            faults=setup.operator.proxy is not None,
            kills=not setup.operator.cannot_stop,
            nodes=setup.cluster.scripted_node and setup.cluster.owned,
            queue=any(each.spec.serves(dialect.name) for each in queues),
        )
        profiles[dialect.name] = surveyed(profile, setup.api, home)
    return profiles


def surveyed(profile: Profile, api: Api, namespace: str) -> Profile:
    """Takes out the policies and options that the installed API drops in a dry run, so that none costs a scenario."""
    dialect = profile.dialect
    roles: Json = {name: {} for name in (["worker"] if dialect.one_role else dialect.roles) if name in dialect.roles}
    path = api.path_of(dialect.api_version, dialect.kind, namespace)

    def is_kept(**parts: Json) -> bool:
        job = Job.model_validate({"roles": roles or {"leader": {}}, **parts})
        rendered = render.render_job(dialect, job, DEFAULT_IMAGE)
        try:
            return not render.dropped(rendered.asked, api.call("POST", path, rendered.job, {"dryRun": "All"}))
        except ApiError:  # such as for want of a companion; a scenario will show more
            return True

    policy = {
        name: field
        for name, field in dialect.policy.items()
        if name not in _SAMPLE_POLICY or is_kept(policy={name: _SAMPLE_POLICY[name]})
    }
    options = {
        name: each for name, each in profile.hints.options.items() if is_kept(fields={dialect.name: each.fields})
    }
    hints = profile.hints.model_copy(update={"options": options})
    return replace(profile, dialect=dialect.model_copy(update={"policy": policy}), hints=hints)


def _search(
    runner: ScenarioRunner, known: list[Cause], seed: int, deadline: float, folder: Path, console: Console
) -> Tally:
    search, live, began = Search(runner, known, deadline), Live(console), time.monotonic()
    tally, profiles = search.tally, runner.profiles

    def on_finding(finding: Finding) -> None:
        findings.write(folder, tally.findings, profiles, seed)
        say(console, ("found", "red"), f" [{finding.scenario.dialect}] {title(finding.scenario)}")

    def tick() -> None:
        now = time.monotonic()
        text = f"{deadline - now:.0f}s left: {tally.verdicts.total()} scenarios, {tally.verdicts['error']} errors, "
        live.update(now - began, f"{text}{search.open_leads} failures to examine, {len(tally.findings)} found")

    say(console, f"Exploring {', '.join(profiles)} with --seed {seed}, {runner.scheduler.parallel} at a time.")
    live.start(round(deadline - began))
    try:
        search.run(scenarios(list(profiles.values()), seed), on_finding, tick)
    finally:
        live.stop()
    runner.scheduler.close(OUT_OF_TIME)
    return tally


def _problems(scheduler: Scheduler, tally: Tally) -> list[str]:
    """A problem that ends with the log of a crash that became a finding is no problem of its own."""
    evidence = {each.trials[0].evidence for each in tally.findings}
    crashes = tuple(signature(log) for folder, log in scheduler.crash_logs.items() if folder in evidence)
    troubles = dict.fromkeys([tally.cut_short, *scheduler.problems])
    problems = [each for each in troubles if each and not signature(each).endswith(crashes)]
    if not (problems or tally.verdicts["pass"] or tally.verdicts["fail"]):
        problems.append("no scenario could be judged")
    if tally.unexamined and not tally.findings:
        problems.append("a failure was neither confirmed nor cleared; try a larger --budget or --time-scale")
    return problems


def _publish(run: Run, grouped: Grouped, options: Options, dialects: list[Dialect]) -> None:
    """Each confirming timeline is judged again by the file as written, so that the report points at its lines."""
    out, folder = options.out, options.out / findings.FOLDER
    files = {name: load_case(folder / f"{name}.yaml", name) for name in grouped}
    rerun = replace(options, given={**options.given, "cases": folder})
    suite = Suite(rerun, [folder], lambda: [*files.values()], files, dialects, None)
    requests = suite.requests(dialects)
    for name, group in grouped.items():
        for finding in group:
            [request] = requests[name, finding.scenario.dialect]
            ownfiles.copy(out / str(finding.trials[0].evidence), out / request.evidence)
            entries = read_timeline(out / request.evidence / FILE_NAME)
            trial = judge(entries, request.plan, entries[0]["started"])
            run.results.append(suite.result(request.cell, [trial.model_copy(update={"evidence": request.evidence})]))
    ownfiles.remove(out / SCRATCH)
    run.results.sort(key=lambda each: (each.case, each.dialect))
    run.results += invariant_results(run.results)
    run.selection = suite.selection()
    run.sources = {name: file.document.text for name, file in files.items()}
    publish(run, out, None)


def _print_summary(console: Console, run: Run, grouped: Grouped, tally: Tally, options: Options) -> None:
    for name, group in grouped.items():
        say(console)
        say(console, (f"{options.out / findings.FOLDER / name}.yaml", "bold red"))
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
    if (folder := options.out / findings.LEADS_FOLDER).is_dir():
        command = options.command(cases=folder, repeat=10)
        say(console, f"To look again at those not seen again or not examined: {command}")
    if grouped:
        command = options.command(cases=options.out / findings.FOLDER)
        say(console, (count(len(grouped), "finding"), "bold red"), f". To reproduce: {command}")
    else:
        say(console, ("No findings", "bold magenta" if run.problems else "bold green"))
