"""Holding a results folder: one command at a time, which replaces only what the harness wrote there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.results import Environment, Run
from conformance.store.files import ALLURE, ARCHIVE, JUNIT, PAGE, RESULTS, SUMMARY, writing
from conformance.store.migrations import recognised_files
from conformance.store.runs import write_run

_held: set[Path] = set()


@contextmanager
def hold(out: Path, *folders: str) -> Iterator[None]:
    """Lock a folder, unless it has somebody else's report, or no report and one of `folders`. Calls may nest."""
    if (key := out.resolve()) in _held:
        yield
        return
    with _locked(out):
        with writing(out):
            _take_stock(out, folders)
        _held.add(key)
        try:
            yield
        finally:
            _held.remove(key)
            with suppress(OSError):  # on a full disk the list stays as a killed run leaves it
                ownfiles.start_list(out, ownfiles.own_files(out, out))


@contextmanager
def take(out: Path) -> Iterator[None]:
    """Hold a folder for a new run, and remove all that could be mistaken for its results."""
    with hold(out, "evidence", "logs", ALLURE):
        clear(out)
        # What a killed run leaves behind passes no gate.
        with writing(out):
            ownfiles.claim(out / RESULTS)
        write_run(Run(environment=Environment(operator="unknown"), results=[], complete=False), out)
        yield


def clear(out: Path, keep: Iterable[Path] = ()) -> None:
    with writing(out):
        ownfiles.remove(out, keep)
        ownfiles.start_list(out, ownfiles.own_files(out, out))


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = FileLock(out / ".lock", blocking=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(f"another run is writing to {out}; choose another --out") from error
    except OSError as error:
        raise InputError(f"cannot use {out} for the results: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def _take_stock(out: Path, folders: Iterable[str]) -> None:
    own = set(ownfiles.own_files(out, out)) if (has_list := (out / ownfiles.LIST).is_file()) else set()
    if not has_list or ((out / RESULTS).exists() and out / RESULTS not in own):  # a release with no list wrote last
        own |= recognised_files(out)
    for name in (RESULTS, PAGE, JUNIT, SUMMARY, ARCHIVE, *(() if has_list or own else folders)):
        if os.path.lexists(out / name) and out / name not in own:
            raise ownfiles.in_the_way(out / name)
    ownfiles.start_list(out, own)
