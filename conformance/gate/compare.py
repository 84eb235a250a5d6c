"""Two runs side by side: a change to an operator, a move to another API, and an upgrade with jobs in flight."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from conformance.errors import ExitCode, InputError
from conformance.gate.causes import cause_of
from conformance.gate.standing import is_covered
from conformance.gate.transition import Obstacle, Transition, classify, exit_code_for, obstacles_of, seen_in
from conformance.judge.results import FAILING, LEVELS, Level, Reason, Result, Run
from conformance.spec.model import suggestion

IN_FLIGHT = "upgrade/"


@dataclass(frozen=True)
class Pair:
    """One behaviour, in both runs or in one of them."""

    base: Result | None
    head: Result | None

    @property
    def latest(self) -> Result:
        result = self.head or self.base
        assert result
        return result

    @cached_property
    def transition(self) -> Transition:
        return classify(seen_in(self.base), seen_in(self.head))

    @property
    def not_passing(self) -> Result | None:
        """The head's result unless it passes; or else the base's, unless that passes too."""
        return next((each for each in (self.head, self.base) if each and each.verdict != "pass"), None)


def _pairs(base: list[Result], head: list[Result]) -> list[Pair]:
    before, after = ({each.cell: each for each in results} for results in (base, head))
    return [Pair(before.get(cell), after.get(cell)) for cell in sorted(before | after)]


def _obstacles(runs: Mapping[str, Run]) -> list[str]:
    return [f"{name}: {obstacle}" for name, run in runs.items() for obstacle in obstacles_of(run)]


class Change(StrEnum):
    BROKEN = "broken"
    FIXED = "fixed"
    CHANGED_STEP = "changed step"
    NOT_JUDGED = "not judged"
    NOT_CHECKED = "not checked"
    ADDED = "added"
    REMOVED = "removed"
    UNCHANGED = "unchanged"


_CHANGES = {
    Change.BROKEN: (Transition.BROKEN, Transition.LOST),
    Change.FIXED: (Transition.FIXED,),
    Change.CHANGED_STEP: (Transition.MOVED,),
    Change.NOT_JUDGED: (Transition.NOT_JUDGED,),
    Change.NOT_CHECKED: (Transition.NOT_CHECKED,),
    Change.ADDED: (Transition.ADDED, Transition.ADDED_FAILING, Transition.GAINED, Transition.GAINED_FAILING),
    Change.REMOVED: (Transition.REMOVED, Transition.LOST_FAILING),
}


class Comparison:
    """What a change broke or fixed. A break counts at any level."""

    def __init__(self, base: Run, head: Run) -> None:
        self.sides = {"base": base, "head": head}
        self.groups: dict[Change, list[Pair]] = {change: [] for change in Change}
        for pair in (pairs := _pairs(base.results, head.results)):
            change = next((change for change, its in _CHANGES.items() if pair.transition in its), Change.UNCHANGED)
            self.groups[change].append(pair)
        self.obstacles = _obstacles(self.sides)
        if not any(pair.base and pair.head for pair in pairs):
            self.obstacles.append(Obstacle.NOTHING_SHARED)
        self.exit_code = exit_code_for(self.groups[Change.BROKEN], [*self.groups[Change.NOT_JUDGED], *self.obstacles])


class Move(StrEnum):
    LOST = "lost"
    GAINED = "gained"
    UNKNOWN = "not known"
    ONE_API = "about one API"
    KEPT = "kept"
    ON_NEITHER = "on neither"


class Migration:
    """Which behaviours a team loses and gains by moving from one job API to another."""

    def __init__(self, base: Run, head: Run, base_dialect: str | None, head_dialect: str | None) -> None:
        self.sides = {"base": base, "head": head}
        self.dialects = [_dialect(base, base_dialect, "--base-dialect"), _dialect(head, head_dialect, "--head-dialect")]
        before = {each.case: each for each in base.results if each.dialect == self.dialects[0]}
        after = {each.case: each for each in head.results if each.dialect == self.dialects[1]}
        pairs = [Pair(before.get(case), after.get(case)) for case in sorted(before | after)]
        pairs.sort(key=lambda pair: LEVELS.index(pair.latest.level))
        self.groups = {move: [pair for pair in pairs if _move(pair) is move] for move in Move}
        self.obstacles = _obstacles(self.sides)
        unjudged = [pair for pair in self.groups[Move.UNKNOWN] if pair.transition is Transition.NOT_JUDGED]
        self.exit_code = exit_code_for(self.groups[Move.LOST], [*unjudged, *self.obstacles])


def _dialect(run: Run, chosen: str | None, flag: str) -> str:
    dialects = sorted({each.dialect for each in run.results})
    if not dialects:
        raise InputError(f"the run of {run.environment.operator_name} has no results")
    if not chosen and len(dialects) > 1:
        raise InputError(f"to compare two APIs, choose one of {', '.join(dialects)} with {flag}")
    if chosen and chosen not in dialects:
        raise InputError(f"{flag}: that run has no '{chosen}'; {suggestion(chosen, dialects)}")
    return chosen or dialects[0]


def _move(pair: Pair) -> Move:
    match pair.transition:
        case Transition.STILL_FAILS | Transition.MOVED | Transition.STILL_UNSUPPORTED:
            return Move.ON_NEITHER
        case Transition.LOST_FAILING | Transition.GAINED_FAILING:
            return Move.ON_NEITHER
        case _ if any(each and each.reason is Reason.OTHER_API for each in (pair.base, pair.head)):
            return Move.ONE_API  # the other may well have the behaviour, in fields of its own
        case Transition.BROKEN | Transition.LOST:
            return Move.LOST
        case Transition.FIXED | Transition.GAINED:
            return Move.GAINED
    return Move.KEPT if pair.transition is Transition.STILL_PASSES else Move.UNKNOWN


def only(run: Run, in_flight: bool) -> Run:
    kept = [each for each in run.results if each.case.startswith(IN_FLIGHT) == in_flight]
    return run.model_copy(update={"results": kept})


class Decision:
    """Go or no-go, from three runs: the old version, the new one, and the move between them with jobs in flight.

    In `before`, the in-flight cases restarted the old version, so that a fault of its own is not the upgrade's.
    """

    def __init__(self, before: Run, after: Run, in_flight: Run, level: Level) -> None:
        self.before, self.after, self.level = before, after, level
        moved = only(in_flight, True).results
        self._pairs = _pairs(before.results, only(after, False).results + moved)
        self.problems = _obstacles({"The old version": before, "The new version": after, "The upgrade": in_flight})

        worse = self._having(Transition.BROKEN, Transition.LOST, Transition.ADDED_FAILING)
        worse += [pair for pair in self._having(Transition.MOVED) if _has(pair, Reason.CRASH, Reason.DID_NOT_START)]
        self.breaks = [pair for pair in worse if self._counts(pair)]
        # These do not decide: they are below the level, a race that the old version has too, or another failing step.
        self.lesser = [pair for pair in worse if not self._counts(pair)]
        self.lesser += [pair for pair in self._having(Transition.MOVED) if pair not in worse]
        self.fixed = self._having(Transition.FIXED, Transition.GAINED)
        self.still_failing = self._having(Transition.STILL_FAILS, Transition.GAINED_FAILING)
        self.survived = [Pair(each, each) for each in moved if each.verdict == "pass"]
        self.not_tested = self._having(Transition.NOT_JUDGED, Transition.NOT_CHECKED)
        self.not_tested += [pair for pair in self._having(Transition.NEVER_CHECKED) if pair.latest.untestable]
        self.did_not_start = any(_has(pair, Reason.DID_NOT_START) for pair in self.breaks)

    @property
    def exit_code(self) -> ExitCode:
        unjudged = [
            pair for pair in self._having(Transition.NOT_JUDGED) if self._counts(pair) and _may_hide_break(pair)
        ]
        return exit_code_for(self.breaks, [*unjudged, *self.problems])

    def _having(self, *transitions: Transition) -> list[Pair]:
        return [pair for pair in self._pairs if pair.transition in transitions]

    def _counts(self, pair: Pair) -> bool:
        cause = cause_of(self.before.environment, pair.latest)
        is_old_race = cause and cause.racy and cause.is_in_this_release
        return is_covered(pair.latest, self.level) and not is_old_race


def _has(pair: Pair, *reasons: Reason) -> bool:
    """Whether the newer result fails for one of these reasons, with any of its parameter values."""
    return any(each.verdict in FAILING and each.reason in reasons for each in (pair.latest, *pair.latest.trials))


def _may_hide_break(pair: Pair) -> bool:
    return seen_in(pair.base).state != "fail" and seen_in(pair.head).state != "pass"
