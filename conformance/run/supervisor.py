"""The one thread that touches the operator: it moves batches along, stops and starts it, and answers its death."""

import threading
import time
from collections import deque
from collections.abc import Callable

from conformance.cluster.local import abandon, health
from conformance.cluster.readiness import Readiness
from conformance.errors import ConformanceError
from conformance.run.batches import after_crash
from conformance.run.desk import COOLING_SECONDS, Desk, Seat

_TICK_SECONDS = 0.1
_MOST_CRASHES = 40
_MOST_UNANSWERED = 4
_STRAGGLER_SECONDS = 30


class Supervisor:
    def __init__(self, desk: Desk, await_ready: Callable[[], None], say: Callable[[str], None]) -> None:
        self._desk, self._operator, self._await_ready, self._say = desk, desk.operator, await_ready, say
        self._down = self._upgraded = False
        self._crashes = 0
        self._unexplained: dict[str, set[str]] = {}  # each crash's log, and its suspects
        self._failure: str | None = None
        self._readiness = Readiness(desk.venue.cluster.connect(), desk.venue.time_scale)
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True, name="supervisor")
        self._thread.start()

    def stop(self) -> None:
        self._done.set()
        self._readiness.close()
        self._desk.needs_tending.set()
        self._thread.join()

    @property
    def problems(self) -> list[str]:
        crashes = [f"the operator died, and no case made it die again alone: {log}" for log in self._unexplained]
        return [*filter(None, [self._failure or self._desk.fault]), *crashes]

    def _supervise(self) -> None:
        while self._await_round():
            try:
                if not self._desk.cancelled:
                    self._tend()
            except BaseException as error:  # whatever it is, the trials must hear of it or would wait for ever
                self._failure = str(error) if isinstance(error, ConformanceError) else repr(error)
                self._desk.paused = False
                self._desk.cancel(self._failure)
                if self._readiness.trouble:
                    abandon(self._desk.venue.cluster)
            self._move_on()

    def _await_round(self) -> bool:
        self._desk.needs_tending.wait(_TICK_SECONDS)
        self._desk.needs_tending.clear()
        return not self._done.is_set()

    def _tend(self) -> None:
        desk = self._desk
        if trouble := desk.fault or health(desk.venue.cluster) or self._readiness.trouble:
            raise ConformanceError(trouble)
        if not self._down and (log := self._operator.death()):
            if trouble := self._readiness.await_answer():  # an operator exits when it cannot renew its lease
                raise ConformanceError(trouble)
            self._recover(log)
        for dialect, canary in desk.canaries.items():
            if canary.unanswered >= _MOST_UNANSWERED:
                raise ConformanceError(f"the operator has stopped reacting to new {dialect} jobs")
        with desk.changed:
            running = desk.running
            action = running[0].wants if running and all(seat.wants for seat in running) else None
            if action and desk.batch and time.monotonic() - max(seat.since for seat in running) > _STRAGGLER_SECONDS:
                desk.later.appendleft(desk.batch)  # no thread is free to start them
                desk.batch = deque()
            action = None if desk.batch else action
            idle = not (desk.batch or desk.seats)
        if action:
            self._operate(action)
            with desk.changed:
                for seat in running:
                    seat.wants = None
        elif idle and (self._down or self._upgraded):
            self._restore()

    def _move_on(self) -> None:
        desk, cooling = self._desk, COOLING_SECONDS + self._operator.death_lag if self._operator.watched else 0
        with desk.changed:
            for number, seat in list(desk.seats.items()):
                if seat.outcome and time.monotonic() - seat.since >= cooling:
                    desk.settle(desk.seats.pop(number).assignment.ticket, seat.outcome)
            if desk.later and not (desk.batch or desk.seats or self._down or self._upgraded):
                desk.batch = desk.later.popleft()
            desk.changed.notify_all()

    def _operate(self, action: str) -> None:
        if action != "start" and not self._down:
            self._down = True
            self._operator.stop(kill=action == "kill")
        if action == "upgrade":
            self._upgraded = True
            self._operator.upgrade()
        if action in ("start", "upgrade"):
            self._start()

    def _start(self) -> None:
        self._operator.start()
        self._down = False
        try:
            self._await_ready()
        except ConformanceError:
            if not self._operator.death():  # a death is put down to a case on the next tick
                raise

    def _restore(self) -> None:
        if self._upgraded:
            self._operate("stop")
            self._operator.downgrade()
            self._upgraded = False
        self._start()

    def _recover(self, log: str) -> None:
        desk = self._desk
        self._crashes += 1
        self._say(f"The operator died: {log}")
        if self._crashes > _MOST_CRASHES:
            raise ConformanceError(f"the operator died {self._crashes} times; the last: {log}")
        with desk.changed:
            desk.paused, desk.last_crash = True, log
            seats = list(desk.seats.values())
            guilty = seats[0] if len(seats) == 1 and seats[0].assignment.alone else None
            finished = [seat for seat in seats if seat.outcome]
            for seat in seats:
                seat.crash, seat.abort = (log, None) if seat is guilty else (None, "the operator died")
            desk.changed.notify_all()
            desk.changed.wait_for(lambda: not desk.running)
            if guilty and guilty.outcome and guilty not in finished:
                evidence = guilty.assignment.ticket.evidence
                self._unexplained = {key: each for key, each in self._unexplained.items() if evidence not in each}
            else:
                self._unexplained.setdefault(log, set()).update(seat.assignment.ticket.evidence for seat in seats)
                self._requeue([] if guilty else seats, log)
        self._start()
        desk.paused = False

    def _requeue(self, seats: list[Seat], log: str) -> None:
        # A retry never turns anything green: a failure that was already in stands, and so does a broken invariant.
        finished = [(seat.assignment, seat.outcome) for seat in seats if seat.outcome]
        attempts = [(assignment, outcome) for assignment, outcome in finished if outcome.verdict != "fail"]
        suspects = [assignment for assignment, _ in attempts]
        if suspects and not self._desk.cancelled:
            self._say(f"Restarting it; {len(suspects)} interrupted trial(s) will run again, apart, to find the cause.")
            for each, outcome in attempts:
                del self._desk.seats[each.number]
                self._desk.suspects.add(each.ticket.evidence)
                self._desk.interrupted.setdefault(each.ticket.evidence, []).append(outcome)
            self._desk.later += after_crash(suspects, log)
