"""A sample job beside its CRD: where its pod templates are, and which fields lie around them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from conformance.spec import paths
from conformance.spec.dialect import Kind
from conformance.spec.model import Json, Location
from conformance.spec.schema import field_at

ROLE = "${role}"
_DEEPEST = 3  # keys beside the way to a template
_TYPES = {bool: "boolean", int: "integer", str: "string"}
# A wrapped Job has no schema in its wrapper's CRD.
_OF_A_BATCH_JOB = {
    name: {"type": "integer"} for name in ("parallelism", "completions", "backoffLimit", "activeDeadlineSeconds")
}


@dataclass(frozen=True)
class Field:
    path: str
    key: str
    schema: Json
    value: Any = None  # in the sample
    required: bool = False
    in_role: bool = False
    beside: bool = True  # its mapping is on the way to the template, and not on a branch

    @property
    def type(self) -> str:
        return str(self.schema.get("type") or _TYPES.get(type(self.value), ""))

    def is_named(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.key, re.IGNORECASE))


def schema_fields(schema: Json, path: str, depth: int = _DEEPEST + 1) -> Iterator[Field]:
    """Yields the fields below, but for those in lists. A mapping whose keys are free is taken to have one a role."""
    values = schema.get("additionalProperties")
    for key, each in ({ROLE: values} if isinstance(values, dict) else schema.get("properties") or {}).items():
        yield Field(below := f"{path}.{key}", key, each)
        yield from schema_fields(each, below, depth - 1) if depth else ()


@dataclass(frozen=True)
class Sample:
    kind: Kind
    schema: Json
    documents: Json  # the job and its companions, by name

    def at(self, location: Location) -> Any:
        node: Any = self.documents
        for part in location:
            node = node[part]
        return node

    def schema_at(self, location: Location) -> Json:
        with suppress(ValueError):
            return field_at(self.schema, location[1:]) if location[0] == paths.JOB else {}
        return {}

    @cached_property
    def templates(self) -> list[Location]:
        found = (at for at, _ in paths.leaves(self.documents))
        ends = (
            at[:end] for at in found for end in range(2, len(at) - 2) if at[end : end + 2] == ("spec", "containers")
        )
        return list(dict.fromkeys(ends))


@dataclass(frozen=True)
class Place:
    """One pod template of the sample, as the place of a role."""

    sample: Sample
    location: Location

    @cached_property
    def role_step(self) -> int | None:
        """This is the position, on the way to the template, of the key or the entry that tells the roles apart."""
        own, sample = self.location, self.sample
        for at in range(len(own) - 1, 1, -1):
            has_twin = any(
                each != own and each[:at] + each[at + 1 :] == own[:at] + own[at + 1 :] for each in sample.templates
            )
            if isinstance(own[at], int) or has_twin or sample.schema_at(own[:at]).get("additionalProperties"):
                return at
        return None

    @property
    def in_a_list(self) -> bool:
        return self.role_step is not None and isinstance(self.location[self.role_step], int)

    @cached_property
    def name_field(self) -> tuple[str, str] | None:
        """In a list, this is the field that names an entry, with the value that it is to be given."""
        if self.role_step is None or not self.in_a_list:
            return None
        at = self.location[: self.role_step + 1]
        entry, known = self.sample.at(at), self.sample.schema_at(at).get("properties") or {}
        texts = [key for key, value in entry.items() if isinstance(value, str)]
        named = [key for key in ("name",) if key in known] + [key for key in texts if re.search("^name$|Name$", key)]
        if key := next(iter(named + [key for key in texts if re.search("(?i)type$|role$", key)]), None):
            return key, ROLE
        inner = self.location[self.role_step + 1 :][:1]
        for prefix, item in (("", entry), *((f"{key}.", entry[key]) for key in inner)):
            if isinstance(item, dict) and "kind" in item:  # a whole object, whose name no other job may use
                return f"{prefix}metadata.name", f"${{name}}-{ROLE}"
        return None

    @property
    def name(self) -> str:
        if self.role_step is None or (self.in_a_list and not (self.name_field and self.name_field[1] == ROLE)):
            return ""
        at = self.location[: self.role_step + 1]
        return str(self.sample.at(at).get(self.name_field[0], "") if self.name_field else at[-1])

    def path(self, length: int | None = None, position: int = 0) -> str:
        """Spells the way to the template, or its first parts. `position` is the role's in a list without names."""
        text = paths.root_of(str(self.location[0]))
        for at, part in enumerate(self.location[1:length], 1):
            if at == self.role_step and self.name_field:
                text += "[{}={}]".format(*self.name_field)
            elif isinstance(part, int):
                text += f"[{position if at == self.role_step else 0}]"
            else:
                text = f"{text}.{ROLE}" if at == self.role_step else paths.below(text, part)
        return text

    @cached_property
    def in_a_batch_job(self) -> bool:
        holder = self.location[:-1]
        known = self.sample.schema_at(holder).get("properties")
        if known or self.location[-2:] != ("spec", "template"):
            return (known or {}).keys() >= _OF_A_BATCH_JOB.keys()
        outer = self.sample.at(holder[:-1])
        return (
            outer["kind"] == "Job" and outer["apiVersion"] == "batch/v1"
            if "kind" in outer
            else holder[-2] == "template"
        )

    def fields(self, position: int = 0) -> list[Field]:
        """Returns what the sample or the schema has around the way to the template, the nearest first."""
        found: list[Field] = []
        for length in range(len(self.location), 0, -1):
            at, in_role = self.location[:length], self.role_step is not None and length > self.role_step
            node, schema = self.sample.at(at), self.sample.schema_at(at)
            if not isinstance(node, dict):
                continue
            is_batch = self.in_a_batch_job and length == len(self.location) - 1
            if is_batch and not schema.get("properties"):
                schema = {"properties": _OF_A_BATCH_JOB}
            onward = self.location[length] if length < len(self.location) else "spec"
            own = {key: value for key, value in node.items() if key not in (onward, "metadata", "status")}
            known = {
                key: each for key, each in (schema.get("properties") or {}).items() if key not in (onward, "status")
            }
            path = self.path(length, position)
            around = list(_around(own, schema | {"properties": known}, path)) if length > 1 else []
            if length > 1:
                around += _of_the_metadata(
                    node, path, is_named=bool(self.name_field and in_role), has_schema=bool(schema)
                )
            found += [replace(each, in_role=in_role) for each in around]
        selector = self.name_field and f"{self.path((self.role_step or 0) + 1)}.{self.name_field[0]}"
        return [each for each in found if each.path != selector]


def _around(node: Json, schema: Json, path: str, depth: int = 0, required: bool = False) -> Iterator[Field]:
    known = schema.get("properties") or {}
    for key in dict.fromkeys([*node, *known]):
        value, own = node.get(key), known.get(key) or {}
        if key == "metadata" or any("containers" in each for _, each in paths.mappings(value)):
            continue
        # Where there is no schema, nothing says that a field can be left out.
        needed = required or (not depth and (key in ("apiVersion", "kind", *schema.get("required", ())) or not known))
        is_branch = (isinstance(value, dict) and value) or (value is None and "properties" in own)
        if not is_branch:
            yield Field(paths.below(path, key), key, own, value, needed, beside=not depth)
        elif (value or depth < _DEEPEST) and "containers" not in str(paths.read(own, "properties.spec.required")):
            yield from _around(value or {}, own, paths.below(path, key), depth + 1, needed)


def _of_the_metadata(node: Json, path: str, is_named: bool, has_schema: bool) -> Iterator[Field]:
    if "kind" in node and not is_named:
        yield Field(f"{path}.metadata.name", "name", {}, "${name}", required=True, beside=False)
    for part in ("labels", "annotations"):
        for key, value in (paths.read(node, f"metadata.{part}") or {}).items():
            at = paths.below(f"{path}.metadata.{part}", key)
            yield Field(
                at,
                key,
                {},
                value,
                required=not has_schema and "kind" not in node and "containers" not in node.get("spec", {}),
                beside=False,
            )
