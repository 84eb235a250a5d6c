"""Finding the API version of a kind that a case names."""

from contextlib import suppress

from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.spec.dialect import Kind


def served_as(api: Api, kind: str) -> list[Kind]:
    """In every group that has it, at the group's preferred version."""
    if api.resource("v1", kind):
        return [Kind(apiVersion="v1", kind=kind)]
    found = []
    for group in api.get("/apis")["groups"]:
        versions = (each["groupVersion"] for each in (group["preferredVersion"], *group["versions"]))
        with suppress(ApiError):  # an aggregated API that is down
            version = next((each for each in dict.fromkeys(versions) if api.resource(each, kind)), None)
            found += [Kind(apiVersion=version, kind=kind)] if version else []
    return found
