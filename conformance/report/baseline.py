"""The baseline file: the failures that are known, and what passed."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import PrivateAttr

from conformance import bundled
from conformance.errors import InputError
from conformance.spec.model import Model, suggestion, validate
from conformance.spec.yamlfile import read_document, read_text


class KnownFailure(Model):
    case: str
    dialect: str
    step: str | None = None
    """The step that fails. A failure at another step fails the gate; without this key, any step is accepted."""
    flaky: bool = False
    """A race inside the operator: `pass`, `fail` and `flaky` are all accepted."""
    reason: str | None = None
    link: str | None = None

    _lines: tuple[int, int] = PrivateAttr((0, 0))

    @property
    def lines(self) -> tuple[int, int]:
        """The entry's first and last line in its file."""
        return self._lines


class Baseline(Model):
    """Known failures of one operator. A baseline changes the exit code, never a verdict."""

    format: Literal[1]
    known: list[KnownFailure] | None = None
    passing: dict[str, list[str]] | None = None
    """The dialects on which each case passed. One of these that becomes `unsupported` fails the gate."""

    _path: str = PrivateAttr("the baseline")

    @property
    def path(self) -> str:
        return self._path


def load_baseline(name_or_path: str) -> Baseline:
    """Load a file, or a shipped baseline by its name."""
    shipped = {path.stem: path for path in sorted(bundled.BASELINES.glob("*.yaml"))}
    path = Path(name_or_path)
    if not path.is_file() and name_or_path in shipped:
        path = shipped[name_or_path]
    if not path.exists():
        hint = f", nor a shipped baseline; {suggestion(name_or_path, shipped)}" if shipped else ""
        raise InputError(f"{name_or_path}: no such file{hint}")
    document = read_document(path)
    if isinstance(document.data, dict) and document.data.get("format", 1) != 1:
        raise document.error(
            ("format",), f"baseline format {document.data['format']!r} is unknown; this harness reads 1"
        )
    baseline = validate(Baseline, document, document.data)
    baseline._path = str(path)
    first_lines: dict[tuple[str, str], int] = {}
    for index, entry in enumerate(baseline.known or []):
        here = ("known", index)
        if first := first_lines.get((entry.case, entry.dialect)):
            raise document.error(here, f"{entry.case} on {entry.dialect} is already on line {first}; keep only one")
        first_lines[entry.case, entry.dialect] = document.line(here)
    for entry, last in zip(baseline.known or [], _last_lines(path), strict=False):
        entry._lines = (first_lines[entry.case, entry.dialect], last)
    return baseline


def _last_lines(path: Path) -> list[int]:
    """Where each entry ends, which for a value over several lines is after its last key."""
    root: Any = yaml.compose(read_text(path), yaml.CBaseLoader)
    entries = [
        entry for key, value in root.value if key.value == "known" and value.id == "sequence" for entry in value.value
    ]
    ends = [(entry if entry.flow_style else entry.value[-1][1]).end_mark for entry in entries]
    return [end.line + (end.column > 0) for end in ends]
