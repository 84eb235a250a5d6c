"""An object as a flat list of fields, with whatever differs between any two runs masked."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from conformance.spec import workload
from conformance.spec.model import Json

Fields = dict[str, str]

_SHAPES = {
    "uid": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    "time": r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,4})?)?(?: m=\+[\d.]+)?",
    "hash": r"\b[0-9a-f]{32,}\b",
    "address": r"\b(?!0\.0\.0\.0)(?:\d{1,3}\.){3}\d{1,3}(?:(?<=127\.0\.0\.1):\d{5})?\b",
    "pointer": r"\b0x[0-9a-f]{8,}\b",
}
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()))
# The API server's book-keeping, and what the scheduler and the network assign.
_NOT_THE_OPERATORS = re.compile(
    r"kind$|metadata\.(name|namespace|uid|resourceVersion|generation|creationTimestamp|deletion\w+)$"
    r"|.*\.creationTimestamp$|spec\.(nodeName$|clusterIPs|ipFamil)|.*(\.nodePort$|\[kube-api-access-)"
    r"|.*\[/var/run/secrets/kubernetes\.io/serviceaccount\]"
)
_WORKLOAD = f"state={workload.MOUNT}/"
_ITEM_KEYS = ("mountPath", "name", "type")
_ORDERED = ("containers", "initContainers")


class Masks:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` has what to write for each name that this trial alone has."""
        self._names = names
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._name = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])")
        self._known: dict[str, str] = {}

    def text(self, text: str) -> str:
        if text not in self._known:
            named = self._name.sub(lambda found: self._names[found[0]], text)
            self._known[text] = _SHAPE.sub(lambda found: f"<{found.lastgroup}>", named)
        return self._known[text]

    def fields(self, item: Json) -> Fields:
        leaves = (leaf for key, value in item.items() for leaf in _leaves(key, value))
        return {self.text(path): self.text(text) for path, text in leaves if not _NOT_THE_OPERATORS.match(path)}


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from _leaves(f"{path}.{key}" if key.isidentifier() else f"{path}[{key}]", each)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        yield from _items(path, value)
    elif isinstance(value, list):
        # The scripted workload is the harness's, and a new release of that must not look like a change in the operator.
        yield path, json.dumps(["<workload>" if _WORKLOAD in str(each) else each for each in value], ensure_ascii=False)
    elif value is not None:
        yield path, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _items(path: str, items: list[Json]) -> Iterator[tuple[str, str]]:
    """By name where they have one, so that a new item does not move the others."""
    if path == "metadata.ownerReferences":
        yield path, "; ".join(sorted(map(_owner, items)))
        return
    key = next((key for key in _ITEM_KEYS if all(isinstance(each.get(key), str) for each in items)), None)
    if key and len(items) > 1 and path.endswith(_ORDERED):
        yield path, ", ".join(each[key] for each in items)
    seen: Counter[str] = Counter()
    for position, item in enumerate(items):
        seen[name := item[key] if key else str(position)] += 1
        rest = {field: value for field, value in item.items() if field != key}
        here = f"{path}[{name}]" if seen[name] == 1 else f"{path}[{name} #{seen[name]}]"
        yield from _leaves(here, rest["value"] if rest.keys() == {"value"} else rest)


def _owner(reference: Json) -> str:
    flags = (key for key in ("controller", "blockOwnerDeletion") if reference.get(key))
    return " ".join([*(str(reference.get(key)) for key in ("apiVersion", "kind", "name", "uid")), *flags])
