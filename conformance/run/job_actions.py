"""Steps that act on a job. Each returns once its effect is on the timeline."""

import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from conformance.cluster.api import MERGE_PATCH, ApiError
from conformance.errors import InfrastructureError
from conformance.judge.world import Tracked
from conformance.run.stage import Stage
from conformance.run.submit import UnknownFieldError, apply_within, create_job, is_refusal, path_to, write_whole
from conformance.spec import differences, manifest, paths, render, workload
from conformance.spec.conditions import MAIN
from conformance.spec.describe import job_name
from conformance.spec.dialect import Settings
from conformance.spec.documents import Documents
from conformance.spec.model import Json
from conformance.spec.steps import Step, Submit

_MOST_CONFLICTS = 20


def submit(stage: Stage, action: Submit) -> None:
    namespace = stage.assignment.namespace + ("-other" if action.other_namespace else "")
    stage.enter(namespace)
    rendered = stage.render(action.as_)
    if stage.recorder.world.plan.users_job:
        unserved = [each for each in rendered.supporting if not stage.api.resource(each["apiVersion"], each["kind"])]
        notes = [
            f"left out {each['kind']} {manifest.name_of(each)}: the cluster does not serve it" for each in unserved
        ]
        served = [each for each in rendered.supporting if each not in unserved]
        rendered = replace(rendered, supporting=served, changes=rendered.changes + notes)
    stage.manifests[action.as_] = rendered.job
    fields: Json = {"job": action.as_, "manifests": [*rendered.supporting, rendered.job]}
    fields |= {"changes": rendered.changes} if rendered.changes else {}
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
    _patch(stage, step.subject or "", partial(render.change, stage.assignment.ticket.plan, step))


def touch(stage: Stage, alias: str) -> None:
    def annotate(documents: Documents) -> Settings:
        documents.write({f'metadata.annotations["{workload.DOMAIN}/touched"]': uuid.uuid4().hex})
        return {}

    _patch(stage, alias, annotate)


def reapply(stage: Stage, alias: str) -> None:
    metadata = existing_job(stage, alias).raw["metadata"]
    again = paths.merged(stage.manifests[alias], {"metadata": {"name": metadata["name"]}})
    _stored(stage, apply_within(stage.api, metadata["namespace"], again), {})


def existing_job(stage: Stage, alias: str) -> Tracked:
    job = stage.recorder.world.job(alias)
    if job is None or job.deleted:
        raise InfrastructureError(f"{job_name(alias)} does not exist at this step")
    return job


def _patch(stage: Stage, alias: str, edit: Callable[[Documents], Settings]) -> None:
    """Sends only what changes, so that it undoes nobody else's write."""
    path, dialect = path_to(stage.api, existing_job(stage, alias).raw), stage.assignment.ticket.plan.dialect
    for conflicts in range(_MOST_CONFLICTS + 1):
        before = stage.api.get(path)
        documents = Documents({paths.JOB: before} | {name: {} for name in dialect.companions})
        asked = edit(documents)
        for field in asked:
            if paths.split_document(field)[0] != paths.JOB:
                stage.give_up(f"{field} is not in the job itself, so it cannot be patched")
        if not (patch := differences.merge_patch(before, documents.job)):
            raise InfrastructureError("the job already has these values, so the step would change nothing")
        # A merge patch replaces a list whole, which is safe only on the version that was read.
        guard = ("uid", "resourceVersion") if _has_list(patch) else ("uid",)
        patch = patch | {"metadata": patch.get("metadata", {}) | {key: before["metadata"][key] for key in guard}}
        try:
            send = partial(stage.api.call, "PATCH", path, patch, content_type=MERGE_PATCH)
            return _stored(stage, write_whole(send, documents.job, asked), asked)
        except ApiError as error:
            if error.status != 409 or conflicts == _MOST_CONFLICTS:
                raise


def _has_list(data: object) -> bool:
    return isinstance(data, list) or (isinstance(data, dict) and any(map(_has_list, data.values())))


def _stored(stage: Stage, stored: Json, asked: Settings) -> None:
    for field in render.dropped(asked, stored):
        raise UnknownFieldError(stored["kind"], field)
    stage.await_version(stored)
