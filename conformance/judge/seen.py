"""What was there instead: the state in words, with the details that a condition asked about."""

from collections import Counter
from collections.abc import Iterable, Iterator

from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.readings import readings
from conformance.judge.variables import job_variables, pod_variables
from conformance.spec.conditions import MAIN, Condition
from conformance.spec.describe import job_name
from conformance.spec.model import Json

_MOST_PODS = 8


def seen(observed: Observed, condition: Condition) -> str:
    parts = list(condition.walk())
    facts: list[str] = []
    for alias in dict.fromkeys(alias for alias, _ in parts):
        facts += _job_facts(observed, alias)
        facts += [fact for of, each in parts if of == alias for fact in _asked_facts(observed, alias, each)]
        facts += stray_facts(observed.strays(alias))
    return "; ".join(dict.fromkeys([*facts, *filter(None, [observed.obstacle])]))


def stray_facts(strays: Iterable[Tracked]) -> Iterator[str]:
    for each in list(strays)[:_MOST_PODS]:
        owners = [
            f"{owner.get('kind')} {owner.get('name')}" for owner in each.raw["metadata"].get("ownerReferences", [])
        ]
        why = f"its owner, {owners[0]}, leads to none through the dialect's `owners`" if owners else "it has no owner"
        yield f"{each.kind} {each.name} belongs to no job: {why}"


def role_names(observed: Observed) -> Iterator[str]:
    """Which roles of a user's job the case's `leader`, `worker` and `all` are."""
    roles = observed.groups[MAIN].values() if observed.plan.users_job else ()
    if len(roles) > 1 or any(each.key != each.name for each in roles):
        yield from (f"{each.key} is {each.name}" for each in roles if each.key != each.name)
        yield "all is " + ", ".join(f"{each.replicas} {each.name}" for each in roles if not each.preparatory)


def _job_facts(observed: Observed, alias: str) -> Iterator[str]:
    name = job_name(alias)
    if alias in observed.rejections:
        yield f"{name} was rejected: {observed.rejections[alias].text}"
        return
    states = sorted(observed.states(alias) - {"Finished", "Unfinished"})
    yield f"{name} is {' and '.join(states) or 'unfinished'}"
    pods = observed.pods(alias)
    created = Counter(pod.label for pod in pods)
    latest = {pod.label: pod for pod in pods}
    for label, pod in sorted(latest.items())[:_MOST_PODS]:
        state = "was deleted" if pod.deleted else "is being deleted" if pod.terminating else f"is {pod.summary}"
        yield f"{label} {state}" + (f" (pod {created[label]} of this replica)" if created[label] > 1 else "")
    for pod in sorted((pod for pod in pods if pod.held_by), key=lambda pod: pod.label)[:_MOST_PODS]:
        sidecars = " and ".join(f"'{each}'" for each in pod.held_by)
        yield f"the sidecar {sidecars} keeps {pod.label} alive after its main container '{pod.container}' has exited"
    if not pods:
        yield "it has had no pod"


def _asked_facts(observed: Observed, alias: str, condition: Condition) -> Iterator[str]:
    dialect, job = observed.plan.dialect, observed.job(alias)
    if job is None:
        return
    if condition.patch and observed.patch_refusal:
        yield f"the patch was rejected: {observed.patch_refusal.text}"
    if condition.was:
        yield f"it has been {', '.join(sorted(job.past_states)) or 'in no state'}"
    if condition.has:
        yield f"its {condition.has} is {dialect.time_of(job.raw, condition.has) or 'not set'}"
    for role, counters in condition.counters.items():
        yield f"it counts {role} pods as " + ", ".join(
            f"{observed.counter(alias, role, name)} {name}" for name in counters
        )
    if condition.object:
        names = [each.name for each in observed.named_by(alias, condition)]
        yield f"its {condition.object} objects: {', '.join(names) or 'none'}"
        for each in observed.named_by(alias, condition)[:_MOST_PODS] if condition.where else ():
            yield from _read_by(condition.where, observed, alias, {"object": each.raw}, f"for {each.name}, ")
    yield from _read_by(condition.cel, observed, alias, {})
    labels = list(condition.labels)
    if condition.selected_by:
        labels += observed.selector(alias, job, condition.selected_by)
    for pod in observed.pods(alias, condition.pod)[:_MOST_PODS] if condition.pod else ():
        if pod.present:
            yield from _pod_facts(observed, pod, condition, labels)
            own = pod_variables(observed, alias, pod)
            yield from _read_by(condition.where, observed, alias, own, f"for {pod.label}, ")


def _read_by(source: str | None, observed: Observed, alias: str, own: Json, about: str = "") -> Iterator[str]:
    values = readings(source, observed.as_written(job_variables(observed, alias) | own)) if source else ()
    # `_pod_facts` has told of the environment.
    if found := dict.fromkeys(
        each for each in values if not ("env" in own and each.startswith(("env.", "env[", "env ")))
    ):
        yield about + ", ".join(found)


def _pod_facts(observed: Observed, pod: Pod, condition: Condition, labels: list[str]) -> Iterator[str]:
    named = [*condition.env, *(key for key in pod.env if key in (condition.where or ""))]
    for keys, values in ((labels, pod.raw["metadata"].get("labels", {})), (named, pod.env)):
        yield from (f"{pod.label} has " + (f"{key}={values[key]}" if key in values else f"no {key}") for key in keys)
    if condition.restart_policy:
        yield f"{pod.label} has restartPolicy {pod.raw['spec'].get('restartPolicy')}"
    if condition.log and "text" in (read := observed.logs.get(pod.uid, {})):
        yield f"the log of {pod.label} ends {read['text'].strip()[-80:]!r}"
