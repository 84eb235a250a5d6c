"""What every sort of claim in a condition has. The rest of the harness knows a claim only by these methods."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple, Self, TypeVar, cast

from pydantic import BeforeValidator, NonNegativeInt, ValidationInfo, model_validator

from conformance.errors import NeedsHarnessError
from conformance.spec import expressions
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Groups
from conformance.spec.job import MAIN
from conformance.spec.model import Model
from conformance.spec.shell import Shell, call

if TYPE_CHECKING:
    from conformance.judge.evaluate import Evaluation
    from conformance.judge.observed import Observed
    from conformance.spec.conditions import Condition

T = TypeVar("T")
Truth = bool | None  # None: it is not known
THE_JOB = "job"  # among kinds, whatever its dialect calls it
REQUESTS = "requests"  # among kinds: those that the operator sends
MOST_SHOWN = 8  # of the pods or objects in one message


def all_hold(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def odd_first(items: list[T], sort: Callable[[T], Hashable]) -> list[T]:
    """If there are too many to show, puts those of the rarest sort first."""
    if len(items) <= MOST_SHOWN:
        return items
    sorts = list(map(sort, items))
    sizes = Counter(sorts)
    return [items[at] for at in sorted(range(len(items)), key=lambda at: sizes[sorts[at]])]


def some(names: Sequence[str], most: int = MOST_SHOWN) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


class Range(Model):
    min: NonNegativeInt = 0
    max: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if self.max is None and self.min == 0:
            raise ValueError("this range allows any number; give min or max")
        if self.max is not None and self.max < self.min:
            raise ValueError("max is less than min")
        return self

    def __contains__(self, number: int) -> bool:
        return number >= self.min and (self.max is None or number <= self.max)

    def __str__(self) -> str:
        if self.max is None:
            return f"at least {self.min}"
        if self.min == self.max:
            return str(self.min)
        return f"{self.min} to {self.max}" if self.min else f"at most {self.max}"

    def is_exceeded_by(self, number: int) -> bool:
        return self.max is not None and number > self.max

    def shell_test(self, command: str) -> str:
        return f'between "$({command})" {call(self.min, "" if self.max is None else self.max)}'


Count = Annotated[Range, BeforeValidator(lambda n: n if isinstance(n, dict) else {"min": n, "max": n}, Range | int)]


class Named(NamedTuple):
    kind: str
    api_version: str | None
    name: str | None


class Reads(NamedTuple):
    """What checking, planning and judging have to know of a claim."""

    kinds: tuple[str, ...] = ()  # that it looks at, apart from what its expressions and checks do
    states: tuple[str, ...] = ()  # of which the job must be in one
    pods: tuple[str, ...] = ()  # the names that it uses for the job's pods
    logs: tuple[tuple[str, str], ...] = ()  # a name for pods, and the text that their logs must have
    env: tuple[str, ...] = ()  # the names of variables of those pods
    objects: tuple[Named, ...] = ()
    expressions: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    refusals: tuple[Literal["submit", "update"], ...] = ()  # that it allows for

    @property
    def variables(self) -> set[str]:
        return {name for source in self.expressions for name in expressions.variables(source)}


class Need(NamedTuple):
    """Something that a claim reads through the dialect."""

    what: str
    paths: Sequence[str] | None  # the fields of the job that hold it; None if the API does not have it


class Claim(Model):
    """Its fields are keys of a condition, and their docstrings are the keys' descriptions in editors.

    A claim that is `denied`, under `never` or `not`, is denied of any replica of a role, and not of each.
    """

    leading_keys: ClassVar[list[str]]  # any of them makes the claim; its other keys need one beside them
    example: ClassVar[str] = ""  # of a leading key, for the message that says so
    beyond_a_script: ClassVar[str] = "this condition"  # what a `repro` script lacks, if there is no `by_hand`
    cost: ClassVar[int] = 0  # cheaper claims are evaluated first, and the first false one ends it
    seen_order: ClassVar[int] = 0  # a lower one comes earlier in what was seen

    of: str | None = None
    """Which job: `main`, or the name that a `submit` step gave."""

    @property
    def alias(self) -> str:
        return self.of or MAIN

    @property
    def reads(self) -> Reads:
        return Reads()

    @cached_property
    def key(self) -> str:
        """Equal claims have the same."""
        return repr(self)

    @cached_property
    def inner(self) -> "list[Condition]":
        """These are the conditions under its keys, each about this claim's job unless it names another."""
        values = (getattr(self, key) for key in type(self).model_fields)
        found = [each for value in values for each in (value if isinstance(value, list) else [value])]
        return [cast("Condition", each).within(self) for each in found if isinstance(each, Claim)]

    def validate_in(self, whole: "Condition", info: ValidationInfo) -> None:
        """Raises ValueError if its keys make no sense together, or beside the condition's others."""

    def words(self, denied: bool | None) -> Iterator[str]:
        """Yields clauses. Baselines of format 1 pin a failure by those for `denied=None`, so they must not change."""
        raise NotImplementedError

    def needs(self, dialect: Dialect, roles: Groups) -> Iterator[Need]:
        """Yields what it reads through the dialect; by default, what its expressions do."""
        names = self.reads.variables
        if "states" in names:
            yield Need("states", [each.path for each in dialect.states.values()])
        for time, first in expressions.FIRST_TIMES.items():
            if time in names or first in names:
                yield Need(time, dialect.times.get(time))

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        """Yields whether each part of the claim holds."""
        raise NotImplementedError

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        """Yields what it found, beyond the state of the job and its pods. It is asked only if there is a job."""
        return iter(())

    def is_ruled_out(self, observed: "Observed") -> bool:
        """Has a state from which there is no way back made it impossible?"""
        return False

    def is_overshot(self, observed: "Observed") -> bool:
        """Has the operator done more than it allows? Then even a `given` that is missed is a failure."""
        return False

    def needs_a_started_pod(self) -> bool:
        return False

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        """Yields the tests of a `conformance repro` script that check the same, or raises NeedsHarnessError."""
        raise NeedsHarnessError(self.beyond_a_script)
