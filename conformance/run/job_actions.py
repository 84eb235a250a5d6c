"""Steps that act on a job or on other objects. Each returns once its effect is on the timeline."""

import copy
import time
import uuid
from functools import partial

from conformance.cluster.api import Api, ApiError
from conformance.cluster.waiting import until
from conformance.errors import InfrastructureError
from conformance.judge.world import Tracked
from conformance.run.stage import DecidedError, Stage
from conformance.run.submit import apply_within, create_job, is_refusal, path_to
from conformance.spec import paths, render, workload
from conformance.spec.conditions import MAIN
from conformance.spec.describe import job_name
from conformance.spec.dialect import Settings
from conformance.spec.model import Json
from conformance.spec.steps import Delete, Step, Submit

WATCH_SECONDS = 15
JSON_PATCH = "application/json-patch+json"


def submit(stage: Stage, action: Submit) -> None:
    namespace = stage.assignment.namespace + ("-other" if action.other_namespace else "")
    stage.enter(namespace)
    rendered = stage.render(action.as_)
    stage.manifests[action.as_] = rendered.job
    fields = {"job": action.as_, "manifests": [*rendered.supporting, rendered.job]}
    sent = time.monotonic()
    try:
        stored = create_job(stage.api, namespace, rendered)
    except ApiError as error:
        if is_refusal(error):
            stage.recorder.add("submitted", **fields, rejected=error.detail)
        raise
    stage.recorder.add("submitted", **fields, uid=stored["metadata"]["uid"])
    if action.as_ == MAIN:
        stage.submitted_at = sent
    _stored(stage, stored, rendered.asked)


def change(stage: Stage, step: Step) -> None:
    _patch(stage, step.subject or "", render.changes(stage.assignment.ticket.plan, step))


def touch(stage: Stage, alias: str) -> None:
    _patch(stage, alias, {f'metadata.annotations["{workload.DOMAIN}/touched"]': uuid.uuid4().hex})


def reapply(stage: Stage, alias: str) -> None:
    metadata = _job(stage, alias).raw["metadata"]
    manifest = paths.merged(stage.manifests[alias], {"metadata": {"name": metadata["name"]}})
    _stored(stage, apply_within(stage.api, metadata["namespace"], manifest), {})


def apply(stage: Stage, manifest: Json) -> None:
    stored = apply_within(stage.api, stage.assignment.namespace, manifest)
    if manifest["kind"] == "ResourceQuota":  # not enforced until its controller has taken it up
        path = path_to(stage.api, stored)
        taken_up = partial(_is_enforced, stage.api, path)
        if not until(taken_up, WATCH_SECONDS * stage.venue.time_scale):
            raise InfrastructureError("the cluster did not take up the ResourceQuota")


def _is_enforced(api: Api, path: str) -> bool:
    quota = api.get(path)
    return bool(quota["status"].get("used")) and quota["status"].get("hard") == quota["spec"].get("hard")


def delete(stage: Stage, action: Delete) -> None:
    world = stage.recorder.world

    def targets() -> list[Tracked]:
        if action.job:
            return [_job(stage, action.job)]
        applied = {(s.apply["kind"], s.apply["metadata"]["name"]) for s in world.plan.steps if s.apply}
        mine = [each for each in world.objects.values() if (each.raw["kind"], each.name) in applied]
        return [each for each in mine + world.owned(action.of) if each.present and each.raw["kind"] == action.object]

    stage.require(targets, WATCH_SECONDS, f"there was no {action.object} to delete")
    with stage.recorder.lock:
        doomed = targets()
    remove(stage, doomed, action.propagation)


def remove(stage: Stage, doomed: list[Tracked], propagation: str = "Background") -> None:
    for each in doomed:
        stage.api.delete(path_to(stage.api, each.raw), propagationPolicy=propagation, preconditions={"uid": each.uid})
    stage.require(lambda: not any(each.present for each in doomed), WATCH_SECONDS, "the watch showed no deletion")


def _job(stage: Stage, alias: str) -> Tracked:
    job = stage.recorder.world.job(alias)
    if job is None or job.deleted:
        raise InfrastructureError(f"{job_name(alias)} does not exist at this step")
    return job


def _patch(stage: Stage, alias: str, settings: Settings) -> None:
    """Replaces whole sections, as a merge patch cannot reach into lists and an update would race the status."""
    before = _job(stage, alias).raw
    after = copy.deepcopy(before)
    for path, value in settings.items():
        if paths.split_document(path)[0] != paths.JOB:
            stage.recorder.add("unsupported", reason=f"{path} is not in the job itself, so it cannot be patched")
            raise DecidedError
        paths.write(after, path, value)
    sections = {f"/{key}": value for key, value in after.items() if key != "metadata" and value != before.get(key)}
    sections |= {f"/metadata/{k}": v for k, v in after["metadata"].items() if v != before["metadata"].get(k)}
    if not sections:
        raise InfrastructureError("the job already has these values, so the step would change nothing")
    operations = [{"op": "add", "path": path, "value": value} for path, value in sections.items()]
    _stored(stage, stage.api.call("PATCH", path_to(stage.api, before), operations, content_type=JSON_PATCH), settings)


def _stored(stage: Stage, stored: Json, asked: Settings) -> None:
    if missing := render.dropped(asked, stored):
        stage.recorder.add("unsupported", reason=f"this version's schema for {stored['kind']} has no {missing[0]}")
    version = (stored["metadata"]["uid"], stored["metadata"]["resourceVersion"])
    stage.require(
        lambda: version in stage.recorder.versions, WATCH_SECONDS, "the watch of the job has stalled: no news"
    )
