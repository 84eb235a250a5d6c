"""Delays or cuts one watch stream for some namespaces, and loses nothing for any."""

import json

from conformance.operator.faults import FaultBook
from conformance.spec.model import Json


class WatchFilter:
    """Takes the API server's bytes, and returns those that the client may have now."""

    def __init__(self, book: FaultBook, resource: str, bookmarks: bool) -> None:
        self.cut = False
        self.held: dict[str, list[bytes]] = {}
        self._book = book
        self._resource = resource
        self._bookmarks = bookmarks
        self._partial = b""
        self._newest: Json = {}

    def feed(self, chunk: bytes) -> bytes:
        """An empty chunk only releases what is due."""
        whole, newline, self._partial = (self._partial + chunk).rpartition(b"\n")
        if not self.held and not self._book.concerns_watch(self._resource):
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
        if event["type"] == "ERROR" or (event["type"] == "BOOKMARK" and metadata.get("annotations")):
            return self.flush() + line  # the end of the stream, or of its initial list
        namespace = metadata.get("namespace", "")
        if self._book.cuts(namespace, self._resource):
            self.cut = True
            return self.flush()
        self._newest = event["object"]
        if event["type"] == "BOOKMARK":
            return b"" if self.held else line
        if namespace in self.held or self._book.delays(namespace, self._resource):
            self.held.setdefault(namespace, []).append(line)
            return b""
        return line

    def _release(self, namespaces: list[str]) -> bytes:
        lines = [line for namespace in namespaces for line in self.held.pop(namespace)]
        if lines and self._bookmarks:
            # A client resumes from the last event it saw. From a late one, it would replay other namespaces' past.
            position = {
                "apiVersion": self._newest["apiVersion"],
                "kind": self._newest["kind"],
                "metadata": {"resourceVersion": self._newest["metadata"]["resourceVersion"]},
            }
            lines.append(json.dumps({"type": "BOOKMARK", "object": position}).encode() + b"\n")
        return b"".join(lines)
