"""`touch`"""

import uuid
from typing import TYPE_CHECKING

from conformance.spec.actions import Effects, Value, register
from conformance.spec.describe import job_name
from conformance.spec.dialect import Settings
from conformance.spec.documents import Documents
from conformance.spec.shell import Shell
from conformance.spec.workload import DOMAIN
from conformance.trial.jobs import patch_job

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


@register("touch")
class Touch(Value[str]):
    """Annotate this job, which wakes its operator."""

    @property
    def effects(self) -> Effects:
        return Effects(job=self.root, changes_job=True)

    def words(self) -> str:
        return f"touch {job_name(self.root)}"

    def by_hand(self, shell: Shell) -> str:
        shell.require_main(self.root)
        return f'k annotate "$job" --overwrite {DOMAIN}/touched="$(date +%s)"'

    def perform(self, trial: "ActiveTrial") -> None:
        patch_job(trial, self.root, _annotate)


def _annotate(documents: Documents) -> Settings:
    documents.write({f'metadata.annotations["{DOMAIN}/touched"]': uuid.uuid4().hex})
    return {}
