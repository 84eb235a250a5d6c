"""How one version of an object differs from another: in words, or as a merge patch."""

import json
from collections.abc import Iterator
from typing import Any

from conformance.spec.model import Json

_LONGEST_VALUE = 90


def sentences(before: Any, after: Any, path: str = "") -> Iterator[str]:
    if before == after:
        return
    parts = _parts(before), _parts(after)
    if parts[0] is not None and parts[1] is not None and type(before) is type(after):
        for part in parts[0] | parts[1]:
            yield from sentences(
                parts[0].get(part),
                parts[1].get(part),
                path + (part if path and path[-1] != ":" else part.removeprefix(".")),
            )
    elif after is None:
        yield f"removed {path}{_shown(' (was {})', before, path)}"
    else:
        yield f"set {path}{_shown(' to {}', after, path)}{_shown(' (was {})', before, path)}"


def lost(sent: Any, stored: Any, path: str) -> Iterator[str]:
    """The paths of what was sent, and is not there. An empty value may be left out, and so is not missed."""
    if (parts := _parts(sent)) is None:
        yield from [path] if sent and stored is None else []
    for part, value in (parts or {}).items():
        yield from lost(value, (_parts(stored) or {}).get(part), path + part)


def _parts(value: Any) -> Json | None:
    """What is in a mapping, or in a list of named entries, by how a field path reaches it."""
    if isinstance(value, dict):
        return {f".{key}" if key.isidentifier() else f"[{json.dumps(key)}]": each for key, each in value.items()}
    if isinstance(value, list) and all(isinstance(each, dict) and "name" in each for each in value):
        named = {f"[name={each['name']}]": each for each in value}
        return named if len(named) == len(value) else None
    return None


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
