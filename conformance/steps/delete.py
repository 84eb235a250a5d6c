"""The step `delete`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from conformance.errors import NeedsHarnessError
from conformance.judge.tracked import Tracked
from conformance.kube.rest import resource_path
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, Pods, job_name, objects_name, pods_name
from conformance.spec.model import Model
from conformance.spec.shell import Shell, call
from conformance.trial.targets import find_job, find_objects, find_pods
from conformance.trial.writes import path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("delete")
class Delete(Action, Model):
    """Delete pods, other objects, a job, or its namespace."""

    of: str = MAIN
    pod: Pods | None = None
    object: str | None = None
    """A kind: every object of it that the job owns, or that the case applied."""
    name: str | None = None
    """Only the object of this name."""
    job: str | None = None
    """`main`, or the name that a `submit` step gave."""
    namespace: str | None = None
    """A job, by the same names: the namespace that it is in."""
    propagation: Literal["Background", "Foreground", "Orphan"] = "Background"

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if sum(map(bool, (self.pod, self.object, self.job, self.namespace))) != 1:
            raise ValueError("delete needs exactly one of pod, object and job, or namespace")
        if self.name and not self.object:
            raise ValueError("'name' needs 'object' beside it")
        if self.job and "of" in self.model_fields_set:
            raise ValueError("'job' already names the job; remove 'of'")
        return self

    @property
    def effects(self) -> Effects:
        if self.pod:
            return Effects(job=self.of, pods=(self.pod,), seconds=3)
        if self.namespace:  # early in the run, before other trials' namespaces queue up for deletion
            return Effects(job=self.namespace, seconds=30)
        return Effects(job=self.job, kind=self.object, leaves_objects=bool(self.job), seconds=3)

    def words(self) -> str:
        if self.namespace:
            return f"delete the namespace of {job_name(self.namespace)}"
        if self.job:
            return f"delete {job_name(self.job)} ({self.propagation})"
        return f"delete {pods_name(self.pod, self.of) if self.pod else objects_name(self.object or '', self.name)}"

    def by_hand(self, shell: Shell) -> str:
        if self.namespace:
            raise NeedsHarnessError("deleting the namespace in which the script works")
        shell.require_main(self.job or self.of)
        if self.pod:
            return shell.each_pod(self.of, self.pod, "delete_pod", phases="Pending Running Succeeded Failed")
        if self.job:
            return f'k delete "$job" --wait=false --cascade={self.propagation.lower()}'
        applied = [each["metadata"]["name"] for each in shell.plan.applied if each["kind"] == self.object]
        if applied and not self.name:
            return call("k", "delete", self.object, *applied)
        return call("delete_owned", self.object, self.name or "")

    def perform(self, trial: "ActiveTrial") -> None:
        if self.namespace:
            return self._delete_namespace(trial, find_job(trial, self.namespace))
        api, doomed = trial.api, self._targets(trial)
        for each in doomed:
            api.delete(path_to(api, each.raw), propagationPolicy=self.propagation, preconditions={"uid": each.uid})
        trial.require(
            lambda: not any(each.present for each in doomed), trial.timing.watch, "the watch showed no deletion"
        )

    def _delete_namespace(self, trial: "ActiveTrial", job: Tracked) -> None:
        """The cluster empties namespaces a few at a time, and the wait for its turn is not the operator's."""
        trial.api.delete(resource_path("v1", "namespaces", name=job.raw["metadata"]["namespace"]))
        trial.require(lambda: not job.present, trial.timing.start, "the cluster did not delete the namespace's job")

    def _targets(self, trial: "ActiveTrial") -> Sequence[Tracked]:
        if self.job:
            return [find_job(trial, self.job)]
        if self.pod:
            return find_pods(trial, self.of, self.pod, lambda pod: pod.present)
        return find_objects(trial, self.of, self.object or "", self.name, self.verb)
