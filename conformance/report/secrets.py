"""Taking credentials out of text, without changing its line numbers."""

import base64
import binascii
import contextlib
import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

REDACTED = "[redacted]"
MIN_SECRET_LENGTH = 6  # a shorter value, such as `1` or `true`, is hidden in its Secret but not hunted in other text

_QUOTE = r"""\\*["']?"""  # JSON inside JSON has escaped quotes
_VALUE = r"""[^\s"'\\,;&{}\[\]]"""
_KEY = (
    r"(?:token|password|passwd|secret[-_]?(?:access[-_]?)?key|api[-_]?key"
    r"|(?<=client[-_])secret|-(?:key|certificate)-data)"
)
_KEY_WORDS = ("token", "passw", "secret", "apikey", "api-key", "api_key", "-key-data", "-certificate-data")
# Each pattern's group is the secret. It is tried only where one of its words starts, which is far quicker.
_PATTERNS = [
    (words, re.compile(pattern))
    for words, pattern in (
        (("-----begin",), r"-----BEGIN [A-Z ]*PRIVATE KEY-----((?:(?!-----END )[\w\s+/=\\:,\[\]-])+)"),
        (("eyj",), r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
        (("ls0tls1crudjti",), r"(LS0tLS1CRUdJTi[\w+/=]+)"),  # PEM in base64, as in a kubeconfig
        (("bearer",), r"(?i)\bbearer +((?=[\w.~+/=-]*[\d._=-]\w|\w{16})[\w.~+/=-]{6,})"),
        (("authorization",), rf"(?i)authorization{_QUOTE}[:=] ?\[?{_QUOTE}(?:basic|bearer) +({_VALUE}+)"),
        (("://",), r"://[^\s/:@\"']*:([^\s/@\"']+)@"),
        (
            _KEY_WORDS,
            rf"(?i){_KEY}{_QUOTE}(?:=|:(?! [a-z]+ [a-z]) ?){_QUOTE}(?!(?:true|false|null|bearer)\b)({_VALUE}{{4,}})",
        ),
        (
            _KEY_WORDS,  # a container's environment variable
            rf"(?i){_KEY}{_QUOTE},?\s+{_QUOTE}value{_QUOTE}: ?{_QUOTE}({_VALUE}+)",
        ),
    )
]
_SECRET_NAME = re.compile(f"(?i){_KEY}$")
_SECRET_KIND = re.compile(rf"kind{_QUOTE}: ?{_QUOTE}Secret\b")
_INLINE_DATA = re.compile(rf"(\b(?:data|stringData){_QUOTE}: ?\{{)((?:\"(?:[^\"\\\n]|\\.)*\"|[^{{}}])*+)")
_BLOCK_DATA = re.compile(r"(?m)^([ -]*)(?:data|stringData):[ \t]*(?:#.*)?\r?\n")


def redact(text: str, secrets: Collection[str] = ()) -> str:
    """Hide what looks like a credential, the data of any Secret that `text` spells out, and `secrets`."""
    if _SECRET_KIND.search(text):
        text = _hide_secret_data(text)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, _blank(secret))
    lower = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    spans = []
    for words, pattern in _PATTERNS:
        starts = (each.start() for word in words if word in lower for each in re.finditer(word, lower))
        spans += [found.span(1) for start in starts if (found := pattern.match(text, start))]
    parts, position = [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > position:
            parts += [text[position:start], _blank(text[max(start, position) : end])]
            position = end
    return "".join(parts) + text[position:]


def redact_json(value: Any, secrets: Collection[str] = ()) -> Any:
    if isinstance(value, str):
        return redact(value, secrets)
    if isinstance(value, list | tuple):
        return [redact_json(each, secrets) for each in value]
    if isinstance(value, dict):
        hidden: dict[str, Any] = {key: dict.fromkeys(data, REDACTED) for key, data in _secret_data(value)}
        if value.get("value") and _SECRET_NAME.search(str(value.get("name"))):
            hidden["value"] = REDACTED
        return {key: hidden.get(key) or redact_json(each, secrets) for key, each in value.items()}
    return value


def secrets_in(value: Any) -> set[str]:
    """The values of every Secret in some JSON, plain and in base64, so that they can be hidden wherever they recur."""
    if isinstance(value, list):
        return set().union(*map(secrets_in, value))
    if not isinstance(value, dict):
        return set()
    found = set()
    for key, data in _secret_data(value):
        for text in (str(each) for each in data.values() if each != REDACTED):
            with contextlib.suppress(binascii.Error, ValueError):
                plain = base64.b64decode(text).decode() if key == "data" else text
                if len(plain.strip()) >= MIN_SECRET_LENGTH:
                    found |= {plain.strip(), base64.b64encode(plain.encode()).decode()}
    return found | secrets_in(list(value.values()))


def secrets_in_yaml(text: str) -> set[str]:
    if _SECRET_KIND.search(text):
        with contextlib.suppress(yaml.YAMLError):
            return secrets_in(list(yaml.load_all(text, yaml.CBaseLoader)))
    return set()


def _secret_data(manifest: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if manifest.get("kind") == "Secret":
        yield from ((key, manifest[key]) for key in ("data", "stringData") if isinstance(manifest.get(key), dict))


def _hide_secret_data(text: str) -> str:
    """Loose text cannot be parsed, so a ConfigMap's data beside a Secret goes too."""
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
