"""Removing what a killed run left: only what is ours, and only when that run is dead."""

from collections import defaultdict
from datetime import datetime
from email.utils import parsedate_to_datetime

from conformance.cluster.kept import end_kept_clusters
from conformance.cluster.kind import delete_cluster
from conformance.cluster.model import Say
from conformance.cluster.namespaces import KEPT_LABEL, NAMESPACES, release_run_namespaces
from conformance.cluster.start import reach
from conformance.cluster.workspace import workspaces
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec.model import Json
from conformance.spec.workload import RUN_LABEL

SILENT_SECONDS = 180  # a run not heard for this long is dead
LEAVE_SECONDS = 60  # for a namespace to go
# Webhooks first: one whose server is gone can block every other deletion.
# Never CRDs, since deleting one deletes everybody's objects of that kind.
_CLUSTER_WIDE = (
    resource_path("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations"),
    resource_path("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations"),
    resource_path("rbac.authorization.k8s.io/v1", "clusterrolebindings"),
    resource_path("rbac.authorization.k8s.io/v1", "clusterroles"),
    resource_path("scheduling.k8s.io/v1", "priorityclasses"),
    NAMESPACES,
)


def cleanup(options: ClusterOptions, say: Say) -> list[str]:
    """Returns what was removed, and says what was left and why. Raises, at the end, if something would not go."""
    dead = [space for space in workspaces() if not space.live]
    removed = end_kept_clusters(say)
    problems: list[str] = []
    if options.context:  # first, while the folders still prove which runs are dead
        api, _ = reach(options)
        for run_id, objects in _dead_runs(api, {space.notes.get("run") for space in dead}, say).items():
            _remove_run(api, run_id, objects, removed, problems)
    for space in dead:
        try:
            if space.notes.get("delete_kind") and delete_cluster(space):
                removed.append(f"kind cluster {space.notes['kind']}")
            space.remove()
            removed.append(f"folder {space.path}")
        except InfrastructureError as error:
            problems.append(str(error))
    if problems:
        for thing in removed:
            say(f"Removed {thing}")
        raise InfrastructureError("not everything could be removed:\n" + "\n".join(problems))
    return removed


def _dead_runs(api: Api, known_dead: set[str | None], say: Say) -> dict[str, list[tuple[str, Json]]]:
    runs: dict[str, list[tuple[str, Json]]] = defaultdict(list)
    for path in _CLUSTER_WIDE:
        try:
            for entry in api.get(path, labelSelector=RUN_LABEL)["items"]:
                runs[entry["metadata"]["labels"][RUN_LABEL]].append((path, entry["metadata"]))
        except ApiError as error:
            if error.status != 403 or path == NAMESPACES:
                raise
            say(f"Not allowed to look for {path.rpartition('/')[2]}")
    # The API server's clock on both sides, since the run may be on another machine.
    reply = api.open("GET", "/version")
    reply.drain_conn()
    now = parsedate_to_datetime(reply.headers["Date"])
    live = {space.notes.get("run") for space in workspaces() if space.live}
    for run_id, objects in list(runs.items()):
        silence = (now - max(_last_written(metadata) for _, metadata in objects)).total_seconds()
        has_left = all("deletionTimestamp" in each or KEPT_LABEL in each["labels"] for _, each in objects)
        if run_id in live or not (run_id in known_dead or has_left or silence >= SILENT_SECONDS):
            say(f"Left run {run_id} alone: it was active {silence:.0f} s ago")
            del runs[run_id]
    return runs


def _last_written(metadata: Json) -> datetime:
    writes = [entry["time"] for entry in metadata.get("managedFields", []) if "time" in entry]
    return datetime.fromisoformat(max([metadata["creationTimestamp"], *writes]))


def _remove_run(
    api: Api, run_id: str, objects: list[tuple[str, Json]], removed: list[str], problems: list[str]
) -> None:
    for path, metadata in objects:
        api.delete(f"{path}/{metadata['name']}", preconditions={"uid": metadata["uid"]})
    until(lambda: not release_run_namespaces(api, run_id), LEAVE_SECONDS)
    for name, reason in release_run_namespaces(api, run_id).items():
        problems.append(f"namespace {name}: {reason or 'still being deleted'}")
    removed += [
        f"{path.rpartition('/')[2]}/{metadata['name']}"
        for path, metadata in objects
        if api.find(f"{path}/{metadata['name']}") is None
    ]
