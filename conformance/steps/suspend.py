"""`suspend`"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from conformance.run.jobs import patch_job
from conformance.spec import render, support
from conformance.spec.actions import Effects, Value, register
from conformance.spec.describe import job_name
from conformance.spec.job import JobChanges, Policy
from conformance.spec.plan import Plan

if TYPE_CHECKING:
    from conformance.run.active import ActiveTrial


@register("suspend")
class Suspend(Value[str]):
    """Suspend this job."""

    suspends: ClassVar[bool] = True

    @property
    def effects(self) -> Effects:
        return Effects(job=self.root, changes_job=True, seconds=3 if self.suspends else 1)

    def words(self) -> str:
        return f"{self.verb} {job_name(self.root)}"

    def lacks(self, plan: Plan) -> Iterator[str]:
        return support.missing_policy(plan.dialect, Policy(suspend=True))

    def perform(self, trial: "ActiveTrial") -> None:
        changes = JobChanges(policy=Policy(suspend=self.suspends))
        patch_job(trial, self.root, partial(render.change, trial.plan, self.root, changes))
