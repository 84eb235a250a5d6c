"""Rules that hold for every job, whatever its case is about."""

from conformance.judge.entries import Changed, Entry, Gap
from conformance.judge.invariants.children import NO_LOOP, ONE_POD, OWNED, Children, Churn
from conformance.judge.invariants.ending import FINAL, NO_LATE_POD, ONE_END, TIMED, Ending
from conformance.judge.invariants.rule import Findings, Invariant
from conformance.judge.invariants.settled import COUNTED, NO_SURPLUS, Settled
from conformance.judge.invariants.status import ONLY_RUNNING, SOUND_CONDITIONS, STEADY_TIMES, Status
from conformance.judge.invariants.warnings import NO_FALSE_WARNING, NO_PANIC, Events, Panics
from conformance.judge.observed import Observed

__all__ = ["FINAL", "INVARIANTS", "Findings", "Invariant", "Invariants"]

INVARIANTS = {
    each.id: each
    for each in (
        *(FINAL, ONE_END, TIMED, NO_LATE_POD, ONE_POD, NO_LOOP),
        *(ONLY_RUNNING, SOUND_CONDITIONS, STEADY_TIMES, COUNTED, NO_SURPLUS, OWNED, NO_FALSE_WARNING, NO_PANIC),
    )
}


class Invariants:
    def __init__(self, observed: Observed) -> None:
        self._observed, self._findings = observed, Findings()
        kinds = (Ending, Churn, Status, Settled, Children, Events, Panics)
        self._checkers = [each(observed, self._findings) for each in kinds]

    def observe(self, entry: Entry) -> None:
        tracked = self._observed.objects[entry.uid] if isinstance(entry, Changed) else None
        for checker in self._checkers:
            checker.note(entry)
            if tracked:
                (checker.job_changed if self._observed.is_job(tracked.raw) else checker.child_changed)(tracked)
        if isinstance(entry, Gap):  # nothing can be said of what follows
            self._checkers = [each for each in self._checkers if not each.reads_watches]

    def window_closed(self, opened_at: float) -> None:
        for checker in self._checkers:
            checker.window_closed(opened_at)

    def conclude(self) -> Findings:
        for checker in self._checkers:
            checker.conclude()
        return self._findings
