"""The step `queue`."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pydantic import Field

from conformance import bundled
from conformance.cluster.disruption import slot_of
from conformance.errors import NeedsHarnessError
from conformance.spec import paths
from conformance.spec.actions import Action, Effects, register
from conformance.spec.job import MAIN, JobChanges
from conformance.spec.model import Json, Model, load
from conformance.spec.paths import substitute
from conformance.spec.shell import Shell
from conformance.trial.writes import apply_within, path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

NAME = "training"


class QueueFile(Model):
    """The objects of a queue, and how to read them. See fixtures/queue.yaml."""

    neighbour: str
    needs: str
    job_labels: dict[str, str]
    ample: dict[str, str]
    quota: Json
    admitting: Json
    evicting: Json
    active_condition: str
    flavor: Json
    queue: Json
    local_queue: Json


@cache
def queue_file() -> QueueFile:
    return load(QueueFile, bundled.FIXTURES / "queue.yaml")


@register("queue")
class Queue(Action, Model):
    """Make, or change, a Kueue queue of the trial's own, named `training`. Every job of the case is sent to it."""

    fits: int = Field(ge=0, le=100)
    """Its quota, in jobs of the size of the case's own. A job of higher priority preempts."""
    flavor: Json = {}
    """The spec of its ResourceFlavor, such as nodeLabels and tolerations."""
    evicts: bool = False
    """It also takes the quota back from the jobs that have it, and admits none."""

    @property
    def effects(self) -> Effects:
        sent = JobChanges(labels=substitute(queue_file().job_labels, {"name": NAME}))
        return Effects(applies=self._objects(NAME, 0), prepares=sent, leaves_objects=True)

    def words(self) -> str:
        return "the queue evicts its jobs" if self.evicts else f"the queue has room for {self.fits} job(s)"

    def by_hand(self, shell: Shell) -> str:
        raise NeedsHarnessError("a queue, which is cluster-wide and would outlive the script")

    def perform(self, trial: "ActiveTrial") -> None:
        api, wide, file = trial.api, trial.cluster_wide, queue_file()
        if not api.resource(version := file.queue["apiVersion"], file.queue["kind"]):
            trial.give_up(f"the cluster does not serve {version}, which takes {file.needs}", untestable=True)
        size = sum(each.replicas for each in trial.plan.groups(MAIN).values())
        # One pod short of a further job, so a job that is let in only in part would show.
        pods = (self.fits + 1) * size - 1
        slots = [slot_of(trial.namespace)] if trial.plan.own_nodes else []
        objects = self._objects(wide.names[file.flavor["kind"], NAME], pods, slots)
        _, queue, _ = (apply_within(api, trial.namespace, wide.named(each)) for each in objects)

        def is_taken_up() -> bool:
            active = paths.read(api.get(path_to(api, queue)), file.active_condition) or {}
            wanted = (str(not self.evicts), queue["metadata"]["generation"])
            return (active.get("status"), active.get("observedGeneration")) == wanted

        trial.require_of_cluster(is_taken_up, trial.timing.given, "the queue did not come into force")

    def _objects(self, flavor: str, pods: int, slots: Sequence[str] = ()) -> tuple[Json, ...]:
        file = queue_file()
        amounts = file.ample | dict.fromkeys(slots, "1000") | {"pods": str(pods)}
        quotas = [substitute(file.quota, {"resource": name, "amount": amount}) for name, amount in amounts.items()]
        values = {"name": NAME, "flavor": flavor, "resources": [*amounts], "quotas": quotas}
        own_flavor, queue, local_queue = substitute([file.flavor, file.queue, file.local_queue], values)
        own_flavor["spec"] |= self.flavor
        for path, value in (file.evicting if self.evicts else file.admitting).items():
            paths.write(queue, path, value)
        return own_flavor, queue, local_queue
