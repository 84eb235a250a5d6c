"""One exploration, from set-up to summary."""

import time
from dataclasses import replace
from functools import partial

from rich.console import Console

from conformance import bundled
from conformance.cluster.namespaces import ensure_home
from conformance.cluster.process import allow_open_files
from conformance.errors import ExitCode, InfrastructureError
from conformance.explore import findings, leads, summary
from conformance.explore.causes import Cause, title
from conformance.explore.crashes import signature
from conformance.explore.generate import scenarios
from conformance.explore.investigation import Finding
from conformance.explore.known import known_causes
from conformance.explore.profile import profile_of
from conformance.explore.rules import SURVIVES
from conformance.explore.runner import ScenarioRunner
from conformance.explore.scenario import QUEUE
from conformance.explore.search import OUT_OF_TIME, Search, Tally
from conformance.explore.survey import surveyed
from conformance.judge.results import Run
from conformance.report.terminal import say
from conformance.spec.catalogue import load_cases
from conformance.store import outfolder
from conformance.store.baseline import load_baseline
from conformance.suite import interrupts
from conformance.suite.session import Session, candidate_dialects, open_session
from conformance.suite.settings import Settings

MOST_AT_A_TIME = 32  # unless -n says otherwise; a scenario is busier than the usual case
_CLOSING_SECONDS = 4
_PROGRESS_SECONDS = 15  # between lines, where output goes to a log


def explore(settings: Settings, seed: int, budget: float, console: Console) -> ExitCode:
    began = time.monotonic()
    if settings.parallel is None:
        settings = replace(settings, parallel=min(settings.at_a_time, MOST_AT_A_TIME))
    candidates = candidate_dialects(settings)
    known = known_causes(load_baseline(settings.baseline), load_cases(bundled.CASES)) if settings.baseline else []
    allow_open_files()
    with interrupts.handled() as signals, outfolder.take(settings.out):
        findings.clear(settings.out / findings.FOLDER)
        try:
            with open_session(settings, candidates, partial(_note, console)) as session:
                signals.wind_down = session.scheduler.cancel
                exploration = _Exploration(settings, session, seed, console)
                tally = exploration.search(known, began + budget - _CLOSING_SECONDS)
        except KeyboardInterrupt:
            raise InfrastructureError(f"{signals.received} before any scenario ran") from None
        return exploration.conclude(tally, time.monotonic() - began)


def _note(console: Console, text: str) -> None:
    """Without the rest of a stack trace: the hunt for a crash repeats it many times."""
    say(console, (" ".join(text.splitlines()[:2]), "dim"))


def _is_crash(finding: Finding) -> bool:
    return finding.scenario.rule == SURVIVES.name


class _Exploration:
    def __init__(self, settings: Settings, session: Session, seed: int, console: Console) -> None:
        self._settings, self._session, self._seed, self._console = settings, session, seed, console
        self._folder = settings.out / findings.FOLDER
        operator = session.setup.operator
        for dialect in session.dialects:
            if dialect.name not in session.setup.sentinels:
                raise InfrastructureError(f"the cluster does not serve {dialect.kind} in {dialect.api_version}")
        api = session.setup.api
        home = ensure_home(api, session.setup.cluster.run_id)
        queues = [each.spec for each in session.setup.neighbours.running if each.name == QUEUE]
        able = {"faults": operator.proxy is not None, "kills": not operator.cannot_stop}
        able["nodes"] = session.setup.cluster.scripted_node and session.setup.cluster.owned
        self._profiles = {
            each.name: surveyed(profile_of(each, queue=any(it.serves(each.name) for it in queues), **able), api, home)
            for each in session.dialects
        }

    def search(self, known: list[Cause], deadline: float) -> Tally:
        scheduler, console = self._session.scheduler, self._console
        search = Search(
            ScenarioRunner(scheduler, self._profiles, self._session.setup.out, self._settings.time_scale),
            known,
            deadline,
        )
        tally, shown = search.tally, time.monotonic()
        say(console, f"Exploring {', '.join(self._profiles)} with --seed {self._seed}, {scheduler.parallel} at a time.")

        def on_finding(finding: Finding) -> None:
            findings.write(self._folder, tally.findings, self._profiles, self._seed)
            say(console, ("found", "red"), f" [{finding.scenario.dialect}] {title(finding.scenario)}")

        def tick() -> None:
            nonlocal shown
            now = time.monotonic()
            text = f"{deadline - now:.0f}s left: {tally.verdicts.total()} scenarios, {tally.verdicts['error']} errors, "
            text += f"{search.open_leads} failures to examine, {len(tally.findings)} found"
            status.update(text)
            if not console.is_terminal and now - shown > _PROGRESS_SECONDS:
                shown = now
                say(console, (text, "dim"))

        with console.status("") as status:
            search.run(scenarios(list(self._profiles.values()), self._seed), on_finding, tick)
        scheduler.close(OUT_OF_TIME)
        return tally

    def conclude(self, tally: Tally, seconds: float) -> ExitCode:
        session = self._session
        cut_short = [session.scheduler.cancelled] if session.scheduler.cancelled != OUT_OF_TIME else []
        problems = list(dict.fromkeys(filter(None, [*cut_short, *session.scheduler.problems])))
        crashes = [signature(each.trials[0].seen.partition(": ")[2]) for each in tally.findings if _is_crash(each)]
        problems = [each for each in problems if not any(signature(each).endswith(crash) for crash in crashes)]
        if not (problems or tally.verdicts["pass"] or tally.verdicts["fail"]):
            problems = ["no scenario could be judged"]
        if tally.unexamined and not tally.findings:
            problems.append("a failure was neither confirmed nor cleared; try a larger --budget or --time-scale")
        run = Run(environment=session.environment, results=[], seconds=round(seconds, 1), problems=problems)
        grouped = findings.write(self._folder, tally.findings, self._profiles, self._seed)
        leads.write(self._settings.out, tally, self._profiles)
        summary.publish_findings(run, grouped, self._settings, session.dialects)
        summary.print_summary(self._console, run, grouped, tally, self._settings)
        return ExitCode.FAILED if grouped else ExitCode.UNJUDGED if problems else ExitCode.OK
