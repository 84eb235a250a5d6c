"""The steps `wait` and `settle`, which only let time pass."""

import math
from typing import TYPE_CHECKING, Self

from conformance.spec.actions import Effects, Value, register
from conformance.spec.job import job_name
from conformance.spec.model import Duration
from conformance.spec.shell import Shell, call
from conformance.spec.timing import span, stretch
from conformance.trial.answers import settle

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("wait")
class Wait(Value[Duration]):
    """Do nothing for this long."""

    @property
    def effects(self) -> Effects:
        return Effects(only_waits=True, seconds=self.root)

    def words(self) -> str:
        return "wait"

    def text(self) -> str:
        return f"wait {span(self.root)}"

    def stretched(self, factor: float) -> Self:
        return stretch(self, factor, "root")

    def by_hand(self, shell: Shell) -> str:
        return call("sleep", math.ceil(self.root))

    def perform(self, trial: "ActiveTrial") -> None:
        trial.pause(lambda: False, self.root)


_SECONDS_BY_HAND = 2  # a script has no sentinel job, and is run on a quiet cluster


@register("settle")
class Settle(Value[str]):
    """Wait until the operator has dealt with all that has happened to this job. It is not woken."""

    @property
    def effects(self) -> Effects:
        return Effects(job=self.root, only_waits=True, seconds=2)

    def words(self) -> str:
        return f"let {job_name(self.root)} settle"

    def by_hand(self, shell: Shell) -> str:
        return call("sleep", _SECONDS_BY_HAND)

    def perform(self, trial: "ActiveTrial") -> None:
        settle(trial)
