"""The one answer to "did it get worse". The baseline gate, compare, migration and upgrade add only their policies."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Literal

from conformance.errors import ExitCode
from conformance.judge.results import FailingStep, Result, Run
from conformance.store.migrations import word_pins


@dataclass(frozen=True)
class Seen:
    """What is seen of one behaviour on one dialect, or was seen or expected before."""

    state: Literal["pass", "fail", "unsupported", "not checked", "error", "absent"]
    steps: Sequence[FailingStep] | None = None
    """Where it fails. None stands for any step."""


def seen_in(result: Result | None) -> Seen:
    if result is None:
        return Seen("absent")
    if result.untestable:
        return Seen("not checked")
    return Seen("fail" if result.verdict == "flaky" else result.verdict, result.failing_steps)


class Transition(Enum):
    STILL_PASSES = auto()
    BROKEN = auto()
    LOST = auto()
    FIXED = auto()
    STILL_FAILS = auto()
    MOVED = auto()  # it fails at other steps
    LOST_FAILING = auto()
    GAINED = auto()
    GAINED_FAILING = auto()
    STILL_UNSUPPORTED = auto()
    ADDED = auto()
    ADDED_FAILING = auto()
    REMOVED = auto()
    NOT_CHECKED = auto()  # one side passes or fails, and the other's set-up cannot test it
    NEVER_CHECKED = auto()  # one side's set-up cannot test it, and the other did not run it either
    NOT_JUDGED = auto()


_BETWEEN = {
    "pass": {"pass": Transition.STILL_PASSES, "fail": Transition.BROKEN, "unsupported": Transition.LOST},
    "fail": {"pass": Transition.FIXED, "fail": Transition.STILL_FAILS, "unsupported": Transition.LOST_FAILING},
    "unsupported": {
        "pass": Transition.GAINED,
        "fail": Transition.GAINED_FAILING,
        "unsupported": Transition.STILL_UNSUPPORTED,
    },
}


def classify(before: Seen, now: Seen) -> Transition:
    states = {before.state, now.state}
    if "error" in states:
        return Transition.NOT_JUDGED
    if before.state == "absent":
        return Transition.ADDED_FAILING if now.state == "fail" else Transition.ADDED
    if now.state == "absent":
        return Transition.REMOVED
    if "not checked" in states:
        return Transition.NOT_CHECKED if states & {"pass", "fail"} else Transition.NEVER_CHECKED
    if states == {"fail"} and before.steps is not None and not same_steps(before.steps, now.steps or ()):
        return Transition.MOVED
    return _BETWEEN[before.state][now.state]


def covers(known: Sequence[FailingStep], found: Sequence[FailingStep]) -> bool:
    """Whether each step that was found is known by its identity, or else by its words.

    Words serve where a file has no identities, and where a step was rewritten and kept its words with `pinnedAs`.
    """
    identities, words = {(step.variant, step.id) for step in known if step.id}, word_pins(known)
    return all((step.variant, step.id) in identities or word_pins([step]) <= words for step in found)


def same_steps(one: Sequence[FailingStep], other: Sequence[FailingStep]) -> bool:
    return covers(one, other) and covers(other, one)


class Obstacle(StrEnum):
    """What, beside a run's own `problems`, leaves the answer open whatever the results are."""

    INTERRUPTED = "The run was interrupted, so its results are incomplete."
    NOTHING_JUDGED = "Nothing was judged: no case passed or failed."
    NOTHING_SHARED = "The runs have no behaviour and dialect in common."


def obstacles_of(run: Run, excluded: Sequence[Result] = ()) -> list[str]:
    found = [*run.problems, *([] if run.complete else [Obstacle.INTERRUPTED])]
    cases = [result for result in run.results if not result.is_invariant] or run.results or run.survey
    if not any(seen_in(result).state in ("pass", "fail") and result not in excluded for result in cases):
        found.append(Obstacle.NOTHING_JUDGED)
    return found


def exit_code_for(worse: Sequence[object], in_doubt: Sequence[object]) -> ExitCode:
    """Anything that got worse outranks anything that could not be judged."""
    if worse:
        return ExitCode.FAILED
    return ExitCode.UNJUDGED if in_doubt else ExitCode.OK
