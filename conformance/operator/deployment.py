"""An operator that runs in the cluster as a Deployment."""

import threading
from contextlib import suppress
from pathlib import Path

from conformance import ownfiles
from conformance.cluster.pods import pod_path, read_log
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.livelist import LiveList
from conformance.kube.rest import MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import until
from conformance.operator.handle import Operator
from conformance.operator.images import digest_of
from conformance.operator.lease import take_leases
from conformance.operator.logtail import LogTail
from conformance.operator.panics import PanicLog
from conformance.operator.pods import belongs_to, container_of, leases_of, pods_of, pods_query, status_of
from conformance.operator.program import last_words
from conformance.operator.readiness import await_rollout, await_webhooks, webhook_namespaces
from conformance.operator.rights import denials_in
from conformance.operator.selection import Selection
from conformance.redaction.redactor import SHARED
from conformance.spec.model import Json


class DeploymentOperator(Operator):
    watched = True
    death_lag = 1.5  # a kubelet looks at its containers once a second, and then reports

    def __init__(
        self, selection: Selection, api: Api, run_id: str, deployment: Json, logs: Path, cannot_stop: str | None
    ) -> None:
        container = container_of(deployment, selection.spec.container)
        version, warning = selection.version_of(container["image"])
        super().__init__(selection.spec, version, cannot_stop, selection.next_build is not None)
        self.next_version = selection.next_version(version)
        self.image, self.cautions = container["image"], [warning] if warning else []
        self._api = api
        self._run_id = run_id
        self._deployment = deployment
        self._namespace = deployment["metadata"]["namespace"]
        self._path = resource_path("apps/v1", "deployments", self._namespace, deployment["metadata"]["name"])
        self._container = container["name"]
        self._replicas = deployment["spec"].get("replicas", 1)
        self._log = logs / selection.log_name
        self._taken: list[str] = []  # its Leases, while they are ours
        self._logs: dict[str, str] = {}  # by pod and attempt
        self._lock = threading.Lock()
        self._watch: LiveList | None = None  # while it is meant to be up
        self._restarts: dict[str, int] = {}  # by pod
        self._stopped = False
        self._death: str | None = None
        self._death_is_known = False
        self.tail = LogTail(api, deployment, self._container)
        self.panics = PanicLog(self.tail.new_lines, run_id)

    def observe(self) -> None:
        """From now on a restart is a death."""
        statuses = {pod["metadata"]["name"]: self._status(pod) for pod in _live(pods_of(self._api, self._deployment))}
        self._restarts = {name: status["restartCount"] for name, status in statuses.items()}
        self.digest = self.digest or digest_of(next((each.get("imageID", "") for each in statuses.values()), ""))
        self._watch = LiveList(
            self._api,
            *pods_query(self._deployment),
            lambda pods: self._notice([pod for pod in pods if belongs_to(pod, self._deployment)]),
        )

    def death(self) -> str | None:
        with self._lock:
            self._death_is_known = self._death is not None
            return self._death

    def denials(self) -> list[str]:
        self._save_logs()
        return sorted(denials_in("\n".join(self._logs.values())))

    def warnings(self) -> list[str]:
        unread = f"Panics of {self.name} go unseen, as its log cannot be read: {self.tail.trouble}"
        return super().warnings() + ([unread] if self.tail.trouble else [])

    def owns_webhook(self, name: str) -> bool | None:
        answers = {where == self._namespace for hook, where in webhook_namespaces(self._api) if hook["name"] == name}
        return answers.pop() if len(answers) == 1 else None

    def stop(self, kill: bool) -> None:
        if self.cannot_stop:
            return super().stop(kill)
        self.look_away()
        self._stopped = True
        pods = pods_of(self._api, self._deployment)
        self._scale(0)
        if kill:
            # Not 0, which would remove the pod from the API while its process lives on.
            for pod in pods:
                self._api.delete(pod_path(pod), gracePeriodSeconds=1)
        if not until(self._down, self._api.timing.rollout):
            raise InfrastructureError(f"the pods of {self.name} did not stop in {self._api.timing.rollout:g} s")
        # Or the next pod would look ready, yet do nothing until its predecessor's lead had run out.
        self._release(leases_of(self._api, self._namespace, pods))

    def leases(self) -> list[str]:
        return leases_of(self._api, self._namespace, pods_of(self._api, self._deployment))

    def take_lease(self) -> None:
        def has_exited() -> bool:
            statuses = {pod["metadata"]["name"]: self._status(pod) for pod in pods_of(self._api, self._deployment)}
            return any(each["restartCount"] > self._restarts.get(name, 0) for name, each in statuses.items())

        self.look_away()
        self._taken = self.leases()
        take_leases(self._api, self._taken, has_exited)

    def _release(self, leases: list[str]) -> None:
        for path in (*leases, *self._taken):
            self._api.delete(path)
        self._taken = []

    def start(self) -> None:
        if (self._death or self._taken) and not (self.cannot_stop or self._stopped):
            self.stop(kill=True)  # a new pod is spared the kubelet's back-off
        self.look_away()
        self.restore()
        await_rollout(self._api, self._path)
        with self.panics.probing():
            await_webhooks(self._api, self._run_id, self._namespace)
        self.observe()

    def restore(self) -> None:
        self._release([])
        if self._stopped:
            self._scale(self._replicas)
            self._stopped = False

    def look_away(self) -> None:
        """A death that nobody has asked about yet is kept, or a case's own stop would hide it."""
        if watch := self._watch:
            self._watch = None
            watch.close()
            with suppress(ApiError):
                self._notice(pods_of(self._api, self._deployment))
        with self._lock:
            if self._death_is_known:
                self._death, self._death_is_known = None, False
        self.panics.read()
        self._save_logs()

    def _save_logs(self) -> None:
        with suppress(ApiError):
            for pod in pods_of(self._api, self._deployment):
                self._save_log(pod, previous=False)

    def _notice(self, pods: list[Json]) -> None:
        with self._lock:
            self._death = self._death or self._look({pod["metadata"]["name"]: pod for pod in _live(pods)})

    def _look(self, pods: dict[str, Json]) -> str | None:
        restarts = self._restarts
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

    def _down(self) -> bool:
        return all(_ended(pod) for pod in pods_of(self._api, self._deployment))

    def _status(self, pod: Json) -> Json:
        return status_of(pod, self._container)

    def _scale(self, replicas: int) -> None:
        self._api.raw("PATCH", f"{self._path}/scale", {"spec": {"replicas": replicas}}, content_type=MERGE_PATCH)


def _live(pods: list[Json]) -> list[Json]:
    return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"] and not _ended(pod)]


def _ended(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")
