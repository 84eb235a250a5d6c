"""Playing each claim of a dialect once, by a case of the catalogue that turns on it."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from conformance import bundled
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import Trial
from conformance.options import Options
from conformance.spec import catalogue
from conformance.spec.claims import FEATURE, claims
from conformance.spec.dialect import Dialect
from conformance.spec.plan import Plan, plans
from conformance.store import outfolder
from conformance.suite.session import Session
from conformance.trial.requests import TrialRequest


@contextmanager
def without_results(options: Options) -> Iterator[Options]:
    """Yields options whose logs and evidence go to a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as folder, outfolder.take(Path(folder)):
        yield replace(options, out=Path(folder))


def play_claims(session: Session, dialect: Dialect, keys: Sequence[str]) -> dict[str, tuple[Plan, Trial]]:
    """Returns the plan and its trial for each claim that one could be found for."""
    requests: dict[str, TrialRequest] = {}
    chosen: dict[str, str] = {}
    for key in keys:
        for case in claims()[key].cases:
            [file] = catalogue.load_cases(bundled.CASES / f"{case}.yaml")
            plan = next(plans(replace(file, id=case), dialect, session.setup.timing.scale))
            if not session.setup.lacks(plan):
                requests.setdefault(case, TrialRequest(plan, f"evidence/{case}/{dialect.name}"))
                chosen[key] = case
                break
    trials: dict[str, Trial] = {}
    # Behind the others, a case with a timer would have to run again with far longer times.
    for has_timer in (True, False):
        batch = {case: each for case, each in requests.items() if each.plan.has_timer == has_timer}
        session.scheduler.add(batch.values())
        trials |= {case: each.outcome.result() for case, each in batch.items()}
    found = {
        key: (requests[case].plan, trials[case])
        for key, case in chosen.items()
        if trials[case].verdict != "unsupported"
    }
    for case, trial in trials.items():
        for invariant, what in trial.broken.items():
            if (key := f"{FEATURE}{INVARIANTS[invariant].needs}") in found:
                found[key] = requests[case].plan, Trial(verdict="fail", message=f"it broke {invariant}: {what}")
    return found
