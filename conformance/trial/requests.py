"""A trial before it runs, and while it does, as the scheduler and the trial's own thread both see it."""

import math
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue

from conformance.judge.results import Reason, Trial, Verdict
from conformance.judge.slowness import LAG_MARGIN, PASSES
from conformance.spec.plan import Plan

Cell = tuple[str, str]  # a case and a dialect

MOST_SLOWED = 16


@dataclass(frozen=True, eq=False)
class TrialRequest:
    plan: Plan
    evidence: str  # a folder within `out`
    repeat: int = 1
    feed: "StepFeed | None" = None  # where the further steps of a Python test come from
    likely_fails: bool = False
    outcome: Future[Trial] = field(default_factory=Future)
    interrupted: list[Trial] = field(default_factory=list)  # the attempts that a crash cut short, or that were too slow

    @property
    def cell(self) -> Cell:
        return self.plan.id, self.plan.dialect.name

    @property
    def seconds(self) -> float:
        """A rough length. Most failures show only when a whole window has passed."""
        return self.plan.waiting_seconds + self.likely_fails * self.plan.timing.eventually

    @property
    def nodes(self) -> int:
        return self.plan.own_nodes.count if self.plan.own_nodes else 0

    def slower(self, attempt: Trial) -> "TrialRequest | None":
        """Another attempt, with times so long that this lag is short. A Python test's steps cannot be had twice."""
        plan, prompt = self.plan, self.plan.timing.prompt
        bearable = max(prompt, (plan.shortest_wait or 0) / plan.slowed / PASSES)  # by the case as written
        slowed = min(MOST_SLOWED, max(2 * plan.slowed, math.ceil(LAG_MARGIN * attempt.lag / bearable)))
        # With a prompt operator, what a second attempt did not cure was no matter of time.
        if self.feed or slowed == plan.slowed or (plan.slowed > 1 and attempt.lag <= prompt):
            return None
        return replace(self, plan=self.plan.slower(slowed / self.plan.slowed), interrupted=[*self.interrupted, attempt])

    def unrun(self, verdict: Verdict, message: str, reason: Reason | None = None) -> Trial:
        """The outcome of a trial that left no timeline to judge."""
        return Trial(
            verdict=verdict,
            message=message,
            reason=reason,
            untestable=reason is Reason.SET_UP,
            seen=message,
            variant=self.plan.variant,
            repeat=self.repeat,
        )


@dataclass(eq=False)
class Slot:
    """A trial that is running, or has just finished."""

    request: TrialRequest
    number: int
    namespace: str
    alone: bool  # suspected of a crash, and so run with nothing beside it
    changed: threading.Condition  # the scheduler's
    since: float = field(default_factory=time.monotonic)
    under_way: bool = False  # its costly start is over
    wants: str | None = None  # the operator action that it waits for
    asked: int = 0  # how many of those have been done
    wants_lull: bool = False  # no trial starts while it is set
    lull_at: float | None = None  # since when, after that, none has been starting, and the operator has had no backlog
    abort: str | None = None
    crash: str | None = None
    outcome: Trial | None = None

    @property
    def will_ask(self) -> bool:
        return self.outcome is None and (
            bool(self.request.feed) or self.asked < len(self.request.plan.operator_actions)
        )

    def ask(self, action: str) -> None:
        """Returns once it has been done to the operator, which is when every running trial asks for the same."""
        with self.changed:
            self.wants, self.under_way = action, True
            self.changed.wait_for(lambda: self.wants is None or self.abort or self.crash)


class StepFeed:
    """Hands the steps of a Python test to its trial, one at a time."""

    def __init__(self) -> None:
        self.namespace = ""  # of the trial, once it has one
        self._given: SimpleQueue[Plan | str] = SimpleQueue()
        self._passed: Future[Trial | None] = Future()

    def give(self, plan: Plan, outcome: Future[Trial]) -> bool:
        """Hands over the plan so far. Returns True once its last step has passed, or False if the trial ends."""
        self._given.put(plan)
        wait([self._passed, outcome], return_when=FIRST_COMPLETED)  # type: ignore[arg-type]
        passed, self._passed = self._passed.done(), Future()
        return passed

    def end(self, trouble: str = "") -> None:
        self._given.put(trouble)

    def take(self, slot: Slot, pause: float) -> Plan | str:
        """The next plan; or else why the test was cut short, which is empty if it was not."""
        while not (trouble := slot.abort or slot.crash):
            with suppress(Empty):
                return self._given.get(timeout=pause)
        return trouble

    def report_passed(self, namespace: str) -> None:
        self.namespace = namespace
        self._passed.set_result(None)
