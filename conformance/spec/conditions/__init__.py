"""What a step says of the job and its pods.

A condition is a mapping whose keys make one or more claims. Each sort of claim is one subclass of `Claim`, with its
keys and all that the harness does with them. To add a sort, write its class and name it among the bases of `Condition`.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pydantic import Field, ValidationInfo, model_validator

from conformance.spec import expressions
from conformance.spec.conditions.claim import REQUESTS, THE_JOB, Claim, Need, Reads, Truth, all_hold, negated
from conformance.spec.conditions.objects import CelClaim, CheckClaim, ObjectClaim, PodClaim
from conformance.spec.conditions.status import CounterClaim, FaultClaim, QuietClaim, RefusalClaim, StateClaim, TimeClaim
from conformance.spec.conditions.training import TrainingClaim
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Groups
from conformance.spec.shell import Shell, any_passes

if TYPE_CHECKING:
    from conformance.judge.evaluate import Evaluation
    from conformance.judge.observed import Observed

# The kind of object that each variable of an expression comes from. Any other comes from the job.
_KIND_OF = {"pods": "Pod", "pod": "Pod", "env": "Pod", **expressions.LISTS}
_OF_NO_KIND = {"now", "role", "group", "index", "object"}


class AnyOfClaim(Claim):
    leading_keys = ["any_of"]
    cost = 2

    any_of: list["Condition"] = Field([], alias="anyOf")  # pydantic is late to give a forward reference its alias

    def words(self, denied: bool | None) -> Iterator[str]:
        yield "either " + ", or ".join(each.text(denied) for each in self.inner)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        yield negated(all_hold(negated(evaluation.holds(each, denied)) for each in self.inner))

    def is_ruled_out(self, observed: "Observed") -> bool:
        return all(each.is_ruled_out(observed) for each in self.inner)

    def needs_a_started_pod(self) -> bool:
        return all(each.needs_a_started_pod() for each in self.inner)

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        yield any_passes(each.shell_test(shell, denied) for each in self.inner)


class AllOfClaim(Claim):
    leading_keys = ["all_of"]
    cost = 1

    all_of: list["Condition"] = Field([], alias="allOf")

    def words(self, denied: bool | None) -> Iterator[str]:
        return (each.text(denied) for each in self.inner)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        return (evaluation.holds(each, denied) for each in self.inner)

    def is_ruled_out(self, observed: "Observed") -> bool:
        return any(each.is_ruled_out(observed) for each in self.inner)

    def needs_a_started_pod(self) -> bool:
        return any(each.needs_a_started_pod() for each in self.inner)

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        return (each.shell_test(shell, denied) for each in self.inner)


class NotClaim(Claim):
    leading_keys = ["not_"]
    cost = 3

    not_: "Condition | None" = Field(None, alias="not")

    def words(self, denied: bool | None) -> Iterator[str]:
        yield f"not ({self.inner[0].text(negated(denied))})"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        yield negated(evaluation.holds(self.inner[0], not denied))

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        yield f"! {{ {self.inner[0].shell_test(shell, not denied)}; }}"


# It has the keys of all its bases. As pydantic does with their fields, it takes the bases from the last to the first.
class Condition(
    NotClaim,
    AllOfClaim,
    AnyOfClaim,
    TrainingClaim,
    RefusalClaim,
    QuietClaim,
    FaultClaim,
    CheckClaim,
    CelClaim,
    ObjectClaim,
    PodClaim,
    CounterClaim,
    TimeClaim,
    StateClaim,
):
    """Everything that is named must hold at once."""

    @model_validator(mode="after")
    def _coherent(self, info: ValidationInfo) -> Self:
        named = {key for key in self.model_fields_set - {"of"} if getattr(self, key)}
        if not named:
            raise ValueError("the condition is empty; name a job state or a pod, as in {job: Succeeded}")
        if stray := named.difference(*(type(each).model_fields for each in self.claims)):
            sorts = [sort for sort in SORTS if min(stray) in sort.model_fields]
            leaders = " or ".join(f"'{sort.leading_keys[0]}'" for sort in sorts)
            example = f", as in {sorts[0].example}" if sorts[0].example else ""
            raise ValueError(f"'{Condition.model_fields[min(stray)].alias}' needs {leaders} beside it{example}")
        for each in self.claims:
            each.validate_in(self, info)
        return self

    @cached_property
    def claims(self) -> list[Claim]:
        made = [sort for sort in SORTS if any(getattr(self, key) for key in sort.leading_keys)]
        return [sort.model_construct(**{key: getattr(self, key) for key in sort.model_fields}) for sort in made]

    @cached_property
    def _cheapest_first(self) -> list[Claim]:
        return sorted(self.claims, key=lambda each: each.cost)

    def within(self, outer: Claim) -> "Condition":
        """Returns this condition about the outer claim's job, unless it names a job itself."""
        if self.of or not outer.of:
            return self
        given = {key: getattr(self, key) for key in self.model_fields_set - {"of"}}
        return Condition.model_construct(of=outer.of, **given)

    def walk(self) -> Iterator[tuple[str, "Condition"]]:
        """Yields this condition and all within it, each with its job. `reads`, `needs` and `seen` go one level deep."""
        yield self.alias, self
        for each in self.inner:
            yield from each.walk()

    @cached_property
    def reads(self) -> Reads:
        by_field = zip(*(each.reads for each in self.claims), strict=True)
        return Reads(*(sum(values, ()) for values in by_field))

    @cached_property
    def reads_several_kinds(self) -> bool:
        """Could it look true only because the watch of one kind trails that of another?"""
        kinds: set[str] = set()
        for _, each in self.walk():
            names = each.reads.variables
            if each.reads.checks or "children" in names:
                return True
            kinds.update(each.reads.kinds, (_KIND_OF.get(name, THE_JOB) for name in names - _OF_NO_KIND))
        return len(kinds) > 1

    @cached_property
    def reads_its_job(self) -> bool:
        parts = (each.reads for alias, each in self.walk() if alias == self.alias)
        return any({*each.kinds} - {REQUESTS} or each.expressions or each.checks for each in parts)

    @cached_property
    def reads_only_its_job(self) -> bool:
        """Does it stay as it is for as long as the job and what that owns do?"""
        return all(
            alias == self.alias
            and {THE_JOB, "Pod"}.issuperset(each.reads.kinds)
            and not (each.reads.logs or each.reads.checks or each.reads.objects or "now" in each.reads.variables)
            for alias, each in self.walk()
        )

    def text(self, denied: bool | None = None) -> str:
        return " and ".join(self.words(denied))

    def shell_test(self, shell: Shell, denied: bool) -> str:
        shell.require_main(self.alias)
        return " && ".join(self.by_hand(shell, denied))

    def words(self, denied: bool | None) -> Iterator[str]:
        for each in self.claims:
            yield from each.words(denied)

    def needs(self, dialect: Dialect, roles: Groups) -> Iterator[Need]:
        for each in self.claims:
            yield from each.needs(dialect, roles)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        for each in self._cheapest_first:
            yield from each.truths(evaluation, denied)

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        for each in sorted(self.claims, key=lambda claim: claim.seen_order):
            yield from each.seen(evaluation)

    def is_ruled_out(self, observed: "Observed") -> bool:
        return any(each.is_ruled_out(observed) for each in self.claims)

    def is_overshot(self, observed: "Observed") -> bool:
        return any(each.is_overshot(observed) for each in self.claims)

    def needs_a_started_pod(self) -> bool:
        if any(each.needs_a_started_pod() for each in self.claims if not each.inner):
            return not (self.count and 0 in self.count)
        return any(each.needs_a_started_pod() for each in self.claims)

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        for each in self._cheapest_first:
            yield from each.by_hand(shell, denied)


SORTS = [sort for sort in reversed(Condition.__bases__) if issubclass(sort, Claim)]
