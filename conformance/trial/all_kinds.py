"""Watching every namespaced kind for the length of a run, so that an account misses nothing that the operator made."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

import urllib3

from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.spec.model import Json
from conformance.spec.timing import Timing
from conformance.trial.requests import TrialRequest
from conformance.trial.watch import hang_up, open_watch, watch_events

_SERVER_SECONDS = 1800
# Kubernetes derives the first two from Services, and serves the third's objects as v1 too.
_LEFT_OUT = {("", "endpoints"), ("discovery.k8s.io", "endpointslices"), ("events.k8s.io", "events")}


@dataclass(frozen=True)
class Sighting:
    at: float  # monotonic
    event: str
    object: Json


class Onlooker:
    """Only reads. Whatever is outside the run's own namespaces is dropped as it arrives."""

    def __init__(self, api: Api, prefix: str, timing: Timing) -> None:
        self._api, self._prefix, self._timing = api, prefix, timing
        self._seen: dict[str, list[Sighting]] = {}
        self._forgotten: set[str] = set()
        self._responses: dict[str, urllib3.BaseHTTPResponse] = {}
        self._closed = False
        self.blind_at = 0.0  # when a watch last missed changes
        self.refused: list[str] = []  # the kinds that we may not watch
        for version, entry in _watchable(api):
            path = resource_path(version, entry["name"])
            try:
                since = self._now(path)
            except ApiError:
                self.refused.append(entry["kind"])
            else:
                threading.Thread(target=self._follow, args=(path, since), daemon=True, name=f"onlooker {path}").start()

    def seen(self, namespaces: list[str]) -> list[Sighting]:
        return sorted((each for name in namespaces for each in self._seen.get(name, ())), key=lambda each: each.at)

    def forget(self, namespaces: list[str]) -> None:
        self._forgotten.update(namespaces)
        for name in namespaces:
            self._seen.pop(name, None)

    def close(self) -> None:
        self._closed = True
        for response in list(self._responses.values()):
            hang_up(response)

    def _now(self, path: str) -> str:
        return str(self._api.get(path, limit=1)["metadata"]["resourceVersion"])

    def _follow(self, path: str, since: str | None) -> None:
        while not self._closed:
            with suppress(ApiError, urllib3.exceptions.HTTPError, OSError, ValueError):
                if since is None:
                    since, self.blind_at = self._now(path), time.monotonic()
                query = {"resourceVersion": since, "timeoutSeconds": _SERVER_SECONDS, "allowWatchBookmarks": "true"}
                with closing(open_watch(self._api, path, query, _SERVER_SECONDS + 30)) as response:
                    self._responses[path] = response
                    for event in () if self._closed else watch_events(response):
                        if event["type"] == "ERROR":
                            since = None
                            break
                        since = event["object"]["metadata"]["resourceVersion"]
                        self._keep(event["type"], event["object"])
            time.sleep(self._timing.poll)

    def _keep(self, event: str, item: Json) -> None:
        namespace = item["metadata"].get("namespace", "")
        if namespace.startswith(self._prefix) and "-canary-" not in namespace and namespace not in self._forgotten:
            item["metadata"].pop("managedFields", None)
            self._seen.setdefault(namespace, []).append(Sighting(time.monotonic(), event, item))


@dataclass(frozen=True, eq=False)
class WatchedRequest(TrialRequest):
    """A trial that leaves an account."""

    onlooker: Onlooker | None = None


def _watchable(api: Api) -> Iterator[tuple[str, Json]]:
    """Each kind once, at its group's preferred version if that has it."""
    versions, found = ["v1"], set(_LEFT_OUT)
    for group in api.get("/apis")["groups"]:
        versions += [each["groupVersion"] for each in (group["preferredVersion"], *group["versions"])]
    for version in dict.fromkeys(versions):
        with suppress(ApiError):  # an aggregated API that is down
            for entry in api.get(resource_path(version, "").rstrip("/")).get("resources", []):
                key = version.rpartition("/")[0], entry["name"]
                if entry["namespaced"] and "watch" in entry["verbs"] and "/" not in key[1] and key not in found:
                    found.add(key)
                    yield version, entry
