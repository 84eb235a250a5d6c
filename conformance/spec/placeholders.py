"""`${name}` in a case's or a dialect's values."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from conformance.spec.yamlfile import Location

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")


def substitute(data: Any, values: Mapping[str, object]) -> Any:
    """A value that is one whole placeholder keeps the type of what replaces it; unknown names are left."""
    if isinstance(data, dict):
        return {substitute(key, values): substitute(value, values) for key, value in data.items()}
    if isinstance(data, list):
        return [substitute(item, values) for item in data]
    if not isinstance(data, str) or "${" not in data:
        return data
    if whole := PLACEHOLDER.fullmatch(data):
        return values.get(whole[1], data)
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), data)


def placeholders(data: Any, location: Location = ()) -> Iterator[tuple[str, Location]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from placeholders([key, value] if isinstance(value, str) else value, (*location, key))
    elif isinstance(data, list):
        for position, item in enumerate(data):
            yield from placeholders(item, (*location, position))
    elif isinstance(data, str):
        yield from ((name, location) for name in PLACEHOLDER.findall(data))
