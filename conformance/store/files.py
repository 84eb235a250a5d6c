"""The files of a run folder: their names, which of them belong to a run, and how one is read and replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

from conformance import ownfiles
from conformance.errors import InfrastructureError, InputError
from conformance.judge.results import Run
from conformance.judge.timeline import ATTEMPT, FILE_NAME, OBJECTS_NAME
from conformance.redaction.shapes import credentials_in

RESULTS, PAGE, JUNIT, SUMMARY, ALLURE = "results.json", "index.html", "junit.xml", "summary.md", "allure-results"
MANIFEST, ACCOUNT = "job.yaml", "account.json"
ARCHIVE = "evidence.tar.xz"
CARRIED = "runs"  # the evidence of the runs that a report was made from
GENERATOR = "training-conformance"  # marks a page as ours


def file_of(path: Path) -> Path:
    """Return the results file that a RUN argument means."""
    return path / RESULTS if path.is_dir() else path


def evidence_folders(run: Run, folder: Path) -> set[Path]:
    named = {Path(trial.evidence) for result in run.all_results for trial in result.all_trials if trial.evidence}
    folders = {folder / path for path in named if not path.is_absolute() and ".." not in path.parts}
    return folders | {attempt for each in folders for attempt in each.glob(f"{ATTEMPT}*")}


def evidence_files(run: Run, folder: Path) -> list[Path]:
    """List the files that belong to a run. A results file or a link cannot point them outside its folder."""
    evidence = {path.relative_to(folder) for path in evidence_folders(run, folder)}
    found = [folder / path / name for path in evidence for name in (FILE_NAME, OBJECTS_NAME, MANIFEST, ACCOUNT)]
    # A merged run keeps each shard's logs beside that shard's evidence.
    for parent in evidence | {parent for path in evidence for parent in path.parents} | {Path()}:
        found += (folder / parent / "logs").glob("*.log")
    root = folder.resolve()
    found = ownfiles.listed(folder, found)
    return sorted(path for path in found if path.is_file() and path.resolve().is_relative_to(root))


def secrets_in_yaml(text: str) -> set[str]:
    with suppress(yaml.YAMLError, UnicodeError):
        return set(credentials_in(list(yaml.load_all(text, yaml.CBaseLoader))))
    return set()


def read_text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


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
