"""The step `scale`."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from conformance.spec import groups, render
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, MAX_REPLICAS, AnyRoleName, job_name
from conformance.spec.model import Model
from conformance.spec.plan import Plan
from conformance.spec.shell import Shell
from conformance.trial.targets import patch_job

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("scale")
class Scale(Action, Model):
    """Change the replicas of a role."""

    refusable: ClassVar[bool] = True

    of: str = MAIN
    role: AnyRoleName = "worker"
    replicas: int = Field(le=MAX_REPLICAS)

    @property
    def effects(self) -> Effects:
        resizes = (self.role, self.replicas)
        return Effects(job=self.of, pods=(self.role,), resizes=resizes, changes_job=True, is_update=True)

    def words(self) -> str:
        return f"scale the {self.role} role of {job_name(self.of)} to {self.replicas}"

    def lacks(self, plan: Plan) -> Iterator[str]:
        if "scaling" not in plan.dialect.features:
            yield "feature 'scaling'"

    def by_hand(self, shell: Shell) -> str:
        shell.require_main(self.of)
        shell.groups = groups.resized(shell.groups, self.role, self.replicas)
        return shell.patch_job(self.of, partial(render.resize, shell.plan, self.of, self.role, self.replicas))

    def perform(self, trial: "ActiveTrial") -> None:
        patch_job(trial, self.of, partial(render.resize, trial.plan, self.of, self.role, self.replicas))
