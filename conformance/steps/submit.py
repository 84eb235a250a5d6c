"""`submit`"""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import Field

from conformance.cluster.rest import ApiError
from conformance.run.jobs import await_stored
from conformance.run.writes import create_job, is_refusal
from conformance.spec import manifest
from conformance.spec.actions import Action, Effects, register
from conformance.spec.conditions import MAIN
from conformance.spec.describe import job_name
from conformance.spec.job import Job, with_timers_stretched
from conformance.spec.model import Json, Model
from conformance.spec.render import Rendered
from conformance.spec.shell import Shell

if TYPE_CHECKING:
    from conformance.run.active import ActiveTrial


@register("submit")
class Submit(Action, Model):
    """Create a job. Unless a step submits `main`, it is created first."""

    shorthand: ClassVar[str] = "as"
    refusable: ClassVar[bool] = True

    as_: str = Field(MAIN, alias="as")
    """The name by which later steps speak of this job."""
    job: Job | None = None
    """The case's own job, if left out."""
    other_namespace: bool = False

    @property
    def effects(self) -> Effects:
        return Effects(job=self.as_, submits=True, new_job=self.job)

    def words(self) -> str:
        return f"submit {job_name(self.as_)}"

    def stretched(self, factor: float) -> Self:
        return self.model_copy(update={"job": with_timers_stretched(self.job, factor)}) if self.job else self

    def by_hand(self, shell: Shell) -> str:
        shell.require_main(self.as_)
        return shell.submit()

    def perform(self, trial: "ActiveTrial") -> None:
        namespace = trial.namespace + ("-other" if self.other_namespace else "")
        trial.enter(namespace)
        rendered = trial.render(self.as_)
        if trial.plan.users_job:
            rendered = _without_unserved(trial, rendered)
        trial.manifests[self.as_] = rendered.job
        fields: Json = {"job": self.as_, "manifests": [*rendered.supporting, rendered.job]}
        fields |= {"changes": rendered.changes} if rendered.changes else {}
        sent = time.monotonic()
        try:
            stored = create_job(trial.api, namespace, rendered, trial.timing)
        except ApiError as error:
            if is_refusal(error):
                trial.recorder.add("submitted", **fields, rejected=error.detail)
            raise
        trial.recorder.add("submitted", **fields, uid=stored["metadata"]["uid"])
        if self.as_ == MAIN:
            trial.submitted_at = sent
        await_stored(trial, stored, rendered.asked)


def _without_unserved(trial: "ActiveTrial", rendered: Rendered) -> Rendered:
    unserved = [each for each in rendered.supporting if not trial.api.resource(each["apiVersion"], each["kind"])]
    notes = [f"left out {each['kind']} {manifest.name_of(each)}: the cluster does not serve it" for each in unserved]
    served = [each for each in rendered.supporting if each not in unserved]
    return replace(rendered, supporting=served, changes=rendered.changes + notes)
