"""Hiding credentials in JSON, text and logs: in their places, by their shapes, and wherever a known one recurs."""

import base64
import json
import re
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from io import BufferedReader
from typing import Any, BinaryIO
from urllib.parse import quote, quote_plus

from conformance.redaction.shapes import (
    REDACTED,
    Span,
    blanked,
    credential_spans,
    embedded,
    secret_keys,
    secret_positions,
    without_secret_data,
)

MIN_LENGTH = 6  # a shorter value, such as `1` or `admin`, is hidden in its place but not looked for elsewhere
_MIN_PART_LENGTH = 12  # of one line of a longer value
_FRAGMENT_LENGTH = 8
_SHORT = 2000

# These say what a thing is. A password that happens to be `default` or `success` must leave them readable.
IDENTIFIERS = frozenset(
    {"apiVersion", "kind", "name", "namespace", "uid", "type", "event", "phase", "status", "pod", "job"}
    | {"id", "case", "dialect", "level", "verdict", "evidence", "exercised"}
)
_LONGEST_LINE = 1024 * 1024


class Redactor:
    """Hides credentials, among them those that it has learnt. It is safe to share between threads."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.values: frozenset[str] = frozenset()
        self._spellings: frozenset[str] = frozenset()
        self._learning = threading.Lock()
        self.learn(values)

    def learn(self, values: Iterable[str]) -> frozenset[str]:
        """Remembers credentials, and returns those that are new."""
        wanted = frozenset(each for each in values if len(each.strip()) >= MIN_LENGTH and REDACTED not in each)
        with self._learning:
            if new := wanted - self.values:
                self._spellings = self._spellings.union(*map(_spellings, new))
                self.values |= new
        return new

    def text(self, text: str) -> str:
        """Returns the text without credentials, and with its lines where they were."""
        text, by_shape = (_by_shape_remembered if len(text) < _SHORT else _by_shape)(text)
        if not (by_shape or self._spellings):
            return text
        spans = [*by_shape, *(span for each in self._spellings for span in _occurrences(each, text))]
        return blanked(text, spans) if spans else text

    def excerpt(self, text: str) -> str:
        """Cleans a message that quotes other text, and so may hold only part of a value."""
        text, size = self.text(text), _FRAGMENT_LENGTH
        starts = (at for at in range(len(text) - size + 1) if any(text[at : at + size] in each for each in self.values))
        return blanked(text, [(at, at + size) for at in starts])

    def json(self, value: Any, identifiers: Collection[str] = IDENTIFIERS) -> Any:
        """Returns a copy without credentials. Under the keys in `identifiers`, known values are not looked for."""
        if isinstance(value, str):
            if not (inner := embedded(value)):
                return self.text(value)
            clean = self.json(inner, identifiers)
            return value if clean == inner else json.dumps(clean)
        if isinstance(value, (list, tuple)):
            items = [self.json(each, identifiers) for each in value]
            for position in secret_positions(value):
                items[position] = REDACTED
            return items
        if not isinstance(value, dict):
            return value
        copy: dict[Any, Any] = {}
        for key, each in value.items():
            if isinstance(each, str) and len(each) < _SHORT and _is_plain(each) and not self._spellings:
                copy[key] = each  # nearly all of an object, and this runs on every watch event
            else:
                copy[key] = (_BY_SHAPE if key in identifiers and _is_name(each) else self).json(each, identifiers)
        for key in secret_keys(value):
            copy[key] = dict.fromkeys(value[key], REDACTED) if isinstance(value[key], dict) else REDACTED
        return copy


def _by_shape(text: str) -> tuple[str, list[Span]]:
    text = without_secret_data(text)
    return text, credential_spans(text)


_by_shape_remembered = lru_cache(4096)(_by_shape)  # every version of an object repeats the same short values


@lru_cache(4096)
def _is_plain(text: str) -> bool:
    return not embedded(text) and _by_shape(text) == (text, [])


def _is_name(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))


def _occurrences(spelling: str, text: str) -> Iterator[Span]:
    """Finds a value in a text, in which YAML may have folded it at any of its spaces."""
    words = spelling.split()
    if words[0] in text:
        yield from (found.span() for found in re.finditer(r"\s+".join(map(re.escape, words)), text))


def _spellings(value: str) -> set[str]:
    """Returns a value as JSON (Go's too), YAML, a pod's spec, a URL and base64 write it."""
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


def copy_redacted(source: BufferedReader, log: BinaryIO) -> None:
    """Copies a program's output in whole lines, so that no credential is cut in two. It closes both files."""
    with source, log:
        held = b""
        while chunk := source.read1():
            held += chunk
            ready = len(held) if len(held) > _LONGEST_LINE else _whole_lines(held)
            _write(log, held[:ready])
            held = held[ready:]
        _write(log, held)


def _whole_lines(data: bytes) -> int:
    """Returns the length of the whole lines, short of a key whose end is still to come."""
    begin = data.rfind(b"PRIVATE KEY-----")
    unfinished = begin > data.rfind(b"-----BEGIN ") > data.rfind(b"-----END ")
    return data.rfind(b"\n", 0, begin if unfinished else None) + 1


def _write(log: BinaryIO, data: bytes) -> None:
    with suppress(OSError):  # on a full disk the program must not be left waiting
        log.write(SHARED.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape"))
