"""Whether a dialect can express a plan. The features that a case needs follow from what it uses."""

from collections.abc import Iterator

from conformance.spec import paths
from conformance.spec.dialect import Dialect
from conformance.spec.job import Policy
from conformance.spec.plan import Plan

_DERIVED_STATES = {"Finished", "Unfinished", "Deleted", "Rejected"}


def features(dialect: Dialect) -> set[str]:
    leader = dialect.roles.get("leader")
    leaderless = ["workers-alone"] if not (leader and leader.required) else []
    return {*dialect.features, *dialect.states, *dialect.policy, *leaderless}


def unsupported(plan: Plan) -> str | None:
    """Why this API cannot run the plan, if it cannot."""
    case, dialect = plan.case, plan.dialect
    if case.dialects and dialect.name not in case.dialects:
        return f"the case is about {', '.join(case.dialects)} only"
    if case.manifest and plan.manifest_job is None:
        return f"{case.manifest} has no {dialect.kind} of {dialect.api_version}"
    missing = next(_missing(plan), None)
    return missing and f"{dialect.name} has no {missing}"


def _missing(plan: Plan) -> Iterator[str]:
    case, dialect = plan.case, plan.dialect
    yield from (f"feature '{name}'" for name in case.needs if name not in features(dialect))
    for alias, job in case.jobs().items():
        if job is None:
            yield from (f"{role} role in {case.manifest}" for role in plan.named_roles() - plan.roles(alias).keys())
            continue
        yield from _missing_policy(dialect, job.policy)
        if dialect.one_role and len(job.roles) > 1:
            yield "second role"
        for name, role in job.roles.items():
            if name not in dialect.roles:
                yield f"{name} role"
            elif role.replicas != 1 and not dialect.roles[name].replicas:
                yield f"replica count for the {name}"
            if role.restart_policy and role.restart_policy not in dialect.restart_policies:
                yield f"restart policy {role.restart_policy}"
    for step in plan.steps:
        if step.suspend or step.resume:
            yield from _missing_policy(dialect, Policy(suspend=True))
        if step.scale and "scaling" not in dialect.features:
            yield "feature 'scaling'"
        if step.patch:
            yield from _missing_policy(dialect, step.patch.policy)
            if step.patch.fields and dialect.name not in step.patch.fields:
                yield "entry in the patch's fields"
            for name in step.patch.roles:
                if paths.split_document(dialect.roles[name].template)[0] != paths.JOB:
                    yield "pod template in the job itself"
    for _, condition in case.conditions():
        for state in {*(condition.job or []), *filter(None, [condition.was])} - _DERIVED_STATES - {*dialect.states}:
            yield f"{state} state"
        if condition.has and condition.has not in dialect.times:
            yield condition.has
        if condition.selected_by and condition.selected_by not in dialect.selectors:
            yield f"label selector for the {condition.selected_by} pods"
        for name, counters in condition.counters.items():
            yield from (f"{key} counter for the {name}" for key in counters if key not in dialect.roles[name].counters)
    yield from (f"{kind} objects" for kind in sorted(plan.named_kinds() - plan.known_kinds().keys()))


def _missing_policy(dialect: Dialect, policy: Policy) -> Iterator[str]:
    # Turning clean-up off asks nothing of an API with no such policy, and some always do what Running asks.
    implied = ["None", "Running"] if "stops-pods-at-end" in dialect.features else ["None"]
    for name, value in policy.to_json().items():
        if name not in dialect.policy and not (name == "cleanPodPolicy" and value in implied):
            yield name
    if policy.managed_by == "self" and not dialect.own_manager:
        yield "managedBy value of its own"
