"""A run's private temporary folder. Its lock, which the kernel frees however the run ends, tells live from dead."""

import fcntl
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import InfrastructureError
from conformance.spec.model import Json
from conformance.spec.workload import DOMAIN

_PREFIX = f"{DOMAIN}-run-"
SIDE_PREFIX = "conformance-"  # of a second folder, beside the first, which the note `side` names
_LOCK, _NOTES = "lock", "notes.json"


@dataclass(frozen=True)
class Workspace:
    path: Path

    @property
    def notes(self) -> Json:
        """Returns what `conformance cleanup` needs to know of the run."""
        try:
            notes: Json = json.loads((self.path / _NOTES).read_text())
        except FileNotFoundError:
            return {}
        return notes

    def note(self, **facts: object) -> None:
        draft = self.path / f"{_NOTES}.new"
        draft.write_text(json.dumps(self.notes | facts))
        draft.replace(self.path / _NOTES)

    @property
    def live(self) -> bool:
        with suppress(FileNotFoundError), (self.path / _LOCK).open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def remove(self) -> None:
        if (side := self.notes.get("side", "")).startswith(SIDE_PREFIX):
            shutil.rmtree(self.path.with_name(side), ignore_errors=True)
        shutil.rmtree(self.path, ignore_errors=True)


@contextmanager
def workspace(run_id: str) -> Iterator[Workspace]:
    try:
        space = Workspace(Path(tempfile.mkdtemp(prefix=_PREFIX)))
        lock = (space.path / _LOCK).open("w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        space.note(run=run_id)  # after the lock, since a folder with notes and a free lock counts as dead
    except OSError as error:
        raise InfrastructureError(f"cannot make a temporary folder: {error}") from error
    with lock:
        try:
            yield space
        finally:
            if not space.notes.get("delete_kind"):  # else cleanup still has work to do
                space.remove()


def workspaces() -> list[Workspace]:
    """Returns this user's workspaces, live or dead."""
    found = []
    for path in sorted(Path(tempfile.gettempdir()).glob(f"{_PREFIX}*")):
        with suppress(FileNotFoundError):
            if path.lstat().st_uid == os.getuid() and not path.is_symlink() and (path / _NOTES).is_file():
                found.append(Workspace(path))
    return found
