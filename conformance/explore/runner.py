"""Running scenarios in a steady flow, and reading what each one broke.

After a crash the scheduler would run every interrupted trial again, in ever smaller groups. A case is worth that, but a
generated scenario is not: only the likeliest few run again, each alone.
"""

import itertools
import re
import time
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.explore.casefile import Script, script
from conformance.explore.model import Scenario
from conformance.explore.profile import Profile
from conformance.explore.rules import COURSE, RULES, SURVIVES
from conformance.judge.results import INVARIANT_PREFIX, Reason, Trial
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.suite.scheduler import INTERRUPTED, Batch, Scheduler
from conformance.trial.requests import Slot, TrialRequest

SCRATCH = "evidence/scenarios"
MOST_SUSPECTS = 3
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
    """Hands scenarios to the scheduler, whose lock also guards this class."""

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
        """Queues a scenario. Its evidence is deleted unless `keep` is set and something was broken."""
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

        def likelihood(request: TrialRequest) -> tuple[bool, float]:
            # A stack trace tends to name the kind whose controller it came from.
            return request.plan.dialect.kind in log, _last_job_change(self._out, request)

        groups = []
        for request in sorted((slot.request for slot in interrupted), key=likelihood, reverse=True)[:MOST_SUSPECTS]:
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
            trial = request.unrun("error", INTERRUPTED, Reason.INTERRUPTED)
        broke = broken_rules(order.scenario, order.script, trial)
        if trial.verdict == "fail" and not broke:  # a move was refused, so the scenario was not played
            trial = trial.model_copy(update={"verdict": "error"})
        if not (order.keep and broke):
            ownfiles.remove(self._out / request.evidence)
        is_awaited = rule and not broke and order.interruptions < _MOST_INTERRUPTIONS  # by an investigation
        if trial.reason is Reason.INTERRUPTED and is_awaited:
            return self._queue(replace(order, suspect=False, interruptions=order.interruptions + 1))
        if SURVIVES.name in broke:
            self.scheduler.withdraw(INTERRUPTED, lambda each: self._orders[each.evidence].suspect, Reason.INTERRUPTED)
            if rule not in ("", SURVIVES.name):
                self.stray_crashes.append(broke[SURVIVES.name])
        order.future.set_result(Outcome(trial, broke))


def broken_rules(scenario: Scenario, played: Script, trial: Trial) -> dict[str, Scenario]:
    rules = {name.removeprefix(INVARIANT_PREFIX): len(scenario.moves) for name in trial.broken}
    if trial.reason is Reason.CRASH:
        rules = {SURVIVES.name: len(scenario.moves)}
    elif trial.verdict == "fail":
        steps = trial.steps[-len(played.data["steps"]) :]  # without the submit that the case leaves unsaid
        failed = [check for position, check in played.checks.items() if steps[position].status == "failed"]
        # An invariant that breaks along with the job's course is most likely the same mistake.
        derailed = any(RULES[check.rule] in COURSE for check in failed) and not scenario.rule
        rules = ({} if derailed else rules) | {check.rule: check.moves for check in failed}
    return {rule: replace(scenario, rule=rule, moves=scenario.moves[:moves]) for rule, moves in rules.items()}


def signature(log: str) -> str:
    """Returns a text that is the same for two crashes in one place, whatever their addresses and times."""
    return re.sub(r"0x[0-9a-f]+\??|\d+|\s", "", log)


def _last_job_change(out: Path, request: TrialRequest) -> float:
    """A dead operator writes nothing, so the job that changed last is the one that it was working on."""
    try:
        entries = read_timeline(out / request.evidence / FILE_NAME)
    except InputError:
        return 0
    kind = request.plan.dialect.kind
    times = [each["t"] for each in entries if each["type"] == "object" and each["object"]["kind"] == kind]
    return float(entries[0]["started"] + times[-1]) if times else 0
