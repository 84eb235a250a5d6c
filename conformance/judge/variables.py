"""What a CEL expression can read."""

from datetime import UTC, datetime

from conformance.judge.observed import Observed, Pod
from conformance.spec import expressions, paths
from conformance.spec.model import Json


def job_variables(observed: Observed, alias: str) -> Json:
    dialect, job = observed.plan.dialect, observed.job(alias)
    owned = [each.raw for each in observed.owned(alias) if not each.deleted]
    between = {kind.kind for kind in dialect.owners}
    variables = {
        "job": {"status": {}, **job.raw} if job else None,
        "states": sorted(dialect.states_of(job.raw)) if job else [],
        "conditions": (job and paths.read(job.raw, dialect.conditions)) or [],
        "pods": [each for each in owned if each["kind"] == "Pod"],
        "children": [each for each in owned if each["kind"] in between],
        "now": datetime.fromtimestamp(observed.started + observed.now, UTC),
    } | {name: [each for each in owned if each["kind"] == kind] for name, kind in expressions.LISTS.items()}
    for name in dialect.times:
        variables[name] = job and dialect.time_of(job.raw, name)
        variables[f"first{name[0].upper()}{name[1:]}"] = job and job.first_times.get(name)
    return variables


def pod_variables(observed: Observed, alias: str, pod: Pod) -> Json:
    group = observed.groups[alias].get(pod.role)
    return {"pod": pod.raw, "env": pod.env, "role": pod.role, "index": pod.index or 0, "group": group and group.name}
