"""An operator that runs in the cluster as a Deployment."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance import ownfiles
from conformance.cluster.api import MERGE_PATCH, Api, ApiError, resource_path
from conformance.cluster.tools import Say
from conformance.cluster.waiting import until
from conformance.errors import InfrastructureError
from conformance.operator.handle import Operator
from conformance.operator.pods import container_of, pod_path, pods_of, read_log, release_leases, status_of
from conformance.operator.program import last_words
from conformance.operator.readiness import ROLLOUT_SECONDS, await_rollout, await_webhooks
from conformance.operator.selection import Selection
from conformance.operator.source import image_tag
from conformance.redaction.redactor import SHARED
from conformance.spec.model import Json

_LOOK_SECONDS = 1


class DeploymentOperator(Operator):
    watched = True

    def __init__(
        self, selection: Selection, api: Api, run_id: str, deployment: Json, logs: Path, cannot_stop: str | None
    ) -> None:
        container = container_of(deployment, selection.spec.container)
        version = selection.version(otherwise=image_tag(container["image"]))
        super().__init__(selection.spec, version, cannot_stop, selection.next_build is not None)
        self._api = api
        self._run_id = run_id
        self._deployment = deployment
        self._namespace = deployment["metadata"]["namespace"]
        self._path = resource_path("apps/v1", "deployments", self._namespace, deployment["metadata"]["name"])
        self._container = container["name"]
        self._replicas = deployment["spec"].get("replicas", 1)
        self._log = logs / "operator.log"
        self._logs: dict[str, str] = {}  # by pod and attempt
        self._lock = threading.Lock()
        self._restarts: dict[str, int] | None = None  # by pod, while it is meant to be up
        self._stopped = False
        self._death: str | None = None
        self._next_look = 0.0

    def observe(self) -> None:
        """From now on a restart is a death."""
        restarts = {pod["metadata"]["name"]: self._status(pod)["restartCount"] for pod in self._live_pods()}
        with self._lock:
            self._restarts, self._death = restarts, None

    def death(self) -> str | None:
        with self._lock:
            if self._death is None and self._restarts is not None and time.monotonic() >= self._next_look:
                with suppress(ApiError):  # trouble with the cluster says nothing of the operator
                    self._death = self._look(self._restarts)
                self._next_look = time.monotonic() + _LOOK_SECONDS
            return self._death

    def stop(self, kill: bool) -> None:
        if self.cannot_stop:
            return super().stop(kill)
        self._look_away()
        self._stopped = True
        pods = pods_of(self._api, self._deployment)
        self._scale(0)
        if kill:
            # Not 0, which would remove the pod from the API while its process lives on.
            for pod in pods:
                self._api.delete(pod_path(pod), gracePeriodSeconds=1)
        if not until(self._down, ROLLOUT_SECONDS):
            raise InfrastructureError(f"the pods of {self.name} did not stop in {ROLLOUT_SECONDS} s")
        release_leases(self._api, self._namespace, pods)

    def start(self) -> None:
        if self._death and not self.cannot_stop:
            self.stop(kill=True)  # a new pod is spared the kubelet's back-off
        self._look_away()
        self.restore()
        await_rollout(self._api, self._path)
        await_webhooks(self._api, self._run_id, self._namespace)
        self.observe()

    def restore(self) -> None:
        if self._stopped:
            self._scale(self._replicas)
            self._stopped = False

    def save_logs(self) -> None:
        with suppress(ApiError):
            for pod in pods_of(self._api, self._deployment):
                self._save_log(pod, previous=False)

    def _look_away(self) -> None:
        with self._lock:
            self._restarts = self._death = None
        self.save_logs()

    def _look(self, restarts: dict[str, int]) -> str | None:
        pods = {pod["metadata"]["name"]: pod for pod in self._live_pods()}
        for name, pod in pods.items():
            status = self._status(pod)
            now, before = status["state"].get("terminated"), status.get("lastState", {}).get("terminated")
            restarted = status["restartCount"] > restarts.get(name, 0)
            if now or restarted or (before and "waiting" in status["state"]):
                end = now or before or {}
                log = self._save_log(pod, previous="running" in status["state"])
                return f"pod {name} exited with code {end.get('exitCode')} ({end.get('reason')}):\n{last_words(log)}"
        if gone := restarts.keys() - pods.keys():
            return f"pod {min(gone)} was deleted or evicted"
        return None

    def _save_log(self, pod: Json, previous: bool) -> str:
        title = f"{pod['metadata']['name']}, attempt {self._status(pod)['restartCount'] + 1 - previous}"
        if (text := read_log(self._api, pod, self._container, previous)) is not None:
            self._logs = {**self._logs, title: (text := SHARED.text(text))}
            whole = "".join(f"==> {key} <==\n{log}" for key, log in self._logs.items())
            ownfiles.claim(self._log).write_text(whole, encoding="utf-8")
        return text or ""

    def _live_pods(self) -> list[Json]:
        return [
            pod
            for pod in pods_of(self._api, self._deployment)
            if "deletionTimestamp" not in pod["metadata"] and not _ended(pod)
        ]

    def _down(self) -> bool:
        return all(_ended(pod) for pod in pods_of(self._api, self._deployment))

    def _status(self, pod: Json) -> Json:
        return status_of(pod, self._container)

    def _scale(self, replicas: int) -> None:
        self._api.raw("PATCH", f"{self._path}/scale", {"spec": {"replicas": replicas}}, content_type=MERGE_PATCH)


def _ended(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


@contextmanager
def already_installed(
    selection: Selection, api: Api, run_id: str, logs: Path, cannot_stop: str | None, say: Say
) -> Iterator[Operator]:
    """Changes nothing, unless a case stops it; then it is scaled back whatever happens."""
    try:
        deployment = _find_deployment(api, selection.spec.deployment)
        operator = DeploymentOperator(selection, api, run_id, deployment, logs, cannot_stop)
        operator.observe()
    except (LookupError, ApiError) as error:
        if isinstance(error, ApiError) and error.status != 403:
            raise
        reason = f"its Deployment is unknown: {error}"
    else:
        try:
            yield operator
        finally:
            operator.save_logs()
            operator.restore()
        return
    say(f"The operator's log and crashes will go unseen, as {reason}")
    yield Operator(selection.spec, selection.version(), reason)


def _find_deployment(api: Api, name: str | None) -> Json:
    if name is None:
        raise LookupError("no --operator names one")
    found: list[Json] = api.get(resource_path("apps/v1", "deployments"), fieldSelector=f"metadata.name={name}")["items"]
    if len(found) != 1:
        raise LookupError(f"the cluster has {len(found) or 'no'} Deployments named {name}")
    return found[0]
