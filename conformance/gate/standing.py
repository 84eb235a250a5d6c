"""The baseline gate: how each result stands against the baseline, and the exit code that follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from conformance.errors import ExitCode
from conformance.gate.costs import Excess, excesses
from conformance.gate.provisional import is_excused
from conformance.gate.transition import Seen, Transition, classify, covers, exit_code_for, obstacles_of, seen_in
from conformance.judge.results import (
    INVARIANT_PREFIX,
    LEVELS,
    Cell,
    Difference,
    FailingStep,
    Level,
    Result,
    Run,
    Trial,
    is_about_your_job,
)
from conformance.store.baseline import Baseline, Costs, Entry, Exclusion, KnownFailure


class Standing(StrEnum):
    NEW_FAILURE = "new failure"
    UNSEEN = "not in the baseline"  # it fails, and the baseline records neither a pass nor a failure of it
    CHANGED_STEP = "changed step"
    LOST_SUPPORT = "lost support"
    COSTLIER = "costs more"  # it passes, at more than a limit of the baseline
    FIXED = "fixed"
    ERROR = "error"
    KNOWN = "known"
    BELOW_LEVEL = "below level"  # it is unexpected, but the gate does not cover its level
    UNGATED = (
        "newer than the baseline"  # it is unexpected, but provisional or of a job as written, and not in the baseline
    )
    EXCLUDED = "excluded"
    UNTESTABLE = "not checked"  # the API may have the behaviour, but this set-up cannot test it
    UNSUPPORTED = "unsupported"
    OK = "ok"

    @property
    def fails_gate(self) -> bool:
        return self in (*_BROKEN, Standing.FIXED)

    @property
    def unexpected(self) -> bool:
        return self.fails_gate or self is Standing.ERROR


_BROKEN = (Standing.NEW_FAILURE, Standing.UNSEEN, Standing.CHANGED_STEP, Standing.LOST_SUPPORT, Standing.COSTLIER)


@dataclass(frozen=True)
class Gate:
    run: Run
    baseline: Baseline | None
    level: Level
    folder: Path | None = None  # of the run

    @cached_property
    def exit_code(self) -> ExitCode:
        worse = [*self.having(*_BROKEN, Standing.FIXED), *self.orphans, *self.differences]
        return exit_code_for(worse, [*self.having(Standing.ERROR), *self.obstacles])

    def standing(self, result: Result) -> Standing:
        standing = self.standing_at_any_level(result)
        behind = ([result.case], result.exposed_by or [result.case])
        if standing.unexpected and any(all(self._is_ungated(case, result) for case in cases) for cases in behind):
            return Standing.UNGATED
        return Standing.BELOW_LEVEL if standing.unexpected and not is_covered(result, self.level) else standing

    def standing_at_any_level(self, result: Result) -> Standing:
        if self.exclusion(result):
            return Standing.EXCLUDED
        if result.untestable:
            return Standing.UNTESTABLE
        entry = self.entry(result)
        pins = (entry and entry.pins) or []
        new_failure = Standing.UNSEEN if self._is_unseen(result) else Standing.NEW_FAILURE
        match transition := classify(self._expected(result), seen_in(result)):
            case Transition.NOT_JUDGED:
                return Standing.ERROR
            case Transition.LOST | Transition.LOST_FAILING:
                return Standing.LOST_SUPPORT
            case Transition.FIXED if entry and not entry.flaky and self.is_conclusive(result):
                return Standing.FIXED
            case Transition.BROKEN | Transition.ADDED_FAILING:
                return Standing.KNOWN if self._is_struck_by_a_race(result) else new_failure
            case Transition.STILL_FAILS | Transition.MOVED:
                if self.newly_exposing(result):
                    return new_failure
                has_no_new_step = transition is Transition.STILL_FAILS or covers(pins, result.failing_steps)
                if unjudged_trials(result) and has_no_new_step:
                    return Standing.ERROR  # a new failure could hide in the trial that was not judged
                return Standing.CHANGED_STEP if transition is Transition.MOVED else Standing.KNOWN
        if result.verdict == "pass":
            return Standing.COSTLIER if self.excesses(result) else Standing.OK
        return Standing.UNSUPPORTED

    def having(self, *standings: Standing) -> list[Result]:
        """List the results with these standings, in the order in which those are named."""
        return [result for standing in standings for result in self._by_standing.get(standing, [])]

    @property
    def to_explain(self) -> list[Result]:
        """The unexpected results, but for those that merely make the baseline stale."""
        return self.having(*_BROKEN, Standing.ERROR)

    @cached_property
    def obstacles(self) -> list[str]:
        return obstacles_of(self.run, self.having(Standing.EXCLUDED))

    @property
    def differences(self) -> list[Difference]:
        """The differences from the snapshot, the confirmed ones first. None counts until one is confirmed."""
        found = sorted(self.run.snapshot.differences if self.run.snapshot else [], key=lambda each: not each.confirmed)
        return found if found and found[0].confirmed else []

    # What the baseline expects.

    @cached_property
    def entries(self) -> dict[Cell, KnownFailure]:
        return {(entry.case, entry.dialect): entry for entry in (self.baseline and self.baseline.known) or []}

    @property
    def passing(self) -> dict[str, list[str]]:
        return (self.baseline and self.baseline.passing) or {}

    @property
    def exclusions(self) -> list[Exclusion]:
        return (self.baseline and self.baseline.excluded) or []

    def entry(self, result: Result) -> KnownFailure | None:
        return self.entries.get(result.cell)

    def known_costs(self, result: Result) -> Costs:
        return ((self.baseline and self.baseline.costs) or {}).get(result.case, {}).get(result.dialect, {})

    def excesses(self, result: Result) -> list[Excess]:
        return list(excesses(result, self.known_costs(result)))

    def exclusion(self, result: Result) -> Exclusion | None:
        matching = (each for each in self.exclusions if each.case == result.case)
        return next((each for each in matching if each.dialect in (None, result.dialect)), None)

    def is_recorded(self, case: str, dialect: str) -> bool:
        """Whether the baseline has the case as passing or as failing."""
        return (case, dialect) in self.entries or dialect in self.passing.get(case, [])

    def _expected(self, result: Result) -> Seen:
        if not (entry := self.entry(result)):
            return Seen("pass" if self.is_recorded(*result.cell) else "absent")
        return Seen("fail", None if entry.flaky or entry.pins is None else testable(entry.pins, result))

    def _is_unseen(self, result: Result) -> bool:
        """Only a baseline that lists its passes can tell. It lists none of invariants, so their cases stand in."""
        cases = (self.newly_exposing(result) or result.exposed_by) if result.is_invariant else [result.case]
        return bool(self.passing and cases) and not any(self.is_recorded(case, result.dialect) for case in cases)

    def _is_ungated(self, case: str, result: Result) -> bool:
        if not (self.baseline and is_about_your_job(case)):
            return is_excused(case, result.dialect, self.run, self.baseline)
        return not any(map(is_about_your_job, [*self.passing, *(entry.case for entry in self.entries.values())]))

    # Invariants and races.

    def newly_exposing(self, result: Result) -> list[str]:
        """List the cases that break a known-broken invariant in a way that its entry does not cover."""
        if not (entry := self.entry(result)):
            return []
        counted = (case for case in result.exposed_by if not self._is_ungated(case, result))
        return [case for case in counted if not self._knows(entry, result, case)]

    def _knows(self, entry: KnownFailure, invariant: Result, case: str) -> bool:
        if entry.signatures is None:
            return entry.exposed_by is None or case in entry.exposed_by or self.is_a_race(invariant, case)
        result = self.results.get((case, invariant.dialect))
        found = signatures_in(result.trials if result else [], invariant.case)
        return found <= set(entry.signatures) if found else case in (entry.exposed_by or ())

    def is_a_race(self, invariant: Result, case: str) -> bool:
        """Whether each set of the case's parameter values that broke the invariant also ran without breaking it."""
        result = self.results.get((case, invariant.dialect))
        trials = result.all_trials if result else []
        broke = {each.variant for each in trials if invariant.case in each.broken}
        held = {each.variant for each in trials if invariant.case not in each.broken and each.verdict != "error"}
        return bool(broke) and broke <= held

    def race_behind(self, result: Result) -> KnownFailure | None:
        """Find the known race that struck in every trial in which this case failed."""
        failed = [each for each in result.trials if each.verdict == "fail"]
        for entry in self.entries.values() if failed and not result.exposed_by else ():
            known = set(entry.signatures or ()) if entry.flaky and entry.dialect == result.dialect else set()
            if all(known & signatures_in([each], entry.case) for each in failed):
                return entry
        return None

    def _is_struck_by_a_race(self, result: Result) -> bool:
        """A regression may leave the same trace as a known race, but it does so every time."""
        failed = {each.variant for each in result.trials if each.verdict == "fail"}
        passed = {each.variant for each in result.all_trials if each.verdict == "pass"}
        return bool(self.race_behind(result)) and failed <= passed and not unjudged_trials(result)

    # Entries that should go.

    def is_conclusive(self, result: Result) -> bool:
        """Whether a pass proves a fix. It does not if the trial that is known to fail may not have run."""
        if result.is_invariant:
            beside = [each for each in self.run.results if each.dialect == result.dialect]
            unjudged = any(each.verdict == "error" or unjudged_trials(each) for each in beside)
            unchecked = any(each.untestable and self.is_recorded(*each.cell) for each in beside)
            return self._nothing_left_out and not (unjudged or unchecked)
        if (entry := self.entry(result)) and (pins := entry.pins):
            return len(testable(pins, result)) == len(pins)
        return not any(trial.untestable for trial in result.trials)

    def in_catalogue(self, case: str) -> bool:
        if self.run.selection.catalogue:
            return case in self.run.selection.catalogue
        # Without a catalogue, only the results of a whole run say which cases there are.
        unknowable = not self._nothing_left_out or case.startswith(INVARIANT_PREFIX)
        return unknowable or any(result.case == case for result in self.run.results)

    @cached_property
    def orphans(self) -> list[Entry]:
        """The entries whose case has left the catalogue."""
        return [entry for entry in (*self.entries.values(), *self.exclusions) if not self.in_catalogue(entry.case)]

    @property
    def stale(self) -> list[Entry]:
        fixed = [self.entries[each.cell] for each in self.having(Standing.FIXED) if not self.new_failure_beside(each)]
        return [*fixed, *self.orphans]

    def new_failure_beside(self, result: Result) -> Result | None:
        """Find a new failure that may be why this passes: a hot loop, for one, wakes the operator and hides a timer."""
        new = self.having(Standing.NEW_FAILURE, Standing.CHANGED_STEP)
        beside = (each for each in new if each.dialect == result.dialect)
        return min(beside, key=lambda each: not each.is_invariant, default=None)  # an invariant reaches furthest

    @cached_property
    def results(self) -> dict[Cell, Result]:
        return {result.cell: result for result in self.run.results}

    @cached_property
    def _by_standing(self) -> dict[Standing, list[Result]]:
        groups: dict[Standing, list[Result]] = {}
        for result in sorted(self.run.results, key=lambda result: result.cell):
            groups.setdefault(self.standing(result), []).append(result)
        return groups

    @property
    def _nothing_left_out(self) -> bool:
        return self.run.complete and not self.run.selection.cases and not self.run.selection.shard


def gate(run: Run, baseline: Baseline | None, level: Level = "extended", folder: Path | None = None) -> Gate:
    return Gate(run, baseline, level, folder)


def worst(gates: Iterable[Gate]) -> Gate:
    return max(gates, key=lambda gate: (gate.exit_code is ExitCode.FAILED, gate.exit_code))


def is_covered(result: Result, level: Level) -> bool:
    return LEVELS.index(result.level) <= LEVELS.index(level)


def testable(pins: Sequence[FailingStep], result: Result) -> list[FailingStep]:
    """Leave out the pins of the parameter values that this set-up cannot test."""
    untested = {trial.variant for trial in result.trials if trial.untestable and trial.variant}
    return [pin for pin in pins if pin.variant not in untested]


def signatures_in(trials: Iterable[Trial], invariant: str) -> set[str]:
    return {each for trial in trials for each in trial.signatures.get(invariant, ())}


def unjudged_trials(result: Result) -> list[Trial]:
    return [] if result.is_invariant else [trial for trial in result.trials if trial.verdict == "error"]
