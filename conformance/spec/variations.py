"""The changes to an object that its CRD's schema suggests: each field at an ordinary value, and at its boundaries.

A path here has no indexes. A change goes to the last item of a list, or of a mapping such as a job's roles.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from conformance.spec import paths
from conformance.spec.model import Json

Path = tuple[str, ...]
Values = Mapping[str, list[Any]]  # by the end of a path

NEAR_THE_TOP = 3  # the longest path of a field that is tried in pairs, such as spec.trainer.numNodes
NO_NAME = "Not a name"
_EMBEDDED = ({"containers", "dnsPolicy"}, {"accessModes", "volumeMode"})  # Kubernetes' own specs of a pod and a claim
_METADATA: Json = {"type": "object", "properties": {"name": {}, "labels": {}, "annotations": {}}}
_NOT_RULES = ("description", "properties", "items", "additionalProperties")
_LONGEST_LABEL = 40
_HOUR = 3600  # no timer may run out while the survey looks


@dataclass(frozen=True)
class Change:
    document: str
    path: Path
    value: Any  # None removes the field, from every item of a list
    rank: int = 0  # 0 for the field's ordinary value; a boundary has more
    is_whole: bool = False  # the value is an object with all of its fields set

    @property
    def is_near_the_top(self) -> bool:
        return len(self.path) <= NEAR_THE_TOP and "metadata" not in self.path

    @property
    def label(self) -> str:
        text = "all" if self.is_whole else json.dumps(self.value, separators=(",", ":"), sort_keys=True)
        words = re.sub(r"[^\w.=-]+", "_", text).strip("_") or text
        if len(words) > _LONGEST_LABEL:
            words = f"{words[:_LONGEST_LABEL]}~{digest_of(text)[:4]}"
        return f"{paths.root_of(self.document)}{'.'.join(self.path)}={words}"


@dataclass(frozen=True)
class Shape:
    """The schema of one of a job's documents, with the values that a schema cannot tell."""

    document: str
    schema: Json
    word: str  # for a field of plain text. It is a role's name, as so many fields have to name one.
    instead: Values  # of what the schema suggests
    besides: Values  # for a plain field these come first, as they know what it has to look like

    def changes(self, plain: Json) -> Iterator[Change]:
        """Yields the changes to each field. What leads to the pods of `plain` is only changed field by field."""
        fields = dict(self.fields())
        to_pods = {path[:end] for path in fields if "containers" in path for end in range(len(path))}
        kept = to_pods.intersection(fields_in(plain)) | {("metadata",), ("spec",)}
        for path, schema in fields.items():
            instead, besides = self._given(self.instead, path), self._given(self.besides, path) or []
            is_object = instead is None and "properties" in _item(schema)
            values = [] if is_object and path in kept else self._values(path, schema)
            for rank, value in enumerate(values):
                is_whole = is_object and rank == 0
                if not is_whole or len(path) <= NEAR_THE_TOP + 1:
                    yield Change(self.document, path, value, rank, is_whole)
            if is_object or instead:  # a plain field has had these among its values
                yield from (Change(self.document, path, value, rank=1) for value in besides)

    def fields(
        self, path: Path = (), schema: Json | None = None, is_embedded: bool = False
    ) -> Iterator[tuple[Path, Json]]:
        """Yields the fields that the operator may act on. Of an embedded spec, only those with given values."""
        properties = _item(schema).get("properties", {}) if schema else self._top()
        is_embedded = is_embedded or any(each <= properties.keys() for each in _EMBEDDED)
        for key, inner in sorted(properties.items()):
            is_given = self._given(self.instead, here := (*path, key)) is not None
            if is_given or not is_embedded or self._given(self.besides, here):
                yield here, inner
            if inner and not is_given and (not is_embedded or key == "containers"):
                yield from self.fields(here, inner, is_embedded)

    def rules(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Yields what the schema asks of each field, some of which no submission can show."""
        for path, schema in self.fields():
            parts = {"": schema} | ({"items.": _item(schema)} if _item(schema) is not schema else {})
            rules = {
                at + k: json.dumps(v) for at, each in parts.items() for k, v in each.items() if k not in _NOT_RULES
            }
            yield paths.root_of(self.document) + ".".join(path), rules

    def changed(self, item: Json, change: Change) -> Json:
        if change.value is None:
            return dict(_without(item, change.path))
        return dict(self._put({"properties": self._top()}, item, (), change))

    def _top(self) -> Json:
        own = self.schema.get("properties", {})
        return {key: own[key] for key in own.keys() - {"apiVersion", "kind", "status"}} | {"metadata": _METADATA}

    def _put(self, schema: Json, node: Any, path: Path, change: Change) -> Any:
        if path == change.path:
            return change.value
        if "items" in schema:
            *others, last = node if isinstance(node, list) and node else [None]
            return [*others, self._put(schema["items"], last, path, change)]
        node = node if isinstance(node, dict) else self._filled(path, schema, only_required=True)
        if (inner := _item(schema)) is not schema:
            key = next(reversed(node), self.word)
        else:
            key = change.path[len(path)]
            inner, path = schema["properties"][key], (*path, key)
        return node | {key: self._put(inner, node.get(key), path, change)}

    def _given(self, values: Values, path: Path) -> list[Any] | None:
        whole = f".{self.document}:{'.'.join(path)}"
        ends = [end for end in values if whole.endswith((f".{end}", f":{end}"))]
        return values[max(ends, key=len)] if ends else None

    def _values(self, path: Path, schema: Json) -> list[Any]:
        if (given := self._given(self.instead, path)) is not None:
            return given
        own = [] if "properties" in _item(schema) else self._given(self.besides, path) or []
        return _distinct([*own, *self._suggested(path, schema)])

    def _suggested(self, path: Path, schema: Json) -> list[Any]:
        if "items" in schema:
            return [*([each] for each in self._suggested(path, schema["items"])), []]
        if (inner := _item(schema)) is not schema:
            return [{self.word: each} for each in self._suggested(path, inner)[:1]]
        if "properties" in schema:
            return [self._filled(path, schema, only_required) for only_required in (False, True)]
        return sorted(self._scalars(path[-1], schema), key=lambda each: each == schema.get("default"))

    def _scalars(self, key: str, schema: Json) -> list[Any]:
        if "enum" in schema:
            return [each for each in schema["enum"] if each is not None]
        if schema.get("x-kubernetes-int-or-string"):
            return [2, "auto", 0]
        match schema.get("type"):
            case "boolean":
                return [True, False]
            case "integer" | "number":  # the largest value is left out, as the operator might make that many pods
                usual = [_HOUR] if "Seconds" in key else [max(2, schema.get("minimum", 0)), 1]
                return [*usual, 0, -1, *([schema["maximum"] + 1] if "maximum" in schema else [])]
            case "string" if schema.get("format") == "date-time":
                return ["2020-01-01T00:00:00Z"]
            case "string":
                return [self.word, NO_NAME, ""]
        return [{}]

    def _filled(self, path: Path, schema: Json, only_required: bool) -> Json:
        properties, filled = schema.get("properties", {}), {}
        is_least = only_required or "containers" in properties
        for key in sorted(properties.keys() & set(schema.get("required", ())) if is_least else properties):
            here, inner = (*path, key), properties[key]
            if is_least and "properties" in inner and self._given(self.instead, here) is None:
                filled[key] = self._filled(here, inner, only_required=True)
            elif values := self._values(here, inner):
                filled[key] = values[0]
        return filled


def digest_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:8]


def fields_in(node: Any, path: Path = ()) -> Iterator[Path]:
    """Yields the path of each field that an object has, down to its pod specs, labels and annotations."""
    for item in node if isinstance(node, list) else [node]:
        if isinstance(item, dict) and "containers" not in item and path[-1:] not in (("labels",), ("annotations",)):
            for key, value in item.items():
                yield (*path, str(key))
                yield from fields_in(value, (*path, str(key)))


def _item(schema: Json) -> Json:
    """Returns the schema of a list's or a mapping's items; or else the schema itself."""
    inner = schema.get("items") or schema.get("additionalProperties")
    return inner if isinstance(inner, dict) else schema


def _without(node: Any, path: Path) -> Any:
    if isinstance(node, list):
        return [_without(each, path) for each in node]
    if not isinstance(node, dict) or path[0] not in node:
        return node
    rest = {key: value for key, value in node.items() if key != path[0]}
    return node | {path[0]: _without(node[path[0]], path[1:])} if path[1:] else rest


def _distinct(values: list[Any]) -> list[Any]:
    return list({json.dumps(each): each for each in values}.values())
