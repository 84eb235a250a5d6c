"""Field paths such as `spec.tasks[name=worker].replicas`, `containers[0]` or `labels["a.b/c"]`."""

import re
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator

from conformance.spec.model import Json

JOB = "job"
_PART = re.compile(r'\.?([^.\[\]\s]+)|\["([^"]+)"\]|\[(\d+)\]|\[([^=\]]+)=([^\]]+)\]')
Part = str | int | tuple[str, str]


def split_document(path: str) -> tuple[str, str]:
    """`runtime:spec.x` is a field of the companion named runtime; a bare path is a field of the job."""
    match = re.match(r"(\w+):(.*)", path)
    return (match[1], match[2]) if match else (JOB, path)


@lru_cache(maxsize=4096)
def parse(path: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    position = 0
    while position < len(path) or not parts:
        if not (match := _PART.match(path, position)):
            raise ValueError(f"'{path}' is not a field path; write it like spec.tasks[name=worker].replicas")
        key, quoted, index, field, value = match.groups()
        parts.append(key or quoted or (int(index) if index else (field, value)))
        position = match.end()
    return tuple(parts)


def _checked(path: str) -> str:
    parse(split_document(path)[1])
    return path


FieldPath = Annotated[str, AfterValidator(_checked)]


def _child(node: Any, part: Part) -> Any:
    if isinstance(part, str):
        return node.get(part) if isinstance(node, dict) else None
    if not isinstance(node, list):
        return None
    if isinstance(part, int):
        return node[part] if part < len(node) else None
    return next((item for item in node if isinstance(item, dict) and item.get(part[0]) == part[1]), None)


def _fits(node: object, part: Part) -> bool:
    return isinstance(node, dict if isinstance(part, str) else list)


def read(document: Json, path: str) -> Any:
    node: Any = document
    for part in parse(path):
        node = _child(node, part)
    return node


def write(document: Json, path: str, value: object) -> None:
    """Creates what is missing on the way. Mappings merge, and None removes."""
    parts = parse(path)
    node: Any = document
    for part, following in zip(parts, (*parts[1:], None), strict=True):
        if not _fits(node, part):
            raise ValueError(f"cannot set {path}: what is there has another shape")
        child = _child(node, part)
        if child is None:
            if value is None:
                return
            child = dict([part]) if isinstance(part, tuple) else [] if isinstance(following, int | tuple) else {}
            if isinstance(part, str):
                node[part] = child
            else:
                node.append(child)
        if following is None:
            key = part if isinstance(part, str) else node.index(child)
            if value is None:
                del node[key]
            else:
                node[key] = merged(child, value)
        node = child


def copied(data: Any) -> Any:
    """Unlike after `deepcopy`, two places that shared a value, as by a YAML alias, can be changed apart."""
    if isinstance(data, dict):
        return {key: copied(value) for key, value in data.items()}
    return [copied(item) for item in data] if isinstance(data, list) else data


def merged(base: Any, overlay: Any) -> Any:
    """A JSON merge patch, on a copy."""
    if not isinstance(overlay, dict):
        return copied(overlay)
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in overlay.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result
