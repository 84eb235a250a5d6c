"""The step `fault`."""

from typing import TYPE_CHECKING, Self

from conformance.errors import NeedsHarnessError
from conformance.spec import actions
from conformance.spec.actions import Action, Effects, register
from conformance.spec.plan import POD
from conformance.spec.shell import Shell
from conformance.spec.timing import stretch

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("fault")
class Fault(Action, actions.Fault):
    """Hits only the case's own namespace, except that `cutWatch` ends the operator's whole watch."""

    @property
    def effects(self) -> Effects:
        return Effects(fault=self)

    def words(self) -> str:
        if self.reject:
            return f"reject the operator's {self.reject} of {self.resource} with {self.status}"
        if self.lose_reply:
            return f"lose the reply to the operator's {self.lose_reply} of {self.resource}"
        return f"{'cut' if self.cut_watch else 'delay'} the operator's watch of {self.resource}"

    def stretched(self, factor: float) -> Self:
        return stretch(self, factor, "delay_watch")

    def by_hand(self, shell: Shell) -> str:
        raise NeedsHarnessError("an API fault, which takes a proxy in front of the operator")

    def perform(self, trial: "ActiveTrial") -> None:
        dialect, proxy = trial.plan.dialect, trial.setup.operator.proxy
        assert proxy, "a plan with faults is unsupported without the proxy"
        name, slash, subresource = self.resource.partition("/")
        if kind := {"job": dialect, "child": next(iter(dialect.owners), POD)}.get(name):
            name = trial.api.path_of(kind.api_version, kind.kind).rpartition("/")[2]
        trial.fault_steps.append(trial.recorder.referee.position)
        # Repeated refusals are meant to outlast the passes that follow from the first, which a lag puts off.
        lasts = trial.recorder.referee.clock.allowance if self.reject and self.times > 1 else 0
        proxy.arm(trial.namespace, self, name + slash + subresource, lasts)
