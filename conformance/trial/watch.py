"""List, then watch, one kind in one namespace; and own up to anything that may have been missed."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import urllib3

from conformance.judge.observed import Tracked
from conformance.kube.client import RETRY_SECONDS, Api
from conformance.kube.rest import ApiError
from conformance.spec.dialect import Kind
from conformance.spec.model import Json
from conformance.trial.recorder import Recorder

_SERVER_SECONDS = 1800


def open_watch(api: Api, path: str, query: Json, read_seconds: float) -> urllib3.BaseHTTPResponse:
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            return api.open("GET", path, query={"watch": "true", **query}, read_seconds=read_seconds)
        except ApiError as error:
            if (0 < error.status < 500 and error.status != 429) or time.monotonic() > deadline:
                raise
            time.sleep(max(0.2, error.retry_after))


def watch_events(response: urllib3.BaseHTTPResponse) -> Iterator[Json]:
    """The client's own Watch resumes and relists silently, which would hide a gap."""
    rest = b""
    for chunk in response.stream(amt=None):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (json.loads(line) for line in lines if line)


def hang_up(response: urllib3.BaseHTTPResponse) -> None:
    """Unblocks the thread that reads it."""
    with suppress(OSError, RuntimeError, ValueError):
        response.shutdown()


class Watch:
    def __init__(self, api: Api, recorder: Recorder, kind: Kind, namespace: str | None, selector: str = "") -> None:
        self._api, self._recorder, self.kind, self.namespace = api, recorder, kind, namespace
        self.selector = selector
        self._query = {"labelSelector": selector} if selector else {}
        self._path = api.path_of(kind.api_version, kind.kind, namespace)
        self._stopped = False
        listing = api.get(self._path, **self._query)
        listed = {item["metadata"]["uid"] for item in listing["items"]}
        for each in self._known():  # from an earlier watch; a list tells of no deletion
            if not each.deleted and each.uid not in listed:
                self._record("DELETED", each.raw)
        for item in listing["items"]:
            self._record("ADDED", item)
        self._version = listing["metadata"]["resourceVersion"]
        self._response = self._open()
        threading.Thread(target=self._follow, daemon=True, name=f"watch {self._path}").start()

    def stop(self) -> None:
        self._stopped = True
        hang_up(self._response)

    def confirm(self, seconds: float) -> None:
        """A stalled watch looks like a quiet one, so compare it with a fresh list."""
        recorder, known = self._recorder, self._known()
        items = self._api.get(self._path, **self._query)["items"]
        listed = {item["metadata"]["uid"]: item["metadata"]["resourceVersion"] for item in items}

        def caught_up() -> bool:
            return recorder.versions >= listed.items() and all(each.deleted or each.uid in listed for each in known)

        if not recorder.wait(caught_up, seconds):
            self._gap("has stalled")

    def _known(self) -> list[Tracked]:
        with self._recorder.lock:
            return [
                each
                for each in self._recorder.observed.objects.values()
                if each.raw["kind"] == self.kind.kind
                and each.raw["apiVersion"] == self.kind.api_version
                and each.raw["metadata"].get("namespace") == self.namespace
            ]

    def _open(self) -> urllib3.BaseHTTPResponse:
        # Without bookmarks, a quiet watch would resume from a version that has expired.
        query = {"resourceVersion": self._version, "timeoutSeconds": _SERVER_SECONDS, "allowWatchBookmarks": "true"}
        return open_watch(self._api, self._path, query | self._query, _SERVER_SECONDS + 30)

    def _record(self, event: str, item: Json) -> None:
        typed = {"apiVersion": self.kind.api_version, "kind": self.kind.kind, **item}
        self._recorder.add("object", event=event, object=typed)

    def _follow(self) -> None:
        timing = self._recorder.observed.plan.timing
        try:
            while not self._stopped:
                with suppress(urllib3.exceptions.HTTPError, OSError):
                    for event in watch_events(self._response):
                        if event["type"] == "ERROR":
                            return self._gap(f"ended with {event['object'].get('code')}: {event['object']['message']}")
                        self._version = event["object"]["metadata"]["resourceVersion"]
                        if event["type"] != "BOOKMARK":
                            self._record(event["type"], event["object"])
                if self._stopped:
                    return
                broke = time.monotonic()
                time.sleep(timing.tick)
                self._response.close()
                self._response = self._open()
                if time.monotonic() - broke > timing.resume:
                    return self._gap(f"was cut off from the API server for {time.monotonic() - broke:.1f}s")
        except ApiError as error:
            self._gap(f"was cut off from the API server: {error}")
        except Exception as error:  # a dead watch must never pass for a quiet one
            self._gap(f"failed: {error!r}")
        finally:
            self._response.close()

    def _gap(self, what: str) -> None:
        if not self._stopped:
            self._recorder.add("gap", reason=f"the watch of {self.kind.kind} objects {what}")
