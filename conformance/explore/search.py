"""The search: it keeps the runner full, shrinks and confirms what fails, and stops on time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from conformance.explore.casefile import applies
from conformance.explore.generate import neighbours, shrink, size
from conformance.explore.model import Scenario
from conformance.explore.moves import is_playable
from conformance.explore.rules import AT_THE_END, JOB_ENDS, SURVIVES, Cause, cause_of, family, ingredients
from conformance.explore.runner import Outcome, ScenarioRunner
from conformance.judge.results import INVARIANT_PREFIX, Trial
from conformance.kube.waiting import until
from conformance.suite.rechecks import Answer, Reruns

PATIENCE_SECONDS = 12  # added to a window when confirming, so that a slow operator is not taken for a stuck one
RERUNS = 2
_ROUNDS = 2  # giving up on what a busy cluster could not judge would lose a finding, or leave it too large

MOST_INVESTIGATIONS = 6
CONFIRMING_SECONDS = 35  # at the end of the budget, in which nothing is shrunk
LAST_START_SECONDS = 15  # few scenarios take less
_SMALL = 3  # ingredients
_TICK_SECONDS = 0.1
OUT_OF_TIME = "the budget was spent"


@dataclass(frozen=True)
class Finding:
    scenario: Scenario
    trials: list[Trial]  # the reruns that failed
    reruns: int
    minimal: bool  # False if shrinking was cut short

    @property
    def cause(self) -> Cause:
        return cause_of(self.scenario)


@dataclass
class Investigator:
    """Turns one failure into a finding, by shrinking it and confirming it."""

    runner: ScenarioRunner
    is_known: Callable[[Scenario], bool]
    shrink_until: float
    _fails: dict[Scenario, bool] = field(default_factory=dict)

    def examine(self, lead: Scenario, is_twin: bool) -> Finding | Scenario:
        """Returns a finding; or a smaller scenario with a known cause; or the lead, if it did not fail again."""
        trail = [lead]
        # A twin was shrunk on another dialect, and is left as it is so that the two share a file.
        for smaller in () if is_twin else shrink(lead, self.runner.profiles[lead.dialect], self._failing):
            trail.append(smaller)
            if self.is_known(smaller):
                return smaller
        minimal = self._in_time()
        # A race can be shrunk by luck to where it hardly shows; the lead itself may still.
        for scenario in dict.fromkeys([trail[-1], lead]):
            if self.is_known(scenario):
                return scenario
            reruns = 1 if scenario.rule == SURVIVES.name else RERUNS
            if showed := self._run_again([scenario], reruns, confirming=True)[scenario].showed:
                return Finding(scenario, [each.trial for each in showed], reruns, minimal and scenario == trail[-1])
        return lead

    def is_cleared(self, lead: Scenario) -> bool:
        return self._fails.get(lead) is False

    def is_needless(self, scenario: Scenario) -> bool:
        return self.is_known(scenario) or self._would_crash(scenario)

    def _would_crash(self, scenario: Scenario) -> bool:
        return scenario.rule != SURVIVES.name and self.is_known(replace(scenario, rule=SURVIVES.name))

    def _in_time(self) -> bool:
        return time.monotonic() < self.shrink_until and not self.runner.scheduler.cancelled

    def _failing(self, candidates: Sequence[Scenario]) -> list[Scenario]:
        if already := [each for each in candidates if self._fails.get(each)]:
            return already
        untried = [each for each in candidates if each not in self._fails and not self._would_crash(each)]
        # Trials that may crash the operator run one by one, so the first to do so will have to do.
        one_by_one = bool(untried) and untried[0].rule == SURVIVES.name
        for batch in [[each] for each in untried] if one_by_one else [untried]:
            if found := [each for each, answer in self._run_again(batch, 1).items() if answer.showed]:
                return found
        return []

    def _run_again(
        self, scenarios: Sequence[Scenario], times: int, confirming: bool = False
    ) -> dict[Scenario, Answer[Outcome]]:
        def run(due: Mapping[Scenario, range]) -> list[tuple[Scenario, Outcome]]:
            wanted = [each for each in due for _ in due[each] if confirming or self._in_time()]
            patience = PATIENCE_SECONDS if confirming else 0
            futures = [(each, self.runner.run(each, patience=patience, keep=confirming)) for each in wanted]
            return [(each, future.result()) for each, future in futures]

        answers = Reruns(run, times).tell(scenarios, _breaks_its_rule, _ROUNDS)
        self._fails |= {each: bool(answer.showed) for each, answer in answers.items() if answer.judged}
        return answers


def _breaks_its_rule(scenario: Scenario, outcome: Outcome) -> bool | None:
    """A `given` that did not come to hold says something of the scenario; any other error, only of the cluster."""
    if scenario.rule in outcome.broke:
        return True
    given_failed = any(each.kind == "given" and each.status in ("failed", "error") for each in outcome.trial.steps)
    return False if outcome.trial.verdict != "error" or given_failed else None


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
    cut_short: str | None = None  # why the search ended before its budget did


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

        def is_over() -> bool:
            if scheduler.cancelled or (left := self._deadline - time.monotonic()) <= 0:
                return True
            searching = left > min(LAST_START_SECONDS, self._reserve)
            if self._runner.feed() and searching and not self._crash_is_open():
                self._start(next(stream))
            self._collect(on_finding)
            self._follow_up(threads)
            tick()
            return not (searching or self._running or self.open_leads)

        with ThreadPoolExecutor(MOST_INVESTIGATIONS) as threads:
            try:
                until(is_over, self._deadline - time.monotonic(), _TICK_SECONDS)
            finally:
                self.tally.cut_short = scheduler.cancelled
                scheduler.cancel(OUT_OF_TIME)
                self._runner.feed()
        self._collect(on_finding)
        self.tally.unexamined += [lead for lead in self._leads if not self._is_repeat(lead)]

    def _crash_is_open(self) -> bool:
        """The trials of a crash run alone, and each would first have to wait for whatever was started meanwhile."""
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
            muted = [rule.name for rule in AT_THE_END if self._is_known(scenario, rule.name)]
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
            if isinstance(result := investigation.result(), Finding):
                self._take_finding(result, on_finding)
            elif self._is_repeat(result):
                continue
            elif not self._investigator.is_cleared(result):
                self.tally.unexamined.append(result)
            elif result not in self._guesses:
                self.tally.unconfirmed.append(result)

    def _take_finding(self, finding: Finding, on_finding: Callable[[Finding], None]) -> None:
        tally, scenario = self.tally, finding.scenario
        tally.failed_in[scenario] = finding.trials[0]
        if self._is_repeat(scenario):
            return
        broken = {name.removeprefix(INVARIANT_PREFIX) for name in finding.trials[0].broken}
        if any(old.cause.explains(scenario, name) for old in tally.findings for name in broken):
            tally.repeats += 1  # it follows from an invariant, as a lost TTL does from a missing completionTime
        elif not finding.minimal and any(_topic(each) == _topic(scenario) for each in self._causes()):
            tally.unexamined.append(scenario)  # until it is shrunk, it cannot be told from a repeat
        else:
            # A smaller cause can come late, when a race or a busy cluster stopped an earlier investigation short.
            kept = [old for old in tally.findings if not finding.cause.explains(old.scenario, old.scenario.rule)]
            tally.findings = [*kept, finding]
            on_finding(finding)
            self._spread(scenario)

    def _is_twin(self, lead: Scenario) -> bool:
        return any(replace(each.scenario, dialect=lead.dialect) == lead for each in self.tally.findings)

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
        is_unchanged = self._looked_at == [*self._leads, *twins, *self._investigations]
        if is_unchanged or len(self._investigations) == MOST_INVESTIGATIONS:
            return
        self._leads = [lead for lead in self._leads if not self._is_repeat(lead)]
        for lead in sorted(self._leads, key=self._turn):
            under_way = [*self._investigations.values(), *twins]
            rivals = [each for each in under_way if family(each.rule) == family(lead.rule)]
            if len(ingredients(lead)) <= _SMALL or self._is_twin(lead):
                rivals = [each for each in rivals if each.dialect == lead.dialect]
            if len(self._investigations) < MOST_INVESTIGATIONS and not rivals:
                self._leads.remove(lead)
                self._examined[_topic(lead)] += 1
                self._investigations[threads.submit(self._investigator.examine, lead, self._is_twin(lead))] = lead
        self._looked_at = [*self._leads, *twins, *self._investigations]

    def _turn(self, lead: Scenario) -> tuple[bool, int, tuple[object, ...]]:
        return not self._is_twin(lead), self._examined[_topic(lead)], size(lead)


def _topic(lead: Scenario | Cause) -> tuple[str, str]:
    return lead.dialect, family(lead.rule)
