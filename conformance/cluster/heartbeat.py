"""A run's stay on a cluster that others may use: a heartbeat while it lasts, and nothing left afterwards."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from conformance.cluster.namespaces import NAMESPACES, ensure_home, release_run_namespaces
from conformance.cluster.tools import Say
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.spec.workload import DOMAIN

HEARTBEAT = f"{DOMAIN}/heartbeat"
BEAT_SECONDS = 10
SILENT_SECONDS = 180  # a run not heard for this long is dead
LEAVE_SECONDS = 60  # for which `cleanup` waits for a namespace to go


@contextmanager
def heartbeat(api: Api, run_id: str, say: Say, outlived: bool) -> Iterator[None]:
    """`outlived`: the cluster stays after the run, so the run's namespaces must go."""
    stop = threading.Event()
    home = ensure_home(api, run_id)
    try:
        _beat(api, home)  # here first, so that a missing permission is an error and not a silence
        threading.Thread(target=_keep_beating, args=(api, home, stop), name="heartbeat", daemon=True).start()
        yield
    finally:
        stop.set()
        if outlived:
            _leave(api, run_id, say)


def _beat(api: Api, home: str) -> None:
    """The value only has to change: readers go by the time at which the API server recorded the write."""
    patch = {"metadata": {"annotations": {HEARTBEAT: str(time.time())}}}
    api.call("PATCH", f"{NAMESPACES}/{home}", patch, content_type=MERGE_PATCH)


def _keep_beating(api: Api, home: str, stop: threading.Event) -> None:
    while not stop.wait(BEAT_SECONDS):
        with suppress(ApiError):
            _beat(api, home)


def _leave(api: Api, run_id: str, say: Say) -> None:
    try:
        remaining = release_run_namespaces(api, run_id, kept_too=False)
    except ApiError as error:
        return say(f"Could not remove the run's namespaces, which `conformance cleanup` can do later: {error}")
    say(f"The cluster is deleting the run's last {len(remaining)} namespace(s)")
    for name, reason in remaining.items():
        if reason:
            say(f"Namespace {name} is held up: {reason}")
