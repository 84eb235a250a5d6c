"""The step `operator`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from conformance.errors import NeedsHarnessError
from conformance.spec.actions import STOPPING, Effects, OperatorAction, Value, register
from conformance.spec.shell import Shell

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("operator")
class Operator(Value[OperatorAction]):
    """Stop, kill or start the operator; upgrade it to the next version, or roll that back; take its Lease."""

    @property
    def effects(self) -> Effects:
        return Effects(operator=self.root)

    def words(self) -> str:
        own = {"rollback": "roll the operator back", "takeLease": "take the operator's Lease away"}
        return own.get(self.root, f"{self.root} the operator")

    def by_hand(self, shell: Shell) -> str:
        raise NeedsHarnessError("stopping and starting the operator; do that by hand at this point")

    def perform(self, trial: "ActiveTrial") -> None:
        with trial.custom_watches_renewed() if self.root in ("upgrade", "rollback") else nullcontext():
            trial.slot.ask(self.root)
        trial.operator_down = self.root in STOPPING
        trial.poll()
