"""The canary: a throwaway job whose pod shows that the operator is ready.

It lives in a namespace of its own, so it wakes the operator for no job under test. Its pod fits no node.
"""

import itertools
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from conformance.cluster.pods import refusal, warning_events, workload_pod
from conformance.cluster.readiness import owned_by
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.kube.watch import open_watch, watch_events
from conformance.spec import groups, render, workload
from conformance.spec.dialect import Dialect
from conformance.spec.job import Job, Role
from conformance.spec.model import Json
from conformance.spec.timing import Timing
from conformance.trial.writes import create_job, path_to

# A standard label, as some managed clusters refuse a selector with any other key.
_FITS_NO_NODE = {"nodeSelector": {"topology.kubernetes.io/zone": f"{workload.DOMAIN}-nowhere"}}

_numbers = itertools.count(1)


def is_pod_of(item: Json, canary: Json) -> bool:
    mark = {"name": workload.PRINT, "value": canary["metadata"]["name"]}
    return any(mark in each.get("env", []) for each in item.get("spec", {}).get("containers", []))


class Canary:
    def __init__(
        self, api: Api, dialect: Dialect, namespace: str, image: str, user: int | None, timing: Timing
    ) -> None:
        self._api, self.dialect, self.namespace, self._image = api, dialect, namespace, image
        self._user, self._timing = user, timing

    def hindrances(self) -> list[str]:
        """Says why a canary may have got no pod, in the cluster's own words."""
        found = []
        with suppress(ApiError):
            found += warning_events(self._api, self.namespace)
        pod = workload_pod(self._image, self._user)
        pod["spec"] |= _FITS_NO_NODE
        with suppress(ApiError):
            if words := refusal(self._api, self.namespace, pod):
                found.append(f"The cluster refuses a pod like the canary's: {words}")
        return found

    def send(self, seconds: float) -> None:
        """Creates a canary, and returns once it has a pod."""
        pods = resource_path("v1", "pods", self.namespace)
        # "0" starts from the API server's cache; with no version, an old etcd can make the watch fail.
        query = {"resourceVersion": "0", "timeoutSeconds": int(seconds)}
        with self.job() as job, closing(open_watch(self._api, pods, query, seconds + 5)) as response:
            if any(is_pod_of(event["object"], job) for event in watch_events(response)):
                return
        raise InfrastructureError(f"a canary {self.dialect.kind} got no pod within {seconds:g}s")

    def is_served(self) -> bool:
        """Tells whether a new job gets a pod within seconds. If not it is withdrawn, and adds nothing to a backlog."""
        with suppress(InfrastructureError):
            self.send(self._timing.first_canary)
            return True
        return False

    def is_collected(self, seconds: float) -> bool:
        """Tells whether the garbage collector watches this kind: only then does it act on a foreground deletion."""
        with self.job() as job:
            owner = {key: (job | job["metadata"])[key] for key in ("apiVersion", "kind", "name", "uid")}
            child = owned_by(self._api, self.namespace, [owner])
            self._api.delete(path_to(self._api, job), propagationPolicy="Foreground")
            return until(lambda: self._api.find(child) is None, seconds)

    @contextmanager
    def job(self, role: str = "", runs: bool = False) -> Iterator[Json]:
        """Yields a job with one replica of this role, or else of the first, and of each that the API requires."""
        api, dialect = self._api, self.dialect
        name = f"canary-{next(_numbers)}"
        keys = groups.unmeasured(dialect, Job(roles={role or next(iter(dialect.layouts)): Role()}))
        job = Job(name=name, roles=dict.fromkeys(keys, Role(print=name, pod={} if runs else _FITS_NO_NODE)))
        rendered = render.render_job(dialect, job, self._image, self._user)
        stored = create_job(api, self.namespace, rendered, self._timing)
        try:
            yield stored
        finally:
            api.delete(path_to(api, stored))
            for manifest in rendered.supporting:
                own_name = manifest["metadata"]["name"]
                api.delete(api.path_of(manifest["apiVersion"], manifest["kind"], self.namespace, own_name))
