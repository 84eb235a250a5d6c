"""What a case gives under `pod` and `container`: checking its field names, and merging it as Kubernetes does."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from conformance import bundled
from conformance.spec.model import Json, suggestion
from conformance.spec.yamlfile import Location

FIELDS_FILE = bundled.FIXTURES / "schemas" / "pod-fields.json"
POD, CONTAINER = "PodSpec", "Container"
CONTAINER_LISTS = ("initContainers", "containers")

# The lists that a strategic merge patch merges, by the key that tells their entries apart. It replaces the others.
_MERGE_KEYS = {
    **dict.fromkeys((*CONTAINER_LISTS, "env", "volumes", "imagePullSecrets", "schedulingGates"), "name"),
    "resourceClaims": "name",
    "volumeMounts": "mountPath",
    "volumeDevices": "devicePath",
    "ports": "containerPort",
    "hostAliases": "ip",
    "topologySpreadConstraints": "topologyKey",
}


def merged(base: Any, overlay: Any, field: str = "") -> Any:
    if isinstance(overlay, dict):
        result = dict(base) if isinstance(base, dict) else {}
        for key, value in overlay.items():
            if value is not None:
                result[key] = merged(result.get(key), value, key)
            elif key not in _MERGE_KEYS:  # or the workload's own entries would go
                result.pop(key, None)
        return result
    key = _MERGE_KEYS.get(field)
    # Merging `containers: []` would do nothing, so it can only mean a pod with none.
    if not (key and isinstance(base, list) and isinstance(overlay, list)) or (field == "containers" and not overlay):
        return json.loads(json.dumps(overlay))
    entries = list(base)
    for entry in overlay:
        same = (at for at, each in enumerate(entries) if isinstance(entry, dict) and each.get(key) == entry.get(key))
        if (position := next(same, None)) is None:
            entries.append(merged(None, entry))
        else:  # a variable or a volume has one source, so the new one takes the old one's place
            entries[position] = merged(None if field in ("env", "volumes") else entries[position], entry)
    return entries


def containers(spec: Json) -> list[Json]:
    found = (spec.get(key) for key in CONTAINER_LISTS)
    return [each for group in found if isinstance(group, list) for each in group if isinstance(each, dict)]


@cache
def _fields() -> dict[str, dict[str, str]]:
    """For each type, its fields and their types: `[T]` is a list, and an unknown type holds anything."""
    fields: dict[str, dict[str, str]] = json.loads(FIELDS_FILE.read_bytes())
    return fields


def mistakes(data: Any, kind: str, location: Location) -> Iterator[tuple[Location, str]]:
    """The API server would drop an unknown field, and the case would then test something else."""
    if data is None:
        return
    if listed := re.fullmatch(r"\[(.*)\]", kind):
        if not isinstance(data, list):
            yield location, f"'{location[-1]}' must be a list"
            return
        key = _MERGE_KEYS.get(str(location[-1]))
        for position, item in enumerate(data):
            found = list(mistakes(item, listed[1], (*location, position)))
            if key and not (found or (isinstance(item, dict) and key in item)):
                found = [((*location, position), f"each entry of {location[-1]} needs its '{key}'")]
            yield from found
    elif (fields := _fields().get(kind)) is not None:
        if not isinstance(data, dict):
            yield location, f"a {kind} must be a mapping, not {str(data)[:40]!r}"
            return
        for name, value in data.items():
            if name in fields:
                yield from mistakes(value, fields[name], (*location, name))
            else:
                yield (*location, name), f"unknown field '{name}' of a {kind}; {suggestion(str(name), fields)}"
