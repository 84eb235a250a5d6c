"""The garbage collector looks for new kinds only every 30 s; until then, deleting such a job leaves its pods."""

import uuid
from collections.abc import Sequence

from conformance.cluster import local
from conformance.cluster.handle import Cluster
from conformance.cluster.namespaces import ensure_home
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.kube.waiting import until
from conformance.spec.model import Json

_PROBE_SECONDS = 1.5  # the collector backs off from an owner of unknown kind, so a fresh probe is answered sooner


def await_garbage_collection(api: Api, cluster: Cluster, kinds: Sequence[tuple[str, str]]) -> None:
    """Returns once it knows each (apiVersion, kind). Unless it was restarted, it may watch them up to 30 s later."""
    limit = cluster.timing.start
    custom = [(version, kind) for version, kind in kinds if is_custom(version)]
    if not custom:
        return
    if not until(lambda: all(api.resource(*entry) for entry in custom), limit):
        missing = ", ".join(f"{kind} in {version}" for version, kind in custom if not api.resource(version, kind))
        raise InfrastructureError(f"the cluster does not serve {missing}")
    namespace = ensure_home(api, cluster.run_id)
    if cluster.kind == "local":
        local.restart(cluster, local.CONTROLLERS)
    if not until(lambda: _collects(api, namespace, custom), limit):
        names = ", ".join(kind for _, kind in custom)
        reason = local.health(cluster) or "is the controller manager running, and every API service available?"
        raise InfrastructureError(f"the garbage collector still ignores {names} after {limit:g} s: {reason}")


def is_custom(api_version: str) -> bool:
    group = api_version.rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def _collects(api: Api, namespace: str, kinds: Sequence[tuple[str, str]]) -> bool:
    """An object whose owners do not exist is deleted only by a collector that knows all their kinds."""
    owners = [
        {"apiVersion": version, "kind": kind, "name": "absent", "uid": str(uuid.uuid4())} for version, kind in kinds
    ]
    probe = owned_by(api, namespace, owners)
    return until(lambda: api.find(probe) is None, _PROBE_SECONDS, longest_pause=0.1)


def owned_by(api: Api, namespace: str, owners: Sequence[Json]) -> str:
    """The path of a new object that has these owners."""
    maps = resource_path("v1", "configmaps", namespace)
    probe = api.call("POST", maps, {"metadata": {"generateName": "probe-", "ownerReferences": owners}})
    return f"{maps}/{probe['metadata']['name']}"
