"""Finding the job, pods or objects that a step acts on, and waiting for them if need be."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.judge.tracked import Pod, Tracked
from conformance.spec.describe import job_name
from conformance.spec.groups import select
from conformance.spec.job import LEADER

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


def is_running(pod: Pod, container: str | None = None) -> bool:
    return pod.live and "running" in pod.state(container)


def is_over(pod: Pod) -> bool:
    return not pod.live


def find_job(trial: "ActiveTrial", alias: str) -> Tracked:
    job = trial.observed.job(alias)
    if job is None or job.deleted:
        raise InfrastructureError(f"{job_name(alias)} does not exist at this step")
    return job


def find_pods(
    trial: "ActiveTrial", alias: str, selector: str, ready: Callable[[Pod], bool], moot: Callable[[], bool] = bool
) -> list[Pod]:
    """The leader comes last, as its end may end the others. There are none if the step is `moot` first."""
    observed = trial.observed
    found: list[Pod] = []

    def all_ready() -> bool:
        if moot():
            found.clear()
            return True
        pods = observed.pods(alias, selector)
        found[:] = sorted(filter(ready, pods), key=lambda pod: (pod.role == LEADER, -(pod.index or 0)))
        ended = [pod for pod in pods if pod.present and pod.phase == "Succeeded"]
        return bool(found) and observed.covers(alias, selector, found + ended)

    trial.require(all_ready, trial.timing.given, f"the pods of '{selector}' were not all there to act on", True)
    # Where pods have no index, each of them passes for replica 0.
    return found if select(observed.groups[alias], selector)[1] is None else found[:1]


def own_node(trial: "ActiveTrial", pod: Pod) -> str:
    if pod.node not in trial.nodes:
        raise InfrastructureError(f"{pod.label} is on the node {pod.node}, which is not one of the trial's own")
    return pod.node


def find_objects(trial: "ActiveTrial", alias: str, kind: str, name: str | None, verb: str) -> list[Tracked]:
    observed = trial.observed

    def found() -> list[Tracked]:
        named = observed.of_kind(alias, kind, name)
        # Of what is cluster-wide, a case changes only its own.
        return [each for each in named if "namespace" in each.raw["metadata"] or each.name in observed.renamed]

    trial.require(found, trial.timing.watch, f"there was no {kind} of the job or the case to {verb}")
    with trial.recorder.lock:
        return found()
