"""Reading and writing `results.json`."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from conformance.errors import InfrastructureError, InputError
from conformance.judge.results import Run
from conformance.store.secrets import without_secrets

RESULTS = "results.json"
PAGE, JUNIT, SUMMARY, ALLURE = "index.html", "junit.xml", "summary.md", "allure-results"
CARRIED = "runs"  # the evidence of the runs that a report was made from
GENERATOR = "training-conformance"  # marks a page as ours


def file_of(path: Path) -> Path:
    """The results file that a RUN argument means."""
    return path / RESULTS if path.is_dir() else path


def read_run(path: Path) -> Run:
    """Load a run folder, or its `results.json`."""
    file = file_of(path)
    try:
        data = json.loads(file.read_bytes().decode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; name a folder that `conformance run --out` wrote") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not a run's results: not valid JSON ({error})") from error
    if not isinstance(data, dict) or "format" not in data:
        raise InputError(f"{file}: not a run's results: it has no 'format'")
    if data["format"] != 1:
        raise InputError(f"{file}: results format {data['format']!r} is unknown; upgrade the harness")
    try:
        run = Run.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}: not a run's results: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    for (case, dialect), times in Counter((result.case, result.dialect) for result in run.results).items():
        if times > 1:
            raise InputError(f"{file}: has {times} results for {case} on {dialect}")
    return run


def write_run(run: Run, out: Path) -> None:
    write_file(out / RESULTS, json.dumps(without_secrets(run).model_dump(), indent=1) + "\n")


def write_file(path: Path, text: str) -> None:
    """Replace a file in one step, so that a full disk or a kill leaves the old one whole."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode(errors="backslashreplace"))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another --out") from error
    except OSError as error:
        raise InfrastructureError(f"cannot write {path}: {error.strerror or error}") from error
