"""Recognising the harness's files in a folder that has no list of them.

Release 0.1.0 kept none, and a CI artifact may leave hidden files out.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.timeline import ATTEMPT, FILE_NAME, Entry, log_name, read_timeline
from conformance.store.evidence import evidence_folders
from conformance.store.runs import ALLURE, CARRIED, GENERATOR, JUNIT, PAGE, RESULTS, SUMMARY, read_run

_MARKS = {PAGE: GENERATOR, JUNIT: '<testsuites name="conformance"', SUMMARY: r"\A## Gate "}
_ALLURE_FILE = re.compile(r"[0-9a-f-]{36}-(result\.json|attachment\.txt)|environment\.properties")
_LOGS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "scripted-node", "kind", "operator")


def recognised_files(out: Path) -> set[Path]:
    rendered = {out / name for name, mark in _MARKS.items() if re.search(mark, _start(out / name))}
    own = rendered | set(_run_files(out))
    if not own:
        return own
    for folder in filter(Path.is_dir, out.glob(f"{CARRIED}/*")):  # of runs that stand side by side
        own.update(_run_files(folder))
    for home in (out, *out.glob(f"{CARRIED}/[0-9]*"), *out.glob(f"{CARRIED}/[0-9]*/{CARRIED}/[0-9]*")):
        own.update(home / "logs" / f"{name}.log" for name in _LOGS)
        own.update(_unnamed_trials(home / "evidence"))
    own = {path for path in own if path.is_file() and not path.is_symlink()}
    # These names are not fixed. The harness emptied their folders, and wrote them before its last other file.
    doubtful = [*out.glob("logs/operator-*.log"), *out.glob(f"{CARRIED}/**/logs/operator-*.log")]
    last = max((path.stat().st_mtime_ns for path in own), default=0)
    own.update(path for path in doubtful if path.is_file() and path.stat().st_mtime_ns <= last)
    return own.union(path for path in out.glob(f"{ALLURE}/*") if path.is_file() and _ALLURE_FILE.fullmatch(path.name))


def _run_files(folder: Path) -> Iterator[Path]:
    with suppress(InputError):
        run = read_run(folder / RESULTS)
        yield folder / RESULTS
        for path in evidence_folders(run, folder):
            yield from _trial_files(path, _entries(path / FILE_NAME))


def _unnamed_trials(evidence: Path) -> Iterator[Path]:
    """Those of a killed run, which no results name. A copy that somebody keeps under another name is theirs."""
    for timeline in evidence.glob(f"**/{FILE_NAME}"):
        entries = _entries(timeline)
        with suppress(LookupError, TypeError, OSError):
            empty = not timeline.stat().st_size  # as a kill or a full disk can leave it
            plan = None if empty else entries[0]["plan"]
            named = re.escape(f"{plan['id']}/{plan['dialect']['name']}") if plan else ".*"
            place = rf"({named}(_variant\d+)?(_repeat\d+)?|scenarios/\d+)(/{ATTEMPT}\d+)?"
            if re.fullmatch(place, timeline.parent.relative_to(evidence).as_posix()):
                yield from _trial_files(timeline.parent, entries)


def _trial_files(folder: Path, entries: list[Entry]) -> Iterator[Path]:
    yield from (folder / FILE_NAME, folder / "job.yaml")
    yield from (folder / log_name(each) for each in entries if each["type"] == "log")


def _entries(timeline: Path) -> list[Entry]:
    with suppress(InputError):
        return read_timeline(timeline)
    return []


def _start(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file.read(1024).decode(errors="replace")
    return ""
