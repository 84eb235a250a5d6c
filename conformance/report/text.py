"""Making other people's text safe to show."""

import re

from conformance.redaction.redactor import Redactor

# Control characters, what XML forbids, lone surrogates, and the marks that reorder text or break a line.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def redact(text: str) -> str:
    """Hide what has the shape of a credential, without changing line numbers."""
    return Redactor().text(text)


def printable(text: str) -> str:
    r"""Spell out each unprintable character, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def inert(line: str) -> str:
    """Make one printable line that no CI runner takes for a command."""
    line = printable(line).replace("\n", r"\n").replace("##[", r"##\[")
    return "\\" + line if line.lstrip().startswith("::") else line


def one_line(text: str, limit: int = 400) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def tail(text: str, limit: int) -> str:
    """Keep the end of a log, where the cause usually is."""
    if len(text) <= limit:
        return text
    kept = text[len(text) - limit :]
    kept = kept.partition("\n")[2] or kept
    return f"[{len(text) - len(kept):,} earlier characters are in the run folder]\n{kept}"


def is_web_link(text: str) -> bool:
    return re.fullmatch(r"https?://[^\s<>\"'`\\]+", text) is not None


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
