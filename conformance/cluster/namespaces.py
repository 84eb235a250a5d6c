"""The namespaces of a run: the only ones that it may touch."""

import hashlib
import time

from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import until
from conformance.spec.model import Json
from conformance.spec.workload import CASE_ANNOTATION, DOMAIN, RUN_LABEL

NAMESPACES = resource_path("v1", "namespaces")
KEPT_LABEL = f"{DOMAIN}/kept"
_CONTENT_REMAINS = "NamespaceContentRemaining"


def create_namespace(api: Api, run_id: str, name: str, restricted: bool = True, case: str = "") -> None:
    """Returns once pods can be created in it."""
    labels = {RUN_LABEL: run_id} | ({"pod-security.kubernetes.io/enforce": "restricted"} if restricted else {})
    annotations = {CASE_ANNOTATION: case} if case else {}
    api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": labels, "annotations": annotations}})
    await_service_account(api, name)


def ensure_home(api: Api, run_id: str) -> str:
    """The name of the namespace that holds the run's heartbeat and probes."""
    name = f"conformance-run-{hashlib.sha256(run_id.encode()).hexdigest()[:12]}"
    if api.find(f"{NAMESPACES}/{name}") is None:
        api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": {RUN_LABEL: run_id}}})
    return name


def await_service_account(api: Api, namespace: str) -> None:
    if not until(lambda: api.find(resource_path("v1", "serviceaccounts", namespace, "default")), api.timing.start):
        raise InfrastructureError(
            f"namespace {namespace} got no default ServiceAccount in {api.timing.start:g} s; "
            "is the cluster's controller manager running?"
        )


def delete_namespace(api: Api, name: str) -> None:
    api.delete(f"{NAMESPACES}/{name}")


def keep_namespace(api: Api, name: str) -> None:
    """Until `conformance cleanup`."""
    api.call("PATCH", f"{NAMESPACES}/{name}", {"metadata": {"labels": {KEPT_LABEL: "true"}}}, content_type=MERGE_PATCH)


def release_run_namespaces(api: Api, run_id: str, kept_too: bool = True) -> dict[str, str]:
    """Deletes them without waiting. Returns those that were still there, each with what holds it, if that is known."""
    remaining = api.get(NAMESPACES, labelSelector=f"{RUN_LABEL}={run_id}" + ("" if kept_too else f",!{KEPT_LABEL}"))[
        "items"
    ]
    for entry in remaining:
        if "deletionTimestamp" not in entry["metadata"]:
            delete_namespace(api, entry["metadata"]["name"])
    return {entry["metadata"]["name"]: _hindrance(entry) for entry in remaining}


def delete_run_namespaces(api: Api, run_id: str, wait_seconds: float) -> list[str]:
    """Returns those still there after the wait, each as `name: reason`."""
    deadline = time.monotonic() + wait_seconds
    while (remaining := release_run_namespaces(api, run_id)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return [f"{name}: {reason or 'still being deleted'}" for name, reason in remaining.items()]


def _hindrance(namespace: Json) -> str:
    # Content that merely remains is on its way out.
    conditions = (each for each in namespace["status"].get("conditions", []) if each["type"] != _CONTENT_REMAINS)
    reasons = [each["message"] for each in conditions if each["status"] == "True"]
    return "; ".join(reasons + [f"finalizer {name}" for name in namespace["metadata"].get("finalizers", [])])
