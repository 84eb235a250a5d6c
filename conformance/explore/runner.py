"""Running scenarios in a steady flow, and reading what each one broke."""

import itertools
import time
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from conformance import ownfiles
from conformance.explore.casefile import Script, script
from conformance.explore.crashes import likeliest
from conformance.explore.profile import Profile
from conformance.explore.rules import COURSE, RULES, SURVIVES
from conformance.explore.scenario import Scenario
from conformance.judge.results import INVARIANT_PREFIX, Trial
from conformance.suite.batches import Batch
from conformance.suite.scheduler import INTERRUPTED, Scheduler
from conformance.trial.requests import Slot, TrialRequest

SCRATCH = "evidence/scenarios"
_MOST_INTERRUPTIONS = 3
_LONGEST_HOLD_SECONDS = {True: 15, False: 120}  # for company, by whether an investigation is waiting


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    broke: dict[str, Scenario]  # by rule: the scenario up to where it was broken


@dataclass(frozen=True)
class _Order:
    scenario: Scenario
    script: Script
    future: Future[Outcome]
    keep: bool
    placed: float
    suspect: bool = False  # of a crash
    interruptions: int = 0


class ScenarioRunner:
    """The scheduler's lock guards this too."""

    def __init__(self, scheduler: Scheduler, profiles: Mapping[str, Profile], out: Path, time_scale: float) -> None:
        self.scheduler, self.profiles, self.time_scale, self._out = scheduler, profiles, time_scale, out
        self._orders: dict[str, _Order] = {}  # by evidence folder
        self._kills: list[TrialRequest] = []  # held back, so that one stop of the operator serves many
        self._numbers = itertools.count(1)
        self.stray_crashes: deque[Scenario] = deque()  # by trials that were about another rule
        scheduler.on_outcome, scheduler.after_crash = self._settle, self._suspects

    def run(
        self, scenario: Scenario, muted: Collection[str] = (), patience: int = 0, keep: bool = False
    ) -> Future[Outcome]:
        """The evidence is deleted unless `keep` is set and something was broken."""
        played = script(scenario, self.profiles[scenario.dialect], muted, patience)
        self._queue(order := _Order(scenario, played, Future(), keep, time.monotonic()))
        return order.future

    def _queue(self, order: _Order) -> None:
        plan = order.script.plan(self.profiles[order.scenario.dialect], self.time_scale)
        with self.scheduler.lock:
            request = TrialRequest(plan, f"{SCRATCH}/{next(self._numbers)}")
            self._orders[request.evidence] = order
            if order.scenario.rule == SURVIVES.name:  # only to a trial that runs alone is a crash put down
                self.scheduler.add_batches([Batch(deque([request]), "suspects")])
            elif plan.operator_actions and not self.scheduler.cancelled:
                self._kills.append(request)
            else:
                self.scheduler.add([request])

    def feed(self) -> bool:
        """Hands over what is due. True if there is room for one more scenario."""
        with self.scheduler.lock:
            if self.scheduler.cancelled or (self.scheduler.has_room and self._kills_are_due()):
                kills, self._kills = self._kills, []
                self.scheduler.add(kills)
            return self.scheduler.has_room

    def _kills_are_due(self) -> bool:
        orders, now = [self._orders[each.evidence] for each in self._kills], time.monotonic()
        overdue = any(now - each.placed > _LONGEST_HOLD_SECONDS[bool(each.scenario.rule)] for each in orders)
        return overdue or len(orders) >= self.scheduler.parallel

    def _suspects(self, interrupted: Sequence[Slot], log: str) -> list[list[TrialRequest]]:
        """While a suspect runs, nothing else does; so a generated one plays its moves and waits out no window."""
        groups = []
        for request in likeliest([slot.request for slot in interrupted], log, self._out):
            order = replace(self._orders[request.evidence], suspect=True)
            if not order.scenario.rule:
                profile = self.profiles[order.scenario.dialect]
                order = replace(order, script=script(replace(order.scenario, rule=SURVIVES.name), profile))
                request = replace(request, plan=order.script.plan(profile, self.time_scale))
            self._orders[request.evidence] = order
            groups.append([request])
        return groups

    def _settle(self, request: TrialRequest, trial: Trial) -> None:
        order = self._orders.pop(request.evidence)
        rule = order.scenario.rule
        if order.suspect and not rule and trial.verdict == "pass":  # abridged, so it says nothing of the rules
            trial = request.unrun("error", INTERRUPTED)
        broke = broken_rules(order.scenario, order.script, trial)
        if trial.verdict == "fail" and not broke:  # a move was refused, so the scenario was not played
            trial = trial.model_copy(update={"verdict": "error"})
        if not (order.keep and broke):
            ownfiles.remove(self._out / request.evidence)
        if trial.message == INTERRUPTED and rule and not broke and order.interruptions < _MOST_INTERRUPTIONS:
            # An investigation waits for it.
            return self._queue(replace(order, suspect=False, interruptions=order.interruptions + 1))
        if SURVIVES.name in broke:
            self.scheduler.withdraw(INTERRUPTED, lambda each: self._orders[each.evidence].suspect)
            if rule not in ("", SURVIVES.name):
                self.stray_crashes.append(broke[SURVIVES.name])
        order.future.set_result(Outcome(trial, broke))


def broken_rules(scenario: Scenario, played: Script, trial: Trial) -> dict[str, Scenario]:
    rules = {name.removeprefix(INVARIANT_PREFIX): len(scenario.moves) for name in trial.broken}
    if trial.verdict == "fail" and trial.step == "the operator crashed":
        rules = {SURVIVES.name: len(scenario.moves)}
    elif trial.verdict == "fail":
        steps = trial.steps[-len(played.data["steps"]) :]  # without the submit that the case leaves unsaid
        failed = [check for position, check in played.checks.items() if steps[position].status == "failed"]
        # An invariant that breaks along with the job's course is most likely the same mistake.
        derailed = any(RULES[check.rule] in COURSE for check in failed) and not scenario.rule
        rules = ({} if derailed else rules) | {check.rule: check.moves for check in failed}
    return {rule: replace(scenario, rule=rule, moves=scenario.moves[:moves]) for rule, moves in rules.items()}
