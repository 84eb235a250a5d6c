"""Taking over the folder of a run: one run at a time, and nothing stale left to be mistaken for its results."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from conformance.errors import InputError
from conformance.judge.results import Environment, Run
from conformance.report.publish import ALLURE, JUNIT, PAGE, SUMMARY, check_out
from conformance.report.store import write_run

_FOLDERS = ("evidence", "logs", ALLURE)


@contextmanager
def take(out: Path) -> Iterator[None]:
    lock = FileLock(out / ".lock", blocking=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise InputError(f"another run is writing to {out}; choose another --out") from error
    except OSError as error:
        raise InputError(f"cannot use {out} for the results: {error.strerror}") from error
    try:
        check_out(out, *_FOLDERS)
        # What a killed run leaves behind passes no gate.
        write_run(Run(environment=Environment(operator="unknown"), results=[], complete=False), out)
        for name in _FOLDERS:
            shutil.rmtree(out / name, ignore_errors=True)
        for name in (PAGE, JUNIT, SUMMARY):
            (out / name).unlink(missing_ok=True)
        yield
    finally:
        lock.release()
