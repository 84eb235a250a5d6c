"""Finding the kinds that a cluster serves, and watching all of them so that an account misses nothing."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.watch import Watch
from conformance.spec.dialect import Kind
from conformance.spec.model import Json
from conformance.spec.timing import Timing
from conformance.trial.requests import TrialRequest

# Kubernetes derives the first two from Services, and serves the third's objects as v1 too.
_LEFT_OUT = {("", "endpoints"), ("discovery.k8s.io", "endpointslices"), ("events.k8s.io", "events")}


@dataclass(frozen=True)
class Change:
    at: float  # monotonic
    event: str
    object: Json


class AllKindsWatch:
    """Keeps the changes to objects of every kind in the namespaces whose names start with `prefix`."""

    def __init__(self, api: Api, prefix: str, _timing: Timing | None = None) -> None:
        self._api, self._prefix = api, prefix
        self._changes: dict[str, list[Change]] = {}
        self._forgotten: set[str] = set()
        self._watches: list[Watch] = []
        self.blind_at = 0.0  # changes before this time may have been missed
        self.refused: list[str] = []  # the kinds that we may not watch
        for version, entry in _watchable(api):
            self._follow(version, entry)

    def _follow(self, version: str, entry: Json) -> None:
        """Starts to watch the kind that has this discovery entry."""
        path = resource_path(version, entry["name"])
        watch = Watch(self._api, path, self._note_gap, self._keep, self._note_gap, relist=True, list_limit=1)
        try:
            self._watches.append(watch.start())
        except ApiError:
            self.refused.append(entry["kind"])

    def seen(self, namespaces: list[str]) -> list[Change]:
        return sorted((each for name in namespaces for each in self._changes.get(name, ())), key=lambda each: each.at)

    def forget(self, namespaces: list[str]) -> None:
        self._forgotten.update(namespaces)
        for name in namespaces:
            self._changes.pop(name, None)

    def close(self) -> None:
        for watch in self._watches:
            watch.close()

    def _note_gap(self, _: object) -> None:
        """Called at a gap and at the list that ends it."""
        self.blind_at = time.monotonic()

    def _keep(self, event: str, item: Json) -> None:
        namespace = item["metadata"].get("namespace", "")
        if namespace.startswith(self._prefix) and "-canary-" not in namespace and namespace not in self._forgotten:
            item["metadata"].pop("managedFields", None)
            self._changes.setdefault(namespace, []).append(Change(time.monotonic(), event, item))


@dataclass(frozen=True, eq=False)
class WatchedRequest(TrialRequest):
    """A request for a trial that leaves an account of every object."""

    all_kinds: AllKindsWatch | None = None


def served_as(api: Api, kind: str) -> list[Kind]:
    """Finds a kind in every group that has it, at the group's preferred version if that has it."""
    if api.resource("v1", kind):
        return [Kind(apiVersion="v1", kind=kind)]
    found = []
    for versions in _versions_by_group(api):
        with suppress(ApiError):  # an aggregated API that is down
            if version := next((each for each in versions if api.resource(each, kind)), None):
                found.append(Kind(apiVersion=version, kind=kind))
    return found


def _watchable(api: Api) -> Iterator[tuple[str, Json]]:
    """Yields each namespaced kind once, at its group's preferred version if that has it."""
    found = set(_LEFT_OUT)
    for version in ("v1", *(each for versions in _versions_by_group(api) for each in versions)):
        with suppress(ApiError):  # an aggregated API that is down
            for entry in api.get(resource_path(version, "").rstrip("/")).get("resources", []):
                key = version.rpartition("/")[0], entry["name"]
                if entry["namespaced"] and "watch" in entry["verbs"] and "/" not in key[1] and key not in found:
                    found.add(key)
                    yield version, entry


def _versions_by_group(api: Api) -> Iterator[list[str]]:
    for group in api.get("/apis")["groups"]:
        yield list(dict.fromkeys(each["groupVersion"] for each in (group["preferredVersion"], *group["versions"])))
