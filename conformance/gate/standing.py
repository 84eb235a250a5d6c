"""The gate: how each result stands against the baseline, and the exit code that follows."""

import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from conformance import bundled
from conformance.errors import ExitCode
from conformance.judge.results import INVARIANT_PREFIX, LEVELS, Difference, Level, Result, Run, Trial, is_about_your_job
from conformance.report.text import count
from conformance.store.baseline import Baseline, Entry, Exclusion, KnownFailure

FAILING = ("fail", "flaky")
JUDGED = ("pass", *FAILING)


class Standing(StrEnum):
    NEW_FAILURE = "new failure"
    UNSEEN = "not in the baseline"
    """It fails, and the baseline records neither a pass nor a failure of it."""
    CHANGED_STEP = "changed step"
    LOST_SUPPORT = "lost support"
    FIXED = "fixed"
    ERROR = "error"
    KNOWN = "known"
    BELOW_LEVEL = "below level"
    """It would be one of the first six, but the gate does not cover its level."""
    UNGATED = "newer than the baseline"
    """Likewise, but it comes from a job file as written, and the baseline has no result of that sort."""
    EXCLUDED = "excluded"
    UNTESTABLE = "not checked"
    """The API may have the behaviour, but this set-up cannot test it."""
    UNSUPPORTED = "unsupported"
    OK = "ok"

    @property
    def fails_gate(self) -> bool:
        return self in (*_BROKEN, Standing.FIXED)

    @property
    def unexpected(self) -> bool:
        return self.fails_gate or self is Standing.ERROR


_BROKEN = (Standing.NEW_FAILURE, Standing.UNSEEN, Standing.CHANGED_STEP, Standing.LOST_SUPPORT)


@dataclass(frozen=True)
class Stale:
    """A baseline entry to delete."""

    entry: Entry
    advice: str


@dataclass(frozen=True)
class Gate:
    run: Run
    baseline: Baseline | None
    level: Level
    folder: Path | None = None  # of the run

    def entry(self, result: Result) -> KnownFailure | None:
        return self._entries.get((result.case, result.dialect))

    @property
    def exclusions(self) -> list[Exclusion]:
        return (self.baseline and self.baseline.excluded) or []

    def exclusion(self, result: Result) -> Exclusion | None:
        matching = (each for each in self.exclusions if each.case == result.case)
        return next((each for each in matching if each.dialect in (None, result.dialect)), None)

    def is_recorded(self, case: str, dialect: str) -> bool:
        """Whether the baseline has it as passing or as failing."""
        passing = (self.baseline and self.baseline.passing) or {}
        return (case, dialect) in self._entries or dialect in passing.get(case, [])

    def standing(self, result: Result) -> Standing:
        standing = self.standing_at_any_level(result)
        if standing.unexpected and all(map(self._is_ungated, result.exposed_by or [result.case])):
            return Standing.UNGATED
        covered = LEVELS.index(result.level) <= LEVELS.index(self.level)
        return Standing.BELOW_LEVEL if standing.unexpected and not covered else standing

    def standing_at_any_level(self, result: Result) -> Standing:
        entry = self.entry(result)
        if self.exclusion(result):
            return Standing.EXCLUDED
        if result.verdict == "error":
            return Standing.ERROR
        if result.untestable:
            return Standing.UNTESTABLE
        if result.verdict == "unsupported":
            return Standing.LOST_SUPPORT if self.is_recorded(result.case, result.dialect) else Standing.UNSUPPORTED
        if result.verdict == "pass":
            return Standing.FIXED if entry and not entry.flaky and self.is_conclusive(result) else Standing.OK
        if entry is None and self._is_struck_by_a_race(result):
            return Standing.KNOWN
        if entry is None:
            return Standing.UNSEEN if self._is_unseen(result) else Standing.NEW_FAILURE
        if self.newly_exposing(result):
            return Standing.UNSEEN if self._is_unseen(result) else Standing.NEW_FAILURE
        pinned = _steps(result.step if entry.flaky or entry.step is None else entry.step)
        if _unjudged(result) and _steps(result.step) <= pinned:
            return Standing.ERROR  # a new failure could hide in the trial that was not judged
        return Standing.KNOWN if _steps(result.step) == pinned - _untested(result, pinned) else Standing.CHANGED_STEP

    def newly_exposing(self, result: Result) -> list[str]:
        """The cases that break a known-broken invariant in a way that its entry does not cover."""
        if not (entry := self.entry(result)):
            return []
        return [case for case in result.exposed_by if not (self._is_ungated(case) or self._knows(entry, result, case))]

    def _knows(self, entry: KnownFailure, invariant: Result, case: str) -> bool:
        result = self._results.get((case, invariant.dialect))
        found = {each for trial in (result.trials if result else ()) for each in trial.signatures.get(entry.case, ())}
        if entry.signatures is not None:  # results of an earlier release have none
            return found <= set(entry.signatures) if found else case in (entry.exposed_by or ())
        return entry.exposed_by is None or case in entry.exposed_by or self.is_a_race(invariant, case)

    def race_behind(self, result: Result) -> KnownFailure | None:
        """The known race that struck in every trial in which this case failed."""
        failed = [each for each in result.trials if each.verdict == "fail"]
        for entry in self._entries.values() if failed and not result.exposed_by else ():
            known = set(entry.signatures or ()) if entry.flaky and entry.dialect == result.dialect else set()
            if all(known.intersection(each.signatures.get(entry.case, ())) for each in failed):
                return entry
        return None

    def _is_struck_by_a_race(self, result: Result) -> bool:
        """A regression may leave the same trace as a known race, but it does so every time."""
        failed = {each.variant for each in result.trials if each.verdict == "fail"}
        passed = {each.variant for each in (*result.trials, *result.rechecks) if each.verdict == "pass"}
        return bool(self.race_behind(result)) and failed <= passed and not _unjudged(result)

    def is_a_race(self, invariant: Result, case: str) -> bool:
        """Has each set of the case's parameter values that broke the invariant also run without breaking it?"""
        result = self._results.get((case, invariant.dialect))
        trials = (*result.trials, *result.rechecks) if result else ()
        broke = {each.variant for each in trials if invariant.case in each.broken}
        held = {each.variant for each in trials if invariant.case not in each.broken and each.verdict != "error"}
        return bool(broke) and broke <= held

    def is_conclusive(self, result: Result) -> bool:
        """A pass proves little when the trial that used to fail may not have run."""
        if not result.case.startswith(INVARIANT_PREFIX):
            entry = self.entry(result)
            if entry and entry.step:
                return not _untested(result, _steps(entry.step))
            return not any(trial.untestable for trial in result.trials)
        return self._nothing_left_out and not any(
            each.verdict == "error"
            or _unjudged(each)
            or (each.untestable and self.is_recorded(each.case, each.dialect))
            for each in self.run.results
            if each.dialect == result.dialect
        )

    def in_catalogue(self, case: str) -> bool:
        if self.run.selection.catalogue:
            return case in self.run.selection.catalogue
        # Without a catalogue, only the results of a whole run say which cases there are.
        unknowable = not self._nothing_left_out or case.startswith(INVARIANT_PREFIX)
        return unknowable or any(result.case == case for result in self.run.results)

    def having(self, *standings: Standing) -> list[Result]:
        """The results with these standings, in the order that they are named."""
        return [result for standing in standings for result in self._by_standing.get(standing, [])]

    @property
    def to_explain(self) -> list[Result]:
        """The unexpected results, but for those that merely make the baseline stale."""
        return self.having(*_BROKEN, Standing.ERROR)

    @property
    def update_command(self) -> str:
        """What writes this run into the baseline, or into a file of the user's own in place of a shipped one."""
        assert self.baseline
        shipped = Path(self.baseline.path).is_relative_to(bundled.BASELINES)
        file = "baseline.yaml" if shipped else self.baseline.path
        return shlex.join(["conformance", "baseline", str(self.folder or "RUN"), "--out", file])

    @cached_property
    def orphans(self) -> list[Stale]:
        return [
            Stale(entry, f"{entry.case} is not in the catalogue; {self._removal}")
            for entry in self._all_entries
            if not self.in_catalogue(entry.case)
        ]

    @property
    def stale(self) -> list[Stale]:
        fixed = [(result, entry) for result in self.having(Standing.FIXED) if (entry := self.entry(result))]
        sure = [(result, entry) for result, entry in fixed if not self._new_failure_beside(result)]
        return [Stale(entry, f"{label(result)} now passes; {self._removal}") for result, entry in sure] + self.orphans

    @property
    def doubtful_fixes(self) -> list[Result]:
        """A hot loop, for one, wakes the operator, and so hides a lost timer."""
        return [result for result in self.having(Standing.FIXED) if self._new_failure_beside(result)]

    @property
    def differences(self) -> list[Difference]:
        """From the snapshot, if any of them is confirmed; the confirmed ones first."""
        found = sorted(self.run.snapshot.differences if self.run.snapshot else [], key=lambda each: not each.confirmed)
        return found if found and found[0].confirmed else []

    @property
    def accept_command(self) -> str:
        assert self.run.snapshot
        return shlex.join(["conformance", "snapshot", str(self.folder or "RUN"), "--out", self.run.snapshot.path])

    @property
    def obstacles(self) -> list[str]:
        """What keeps the whole run from passing, whatever its results."""
        found = list(self.run.problems)
        if not self.run.complete:
            found.append("The run was interrupted, so its results are incomplete.")
        cases = [result for result in self.run.results if not result.case.startswith(INVARIANT_PREFIX)]
        if not any(result.verdict in JUDGED for result in cases or self.run.results if not self.exclusion(result)):
            found.append("Nothing was judged: no case passed or failed.")
        return found

    @cached_property
    def exit_code(self) -> ExitCode:
        if self.orphans or self.differences or any(standing.fails_gate for standing in self._by_standing):
            return ExitCode.FAILED
        return ExitCode.UNJUDGED if self.obstacles or self.having(Standing.ERROR) else ExitCode.OK

    @property
    def verdict(self) -> str:
        return {ExitCode.OK: "Gate passed", ExitCode.FAILED: "Gate failed"}.get(self.exit_code, "Gate undecided")

    @property
    def because(self) -> str:
        """The reasons for the verdict, in a few words."""
        reasons = (
            (self.having(Standing.NEW_FAILURE), "new failure" if self.baseline else "failure", ""),
            (
                self.having(Standing.UNSEEN),
                "failure that the baseline never saw",
                "failures that the baseline never saw",
            ),
            (self.having(Standing.CHANGED_STEP), "failure at another step", "failures at another step"),
            (self.having(Standing.LOST_SUPPORT), "behaviour no longer supported", "behaviours no longer supported"),
            (self.differences, "difference from the snapshot", "differences from the snapshot"),
            (self.stale, "stale baseline entry", "stale baseline entries"),
            (self.having(Standing.ERROR), "error", ""),
            (self.obstacles, "problem with the run", "problems with the run"),
        )
        return ", ".join(count(len(found), *nouns) for found, *nouns in reasons if found) or "nothing unexpected"

    @property
    def totals(self) -> str:
        return ", ".join(verdict_counts(self.run.results)) or "no results"

    def note(self, result: Result) -> str:
        """What the baseline and the gate's level add to a result's own message."""
        entry, notes = self.entry(result), []
        if entry and (cases := self.newly_exposing(result)):
            known = ", ".join(entry.exposed_by or []) or "no case"
            ways = f"Known to be broken only in other ways than it is by {', '.join(cases)}."
            notes.append(ways if entry.signatures else f"Known to be broken by {known}, but now by {', '.join(cases)}.")
        if self.standing(result) is Standing.UNGATED:
            return "The baseline has no your-job/ result, so this does not count."
        match self.standing_at_any_level(result):
            case Standing.CHANGED_STEP if entry:
                notes.append(f"Known to fail at “{entry.step}”, but now fails at “{result.step}”.")
            case Standing.UNSEEN:
                what = "the cases that broke this" if result.exposed_by else "this case"
                notes.append(
                    f"The baseline never saw {what} pass or fail on {result.dialect}, as happens with a newer "
                    f"catalogue, so your change may not be the cause. To record it: {self.update_command}"
                )
            case Standing.EXCLUDED if exclusion := self.exclusion(result):
                notes.append(f"Excluded from the gate: {exclusion.reason}")
            case Standing.UNTESTABLE if self.is_recorded(result.case, result.dialect):
                notes.append(f"The baseline has this {'failing' if entry else 'passing'}; this set-up cannot tell.")
            case Standing.FIXED if cause := self._new_failure_beside(result):
                notes.append(
                    f"This known failure passed, which may be an effect of the new failure {label(cause)}. "
                    "Keep its entry until that is mended."
                )
            case Standing.FIXED if entry:
                notes.append(f"This known failure now passes; {self._removal}")
            case Standing.LOST_SUPPORT:
                notes.append(f"The baseline has this {'failing' if entry else 'passing'}, and now it cannot run.")
            case Standing.ERROR if result.verdict != "error":
                notes.append(f"A known failure, but another trial could not be judged: {_unjudged(result)[0].message}")
            case Standing.KNOWN if not entry and (race := self.race_behind(result)):
                notes.append(f"The known race of {race.case} struck here; the case passed when it ran again.")
            case Standing.KNOWN if entry and entry.reason:
                notes.append(f"Known failure: {entry.reason}")
        if self.standing(result) is Standing.BELOW_LEVEL:
            notes.append(f"The gate's level is {self.level}, so this {result.level} result does not count.")
        return " ".join(notes)

    def _is_ungated(self, case: str) -> bool:
        return is_about_your_job(case) and self._predates_your_job

    @cached_property
    def _predates_your_job(self) -> bool:
        recorded = [*((self.baseline and self.baseline.passing) or {}), *(case for case, _ in self._entries)]
        return bool(self.baseline) and not any(map(is_about_your_job, recorded))

    def _is_unseen(self, result: Result) -> bool:
        """Only a baseline that lists its passes can tell. It lists none of invariants, so their cases stand in."""
        if not (self.baseline and self.baseline.passing):
            return False
        cases = self.newly_exposing(result) or result.exposed_by
        cases = cases if result.case.startswith(INVARIANT_PREFIX) else [result.case]
        return bool(cases) and not any(self.is_recorded(case, result.dialect) for case in cases)

    def _new_failure_beside(self, result: Result) -> Result | None:
        """A broken invariant first, as it is the likeliest to reach other cases."""
        new = [
            each for each in self.having(Standing.NEW_FAILURE, Standing.CHANGED_STEP) if each.dialect == result.dialect
        ]
        return min(new, key=lambda each: not each.case.startswith(INVARIANT_PREFIX), default=None)

    @cached_property
    def _results(self) -> dict[tuple[str, str], Result]:
        return {(result.case, result.dialect): result for result in self.run.results}

    @property
    def _all_entries(self) -> list[Entry]:
        return [*self._entries.values(), *self.exclusions]

    @property
    def _removal(self) -> str:
        """By no line number, as removing one entry moves the others."""
        assert self.baseline
        return f"remove its entry from {self.baseline.path}, or run: {self.update_command}"

    @cached_property
    def _entries(self) -> dict[tuple[str, str], KnownFailure]:
        return {(entry.case, entry.dialect): entry for entry in (self.baseline and self.baseline.known) or []}

    @cached_property
    def _by_standing(self) -> dict[Standing, list[Result]]:
        groups: dict[Standing, list[Result]] = {}
        for result in sorted(self.run.results, key=lambda result: (result.case, result.dialect)):
            groups.setdefault(self.standing(result), []).append(result)
        return groups

    @property
    def _nothing_left_out(self) -> bool:
        return self.run.complete and not self.run.selection.cases and not self.run.selection.shard


def gate(run: Run, baseline: Baseline | None, level: Level = "extended", folder: Path | None = None) -> Gate:
    return Gate(run, baseline, level, folder)


def worst(gates: Iterable[Gate]) -> Gate:
    return max(gates, key=lambda gate: (gate.exit_code is ExitCode.FAILED, gate.exit_code))


def label(result: Result) -> str:
    return f"{result.case} [{result.dialect}]"


def shown_verdict(result: Result) -> str:
    return Standing.UNTESTABLE if result.untestable else result.verdict


def verdict_counts(results: Iterable[Result]) -> list[str]:
    verdicts = Counter(map(shown_verdict, results))
    order = ("pass", "fail", "flaky", "error", "unsupported", Standing.UNTESTABLE)
    return [f"{verdicts[verdict]} {verdict}" for verdict in order if verdict in verdicts]


def _steps(text: str) -> set[str]:
    """A result's `step` has one part for each failing set of parameter values."""
    return {" ".join(part.split()) for part in text.split(" | ")}


def _untested(result: Result, steps: set[str]) -> set[str]:
    """Those of the steps that belong to parameter values which this set-up cannot test."""
    variants = tuple(f"[{trial.variant}] " for trial in result.trials if trial.untestable)
    return {step for step in steps if step.startswith(variants)}


def _unjudged(result: Result) -> list[Trial]:
    own_trials = [] if result.case.startswith(INVARIANT_PREFIX) else result.trials
    return [trial for trial in own_trials if trial.verdict == "error"]
