"""Creating jobs and their supporting objects, and telling a refusal from a failure."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.judge.refusals import Refusal, sort_of, webhook_in
from conformance.kube.rest import ApiError
from conformance.kube.waiting import retry
from conformance.spec import render
from conformance.spec.dialect import Settings
from conformance.spec.model import Json
from conformance.spec.render import Rendered
from conformance.spec.timing import Timing

if TYPE_CHECKING:
    from conformance.kube.client import Api
    from conformance.operator.model import Neighbours

_UNKNOWN_FIELD = re.compile(r'unknown field \\?"([\w.\[\]-]+)\\?"')
_UNDECLARED_FIELD = re.compile(r"\s\.(\S+): field not declared in schema")  # as server-side apply puts it


class UnknownFieldError(InfrastructureError):
    """This version of the API would drop a field that was asked for."""

    def __init__(self, kind: str, field: str) -> None:
        super().__init__(f"this version's schema for {kind} has no {field}")


def refusal_in(error: ApiError, running: "Neighbours") -> Refusal | None:
    """The refusal, or None if the request failed in another way, as when a webhook is down."""
    if not (sort := sort_of(error.detail, error.status)):
        return None
    webhook = webhook_in(error.detail)
    return Refusal(error.detail, sort, error.status, running.is_the_operators(webhook) if webhook else None)


def write_whole(send: Callable[[Json], Json], item: Json, asked: Settings) -> Json:
    """Sends an object, and raises if a field that was asked for would be dropped.

    `send` takes the request's query. Only the API server can tell a pruned 0 from one that was left out.
    """
    try:
        stored = send({"fieldValidation": "Strict"})
    except ApiError as error:
        if "strict decoding error" not in error.detail:
            raise
        for field in render.asked_among(_UNKNOWN_FIELD.findall(error.detail), asked, item):
            raise UnknownFieldError(item["kind"], field) from error
        stored = send({})
    return stored


def apply_within(api: "Api", namespace: str, manifest: Json) -> Json:
    metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
    try:
        return api.apply({**manifest, "metadata": metadata}, namespace)
    except ApiError as error:
        if fields := _UNDECLARED_FIELD.findall(error.detail):
            raise UnknownFieldError(manifest["kind"], " or ".join(fields).replace('"', "")) from error
        raise


def create_job(
    api: "Api", namespace: str, rendered: Rendered, timing: Timing, just_prepared: bool = False, is_valid: bool = False
) -> Json:
    """A webhook may need a moment to see the supporting objects, or what else was `just_prepared`.

    It gets longer for a job that `is_valid`, since refusing that is a failure, and lagging is not.
    """
    for manifest in rendered.supporting:
        apply_within(api, namespace, manifest)
    path = api.path_of(rendered.job["apiVersion"], rendered.job["kind"], namespace)

    def create() -> Json:
        return write_whole(lambda query: api.call("POST", path, rendered.job, query), rendered.job, rendered.asked)

    def may_lag(error: InfrastructureError) -> bool:
        by_webhook = isinstance(error, ApiError) and sort_of(error.detail, error.status) == "webhook"
        return by_webhook and bool(rendered.supporting or just_prepared)

    return retry(create, may_lag, timing.watch if is_valid else timing.webhook_cache)


def is_webhook_down(error: InfrastructureError) -> bool:
    return isinstance(error, ApiError) and "failed calling webhook" in error.detail


def path_to(api: "Api", item: Json) -> str:
    return api.path_of(item["apiVersion"], item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"])
