"""The cause of a failure, as far as the published matrix knows it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from conformance import bundled
from conformance.gate.transition import covers
from conformance.judge.results import FAILING, Cell, Environment, FailingStep, Result
from conformance.spec.model import Json

FILE = bundled.FIXTURES / "causes.json"


@dataclass(frozen=True)
class KnownCause:
    why: str
    links: tuple[str, ...]
    source: str
    racy: bool
    fixed_in: str
    seen_in: str
    is_in_this_release: bool


@cache
def _published() -> list[Json]:
    return list(json.loads(FILE.read_bytes()))


def _red_cells(environment: Environment) -> Iterator[tuple[Json, Json]]:
    """Yield each published cause of this operator with each of its cells."""
    for cause in _published():
        if cause["operator"] == environment.operator:
            yield from ((cause, cell) for cell in cause["cells"])


def likely_failures(environment: Environment) -> set[Cell]:
    """Find the cases and dialects that fail in this release, or for a cause that no release has fixed."""
    return {
        (cell["case"], dialect)
        for cause, cell in _red_cells(environment)
        for version, (_, dialects) in cell["on"].items()
        if version == environment.operator_version or not cause["fixedIn"]
        for dialect in dialects
    }


def cause_of(environment: Environment, result: Result) -> KnownCause | None:
    """Find a cause with the same operator, case, dialect and failing step: this release's, or else the newest."""
    if result.verdict not in FAILING:
        return None
    found = [
        (version == environment.operator_version, place, version, cause)
        for cause, cell in _red_cells(environment)
        if cell["case"] == result.case and _has_steps(cell, result)
        for version, (place, dialects) in cell["on"].items()
        if result.dialect in dialects
    ]
    if not found:
        return None
    is_own, _, version, cause = max(found, key=lambda each: each[:2])
    links = tuple(cause["reports"])
    return KnownCause(cause["why"], links, cause["source"], cause["racy"], cause["fixedIn"], version, is_own)


def _has_steps(cell: Json, result: Result) -> bool:
    """A cell without steps stands for any step."""
    known = [FailingStep(**step) for step in cell["steps"]]
    return not known or result.is_invariant or (bool(result.failing_steps) and covers(known, result.failing_steps))
