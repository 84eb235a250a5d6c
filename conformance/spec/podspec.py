"""A pod's spec: checking its fields, merging into it as Kubernetes does, and putting the scripted workload in it."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from conformance import bundled
from conformance.spec import paths, workload
from conformance.spec.groups import Group
from conformance.spec.job import Role
from conformance.spec.model import Json, Location, suggestion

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

# These would run the user's program, or wait for it.
_OF_THE_PROGRAM = ("args", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")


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
        return paths.copied(overlay)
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
def field_types() -> dict[str, dict[str, str]]:
    """Returns the fields of each type, with their types: `[T]` is a list, and an unknown type holds anything."""
    fields: dict[str, dict[str, str]] = json.loads(FIELDS_FILE.read_bytes())
    return fields


def mistakes(data: Any, kind: str, location: Location) -> Iterator[tuple[Location, str]]:
    """Yields wrong shapes and unknown fields. The API server would drop those, and the case test something else."""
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
    elif (fields := field_types().get(kind)) is not None:
        if not isinstance(data, dict):
            yield location, f"a {kind} must be a mapping, not {str(data)[:40]!r}"
            return
        for name, value in data.items():
            if name in fields:
                yield from mistakes(value, fields[name], (*location, name))
            else:
                yield (*location, name), f"unknown field '{name}' of a {kind}; {suggestion(str(name), fields)}"


@dataclass(frozen=True)
class Scripting:
    image: str
    user: int | None
    steered: Collection[str] = ()  # the containers that a step tells to exit

    def script(self, template: Json, group: Group, role: Role) -> list[str]:
        """Changes a pod template so that every container runs the workload, and says how."""
        changes, spec = [], template["spec"]
        for key, value in group.layout.annotations.items():
            paths.write(template, f'metadata.annotations["{key}"]', value)
            changes.append(f"{group.title}: added the annotation {key}, so that the workload's command is kept")
        for container in containers(spec):
            name, own = container["name"], [key for key in ("command", *_OF_THE_PROGRAM) if key in container]
            replaced = ", ".join([f"image {container.get('image')}", *own, *container.keys() & {"securityContext"}])
            if is_main := name == group.container:
                self._replace(container, role.script, role.on_term, role.print)
            else:
                self._replace(container, self._idle_script(spec, container))
            which = "main container" if is_main else "container"
            changes.append(f"{group.title}: {which} '{name}' runs the scripted workload in place of its {replaced}")
        tag(spec, group)
        if role.init:
            init = workload.container(workload.INIT_CONTAINER, self.image, [*role.init], role.on_term)
            spec.setdefault("initContainers", []).append(init)
            changes.append(f"{group.title}: added the init container '{workload.INIT_CONTAINER}'")
        spec.setdefault("volumes", []).append(workload.volume())
        # Of the user's, only these cannot stop the workload or its pod from starting.
        kept = {key: value for key, value in spec.get("securityContext", {}).items() if "Group" in key}
        spec["securityContext"] = kept | workload.pod_security(self.user)
        changes.append(f"{group.title}: added the workload's volume and variables, and set its security context")
        return changes

    def script_additions(self, spec: Json, role: Role) -> None:
        """A container that the case adds stays as it is, unless it has no image or a step tells it to exit."""
        added = {each["name"] for each in containers(role.pod)}
        for container in containers(spec):
            needs_it = "image" not in container or container["name"] in self.steered
            if container["name"] in added and needs_it and not workload.runs_in(container):
                self._replace(container, self._idle_script(spec, container))

    def _idle_script(self, spec: Json, container: Json) -> list[int | str]:
        is_init = container in spec.get("initContainers", []) and container.get("restartPolicy") != "Always"
        return [0] if is_init and container["name"] not in self.steered else ["wait"]

    def _replace(
        self, container: Json, script: Collection[int | str], on_term: int | str = 143, text: str = ""
    ) -> None:
        for key in (*_OF_THE_PROGRAM, "securityContext"):
            container.pop(key, None)
        container.update(merged(container, workload.container(container["name"], self.image, [*script], on_term, text)))


def tag(spec: Json, group: Group) -> list[str]:
    """Marks the main container, by which the role's pods are known."""
    for container in spec["containers"]:
        if container["name"] == group.container:
            container.setdefault("env", []).append({"name": workload.ROLE, "value": group.key})
    return [f"{group.title}: added the variable {workload.ROLE} to container '{group.container}'"]
