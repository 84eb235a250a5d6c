"""The namespaces of a run: the only ones that it may touch."""

import hashlib
import time

from conformance.cluster.api import Api, resource_path
from conformance.cluster.waiting import until
from conformance.errors import InfrastructureError
from conformance.spec.model import Json
from conformance.spec.workload import RUN_LABEL

NAMESPACES = resource_path("v1", "namespaces")
_ACCOUNT_SECONDS = 60


def create_namespace(api: Api, run_id: str, name: str, restricted: bool = True) -> None:
    """Returns once pods can be created in it."""
    labels = {RUN_LABEL: run_id} | ({"pod-security.kubernetes.io/enforce": "restricted"} if restricted else {})
    api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": labels}})
    await_service_account(api, name)


def ensure_home(api: Api, run_id: str) -> str:
    """The name of the namespace that holds the run's heartbeat and probes."""
    name = f"conformance-run-{hashlib.sha256(run_id.encode()).hexdigest()[:12]}"
    if api.find(f"{NAMESPACES}/{name}") is None:
        api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": {RUN_LABEL: run_id}}})
    return name


def await_service_account(api: Api, namespace: str) -> None:
    if not until(lambda: api.find(resource_path("v1", "serviceaccounts", namespace, "default")), _ACCOUNT_SECONDS):
        raise InfrastructureError(
            f"namespace {namespace} got no default ServiceAccount in {_ACCOUNT_SECONDS} s; "
            "is the cluster's controller manager running?"
        )


def delete_namespace(api: Api, name: str) -> None:
    api.delete(f"{NAMESPACES}/{name}")


def delete_run_namespaces(api: Api, run_id: str, wait_seconds: float) -> list[str]:
    """Returns those still there after the wait, each as `name: reason`."""
    deadline = time.monotonic() + wait_seconds
    while True:
        remaining = api.get(NAMESPACES, labelSelector=f"{RUN_LABEL}={run_id}")["items"]
        undeleted = [entry["metadata"]["name"] for entry in remaining if "deletionTimestamp" not in entry["metadata"]]
        for name in undeleted:
            delete_namespace(api, name)
        if not remaining or time.monotonic() >= deadline:
            return [f"{entry['metadata']['name']}: {_hindrance(entry)}" for entry in remaining]
        time.sleep(0.5)


def _hindrance(namespace: Json) -> str:
    reasons = [entry["message"] for entry in namespace["status"].get("conditions", []) if entry["status"] == "True"]
    reasons += [f"finalizer {name}" for name in namespace["metadata"].get("finalizers", [])]
    return "; ".join(reasons) or "still being deleted"
