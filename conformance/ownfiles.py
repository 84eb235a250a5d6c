"""Which files in a results folder are the harness's own. It replaces and removes no others.

A file goes on the folder's list before it is written, so that a killed run's files are known too. When a command
ends, each gets its digest: one that somebody changes after that is theirs.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from conformance.errors import InputError

LIST = ".conformance-files"
UNPACKED = f"{LIST}.unpacked"  # comes out of an archive with the files that it lists


def start_list(folder: Path, files: Iterable[Path]) -> None:
    """Makes `files`, as they are now, the folder's own."""
    draft = folder / f"{LIST}.new"
    try:
        draft.write_text("".join(_line(folder, path, _digest(path)) for path in sorted(files)), "utf-8")
        draft.replace(folder / LIST)
    finally:
        draft.unlink(missing_ok=True)


def list_to_pack(folder: Path, files: Iterable[Path]) -> str:
    """Returns the text of `UNPACKED`, by which files are the folder's own again when its archive is unpacked there."""
    return "".join(_line(folder, path, _digest(path)) for path in files) + _line(folder, folder / UNPACKED, None)


def claim(path: Path) -> Path:
    """Puts a path on its results folder's list, before it is written. Outside a results folder it does nothing."""
    if folder := _folder_of(path):
        if os.path.lexists(path) and path not in own_files(folder, path):
            raise in_the_way(path)
        with (folder / LIST).open("a", encoding="utf-8") as file:
            file.write(_line(folder, path, None))
    return path


def in_the_way(path: Path) -> InputError:
    return InputError(f"{path} is not part of a conformance report, or was changed; move it, or choose another --out")


def listed(folder: Path, files: Iterable[Path]) -> list[Path]:
    """Returns the files that the harness wrote, changed since or not; in a folder with no list, all of them."""
    if not (folder / LIST).is_file():
        return list(files)
    names = _entries(folder, folder)
    return [path for path in files if path in names]


def own_files(folder: Path, under: Path) -> list[Path]:
    """Returns the unchanged own files below a path. Neither the list nor a link can point outside the folder."""
    root = folder.resolve()
    return [
        path
        for path, digest in _entries(folder, under).items()
        if path.is_file() and not path.is_symlink() and path.resolve().is_relative_to(root)
        if digest is None or digest == _digest(path)
    ]


def own_under(under: Path) -> list[Path]:
    folder = _folder_of(under / LIST)
    return own_files(folder, under) if folder else []


def copy(source: Path, target: Path) -> None:
    """Copies the own files below one path of a results folder to another."""
    for path in own_under(source):
        new = claim(target / path.relative_to(source))
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, new)


def remove(under: Path, keep: Iterable[Path] = ()) -> None:
    """Removes the own files below a path, and the folders that this empties."""
    kept = {path.resolve() for path in keep}
    for path in own_under(under):
        if path.resolve() not in kept:
            path.unlink()
            with suppress(OSError):  # not empty
                # A parent of `under` may be about to get another thread's file.
                for parent in (each for each in path.parents if each.is_relative_to(under)):
                    parent.rmdir()


def _folder_of(path: Path) -> Path | None:
    return next((parent for parent in path.parents if os.path.isfile(parent / LIST)), None)


def _entries(folder: Path, under: Path) -> dict[Path, str | None]:
    start = "[" if under == folder else json.dumps([under.relative_to(folder).as_posix()]).removesuffix('"]')
    entries = {}
    lists = [path for path in (folder / UNPACKED, folder / LIST) if path.is_file()]
    for line in (line for path in lists for line in path.read_text("utf-8", errors="replace").splitlines()):
        if line.startswith(start):
            with suppress(ValueError, TypeError):  # a line that a full disk cut off
                name, digest = json.loads(line)
                entries[folder / name] = digest
    return {path: digest for path, digest in entries.items() if path.is_relative_to(under)}


def _line(folder: Path, path: Path, digest: str | None) -> str:
    return json.dumps([path.relative_to(folder).as_posix(), digest]) + "\n"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
