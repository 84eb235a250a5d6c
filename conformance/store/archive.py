"""Packing the evidence and logs of a large run into one file, and reading them from there."""

import io
import lzma
import shutil
import tarfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance import ownfiles
from conformance.errors import InputError
from conformance.store.files import ARCHIVE, CARRIED, RESULTS

MOST_LOOSE_BYTES = 8_000_000
_PRESET = 1  # timelines repeat themselves so much that the quickest presets gain nearly all


def pack(out: Path) -> None:
    """Move a held folder's own evidence and logs into its archive, if they are large. On a full disk they stay."""
    folders = [out / name for name in ("evidence", "logs", CARRIED)]
    own = [path for folder in folders for path in ownfiles.own_under(folder)]
    files = sorted(path for path in own if path.name != RESULTS)
    if sum(path.stat().st_size for path in files) <= MOST_LOOSE_BYTES:
        return
    draft = out / f".{ARCHIVE}"
    with suppress(OSError):
        try:
            _write(ownfiles.claim(draft), out, files)
            draft.replace(ownfiles.claim(out / ARCHIVE))
        finally:
            draft.unlink(missing_ok=True)
        for path in files:
            with suppress(OSError):  # an attempt that was set aside leaves this empty, which would keep its parents
                (path.parent / "logs").rmdir()
        for folder in folders:
            ownfiles.remove(folder, keep={*own} - {*files})


def _write(archive: Path, out: Path, files: list[Path]) -> None:
    with lzma.open(archive, "wb", preset=_PRESET) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for path in files:
            member, stat = tarfile.TarInfo(path.relative_to(out).as_posix()), path.stat()
            member.size, member.mtime = stat.st_size, int(stat.st_mtime)
            with path.open("rb") as file:
                tar.addfile(member, file)
        member, listing = tarfile.TarInfo(ownfiles.UNPACKED), ownfiles.list_to_pack(out, files).encode()
        member.size, member.mtime = len(listing), int(out.stat().st_mtime)
        tar.addfile(member, io.BytesIO(listing))


def archive_of(folder: Path) -> Path | None:
    """Find the archive that has a run's evidence. Runs that stand side by side share that of their report."""
    homes = [folder, *([folder.parent.parent] if folder.parent.name == CARRIED else [])]
    return next((home / ARCHIVE for home in homes if (home / ARCHIVE).is_file()), None)


def unpacked(folder: Path) -> Path:
    """Return where to read a run's evidence and logs: in its folder, or in a copy that lasts as long as the process."""
    if not (archive := archive_of(folder)):
        return folder
    return Path(_extracted(archive.absolute(), archive.stat().st_mtime_ns).name) / folder.relative_to(archive.parent)


@cache
def _extracted(archive: Path, _written: int) -> "TemporaryDirectory[str]":
    copy = TemporaryDirectory(prefix="conformance-evidence-")
    try:
        with tarfile.open(archive, "r:xz") as tar:
            for member in tar:
                name = Path(member.name)
                is_inside = not name.is_absolute() and ".." not in name.parts
                if is_inside and member.isfile() and (source := tar.extractfile(member)):
                    (target := copy.name / name).parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(source, file)
    except (OSError, EOFError, tarfile.TarError, lzma.LZMAError) as error:
        copy.cleanup()
        raise InputError(f"{archive}: cannot be unpacked ({error})") from error
    return copy
