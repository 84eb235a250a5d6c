"""Paths, content types, objects and errors of the Kubernetes API. Unlike the client, this is quick to import."""

import json
import re
from contextlib import suppress

from conformance.errors import InfrastructureError
from conformance.spec.model import Json

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"
LEASE_TIME = "%Y-%m-%dT%H:%M:%S.%fZ"
# The API server's words. A log in JSON escapes their quotes.
_DENIAL = re.compile(r'cannot (\w+) resource \\*"([\w./-]+)\\*" in API group \\*"([\w.-]*)')


class ApiError(InfrastructureError):
    """The API server refused a request; `status` is 0 when it did not answer."""

    def __init__(self, request: str, status: int, detail: str, retry_after: float = 0) -> None:
        cause = {0: "no answer", 401: "401, the credentials were rejected or have expired"}.get(status, status)
        super().__init__(f"{request} failed ({cause}): {detail}")
        self.status = status
        self.detail = detail
        self.retry_after = retry_after


def is_throttled(error: Exception) -> bool:
    return isinstance(error, ApiError) and error.status == 429


def is_transient(error: Exception) -> bool:
    """Tells whether a read that failed with this error is worth another attempt."""
    return isinstance(error, ApiError) and (error.status in (0, 429) or error.status >= 500)


def resource_path(api_version: str, plural: str, namespace: str | None = None, name: str | None = None) -> str:
    root = "/apis" if "/" in api_version else "/api"
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}/{api_version}{scope}/{plural}" + (f"/{name}" if name else "")


def pod_path(pod: Json) -> str:
    return resource_path("v1", "pods", pod["metadata"]["namespace"], pod["metadata"]["name"])


def has_ended(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def status_message(body: bytes) -> str:
    """Returns what a refusal says. A proxy in front of the API server may answer with something other than a Status."""
    text = body.decode(errors="replace")
    with suppress(ValueError, KeyError, TypeError):
        text = json.loads(text)["message"]
    return text.strip()


def denials_in(text: str) -> set[str]:
    """Finds what RBAC refused in a reply or a log, each like `delete jobs (batch)`."""
    return {f"{verb} {resource}" + (f" ({group})" if group else "") for verb, resource, group in _DENIAL.findall(text)}


def has_fields(actual: object, wanted: object) -> bool:
    """Tells whether an object has the wanted fields. An item of a wanted list may be anywhere in the actual one."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(has_fields(actual.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(actual, list) and all(any(has_fields(item, each) for item in actual) for each in wanted)
    return actual == wanted
