"""Steps and conditions in plain words. Baselines pin a failure by these, so rewording them needs a migration."""

from conformance.spec.conditions import MAIN, Condition
from conformance.spec.steps import Step


def span(seconds: float) -> str:
    return f"{round(seconds, 1):g}s"


def job_name(alias: str) -> str:
    return "the job" if alias == MAIN else f"job '{alias}'"


def pods_name(pods: str, alias: str, each: str = "every") -> str:
    name = {"all": f"{each} replica", "leader": "the leader", "worker": f"{each} worker"}.get(pods, pods)
    return name if alias == MAIN else f"{name} of {job_name(alias)}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _pod_traits(condition: Condition) -> list[str]:
    traits = [f"is {' or '.join(condition.phase)}"] if condition.phase else []
    if condition.selected_by:
        traits.append(f"has the {condition.selected_by} labels")
    traits += [f"has the label {key}={value}" for key, value in condition.labels.items()]
    traits += [f"has {key}={value}" for key, value in condition.env.items()]
    if condition.restart_policy:
        traits.append(f"has restartPolicy {condition.restart_policy}")
    if condition.where:
        traits.append(f"satisfies `{_one_line(condition.where)}`")
    if condition.log:
        traits.append(f"has a readable log with '{condition.log}'")
    return traits


def objects_name(kind: str, name: str | None) -> str:
    return f"{kind} {name}" if name else f"each {kind}"


def condition_text(condition: Condition, alias: str = MAIN, denied: bool | None = None) -> str:
    """What is `denied` is denied of any replica. None keeps the words that baselines know, which say `every`."""
    alias = condition.of or alias
    job, parts = job_name(alias), []
    if condition.job:
        parts.append(f"{job} is {' or '.join(condition.job)}")
    if condition.was:
        parts.append(f"{job} has been {condition.was}")
    if condition.has:
        parts.append(f"{job} has a {condition.has}")
    for role, counters in condition.counters.items():
        parts.append(f"{job} counts {role} pods as " + ", ".join(f"{n} {name}" for name, n in counters.items()))
    if condition.pod:
        traits = " and ".join(_pod_traits(condition))
        group = ("" if condition.pod == "all" else f"{condition.pod} ") + "pod(s)"
        if condition.count:
            parts.append(f"{job} has {condition.count} {group}" + (f" where each {traits}" if traits else ""))
        elif traits or not (condition.created or condition.attempts):
            parts.append(f"{pods_name(condition.pod, alias, 'any' if denied else 'every')} {traits or 'has a pod'}")
        if condition.created:
            parts.append(f"{job} has created {condition.created} {group}")
        if condition.attempts:
            parts.append(f"{job} has made {condition.attempts} attempt(s) with its {group}")
    if condition.object:
        named = f" named {condition.name}" if condition.name else ""
        where = f" where `{_one_line(condition.where)}`" if condition.where else ""
        parts.append(f"{job} has {condition.count or 'at least 1'} {condition.object} object(s){named}{where}")
    if condition.cel:
        parts.append(f"`{_one_line(condition.cel)}` holds")
    if condition.check:
        parts.append(f"the check '{condition.check}' holds")
    if condition.fault:
        parts.append("the fault has landed")
    if condition.patch:
        parts.append("the patch was rejected")
    if condition.refused_by:
        parts.append(f"an admission webhook refused {job}")
    if condition.refusal:
        parts.append(f"the refusal says '{condition.refusal}'")
    if condition.any_of:
        parts.append("either " + ", or ".join(condition_text(inner, alias, denied) for inner in condition.any_of))
    parts += [condition_text(inner, alias, denied) for inner in condition.all_of]
    if condition.not_:
        parts.append(f"not ({condition_text(condition.not_, alias, None if denied is None else not denied)})")
    return " and ".join(parts)


def step_identity(step: Step) -> str:
    """Without times, so that it is the same at every time scale."""
    if step.action:
        return ("rejected: " if step.expect else "") + step.action.words()
    assert step.condition
    return step.pinned_as or f"{step.verb}: {condition_text(step.condition)}"


def step_text(step: Step) -> str:
    if step.action:
        return step.action.text() + (", which the API server must refuse" if step.expect else "")
    assert step.condition
    limits = f"{'for' if step.for_ else 'within'} {span(step.window)}"
    if step.not_before:
        limits += f", not before {span(step.not_before)}"
    return f"{step.verb}: {condition_text(step.condition, denied=bool(step.never))} ({limits})"
