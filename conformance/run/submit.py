"""Creating jobs and their supporting objects, and telling a refusal from a failure."""

import time

from conformance.cluster.api import Api, ApiError
from conformance.errors import InfrastructureError
from conformance.spec.model import Json
from conformance.spec.render import Rendered

# An admission webhook reads supporting objects from a cache, and refuses the job until that has them.
_CACHE_SECONDS = 3


def is_refusal(error: ApiError) -> bool:
    """The API judged the object, as against missing rights, a quota or a webhook that is down."""
    return error.status in (400, 422) or "denied the request" in error.detail or "denied request" in error.detail


def apply_within(api: Api, namespace: str, manifest: Json) -> Json:
    resource = api.resource(manifest["apiVersion"], manifest["kind"])
    if resource and not resource["namespaced"]:
        raise InfrastructureError(f"{manifest['kind']} is cluster-wide, and a case may touch only its own namespace")
    return api.apply({**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}})


def create_job(api: Api, namespace: str, rendered: Rendered) -> Json:
    for manifest in rendered.supporting:
        apply_within(api, namespace, manifest)
    path = api.path_of(rendered.job["apiVersion"], rendered.job["kind"], namespace)
    deadline = time.monotonic() + _CACHE_SECONDS
    while True:
        try:
            return api.call("POST", path, rendered.job)
        except ApiError as error:
            by_webhook = "admission webhook" in error.detail
            if not (rendered.supporting and by_webhook) or time.monotonic() > deadline:
                raise
        time.sleep(0.3)


def path_to(api: Api, item: Json) -> str:
    return api.path_of(item["apiVersion"], item["kind"], item["metadata"]["namespace"], item["metadata"]["name"])
