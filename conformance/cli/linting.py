"""Checking files of every type, and going on past an error so that one pass shows them all."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from conformance import bundled
from conformance.cli.cores import map_on_cores
from conformance.errors import InputError
from conformance.spec import catalogue, checks
from conformance.spec.dialect import Dialect, load_dialect
from conformance.spec.manifest import Template, read_manifest


def lint_files(roots: Sequence[Path], dialect_files: Sequence[str]) -> tuple[int, list[str]]:
    """How many files were checked, and the errors."""
    files = [(path, root) for root in roots for path in catalogue.yaml_files(root)]
    if not files:
        raise InputError(f"no .yaml or .yml file in {', '.join(map(str, roots))}")
    given = [load_dialect(each) for each in dialect_files]
    checked = map_on_cores(partial(_check_file, catalogue.known_dialects(given)), files)
    if found := [dialect for _, dialects in checked for dialect in dialects]:  # which the cases may be about
        checked = map_on_cores(partial(_check_file, catalogue.known_dialects([*given, *found])), files)
    return len(files), list(dict.fromkeys(error for error, _ in checked if error))


def _check_file(known: Sequence[Dialect], file: tuple[Path, Path]) -> tuple[str | None, list[Dialect]]:
    """Its error, and the dialects that it brings."""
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
    if kind == "dialect":
        return [load_dialect(str(path))]
    if kind == "operator":
        from conformance.spec.operator import load_operator

        return [load_dialect(each) for each in load_operator(str(path)).dialects]
    if kind == "baseline":
        from conformance.store.baseline import load_baseline

        load_baseline(str(path))
    elif named:
        checks.check_template(Template(str(path), read_manifest(path)), known)
    else:  # in a folder of cases, it may be any object that one of them names
        read_manifest(path)
    return []
