"""Following a Deployment's pods, so that a state which lasts only a moment is still seen."""

import json
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import urllib3

from conformance.cluster.api import Api
from conformance.cluster.rest import ApiError
from conformance.operator.pods import belongs_to, pods_query
from conformance.spec.model import Json

_RETRY_SECONDS = 1
_SERVER_SECONDS = 600


class PodWatch:
    """Calls `on_change` with all the pods, from a thread of its own, after every change until it is closed."""

    def __init__(self, api: Api, deployment: Json, on_change: Callable[[list[Json]], None]) -> None:
        self._api, self._deployment, self._on_change = api, deployment, on_change
        self._closed = threading.Event()
        self._response: urllib3.BaseHTTPResponse | None = None
        threading.Thread(target=self._keep_following, daemon=True, name="operator's pods").start()

    def close(self) -> None:
        self._closed.set()
        if response := self._response:
            with suppress(OSError, RuntimeError, ValueError):  # it has ended by itself
                response.shutdown()

    def _keep_following(self) -> None:
        while not self._closed.is_set():
            # Trouble with the cluster says nothing of the operator, and the next list shows what was missed.
            with suppress(ApiError, urllib3.exceptions.HTTPError, OSError, ValueError):
                self._follow()
            self._closed.wait(_RETRY_SECONDS)

    def _follow(self) -> None:
        path, selector = pods_query(self._deployment)
        listing = self._api.get(path, **selector)
        pods = {pod["metadata"]["uid"]: pod for pod in listing["items"]}
        self._tell(pods)
        since = listing["metadata"]["resourceVersion"]
        query = {**selector, "watch": "true", "resourceVersion": since, "timeoutSeconds": _SERVER_SECONDS}
        self._response = self._api.open("GET", path, query=query, read_seconds=_SERVER_SECONDS + 30)
        with closing(self._response) as response:
            for event in map(json.loads, () if self._closed.is_set() else response):
                if event["type"] == "ERROR":
                    return
                pods[event["object"]["metadata"]["uid"]] = event["object"]
                if event["type"] == "DELETED":
                    del pods[event["object"]["metadata"]["uid"]]
                self._tell(pods)

    def _tell(self, pods: dict[str, Json]) -> None:
        if not self._closed.is_set():
            self._on_change([pod for pod in pods.values() if belongs_to(pod, self._deployment)])
