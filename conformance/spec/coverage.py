"""Which fields of a job API's schema the cases set and read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from conformance.spec import expressions, paths, render, support, workload
from conformance.spec.case import CaseFile
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Documents
from conformance.spec.model import Json
from conformance.spec.plan import Plan, plans

# The keys on the way to a field. A list adds none, and ANY stands for the keys of a mapping that the user names.
Field = tuple[str, ...]
ANY = "*"


@dataclass(frozen=True)
class Share:
    covered: list[str]
    left: list[str]


@dataclass(frozen=True)
class Coverage:
    dialect: str
    cases: int  # that the API can run
    spec: Share
    status: Share


def measure(dialect: Dialect, schema: Json, files: Iterable[CaseFile]) -> Coverage:
    """`schema` is the openAPIV3Schema of the dialect's version of its CRD."""
    runnable = [plan for file in files for plan in plans(file, dialect) if support.unsupported(plan) is None]
    spec, status = (list(_fields(schema.get("properties", {}).get(top, {}), (top,))) for top in ("spec", "status"))
    written = {field for plan in runnable for job in _jobs_sent(plan) for field in _leaves(job, ())}
    read = {field for plan in runnable for field in _read(plan, status)}
    return Coverage(dialect.name, len({plan.id for plan in runnable}), _share(spec, written), _share(status, read))


def _share(fields: list[Field], used: set[Field]) -> Share:
    names = {".".join(field): any(_reaches(each, field) for each in used) for field in sorted(fields)}
    return Share([name for name in names if names[name]], [name for name in names if not names[name]])


def _reaches(used: Field, field: Field) -> bool:
    return len(used) >= len(field) and all(key in (ANY, other) for key, other in zip(field, used, strict=False))


def _fields(schema: Json, at: Field) -> Iterator[Field]:
    """A template of Kubernetes' own, or a selector, is one field: an operator hands it on whole."""
    schema = schema.get("items", schema)
    properties, values = schema.get("properties", {}), schema.get("additionalProperties")
    inner = properties.get("spec", {}).get("properties", {})
    if isinstance(values, dict) and "properties" in values:
        yield from _fields(values, (*at, ANY))
    elif properties and not (inner.keys() & {"containers", "accessModes"} or "matchExpressions" in properties):
        for name, each in properties.items():
            yield from _fields(each, (*at, name))
    elif schema:
        yield at


def _leaves(data: object, at: Field) -> Iterator[Field]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _leaves(value, (*at, key))
    elif isinstance(data, list):
        for item in data:
            yield from _leaves(item, at)
    elif data is not None:
        yield at


def _jobs_sent(plan: Plan) -> Iterator[Json]:
    """Yields each job as submitted, and after each patch. What must be refused shows nothing of a field's effect."""
    jobs: dict[str, Documents] = {}
    for step, effects in zip(plan.steps, plan.effects, strict=True):
        if step.expect or effects.job is None:
            continue
        if effects.submits:
            job = render.render(plan, effects.job, workload.DEFAULT_IMAGE).job
            jobs[effects.job] = Documents.of_job(job, plan.dialect)
        elif effects.sets and effects.job in jobs:
            render.change(plan, effects.job, effects.sets, jobs[effects.job])
        else:
            continue
        yield jobs[effects.job].job


def _read(plan: Plan, status: list[Field]) -> Iterator[Field]:
    for alias, condition in plan.case.conditions():
        for need in condition.needs(plan.dialect, plan.groups(alias)):
            for path in need.paths or ():
                yield from _on_the_way(path)
        for source in condition.reads.expressions:
            yield from _named_in(source, plan.dialect, status)


def _on_the_way(path: str) -> Iterator[Field]:
    """`conditions[type=Failed].status` reads both `type` and `status`."""
    field: Field = ()
    for part in paths.parse(path):
        if isinstance(part, str):
            field += (part,)
        elif isinstance(part, tuple):
            yield (*field, part[0])
    yield field


def _named_in(source: str, dialect: Dialect, status: list[Field]) -> Iterator[Field]:
    """An expression reads a field if it starts from the field's first key, and names each key below that."""
    starts = set(re.findall(r"\bjob\.\??status\.\??(\w+)", source))
    if "conditions" in expressions.variables(source):
        starts.add(dialect.conditions.removeprefix("status."))
    keys = {ANY, *re.findall(r"[.?'\"](\w+)", source)}
    return (field for field in status if field[1:2] and field[1] in starts and keys.issuperset(field[2:]))
