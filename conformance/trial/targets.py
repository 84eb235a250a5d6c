"""Finding the job, pods or objects that a step acts on, and changing a job that exists."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.judge.tracked import Pod, Tracked
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.spec import paths, render
from conformance.spec.dialect import Settings
from conformance.spec.groups import Documents, select
from conformance.spec.job import LEADER, job_name
from conformance.spec.model import Json
from conformance.spec.paths import merge_patch
from conformance.trial.writes import UnknownFieldError, path_to, write_whole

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
    """Waits until all the pods that are named are `ready`, or returns none if the step becomes `moot` first.

    The leader comes last, as its end may end the others. A replica means its live pod, if it has one.
    """
    observed = trial.observed
    found: list[Pod] = []

    def all_ready() -> bool:
        if moot():
            found.clear()
            return True
        pods = observed.pods(alias, selector)
        found[:] = sorted(filter(ready, pods), key=lambda pod: (pod.role == LEADER, -(pod.index or 0), not pod.live))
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
    return trial.recorder.look(found)


_MOST_CONFLICTS = 20


def patch_job(trial: "ActiveTrial", alias: str, edit: Callable[[Documents], Settings]) -> None:
    """Sends only what changes, so that it undoes nobody else's write. `edit` returns what must not be dropped."""
    path = path_to(trial.api, find_job(trial, alias).raw)
    for conflicts in range(_MOST_CONFLICTS + 1):
        before = trial.api.get(path)
        documents = Documents({paths.JOB: before} | {name: {} for name in trial.plan.dialect.companions})
        asked = edit(documents)
        for field in asked:
            if paths.split_document(field)[0] != paths.JOB:
                trial.give_up(f"{field} is not in the job itself, so it cannot be patched")
        if not (patch := merge_patch(before, documents.job)):
            raise InfrastructureError("the job already has these values, so the step would change nothing")
        # A merge patch replaces a list whole, which is safe only on the version that was read.
        guard = ("uid", "resourceVersion") if _has_list(patch) else ("uid",)
        patch = patch | {"metadata": patch.get("metadata", {}) | {key: before["metadata"][key] for key in guard}}
        try:
            send = partial(trial.api.call, "PATCH", path, patch, content_type=MERGE_PATCH)
            return await_stored(trial, write_whole(send, documents.job, asked), asked)
        except ApiError as error:
            if error.status != 409 or conflicts == _MOST_CONFLICTS:
                raise


def _has_list(data: object) -> bool:
    return isinstance(data, list) or (isinstance(data, dict) and any(map(_has_list, data.values())))


def await_stored(trial: "ActiveTrial", stored: Json, asked: Settings) -> None:
    for field in render.dropped(asked, stored):
        raise UnknownFieldError(stored["kind"], field)
    trial.await_version(stored)
