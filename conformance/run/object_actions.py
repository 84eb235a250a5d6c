"""Steps that apply, patch or delete any object. Each returns once its effect is on the timeline."""

from functools import partial

from conformance.cluster.api import MERGE_PATCH, Api
from conformance.cluster.waiting import until
from conformance.errors import InfrastructureError
from conformance.judge.world import Tracked
from conformance.run.job_actions import existing_job
from conformance.run.stage import WATCH_SECONDS, Stage
from conformance.run.submit import apply_within, path_to, write_whole
from conformance.spec import paths
from conformance.spec.conditions import MAIN
from conformance.spec.job import Patch
from conformance.spec.model import Json
from conformance.spec.steps import Delete


def apply(stage: Stage, manifest: Json) -> None:
    plan = stage.assignment.ticket.plan
    if not stage.api.resource(manifest["apiVersion"], manifest["kind"]):
        stage.give_up(f"the cluster does not serve {manifest['kind']} in {manifest['apiVersion']}", untestable=True)
    if plan.users_job and manifest in plan.users_job.companions:  # it holds the pod templates, so it is rendered too
        manifest = next(each for each in reversed(stage.render(MAIN).supporting) if each["kind"] == manifest["kind"])
    else:
        manifest = stage.cluster_wide.named(manifest)
    stored = apply_within(stage.api, stage.assignment.namespace, manifest)
    if manifest["kind"] in plan.named_kinds():
        stage.await_version(stored)
    if manifest["kind"] == "ResourceQuota":  # not enforced until its controller has taken it up
        taken_up = partial(_is_enforced, stage.api, path_to(stage.api, stored))
        if not until(taken_up, WATCH_SECONDS * stage.venue.time_scale):
            raise InfrastructureError("the cluster did not take up the ResourceQuota")


def _is_enforced(api: Api, path: str) -> bool:
    quota = api.get(path)
    return bool(quota["status"].get("used")) and quota["status"].get("hard") == quota["spec"].get("hard")


def patch(stage: Stage, action: Patch) -> None:
    for each in _targets(stage, action, "patch"):
        send = partial(stage.api.call, "PATCH", path_to(stage.api, each.raw), action.merge, content_type=MERGE_PATCH)
        stage.await_version(write_whole(send, paths.merged(each.raw, action.merge), action.merge))


def delete(stage: Stage, action: Delete) -> None:
    doomed = [existing_job(stage, action.job)] if action.job else _targets(stage, action, "delete")
    remove(stage, doomed, action.propagation)


def remove(stage: Stage, doomed: list[Tracked], propagation: str = "Background") -> None:
    for each in doomed:
        stage.api.delete(path_to(stage.api, each.raw), propagationPolicy=propagation, preconditions={"uid": each.uid})
    stage.require(lambda: not any(each.present for each in doomed), WATCH_SECONDS, "the watch showed no deletion")


def _targets(stage: Stage, action: Patch | Delete, verb: str) -> list[Tracked]:
    world = stage.recorder.world

    def found() -> list[Tracked]:
        named = world.of_kind(action.of, action.object or "", action.name)
        # Of what is cluster-wide, a case changes only its own.
        return [each for each in named if "namespace" in each.raw["metadata"] or each.name in world.renamed]

    stage.require(found, WATCH_SECONDS, f"there was no {action.object} of the job or the case to {verb}")
    with stage.recorder.lock:
        return found()
