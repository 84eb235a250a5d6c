"""The step `node`."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal

from conformance.cluster.disruption import UNREACHABLE, evict
from conformance.errors import InfrastructureError, NeedsHarnessError
from conformance.judge.tracked import Pod
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, Pods, pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell
from conformance.trial.targets import find_pods, own_node

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("node")
class Node(Action, Model):
    """Lose, drain or restore the node under a pod. The trial gets nodes of its own for this."""

    refusable: ClassVar[bool] = True  # a drain, by a PodDisruptionBudget

    of: str = MAIN
    pod: Pods
    do: Literal["lose", "drain", "restore"]
    """`restore` brings back, and uncordons, every node that this replica has been on."""

    @property
    def effects(self) -> Effects:
        return Effects(job=self.of, pods=(self.pod,), needs_nodes=True, seconds=10 if self.do == "lose" else 3)

    def words(self) -> str:
        return f"{self.do} the node under {pods_name(self.pod, self.of)}"

    def by_hand(self, shell: Shell) -> str:
        raise NeedsHarnessError("nodes of its own")

    def perform(self, trial: "ActiveTrial") -> None:
        {"lose": self._lose, "drain": self._drain, "restore": self._restore}[self.do](trial)

    def _nodes(self, trial: "ActiveTrial") -> set[str]:
        pods = find_pods(trial, self.of, self.pod, lambda pod: pod.present and bool(pod.node))
        return {own_node(trial, pod) for pod in pods}

    def _lose(self, trial: "ActiveTrial") -> None:
        pool, names = trial.setup.nodes, self._nodes(trial)
        for name in names:
            pool.lose(name)
        trial.require_of_cluster(
            lambda: all(map(pool.is_unreachable, names)), trial.timing.node_change, "the lost node was not noticed"
        )
        live = [pod for pod in _pods_on(trial, names) if pod.live and not _outstays_loss(pod)]
        trial.require(lambda: not any(pod.live for pod in live), trial.timing.node_change, "its pods were not evicted")

    def _drain(self, trial: "ActiveTrial") -> None:
        for name in (names := self._nodes(trial)):
            trial.setup.nodes.cordon(name)
        for pod in (pods := _pods_on(trial, names)):  # finished ones too, as kubectl does
            evict(trial.api, pod.raw)
        trial.require(lambda: not any(pod.present for pod in pods), trial.timing.watch, "the watch showed no eviction")

    def _restore(self, trial: "ActiveTrial") -> None:
        names = {own_node(trial, pod) for pod in trial.pods(self.of, self.pod) if pod.node}
        if not names:
            raise InfrastructureError(f"{pods_name(self.pod, self.of)} has been on no node")
        pool = trial.setup.nodes
        for name in names:
            pool.restore(name)
        for name in names:
            trial.require_of_cluster(partial(pool.is_usable, name), trial.timing.node_change, "the node was not back")


def _pods_on(trial: "ActiveTrial", nodes: set[str]) -> list[Pod]:
    return [pod for pod in trial.recorder.look(trial.observed.all_pods) if pod.present and pod.node in nodes]


def _outstays_loss(pod: Pod) -> bool:
    """Kubernetes goes by the first toleration that fits."""
    fitting = (each for each in pod.raw["spec"].get("tolerations", []) if each.get("key", UNREACHABLE) == UNREACHABLE)
    return next((each.get("tolerationSeconds") != 0 for each in fitting if each.get("effect") != "NoSchedule"), False)
