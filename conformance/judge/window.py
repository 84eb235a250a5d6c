"""The window of an `always` or a `never`: is a claim false, or did two watches merely arrive out of order?

An entry that makes the claim false is held back, with all of its kind that follow. Entries of other kinds go ahead,
as they may have happened first. If the held one then does no harm, there is an order in which the claim always held.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from conformance.judge.timeline import Entry
from conformance.judge.world import World

# Watches of two kinds are not ordered, a controller's cache trails its own writes, and timestamps are whole seconds.
SETTLE_SECONDS = 2
_OPENING = "opening"


@dataclass(frozen=True)
class Breach:
    t: float
    seen: str
    certain: bool  # or else the claim had no value


def stream_of(entry: Entry) -> str:
    """Only entries of one stream are known to be in order."""
    item = entry.get("object")
    return f"{item['apiVersion']} {item['kind']}" if item else str(entry["type"])


class Window:
    def __init__(self, world: World, look: Callable[[World], Breach | None], opened_by: Entry) -> None:
        self._world, self._look = world.fork(), look
        self._waiting: dict[str, deque[Entry]] = defaultdict(deque)
        self._breaches: dict[str, Breach] = {}
        self._opener = stream_of(opened_by)
        self.doubt: Breach | None = None  # the first time at which the claim had no value
        if breach := look(world):
            # What the harness itself did came before its consequences, so only a watch can have opened it early.
            self._breaches[_OPENING] = breach
        self._firm = world.now if opened_by["type"] != "object" and breach and breach.certain else -1.0

    @property
    def unsettled(self) -> bool:
        return bool(self._breaches)

    def feed(self, entry: Entry) -> None:
        self._waiting[stream_of(entry)].append(entry)
        self._take_all()

    def breach(self, now: float, complete_until: float) -> Breach | None:
        """One that nothing can explain any more: all that happened up to `complete_until` has arrived."""
        limit = max(now - SETTLE_SECONDS, complete_until, self._firm)
        while standing := [each for each in self._breaches.values() if each.t <= limit]:
            first = min(standing, key=lambda each: (not each.certain, each.t))
            if first.certain:
                return first
            self.doubt = first
            self._breaches = {key: each for key, each in self._breaches.items() if each.certain}
            self._take_all()
        return None

    def _take_all(self) -> None:
        while any(queue and self._take(stream, queue) for stream, queue in self._waiting.items()):
            pass

    def _take(self, stream: str, queue: deque[Entry]) -> bool:
        opening = _OPENING in self._breaches
        if opening and stream == self._opener:
            return False
        world = self._world.fork()
        world.apply(queue[0])
        breach, key = self._look(world), _OPENING if opening else stream
        if breach and (breach.certain or not self.doubt):
            earlier = self._breaches.setdefault(key, breach)
            if earlier.certain != breach.certain:
                self._breaches[key] = replace(breach, t=earlier.t)
            if not opening:
                return False
        else:
            self._breaches.pop(key, None)
        self._world = world
        queue.popleft()
        return True
