"""Recognising a credential in loose text, by its own shape or by the name in front of it."""

import re
from collections.abc import Iterable
from functools import lru_cache

REDACTED = "[redacted]"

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


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """True of HF_TOKEN and apiKey; not of MAX_TOKENS, PASSWORD_FILE or secretName."""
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
    """`text` without what the spans cover, and with its lines where they were."""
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
    """Loose text cannot be parsed, so a ConfigMap's data beside a Secret goes too."""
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
