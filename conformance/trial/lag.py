"""How far behind the operator is, from the events that sentinel jobs were given and its answers to them.

Nothing here reads a clock or the cluster. Times are on the machine's monotonic clock.
"""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass

from conformance.spec.timing import Timing

# The sorts of event that every trial depends on. The deletion of an object is one more, named after its kind.
NEW = "a new job"
STARTED = "a pod's start"
ENDED = "a pod's end"
CHANGED = "a change to a job"
USUAL_EVENTS = (NEW, STARTED, ENDED, CHANGED)

_MOST_KEPT = 200


def deletion_of(kind: str) -> str:
    return f"the deletion of a {kind}"


@dataclass(eq=False)
class Probe:
    event: str
    sent: float
    answered: float | None = None
    given_up: bool = False

    @property
    def seconds(self) -> float:
        return 0 if self.answered is None else self.answered - self.sent


class Lag:
    """The probes of one dialect's sentinel jobs. It is safe to share between threads."""

    def __init__(self, timing: Timing) -> None:
        self._timing, self._lock = timing, threading.Lock()
        self._probes: dict[str, deque[Probe]] = defaultdict(lambda: deque(maxlen=_MOST_KEPT))  # oldest first

    def send(self, event: str, now: float) -> Probe:
        with self._lock:
            self._probes[event].append(probe := Probe(event, now))
        return probe

    def withdraw(self, probe: Probe) -> None:
        """Forgets a probe that says nothing of the operator, as when that was stopped meanwhile."""
        with self._lock:
            if probe in self._probes[probe.event]:
                self._probes[probe.event].remove(probe)

    def seconds(self, now: float, deletions: Collection[str] = ()) -> float:
        """The slowest recent answer. A slow one is remembered for longer, as fewer are to be had then."""
        recent = []
        for event in (*USUAL_EVENTS, *deletions):
            answers = [(each.answered, each.seconds) for each in self._of(event) if each.answered is not None]
            recent += [took for at, took in answers if now - at < self._timing.lag_memory + 3 * took]
            recent += [took for _, took in answers[-1:]]
        return min(max(recent, default=0), self._timing.longest_lag)

    def answered_since(self, event: str, moment: float) -> float | None:
        """When the operator first answered such an event that came after `moment`."""
        return min((each.answered for each in self._of(event) if each.answered and each.sent >= moment), default=None)

    def is_ignored(self, event: str, since: float = -math.inf) -> bool:
        """Did the latest such event that has an outcome go unanswered, and come after `since`?"""
        over = [each for each in self._of(event) if each.given_up or each.answered is not None]
        return bool(over) and over[-1].given_up and over[-1].sent >= since

    def ignored_for(self, event: str) -> float:
        """The time from the first to the last of those that have gone unanswered in a row."""
        probes = self._of(event)
        answered = max((each.sent for each in probes if each.answered is not None), default=0)
        ignored = [each.sent for each in probes if each.given_up and each.sent > answered]
        return ignored[-1] - ignored[0] if ignored else 0

    def is_awaited(self, event: str, now: float, seconds: float) -> bool:
        """Has such an event been waiting for longer than this, with no later one answered?"""
        probes = self._of(event)
        answered = max((each.sent for each in probes if each.answered is not None), default=0)
        return any(not each.given_up and answered < each.sent < now - seconds for each in probes)

    @property
    def least(self) -> float:
        """The least that a new job has waited for its pod. That much is no backlog, and less load would not help."""
        return min((each.seconds for each in self._of(NEW) if each.answered is not None), default=0)

    def is_backlogged(self, now: float) -> bool:
        limit = self.least + self._timing.prompt
        latest = [(each.answered, each.seconds) for each in self._of(NEW) if each.answered is not None][-1:]
        return self.is_awaited(NEW, now, limit) or any(now - at < limit < took for at, took in latest)

    def _of(self, event: str) -> list[Probe]:
        with self._lock:
            return list(self._probes.get(event, ()))
