"""What was there instead: a world in words, with the details that a condition asked about."""

from collections import Counter
from collections.abc import Iterator

from conformance.judge.world import Pod, World
from conformance.spec import paths
from conformance.spec.conditions import TERMINAL, Condition
from conformance.spec.describe import job_name
from conformance.spec.model import Json
from conformance.spec.placeholders import substitute

_MOST_PODS = 8
_NODE_IS_BUSY = {"ContainerCreating", "PodInitializing"}
_CANNOT_START = {"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}


def seen(world: World, condition: Condition) -> str:
    parts = list(condition.walk())
    facts: list[str] = []
    for alias in dict.fromkeys(alias for alias, _ in parts):
        facts += _job_facts(world, alias)
        facts += [fact for of, each in parts if of == alias for fact in _asked_facts(world, alias, each)]
    return "; ".join(dict.fromkeys(facts))


def _job_facts(world: World, alias: str) -> Iterator[str]:
    name = job_name(alias)
    if alias in world.rejections:
        yield f"{name} was rejected: {world.rejections[alias]}"
        return
    states = sorted(world.states(alias) - {"Finished", "Unfinished"})
    yield f"{name} is {' and '.join(states) or 'unfinished'}"
    pods = world.pods(alias)
    created = Counter(pod.label for pod in pods)
    latest = {pod.label: pod for pod in pods}
    for label, pod in sorted(latest.items())[:_MOST_PODS]:
        state = "was deleted" if pod.deleted else "is being deleted" if pod.terminating else f"is {pod.summary}"
        yield f"{label} {state}" + (f" (pod {created[label]} of this replica)" if created[label] > 1 else "")
    if not pods:
        yield "it has had no pod"


def _asked_facts(world: World, alias: str, condition: Condition) -> Iterator[str]:
    dialect, job = world.plan.dialect, world.job(alias)
    if job is None:
        return
    if condition.was:
        yield f"it has been {', '.join(sorted(job.past_states)) or 'in no state'}"
    if condition.has:
        yield f"its {condition.has} is {dialect.time_of(job.raw, condition.has) or 'not set'}"
    for role, counters in condition.counters.items():
        values = {name: dialect.for_role(role, dialect.roles[role].counters[name]) for name in counters}
        yield f"it counts {role} pods as " + ", ".join(f"{paths.read(job.raw, p) or 0} {n}" for n, p in values.items())
    if condition.object:
        names = [each.name for each in world.owned(alias) if each.present and each.raw["kind"] == condition.object]
        yield f"its {condition.object} objects: {', '.join(names) or 'none'}"
    labels = list(condition.labels)
    if condition.selected_by:
        labels += substitute(dialect.selectors[condition.selected_by], {"name": job.name})
    for pod in world.pods(alias, condition.pod)[:_MOST_PODS] if condition.pod else ():
        if pod.present:
            yield from _pod_facts(world, pod, condition, labels)


def _pod_facts(world: World, pod: Pod, condition: Condition, labels: list[str]) -> Iterator[str]:
    named = [*condition.env, *(key for key in pod.env if key in (condition.where or ""))]
    for keys, values in ((labels, pod.raw["metadata"].get("labels", {})), (named, pod.env)):
        yield from (f"{pod.label} has " + (f"{key}={values[key]}" if key in values else f"no {key}") for key in keys)
    if condition.restart_policy:
        yield f"{pod.label} has restartPolicy {pod.raw['spec'].get('restartPolicy')}"
    if condition.log and "text" in (read := world.logs.get(pod.uid, {})):
        yield f"the log of {pod.label} ends {read['text'].strip()[-80:]!r}"


def node_trouble(world: World) -> tuple[str, bool] | None:
    """A pod that waits for the cluster, not the operator; and whether waiting longer is hopeless."""
    trouble = None
    for pod in world.objects.values():
        if not isinstance(pod, Pod) or pod.deleted:
            continue
        states = [each.get("state", {}) for each in pod.statuses.values()]
        for waiting in (state["waiting"] for state in states if "waiting" in state):
            if waiting.get("reason") in _CANNOT_START:
                return f"the image of {pod.label} cannot be pulled: {waiting.get('message', waiting['reason'])}", True
        if pod.terminating and pod.phase not in TERMINAL:
            trouble = f"the node has not yet stopped {pod.label}", False
        elif pod.live and "terminated" in pod.statuses.get(pod.container, {}).get("state", {}):
            trouble = f"the node has not yet restarted or ended {pod.label}", False
        elif pod.live and not pod.raw["spec"].get("nodeName") and not pod.raw["spec"].get("schedulingGates"):
            why = paths.read(pod.raw, "status.conditions[type=PodScheduled].message") or "no word from the scheduler"
            trouble = f"{pod.label} cannot be scheduled: {why}", False
        elif pod.live and pod.phase == "Pending" and not pod.restarts and all(map(_awaits_node, states)):
            trouble = f"the node has not started {pod.label}", False
    return trouble


def _awaits_node(state: Json) -> bool:
    return state.get("waiting", {}).get("reason") in _NODE_IS_BUSY or "terminated" in state
