"""The namespaces of a run, which are the only ones that it may touch, and the heartbeat that shows it to be alive."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from conformance.cluster.model import Say
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import require
from conformance.spec.model import Json
from conformance.spec.workload import CASE_ANNOTATION, DOMAIN, RUN_LABEL

NAMESPACES = resource_path("v1", "namespaces")
KEPT_LABEL = f"{DOMAIN}/kept"
_CONTENT_REMAINS = "NamespaceContentRemaining"
HEARTBEAT = f"{DOMAIN}/heartbeat"
BEAT_SECONDS = 10


def create_namespace(api: Api, run_id: str, name: str, restricted: bool = True, case: str = "") -> None:
    """Creates a namespace, and returns once pods can be created in it."""
    labels = {RUN_LABEL: run_id} | ({"pod-security.kubernetes.io/enforce": "restricted"} if restricted else {})
    annotations = {CASE_ANNOTATION: case} if case else {}
    api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": labels, "annotations": annotations}})
    await_service_account(api, name)


def ensure_home(api: Api, run_id: str) -> str:
    """Returns the name of the namespace that holds the run's heartbeat and probes."""
    name = f"conformance-run-{hashlib.sha256(run_id.encode()).hexdigest()[:12]}"
    if api.find(f"{NAMESPACES}/{name}") is None:
        api.call("POST", NAMESPACES, {"metadata": {"name": name, "labels": {RUN_LABEL: run_id}}})
    return name


def await_service_account(api: Api, namespace: str) -> None:
    path = resource_path("v1", "serviceaccounts", namespace, "default")
    failure = f"namespace {namespace} got no default ServiceAccount"
    require(lambda: api.find(path), api.timing.start, failure, lambda: "is the cluster's controller manager running?")


def delete_namespace(api: Api, name: str) -> None:
    api.delete(f"{NAMESPACES}/{name}")


def keep_namespace(api: Api, name: str) -> None:
    """Marks a namespace to stay until `conformance cleanup`."""
    api.call("PATCH", f"{NAMESPACES}/{name}", {"metadata": {"labels": {KEPT_LABEL: "true"}}}, content_type=MERGE_PATCH)


def release_run_namespaces(api: Api, run_id: str, kept_too: bool = True) -> dict[str, str]:
    """Deletes a run's namespaces without waiting. It returns them, each with what holds it up, if that is known."""
    selector = f"{RUN_LABEL}={run_id}" + ("" if kept_too else f",!{KEPT_LABEL}")
    remaining = api.get(NAMESPACES, labelSelector=selector)["items"]
    for entry in remaining:
        if "deletionTimestamp" not in entry["metadata"]:
            delete_namespace(api, entry["metadata"]["name"])
    return {entry["metadata"]["name"]: _why_stuck(entry) for entry in remaining}


def _why_stuck(namespace: Json) -> str:
    # Content that merely remains is on its way out.
    conditions = (each for each in namespace["status"].get("conditions", []) if each["type"] != _CONTENT_REMAINS)
    reasons = [each["message"] for each in conditions if each["status"] == "True"]
    return "; ".join(reasons + [f"finalizer {name}" for name in namespace["metadata"].get("finalizers", [])])


@contextmanager
def heartbeat(api: Api, run_id: str, say: Say, outlived: bool) -> Iterator[None]:
    """Shows `cleanup` that the run lives. If the cluster stays after it (`outlived`), its namespaces are deleted."""
    home, stop = ensure_home(api, run_id), threading.Event()

    def beat() -> None:
        # The value only has to change: readers go by the time at which the API server recorded the write.
        patch = {"metadata": {"annotations": {HEARTBEAT: str(time.time())}}}
        api.raw("PATCH", f"{NAMESPACES}/{home}", patch, content_type=MERGE_PATCH)

    def keep_beating() -> None:
        while not stop.wait(BEAT_SECONDS):
            with suppress(ApiError):
                beat()

    try:
        beat()  # here first, so that a missing permission is an error and not a silence
        threading.Thread(target=keep_beating, name="heartbeat", daemon=True).start()
        yield
    finally:
        stop.set()
        if outlived:
            _leave(api, run_id, say)


def _leave(api: Api, run_id: str, say: Say) -> None:
    try:
        remaining = release_run_namespaces(api, run_id, kept_too=False)
    except ApiError as error:
        return say(f"Could not remove the run's namespaces, which `conformance cleanup` can do later: {error}")
    say(f"The cluster is deleting the run's last {len(remaining)} namespace(s)")
    for name, reason in remaining.items():
        if reason:
            say(f"Namespace {name} is held up: {reason}")
