"""A file at a fixed path, shared by all the runs on a machine."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from conformance.errors import InfrastructureError

_MARK = b"A placeholder made by training-conformance; delete it if no run is going on.\n"
_ATTEMPTS = 20


@contextmanager
def placeholder(path: Path) -> Iterator[None]:
    """Some file is at `path` meanwhile. The last run to leave removes it, unless it is somebody else's."""
    made = [folder for folder in path.parents if not os.path.exists(folder)]
    file = _share(path)
    try:
        yield
    finally:
        if file:
            with file, suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if path.read_bytes() == _MARK:
                    path.unlink()
                    for folder in made:
                        folder.rmdir()


def _share(path: Path) -> BinaryIO | None:
    for _ in range(_ATTEMPTS):  # a run that is leaving can remove the file or its folder at any point
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), path.open("xb") as new:
                new.write(_MARK)
            file = path.open("rb")
        except FileNotFoundError:
            continue
        except OSError as error:
            if os.path.exists(path):
                return None
            raise InfrastructureError(f"the operator needs a file at {path}: {error.strerror}") from error
        fcntl.flock(file, fcntl.LOCK_SH)
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()
    raise InfrastructureError(f"the operator needs a file at {path}, which is a broken link or keeps vanishing")
