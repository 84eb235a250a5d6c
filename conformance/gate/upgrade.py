"""Go or no-go, from three runs: the old version, the new one, and the move between them with jobs in flight."""

from dataclasses import dataclass
from functools import cached_property

from conformance.errors import ExitCode
from conformance.gate.causes import cause_of
from conformance.gate.compare import Change, Comparison, Pair
from conformance.gate.standing import FAILING, gate
from conformance.judge.results import LEVELS, Level, Result, Run
from conformance.report import your_job
from conformance.report.text import count

IN_FLIGHT = "upgrade/"


@dataclass(frozen=True)
class Finding:
    """One behaviour, on all the dialects for which the same can be said."""

    title: str
    detail: str
    results: list[Result]
    report: str  # the folder of the run that shows it


def only(run: Run, in_flight: bool) -> Run:
    kept = [each for each in run.results if each.case.startswith(IN_FLIGHT) == in_flight]
    return run.model_copy(update={"results": kept})


@dataclass(frozen=True)
class Decision:
    """In `before`, the in-flight cases restarted the old version, so that a fault of its own is not the upgrade's."""

    before: Run
    after: Run
    in_flight: Run
    level: Level

    @cached_property
    def _pairs(self) -> dict[str, dict[Change, list[Pair]]]:
        return {
            "after": Comparison(only(self.before, False), only(self.after, False)).groups,
            "in-flight": Comparison(only(self.before, True), only(self.in_flight, True)).groups,
        }

    def _having(self, *changes: Change) -> list[tuple[str, Pair]]:
        return [(report, pair) for report, of in self._pairs.items() for change in changes for pair in of[change]]

    @cached_property
    def _worse(self) -> list[tuple[str, Pair]]:
        """What passed and no longer does; and what fails where the old version had nothing to fail."""
        added = [(report, pair) for report, pair in self._having(Change.ADDED) if pair.verdicts[0] == "not run"]
        moved = [(report, pair) for report, pair in self._having(Change.CHANGED_STEP) if _is_crash(pair)]
        return self._having(Change.BROKEN) + moved + [each for each in added if each[1].latest.verdict in FAILING]

    def _is_old_race(self, pair: Pair) -> bool:
        cause = cause_of(self.before.environment, pair.latest)
        return bool(cause and cause.racy and cause.is_in_this_release)

    def _counts(self, pair: Pair) -> bool:
        return LEVELS.index(pair.latest.level) <= LEVELS.index(self.level) and not self._is_old_race(pair)

    @cached_property
    def breaks(self) -> list[Finding]:
        return _findings([each for each in self._worse if self._counts(each[1])])

    @cached_property
    def lesser(self) -> list[Finding]:
        """Changes that do not decide: below the level, a race that the old version has too, or another failing step."""
        moved = [each for each in self._having(Change.CHANGED_STEP) if each not in self._worse]
        return _findings([each for each in self._worse if not self._counts(each[1])] + moved)

    @cached_property
    def fixed(self) -> list[Finding]:
        gained = [each for each in self._having(Change.ADDED) if each[1].verdicts == ("unsupported", "pass")]
        return _findings(self._having(Change.FIXED) + gained)

    @cached_property
    def still_failing(self) -> list[Finding]:
        same = self._having(Change.UNCHANGED, Change.ADDED)
        return _findings([each for each in same if each[1].latest.verdict in FAILING and each not in self._worse])

    @cached_property
    def survived(self) -> list[Finding]:
        return _findings([("in-flight", Pair(each, each)) for each in self._in_flight if each.verdict == "pass"])

    @cached_property
    def not_tested(self) -> list[Finding]:
        skipped = [each for each in self._having(Change.UNCHANGED) if each[1].latest.untestable]
        return _findings(self._having(Change.NOT_JUDGED, Change.NOT_CHECKED) + skipped)

    @property
    def _in_flight(self) -> list[Result]:
        return only(self.in_flight, True).results

    @cached_property
    def problems(self) -> list[str]:
        runs = {"The old version": self.before, "The new version": self.after, "The upgrade": self.in_flight}
        return [f"{name}: {text}" for name, run in runs.items() for text in gate(run, None).obstacles]

    @property
    def exit_code(self) -> ExitCode:
        if self.breaks:
            return ExitCode.FAILED
        unjudged = [
            pair for _, pair in self._having(Change.NOT_JUDGED) if self._counts(pair) and _may_hide_a_break(pair)
        ]
        return ExitCode.UNJUDGED if self.problems or unjudged else ExitCode.OK

    @property
    def verdict(self) -> str:
        return {ExitCode.OK: "Go", ExitCode.FAILED: "No-go"}.get(self.exit_code, "Undecided")

    @property
    def because(self) -> str:
        if any("did not start" in each.detail for each in self.breaks):
            return "the new version did not start"
        if self.breaks:
            return f"{count(len(self.breaks), 'behaviour breaks', 'behaviours break')}"
        return "nothing that works today breaks" if self.exit_code is ExitCode.OK else "something could not be tested"


def _is_crash(pair: Pair) -> bool:
    return "the operator crashed" in pair.latest.step


def _may_hide_a_break(pair: Pair) -> bool:
    old, new = pair.verdicts
    return new != "pass" and old not in FAILING


def _findings(pairs: list[tuple[str, Pair]]) -> list[Finding]:
    found: dict[tuple[str, str], Finding] = {}
    for report, pair in sorted(pairs, key=lambda each: (LEVELS.index(each[1].latest.level), each[1].latest.case)):
        result = pair.latest
        lacking = next((each for each in (pair.head, pair.base) if each and each.verdict != "pass"), None)
        detail = (your_job.facts(lacking)["outcome"] or lacking.seen or lacking.message) if lacking else ""
        title = your_job.with_caveat(result.title or result.case, result)
        finding = Finding(title, detail, [], report if pair.head else "before")
        found.setdefault((result.case, result.verdict), finding).results.append(result)
    return list(found.values())
