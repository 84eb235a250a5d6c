"""One sentinel job as the watches last showed it, and the changes that a dialect lets us make to it."""

from dataclasses import dataclass

from conformance.judge.tracked import Pod
from conformance.spec import groups, paths
from conformance.spec.dialect import Dialect, Kind, Settings
from conformance.spec.job import TERMINAL, WORKER, Job, Role
from conformance.spec.model import Json
from conformance.spec.plan import POD
from conformance.trial.canary import is_pod_of


@dataclass(frozen=True)
class Switch:
    """A change to a job that can be made and unmade, with the number of pods that the role has either way."""

    role: str
    changes: tuple[tuple[Settings, int], tuple[Settings, int]]


def switches(dialect: Dialect) -> list[Switch]:
    """Suspension first, as fewer operators restrict it than scaling."""
    found = []
    if path := dialect.policy.get("suspend"):
        # Its pods fit no node, so a leader that waits for the workers would never be made.
        waits = "starts-together" in dialect.lacks and not dialect.base_roles and WORKER in dialect.roles
        first = WORKER if waits else next(iter(dialect.layouts))
        path = groups.unmeasured(dialect, Job(roles={first: Role()}))[first].fill(path)
        on, off = ({path: dialect.written("suspend", value)} for value in (True, False))
        found.append(Switch(first, ((on, 0), (off, 1))))
    workers = groups.unmeasured(dialect, Job(roles={WORKER: Role()})).get(WORKER)
    if workers and workers.layout.replicas and "scaling" in dialect.features:
        more, fewer = (workers.fill(dict.fromkeys(workers.layout.replicas, count)) for count in (2, 1))
        found.append(Switch(WORKER, ((more, 2), (fewer, 1))))
    return [each for each in found if all(paths.split_document(path)[0] == paths.JOB for path in each.changes[0][0])]


def kind_of(dialect: Dialect) -> Kind:
    return Kind(apiVersion=dialect.api_version, kind=dialect.kind)


@dataclass(frozen=True)
class SentinelJob:
    dialect: Dialect
    stored: Json
    objects: dict[Kind, list[Json]]  # all in its namespace, kept current by others

    def raw(self) -> Json:
        uid, jobs = self.stored["metadata"]["uid"], self.objects[kind_of(self.dialect)]
        return next((each for each in jobs if each["metadata"]["uid"] == uid), self.stored)

    def version(self) -> str:
        return str(self.raw()["metadata"]["resourceVersion"])

    def states(self) -> frozenset[str]:
        return self.dialect.states_of(self.raw())

    def has_ended(self) -> bool:
        return not self.states().isdisjoint(TERMINAL)

    def pods(self) -> list[Pod]:
        pods = [Pod(each, 0) for each in self.objects[POD] if is_pod_of(each, self.stored)]
        for pod in pods:
            pod.refresh()
        return pods

    def has_followed(self, role: str, count: int) -> bool:
        """An operator that blames the job for the pods that it has just stopped has answered too."""
        return self.has_ended() or sum(pod.present and pod.role == role for pod in self.pods()) == count

    def made(self, kind: Kind) -> dict[str, Json]:
        """Its objects of that kind, by UID."""
        uid = self.stored["metadata"]["uid"]
        return {
            each["metadata"]["uid"]: each
            for each in self.objects[kind]
            if is_pod_of(each, self.stored) or any(o["uid"] == uid for o in each["metadata"].get("ownerReferences", []))
        }
