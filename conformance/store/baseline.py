"""The baseline file, which lists the known failures and what passed. An edit keeps what its owner wrote."""

import difflib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from conformance import bundled
from conformance.errors import InputError
from conformance.judge.results import Cell, FailingStep
from conformance.spec.model import Document, Json, Model, read_document, read_text, suggestion, validate
from conformance.store.files import write_file
from conformance.store.migrations import steps_from_words

_NEW_FILE = """\
# Known failures. They still run, and each has room for your reason and a link.
# `conformance baseline` updates this file and keeps what you write in it.
format: 1
"""


class Pin(FailingStep, Model):
    """A step at which a case is known to fail. A step with this `id`, or with these `words`, is that step."""


class Entry(Model):
    case: str
    dialect: str | None = None
    """For an exclusion, every dialect if there is none."""

    _line: int = PrivateAttr(0)

    @property
    def line(self) -> int:
        """The line of its file on which the entry starts."""
        return self._line

    @property
    def label(self) -> str:
        return f"{self.case} [{self.dialect}]" if self.dialect else self.case


class KnownFailure(Entry):
    dialect: str
    fails_at: list[Pin] | None = None
    """The steps that fail. A failure at another step fails the gate; without this key, any step is accepted."""
    words: str | None = Field(None, alias="step")
    """The same by words alone, as earlier releases wrote it. `conformance baseline` replaces it with `failsAt`."""
    exposed_by: list[str] | None = None
    """For an invariant, the cases that break it. Another one fails the gate; without this key, any is accepted."""
    signatures: list[str] | None = None
    """For an invariant, the sorts of breach that are known. Those are accepted in any case, and no other in any."""
    flaky: bool = False
    """A race inside the operator: `pass`, `fail` and `flaky` are all accepted."""
    reason: str | None = None
    link: str | None = None

    @model_validator(mode="after")
    def _pinned_once(self) -> Self:
        if self.fails_at is not None and self.words is not None:
            raise ValueError("'failsAt' and 'step' both say where it fails; keep only one")
        return self

    @property
    def pins(self) -> Sequence[FailingStep] | None:
        return self.fails_at if self.words is None else steps_from_words(self.words)


def _not_blank(reason: str) -> str:
    if not reason.strip():
        raise ValueError("an exclusion needs a reason, which every report shows")
    return reason


class Exclusion(Entry):
    """A case that still runs, and whose verdict, even `error`, does not count."""

    reason: Annotated[str, AfterValidator(_not_blank)]
    link: str | None = None


class Cost(Model):
    usual: float
    limit: float
    """More than this fails the gate."""


Costs = dict[str, dict[str, Cost]]  # by parameter values or `growth`, and by measurement


class Baseline(Model):
    """Known failures of one operator. A baseline changes the exit code, never a verdict."""

    format: Literal[1]
    known: list[KnownFailure] | None = None
    excluded: list[Exclusion] | None = None
    passing: dict[str, list[str]] | None = None
    """The dialects on which each case passed. One of these that the API comes to lack fails the gate."""
    costs: dict[str, dict[str, Costs]] | None = None
    """For the scale suite: by case, dialect, parameter values or `growth`, and measurement."""

    _path: str = PrivateAttr("the baseline")

    @property
    def path(self) -> str:
        return self._path


def shipped_name(release: str, suite: str) -> str:
    """Each suite has a shipped baseline of its own, as an invariant that one breaks may hold in another."""
    return release if suite == "lifecycle" else f"{release}-{suite}"


def shipped_baselines() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled.BASELINES.glob("*.yaml"))}


def load_baseline(name_or_path: str) -> Baseline:
    """Load a file, or a shipped baseline by its name."""
    shipped, path = shipped_baselines(), Path(name_or_path)
    if not path.is_file() and name_or_path in shipped:
        path = shipped[name_or_path]
    if not path.exists():
        hint = f", nor a shipped baseline; {suggestion(name_or_path, shipped)}" if shipped else ""
        raise InputError(f"{name_or_path}: no such file{hint}")
    document = read_document(path)
    if isinstance(document.data, dict) and document.data.get("format", 1) != 1:
        unknown = f"baseline format {document.data['format']!r} is unknown"
        raise document.error(("format",), f"{unknown}; this harness reads the number 1")
    baseline = validate(Baseline, document, document.data)
    baseline._path = str(path)
    _locate(document, "known", baseline.known or [])
    _locate(document, "excluded", baseline.excluded or [])
    return baseline


def _locate(document: Document, section: str, entries: Sequence[Entry]) -> None:
    """Give each entry its line, and refuse a repeated one."""
    first_lines: dict[tuple[str, str | None], int] = {}
    for index, entry in enumerate(entries):
        here = (section, index)
        if first := first_lines.get((entry.case, entry.dialect)):
            what = f"{entry.case} on {entry.dialect or 'every dialect'}"
            raise document.error(here, f"{what} is already on line {first}; keep only one")
        first_lines[entry.case, entry.dialect] = entry._line = document.line(here)


@dataclass
class Edits:
    """Changes to a baseline. Known failures come with their keys as the file spells them."""

    added: dict[Cell, Json] = field(default_factory=dict)
    updated: dict[Cell, Json] = field(default_factory=dict)
    removed: dict[Cell, KnownFailure] = field(default_factory=dict)
    passing: dict[str, set[str]] = field(default_factory=dict)
    """All that is to be listed as passing."""
    costs: dict[Cell, Costs] = field(default_factory=dict)
    """Those that have changed."""


def is_blank(path: Path) -> bool:
    return not path.is_dir() and not (path.exists() and read_text(path).strip())


def edit_baseline(path: Path, edits: Edits) -> None:
    before = _NEW_FILE if is_blank(path) else read_text(path).replace("\r\n", "\n")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = next(filter(None, yaml.load_all(before)))  # a stray `---` makes a further, empty one
    known, passing = document.get("known") or CommentedSeq(), document.get("passing") or CommentedMap()
    for index, entry in reversed(list(enumerate(known))):
        cell = str(entry["case"]), str(entry["dialect"])
        if cell in edits.removed:
            del known[index]
        for key, value in edits.updated.get(cell, {}).items():
            _set(entry, key, value)
    known.extend({"case": case, "dialect": dialect} | keys for (case, dialect), keys in edits.added.items())
    _edit_passing(passing, edits.passing)
    document["known"], document["passing"] = known or None, passing or None  # an empty `[]` cannot follow a comment
    for (case, dialect), costs in edits.costs.items():
        document["costs"] = document.get("costs") or {}
        rows = {variant: {name: _in_a_line(cost) for name, cost in each.items()} for variant, each in costs.items()}
        document["costs"].setdefault(case, {})[dialect] = rows
    yaml.dump(document, after := io.StringIO())
    write_file(path, _restore_comments(before, after.getvalue()))


def _in_a_line(cost: Cost) -> CommentedMap:
    line = CommentedMap(cost.to_json())
    line.fa.set_flow_style()
    return line


def _set(entry: CommentedMap, key: str, value: object) -> None:
    """Set a key of a known failure. `failsAt` replaces `step`, and takes over the comment on its line."""
    if key in entry:
        entry[key] = value
    else:
        entry.insert(2, key, value)
    if key == "failsAt" and "step" in entry:
        comment = entry.ca.items.get("step", [None] * 3)[2]
        if comment and comment.value.startswith("#"):
            entry.yaml_add_eol_comment(comment.value.partition("\n")[0], key)
        del entry["step"]


def _edit_passing(passing: CommentedMap, wanted: dict[str, set[str]]) -> None:
    for case in [case for case in passing if not wanted.get(case)]:
        del passing[case]
    for case, dialects in sorted(wanted.items()):
        if dialects and dialects != set(passing.get(case, ())):
            listed = CommentedSeq(sorted(dialects))
            listed.fa.set_flow_style()
            if case in passing:
                passing[case] = listed
            else:
                passing.insert(sum(other < case for other in passing), case, listed)


def _restore_comments(before: str, after: str) -> str:
    """Put back lost comment lines. ruamel.yaml ties one to the key above it, and deletes it with that key."""
    old, new = before.splitlines(), after.splitlines()
    surviving = {line.strip() for line in new}
    lines = []
    for _, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        above: list[str] = []
        below: list[str] = []  # these are about whatever follows the changed lines
        for line in filter(str.strip, old[old_from:old_to]):
            if not line.lstrip().startswith("#"):
                above, below = above + below, []
            elif line.strip() not in surviving:
                # Any deeper, and the comment could become part of a `|` value above it.
                below.append("  " + line.strip() if line.startswith("     ") else line)
        lines += above + new[new_from:new_to] + below
    return "\n".join(lines) + "\n"
