"""Handing the steps of a Python test to its trial, one at a time."""

from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from queue import Empty, SimpleQueue

from conformance.judge.results import Trial
from conformance.spec.plan import Plan
from conformance.trial.requests import Slot


class StepFeed:
    def __init__(self) -> None:
        self.namespace = ""  # of the trial, once it has one
        self._given: SimpleQueue[Plan | str] = SimpleQueue()
        self._passed: Future[Trial | None] = Future()

    def give(self, plan: Plan, outcome: Future[Trial]) -> bool:
        """The plan so far. True once its last step has passed, and False if the trial ends first."""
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
