"""Provisional results: those that the last release could not give. A new harness must not turn a gate red."""

from functools import cache

from conformance import bundled
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import Run
from conformance.spec import catalogue
from conformance.spec.model import read_document
from conformance.store.baseline import Baseline

RELEASED = bundled.FIXTURES / "released.yaml"


@cache
def _released() -> dict[str, list[str] | None]:
    """Has None for what is newer. The other suites run only when they are asked for, so none of theirs is here."""
    lifecycle = (
        each for each in catalogue.shipped_ids(bundled.CASES) if catalogue.suite_of(each) == catalogue.LIFECYCLE
    )
    return {**dict.fromkeys([*lifecycle, *INVARIANTS]), **read_document(RELEASED).data}


def is_provisional(case: str, dialect: str) -> bool:
    dialects = _released().get(case, [])
    return dialects is None or (bool(dialects) and dialect not in dialects)


def is_excused(case: str, dialect: str, run: Run, baseline: Baseline | None) -> bool:
    """Tells whether the case is provisional, and neither the baseline nor `--case` names it."""
    if not is_provisional(case, dialect) or case in run.selection.cases:
        return False
    known = {(each.case, each.dialect) for each in (baseline and baseline.known) or []}
    known |= {(name, each) for name, dialects in ((baseline and baseline.passing) or {}).items() for each in dialects}
    if case in INVARIANTS:  # which a baseline does not list as passing; any provisional entry shows that it is newer
        return not any(is_provisional(*cell) for cell in known)
    return (case, dialect) not in known
