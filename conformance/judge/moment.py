"""Did a condition on several kinds of object ever hold, or did it only look so while one watch trailed another?"""

from conformance.judge.entries import Changed, Entry
from conformance.judge.observed import Observed
from conformance.spec.model import Json


def _version(item: Json) -> int:
    """All kinds but Events share one etcd, whose revision orders them. An unknown order counts as earlier."""
    text = item["metadata"].get("resourceVersion", "")
    return int(text) if text.isdecimal() and item["kind"] != "Event" else 0


class Moment:
    """The state at which the condition looked true, with every earlier change that arrives only afterwards."""

    def __init__(self, observed: Observed) -> None:
        self.observed, self.t = observed.fork(), observed.now
        self._newest = max((_version(each.raw) for each in observed.objects.values()), default=0)

    def feed(self, entry: Entry) -> None:
        if isinstance(entry, Changed) and _version(entry.object) <= self._newest:
            self.observed.apply(entry)
