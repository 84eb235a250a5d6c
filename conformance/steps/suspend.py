"""The steps `suspend` and `resume`."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from conformance.spec import render, support
from conformance.spec.actions import Effects, Value, register
from conformance.spec.dialect import Settings
from conformance.spec.groups import Documents
from conformance.spec.job import JobChanges, Policy, job_name
from conformance.spec.plan import Plan
from conformance.spec.shell import Shell
from conformance.trial.targets import patch_job

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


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

    def by_hand(self, shell: Shell) -> str:
        return shell.patch_job(self.root, self._edit(shell.plan))

    def perform(self, trial: "ActiveTrial") -> None:
        patch_job(trial, self.root, self._edit(trial.plan))

    def _edit(self, plan: Plan) -> Callable[[Documents], Settings]:
        return partial(render.change, plan, self.root, JobChanges(policy=Policy(suspend=self.suspends)))


@register("resume")
class Resume(Suspend):
    """Resume this job."""

    suspends: ClassVar[bool] = False
