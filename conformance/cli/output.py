"""Output whose reader may go away, as after `| head` or a closed terminal.

The command still cleans up, writes its report, and exits by its verdict.
"""

import errno
import io
from typing import Any, TextIO


class _Forgiving(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            return len(data)


def outliving_its_reader(stream: TextIO) -> TextIO:
    file = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, stream.encoding, stream.errors, line_buffering=True)
