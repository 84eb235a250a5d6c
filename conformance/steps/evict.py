"""The step `evict`."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, ClassVar, Literal

from conformance.cluster import disruption
from conformance.errors import NeedsHarnessError
from conformance.judge.tracked import Pod
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, Pods, pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell
from conformance.trial.targets import find_pods, is_over, is_running, own_node
from conformance.trial.writes import path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("evict")
class Evict(Action, Model):
    """Take running pods off their node."""

    refusable: ClassVar[bool] = True  # by a PodDisruptionBudget

    of: str = MAIN
    pod: Pods
    by: Literal["api", "pressure", "deadline", "preemption"] = "api"
    """The Eviction API and the scheduler delete the pod. Disk pressure and a pod deadline leave it in place, Failed."""

    @property
    def effects(self) -> Effects:
        steers, needs_nodes = self.by == "pressure", self.by == "preemption"
        return Effects(job=self.of, pods=(self.pod,), steers=steers, needs_nodes=needs_nodes, seconds=3)

    def words(self) -> str:
        means = {"api": "the Eviction API", "pressure": "disk pressure", "deadline": "a pod deadline"}
        return f"evict {pods_name(self.pod, self.of)} by {means.get(self.by, self.by)}"

    def by_hand(self, shell: Shell) -> str:
        if self.by in ("pressure", "preemption"):
            raise NeedsHarnessError("disk pressure" if self.by == "pressure" else "nodes of its own")
        return shell.each_pod(self.of, self.pod, "evict_pod" if self.by == "api" else "expire_pod")

    def perform(self, trial: "ActiveTrial") -> None:
        api, timing, pods = trial.api, trial.timing, find_pods(trial, self.of, self.pod, is_running)
        with ExitStack() as preemptors:
            for pod in pods:
                if self.by == "api":
                    disruption.evict(api, pod.raw)
                elif self.by == "deadline":
                    patch = {"spec": {"activeDeadlineSeconds": 1}}
                    api.raw("PATCH", path_to(api, pod.raw), patch, content_type=MERGE_PATCH)
                elif self.by == "preemption":
                    preemptors.callback(api.delete, _send_preemptor(trial, pod))
                else:
                    disruption.overfill(api, pod.raw, pod.container)
            seconds = {"deadline": timing.pod_deadline, "pressure": timing.disk_pressure}.get(self.by, timing.watch)
            trial.require(lambda: all(map(is_over, pods)), seconds, "the cluster did not evict the pod")


def _send_preemptor(trial: "ActiveTrial", victim: Pod) -> str:
    """In another namespace, or it would be taken for a pod of the job."""
    assert trial.plan.own_nodes
    slots, image = trial.plan.own_nodes.slots, trial.setup.workload_image
    pod = disruption.preemptor(trial.namespace, own_node(trial, victim), slots, image)
    return path_to(trial.api, trial.api.call("POST", resource_path("v1", "pods", "default"), pod))
