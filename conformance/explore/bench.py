"""Running scenarios at the desk, in a steady flow, and reading what each one broke."""

import itertools
import time
from collections import Counter, deque
from collections.abc import Collection, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace

from conformance import ownfiles
from conformance.explore.casefile import Script, script
from conformance.explore.crashes import Lineup
from conformance.explore.rules import SURVIVES
from conformance.explore.scenario import Scenario
from conformance.explore.terrain import Terrain
from conformance.judge.results import INVARIANT_PREFIX, Trial
from conformance.run.desk import Desk
from conformance.run.tickets import Ticket

SCRATCH = "evidence/scenarios"
_INTERRUPTED = "a crash of the operator interrupted it"
_MOST_INTERRUPTIONS = 3
_LONGEST_HOLD_SECONDS = {True: 15, False: 120}  # for company, by whether an inquiry is waiting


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
    abridged: bool = False  # so its passing says nothing of the rules


class Bench:
    """The desk's lock guards this too. Only `feed` hands trials over, so that those which must be alone can be."""

    def __init__(self, desk: Desk, terrains: Mapping[str, Terrain]) -> None:
        self.desk, self.terrains = desk, terrains
        self._orders: dict[str, _Order] = {}
        self._waiting: deque[Ticket] = deque()
        self._kills: list[Ticket] = []
        self._numbers = itertools.count(1)
        self._lineup = Lineup(desk)
        self.stray_crashes: deque[Scenario] = deque()  # by trials that were about another rule
        self._interruptions: Counter[str] = Counter()
        desk.on_outcome = self._settle

    def run(
        self, scenario: Scenario, muted: Collection[str] = (), patience: int = 0, keep: bool = False
    ) -> Future[Outcome]:
        """The evidence is deleted unless `keep` is set and something was broken."""
        desk, terrain = self.desk, self.terrains[scenario.dialect]
        order = _Order(scenario, script(scenario, terrain, muted, patience), Future(), keep, time.monotonic())
        ticket = Ticket(order.script.plan(terrain, desk.venue.time_scale), f"{SCRATCH}/{next(self._numbers)}")
        with desk.changed:
            self._orders[ticket.evidence] = order
            self._queue(ticket)
        return order.future

    def _queue(self, ticket: Ticket) -> None:
        if self.desk.cancelled:
            self.desk.enqueue([ticket])
        elif self._orders[ticket.evidence].scenario.rule == SURVIVES.name:
            self._lineup.run_alone(ticket)  # only then is a crash put down to it
        else:
            (self._kills if ticket.plan.operator_actions else self._waiting).append(ticket)

    def feed(self) -> bool:
        """Hands over what can start. True if there is room for one more scenario."""
        desk = self.desk
        with desk.changed:
            if desk.cancelled:
                desk.enqueue([*self._waiting, *self._kills])
                self._waiting, self._kills = deque(), []
                return False
            suspects, bystanders = self._lineup.narrow()
            for ticket in suspects:
                self._lineup.run_alone(self._for_the_crash(ticket))
            self._put_back(bystanders)
            if any(seat.crash for seat in desk.seats.values()):
                self._put_back(self._lineup.dismiss())
            present = [*desk.batch, *(seat.assignment.ticket for seat in desk.seats.values())]
            apart = any(each.plan.operator_actions or each.evidence in desk.suspects for each in present)
            if desk.later or desk.paused or apart:
                return False
            if self._kills_are_due() and not self._waiting:
                desk.enqueue(self._kills)
                self._kills = []
                return False
            while self._waiting and len(desk.batch) + len(desk.running) < desk.parallel:
                desk.batch.append(self._waiting.popleft())
            desk.changed.notify_all()
            return not (desk.batch or self._waiting) and len(desk.running) < desk.parallel

    def _for_the_crash(self, ticket: Ticket) -> Ticket:
        """While a suspect runs, nothing else does; so a generated one plays its moves and waits out no window."""
        order = self._orders[ticket.evidence]
        if order.scenario.rule:
            return ticket
        terrain = self.terrains[order.scenario.dialect]
        brief = script(replace(order.scenario, rule=SURVIVES.name), terrain)
        self._orders[ticket.evidence] = replace(order, script=brief, abridged=True)
        return replace(ticket, plan=brief.plan(terrain, self.desk.venue.time_scale))

    def _kills_are_due(self) -> bool:
        orders, now = [self._orders[each.evidence] for each in self._kills], time.monotonic()
        overdue = any(now - each.placed > _LONGEST_HOLD_SECONDS[bool(each.scenario.rule)] for each in orders)
        return overdue or len(orders) >= self.desk.parallel

    def _put_back(self, tickets: list[Ticket]) -> None:
        """Trials that a crash interrupted: an inquiry waits for its own, and the rest can go."""
        for ticket in tickets:
            order = self._orders[ticket.evidence]
            self._interruptions[ticket.evidence] += order.scenario.rule != SURVIVES.name
            if order.scenario.rule and self._interruptions[ticket.evidence] <= _MOST_INTERRUPTIONS:
                self._queue(ticket)
            else:
                self.desk.settle(ticket, ticket.unrun("error", _INTERRUPTED))

    def _settle(self, ticket: Ticket, trial: Trial) -> None:
        order = self._orders.pop(ticket.evidence)
        del self.desk.outcomes[ticket.evidence]
        if order.abridged and trial.verdict == "pass":
            trial = ticket.unrun("error", _INTERRUPTED)
        broke = broken_rules(order.scenario, order.script, trial)
        if not (order.keep and broke):
            ownfiles.remove(self.desk.venue.out / ticket.evidence)
        if SURVIVES.name in broke and order.scenario.rule not in ("", SURVIVES.name):
            self.stray_crashes.append(broke[SURVIVES.name])
        order.future.set_result(Outcome(trial, broke))


def broken_rules(scenario: Scenario, played: Script, trial: Trial) -> dict[str, Scenario]:
    rules = {name.removeprefix(INVARIANT_PREFIX): len(scenario.moves) for name in trial.broken}
    if trial.verdict == "fail" and trial.step == "the operator crashed":
        rules = {SURVIVES.name: len(scenario.moves)}
    elif trial.verdict == "fail":
        steps = trial.steps[-len(played.data["steps"]) :]  # without the submit that the case leaves unsaid
        failed = [check for position, check in played.checks.items() if steps[position].status == "failed"]
        rules |= {check.rule: check.moves for check in failed}
    return {rule: replace(scenario, rule=rule, moves=scenario.moves[:moves]) for rule, moves in rules.items()}
