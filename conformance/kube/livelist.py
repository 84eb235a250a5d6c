"""Following a list of objects, so that a state which lasts only a moment is still seen."""

import json
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import urllib3

from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.spec.model import Json

_RETRY_SECONDS = 1
_SERVER_SECONDS = 600


class LiveList:
    """Calls `on_change` with all the objects, from a thread of its own, after every change until it is closed."""

    def __init__(self, api: Api, path: str, query: Json, on_change: Callable[[list[Json]], None]) -> None:
        self._api, self._path, self._query, self._on_change = api, path, query, on_change
        self._closed = threading.Event()
        self._response: urllib3.BaseHTTPResponse | None = None
        threading.Thread(target=self._keep_following, daemon=True, name=f"live list {path}").start()

    def close(self) -> None:
        self._closed.set()
        if response := self._response:
            with suppress(OSError, RuntimeError, ValueError):  # it has ended by itself
                response.shutdown()

    def _keep_following(self) -> None:
        while not self._closed.is_set():
            # Trouble with the cluster is for others to report, and the next list shows what was missed.
            with suppress(ApiError, urllib3.exceptions.HTTPError, OSError, ValueError):
                self._follow()
            self._closed.wait(_RETRY_SECONDS)

    def _follow(self) -> None:
        listing = self._api.get(self._path, **self._query)
        items = {item["metadata"]["uid"]: item for item in listing["items"]}
        self._tell(items)
        since = listing["metadata"]["resourceVersion"]
        query = {**self._query, "watch": "true", "resourceVersion": since, "timeoutSeconds": _SERVER_SECONDS}
        self._response = self._api.open("GET", self._path, query=query, read_seconds=_SERVER_SECONDS + 30)
        with closing(self._response) as response:
            for event in map(json.loads, () if self._closed.is_set() else response):
                if event["type"] == "ERROR":
                    return
                items[event["object"]["metadata"]["uid"]] = event["object"]
                if event["type"] == "DELETED":
                    del items[event["object"]["metadata"]["uid"]]
                self._tell(items)

    def _tell(self, items: dict[str, Json]) -> None:
        if not self._closed.is_set():
            self._on_change(list(items.values()))
