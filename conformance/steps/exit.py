"""The step `exit`."""

from functools import partial
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from conformance.cluster import disruption
from conformance.errors import InfrastructureError, NeedsHarnessError
from conformance.judge.observed import Observed
from conformance.judge.tracked import Pod
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, JobChanges, PodChanges, Pods, pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell
from conformance.spec.workload import MEMORY_LIMIT
from conformance.trial.targets import find_pods, is_over, is_running

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

KILLED = 137
_MEMORY = {"memory": MEMORY_LIMIT}
_LIMITED = PodChanges(container={"resources": {"requests": _MEMORY, "limits": _MEMORY}})


@register("exit")
class Exit(Action, Model):
    """Tell a container to end with this code."""

    of: str = MAIN
    pod: Pods
    container: str | None = None
    """A sidecar or an init container, in place of the main one."""
    code: int = Field(KILLED, ge=0, le=255)
    by: Literal["oom"] | None = None
    """In place of a code: the container gets a memory limit, and the kernel kills it for going over it."""
    unless_finished: bool = False
    """Do nothing if the job ends first, as it may where APIs differ in how they count attempts."""

    @model_validator(mode="after")
    def _one_end(self) -> Self:
        if ("code" in self.model_fields_set) == bool(self.by):
            raise ValueError("'code' is missing; add it" if not self.by else "give only one of 'code' and 'by'")
        if self.by and self.container:
            raise ValueError("only the main container can be killed for memory")
        return self

    @property
    def effects(self) -> Effects:
        return Effects(
            job=self.of,
            pods=(self.pod,),
            steers=True,
            container=self.container,
            prepares=JobChanges(roles={self.pod: _LIMITED}) if self.by else None,
            seconds=3,
        )

    def words(self) -> str:
        pods = pods_name(self.pod, self.of)
        who = f"container '{self.container}' of {pods}" if self.container else pods
        return f"{who} is killed for memory" if self.by else f"{who} exits with {self.code}"

    def by_hand(self, shell: Shell) -> str:
        if self.unless_finished or shell.plan.followers(self.of):
            raise NeedsHarnessError("an exit that depends on the rest of the job")
        phases = "Pending Running" if self.container else "Running"
        return shell.each_pod(
            self.of, self.pod, "end_container", self.container or "", self.by or self.code, phases=phases
        )

    def perform(self, trial: "ActiveTrial") -> None:
        self._tell(trial)
        followers = [] if self.code else trial.plan.followers(self.of)
        if trial.recorder.look(lambda: bool(followers) and self._named_roles_have_succeeded(trial.observed)):
            for group in followers:  # they end too, as they would once the training is over
                Exit(of=self.of, pod=group.key, code=0, unlessFinished=True)._tell(trial)

    def _named_roles_have_succeeded(self, observed: Observed) -> bool:
        named = [each.key for each in observed.groups[self.of].values() if each.role]
        ended = [pod for pod in observed.pods(self.of) if pod.state().get("terminated", {}).get("exitCode") == 0]
        return all(observed.covers(self.of, key, ended) for key in named)

    def _tell(self, trial: "ActiveTrial") -> None:
        def is_moot() -> bool:
            return self.unless_finished and "Unfinished" not in trial.observed.states(self.of)

        told, code = [], self.code
        for pod in find_pods(trial, self.of, self.pod, partial(is_running, container=self.container), is_moot):
            container = self.container or pod.container
            told.append((pod, container, _restarts(pod, container)))
            try:
                disruption.tell_exit(trial.api, pod.raw, container, self.by or code)
            except InfrastructureError:
                # The end of an earlier pod, or of the job, may have made the operator remove this one.
                is_excused = len(told) > 1 or self.unless_finished
                if not (is_excused and trial.pause(partial(is_over, pod), trial.timing.pod_removal)):
                    raise
        trial.require(
            lambda: all(_restarts(pod, name) > before or _has_exited(pod, name, code) for pod, name, before in told),
            trial.timing.given,
            "the node did not report the exit",
        )


def _restarts(pod: Pod, container: str) -> int:
    return int(pod.statuses.get(container, {}).get("restartCount", 0))


def _has_exited(pod: Pod, container: str, code: int) -> bool:
    """A kubelet reports the container's end a moment before the pod's."""
    is_init = any(each["name"] == container for each in pod.raw["spec"].get("initContainers", []))
    goes_on = pod.will_restart(code, container) or (code == 0 if is_init else pod.running_containers)
    return not is_running(pod, container) if goes_on else not pod.live
