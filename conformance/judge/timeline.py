"""The timeline file: one entry a line, in the order that the harness learnt things. See `entries`.

With --account, `objects.jsonl` lies beside it. That has the changes to objects of every kind, which go on after the
verdict.
"""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from conformance.errors import InputError
from conformance.spec.model import Json

FILE_NAME = "timeline.jsonl"
OBJECTS_NAME = "objects.jsonl"
ATTEMPT = "attempt-"  # with a number: the folder, within a trial's, of an attempt that a crash interrupted
FORMAT = 2
# A timeline may have this much for each hundred pods that its jobs ask for.
MAX_ENTRIES = 5000  # changes to objects and logs
MAX_BYTES = 64 * 1024 * 1024
MAX_LOG_BYTES = 64 * 1024


def read_timeline(path: Path) -> list[Json]:
    return list(stream_timeline(path))


def stream_timeline(path: Path) -> Iterator[Json]:
    """Reads an entry at a time, as the timeline of a thousand pods would take hundreds of megabytes."""
    is_first = True
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            # What follows the last newline was cut off mid-write; such a timeline has no `end` either.
            for entry in (json.loads(line) for line in file if line.endswith(b"\n")):
                if not (isinstance(entry, dict) and {"type", "t"} <= entry.keys()):
                    raise InputError(f"{path}: not a timeline")
                if is_first and entry.get("format") not in (1, FORMAT):
                    raise InputError(f"{path}: timeline format {entry.get('format')} is unknown; upgrade the harness")
                is_first = False
                yield entry
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not a timeline ({error})") from error
    if is_first:
        raise InputError(f"{path}: not a timeline")
