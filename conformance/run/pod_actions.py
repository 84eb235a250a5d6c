"""Steps that act on pods. Each returns once its effect is on the timeline."""

from collections.abc import Callable
from functools import partial

from conformance.cluster import steer
from conformance.cluster.api import MERGE_PATCH
from conformance.errors import InfrastructureError
from conformance.judge.world import Pod
from conformance.run.object_actions import remove
from conformance.run.stage import WATCH_SECONDS, Stage
from conformance.run.submit import path_to
from conformance.spec.job import ALL, LEADER
from conformance.spec.steps import GIVEN_SECONDS, Delete, Evict, Exit

# A kubelet measures volumes about once a minute, with jitter, and evicts one pod at a time.
PRESSURE_SECONDS = 180


def _is_running(pod: Pod, container: str | None = None) -> bool:
    return pod.live and "running" in pod.state(container)


def _targets(
    stage: Stage, action: Exit | Evict | Delete, ready: Callable[[Pod], bool], moot: Callable[[], bool] = bool
) -> list[Pod]:
    """The leader comes last, as its end may end the others. There are none if the step is `moot` first."""
    world, selector = stage.recorder.world, action.pod or ALL
    found: list[Pod] = []

    def all_ready() -> bool:
        if moot():
            found.clear()
            return True
        pods = world.pods(action.of, selector)
        found[:] = sorted(filter(ready, pods), key=lambda pod: (pod.role == LEADER, -(pod.index or 0)))
        ended = [pod for pod in pods if pod.present and pod.phase == "Succeeded"]
        return bool(found) and world.covers(action.of, selector, found + ended)

    stage.require(all_ready, GIVEN_SECONDS, f"the pods of '{selector}' were not all there to act on", needs_pods=True)
    return found


def exit_(stage: Stage, action: Exit) -> None:
    world = stage.recorder.world

    def is_finished() -> bool:
        return "Unfinished" not in world.states(action.of)

    ready = partial(_is_running, container=action.container)
    _tell(stage, action, _targets(stage, action, ready, is_finished if action.unless_finished else bool))
    followers = world.plan.followers(action.of)
    with stage.recorder.lock:
        named = [each.key for each in world.groups[action.of].values() if each.role]
        succeeded = [pod for pod in world.pods(action.of) if pod.state().get("terminated", {}).get("exitCode") == 0]
        is_done = followers and not action.code and all(world.covers(action.of, key, succeeded) for key in named)
    for group in followers if is_done else ():  # as they would, once the training is over
        follow = Exit(of=action.of, pod=group.key, code=0, unlessFinished=True)
        _tell(stage, follow, _targets(stage, follow, _is_running, is_finished))


def _tell(stage: Stage, action: Exit, pods: list[Pod]) -> None:
    told = []
    for pod in pods:
        container = action.container or pod.container
        told.append((pod, container, _restarts(pod, container)))
        try:
            steer.tell_exit(stage.api, stage.venue.cluster, pod.raw, container, action.code)
        except InfrastructureError:
            # The end of an earlier pod, or of the job, may have made the operator remove this one.
            if (len(told) == 1 and not action.unless_finished) or not stage.pause(partial(_is_over, pod), 2):
                raise
    stage.require(
        lambda: all(_restarts(pod, name) > before or _has_exited(pod, name, action.code) for pod, name, before in told),
        GIVEN_SECONDS,
        "the node did not report the exit",
    )


def _restarts(pod: Pod, container: str) -> int:
    return int(pod.statuses.get(container, {}).get("restartCount", 0))


def _has_exited(pod: Pod, container: str, code: int) -> bool:
    """A kubelet reports the container's end a moment before the pod's."""
    is_init = any(each["name"] == container for each in pod.raw["spec"].get("initContainers", []))
    goes_on = pod.will_restart(code, container) or (code == 0 if is_init else pod.running_containers)
    return not _is_running(pod, container) if goes_on else not pod.live


def _is_over(pod: Pod) -> bool:
    return not pod.live


def delete(stage: Stage, action: Delete) -> None:
    remove(stage, [*_targets(stage, action, lambda pod: pod.present)], action.propagation)


def evict(stage: Stage, action: Evict) -> None:
    pods = _targets(stage, action, _is_running)
    for pod in pods:
        path = path_to(stage.api, pod.raw)
        if action.by == "api":
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}}
            stage.api.raw("POST", f"{path}/eviction", eviction | {"deleteOptions": {"preconditions": {"uid": pod.uid}}})
        elif action.by == "deadline":
            stage.api.raw("PATCH", path, {"spec": {"activeDeadlineSeconds": 1}}, content_type=MERGE_PATCH)
        else:
            steer.overfill(stage.api, stage.venue.cluster, pod.raw, pod.container)
    seconds = {"api": WATCH_SECONDS, "deadline": GIVEN_SECONDS * 3, "pressure": PRESSURE_SECONDS}[action.by]
    stage.require(lambda: all(map(_is_over, pods)), seconds, "the node did not evict the pod")
