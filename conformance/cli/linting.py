"""Checking files of every type, and going on past an error so that one pass shows them all."""

import os
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import catalogue, checks
from conformance.spec.dialect import Dialect, dialect_file, load_dialect
from conformance.spec.dialect_checks import require_sound
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.model import read_document

_FILES_WORTH_A_PROCESS = 100
_FILES_AT_A_TIME = 30

Checked = tuple[str | None, list[Dialect]]  # a file's error, and the dialects that it brings


def lint_files(roots: Sequence[Path], dialect_files: Sequence[str]) -> tuple[int, list[str]]:
    """Returns how many files were checked, and the errors."""
    files = [(path, root) for root in roots for path in catalogue.yaml_files(root)]
    if not files:
        raise InputError(f"no .yaml or .yml file in {', '.join(map(str, roots))}")
    given = [load_dialect(each) for each in dialect_files]
    checked = _check_all(files, given)
    if found := [dialect for _, dialects in checked for dialect in dialects]:  # which the cases may be about
        checked = _check_all(files, [*given, *found])
    return len(files), list(dict.fromkeys(error for error, _ in checked if error))


def _check_all(files: Sequence[tuple[Path, Path]], dialects: Sequence[Dialect]) -> list[Checked]:
    check = partial(_check_file, catalogue.known_dialects(dialects))
    processes = min(os.cpu_count() or 1, len(files) // _FILES_WORTH_A_PROCESS)
    if processes < 2:
        return list(map(check, files))
    # A fork has all that was imported. Ctrl-C is left to the parent.
    with ProcessPoolExecutor(processes, get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return list(pool.map(check, files, chunksize=_FILES_AT_A_TIME))


def _check_file(known: Sequence[Dialect], file: tuple[Path, Path]) -> Checked:
    path, root = file
    try:
        if (kind := catalogue.file_type(documents := catalogue.read_any(path))) != "case":
            return None, _check_other(path, kind, known, named=path == root)
        case = catalogue.read_case(path, root, documents)
        checks.check_case(case, known, portable=path.resolve().is_relative_to(bundled.CASES))
    except InputError as error:
        return str(error), []
    return None, []


def _check_other(path: Path, kind: str, known: Sequence[Dialect], named: bool) -> list[Dialect]:
    # The imports wait for a file that needs them, as linting cases has to be quick.
    if kind == "dialect":
        return [require_sound(dialect_file(str(path)))]
    if kind == "operator":
        from conformance.spec.operator import load_operator

        spec = load_operator(str(path))
        for position, process in enumerate(spec.processes):
            if problem := process.unreachable_webhooks:
                raise read_document(path).error(("processes", position, "webhooks"), problem)
        return [require_sound(dialect_file(each)) for each in spec.dialects]
    if kind == "baseline":
        from conformance.store.baseline import load_baseline

        load_baseline(str(path))
    elif named:
        checks.check_template(Template(str(path), read_manifest(path)), known)
    else:  # in a folder of cases, it may be any object that one of them names
        read_manifest(path)
    return []
