"""The steps `touch` and `reapply`, which write to a job and leave its spec as it is."""

import uuid
from typing import TYPE_CHECKING

from conformance.spec import paths
from conformance.spec.actions import Effects, Value, register
from conformance.spec.dialect import Settings
from conformance.spec.groups import Documents
from conformance.spec.job import job_name
from conformance.spec.shell import Shell
from conformance.spec.workload import DOMAIN
from conformance.trial.targets import find_job, patch_job
from conformance.trial.writes import apply_within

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


@register("reapply")
class Reapply(Value[str]):
    """Send this job's manifest again by server-side apply."""

    @property
    def effects(self) -> Effects:
        return Effects(job=self.root, changes_job=True, is_update=True)

    def words(self) -> str:
        return f"reapply {job_name(self.root)}"

    def by_hand(self, shell: Shell) -> str:
        shell.require_main(self.root)
        return "k apply --server-side --force-conflicts --filename job.yaml"

    def perform(self, trial: "ActiveTrial") -> None:
        metadata = find_job(trial, self.root).raw["metadata"]
        again = paths.merged(trial.manifests[self.root], {"metadata": {"name": metadata["name"]}})
        trial.await_version(apply_within(trial.api, metadata["namespace"], again))
