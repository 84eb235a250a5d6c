"""The scheduler, which decides the order of trials, how many run at once, and what happens when the operator dies.

The trials of a batch run in parallel. The next batch starts once this one no longer needs the operator to itself.
"""

import itertools
import math
import threading
import time
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from conformance.errors import ConformanceError
from conformance.judge.aggregate import with_earlier
from conformance.judge.results import Reason, Trial
from conformance.spec.timing import Timing
from conformance.suite.control import OperatorControl
from conformance.trial.requests import Slot, TrialRequest

# Trials that stop the operator wait for each other first; with more of them, a job's timer could run out meanwhile.
MOST_IN_LOCKSTEP = 48
MOST_TIMERS_IN_LOCKSTEP = 12
# Starting is what costs CPU. Letting only a few start at once slows the run to the pace that the cluster can keep.
MOST_STARTING = 6
FEWEST_STARTING = 3  # on a small real node, more would only hold up the longest cases, which go first
FEWEST_RUNNING = 8  # above this, nothing starts while the operator is behind
MOST_CRASHES = 40
INTERRUPTED = "a crash of the operator interrupted it"


@dataclass
class Batch:
    waiting: deque[TrialRequest]
    sort: Literal["shared", "lockstep", "suspects"]

    def takes_in(self, request: TrialRequest, has_begun: bool, most: int) -> bool:
        """Can this trial be added to it?"""
        if not (actions := request.plan.operator_actions):
            return self.sort == "shared"
        is_alike = all(each.plan.operator_actions == actions and not each.nodes for each in (request, *self.waiting))
        has_room = len(self.waiting) < min(most, MOST_TIMERS_IN_LOCKSTEP)
        return self.sort == "lockstep" and is_alike and has_room and not has_begun


def in_batches(requests: Iterable[TrialRequest], parallel: int, few_nodes: bool = False) -> list[Batch]:
    """Trials that stop and start the operator in the same order go together, and first. The longest of a batch lead."""
    groups: dict[tuple[str, ...], list[TrialRequest]] = defaultdict(list)
    ordered = sorted(requests, key=lambda each: -each.seconds)
    if len(ordered) > 2 * parallel:  # each dialect that has a trial running needs sentinel jobs of its own
        ordered.sort(key=lambda each: each.plan.dialect.name)
    for request in ordered:
        actions = request.plan.operator_actions
        # Trials that wait for each other cannot also take turns at the nodes.
        groups[(*actions, request.evidence) if actions and few_nodes and request.nodes else actions].append(request)
    shared = [Batch(deque(groups.pop(())), "shared")] if () in groups else []
    batches = [batch for group in groups.values() for batch in _in_lockstep(group, min(parallel, MOST_IN_LOCKSTEP))]
    return sorted(batches, key=_wait_to_share) + shared


def _wait_to_share(batch: Batch) -> float:
    """The last batch waits out its windows beside the shared one. After an upgrade, the operator is put back first."""
    plans = [each.plan for each in batch.waiting]
    return 0 if "upgrade" in plans[0].operator_actions else max(each.waiting_seconds for each in plans)


def _in_lockstep(requests: Sequence[TrialRequest], size: int) -> Iterator[Batch]:
    """Jobs with a timer start last, so that they wait the least."""
    timed = [each for each in requests if each.plan.has_timer]
    untimed = [each for each in requests if not each.plan.has_timer]
    while timed or untimed:
        timers = min(len(timed), size, MOST_TIMERS_IN_LOCKSTEP)
        yield Batch(deque(untimed[: size - timers] + timed[:timers]), "lockstep")
        timed, untimed = timed[timers:], untimed[size - timers :]


def in_halves(suspects: Sequence[Slot], log: str) -> list[list[TrialRequest]]:
    """Splits the trials that ran beside a crash, until the one that causes it runs alone."""
    last = max(suspects, key=lambda each: log.rfind(each.namespace))
    if last.namespace in log:
        parts = [[last], [each for each in suspects if each is not last]]
    else:
        # A case that crashes one kind's controller tends to crash its siblings', so keep a case together.
        ordered = sorted(suspects, key=lambda each: each.request.cell)
        parts = [ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]]
    # Only those that do the same to the operator can wait for each other.
    actions = dict.fromkeys(each.request.plan.operator_actions for each in suspects)
    groups = (
        [each.request for each in part if each.request.plan.operator_actions == same]
        for part in parts
        for same in actions
    )
    return list(filter(None, groups))


class Scheduler:
    """Each trial has a thread. One more starts them, and is the only one that touches the operator."""

    def __init__(
        self,
        run: Callable[[Slot], Trial],
        operator: OperatorControl,
        prefix: str,
        parallel: int,
        timing: Timing,
        say: Callable[[str], None],
        nodes: float = math.inf,
    ) -> None:
        self._run, self._operator, self._prefix, self._timing, self._say = run, operator, prefix, timing, say
        self.parallel, self._nodes = parallel, nodes
        self.lock = threading.Condition()  # guards every field, and is held in both callbacks
        self.on_outcome: Callable[[TrialRequest, Trial], None] = lambda *_: None
        # Which of the trials that a crash interrupted run again, and in what groups.
        self.after_crash: Callable[[Sequence[Slot], str], list[list[TrialRequest]]] = in_halves
        self.cancelled: str | None = None
        self.crash_logs: dict[str, str] = {}  # by the evidence folder of the trial that a crash was put down to
        self._batches: deque[Batch] = deque()  # the first is the one that is running
        self._slots: list[Slot] = []
        self._numbers, self._crashes = itertools.count(1), itertools.count(1)
        self._unexplained: dict[str, set[str]] = {}  # each crash's log, and the evidence folders of its suspects
        self._failure: str | None = None
        self._closed = False
        self._due = threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True, name="scheduler")
        self._thread.start()

    def add(self, requests: Iterable[TrialRequest]) -> None:
        self.add_batches(in_batches(requests, self.parallel, self._nodes < math.inf))

    def add_batches(self, batches: Iterable[Batch]) -> None:
        with self.lock:
            for batch in batches:
                if self._batches and batch.sort == self._batches[-1].sort == "shared":
                    self._batches[-1].waiting += batch.waiting
                else:
                    self._batches.append(batch)
            if self.cancelled:
                self.cancel(self.cancelled)
        self._due.set()

    def withdraw(self, message: str, wanted: Callable[[TrialRequest], bool], reason: Reason | None = None) -> None:
        """Ends the waiting trials that are `wanted`, as errors."""
        with self.lock:
            taken = []
            for batch in self._batches:
                taken += [each for each in batch.waiting if wanted(each)]
                batch.waiting = deque(each for each in batch.waiting if not wanted(each))
            for request in taken:
                self._settle(request, request.unrun("error", message, reason))

    def cancel(self, reason: str) -> None:
        with self.lock:
            self.cancelled = self.cancelled or reason
            self.withdraw(f"not run: {self.cancelled}", lambda _: True)
            for slot in self._slots:
                slot.abort = self.cancelled
            self.lock.notify_all()

    def close(self, reason: str) -> None:
        """Cancels any trial that has no outcome yet, and returns once none runs."""
        if not self.idle:
            self.cancel(reason)
        self._closed = True
        self._due.set()
        self._thread.join()

    @property
    def idle(self) -> bool:
        with self.lock:
            return not (self._slots or any(batch.waiting for batch in self._batches))

    @property
    def has_room(self) -> bool:
        """Would a trial that leaves the operator alone be the next to start?"""
        with self.lock:
            is_free = all(batch.sort == "shared" and not batch.waiting for batch in self._batches)
            return is_free and not self.cancelled and len(self._running) < self.parallel

    @property
    def problems(self) -> list[str]:
        crashes = [f"the operator died, and no case made it die again alone: {log}" for log in self._unexplained]
        return [*filter(None, [self._failure]), *crashes, *self._operator.untied_panics()]

    @property
    def _running(self) -> list[Slot]:
        return [slot for slot in self._slots if slot.outcome is None]

    @property
    def _starting(self) -> int:
        now = time.monotonic()
        return sum(not slot.under_way and now - slot.since < self._timing.starting for slot in self._running)

    def _loop(self) -> None:
        while not (self._closed and self.idle and (self.cancelled or not self._operator.disturbed)):
            self._due.wait(self._timing.tick)
            self._due.clear()
            try:
                if not self.cancelled:
                    self._tend_operator()
                    self._start_trials()
            except BaseException as error:  # whatever it is, the trials must hear of it or would wait for ever
                self._fail(str(error) if isinstance(error, ConformanceError) else repr(error))
            self._settle_finished()

    def _fail(self, reason: str) -> None:
        self._failure = self._failure or reason
        self.cancel(reason)

    def _tend_operator(self) -> None:
        if log := self._operator.death():
            self._recover(log)
        with self.lock:
            running = self._running
            all_started = not (self._batches and self._batches[0].waiting)
            action = running[0].wants if running and all_started and all(slot.wants for slot in running) else None
            is_over = all_started and not self._slots
        if action:
            failure = self._operator.do(action)
            with self.lock:
                for slot in running:
                    slot.wants, slot.asked, slot.crash = None, slot.asked + 1, failure
                self.lock.notify_all()
        elif is_over and self._operator.disturbed:
            self._operator.restore()

    def _start_trials(self) -> None:
        with self.lock:
            if asking := [slot for slot in self._running if slot.wants_lull]:
                for slot in () if self._starting or self._operator.is_behind() else asking:
                    slot.lull_at = slot.lull_at or time.monotonic()
                return
            while self._batches and not self._batches[0].waiting and (not self._slots or self._may_overlap()):
                self._batches.popleft()
            while self._batches and (batch := self._batches[0]).waiting and self._may_start():
                free = self._nodes - sum(slot.request.nodes for slot in self._running)
                if (request := next((each for each in batch.waiting if each.nodes <= free), None)) is None:
                    return
                batch.waiting.remove(request)
                number = next(self._numbers)
                alone = batch.sort == "suspects" and not (batch.waiting or self._slots)
                self._slots.append(slot := Slot(request, number, f"{self._prefix}-{number:04}", alone, self.lock))
                threading.Thread(target=self._run_slot, args=(slot,), daemon=True, name=slot.namespace).start()

    def _may_overlap(self) -> bool:
        """Trials that have finished stopping the operator can run beside those of the shared batch."""
        sorts = [batch.sort for batch in itertools.islice(self._batches, 2)]
        is_through = not (self._operator.disturbed or any(slot.will_ask for slot in self._slots))
        return sorts == ["lockstep", "shared"] and is_through

    def _may_start(self) -> bool:
        running, most = self._running, min(MOST_STARTING, max(FEWEST_STARTING, self.parallel // 5))
        if len(running) >= self.parallel or self._starting >= most:
            return False
        return len(running) < FEWEST_RUNNING or not self._operator.is_behind()

    def _run_slot(self, slot: Slot) -> None:
        try:
            outcome = self._run(slot)
        except BaseException:
            outcome = slot.request.unrun("error", f"a fault in the harness: {traceback.format_exc()}")
        with self.lock:
            slot.outcome, slot.since = outcome, time.monotonic()
            self.lock.notify_all()
        self._due.set()

    def _settle_finished(self) -> None:
        with self.lock:
            for slot in list(self._slots):
                if slot.outcome and time.monotonic() - slot.since >= self._operator.cooling:
                    self._slots.remove(slot)
                    is_too_slow = slot.outcome.reason is Reason.TOO_SLOW
                    if is_too_slow and not self.cancelled and (again := slot.request.slower(slot.outcome)):
                        self._add_again(again)
                    else:
                        self._settle(slot.request, slot.outcome)
                    self._due.set()

    def _add_again(self, request: TrialRequest) -> None:
        """Adds it beside others if it can, as each batch takes as long as its slowest trial."""
        for position, batch in enumerate(self._batches):
            if batch.takes_in(request, has_begun=position == 0, most=self.parallel):
                return batch.waiting.append(request)
        self.add([request])

    def _settle(self, request: TrialRequest, outcome: Trial) -> None:
        request.outcome.set_result(outcome := with_earlier(outcome, request.interrupted))
        try:
            self.on_outcome(request, outcome)
        except (Exception, SystemExit) as error:  # it would end the thread that every trial waits for
            self._fail(f"a fault in the harness, on taking in a result: {error!r}")

    def _recover(self, log: str) -> None:
        self._say(f"The operator died: {log}")
        if (crashes := next(self._crashes)) > MOST_CRASHES:
            raise ConformanceError(f"the operator died {crashes} times; the last: {log}")
        with self.lock:
            slots = list(self._slots)
            guilty = slots[0] if len(slots) == 1 and slots[0].alone else None
            is_blamed = guilty is not None and guilty.outcome is None
            for slot in slots:
                slot.crash, slot.abort = (log, None) if slot is guilty else (None, "the operator died")
            self.lock.notify_all()
            self.lock.wait_for(lambda: not self._running)
            folders = {slot.request.evidence for slot in slots}
            if is_blamed:
                self.crash_logs |= dict.fromkeys(folders, log)
                self._unexplained = {key: each for key, each in self._unexplained.items() if not folders & each}
            else:
                self._unexplained.setdefault(log, set()).update(folders)
            if not (guilty or self.cancelled):
                self._run_again(slots, log)
        self._operator.release_jobs(slot.namespace for slot in slots)
        self._operator.restart()

    def _run_again(self, slots: list[Slot], log: str) -> None:
        # A retry never turns anything green: a failure that was already in stands, and so does a broken invariant.
        # The steps of a Python test cannot be had twice.
        suspects = [each for each in slots if each.outcome and each.outcome.verdict != "fail" and not each.request.feed]
        groups = self.after_crash(suspects, log) if suspects else []
        again = {request.evidence for group in groups for request in group}
        if again:
            self._say(f"Restarting it; {len(again)} interrupted trial(s) will run again, apart, to find the cause.")
        self.add_batches(Batch(deque(group), "suspects") for group in groups)
        for slot in suspects:
            assert slot.outcome
            self._slots.remove(slot)
            slot.request.interrupted.append(slot.outcome)
            if slot.request.evidence not in again:
                self._settle(slot.request, slot.request.unrun("error", INTERRUPTED, Reason.INTERRUPTED))
