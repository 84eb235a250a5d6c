"""Hiding credentials: in their places, by their shapes, and wherever a known one recurs."""

import base64
import json
import re
import threading
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

from conformance.redaction.places import embedded, secret_keys, secret_positions
from conformance.redaction.shapes import REDACTED, Span, blanked, credential_spans, without_secret_data

MIN_LENGTH = 6  # a shorter value, such as `1` or `admin`, is hidden in its place but not looked for elsewhere
_MIN_PART_LENGTH = 12  # of one line of a longer value
_FRAGMENT_LENGTH = 8
_SHORT = 2000

# These say what a thing is. A password that happens to be `kubeflow` or `success` must leave them readable.
IDENTIFIERS = frozenset(
    {"apiVersion", "kind", "name", "namespace", "uid", "type", "event", "phase", "status", "pod", "job"}
    | {"id", "case", "dialect", "level", "verdict", "evidence", "exercised"}
)


class Redactor:
    """Safe to share between threads."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: frozenset[str] = frozenset()
        self._spellings: frozenset[str] = frozenset()
        self._learning = threading.Lock()
        self.learn(values)

    def learn(self, values: Iterable[str]) -> frozenset[str]:
        """Returns those that are new."""
        wanted = frozenset(each for each in values if len(each.strip()) >= MIN_LENGTH and REDACTED not in each)
        with self._learning:
            if new := wanted - self.values:
                self._spellings = self._spellings.union(*map(_spellings, new))
                self.values |= new
        return new

    def text(self, text: str) -> str:
        """Keeps the line numbers."""
        text, by_shape = (_by_shape_remembered if len(text) < _SHORT else _by_shape)(text)
        spans = [*by_shape, *(span for each in self._spellings for span in _occurrences(each, text))]
        return blanked(text, spans) if spans else text

    def excerpt(self, text: str) -> str:
        """For a message that quotes other text, and so may hold only part of a value."""
        text, size = self.text(text), _FRAGMENT_LENGTH
        starts = (at for at in range(len(text) - size + 1) if any(text[at : at + size] in each for each in self.values))
        return blanked(text, [(at, at + size) for at in starts])

    def json(self, value: Any, identifiers: Collection[str] = IDENTIFIERS) -> Any:
        """A copy. Under the keys in `identifiers`, text is not searched for known values."""
        if isinstance(value, str):
            if (inner := embedded(value)) and (clean := self.json(inner, identifiers)) != inner:
                return json.dumps(clean)
            return value if inner else self.text(value)
        if isinstance(value, list | tuple):
            positions = secret_positions(list(value))
            return [REDACTED if at in positions else self.json(each, identifiers) for at, each in enumerate(value)]
        if not isinstance(value, dict):
            return value
        hidden, copy = secret_keys(value), {}
        for key, each in value.items():
            if key in hidden:
                copy[key] = dict.fromkeys(each, REDACTED) if isinstance(each, dict) else REDACTED
            else:
                copy[key] = (_BY_SHAPE if key in identifiers and _is_name(each) else self).json(each, identifiers)
        return copy


def _by_shape(text: str) -> tuple[str, list[Span]]:
    text = without_secret_data(text)
    return text, credential_spans(text)


_by_shape_remembered = lru_cache(4096)(_by_shape)  # every version of an object repeats the same short values


def _is_name(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))


def _occurrences(spelling: str, text: str) -> Iterator[Span]:
    """YAML may fold a value at any of its spaces."""
    words = spelling.split()
    if words[0] in text:
        yield from (found.span() for found in re.finditer(r"\s+".join(map(re.escape, words)), text))


def _spellings(value: str) -> set[str]:
    """As JSON (Go's too), YAML, a pod's spec, a URL and base64 write it."""
    plain = {value.strip(), *(line.strip() for line in value.splitlines() if len(line.strip()) >= _MIN_PART_LENGTH)}
    found = plain | {each.replace(mark, mark * 2) for each in plain for mark in "$'"}
    for _ in range(2):
        escaped = {json.dumps(each, ensure_ascii=only)[1:-1] for each in found for only in (True, False)}
        found |= escaped | {re.sub("[<>&]", lambda mark: f"\\u{ord(mark[0]):04x}", each) for each in escaped}
    data = value.encode(errors="replace")
    found |= {quote(data, safe=""), quote_plus(data), base64.b64encode(data).decode()}
    # Within longer base64, as of `user:password`, it can start at any of the three bytes of a group.
    for skipped in range(3):
        groups = (len(data) - skipped) // 3
        found.add(base64.b64encode(data[skipped : skipped + 3 * groups]).decode())
    return {each for each in found if len(each) >= MIN_LENGTH}


_BY_SHAPE = Redactor()
# Learns from every trial, for what they all share: the logs of the operator and the cluster, and the results.
SHARED = Redactor()
