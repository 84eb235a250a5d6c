"""The values that a CEL expression reads, in words. The library reports only the result, so they are looked up here."""

import json
import re
from collections.abc import Iterator
from typing import Any

from conformance.redaction.redactor import Redactor
from conformance.spec.model import Json

_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_SELECTION = rf"\.(\w+)\b(?!\s*\()|\[({_STRING}|\d+)\]"
_MACRO = r"\s*\.(?:all|exists|exists_one|map|filter)\(\s*(?P<bound>\w+)\s*,"
_TOKEN = re.compile(rf"{_STRING}|(?<![\w.])(?P<path>(?P<root>[A-Za-z_]\w*)(?:{_SELECTION})*)|{_MACRO}|[()]")
_MISSING = object()
_MOST_VALUES = 6
_LONGEST = 160


def readings(source: str, variables: Json) -> Iterator[str]:
    """Such as `object.spec.maxReplicas is 2`. A macro's variable has a value for each item that it ranges over."""
    scope = {name: [Redactor().json(value)] for name, value in variables.items() if re.search(rf"\b{name}\b", source)}
    receivers: list[list[Any]] = [[]]  # at each depth of brackets, the values of the latest path
    for token in _TOKEN.finditer(source):
        if token["bound"]:
            scope[token["bound"]] = [item for each in receivers[-1] if isinstance(each, list | dict) for item in each]
        if token["bound"] or token[0] == "(":
            receivers.append([])
        elif token[0] == ")":
            del receivers[max(1, len(receivers) - 1) :]
        elif token["path"]:
            receivers[-1] = values = [_select(each, token["path"]) for each in scope.get(token["root"], [])]
            # Of a collection that is only ranged over or tested for, it is the items that matter.
            is_opened = re.match(_MACRO, source[token.end() :]) or source[: token.start()].endswith("has(")
            if values and not (is_opened and any(each and isinstance(each, list | dict) for each in values)):
                yield f"{token['path']} is {_listed(values)}"


def _select(value: Any, path: str) -> Any:
    for name, key in re.findall(_SELECTION, path):
        try:
            value = value[name or (int(key) if key.isdecimal() else key[1:-1])]
        except (LookupError, TypeError):
            return _MISSING
    return value


def _listed(values: list[Any]) -> str:
    texts = list(dict.fromkeys(map(_shown, values)))
    return " or ".join(texts[:_MOST_VALUES]) + (" or more" if len(texts) > _MOST_VALUES else "")


def _shown(value: Any) -> str:
    text = "not set" if value is _MISSING else json.dumps(_by_name(value), ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _by_name(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_by_name, value))
    is_object = isinstance(value, dict) and "kind" in value and isinstance(value.get("metadata"), dict)
    return value["metadata"].get("name") if is_object else value
