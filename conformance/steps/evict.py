"""`evict`"""

from typing import TYPE_CHECKING, Literal

from conformance.cluster import steer
from conformance.cluster.rest import MERGE_PATCH
from conformance.errors import NeedsHarnessError
from conformance.run.targets import find_pods, is_over, is_running
from conformance.run.writes import path_to
from conformance.spec.actions import Action, Effects, register
from conformance.spec.conditions import MAIN, Pods
from conformance.spec.describe import pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell

if TYPE_CHECKING:
    from conformance.run.active import ActiveTrial


@register("evict")
class Evict(Action, Model):
    """Take running pods off their node."""

    of: str = MAIN
    pod: Pods
    by: Literal["api", "pressure", "deadline"] = "api"
    """The Eviction API deletes the pod. Disk pressure and a pod deadline leave it in place, Failed."""

    @property
    def effects(self) -> Effects:
        return Effects(job=self.of, pods=(self.pod,), steers=self.by == "pressure", seconds=3)

    def words(self) -> str:
        means = {"api": "the Eviction API", "pressure": "disk pressure", "deadline": "a pod deadline"}
        return f"evict {pods_name(self.pod, self.of)} by {means[self.by]}"

    def by_hand(self, shell: Shell) -> str:
        if self.by == "pressure":
            raise NeedsHarnessError("disk pressure")
        return shell.each_pod(self.of, self.pod, "evict_pod" if self.by == "api" else "expire_pod")

    def perform(self, trial: "ActiveTrial") -> None:
        api, timing, pods = trial.api, trial.timing, find_pods(trial, self.of, self.pod, is_running)
        for pod in pods:
            path = path_to(api, pod.raw)
            if self.by == "api":
                eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}}
                api.raw("POST", f"{path}/eviction", eviction | {"deleteOptions": {"preconditions": {"uid": pod.uid}}})
            elif self.by == "deadline":
                api.raw("PATCH", path, {"spec": {"activeDeadlineSeconds": 1}}, content_type=MERGE_PATCH)
            else:
                steer.overfill(api, pod.raw, pod.container)
        seconds = {"api": timing.watch, "deadline": timing.pod_deadline, "pressure": timing.disk_pressure}[self.by]
        trial.require(lambda: all(map(is_over, pods)), seconds, "the node did not evict the pod")
