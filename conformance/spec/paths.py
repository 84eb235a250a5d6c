"""JSON data: reading and writing it by field path, filling in its `${name}`s, and comparing two versions of it.

A field path looks like `spec.tasks[name=worker].replicas`, `containers[0]` or `labels["a.b/c"]`. What is left of
an `=` is itself a path within the list's entry, and right of it `${name}` stands for the job's name.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator

from conformance.spec.model import Json, Location

JOB = "job"
_PART = re.compile(r'\.?([^.\[\]\s]+)|\["([^"]+)"\]|\[(\d+)\]|\[([^=\]]+)=([^\]]+)\]')
Part = str | int | tuple[str, str]
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
_LONGEST_VALUE = 90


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
    for part in parse(split_document(path)[1]):
        if isinstance(part, tuple):
            parse(part[0])
    return path


FieldPath = Annotated[str, AfterValidator(_checked)]


def _child(node: Any, part: Part) -> Any:
    if isinstance(part, str):
        return node.get(part) if isinstance(node, dict) else None
    if not isinstance(node, list):
        return None
    if isinstance(part, int):
        return node[part] if part < len(node) else None
    field, wanted = part
    entries = [(item.get(field, read(item, field)), item) for item in node if isinstance(item, dict)]
    # A job may have been renamed since, or be a user's own, whose entries do not start with its name.
    exact = wanted.removeprefix("${name}-")
    pattern = ".+".join(map(re.escape, wanted.split("${name}"))) if "${name}" in wanted else None
    alike = (item for value, item in entries if pattern and re.fullmatch(pattern, str(value)))
    return next((item for value, item in entries if value == exact), None) or next(alike, None)


def _fits(node: object, part: Part) -> bool:
    return isinstance(node, dict if isinstance(part, str) else list)


def read(document: Json, path: str) -> Any:
    node: Any = document
    for part in parse(path):
        node = _child(node, part)
    return node


def write(document: Json, path: str, value: object, name: str = "") -> None:
    """Creates what is missing on the way. Mappings merge, and None removes. `name` is the job's."""
    parts = parse(path)
    node: Any = document
    for part, following in zip(parts, (*parts[1:], None), strict=True):
        if not _fits(node, part):
            raise ValueError(f"cannot set {path}: what is there has another shape")
        child = _child(node, part)
        if child is None:
            if value is None:
                return
            if isinstance(part, int) and part > len(node):
                raise ValueError(f"cannot set {path}: the list has no entry {part - 1}; choose by a field, as [name=x]")
            blank: Any = [] if isinstance(following, int | tuple) and not isinstance(part, tuple) else {}
            child = blank
            if isinstance(part, tuple):
                write(blank, part[0], substitute(part[1], {"name": name}))
            if isinstance(part, str):
                node[part] = child
            else:
                node.append(child)
        if following is None:
            key = part if isinstance(part, str) else next(at for at, each in enumerate(node) if each is child)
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


def with_texts(data: Any, change: Callable[[str], str]) -> Any:
    """Returns a copy in which each value that is text has been changed."""
    if isinstance(data, dict):
        return {key: with_texts(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [with_texts(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def leaves(data: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    """Yields each value that holds no other, with the keys and positions on the way to it."""
    if data and isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*location, key))
    else:
        yield location, data


def mappings(data: Any, key: str = "") -> Iterator[tuple[str, Json]]:
    """Yields every mapping within, with the key that it or its list is under."""
    if isinstance(data, dict):
        yield key, data
        for name, value in list(data.items()):
            yield from mappings(value, name)
    elif isinstance(data, list):
        for item in data:
            yield from mappings(item, key)


def by_name(value: Any) -> Json | None:
    """Returns the entries of a list by their names, if each has a name of its own."""
    if not isinstance(value, list) or not all(isinstance(each, dict) and "name" in each for each in value):
        return None
    named = {each["name"]: each for each in value}
    return named if len(named) == len(value) else None


def below(path: str, key: str) -> str:
    """Returns the path of one key of the mapping at `path`."""
    if not key.isidentifier():
        return f"{path}[{json.dumps(key)}]"
    return f"{path}.{key}" if path and path[-1] != ":" else path + key


def root_of(document: str) -> str:
    return "" if document == JOB else f"{document}:"


def merged(base: Any, overlay: Any) -> Any:
    """Applies a JSON merge patch to a copy."""
    if not isinstance(overlay, dict):
        return copied(overlay)
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in overlay.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def substitute(data: Any, values: Mapping[str, object]) -> Any:
    """A value that is one whole placeholder keeps the type of what replaces it; unknown names are left."""
    if isinstance(data, dict):
        return {substitute(key, values): substitute(value, values) for key, value in data.items()}
    if isinstance(data, list):
        return [substitute(item, values) for item in data]
    if not isinstance(data, str) or "${" not in data:
        return data
    if whole := _PLACEHOLDER.fullmatch(data):
        return values.get(whole[1], data)
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), data)


def placeholders(data: Any, location: Location = ()) -> Iterator[tuple[str, Location]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from placeholders(key, (*location, key))
            yield from placeholders(value, (*location, key))
    elif isinstance(data, list):
        for position, item in enumerate(data):
            yield from placeholders(item, (*location, position))
    elif isinstance(data, str):
        yield from ((name, location) for name in _PLACEHOLDER.findall(data))


def changes_in_words(before: Any, after: Any, path: str = "") -> Iterator[str]:
    if before == after:
        return
    old, new = _parts(before, path), _parts(after, path)
    if old is not None and new is not None and type(before) is type(after):
        for part in old | new:
            yield from changes_in_words(old.get(part), new.get(part), part)
    elif after is None:
        yield f"removed {path}{_shown(' (was {})', before, path)}"
    else:
        yield f"set {path}{_shown(' to {}', after, path)}{_shown(' (was {})', before, path)}"


def lost(sent: Any, stored: Any, path: str) -> Iterator[str]:
    """Yields the paths of what was sent, and is not there. An empty value may be left out, and so is not missed."""
    if (parts := _parts(sent, path)) is not None:
        for part, value in parts.items():
            yield from lost(value, (_parts(stored, path) or {}).get(part), part)
    elif sent and stored is None:
        yield path


def _parts(value: Any, path: str) -> Json | None:
    """Returns what is in a mapping, or in a list of named entries, by its path."""
    if isinstance(value, dict):
        return {below(path, key): each for key, each in value.items()}
    named = by_name(value)
    return None if named is None else {f"{path}[name={name}]": each for name, each in named.items()}


def _shown(form: str, value: Any, path: str) -> str:
    text = json.dumps(value, ensure_ascii=False)
    is_variable = ".env" in path or '"env"' in text  # which may be a credential
    if value is None or is_variable:
        return ""
    return form.format(text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…")


def merge_patch(before: Json, after: Json) -> Json:
    patch: Json = dict.fromkeys(before.keys() - after.keys())
    for key, value in after.items():
        if value != before.get(key):
            both = isinstance(value, dict) and isinstance(before.get(key), dict)
            patch[key] = merge_patch(before[key], value) if both else value
    return patch
