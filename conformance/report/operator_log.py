"""Picking, from an operator's log lines about one job, the one that says what went wrong."""

import re
from collections import Counter

from conformance.operator.panics import panic_text
from conformance.report.text import one_line, printable

# klog, zap's console and JSON forms, logrus, and Python's logging.
_ERROR = re.compile(r"""^[EF]\d{4} |\b(ERROR|PANIC|FATAL)\b|level"?[=:] ?"?(error|fatal)|\bpanic: """)
_WARNING = re.compile(r"""^W\d{4} |\bWARN(ING)?\b|level"?[=:] ?"?warn""")
# What every controller logs in the course of its races, and when a trial's job is removed.
_ROUTINE = re.compile(
    r"has been modified|already exists|not found|being terminated|StorageError|is not ready|failed to find job"
)
_OWN_WORDS = re.compile(r"""\b(?:error|err|msg)"?[=:] ?"((?:[^"\\]|\\.)+)\"""")


def telling_line(log: str) -> str:
    """A panic, whole; or else the error, or the warning, that it logged most often; empty if there is none."""
    if panic := next(filter(None, (panic_text(line) for line in log.splitlines() if "panic" in line)), None):
        return "panic: " + printable(panic)
    lines = [line for line in log.splitlines() if not _ROUTINE.search(line)]
    for level in (_ERROR, _WARNING):
        if found := Counter(_words(line) for line in lines if level.search(line)):
            [(words, times)] = found.most_common(1)
            return one_line(words, 300) + (f" ({times} times)" if times > 1 else "")
    return ""


def without_repeats(log: str) -> str:
    """A controller that retries logs the same again and again. Each line stays where it last stood."""
    latest: dict[str, tuple[str, int]] = {}
    for line in log.splitlines():
        _, times = latest.pop(key := re.sub(r"[0-9a-f-]{36}|\d{3,}|\d+[:.]\d+([:.]\d+)*", "", line), ("", 0))
        latest[key] = line, times + 1
    return "\n".join(line + (f" ({times} times)" if times > 1 else "") for line, times in latest.values())


def _words(line: str) -> str:
    quoted = _OWN_WORDS.findall(line)
    return str(quoted[-1]).replace('\\"', '"') if quoted else re.sub(r"^[A-Z]\d{4} [^\]]*\] |^\S+\t\w+\t", "", line)
