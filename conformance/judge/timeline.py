"""The timeline file: one entry a line, in the order that the harness learnt things. See `entries`.

With --account, `objects.jsonl` lies beside it. That has the changes to objects of every kind, which go on after the
verdict.
"""

import gzip
import json
from pathlib import Path

from conformance.errors import InputError
from conformance.spec.model import Json

FILE_NAME = "timeline.jsonl"
OBJECTS_NAME = "objects.jsonl"
ATTEMPT = "attempt-"  # with a number: the folder, within a trial's, of an attempt that a crash interrupted
FORMAT = 2
MAX_ENTRIES = 5000  # changes to objects and logs
MAX_BYTES = 64 * 1024 * 1024
MAX_LOG_BYTES = 64 * 1024


def read_timeline(path: Path) -> list[Json]:
    try:
        # What follows the last newline was cut off mid-write; such a timeline has no `end` either.
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            entries: list[Json] = [json.loads(line) for line in file.read().split(b"\n")[:-1]]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not a timeline ({error})") from error
    if not entries or not all(isinstance(entry, dict) and {"type", "t"} <= entry.keys() for entry in entries):
        raise InputError(f"{path}: not a timeline")
    if entries[0].get("format") not in (1, FORMAT):
        raise InputError(f"{path}: timeline format {entries[0].get('format')} is unknown; upgrade the harness")
    return entries
