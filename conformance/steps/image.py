"""The step `image`."""

from typing import TYPE_CHECKING, Literal

from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, JobChanges, PodChanges, Pods, pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell
from conformance.spec.workload import UNPULLABLE_IMAGE
from conformance.trial.targets import find_pods, is_running
from conformance.trial.writes import path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

_STRATEGIC_PATCH = "application/strategic-merge-patch+json"


@register("image")
class Image(Action, Model):
    """Before the submit, `break` gives a role an image that cannot be pulled. `restore` mends its pods."""

    of: str = MAIN
    pod: Pods
    do: Literal["break", "restore"]

    @property
    def effects(self) -> Effects:
        if self.do == "restore":
            return Effects(job=self.of, pods=(self.pod,), seconds=3)
        broken = JobChanges(roles={self.pod: PodChanges(container={"image": UNPULLABLE_IMAGE})})
        return Effects(job=self.of, pods=(self.pod,), prepares=broken, before_submit=True, steers=True)

    def words(self) -> str:
        return f"{self.do} the image of {pods_name(self.pod, self.of)}"

    def by_hand(self, shell: Shell) -> str:
        return super().by_hand(shell) if self.do == "restore" else ": job.yaml names an image that does not exist"

    def perform(self, trial: "ActiveTrial") -> None:
        if self.do == "break":
            return  # the job is submitted with it
        with trial.obstacles_ignored():
            pods = find_pods(trial, self.of, self.pod, lambda pod: pod.live)
            for pod in pods:
                patch = {"spec": {"containers": [{"name": pod.container, "image": trial.setup.workload_image}]}}
                trial.api.raw("PATCH", path_to(trial.api, pod.raw), patch, content_type=_STRATEGIC_PATCH)
            trial.require(
                lambda: all(is_running(pod) or not pod.live for pod in pods),
                trial.timing.given,
                "the pod did not start",
            )
