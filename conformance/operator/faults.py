"""Which faults are armed in which namespace, which of them landed, and how they delay or cut a watch."""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from conformance.spec.actions import Fault, Write
from conformance.spec.model import Json

_LIST_END = "k8s.io/initial-events-end"


@dataclass(frozen=True)
class Hit:
    at: float  # epoch seconds
    text: str
    fault: int  # counts the `arm` calls of its namespace from 0


@dataclass
class _Armed:
    index: int
    fault: Fault
    resource: str
    left: int
    lasts: float  # from its first hit, however soon its `times` are used up
    lasts_until: float = 0
    holds_until: float = 0

    @property
    def is_live(self) -> bool:
        return self.left > 0 or time.monotonic() < self.lasts_until


class FaultBook:
    """Any thread may arm faults and read their hits. Only the proxy's one thread lands them."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._armed: dict[str, list[_Armed]] = {}
        self._arm_calls: Counter[str] = Counter()
        self._hits: defaultdict[str, list[Hit]] = defaultdict(list)

    def arm(self, namespace: str, fault: Fault, resource: str, lasts: float = 0) -> None:
        """Arms a fault on a resource, which is a plural with its subresource if it has one."""
        if fault.delay_watch or fault.cut_watch:
            resource = resource.partition("/")[0]  # a status is watched with its object
        with self._lock:
            armed = _Armed(self._arm_calls[namespace], fault, resource, fault.times, lasts)
            self._armed.setdefault(namespace, []).append(armed)
            self._arm_calls[namespace] += 1

    def hits(self, namespace: str) -> list[Hit]:
        with self._lock:
            return list(self._hits.get(namespace, ()))

    def forget(self, namespace: str) -> None:
        """Disarms a namespace and releases its held events. Its hits can still be read."""
        with self._lock:
            self._armed.pop(namespace, None)

    def is_armed(self, namespace: str) -> bool:
        with self._lock:
            return any(each.is_live for each in self._armed.get(namespace, ()))

    def rejection(self, namespace: str, write: Write, method: str, resource: str) -> int | None:
        """Returns the status with which to refuse this request, if any."""
        if armed := self._find(namespace, resource, lambda fault: fault.reject == write):
            self._land(namespace, armed, f"rejected {method} {resource} with {armed.fault.status}")
        return armed.fault.status if armed else None

    def loses_reply(self, namespace: str, write: Write, method: str, resource: str) -> bool:
        if armed := self._find(namespace, resource, lambda fault: fault.lose_reply == write):
            self._land(namespace, armed, f"applied {method} {resource} and lost the reply")
        return bool(armed)

    def cuts(self, namespace: str, resource: str) -> bool:
        if armed := self._find(namespace, resource, lambda fault: fault.cut_watch):
            self._land(namespace, armed, f"cut the watch on {resource}")
        return bool(armed)

    def delays(self, namespace: str, resource: str) -> bool:
        """Tells whether to hold an event that has just come, which may start a delay."""
        if self.holding(namespace, resource):
            return True
        if armed := self._find(namespace, resource, lambda fault: fault.delay_watch):
            self._land(namespace, armed, f"held watch events on {resource} for {armed.fault.delay_watch:g}s")
            armed.holds_until = time.monotonic() + (armed.fault.delay_watch or 0)
        return bool(armed)

    def holding(self, namespace: str, resource: str) -> bool:
        with self._lock:
            now = time.monotonic()
            return any(each.resource == resource and now < each.holds_until for each in self._armed.get(namespace, ()))

    def concerns_watch(self, resource: str) -> bool:
        """Tells whether events on the resource need to be parsed at all."""
        with self._lock:
            now = time.monotonic()
            return any(
                each.resource == resource
                and (each.fault.delay_watch or each.fault.cut_watch)
                and (each.is_live or now < each.holds_until)
                for armed in self._armed.values()
                for each in armed
            )

    def _find(self, namespace: str, resource: str, applies: Callable[[Fault], object]) -> _Armed | None:
        with self._lock:
            live = (each for each in self._armed.get(namespace, ()) if each.is_live and each.resource == resource)
            return next((each for each in live if applies(each.fault)), None)

    def _land(self, namespace: str, armed: _Armed, text: str) -> None:
        with self._lock:
            armed.left -= 1
            armed.lasts_until = armed.lasts_until or time.monotonic() + armed.lasts
            self._hits[namespace].append(Hit(time.time(), text, armed.index))


def is_streaming_list(query: Mapping[str, str]) -> bool:
    """Tells whether a watch starts with every object that exists, in place of a list."""
    return query.get("sendInitialEvents", "").lower() in ("true", "1")


class WatchFilter:
    """Delays or cuts one watch for some namespaces, and loses nothing for any."""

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
        """Takes the API server's bytes, and returns those that the client may have now. Some may be held ones."""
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
        """Releases everything. Call it before the stream ends, as the client resumes from beyond what is held."""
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
