"""The desk: hands trials to the threads that run them, in this process or another, and keeps their outcomes."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from conformance.judge.attempts import with_earlier
from conformance.judge.results import Trial
from conformance.operator.handle import Operator
from conformance.redaction.redactor import SHARED
from conformance.run.batches import Batch, in_batches
from conformance.run.pulse import Canary
from conformance.run.tickets import Assignment, News, Pulse, Ticket, Venue
from conformance.spec.faults import Fault

# Starting is what costs CPU. Letting only a few start at once slows the run to the pace that the cluster can keep.
MOST_STARTING = 6
FEWEST_STARTING = 3  # on a small real node, more would only hold up the longest cases, which go first
STARTING_SECONDS = 20
FEWEST_RUNNING = 8  # above this, nothing starts while the operator is behind
COOLING_SECONDS = 0.5  # a crash this soon after a trial may still be its doing


@dataclass
class Seat:
    """A trial that is running, or has just finished."""

    assignment: Assignment
    since: float
    under_way: bool = False
    wants: str | None = None  # the operator action that it waits for
    abort: str | None = None
    crash: str | None = None
    outcome: Trial | None = None


class Desk:
    """`changed` guards every field; the supervisor, which moves the run along, shares it."""

    def __init__(self, venue: Venue, operator: Operator, canaries: Mapping[str, Canary], parallel: int) -> None:
        self.venue, self.operator, self.canaries, self.parallel = venue, operator, canaries, parallel
        self.changed = threading.Condition()
        self.batch: Batch = deque()
        self.later: deque[Batch] = deque()
        self.seats: dict[int, Seat] = {}
        self.outcomes: dict[str, Trial] = {}  # by evidence folder
        self.suspects: set[str] = set()
        self.interrupted: dict[str, list[Trial]] = {}  # by evidence folder: the attempts that a crash cut short
        self.fault: str | None = None  # of `on_outcome`; the supervisor ends the run for it
        self.last_crash = ""  # the end of the operator's log
        self.on_outcome: Callable[[Ticket, Trial], None] = lambda *_: None
        self.paused = False
        self.cancelled: str | None = None
        self.closed = False  # no more tickets will come
        self.needs_tending = threading.Event()  # wakes the supervisor before its next round
        self._claiming = threading.Lock()  # or every change would wake every idle thread
        self._numbers = itertools.count(1)

    def enqueue(self, tickets: Iterable[Ticket], last: bool = False) -> None:
        with self.changed:
            self.later += in_batches(tickets, self.parallel)
            self.closed = last
            if self.cancelled:
                self.cancel(self.cancelled)
            self.changed.notify_all()
        self.needs_tending.set()

    def cancel(self, reason: str) -> None:
        with self.changed:
            self.cancelled = self.cancelled or reason
            for ticket in itertools.chain(self.batch, *self.later):
                self.settle(ticket, ticket.unrun("error", f"not run: {self.cancelled}"))
            self.batch, self.later = deque(), deque()
            for seat in self.seats.values():
                seat.abort = self.cancelled
            self.changed.notify_all()

    def settle(self, ticket: Ticket, outcome: Trial) -> None:
        with self.changed:
            outcome = with_earlier(outcome, self.interrupted.pop(ticket.evidence, []))
            self.outcomes[ticket.evidence] = outcome
            try:
                self.on_outcome(ticket, outcome)
            except (Exception, SystemExit) as error:  # it would end the thread that every trial waits for
                self.fault = self.fault or f"a fault in the harness, on taking in a result: {error!r}"
            self.changed.notify_all()

    @property
    def running(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.outcome is None]

    @property
    def drained(self) -> bool:
        return not (self.batch or self.later or self.seats or self.paused)

    def outcomes_of(self, evidence: list[str]) -> list[Trial]:
        with self.changed:
            self.changed.wait_for(lambda: all(each in self.outcomes for each in evidence))
            return [self.outcomes[each] for each in evidence]

    def claim(self) -> Assignment | None:
        """Waits for a trial to run. None means that there will be no more."""
        with self._claiming, self.changed:
            self.changed.wait_for(lambda: (self.batch and self._has_room()) or (self.closed and self.drained))
            if not self.batch:
                return None
            ticket, number = self.batch.popleft(), next(self._numbers)
            alone = ticket.evidence in self.suspects and not (self.batch or self.seats)
            assignment = Assignment(number, ticket, f"conformance-{self.venue.run_id}-{number:04}", alone)
            self.seats[number] = Seat(assignment, time.monotonic())
            return assignment

    def _has_room(self) -> bool:
        running, now = self.running, time.monotonic()
        starting = sum(not seat.under_way and now - seat.since < STARTING_SECONDS for seat in running)
        most_starting = min(MOST_STARTING, max(FEWEST_STARTING, self.parallel // 5))
        if self.paused or len(running) >= self.parallel or starting >= most_starting:
            return False
        behind = (canary.is_behind(self.venue.time_scale) for canary in self.canaries.values())
        return len(running) < FEWEST_RUNNING or not any(behind)

    def give_back(self, number: int) -> None:
        with self.changed:
            self.batch.appendleft(self.seats.pop(number).assignment.ticket)
            if self.cancelled:
                self.cancel(self.cancelled)
            self.changed.notify_all()

    def finish(self, number: int, outcome: Trial) -> None:
        with self.changed:
            seat = self.seats[number]
            seat.outcome, seat.since = outcome, time.monotonic()
            if self.operator.proxy:
                self.operator.proxy.forget(seat.assignment.namespace)
            self.changed.notify_all()
        self.needs_tending.set()

    def news(self, number: int, under_way: bool, pulse_since: float | None) -> News:
        with self.changed:
            seat = self.seats[number]
            if under_way and not seat.under_way:
                seat.under_way = True
                self.changed.notify_all()
        canary, proxy = self.canaries[seat.assignment.ticket.plan.dialect.name], self.operator.proxy
        pulse = None if pulse_since is None else canary.since(pulse_since)
        return News(seat.abort, seat.crash, pulse, proxy.hits(seat.assignment.namespace) if proxy else [])

    def conceal(self, credentials: list[str]) -> None:
        """Keeps what a trial found out of the logs that all share."""
        SHARED.learn(credentials)

    def witness(self, number: int, pulse: Pulse) -> None:
        self.canaries[self.seats[number].assignment.ticket.plan.dialect.name].witness(pulse)

    def operate(self, number: int, action: str) -> None:
        """Returns once the supervisor has done it, which is when every running trial asks for the same."""
        with self.changed:
            seat = self.seats[number]
            seat.wants, seat.under_way = action, True
            self.changed.notify_all()
            self.changed.wait_for(lambda: seat.wants is None or seat.abort or seat.crash)

    def arm(self, number: int, fault: Fault, resource: str) -> None:
        assert self.operator.proxy, "a plan with faults is unsupported without the proxy"
        self.operator.proxy.arm(self.seats[number].assignment.namespace, fault, resource)

    def calls(self, number: int) -> dict[str, int]:
        proxy = self.operator.proxy
        return proxy.calls(self.seats[number].assignment.namespace) if proxy else {}
