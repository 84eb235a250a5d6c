"""`operator`"""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from conformance.spec.actions import Effects, OperatorAction, Value, register

if TYPE_CHECKING:
    from conformance.run.active import ActiveTrial


@register("operator")
class Operator(Value[OperatorAction]):
    """Stop, kill, start or upgrade the operator."""

    @property
    def effects(self) -> Effects:
        return Effects(operator=self.root)

    def words(self) -> str:
        return f"{self.root} the operator"

    def perform(self, trial: "ActiveTrial") -> None:
        with trial.custom_watches_renewed() if self.root == "upgrade" else nullcontext():
            trial.slot.ask(self.root)
        trial.operator_down = self.root in ("stop", "kill")
        trial.poll()
