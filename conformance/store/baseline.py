"""The baseline file: the failures that are known, and what passed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, PrivateAttr

from conformance import bundled
from conformance.errors import InputError
from conformance.spec.model import Model, suggestion, validate
from conformance.spec.yamlfile import Document, read_document


class Entry(Model):
    case: str
    dialect: str | None = None
    """For an exclusion, every dialect if there is none."""

    _line: int = PrivateAttr(0)

    @property
    def line(self) -> int:
        """The entry's first, in its file."""
        return self._line

    @property
    def label(self) -> str:
        return f"{self.case} [{self.dialect}]" if self.dialect else self.case


class KnownFailure(Entry):
    dialect: str
    step: str | None = None
    """The step that fails. A failure at another step fails the gate; without this key, any step is accepted."""
    exposed_by: list[str] | None = None
    """For an invariant, the cases that break it. Another one fails the gate; without this key, any is accepted."""
    signatures: list[str] | None = None
    """For an invariant, the sorts of breach that are known. Those are accepted in any case, and no other in any."""
    flaky: bool = False
    """A race inside the operator: `pass`, `fail` and `flaky` are all accepted."""
    reason: str | None = None
    link: str | None = None


def _not_blank(reason: str) -> str:
    if not reason.strip():
        raise ValueError("an exclusion needs a reason, which every report shows")
    return reason


class Exclusion(Entry):
    """A case that still runs, and whose verdict, even `error`, does not count."""

    reason: Annotated[str, AfterValidator(_not_blank)]
    link: str | None = None


class Baseline(Model):
    """Known failures of one operator. A baseline changes the exit code, never a verdict."""

    format: Literal[1]
    known: list[KnownFailure] | None = None
    excluded: list[Exclusion] | None = None
    passing: dict[str, list[str]] | None = None
    """The dialects on which each case passed. One of these that the API comes to lack fails the gate."""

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
    _locate(document, "known", baseline.known or [])
    _locate(document, "excluded", baseline.excluded or [])
    return baseline


def _locate(document: Document, section: str, entries: Sequence[Entry]) -> None:
    """Gives each entry its line, and refuses a repeated one."""
    first_lines: dict[tuple[str, str | None], int] = {}
    for index, entry in enumerate(entries):
        here = (section, index)
        if first := first_lines.get((entry.case, entry.dialect)):
            what = f"{entry.case} on {entry.dialect or 'every dialect'}"
            raise document.error(here, f"{what} is already on line {first}; keep only one")
        first_lines[entry.case, entry.dialect] = entry._line = document.line(here)
