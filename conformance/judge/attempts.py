"""A trial that a crash interrupted, or that was too slow to tell, runs again. What it had shown still counts."""

from collections.abc import Sequence

from conformance.judge.results import Reason, Trial
from conformance.judge.timeline import ATTEMPT


def with_earlier(last: Trial, earlier: Sequence[Trial]) -> Trial:
    """The verdict of the last attempt, and the invariants that any attempt broke."""
    broken: dict[str, str] = {}
    for number, attempt in enumerate(earlier, 1):
        for invariant, what in attempt.broken.items():
            when = "in a first attempt" if attempt.reason is Reason.TOO_SLOW else "before the operator died"
            broken.setdefault(invariant, f"{what} ({when}; the timeline is in {ATTEMPT}{number}/)")
    exercised = sorted({*last.exercised, *broken}) if broken else last.exercised
    signatures = {
        invariant: sorted({each for trial in (*earlier, last) for each in trial.signatures.get(invariant, ())})
        for invariant in broken
    }
    found = {"broken": broken | last.broken, "signatures": last.signatures | signatures, "exercised": exercised}
    return last.model_copy(update=found)
