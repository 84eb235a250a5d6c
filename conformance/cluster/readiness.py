"""Whether the control plane works, so that the operator is not blamed when it does not."""

import threading
import time
import uuid
from collections.abc import Sequence

from conformance.cluster import local
from conformance.cluster.model import Cluster
from conformance.cluster.namespaces import ensure_home
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import require, until
from conformance.spec.model import Json
from conformance.spec.timing import Timing

_ANSWER_SECONDS = 5
_PROBE_SECONDS = 1.5  # the collector backs off from an owner of unknown kind, so a fresh probe is answered sooner


class Readiness:
    """Notices a control plane that still runs but has stopped working."""

    def __init__(self, api: Api, timing: Timing) -> None:
        self._api, self._timing = api, timing
        self._failing_since: float | None = None
        self._closed = threading.Event()
        self.trouble: str | None = None
        threading.Thread(target=self._keep_probing, daemon=True, name="readiness").start()

    def close(self) -> None:
        self._closed.set()

    def await_answer(self) -> str | None:
        """Waits until the control plane works and returns None, or returns its trouble."""
        while not (self.probe() or self.trouble or self._closed.wait(self._timing.probe)):
            pass
        return self.trouble

    def probe(self) -> bool:
        asked = time.monotonic()
        if (complaint := self._complaint()) is None:
            self._failing_since = None
            return True
        since = self._failing_since
        if since is None:  # one failure proves nothing: this process may have been suspended meanwhile
            self._failing_since = asked
        elif asked - since >= self._timing.frozen_control_plane:
            self.trouble = f"the control plane has stopped working: for {asked - since:.0f}s, {complaint}"
        return False

    def _keep_probing(self) -> None:
        while not (self._closed.wait(self._timing.probe) or self.trouble):
            self.probe()

    def _complaint(self) -> str | None:
        try:
            self._api.open("GET", "/readyz", read_seconds=_ANSWER_SECONDS).drain_conn()
        except ApiError as error:
            if error.status == 0:
                return "the API server has not answered"
            if "[-]etcd" in error.detail:  # a refusal, or another check that fails, need not stop a trial
                return "etcd has not answered the API server"
        return None


def await_garbage_collection(api: Api, cluster: Cluster, kinds: Sequence[tuple[str, str]]) -> None:
    """Waits until the garbage collector knows each (apiVersion, kind), or deleting such a job would leave its pods.

    It looks for new kinds only every 30 s. Unless it was restarted, it may watch them up to 30 s later still.
    """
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
    failure = f"the garbage collector did not come to know {', '.join(kind for _, kind in custom)}"
    advice = "is the controller manager running, and every API service available?"
    require(lambda: _collects(api, namespace, custom), limit, failure, lambda: local.health(cluster) or advice)


def is_custom(api_version: str) -> bool:
    group = api_version.rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def _collects(api: Api, namespace: str, kinds: Sequence[tuple[str, str]]) -> bool:
    """Creates an object whose owners do not exist, which only a collector that knows all their kinds deletes."""
    owners = [
        {"apiVersion": version, "kind": kind, "name": "absent", "uid": str(uuid.uuid4())} for version, kind in kinds
    ]
    probe = owned_by(api, namespace, owners)
    return until(lambda: api.find(probe) is None, _PROBE_SECONDS, longest_pause=0.1)


def owned_by(api: Api, namespace: str, owners: Sequence[Json]) -> str:
    """Creates an object that has these owners, and returns its path."""
    maps = resource_path("v1", "configmaps", namespace)
    probe = api.call("POST", maps, {"metadata": {"generateName": "probe-", "ownerReferences": owners}})
    return f"{maps}/{probe['metadata']['name']}"
