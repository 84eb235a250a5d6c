"""Which faults are armed in which namespace, and which of them landed."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from conformance.spec.faults import Fault, Write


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
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._armed: dict[str, list[_Armed]] = {}
        self._arm_calls: Counter[str] = Counter()
        self._hits: defaultdict[str, list[Hit]] = defaultdict(list)
        self._calls: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def arm(self, namespace: str, fault: Fault, resource: str, lasts: float = 0) -> None:
        """`resource` is a plural, with its subresource if it has one."""
        if fault.delay_watch or fault.cut_watch:
            resource = resource.partition("/")[0]  # a status is watched with its object
        with self._lock:
            self._armed.setdefault(namespace, []).append(
                _Armed(self._arm_calls[namespace], fault, resource, fault.times, lasts)
            )
            self._arm_calls[namespace] += 1

    def hits(self, namespace: str) -> list[Hit]:
        with self._lock:
            return list(self._hits.get(namespace, ()))

    def calls(self, namespace: str) -> dict[str, int]:
        """Requests in the namespace, by keys like `POST pods`."""
        with self._lock:
            return dict(self._calls.get(namespace, {}))

    def forget(self, namespace: str) -> None:
        """Disarms, and releases held events. Hits and calls can still be read."""
        with self._lock:
            self._armed.pop(namespace, None)

    def is_armed(self, namespace: str) -> bool:
        with self._lock:
            return any(each.is_live for each in self._armed.get(namespace, ()))

    def count(self, namespace: str, method: str, resource: str) -> None:
        with self._lock:
            self._calls[namespace][f"{method} {resource}"] += 1

    def rejection(self, namespace: str, write: Write, method: str, resource: str) -> int | None:
        """The status with which to refuse this request, if any."""
        armed = self._land(
            namespace,
            resource,
            lambda fault: fault.reject == write,
            lambda fault: f"rejected {method} {resource} with {fault.status}",
        )
        return armed.fault.status if armed else None

    def loses_reply(self, namespace: str, write: Write, method: str, resource: str) -> bool:
        text = f"applied {method} {resource} and lost the reply"
        return bool(self._land(namespace, resource, lambda fault: fault.lose_reply == write, lambda _: text))

    def cuts(self, namespace: str, resource: str) -> bool:
        text = f"cut the watch on {resource}"
        return bool(self._land(namespace, resource, lambda fault: fault.cut_watch, lambda _: text))

    def delays(self, namespace: str, resource: str) -> bool:
        """Whether to hold an event that has just come, which may start a delay."""
        with self._lock:
            if self.holding(namespace, resource):
                return True
            armed = self._land(
                namespace,
                resource,
                lambda fault: bool(fault.delay_watch),
                lambda fault: f"held watch events on {resource} for {fault.delay_watch:g}s",
            )
            if armed:
                armed.holds_until = time.monotonic() + (armed.fault.delay_watch or 0)
            return bool(armed)

    def holding(self, namespace: str, resource: str) -> bool:
        with self._lock:
            now = time.monotonic()
            return any(each.resource == resource and now < each.holds_until for each in self._armed.get(namespace, ()))

    def concerns_watch(self, resource: str) -> bool:
        """False means that events on the resource need not even be parsed."""
        with self._lock:
            now = time.monotonic()
            return any(
                each.resource == resource
                and (each.fault.delay_watch or each.fault.cut_watch)
                and (each.is_live or now < each.holds_until)
                for armed in self._armed.values()
                for each in armed
            )

    def _land(
        self, namespace: str, resource: str, applies: Callable[[Fault], bool], text: Callable[[Fault], str]
    ) -> _Armed | None:
        with self._lock:
            for armed in self._armed.get(namespace, ()):
                if armed.is_live and armed.resource == resource and applies(armed.fault):
                    armed.left -= 1
                    armed.lasts_until = armed.lasts_until or time.monotonic() + armed.lasts
                    self._hits[namespace].append(Hit(time.time(), text(armed.fault), armed.index))
                    return armed
        return None
