"""The window of an `always` or a `never`: is a claim false, or did two watches merely arrive out of order?

Entries are taken as they arrive, until one makes the claim false. From then on they are only kept. Once the watches
have caught up, the breach stands unless those, and the entries just before, have an order in which the claim held.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from conformance.judge.entries import Changed, Entry
from conformance.judge.observed import Observed

# A true breach has no such order, and a job of many pods has too many to try. The likeliest are tried first.
_MOST_DETOURS = 200


@dataclass(frozen=True)
class Breach:
    t: float
    seen: Callable[[], str]  # most breaches are of orders that are only tried, and are never told
    certain: bool  # or else the claim had no value


@dataclass(frozen=True)
class _Order:
    """The start of one order of the entries in question."""

    observed: Observed
    taken: tuple[int, ...]
    before: Observed  # the state before the recent entries
    recent: tuple[Entry, ...]
    doubt: Breach | None
    is_early: bool  # the entry that opened the window may not have happened yet
    is_open: bool = True  # the claim has held so far


def stream_of(entry: Entry) -> str:
    """Only entries of one stream are known to be in order."""
    return f"{entry.object['apiVersion']} {entry.kind}" if isinstance(entry, Changed) else entry.type


class Window:
    def __init__(self, observed: Observed, look: Callable[[Observed], Breach | None], opened_by: Entry) -> None:
        self._observed, self._look = observed.fork(), look
        self._reordering = observed.plan.timing.reordering
        self._recent: deque[Entry] = deque()
        self._before = self._observed.fork()  # the state before those
        self._kept: list[Entry] = []
        self.doubt: Breach | None = None  # the first time at which the claim had no value
        self._suspected = look(self._observed)
        # What the harness itself did came before its consequences, so only a watch can have opened it early.
        self._is_firm = bool(self._suspected) and not isinstance(opened_by, Changed)
        self._opener = stream_of(opened_by) if self._suspected else None

    @property
    def unsettled(self) -> bool:
        return self._suspected is not None

    def feed(self, entry: Entry) -> None:
        if self._suspected:
            self._kept.append(entry)
            return
        while self._recent and self._recent[0].t < entry.t - self._reordering:
            self._before.apply(self._recent.popleft())
        self._recent.append(entry)
        self._observed.apply(entry)
        if (breach := self._look(self._observed)) and (breach.certain or not self.doubt):
            self._suspected = breach

    def breach(self, now: float, complete_until: float) -> Breach | None:
        """A breach that nothing can explain any more, given that all up to `complete_until` has arrived."""
        while (found := self._suspected) and (self._is_firm or found.t <= max(now - self._reordering, complete_until)):
            explained = not self._is_firm and any(map(self._reorder, (False, True) if found.certain else (False,)))
            if found.certain and not explained:
                return found
            self.doubt = self.doubt if explained else found
            kept, self._kept, self._suspected, self._is_firm, self._opener = self._kept, [], None, False, None
            for entry in kept:
                self.feed(entry)
        return None

    def _reorder(self, allow_doubt: bool) -> bool:
        """Looks for an order that gets past the breach, and if there is one, goes on from there."""
        entries = [*self._recent, *self._kept]
        needed = frozenset(range(len(self._recent)))
        tried: set[frozenset[int]] = set()
        stack = [_Order(self._before, (), self._before, (), self.doubt, bool(self._opener))]
        while stack and len(tried) < _MOST_DETOURS + len(entries):
            order = stack.pop()
            if (taken := frozenset(order.taken)) in tried:
                continue
            tried.add(taken)
            if order.taken and not (order := self._step(order, entries[order.taken[-1]], allow_doubt)).is_open:
                continue
            if taken >= needed and not order.is_early:
                self._observed, self._before = order.observed.fork(), order.before.fork()
                self._recent, self.doubt = deque(order.recent), order.doubt
                self._kept = [entry for at, entry in enumerate(entries) if at not in taken]
                return True
            choices = _next_of_each_stream(entries, taken, self._opener if order.is_early else None, self._reordering)
            stack += [replace(order, taken=(*order.taken, at)) for at in reversed(choices)]
        return False

    def _step(self, order: _Order, entry: Entry, allow_doubt: bool) -> _Order:
        observed = order.observed.fork()
        observed.apply(entry)
        breach = self._look(observed)
        if breach and (breach.certain or not (allow_doubt or self.doubt)):
            return replace(order, observed=observed, is_open=order.is_early)
        before, recent = (observed, ()) if order.is_early else (order.before, (*order.recent, entry))
        return _Order(observed, order.taken, before, recent, order.doubt or breach, is_early=False)


def _next_of_each_stream(entries: list[Entry], taken: frozenset[int], but: str | None, seconds: float) -> list[int]:
    left = [at for at in range(len(entries)) if at not in taken]
    firsts = {stream_of(entries[at]): at for at in reversed(left)}
    soon = (at for stream, at in firsts.items() if stream != but)
    return sorted(at for at in soon if entries[at].t <= entries[left[0]].t + seconds)
