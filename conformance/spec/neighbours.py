"""Neighbour files: what runs beside an operator, such as a queue or a gang scheduler. They are operator files."""

from functools import cache
from pathlib import Path

from conformance import bundled
from conformance.errors import InputError
from conformance.spec.model import suggestion
from conformance.spec.operator import OperatorSpec, is_path, load_operator


def _shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled.NEIGHBOURS.glob("*.yaml"))}


def neighbour_file(name_or_path: str) -> Path:
    if is_path(name_or_path):
        return Path(name_or_path).absolute()
    if name_or_path not in (files := _shipped_files()):
        raise InputError(f"--with: unknown neighbour '{name_or_path}'; {suggestion(name_or_path, files)}")
    return files[name_or_path]


@cache
def shipped_neighbours() -> list[OperatorSpec]:
    return [load_operator(str(path)) for path in _shipped_files().values()]


def names_of(spec: OperatorSpec, started: bool = True) -> list[str]:
    """Those by which a case's `with` can ask for it."""
    return [spec.name, *spec.provides, *(spec.provides_if_started if started else ())]
