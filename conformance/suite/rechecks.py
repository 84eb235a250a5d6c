"""Running things again, to tell a change in the operator from a race.

`Reruns` is the one way to do so. A run uses it through `Rechecks`, and `upgrade` and `explore` use it directly.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from conformance.gate.snapshot import CONFIRMING, by_change, comparable, differences, findings
from conformance.gate.standing import gate
from conformance.judge.aggregate import invariant_results
from conformance.judge.results import Result, Run, SnapshotCheck, Trial
from conformance.report.text import count
from conformance.store.accounts import Key, Samples, add_samples, key_of, trials_of
from conformance.store.snapshot import Snapshot
from conformance.suite.selection import Suite
from conformance.suite.session import Session
from conformance.trial.requests import TrialRequest

_MOST_CASES = 12  # in one round; a change that touches every case needs only one of them
_ROUNDS = 3
_MOST_EXPOSING = 60  # any further case counts without running again


Subject = TypeVar("Subject", bound=Hashable)
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Answer(Generic[Outcome]):
    """What the reruns of one subject say. If only some showed the fault, it is a race."""

    judged: list[Outcome]  # empty if none of them could be
    showed: list[Outcome]


class Reruns(Generic[Subject, Outcome]):
    """Runs subjects again in rounds, and keeps every outcome.

    `run` gets the numbers of the reruns that each subject is due, counted from 1, and returns their outcomes. A subject
    runs `times` times in its first round, and `further` times in any later one.
    """

    def __init__(
        self, run: Callable[[Mapping[Subject, range]], Iterable[tuple[Subject, Outcome]]], times: int, further: int = 0
    ) -> None:
        self._run, self._times, self._further = run, times, further or times
        self._counts: Counter[Subject] = Counter()
        self._outcomes: dict[Subject, list[Outcome]] = defaultdict(list)

    def in_rounds(self, in_doubt: Callable[[], Iterable[Subject]], rounds: int = 1) -> None:
        """Asks before each round what is still in doubt, and stops when nothing is."""
        for _ in range(rounds):
            due = {}
            for subject in dict.fromkeys(in_doubt()):
                done = self._counts[subject]
                self._counts[subject] += self._further if done else self._times
                due[subject] = range(done + 1, self._counts[subject] + 1)
            if not due:
                return
            for subject, outcome in self._run(due):
                self._outcomes[subject].append(outcome)

    def tell(
        self, subjects: Iterable[Subject], shows: Callable[[Subject, Outcome], bool | None], rounds: int = 1
    ) -> dict[Subject, Answer[Outcome]]:
        """`shows` says whether an outcome has the fault, or None if it was not judged.

        A subject with no judged outcome gets a further round, unless another subject has shown the fault.
        """
        subjects = list(subjects)

        def answer(subject: Subject) -> Answer[Outcome]:
            judged = [each for each in self._outcomes[subject] if shows(subject, each) is not None]
            return Answer(judged, [each for each in judged if shows(subject, each)])

        def in_doubt() -> list[Subject]:
            is_shown = any(answer(each).showed for each in subjects)
            return [] if is_shown else [each for each in subjects if not answer(each).judged]

        self.in_rounds(in_doubt, rounds)
        return {each: answer(each) for each in subjects}


class Rechecks:
    """The reruns at the end of a run. They go into `Result.rechecks`, where the gate reads them."""

    def __init__(
        self,
        suite: Suite,
        session: Session,
        requests: Iterable[TrialRequest],
        results: list[Result],
        say: Callable[[str], None],
        survey: Iterable[Result] = (),
    ) -> None:
        self._suite, self._scheduler, self._say = suite, session.scheduler, say
        self._requests = {key_of(*each.cell, each.plan.variant): each for each in requests}
        self._results = {(each.case, each.dialect): each for each in (*results, *survey)}
        run = Run(environment=session.at_start, results=results + invariant_results(results))
        self._gate = gate(run, suite.baseline, suite.options.level)
        self._samples: Samples | None = None  # once the snapshot is being compared
        # A second round makes up for trials that did not come to rest.
        self._reruns = Reruns(self._run, times=CONFIRMING - 1, further=2)

    def new_ways_to_break_invariants(self) -> None:
        exposing = [
            key_of(case, invariant.dialect, trial.variant)
            for invariant in self._gate.run.results
            for case in self._gate.newly_exposing(invariant)
            for trial in self._results[case, invariant.dialect].trials
            if invariant.case in trial.broken
        ]
        self._reruns.in_rounds(lambda: self._announce(exposing[:_MOST_EXPOSING], "a new way to break an invariant"))

    def failures_beside_a_known_race(self) -> None:
        struck = [
            key_of(result.case, result.dialect, trial.variant)
            for result in self._gate.to_explain
            for trial in (result.trials if self._gate.race_behind(result) else ())
            if trial.verdict == "fail"
        ]
        self._reruns.in_rounds(lambda: self._announce(struck[:_MOST_EXPOSING], "a new failure"))

    def against(self, snapshot: Snapshot) -> SnapshotCheck:
        self._samples = samples = self._read_samples(self._results.values())
        why = "a difference from the snapshot"
        self._reruns.in_rounds(lambda: self._announce(self._unconfirmed(snapshot, samples), why), _ROUNDS)
        shared = comparable(snapshot, samples)
        return SnapshotCheck(
            path=str(self._suite.options.snapshot),
            compared=len(shared),
            unknown=sorted({case for _, case in samples.keys() - shared.keys()}),
            differences=differences(findings(snapshot, samples)),
        )

    def _unconfirmed(self, snapshot: Snapshot, samples: Samples) -> list[Key]:
        """Picks the quickest case of each change; then, as far as there is room, the next quickest."""
        groups = by_change(findings(snapshot, samples))
        if any(each.trials >= CONFIRMING for group in groups for each in group):
            return []  # the gate fails, and the rest is shown as it is
        choices = [sorted({each.key for each in group}, key=self._cost) for group in groups]
        picked: list[Key] = []
        for keys in choices:
            if set(picked).isdisjoint(keys):
                picked += keys[:1]
        picked += [keys[1] for keys in choices if len(keys) > 1]
        return list(dict.fromkeys(picked))[:_MOST_CASES]

    def _read_samples(self, results: Iterable[Result]) -> Samples:
        """A case that the baseline excludes, or calls flaky, is not compared with the snapshot either."""
        counted = (each for each in results if not self._gate.exclusion(each))
        counted = (each for each in counted if not ((entry := self._gate.entry(each)) and entry.flaky))
        return add_samples({}, self._suite.options.out, trials_of(counted))

    def _cost(self, key: Key) -> tuple[bool, float, Key]:
        request = self._requests[key]
        return bool(request.plan.operator_actions), request.outcome.result().seconds, key

    def _announce(self, keys: list[Key], why: str) -> list[Key]:
        """Returns the keys that can run again, and says that they will."""
        keys = [key for key in dict.fromkeys(keys) if key in self._requests and not self._scheduler.cancelled]
        if keys:
            self._say(f"Running {count(len(keys), 'case')} again, to tell {why} from a race.")
        return keys

    def _run(self, due: Mapping[Key, range]) -> list[tuple[Key, Trial]]:
        copies = {}
        for key, numbers in due.items():
            first = self._requests[key]
            for number in numbers:
                folder = f"{first.evidence}_recheck{number}"
                copies[replace(first, evidence=folder, outcome=Future(), interrupted=[])] = key
        self._scheduler.on_outcome = lambda *_: None
        self._scheduler.add(copies)
        for request in copies:
            result = self._results[request.cell]
            result.rechecks = [*result.rechecks, request.outcome.result()]
        if self._samples is not None:
            self._samples |= self._read_samples(self._results[cell] for cell in {each.cell for each in copies})
        return [(key, request.outcome.result()) for request, key in copies.items()]
