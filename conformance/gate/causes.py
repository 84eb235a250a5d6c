"""Failures by their cause, as far as the published matrix knows it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from conformance import bundled
from conformance.judge.results import INVARIANT_PREFIX, Environment, Result, is_about_your_job
from conformance.report.text import count
from conformance.spec.model import Json

FILE = bundled.FIXTURES / "causes.json"
NOT_SEEN = "not seen before"


@dataclass(frozen=True)
class KnownCause:
    why: str
    links: tuple[str, ...]
    source: str
    status: str
    """Such as `known in this release`."""
    is_in_this_release: bool
    racy: bool

    @property
    def pointer(self) -> str:
        where = f"see {', '.join(self.links)}" if self.links else f"no upstream report found; see {self.source}"
        return f"{self.status}, {where}"


@dataclass(frozen=True)
class Group:
    cause: KnownCause | None
    results: list[Result]

    @property
    def headline(self) -> str:
        return self.cause.why if self.cause else self.results[0].title or self.results[0].case

    @property
    def pointer(self) -> str:
        return self.cause.pointer if self.cause else NOT_SEEN


@cache
def _published(operator: str) -> list[Json]:
    return [each for each in json.loads(FILE.read_bytes()) if each["operator"] == operator]


def likely_failures(environment: Environment) -> set[tuple[str, str]]:
    """The cases and dialects that fail in this release, or for a cause that no release has fixed."""
    return {
        (cell["case"], dialect)
        for cause in _published(environment.operator)
        for cell in cause["cells"]
        for version, (_, dialects) in cell["on"].items()
        if version == environment.operator_version or not cause["fixedIn"]
        for dialect in dialects
    }


def cause_of(environment: Environment, result: Result) -> KnownCause | None:
    """Only of the same operator, case, dialect and failing step. This release's comes first, then the newest."""
    if result.verdict not in ("fail", "flaky"):
        return None
    found = [
        (version == environment.operator_version, place, version, cause)
        for cause in _published(environment.operator)
        for cell in cause["cells"]
        if cell["case"] == result.case and (not cell["step"] or _is_same_step(result, cell["step"]))
        for version, (place, dialects) in cell["on"].items()
        if result.dialect in dialects
    ]
    if not found:
        return None
    is_own, _, version, cause = max(found, key=lambda each: each[:2])
    status = "known in this release" if is_own else f"known in {version}"
    status += f", fixed in {cause['fixedIn']}" if cause["fixedIn"] else ""
    return KnownCause(cause["why"], tuple(cause["reports"]), cause["source"], status, is_own, cause["racy"])


def _is_same_step(result: Result, step: str) -> bool:
    return result.case.startswith(INVARIANT_PREFIX) or set(result.step.split(" | ")) <= set(step.split(" | "))


def by_cause(environment: Environment, results: Iterable[Result]) -> list[Group]:
    """Of the failures among them. What was not seen before comes first, a group for each case and step."""
    groups: dict[object, Group] = {}
    # What becomes of a job as written is told apart, with the field behind it.
    for result in (each for each in results if each.verdict in ("fail", "flaky") and not is_about_your_job(each.case)):
        cause = cause_of(environment, result)
        groups.setdefault(cause or (result.case, result.step), Group(cause, [])).results.append(result)
    return sorted(groups.values(), key=lambda group: (group.cause is not None, -len(group.results)))


def tally(groups: list[Group]) -> str:
    failures, new = sum(len(each.results) for each in groups), sum(each.cause is None for each in groups)
    return f"{count(failures, 'failure')} from {count(len(groups), 'cause')}, {new} {NOT_SEEN}"
