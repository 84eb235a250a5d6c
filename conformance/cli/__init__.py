"""The `conformance` command. Each command imports what it needs when it runs, so that the light ones start at once."""

import errno
import gc
import io
import sys
from typing import Any, TextIO

from conformance.errors import ConformanceError
from conformance.report.text import inert

_YOUNG_OBJECTS = 50_000  # between collections; Python's 700 has it search each loaded case many times


def main() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    from conformance.cli.app import app  # only here, so that the new threshold speeds up its imports

    # A stream that was closed at the start is None.
    sys.stdout, sys.stderr = (each and _ignoring_a_lost_reader(each) for each in (sys.stdout, sys.stderr))
    try:
        app(prog_name="conformance")
    except ConformanceError as error:
        print("\n".join(map(inert, f"error: {error}".replace("\r\n", "\n").split("\n"))), file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # or Python searches all that was loaded for cycles as it ends


class _ForgivingFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            return len(data)


def _ignoring_a_lost_reader(stream: TextIO) -> TextIO:
    """After `| head` or a closed terminal, a command still cleans up, writes its report and exits by its verdict."""
    file = io.BufferedWriter(_ForgivingFile(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)
