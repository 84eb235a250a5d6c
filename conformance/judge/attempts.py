"""A trial that a crash of the operator interrupted runs again. What it had shown by then still counts."""

from collections.abc import Sequence

from conformance.judge.results import Trial
from conformance.judge.timeline import ATTEMPT


def with_earlier(last: Trial, earlier: Sequence[Trial]) -> Trial:
    """The verdict of the last attempt, and the invariants that any attempt broke."""
    broken: dict[str, str] = {}
    for number, attempt in enumerate(earlier, 1):
        for invariant, what in attempt.broken.items():
            broken.setdefault(invariant, f"{what} (before the operator died; the timeline is in {ATTEMPT}{number}/)")
    exercised = sorted({*last.exercised, *broken}) if broken else last.exercised
    return last.model_copy(update={"broken": broken | last.broken, "exercised": exercised})
