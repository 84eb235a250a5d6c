"""Running a few cases again, to tell a change in the operator from a race."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import replace

from conformance.gate.differences import CONFIRMING, by_change, comparable, differences, findings
from conformance.gate.samples import Key, Samples, add_samples, key_of, trials_of
from conformance.gate.snapshot import Snapshot
from conformance.gate.standing import gate
from conformance.judge.aggregate import invariant_results
from conformance.judge.results import Result, Run, SnapshotCheck
from conformance.report.text import count
from conformance.suite.selection import Suite
from conformance.suite.session import Session
from conformance.trial.requests import TrialRequest

_MOST_CASES = 12  # in one round; a change that touches every case needs only one of them
_ROUNDS = 3
_MOST_EXPOSING = 60  # any further case counts without running again


class Rechecks:
    def __init__(
        self,
        suite: Suite,
        session: Session,
        requests: Iterable[TrialRequest],
        results: list[Result],
        say: Callable[[str], None],
    ) -> None:
        self._suite, self._scheduler, self._say = suite, session.scheduler, say
        self._requests = {key_of(*each.cell, each.plan.variant): each for each in requests}
        self._results = {(each.case, each.dialect): each for each in results}
        run = Run(environment=session.at_start, results=results + invariant_results(results))
        self._gate = gate(run, suite.baseline, suite.settings.level)
        self._copies: Counter[Key] = Counter()

    def new_ways_to_break_invariants(self) -> None:
        exposing = [
            key_of(case, invariant.dialect, trial.variant)
            for invariant in self._gate.run.results
            for case in self._gate.newly_exposing(invariant)
            for trial in self._results[case, invariant.dialect].trials
            if invariant.case in trial.broken
        ]
        self._run_again(exposing[:_MOST_EXPOSING], "a new way to break an invariant")

    def failures_beside_a_known_race(self) -> None:
        struck = [
            key_of(result.case, result.dialect, trial.variant)
            for result in self._gate.to_explain
            for trial in (result.trials if self._gate.race_behind(result) else ())
            if trial.verdict == "fail"
        ]
        self._run_again(struck[:_MOST_EXPOSING], "a new failure")

    def against(self, snapshot: Snapshot) -> SnapshotCheck:
        samples = self._samples(self._results.values())
        for _ in range(_ROUNDS):
            groups = by_change(findings(snapshot, samples))
            if any(each.trials >= CONFIRMING for group in groups for each in group):
                break  # the gate fails, and the rest is shown as it is
            # The quickest case of each change; then, as far as there is room, the next quickest.
            choices = [sorted({each.key for each in group}, key=self._cost) for group in groups]
            firsts = _covering([each for each in choices if each])
            seconds = [each[1] for each in choices if len(each) > 1]
            if not (keys := list(dict.fromkeys(firsts + seconds))[:_MOST_CASES]):
                break
            if not self._run_again(keys, "a difference from the snapshot"):
                break
            again = {self._requests[key].cell for key in keys}
            samples |= self._samples(self._results[cell] for cell in again)
        shared = comparable(snapshot, samples)
        return SnapshotCheck(
            path=str(self._suite.settings.snapshot),
            compared=len(shared),
            unknown=sorted({case for _, case in samples.keys() - shared.keys()}),
            differences=differences(findings(snapshot, samples)),
        )

    def _samples(self, results: Iterable[Result]) -> Samples:
        """The baseline's word for a case that is excluded, or racy, holds here too."""
        counted = (each for each in results if not self._gate.exclusion(each))
        counted = (each for each in counted if not ((entry := self._gate.entry(each)) and entry.flaky))
        return add_samples({}, self._suite.settings.out, trials_of(counted))

    def _cost(self, key: Key) -> tuple[bool, float, Key]:
        request = self._requests[key]
        return bool(request.plan.operator_actions), request.outcome.result().seconds, key

    def _run_again(self, keys: list[Key], why: str) -> bool:
        keys = [key for key in dict.fromkeys(keys) if key in self._requests]
        if not keys or self._scheduler.cancelled:
            return False
        self._say(f"Running {count(len(keys), 'case')} again, to tell {why} from a race.")
        requests = []
        for key in keys:
            # A second round makes up for trials that did not come to rest.
            first, done = self._requests[key], self._copies[key]
            self._copies[key] += 2 if done else CONFIRMING - 1
            folders = (f"{first.evidence}_recheck{number + 1}" for number in range(done, self._copies[key]))
            requests += [replace(first, evidence=each, outcome=Future(), interrupted=[]) for each in folders]
        self._scheduler.on_outcome = lambda *_: None
        self._scheduler.add(requests)
        wait(each.outcome for each in requests)
        for each in requests:
            result = self._results[each.cell]
            result.rechecks = [*result.rechecks, each.outcome.result()]
        return True


def _covering(choices: list[list[Key]]) -> list[Key]:
    """One from each list, unless an earlier pick is in it."""
    picked: list[Key] = []
    for each in choices:
        picked += [] if set(picked).intersection(each) else each[:1]
    return picked
