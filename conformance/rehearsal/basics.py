"""The claims on which every case rests: the job is taken, its pods are found, and its two ends are read."""

from collections.abc import Iterator
from contextlib import suppress

from conformance.errors import InputError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.rehearsal.play import Play, Stage
from conformance.spec.case import Mistake
from conformance.spec.dialect import Dialect, DialectFile, End, Index
from conformance.spec.dialect_checks import against_schema, plain_job
from conformance.spec.job import TERMINAL
from conformance.spec.model import Json
from conformance.spec.schema import schema_of


def rehearse(stage: Stage, file: DialectFile) -> None:
    """Raises if the dialect does not fit the operator. Once a dialect is verified, its CRD may be an older one."""
    dialect = file.dialect
    found = [] if dialect.verified_on else list(against_schema(dialect, served_schema(stage.api, dialect)))
    if found := found or list(_played(stage, dialect)):
        lines = dict.fromkeys(f"{file.at(where)}: {what}" for where, what in found)
        advice = "If it is right and the operator is wrong, name the operator under `verifiedOn` there."
        raise InputError("\n".join([f"the dialect {dialect.name} does not fit this operator", *lines, advice]))


def served_schema(api: Api, dialect: Dialect) -> Json:
    entry = api.resource(dialect.api_version, dialect.kind) or {}
    name = f"{entry.get('name')}.{dialect.api_version.partition('/')[0]}"
    with suppress(ApiError):  # a built-in kind has no CRD, and a user may lack the right to read one
        crd = api.get(resource_path("apiextensions.k8s.io/v1", "customresourcedefinitions", name=name))
        return schema_of([crd], dialect)
    return {}


def _played(stage: Stage, dialect: Dialect) -> Iterator[Mistake]:
    ends: list[End] = ["Succeeded", "Failed"] if "Never" in dialect.restart_policies else ["Succeeded"]
    plays = {end: stage.submit(dialect, plain_job(dialect)) for end in ends}
    stage.await_pods(plays.values())
    for play in plays.values():
        if not play.is_up:
            short = [key for key, each in play.groups.items() if play.made and len(play.pods(key)) != each.replicas]
            yield ("roles", *short[:1], "replicas"), stage.why_not_up(play)
            return
    yield from _of_the_pods(stage, plays["Succeeded"])
    for end, play in plays.items():
        stage.end(play, int(end == "Failed"))
    stage.await_ends(plays.values(), lambda play: TERMINAL & dialect.states_of(play.job))
    for end, play in plays.items():
        yield from _of_the_end(play, end)


def _of_the_pods(stage: Stage, play: Play) -> Iterator[Mistake]:
    dialect = play.dialect
    with suppress(ApiError):  # for want of a right
        if (owners := stage.owners(play)) and any(each not in dialect.owners for each in owners):
            kinds = ", ".join(f"{{apiVersion: {each.api_version}, kind: {each.kind}}}" for each in owners)
            yield ("owners",), f"other objects stand between the job and its pods; write `owners: [{kinds}]`"
    for key, group in play.groups.items() if dialect.index != Index() else ():
        if group.replicas > 1 and (found := {pod.index for pod in play.pods(key)}) != set(range(group.replicas)):
            metadata = play.pods(key)[0].raw["metadata"]
            marks = metadata.get("labels", {}) | metadata.get("annotations", {})
            yield ("index",), f"the {key}s' indexes read as {found}, and not from 0 up; {metadata['name']} has {marks}"


def _of_the_end(play: Play, end: End) -> Iterator[Mistake]:
    dialect, how = play.dialect, f"after every pod exited with {int(end == 'Failed')}"
    for state in TERMINAL & dialect.states_of(play.running):
        yield ("states", state), f"{state} holds of a job that is still running"
    if end == "Failed" and play.has_retried:
        advice = "under restartPolicies.Never, `set` the fields that turn retries off"
        yield ("restartPolicies", "Never"), f"a pod that failed under Never was retried; {advice}"
    elif (states := TERMINAL & dialect.states_of(play.job)) - {end}:
        yield ("states", min(states - {end})), f"{min(states - {end})} holds {how}"
    elif not states:
        seen = ", ".join(f"{path} is {text}" for path, text in sorted(play.news)) or "no state in its status changed"
        rule = dialect.states[end]
        yield ("states", end), f"{how}, {rule.path} did not become {' or '.join(rule.is_)}; seen: {seen}"
