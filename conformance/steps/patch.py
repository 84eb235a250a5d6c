"""The step `patch`."""

import json
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import model_validator

from conformance.errors import NeedsHarnessError
from conformance.kube.rest import MERGE_PATCH
from conformance.spec import groups, paths, render, support
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, JobChanges, job_name, objects_name, with_timers_stretched
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.shell import Shell, call
from conformance.trial.targets import find_objects, patch_job
from conformance.trial.writes import path_to, write_whole

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("patch")
class Patch(Action, JobChanges):
    """Change a job, or other objects."""

    refusable: ClassVar[bool] = True

    of: str = MAIN
    object: str | None = None
    """In place of the job: every object of this kind that the job owns, or that the case applied."""
    name: str | None = None
    """Only the object of this name."""
    merge: Json = {}
    """A JSON merge patch for the object. One of `status` alone goes to that subresource."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        of_job = bool(self.policy.to_json() or self.roles or self.fields or self.labels or self.annotations)
        if (self.object or self.name or self.merge) and (of_job or not (self.object and self.merge)):
            raise ValueError("a patch of another object needs 'object' and 'merge', and no policy, roles or fields")
        if not (of_job or self.object):
            raise ValueError("a patch needs policy, roles or fields, or labels or annotations")
        return self

    @property
    def effects(self) -> Effects:
        if self.object:
            return Effects(kind=self.object, is_update=True)
        return Effects(job=self.of, pods=tuple(self.roles), sets=self, changes_job=True, is_update=True)

    def words(self) -> str:
        if self.object:
            return f"patch {objects_name(self.object, self.name)}"
        parts = [*self.policy.to_json(), *self.roles, *(key for key in ("labels", "annotations") if getattr(self, key))]
        return f"patch {job_name(self.of)}'s " + ", ".join(parts or ["fields"])

    def lacks(self, plan: Plan) -> Iterator[str]:
        yield from support.missing_policy(plan.dialect, self.policy)
        for group in (each for name in self.roles for each in groups.select(plan.groups(self.of), name)[0]):
            if paths.split_document(group.layout.patch or group.layout.template)[0] != paths.JOB:
                yield "pod template in the job itself"

    def stretched(self, factor: float) -> Self:
        return with_timers_stretched(self, factor)

    def by_hand(self, shell: Shell) -> str:
        if not self.object:
            return shell.patch_job(self.of, partial(render.change, shell.plan, self.of, self))
        if not self.name:
            raise NeedsHarnessError("a patch of objects that it does not name")
        flags = ["--type=merge", *(["--subresource=status"] if self._is_of_status else [])]
        return call("k", "patch", self.object, self.name, *flags, "--patch", json.dumps(self.merge))

    @property
    def _is_of_status(self) -> bool:
        return self.merge.keys() == {"status"}

    def perform(self, trial: "ActiveTrial") -> None:
        if not self.object:
            return patch_job(trial, self.of, partial(render.change, trial.plan, self.of, self))
        for each in find_objects(trial, self.of, self.object, self.name, self.verb):
            path = path_to(trial.api, each.raw) + ("/status" if self._is_of_status else "")
            send = partial(trial.api.call, "PATCH", path, self.merge, content_type=MERGE_PATCH)
            trial.await_version(write_whole(send, paths.merged(each.raw, self.merge), self.merge))
