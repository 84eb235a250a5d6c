"""Counting an operator's requests by namespace, as its proxy or the API server's audit log shows them."""

import json
import threading
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from conformance.judge.costs import is_write

CLUSTER_WIDE = ""  # in place of a namespace
_METHODS = {"create": "POST", "update": "PUT", "deletecollection": "DELETE"}


class Ledger:
    """It is safe to share between threads."""

    def __init__(self) -> None:
        self._counting = threading.Lock()
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._last_writes: dict[str, tuple[float, str]] = {}

    def refresh(self) -> None:
        """Takes in the requests that it is not told of as they come."""

    def count(self, namespace: str, method: str, resource: str) -> None:
        call = f"{method} {resource}"
        with self._counting:
            self._calls[namespace][call] += 1
            if is_write(call):
                self._last_writes[namespace] = time.time(), call

    def count_reply(self, namespace: str, status: int, seconds: float, size: int = 0) -> None:
        with self._counting:
            self._sums[namespace].update(conflicts=int(status == 409), microseconds=int(seconds * 1e6), bytes=size)

    def calls(self, *namespaces: str) -> Counter[str]:
        """Counts the requests, by keys like `POST pods`."""
        with self._counting:
            return sum((self._calls[each] for each in namespaces), Counter())

    def sums(self, *namespaces: str) -> Counter[str]:
        """Adds up `conflicts`, and the `microseconds` and `bytes` of all requests but watches."""
        with self._counting:
            return sum((self._sums[each] for each in namespaces), Counter())

    def last_write(self, *namespaces: str) -> tuple[float, str]:
        """When it was, in epoch seconds, and its key."""
        return max((self._last_writes.get(each, (0, "")) for each in namespaces), default=(0, ""))


class AuditLedger(Ledger):
    """For a controller that is built in, and so has no proxy. Its user agent ends in the name of its `client`."""

    def __init__(self, log: Path, client: str) -> None:
        super().__init__()
        self._log, self._mark, self._read = log, f'/{client}"'.encode(), 0

    def refresh(self) -> None:
        with self._log.open("rb") as log:
            log.seek(self._read)
            for line in (each for each in log if each.endswith(b"\n")):
                self._read += len(line)
                if self._mark in line:
                    self._take(line)

    def _take(self, line: bytes) -> None:
        event = json.loads(line)
        target, verb = event["objectRef"], event["verb"]
        namespace = target.get("namespace", CLUSTER_WIDE)
        resource = "/".join(filter(None, (target["resource"], target.get("subresource"))))
        self.count(namespace, _METHODS.get(verb, verb.upper()), resource)
        came, left = (datetime.fromisoformat(event[key]) for key in ("requestReceivedTimestamp", "stageTimestamp"))
        self.count_reply(namespace, event["responseStatus"]["code"], (left - came).total_seconds())
