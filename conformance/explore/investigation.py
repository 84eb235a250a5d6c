"""From one failure to a finding: shrink it, and confirm it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from conformance.explore.causes import Cause, cause_of
from conformance.explore.rules import SURVIVES
from conformance.explore.runner import ScenarioRunner
from conformance.explore.scenario import Scenario
from conformance.explore.shrink import shrink
from conformance.judge.results import Trial

PATIENCE_SECONDS = 12  # added to a window when confirming, so that a slow operator is not taken for a stuck one
RERUNS = 2
_CONFIRMING_TRIES = 2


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
    runner: ScenarioRunner
    is_known: Callable[[Scenario], bool]
    shrink_until: float
    _fails: dict[Scenario, bool] = field(default_factory=dict)

    def examine(self, lead: Scenario, is_twin: bool) -> Finding | Scenario:
        """Without a finding: a smaller scenario with a known cause, or the lead if it did not fail again."""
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
            if finding := self._confirm(scenario, minimal and scenario == trail[-1]):
                return finding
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
            # Giving up on a candidate that a busy cluster could not judge would leave the finding too large.
            if found := self._try(batch) or self._try([each for each in batch if each not in self._fails]):
                return found
        return []

    def _try(self, batch: Sequence[Scenario]) -> list[Scenario]:
        futures = {each: self.runner.run(each) for each in batch if self._in_time()}
        for each, future in futures.items():
            trial, broke = future.result().trial, future.result().broke
            if each.rule in broke or _is_telling(trial):
                self._fails[each] = each.rule in broke
        return [each for each in futures if self._fails.get(each)]

    def _confirm(self, scenario: Scenario, minimal: bool) -> Finding | None:
        reruns = 1 if scenario.rule == SURVIVES.name else RERUNS
        for _ in range(_CONFIRMING_TRIES):
            futures = [self.runner.run(scenario, patience=PATIENCE_SECONDS, keep=True) for _ in range(reruns)]
            outcomes = [each.result() for each in futures]
            if failed := [each.trial for each in outcomes if scenario.rule in each.broke]:
                self._fails[scenario] = True
                return Finding(scenario, failed, reruns, minimal)
            if any(_is_telling(each.trial) for each in outcomes):
                self._fails[scenario] = False
                break
        return None


def _is_telling(trial: Trial) -> bool:
    """A scene that was not set says something of the scenario; any other error, only of the cluster."""
    return trial.verdict != "error" or trial.step.startswith("given")
