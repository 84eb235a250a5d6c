"""Steps that act on pods. Each returns once its effect is on the timeline."""

from collections.abc import Callable
from functools import partial

from conformance.cluster import steer
from conformance.cluster.api import MERGE_PATCH
from conformance.errors import InfrastructureError
from conformance.judge.world import Pod
from conformance.run.job_actions import WATCH_SECONDS, remove
from conformance.run.stage import Stage
from conformance.run.submit import path_to
from conformance.spec.steps import GIVEN_SECONDS, Delete, Evict, Exit

# A kubelet measures volumes about once a minute, with jitter, and evicts one pod at a time.
PRESSURE_SECONDS = 180


def _is_running(pod: Pod) -> bool:
    return pod.live and "running" in pod.statuses.get(pod.container, {}).get("state", {})


def _targets(stage: Stage, action: Exit | Evict | Delete, ready: Callable[[Pod], bool]) -> list[Pod]:
    """The leader comes last, as its end may end the others."""
    world, selector = stage.recorder.world, action.pod or "all"
    found: list[Pod] = []

    def all_ready() -> bool:
        pods = world.pods(action.of, selector)
        found[:] = sorted(filter(ready, pods), key=lambda pod: (pod.role == "leader", -(pod.index or 0)))
        ended = [pod for pod in pods if pod.present and pod.phase == "Succeeded"]
        return bool(found) and world.covers(action.of, selector, found + ended)

    stage.require(all_ready, GIVEN_SECONDS, f"the pods of '{selector}' were not all there to act on")
    return found


def exit_(stage: Stage, action: Exit) -> None:
    told = []
    for pod in _targets(stage, action, _is_running):
        told.append((pod, pod.restarts))
        try:
            steer.tell_exit(stage.api, stage.venue.cluster, pod.raw, pod.container, action.code)
        except InfrastructureError:
            # The end of an earlier pod may have made the operator remove this one.
            if len(told) == 1 or not stage.pause(partial(_is_over, pod), 2):
                raise
    stage.require(
        lambda: all(pod.restarts > restarts or _has_exited(pod, action.code) for pod, restarts in told),
        GIVEN_SECONDS,
        "the node did not report the exit",
    )


def _has_exited(pod: Pod, code: int) -> bool:
    """A kubelet reports the container's end a moment before the pod's."""
    will_restart = pod.raw["spec"]["restartPolicy"] in (("Always", "OnFailure") if code else ("Always",))
    return not _is_running(pod) if will_restart else not pod.live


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
