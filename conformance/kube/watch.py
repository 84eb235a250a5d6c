"""The one watch loop: list, watch from the list's version, resume after a break, and report every gap.

The `kubernetes` client's own Watch resumes and lists again in silence, which would hide a gap.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal, Self

import urllib3
from pydantic_core import from_json

from conformance.kube.client import RETRY_SECONDS, Api
from conformance.kube.rest import ApiError, is_transient
from conformance.kube.waiting import retry
from conformance.spec.model import Json

_SERVER_SECONDS = 1800
_RELIST_SECONDS = 0.5


@dataclass(frozen=True)
class Gap:
    """A stretch in which a watch may have missed changes, or has seen them too late to know when they happened."""

    cause: Literal["expired", "late", "failed"]
    text: str  # continues "the watch ..."


@dataclass(eq=False)
class Watch:
    """Follows the objects at `path`. It ends at its first gap, unless `relist` is set.

    The callbacks are called one at a time, and no call begins after `close`. One that raises causes a gap.
    """

    api: Api
    path: str
    on_list: Callable[[list[Json]], object]  # listed objects of built-in kinds have no apiVersion and kind
    on_event: Callable[[str, Json], object]  # ADDED, MODIFIED or DELETED, and the object
    on_gap: Callable[[Gap], object] = lambda _: None
    selector: str = ""  # of labels
    relist: bool = False
    longest_break: float = math.inf  # a resumed watch loses nothing, but after a longer break it counts as late
    list_limit: int = 0  # for a user that wants only the changes; 0 lists everything

    def __post_init__(self) -> None:
        self._query: Json = {"labelSelector": self.selector} if self.selector else {}
        self._version = ""
        self._response: urllib3.BaseHTTPResponse | None = None
        self._closed = threading.Event()

    def start(self, wait: bool = True) -> Self:
        """With `wait`, the caller's thread lists and opens the watch, and gets the ApiError if that fails."""
        if wait:
            self._list_and_open()
        threading.Thread(target=self._run, daemon=True, name=f"watch {self.path}").start()
        return self

    def close(self) -> None:
        self._closed.set()
        if response := self._response:
            with suppress(OSError, RuntimeError, ValueError):  # it has ended by itself
                response.shutdown()  # which unblocks the thread that reads it

    def _run(self) -> None:
        while True:
            try:
                gap = self._follow()
            except ApiError as error:
                gap = Gap("expired" if error.status == 410 else "failed", f"was cut off from the API server: {error}")
            except Exception as error:  # a dead watch must never pass for a quiet one
                gap = Gap("failed", f"failed: {error!r}")
            if response := self._response:
                self._response = None
                response.close()
            if gap and not self._closed.is_set():
                self.on_gap(gap)
            if not self.relist or self._closed.wait(_RELIST_SECONDS):
                return

    def _follow(self) -> Gap | None:
        """Passes events on until there is a gap, or until the watch is closed."""
        response = self._response or self._list_and_open()
        while not self._closed.is_set():
            with closing(response):
                for event in watch_events(response):
                    item = event["object"]
                    if self._closed.is_set():
                        return None
                    if event["type"] == "ERROR":
                        code = item.get("code")
                        return Gap("expired" if code == 410 else "failed", f"ended with {code}: {item['message']}")
                    self._version = item["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK":
                        self.on_event(event["type"], item)
            broke = time.monotonic()
            if self._closed.wait(self.api.timing.tick):
                return None
            response = self._open()
            if (lasted := time.monotonic() - broke) > self.longest_break:
                return Gap("late", f"was cut off from the API server for {lasted:.1f}s")
        return None

    def _list_and_open(self) -> urllib3.BaseHTTPResponse:
        limit = {"limit": self.list_limit} if self.list_limit else {}
        listing = self.api.get(self.path, **self._query, **limit)
        self._version = listing["metadata"]["resourceVersion"]
        if not self._closed.is_set():
            self.on_list(listing["items"])
        return self._open()

    def _open(self) -> urllib3.BaseHTTPResponse:
        # Without bookmarks, a quiet watch would resume from a version that has expired.
        query = {"resourceVersion": self._version, "timeoutSeconds": _SERVER_SECONDS, "allowWatchBookmarks": "true"}
        self._response = open_watch(self.api, self.path, query | self._query, _SERVER_SECONDS + 30)
        return self._response


def watch_list(api: Api, path: str, on_change: Callable[[list[Json]], object], selector: str = "") -> Watch:
    """Calls `on_change` with all the objects after every change, so that a state which lasts a moment is still seen.

    Trouble with the cluster is for others to report: the next list shows what was missed.
    """
    by_uid: dict[str, Json] = {}

    def on_list(items: list[Json]) -> None:
        by_uid.clear()
        by_uid.update((item["metadata"]["uid"], item) for item in items)
        on_change(items)

    def on_event(event: str, item: Json) -> None:
        by_uid[item["metadata"]["uid"]] = item
        if event == "DELETED":
            del by_uid[item["metadata"]["uid"]]
        on_change(list(by_uid.values()))

    return Watch(api, path, on_list, on_event, selector=selector, relist=True).start(wait=False)


def open_watch(api: Api, path: str, query: Json, read_seconds: float) -> urllib3.BaseHTTPResponse:
    query = {"watch": "true", **query}
    return retry(lambda: api.open("GET", path, query=query, read_seconds=read_seconds), is_transient, RETRY_SECONDS)


def watch_events(response: urllib3.BaseHTTPResponse) -> Iterator[Json]:
    """Yields the events of one connection until it ends or breaks."""
    rest = b""
    with suppress(urllib3.exceptions.HTTPError, OSError):
        for chunk in response.stream(amt=None):
            *lines, rest = (rest + chunk).split(b"\n")
            yield from (from_json(line) for line in lines if line)
