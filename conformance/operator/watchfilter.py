"""Delays or cuts one watch stream for some namespaces, and loses nothing for any."""

import json
from collections.abc import Mapping

from conformance.operator.faults import FaultBook
from conformance.spec.model import Json

_LIST_END = "k8s.io/initial-events-end"


def is_streaming_list(query: Mapping[str, str]) -> bool:
    """Such a watch starts with every object that exists, in place of a list."""
    return query.get("sendInitialEvents", "").lower() in ("true", "1")


class WatchFilter:
    """Takes the API server's bytes, and returns those that the client may have now."""

    def __init__(self, book: FaultBook, resource: str, query: Mapping[str, str]) -> None:
        self.cut = False
        self.held: dict[str, list[bytes]] = {}
        self._book = book
        self._resource = resource
        self._bookmarks = query.get("allowWatchBookmarks", "").lower() == "true"
        self._listing = self._bookmarks and is_streaming_list(query)  # only a bookmark tells where it ends
        self._start = query.get("resourceVersion", "")
        self._partial = b""
        self._newest = b""  # ends with the latest event, passed or held

    def feed(self, chunk: bytes) -> bytes:
        """An empty chunk only releases what is due."""
        whole, newline, self._partial = (self._partial + chunk).rpartition(b"\n")
        if not self._listing and not self.held and not self._book.concerns_watch(self._resource):
            self._newest = whole or self._newest
            return whole + newline
        passed = [self._release([name for name in self.held if not self._book.holding(name, self._resource)])]
        for line in (whole + newline).splitlines(keepends=True):
            if not self.cut:
                passed.append(self._event(line))
        return b"".join(passed)

    def flush(self) -> bytes:
        """Due before the stream ends, since the client will resume from beyond what is held."""
        return self._release(list(self.held))

    def _event(self, line: bytes) -> bytes:
        event = json.loads(line)
        metadata = event["object"].get("metadata", {})
        if event["type"] == "ERROR":  # the end of the stream
            return self.flush() + line
        if self._listing:  # no fault touches a plain list either, so a case means the same with both
            self._listing = not (event["type"] == "BOOKMARK" and _LIST_END in metadata.get("annotations", {}))
            self._newest = line.rstrip()
            return line
        namespace = metadata.get("namespace", "")
        if self._book.cuts(namespace, self._resource):
            self.cut = True
            # client-go takes a short watch with no event for a failure and lists again, which wakes every job.
            return self.flush() or self._bookmark(event["object"])
        self._newest = line.rstrip()
        if event["type"] == "BOOKMARK":
            return b"" if self.held else line
        if namespace in self.held or self._book.delays(namespace, self._resource):
            self.held.setdefault(namespace, []).append(line)
            return b""
        return line

    def _release(self, namespaces: list[str]) -> bytes:
        lines = [line for namespace in namespaces for line in self.held.pop(namespace)]
        if not lines:
            return b""
        # A client resumes from the last event it saw. From a late one, it would replay other namespaces' past.
        return b"".join(lines) + self._bookmark(json.loads(lines[0])["object"])

    def _bookmark(self, like: Json) -> bytes:
        newest = self._newest.rpartition(b"\n")[2]
        version = json.loads(newest)["object"]["metadata"]["resourceVersion"] if newest else self._start
        if not self._bookmarks or version in ("", "0"):
            return b""
        position = {"apiVersion": like["apiVersion"], "kind": like["kind"], "metadata": {"resourceVersion": version}}
        return json.dumps({"type": "BOOKMARK", "object": position}).encode() + b"\n"
