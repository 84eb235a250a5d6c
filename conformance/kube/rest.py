"""Paths, content types and errors of the Kubernetes API. Unlike the client, this is quick to import."""

import json
from contextlib import suppress

from conformance.errors import InfrastructureError

MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"


class ApiError(InfrastructureError):
    """The API server refused a request; `status` is 0 when it did not answer."""

    def __init__(self, request: str, status: int, detail: str, retry_after: float = 0) -> None:
        cause = {0: "no answer", 401: "401, the credentials were rejected or have expired"}.get(status, status)
        super().__init__(f"{request} failed ({cause}): {detail}")
        self.status = status
        self.detail = detail
        self.retry_after = retry_after


def is_transient(error: Exception) -> bool:
    """Tells whether a read that failed with this error is worth another attempt."""
    return isinstance(error, ApiError) and (error.status in (0, 429) or error.status >= 500)


def resource_path(api_version: str, plural: str, namespace: str | None = None, name: str | None = None) -> str:
    root = "/apis" if "/" in api_version else "/api"
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}/{api_version}{scope}/{plural}" + (f"/{name}" if name else "")


def status_message(body: bytes) -> str:
    """What a refusal says. A proxy in front of the API server may answer with something other than a Status."""
    text = body.decode(errors="replace")
    with suppress(ValueError, KeyError, TypeError):
        text = json.loads(text)["message"]
    return text.strip()
