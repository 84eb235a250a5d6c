"""The step `queue`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from conformance.cluster.disruption import slot_of
from conformance.errors import NeedsHarnessError
from conformance.spec import paths
from conformance.spec.actions import Action, Effects, register
from conformance.spec.conditions import MAIN
from conformance.spec.job import JobChanges
from conformance.spec.model import Json, Model
from conformance.spec.shell import Shell
from conformance.trial.writes import apply_within, path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

NAME = "training"
_API = "kueue.x-k8s.io/v1beta2"
# Kueue admits no pod that asks for a resource which the queue does not list.
_AMPLE = {"cpu": "1000", "memory": "4Ti", "ephemeral-storage": "4Ti"}


@register("queue")
class Queue(Action, Model):
    """Make, or change, a Kueue queue of the trial's own, named `training`. Every job of the case is sent to it."""

    fits: int = Field(ge=0, le=100)
    """Its quota, in jobs of the size of the case's own. A job of higher priority preempts."""
    flavor: Json = {}
    """The spec of its ResourceFlavor, such as nodeLabels and tolerations."""
    evicts: bool = False
    """It also takes the quota back from the jobs that have it, and admits none."""

    @property
    def effects(self) -> Effects:
        sent = JobChanges(labels={"kueue.x-k8s.io/queue-name": NAME})
        return Effects(applies=self._objects(NAME, 0), prepares=sent, leaves_objects=True)

    def words(self) -> str:
        return "the queue evicts its jobs" if self.evicts else f"the queue has room for {self.fits} job(s)"

    def by_hand(self, shell: Shell) -> str:
        raise NeedsHarnessError("a queue, which is cluster-wide and would outlive the script")

    def perform(self, trial: "ActiveTrial") -> None:
        api, wide = trial.api, trial.cluster_wide
        if not api.resource(_API, "ClusterQueue"):
            trial.give_up(
                f"the cluster does not serve {_API}, which takes --with kueue, v0.15 or later", untestable=True
            )
        size = sum(each.replicas for each in trial.plan.groups(MAIN).values())
        # One pod short of a further job, so a job that is let in only in part would show.
        pods = (self.fits + 1) * size - 1
        slots = [slot_of(trial.namespace)] if trial.plan.own_nodes else []
        objects = self._objects(wide.names["ResourceFlavor", NAME], pods, slots)
        _, queue, _ = (apply_within(api, trial.namespace, wide.named(each)) for each in objects)

        def is_taken_up() -> bool:
            active = paths.read(api.get(path_to(api, queue)), "status.conditions[type=Active]") or {}
            wanted = (str(not self.evicts), queue["metadata"]["generation"])
            return (active.get("status"), active.get("observedGeneration")) == wanted

        trial.require_of_cluster(is_taken_up, trial.timing.given, "Kueue did not take up the queue")

    def _objects(self, flavor: str, pods: int, slots: Sequence[str] = ()) -> tuple[Json, ...]:
        quotas = _AMPLE | dict.fromkeys(slots, "1000") | {"pods": str(pods)}
        resources = [{"name": name, "nominalQuota": amount} for name, amount in quotas.items()]
        specs = {
            "ResourceFlavor": {"tolerations": []} | self.flavor,  # applying an empty spec over another is refused
            "ClusterQueue": {
                "namespaceSelector": {},
                "preemption": {"withinClusterQueue": "LowerPriority"},
                "stopPolicy": "HoldAndDrain" if self.evicts else "None",
                "resourceGroups": [
                    {"coveredResources": [*quotas], "flavors": [{"name": flavor, "resources": resources}]}
                ],
            },
            "LocalQueue": {"clusterQueue": NAME},
        }
        return tuple(
            {"apiVersion": _API, "kind": kind, "metadata": {"name": NAME}, "spec": specs[kind]} for kind in specs
        )
