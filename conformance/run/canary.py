"""The canary: a throwaway job whose pod shows that the operator is awake and has worked off its queue.

It lives in a namespace of its own, so it wakes the operator for no job under test. Its pod fits no node.
In a busy run, another trial's new job usually shows the same, and saves sending one.
"""

import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import urllib3

from conformance.cluster import admission, collector
from conformance.cluster.api import Api
from conformance.cluster.rest import ApiError, resource_path
from conformance.cluster.waiting import until
from conformance.errors import InfrastructureError
from conformance.run.watch import open_watch, watch_events
from conformance.run.writes import create_job, path_to
from conformance.spec import render, workload
from conformance.spec.dialect import Dialect
from conformance.spec.job import Job, Role
from conformance.spec.model import Json
from conformance.spec.timing import Timing

# A standard label, as some managed clusters refuse a selector with any other key.
_FITS_NO_NODE = {"nodeSelector": {"topology.kubernetes.io/zone": f"{workload.DOMAIN}-nowhere"}}

_numbers = itertools.count(1)


@dataclass(frozen=True)
class Reaction:
    """When a job was submitted, and when the operator made its first pod; on the machine's monotonic clock."""

    sent: float
    answered: float


class Canary:
    def __init__(
        self, api: Api, dialect: Dialect, namespace: str, image: str, user: int | None, timing: Timing
    ) -> None:
        self._api, self._dialect, self.namespace, self._image = api, dialect, namespace, image
        self._user, self._timing = user, timing
        self._reactions: deque[Reaction] = deque(maxlen=100)
        self._wanted = threading.Event()
        self._wanted_since = 0.0
        self._witnessed = -math.inf
        self._closed = False
        self._sent: float | None = None  # of the one that is under way
        self.unanswered = 0  # in a row
        threading.Thread(target=self._serve, daemon=True, name=f"canary {dialect.name}").start()

    def since(self, moment: float) -> Reaction | None:
        """The first answered job that was sent after `moment`. If there is none yet, one will be sent."""
        found = self._first_since(moment)
        if found is None and time.monotonic() > min(moment, self._witnessed) + self._timing.canary_patience:
            self._wanted_since = max(self._wanted_since, moment)
            self._wanted.set()
        return found

    def witness(self, reaction: Reaction) -> None:
        """A trial's own job and first pod. A late one says nothing, as the case may have held the pod back."""
        if reaction.answered - reaction.sent <= self._timing.prompt:
            self._reactions.append(reaction)
            self._witnessed = reaction.answered

    def is_behind(self) -> bool:
        """Is the operator, as far as a recent canary shows, slow enough to hold windows open?"""
        now, sent, limit = time.monotonic(), self._sent, self._timing.prompt
        recent = [reaction for reaction in list(self._reactions)[-1:] if now - reaction.answered < limit]
        return (sent is not None and now - sent > limit) or any(each.answered - each.sent > limit for each in recent)

    def hindrances(self) -> list[str]:
        """Why it may have got no pod, in the cluster's own words."""
        found = []
        with suppress(ApiError):
            found += admission.warning_events(self._api, self.namespace)
        pod = admission.workload_pod(self._image, self._user)
        pod["spec"] |= _FITS_NO_NODE
        with suppress(ApiError):
            if words := admission.refusal(self._api, self.namespace, pod):
                found.append(f"The cluster refuses a pod like the canary's: {words}")
        return found

    def close(self) -> None:
        self._closed = True
        self._wanted.set()

    def _first_since(self, moment: float) -> Reaction | None:
        return next((reaction for reaction in list(self._reactions) if reaction.sent >= moment), None)

    def _serve(self) -> None:
        while self._wanted.wait() and not self._closed:
            self._wanted.clear()
            if self._first_since(self._wanted_since):
                continue
            began = self._sent = time.monotonic()
            try:
                self._reactions.append(self.send(self._timing.canary))
                self.unanswered = 0
            except InfrastructureError:  # whoever waits for it gives up in the end, and says so
                self.unanswered += time.monotonic() - began >= self._timing.canary
            self._sent = None
            time.sleep(max(0, began + self._timing.canary_spacing - time.monotonic()))

    def send(self, seconds: float) -> Reaction:
        pods = resource_path("v1", "pods", self.namespace)
        # "0" starts from the API server's cache; with no version, an old etcd can make the watch fail.
        query = {"resourceVersion": "0", "timeoutSeconds": int(seconds)}
        sent = time.monotonic()
        with (
            self._job() as job,
            suppress(urllib3.exceptions.HTTPError),
            closing(open_watch(self._api, pods, query, seconds + 5)) as response,
        ):
            mark = {"name": workload.PRINT, "value": job["metadata"]["name"]}
            for event in watch_events(response):
                if any(mark in each.get("env", []) for each in event["object"].get("spec", {}).get("containers", [])):
                    return Reaction(sent, time.monotonic())
        raise InfrastructureError(f"a canary {self._dialect.kind} got no pod within {seconds:g}s")

    def is_collected(self, seconds: float) -> bool:
        """Does the garbage collector watch this kind? Only then does it act on a deletion in the foreground."""
        with self._job() as job:
            owner = {key: (job | job["metadata"])[key] for key in ("apiVersion", "kind", "name", "uid")}
            child = collector.owned_by(self._api, self.namespace, [owner])
            self._api.delete(path_to(self._api, job), propagationPolicy="Foreground")
            return until(lambda: self._api.find(child) is None, seconds)

    @contextmanager
    def _job(self) -> Iterator[Json]:
        api, dialect = self._api, self._dialect
        name = f"canary-{next(_numbers)}"
        role = Role(print=name, pod=_FITS_NO_NODE)
        job = Job(name=name, roles={next(iter(dialect.layouts)): role})
        rendered = render.render_job(dialect, job, self._image, self._user)
        stored = create_job(api, self.namespace, rendered, self._timing)
        try:
            yield stored
        finally:
            api.delete(path_to(api, stored))
            for manifest in rendered.supporting:
                api.delete(
                    api.path_of(manifest["apiVersion"], manifest["kind"], self.namespace, manifest["metadata"]["name"])
                )
