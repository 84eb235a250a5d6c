"""The places in JSON that hold a credential, whatever object they are part of."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from conformance.redaction.shapes import REDACTED, credential_spans, is_secret_name

# A switch, or a reference to a parameter or another variable.
_NO_CREDENTIAL = re.compile(r"(?i)|true|false|null|none|\$[({]?\w+[)}]|" + re.escape(REDACTED))


def secret_keys(item: dict[str, Any]) -> set[str]:
    """A Secret's data, the `value` of a variable with a secret's name, and any key with such a name."""
    keys = {key for key in item if is_secret_name(str(key))}
    if "value" in item and is_secret_name(str(item.get("name"))):
        keys.add("value")
    keys = {key for key in keys if _may_be_credential(item[key])}
    if item.get("kind") == "Secret":
        keys |= {key for key in ("data", "stringData") if item.get(key)}
    return keys


def secret_positions(items: list[Any]) -> set[int]:
    """The arguments that follow a flag such as `--token`."""
    flags = (position for position, each in enumerate(items[:-1]) if isinstance(each, str) and each.startswith("--"))
    values = (position + 1 for position in flags if "=" not in items[position] and is_secret_name(items[position]))
    return {position for position in values if _may_be_credential(items[position]) and items[position][0] != "-"}


def embedded(text: str) -> Any:
    """The object in a string such as the last-applied annotation, or None."""
    if text.startswith('{"'):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def credentials_in(value: Any, in_text: bool = False) -> Iterator[str]:
    """`in_text` adds what only has a credential's shape, which in a log or a message may be an ordinary word."""
    if isinstance(value, str):
        yield from (value[start:end] for start, end in credential_spans(value)) if in_text else ()
        if inner := embedded(value):
            yield from credentials_in(inner, in_text)
    elif isinstance(value, list):
        yield from (value[position] for position in secret_positions(value))
        for each in value:
            yield from credentials_in(each, in_text)
    elif isinstance(value, dict):
        for key in secret_keys(value):
            for each in value[key].values() if isinstance(value[key], dict) else [value[key]]:
                yield from _with_decoded(str(each)) if key == "data" else [str(each)]
        for each in value.values():
            yield from credentials_in(each, in_text)


def _may_be_credential(value: object) -> bool:
    return isinstance(value, str) and not _NO_CREDENTIAL.fullmatch(value)


def _with_decoded(encoded: str) -> Iterator[str]:
    yield encoded
    with suppress(ValueError):
        yield base64.b64decode(encoded).decode()
