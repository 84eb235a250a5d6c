"""The search: keep the runner full, follow up what fails, and stop on time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from conformance.explore.casefile import applies
from conformance.explore.causes import Cause, family, ingredients
from conformance.explore.investigation import Finding, Investigator
from conformance.explore.moves import is_playable
from conformance.explore.rules import AFTERMATH, JOB_ENDS, SURVIVES
from conformance.explore.runner import Outcome, ScenarioRunner
from conformance.explore.scenario import Scenario
from conformance.explore.shrink import neighbours, size
from conformance.judge.results import INVARIANT_PREFIX, Trial

MOST_INVESTIGATIONS = 6
CONFIRMING_SECONDS = 35  # at the end of the budget, in which nothing is shrunk
LAST_START_SECONDS = 15  # few scenarios take less
_SMALL = 3  # ingredients
_TICK_SECONDS = 0.1
OUT_OF_TIME = "the budget was spent"


@dataclass
class Tally:
    verdicts: Counter[str] = field(default_factory=Counter)  # of generated scenarios
    errors: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    repeats: int = 0  # failures that a finding explains
    in_baseline: int = 0
    unconfirmed: list[Scenario] = field(default_factory=list)  # failed once, and not again
    unexamined: list[Scenario] = field(default_factory=list)  # failed, but there was no time or no verdict for a rerun
    failed_in: dict[Scenario, Trial] = field(default_factory=dict)  # a trial whose evidence is kept


class Search:
    """All of its state belongs to the thread that calls `run`; investigations only read the known causes."""

    def __init__(self, runner: ScenarioRunner, baseline: list[Cause], deadline: float) -> None:
        self._runner, self._baseline, self._deadline = runner, baseline, deadline
        self._reserve = min(CONFIRMING_SECONDS * runner.time_scale, (deadline - time.monotonic()) / 3)
        self._investigator = Investigator(runner, self._is_known, deadline - self._reserve)
        self._running: dict[Future[Outcome], Scenario] = {}
        self._investigations: dict[Future[Finding | Scenario], Scenario] = {}
        self._leads: list[Scenario] = []
        self._guesses: set[Scenario] = set()  # leads that have never failed
        self._examined: Counter[tuple[str, str]] = Counter()
        self._looked_at: object = None
        self.tally = Tally()

    @property
    def open_leads(self) -> int:
        return len(self._leads) + len(self._investigations)

    def run(self, stream: Iterator[Scenario], on_finding: Callable[[Finding], None], tick: Callable[[], None]) -> None:
        scheduler = self._runner.scheduler
        with ThreadPoolExecutor(MOST_INVESTIGATIONS) as threads:
            try:
                while not scheduler.cancelled and (left := self._deadline - time.monotonic()) > 0:
                    searching = left > min(LAST_START_SECONDS, self._reserve)
                    if self._runner.feed() and searching and not self._crash_is_open():
                        self._start(next(stream))
                    self._collect(on_finding)
                    self._follow_up(threads)
                    if not (searching or self._running or self.open_leads):
                        break
                    tick()
                    time.sleep(_TICK_SECONDS)
            finally:
                scheduler.cancel(OUT_OF_TIME)
                self._runner.feed()
        self._collect(on_finding)
        self.tally.unexamined += [lead for lead in self._leads if not self._is_repeat(lead)]

    def _crash_is_open(self) -> bool:
        """Its trials run alone, and each would first have to wait for whatever was started meanwhile."""
        return any(each.rule == SURVIVES.name for each in (*self._investigations.values(), *self._running.values()))

    def _causes(self) -> list[Cause]:
        return self._baseline + [finding.cause for finding in self.tally.findings]

    def _is_known(self, scenario: Scenario, rule: str = "") -> bool:
        return any(cause.explains(scenario, rule or scenario.rule) for cause in self._causes())

    def _is_repeat(self, lead: Scenario) -> bool:
        if any(cause.explains(lead, lead.rule) for cause in self._baseline):
            self.tally.in_baseline += 1
            return True
        self.tally.repeats += (known := self._is_known(lead))
        return known

    def _start(self, scenario: Scenario) -> None:
        """A move or a rule that would meet a known cause is left out: it would cost a window, and hide the next."""
        while scenario.moves and self._is_known(scenario, JOB_ENDS.name):
            scenario = replace(scenario, moves=scenario.moves[:-1])
        if scenario.moves and not self._is_known(scenario, SURVIVES.name):
            muted = [rule.name for rule in AFTERMATH if self._is_known(scenario, rule.name)]
            self._running[self._runner.run(scenario, muted, keep=True)] = scenario

    def _collect(self, on_finding: Callable[[Finding], None]) -> None:
        cancelled = self._runner.scheduler.cancelled
        while self._runner.stray_crashes:
            self._leads.append(self._runner.stray_crashes.popleft())
        for future in [each for each in self._running if each.done()]:
            scenario, trial = self._running.pop(future), future.result().trial
            self._leads += future.result().broke.values()
            self.tally.failed_in |= dict.fromkeys(future.result().broke.values(), trial)
            if not (scenario.rule or (cancelled and trial.verdict == "error")):
                self.tally.verdicts[trial.verdict] += 1
                self.tally.errors.update([trial.message] if trial.verdict == "error" else [])
        for investigation in [each for each in self._investigations if each.done()]:
            del self._investigations[investigation]
            result = investigation.result()
            if isinstance(result, Finding):
                self.tally.failed_in[result.scenario] = result.trials[0]
            if self._is_repeat(result.scenario if isinstance(result, Finding) else result):
                continue
            if isinstance(result, Finding) and self._follows_from_invariant(result):
                self.tally.repeats += 1
            elif isinstance(result, Finding) and (result.minimal or not self._has_kin(result.scenario)):
                # A smaller cause can come late, when a race or a busy cluster stopped an earlier investigation short.
                kept = [
                    old for old in self.tally.findings if not result.cause.explains(old.scenario, old.scenario.rule)
                ]
                self.tally.findings = [*kept, result]
                on_finding(result)
                self._spread(result.scenario)
            elif isinstance(result, Finding) or not self._investigator.is_cleared(result):
                self.tally.unexamined.append(result.scenario if isinstance(result, Finding) else result)
            elif result not in self._guesses:
                self.tally.unconfirmed.append(result)

    def _follows_from_invariant(self, finding: Finding) -> bool:
        """As a TTL that never fires follows from a missing completionTime."""
        broken = {name.removeprefix(INVARIANT_PREFIX) for name in finding.trials[0].broken}
        causes = [each.cause for each in self.tally.findings]
        return any(cause.explains(finding.scenario, name) for cause in causes for name in broken)

    def _is_twin(self, lead: Scenario) -> bool:
        return any(replace(each.scenario, dialect=lead.dialect) == lead for each in self.tally.findings)

    def _has_kin(self, lead: Scenario) -> bool:
        """Unless it is shrunk, such a lead cannot be told from a repeat."""
        return any((each.dialect, family(each.rule)) == _topic(lead) for each in self._causes())

    def _spread(self, found: Scenario) -> None:
        """An operator's kinds share code, so try a finding on the others."""
        for name, profile in self._runner.profiles.items():
            twin = replace(found, dialect=name)
            if not (is_playable(twin, profile) and applies(twin, profile)) or self._investigator.is_needless(twin):
                continue
            if found.rule != SURVIVES.name:
                self._running[self._runner.run(twin, keep=True)] = twin
            elif twin not in self._guesses:  # it holds all others up, so its one run is the confirming one
                self._guesses.add(twin)
                self._leads.append(twin)
        if found.rule == SURVIVES.name:  # the crash hid whatever else is wrong around it
            for each in neighbours(replace(found, rule=""), self._runner.profiles[found.dialect]):
                self._start(each)

    def _follow_up(self, threads: ThreadPoolExecutor) -> None:
        """A finding may explain the other leads of its rule, so they wait; unless they are small, and so cheap."""
        twins = [each for each in self._running.values() if each.rule]
        if len(self._investigations) == MOST_INVESTIGATIONS or self._looked_at == [
            *self._leads,
            *twins,
            *self._investigations,
        ]:
            return
        self._leads = [lead for lead in self._leads if not self._is_repeat(lead)]
        for lead in sorted(
            self._leads, key=lambda each: (not self._is_twin(each), self._examined[_topic(each)], size(each))
        ):
            rivals = [
                each for each in (*self._investigations.values(), *twins) if family(each.rule) == family(lead.rule)
            ]
            if len(ingredients(lead)) <= _SMALL or self._is_twin(lead):
                rivals = [each for each in rivals if each.dialect == lead.dialect]
            if len(self._investigations) < MOST_INVESTIGATIONS and not rivals:
                self._leads.remove(lead)
                self._examined[_topic(lead)] += 1
                self._investigations[threads.submit(self._investigator.examine, lead, self._is_twin(lead))] = lead
        self._looked_at = [*self._leads, *twins, *self._investigations]


def _topic(lead: Scenario) -> tuple[str, str]:
    return lead.dialect, family(lead.rule)
