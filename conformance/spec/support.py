"""Whether a dialect can express a plan, and whether a set-up can test it. Both follow from what the case uses."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import get_args

from conformance.spec import groups, manifest, model, podspec
from conformance.spec.case import Timer
from conformance.spec.dialect import Dialect, Index, UsualFeature, shipped_dialects
from conformance.spec.groups import Group
from conformance.spec.job import LEADER, MAIN, WORKER, Job, PodChanges, Policy
from conformance.spec.plan import Plan

# A kubelet would act on these, and the scripted node does not.
_PROGRAM = ("image", "command", "args")
_UNPLAYED = ("lifecycle", "livenessProbe", "readinessProbe", "startupProbe")


def features(dialect: Dialect) -> set[str]:
    leader, on_failure = dialect.roles.get(LEADER), dialect.restart_policies.get("OnFailure")
    derived = {
        "workers-alone": not (leader and leader.required),
        "restarts-in-place": on_failure and not on_failure.replaces_pod,
    }
    usual = {*get_args(UsualFeature)} - {*dialect.lacks}
    return {*usual, *dialect.features, *dialect.states, *dialect.policy, *filter(derived.get, derived)}


def for_other_apis(plan: Plan) -> str | None:
    """Says why the case is not written for this API, which may still have the behaviour."""
    case, name = plan.case, plan.dialect.name
    if case.dialects and name not in case.dialects:
        return f"the case is about {', '.join(case.dialects)} only"
    for changes in case.changes():
        if changes.fields and name not in changes.fields:
            return f"a patch of the case sets raw fields, and gives them for {', '.join(changes.fields)} only"
    return None


def unsupported(plan: Plan) -> str | None:
    """Says why this API cannot run the plan, if it cannot."""
    case, dialect = plan.case, plan.dialect
    if reason := for_other_apis(plan):
        return reason
    if case.as_written and not plan.template:
        return "the case is about a job file as written; give one with --template"
    if case.manifest and plan.users_job is None:
        return f"{case.manifest} has no {dialect.kind} of {dialect.api_version}"
    missing = next(_missing(plan), None)
    return missing and f"{dialect.name} has no {missing}"


def untestable(plan: Plan, scripted_node: bool) -> str | None:
    """Says why the user's job file, or the node, cannot show a behaviour that the API has."""
    if plan.template and (reason := next(_beyond_the_template(plan), None)):
        return reason
    if not scripted_node:
        return None
    if not plan.case.scripted:
        return "the scripted node cannot run a manifest's own containers; use --cluster kind, or workload: scripted"
    unplayed = next(_unplayed(plan), None)
    return unplayed and f"the scripted node cannot play {unplayed}; use --cluster kind"


def unanswered(plan: Plan, processes: Collection[str]) -> str | None:
    """Says why the operator would wait in vain for the job's program, given the `processes` that run locally."""
    if not (name := plan.dialect.stand_in):
        return None
    asks = f"the operator asks a {plan.dialect.kind}'s pods for its state, and the process {name} answers"
    if name not in processes:
        return f"{asks} for them only beside a binary; use --operator with --binary"
    return None if plan.case.scripted else f"{asks} only for scripted ones; use workload: scripted"


def _missing(plan: Plan) -> Iterator[str]:
    case, dialect = plan.case, plan.dialect
    yield from (f"feature '{name}'" for name in case.needs if name not in features(dialect))
    if case.trains and not (dialect.training and case.workload in ("training", dialect.training.workload)):
        yield f"way to run the {case.workload} workload"
    jobs = case.jobs()
    roles = {alias: groups.unmeasured(dialect, job) if job else plan.groups(alias) for alias, job in jobs.items()}
    for alias, job in jobs.items():
        yield from _missing_for_job(dialect, job, roles[alias]) if job else ()
    for alias, pods in case.pods():
        found, index = groups.select(roles[alias], pods)
        if not found:
            yield f"{pods.split('-')[0]} role" + ("" if jobs[alias] else f" in {plan.users_file}")
        elif index and dialect.index == Index():
            yield "index by which to tell replicas apart"
    for step in plan.steps:
        yield from step.action.lacks(plan) if step.action else ()
    for alias, condition in case.conditions():
        yield from (need.what for need in condition.needs(dialect, roles[alias]) if need.paths is None)
    for kind in sorted(plan.named_kinds() - plan.known_kinds().keys()):
        # A kind through which some other API makes its pods does not come about by itself.
        if any(kind == owner.kind for other in shipped_dialects() for owner in other.owners):
            yield f"{kind} objects"


def _missing_for_job(dialect: Dialect, job: Job, roles: groups.Groups) -> Iterator[str]:
    yield from missing_policy(dialect, job.policy)
    if dialect.one_role and len(job.roles) > 1 and (dialect.other_roles != "any" or LEADER in job.roles):
        yield "second role"
    for name, role in job.roles.items():
        if not (found := groups.select(roles, name)[0]):
            yield f"{name} role"
        elif role.replicas != 1 and not found[0].layout.replicas:
            yield f"replica count for the {name}"
        if role.restart_policy and role.restart_policy not in dialect.restart_policies:
            yield f"restart policy {role.restart_policy}"
        elif role.restart_policy and dialect.restart_policies[role.restart_policy].replaces_pod:
            # A new pod would start a script of several attempts from the top.
            yield from ("feature 'restarts-in-place'" for script in (role.script, role.init or []) if script[1:])


def missing_policy(dialect: Dialect, policy: Policy) -> Iterator[str]:
    # Turning clean-up off asks nothing of an API with no such policy, and some always do what Running asks.
    implied = ["None", "Running"] if "stops-pods-at-end" in dialect.features else ["None"]
    values = policy.to_json()
    for name, value in values.items():
        if name not in dialect.policy and not (name == "cleanPodPolicy" and value in implied):
            yield name
    for name in (each for each in dialect.policy_values if values.get(each) not in (None, "self")):
        if dialect.written(name, values[name]) is None:
            yield f"{name} of {values[name]}"
    if policy.managed_by == "self" and not dialect.own_manager:
        yield "managedBy value of its own"


def _beyond_the_template(plan: Plan) -> Iterator[str]:
    if plan.case.exact_job:
        yield f"the case is about a job of exactly its own shape, and so not about {plan.template_name}"
    for timer, longest in plan.case.as_written.waits_out.items() if plan.case.as_written else ():
        for path, seconds in _timers(plan, timer, plan.described(MAIN)):
            if seconds > longest * plan.time_scale:
                yield f"{path} is {seconds}, which is too long to wait for, so what follows it was not seen"
    for alias, job in plan.case.jobs().items():
        roles = plan.groups(alias)
        for key in (LEADER, *plan.dialect.base_roles) if plan.dialect.base_roles else ():
            if key not in roles:
                yield f"{plan.template_name} has no pod template at {plan.dialect.layouts[key].template}"
        for name, role in job.roles.items() if job else ():
            if not (found := groups.select(roles, name)[0]):
                yield f"the case needs a {name} role, and {plan.template_name} has none"
            elif role.replicas != 1 and not found[0].layout.replicas:
                yield f"the case sets the {name}'s replicas, and {found[0].name} in {plan.template_name} has one"
        if "workers-alone" in plan.case.needs and LEADER in roles and WORKER in roles:
            yield f"the case is about a job with no leader, and {plan.template_name} has {roles[LEADER].name}"


def _unplayed(plan: Plan) -> Iterator[str]:
    roles: list[PodChanges] = [role for owner in plan.case.job_descriptions() for role in owner.roles.values()]
    roles = [role for role in roles if not role.pod.get("schedulingGates")]  # such a pod never starts
    yield from (f"a main container's own {key}" for role in roles for key in _PROGRAM if role.container.get(key))
    set_by_case = [each for role in roles for each in (role.container, *podspec.containers(role.pod))]
    yield from (f"a container's {key}" for each in set_by_case for key in _UNPLAYED if each.get(key))
    templates = (each.template for alias in plan.case.jobs() for each in plan.groups(alias).values())
    specs = [plan.users_job.read(f"{each}.spec") for each in templates] if plan.users_job else []
    for each in (*set_by_case, *(each for spec in specs for each in podspec.containers(spec or {}))):
        if each.get("restartPolicyRules") or each.get("restartPolicy", "Always") != "Always":
            yield "a container's own restart rules"


def _timers(plan: Plan, name: Timer, roles: Iterable[Group]) -> Iterator[tuple[str, int]]:
    """Yields where the file sets this timer, and to how many seconds."""
    assert plan.users_job
    for group in roles:
        if name == "tolerationSeconds":
            path = f"{name} in {group.template}.spec.tolerations"
            seconds = (manifest.lost_node_toleration(plan.users_job, group) or {}).get(name)
        else:
            path = group.fill(plan.dialect.policy.get(name, ""))
            seconds = plan.users_job.read(path) if path else None
        if seconds is not None:
            with suppress(ValueError):  # it may be in a form of the API's own
                yield path, round(model.seconds(seconds))
