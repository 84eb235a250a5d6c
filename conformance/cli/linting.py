"""Checking files of every type, and going on past an error so that one pass shows them all."""

from collections.abc import Sequence
from pathlib import Path

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import catalogue, checks
from conformance.spec.dialect import Dialect, load_dialect
from conformance.spec.manifest import read_manifest


def lint_files(roots: Sequence[Path], dialect_files: Sequence[str]) -> tuple[int, list[str]]:
    """How many files were checked, and the errors."""
    files = [(path, root) for root in roots for path in catalogue.yaml_files(root)]
    if not files:
        raise InputError(f"no .yaml or .yml file in {', '.join(map(str, roots))}")
    dialects = [load_dialect(each) for each in dialect_files]
    errors, cases = [], []
    for path, root in files:
        try:
            if (kind := catalogue.file_type(documents := catalogue.read_any(path))) == "case":
                cases.append(catalogue.read_case(path, root, documents))
            else:
                dialects += _check_other(path, kind, named=path == root)
        except InputError as error:
            errors.append(str(error))
    known = catalogue.known_dialects(dialects)
    for file in cases:
        try:
            checks.check_case(file, known, portable=file.path.resolve().is_relative_to(bundled.CASES))
        except InputError as error:
            errors.append(str(error))
    return len(files), list(dict.fromkeys(errors))


def _check_other(path: Path, kind: str, named: bool) -> list[Dialect]:
    if kind == "dialect":
        return [load_dialect(str(path))]
    if kind == "operator":
        from conformance.spec.operator import load_operator

        return [load_dialect(each) for each in load_operator(str(path)).dialects]
    if kind == "baseline":
        from conformance.report.baseline import load_baseline

        load_baseline(str(path))
    elif named:
        raise InputError(f"{path}:1: a Kubernetes object, not a case; a case can name it with 'manifest: {path.name}'")
    else:
        read_manifest(path)
    return []
