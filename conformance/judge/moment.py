"""Did a condition on several kinds of object ever hold, or did it only look so while one watch trailed another?"""

from conformance.judge.entries import Changed, Entry
from conformance.judge.observed import Observed
from conformance.spec import expressions
from conformance.spec.conditions import Condition
from conformance.spec.model import Json

_OTHER_LISTS = {"pods": "Pod", "pod": "Pod", "env": "Pod", "children": "children", **expressions.LISTS}
_NO_OBJECT = {"now", "role", "group", "index", "object"}


def reads_several_kinds(condition: Condition) -> bool:
    kinds: set[object] = set()
    for _, each in condition.walk():
        kinds |= {"job" if each.job or each.was or each.has or each.counters else None}
        kinds |= {each.pod and "Pod", each.object}
        for source in filter(None, (each.cel, each.where)):
            kinds |= {_OTHER_LISTS.get(name, "job") for name in expressions.variables(source) - _NO_OBJECT}
        if each.check or "children" in kinds:
            return True
    return len(kinds - {None}) > 1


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
