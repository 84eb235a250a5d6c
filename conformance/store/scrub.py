"""Redacting a run folder in place.

A run writes no credential that it knows of. This is for a folder from an earlier release, and for what an operator
logged before a trial saw that it was one.
"""

import json
from contextlib import suppress
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.redacted import reconcile, replay
from conformance.judge.results import Run
from conformance.judge.timeline import FILE_NAME, Entry, read_timeline
from conformance.redaction.places import credentials_in
from conformance.redaction.redactor import SHARED, Redactor
from conformance.store.evidence import evidence_files, evidence_folders, read_text
from conformance.store.runs import write_file
from conformance.store.secrets import secrets_in_yaml


def scrub(run: Run, folder: Path) -> frozenset[str]:
    """Returns the credentials that it found."""
    clean = {each for each in evidence_folders(run, folder) if _was_redacted(each / FILE_NAME)}
    files = [path for path in evidence_files(run, folder) if clean.isdisjoint(path.parents[:2])]
    found = frozenset().union(*map(secrets_in_yaml, run.sources.values()), *map(_secrets_of, files))
    redactor = Redactor(found | SHARED.values)
    for path in files:
        text, entries = read_text(path), _entries(path)
        if (redacted := _timeline(entries, redactor) or text if entries else redactor.text(text)) != text:
            with suppress(InputError):  # one that somebody has changed stays theirs
                ownfiles.claim(path)
            write_file(path, redacted)
    return found


def _was_redacted(timeline: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError), timeline.open("rb") as file:
        return bool(json.loads(file.readline()).get("redacted"))
    return False


def _timeline(entries: list[Entry], redactor: Redactor) -> str | None:
    """None if it has nothing to hide."""
    if (redacted := redactor.json(entries)) == entries:
        return None
    with suppress(LookupError, TypeError, ValueError):  # a damaged one has no verdict to keep
        reconcile(replay(entries), redacted, redactor)
    return "".join(json.dumps(entry) + "\n" for entry in redacted)


def _secrets_of(path: Path) -> set[str]:
    return secrets_in_yaml(read_text(path)) if path.suffix == ".yaml" else set(credentials_in(_entries(path)))


def _entries(path: Path) -> list[Entry]:
    with suppress(InputError):
        return read_timeline(path) if path.name == FILE_NAME else []
    return []
