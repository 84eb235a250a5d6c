"""Recognising a credential: by its own shape, by the name in front of it, or by its place in JSON."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

REDACTED = "[redacted]"
EMBEDDED_START = '{"'

Span = tuple[int, int]

_QUOTE = r"""\\*["']?"""  # JSON inside JSON has escaped quotes
_BARE = r"""[^\s"'\\,;&{}\[\]]"""
_HARMLESS = r"(?!(?:true|false|null|bearer)\b)"
_QUOTED = rf"""(?P<quote>\\*["']){_HARMLESS}(?P<secret>[^\s,:)\]}}].*?)(?<!\\)(?P=quote)"""
_KEY = (
    r"(?:token|passw(?:or)?d|passphrase|(?<=_)(?:pass|pwd)|(?<=[-_])secret"
    r"|(?:api|access|secret|private)[-_]?key|-(?:key|certificate)-data)"
)
_KEY_WORDS = ("token", "pass", "pwd", "secret", "apikey", "api-key", "api_key", "access", "private", "-key-", "-certif")
_VALUE_FIELD = rf"{_QUOTE},?\s+{_QUOTE}value{_QUOTE}: ?"  # of a container's environment variable
# A pattern is tried only where one of its words starts, which is far quicker.
_PATTERNS = [
    (words, re.compile(pattern))
    for words, pattern in (
        (("-----begin",), r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>(?:(?!-----END )[\w\s+/=\\:,\[\]-])+)"),
        (("eyj",), r"\b(?P<secret>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
        (("ls0tls1crudjti",), r"(?P<secret>LS0tLS1CRUdJTi[\w+/=]+)"),  # PEM in base64, as in a kubeconfig
        (("hf_", "ghp_"), r"\b(?P<secret>(?:hf|ghp)_[A-Za-z0-9]{30,})"),
        (("bearer",), r"(?i)\bbearer +(?P<secret>(?=[\w.~+/=-]*[\d._=-]\w|\w{16})[\w.~+/=-]{6,})"),
        (("authorization",), rf"(?i)authorization{_QUOTE}[:=] ?\[?{_QUOTE}(?:basic|bearer) +(?P<secret>{_BARE}+)"),
        (("://",), r"://[^\s/:@\"']*:(?P<secret>[^\s/@\"']+)@"),
        (("--",), rf"(?i)--[\w-]{{0,40}}{_KEY} +(?![-$]){_QUOTE}(?P<secret>{_BARE}{{4,}})"),
        (_KEY_WORDS, rf"(?i){_KEY}{_QUOTE}(?:\]? ?[!=]?=|:) ?{_QUOTED}"),
        (_KEY_WORDS, rf"(?i){_KEY}{_QUOTE}=(?!=){_QUOTE}{_HARMLESS}(?P<secret>{_BARE}+)"),
        (_KEY_WORDS, rf"(?i){_KEY}{_QUOTE}:(?! [a-z]+ [a-z]) ?{_QUOTE}{_HARMLESS}(?P<secret>{_BARE}{{4,}})"),
        (_KEY_WORDS, rf"(?i){_KEY}{_VALUE_FIELD}{_QUOTED}"),
        (_KEY_WORDS, rf"(?i){_KEY}{_VALUE_FIELD}{_QUOTE}{_HARMLESS}(?P<secret>{_BARE}+)"),
    )
]
_ANY_WORD = re.compile("|".join(sorted({word for words, _ in _PATTERNS for word in words})))
_SECRET_NAME = re.compile(
    rf"(?i)(?:{_KEY}|secret|(?-i:_KEY))(?:_?\d+)?$"
    r"|(?:password|api_key|secret_key)_(?!\w*(?:file|path|dir|name|ref|length)$)"
)
_SECRET_KIND = re.compile(rf"kind{_QUOTE}: ?{_QUOTE}Secret\b")
_INLINE_DATA = re.compile(rf"(\b(?:data|stringData){_QUOTE}: ?\{{)((?:\"(?:[^\"\\\n]|\\.)*\"|[^{{}}])*+)")
_BLOCK_DATA = re.compile(r"(?m)^([ -]*)(?:data|stringData):[ \t]*(?:#.*)?\r?\n")
# A switch, or a reference to a parameter or another variable.
_NO_CREDENTIAL = re.compile(r"(?i)|true|false|null|none|\$[({]?\w+[)}]|" + re.escape(REDACTED))


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """This is true of HF_TOKEN and apiKey, and not of MAX_TOKENS, PASSWORD_FILE or secretName."""
    return _SECRET_NAME.search(name) is not None


def credential_spans(text: str) -> list[Span]:
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    spans: list[Span] = []
    if len(text) < 200 and not _ANY_WORD.search(lower):  # most of an object's strings
        return spans
    for words, pattern in _PATTERNS:
        starts = (each.start() for word in words if word in lower for each in re.finditer(word, lower))
        spans += [found.span("secret") for start in starts if (found := pattern.match(text, start))]
    return spans


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Returns `text` without what the spans cover, and with its lines where they were."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, last_end = merged.pop()
            end = max(end, last_end)
        merged.append((start, end))
    parts, position = [], 0
    for start, end in merged:
        parts += [text[position:start], _blank(text[start:end])]
        position = end
    return "".join(parts) + text[position:]


def without_secret_data(text: str) -> str:
    """Blanks a Secret's data. Loose text cannot be parsed, so a ConfigMap's data beside a Secret goes too."""
    if not _SECRET_KIND.search(text):
        return text
    lines = _INLINE_DATA.sub(lambda found: found[1] + _blank(found[2]), text).split("\n")
    inside = None
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if inside is not None and (indent > inside or not line.strip()):
            lines[number] = line[:indent] + REDACTED if line.strip() else line
        else:
            inside = len(found[1]) if (found := _BLOCK_DATA.match(line + "\n")) else None
    return "\n".join(lines)


def _blank(secret: str) -> str:
    return re.sub(r"\S[^\n]*", REDACTED, secret)


@lru_cache(maxsize=4096)  # every version of an object repeats the same keys
def _secret_names(names: tuple[object, ...]) -> tuple[Any, ...]:
    return tuple(name for name in names if is_secret_name(str(name)))


def secret_keys(item: dict[str, Any]) -> list[str]:
    """Finds a Secret's data, the `value` of a variable with a secret's name, and any key with such a name."""
    names = _secret_names(tuple(item))
    if "value" in item and is_secret_name(str(item.get("name"))):
        names += ("value",)
    keys = [key for key in names if _may_be_credential(item[key])] if names else []
    if item.get("kind") == "Secret":
        keys += [key for key in ("data", "stringData") if item.get(key)]
    return keys


def secret_positions(items: Sequence[Any]) -> list[int]:
    """Finds the arguments that follow a flag such as `--token`."""
    found = []
    for position, (flag, value) in enumerate(pairwise(items), 1):
        is_secret_flag = isinstance(flag, str) and flag.startswith("--") and "=" not in flag and is_secret_name(flag)
        if is_secret_flag and _may_be_credential(value) and not value.startswith("-"):
            found.append(position)
    return found


def embedded(text: str) -> Any:
    """Returns the object in a string such as the last-applied annotation, or None."""
    if text.startswith(EMBEDDED_START):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def credentials_in(value: Any, in_text: bool = False) -> list[str]:
    """Finds the credentials in JSON. `in_text` adds what only has the shape of one, and may be an ordinary word."""
    found: list[str] = []
    unvisited = [value]
    for each in unvisited:  # a loop, not recursion, as this runs on every watch event
        if isinstance(each, str):
            if in_text:
                found += [each[start:end] for start, end in credential_spans(each)]
            if each.startswith(EMBEDDED_START):
                unvisited.append(embedded(each))
        elif isinstance(each, dict):
            for key in secret_keys(each):
                for secret in each[key].values() if isinstance(each[key], dict) else [each[key]]:
                    found += _with_decoded(str(secret)) if key == "data" else [str(secret)]
            unvisited += each.values()
        elif isinstance(each, list):
            found += [each[position] for position in secret_positions(each)]
            unvisited += each
    return found


def _may_be_credential(value: object) -> bool:
    return isinstance(value, str) and not _NO_CREDENTIAL.fullmatch(value)


def _with_decoded(encoded: str) -> Iterator[str]:
    yield encoded
    with suppress(ValueError):
        yield base64.b64decode(encoded).decode()
