"""A program's output, on its way to a log."""

from contextlib import suppress
from io import BufferedReader
from typing import BinaryIO

from conformance.redaction.redactor import SHARED

_LONGEST_LINE = 1024 * 1024


def copy_redacted(source: BufferedReader, log: BinaryIO) -> None:
    """Whole lines at a time, so that no credential is cut in two. Closes both at the end of `source`."""
    with source, log:
        held = b""
        while chunk := source.read1():
            held += chunk
            ready = len(held) if len(held) > _LONGEST_LINE else _whole_lines(held)
            _write(log, held[:ready])
            held = held[ready:]
        _write(log, held)


def _whole_lines(data: bytes) -> int:
    """Their length, short of a key whose end is still to come."""
    begin = data.rfind(b"PRIVATE KEY-----")
    unfinished = begin > data.rfind(b"-----BEGIN ") > data.rfind(b"-----END ")
    return data.rfind(b"\n", 0, begin if unfinished else None) + 1


def _write(log: BinaryIO, data: bytes) -> None:
    with suppress(OSError):  # on a full disk the program must not be left waiting
        log.write(SHARED.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape"))
