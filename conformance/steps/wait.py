"""`wait`"""

import math
from typing import TYPE_CHECKING, Self

from conformance.spec.actions import Effects, Value, register
from conformance.spec.describe import span
from conformance.spec.model import Duration
from conformance.spec.shell import Shell, call
from conformance.spec.timing import stretch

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
