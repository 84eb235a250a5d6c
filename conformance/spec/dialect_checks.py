"""Mistakes in a dialect that take no cluster to see, and would otherwise read as the operator's."""

import difflib
from collections.abc import Iterator
from contextlib import suppress

from conformance.errors import InputError
from conformance.spec import groups, paths, render, support, workload
from conformance.spec.case import Mistake
from conformance.spec.dialect import Dialect, DialectFile, shipped_dialects
from conformance.spec.groups import Documents
from conformance.spec.job import LEADER, WORKER, Job, PolicyName, Role
from conformance.spec.model import Json, Location
from conformance.spec.schema import field_at

# A value of each policy, as a case might set it.
_POLICY: dict[PolicyName, object] = {
    **{"ttlSecondsAfterFinished": 5, "activeDeadlineSeconds": 5, "backoffLimit": 1, "maxRestarts": 1},
    **{"cleanPodPolicy": "All", "suspend": True, "managedBy": "example.org/other"},
}
_OF_A_ROLE = ("name", "role", "container", "restartPolicy")
# By the dialect's key. The others are about no one role.
_VARIABLES = {
    **dict.fromkeys(("roles", "baseRoles", "restartPolicies", "policy", "decides"), _OF_A_ROLE),
    **dict.fromkeys(("production", "overridden", "sized", "capped", "selectors"), _OF_A_ROLE),
    **{"awaitsEnd": (*_OF_A_ROLE, "other"), "policyValues": ("value", "valuePlusOne")},
    **{"set": ("name",), "companions": ("name",)},
    "training": (*_OF_A_ROLE, "ranks", "first", "template", "width", "before"),
}
_TYPES = {"integer": int, "number": int, "string": str, "boolean": bool}


def require_sound(file: DialectFile) -> Dialect:
    dialect = file.dialect
    found = [*_unknown_variables(dialect), *_misspelt_features(dialect)] or [*_unrenderable(dialect)][:1]
    if found:
        raise InputError("\n".join(dict.fromkeys(f"{file.at(where)}: {what}" for where, what in found)))
    return dialect


def plain_job(dialect: Dialect, **role: object) -> Job:
    """Returns a job with every role that the API allows at once, and two replicas of the last if it can have them."""
    keys = sorted(dialect.roles)[-1 if dialect.one_role else 0 :]
    counts = {key: 2 if key == keys[-1] == WORKER and dialect.roles[key].replicas else 1 for key in keys}
    return Job(roles={key: Role.model_validate({"replicas": count, **role}) for key, count in counts.items()})


def _unknown_variables(dialect: Dialect) -> Iterator[Mistake]:
    for name, where in paths.placeholders(dialect.to_json()):
        known = _VARIABLES.get(str(where[0]), ())
        # What is set may be a shell command with variables of its own.
        is_text = ("set" in where or where[0] == "companions") and f"${{{name}}}" not in str(where[-1])
        if name not in known and (not is_text or difflib.get_close_matches(name, _OF_A_ROLE, cutoff=0.75)):
            choices = ", ".join(f"${{{each}}}" for each in known) or "no variable"
            yield where, f"${{{name}}} is not filled in under {where[0]}, which has {choices}"


def _misspelt_features(dialect: Dialect) -> Iterator[Mistake]:
    """A user's cases may need a feature of any name, but one that is nearly ours is a slip."""
    known = {name for each in shipped_dialects() for name in support.features(each)}
    for position, name in enumerate(dialect.features):
        if name not in known and (close := difflib.get_close_matches(name.lower(), known, 1, cutoff=0.7)):
            yield ("features", position), f"unknown feature '{name}'; did you mean '{close[0]}'?"


def _unrenderable(dialect: Dialect) -> Iterator[Mistake]:
    """Starts from the least job, so that the first one which fails points at the key that was added last."""
    jobs: list[tuple[Location, Job]] = [(("roles", key), Job(roles={key: Role()})) for key in dialect.roles]
    jobs.append((("roles",), whole := plain_job(dialect)))
    jobs += [(("restartPolicies", name), plain_job(dialect, restartPolicy=name)) for name in dialect.restart_policies]
    for name in dialect.policy:
        jobs.append((("policy", name), Job.model_validate({"roles": whole.roles, "policy": {name: _POLICY[name]}})))
    for where, job in jobs:
        try:
            rendered = render.render_job(dialect, job, workload.DEFAULT_IMAGE)
        except (ValueError, KeyError) as error:
            culprit = next((at for at, path in fields(dialect) if f"cannot set {path}:" in str(error)), where)
            yield culprit, f"a job cannot be written: {error}"
            continue
        documents = Documents(
            {paths.JOB: rendered.job} | dict(zip(dialect.companions, rendered.supporting, strict=True))
        )
        for group in groups.of_case(dialect, job).values():
            main = f"{group.template}.spec.containers[name={group.container}]"
            if documents.read(f"{main}.env[name={workload.ROLE}].value") != group.key:
                advice = "give each role a place of its own, or write `oneRole: true`"
                yield where, f"the {group.key}'s pod template at {group.template} is overwritten; {advice}"


def fields(dialect: Dialect) -> Iterator[Mistake]:
    """Yields each path that is written to a job or read from it, with its place in the dialect."""
    found: list[Mistake] = [(("set", path), path) for path in dialect.set]
    found += [(("states", name), state.path) for name, state in dialect.states.items()]
    found += [(("times", name), path) for name, each in dialect.times.items() for path in each]
    found += [(("conditions",), dialect.conditions)] if "conditions" in dialect.model_fields_set else []
    yield from found
    for key, layout in dialect.layouts.items():
        at, group = ("roles" if key in (LEADER, WORKER) else "baseRoles", key), _group(dialect, key)
        found = [((*at, "template"), layout.template), *(((*at, "replicas"), path) for path in layout.replicas)]
        found += [((*at, "restartPolicy"), layout.restart_policy)] if layout.restart_policy else []
        found += [((*at, "set", path), path) for path in layout.set]
        found += [((*at, "counters", name), path) for name, path in layout.counters.items()]
        found += [(("policy", name), path) for name, path in dialect.policy.items()]
        for name, restart in dialect.restart_policies.items():
            found += [(("restartPolicies", name, "set", path), path) for path in restart.set]
        yield from ((where, group.fill(path)) for where, path in found)


def _group(dialect: Dialect, key: str) -> groups.Group:
    return groups.Group(key, dialect.name_of(key), dialect.layouts[key], dialect.container)


def against_schema(dialect: Dialect, schema: Json) -> Iterator[Mistake]:
    """Yields the paths that the job's CRD lacks, and the values that it would not take."""
    for where, path in dict.fromkeys(fields(dialect)):
        if paths.split_document(path)[0] == paths.JOB:
            try:
                field_at(schema, paths.parse(path))
            except ValueError as error:
                yield where, f"{path} is not in the CRD: {error}"
    for state, rule in dialect.states.items():
        with suppress(ValueError):
            if (words := field_at(schema, paths.parse(rule.path)).get("enum")) and not {*rule.is_} & {*map(str, words)}:
                yield ("states", state), f"{rule.path} is never {rule.is_[0]}; the CRD has {', '.join(map(str, words))}"
    for name, path in dialect.policy.items():
        with suppress(ValueError):
            kind = field_at(schema, paths.parse(_group(dialect, next(iter(dialect.roles))).fill(path))).get("type")
            if kind in _TYPES and type(value := dialect.written(name, _POLICY[name])) not in (_TYPES[kind], type(None)):
                advice = "say under policyValues what to write"
                yield ("policy", name), f"{path} is of type {kind}, and would be given {value!r}; {advice}"
