"""Changing a job that exists."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.spec import differences, paths, render
from conformance.spec.dialect import Settings
from conformance.spec.documents import Documents
from conformance.spec.model import Json
from conformance.trial.targets import find_job
from conformance.trial.writes import UnknownFieldError, path_to, write_whole

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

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
        if not (patch := differences.merge_patch(before, documents.job)):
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
