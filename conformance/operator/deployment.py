"""An operator that runs in the cluster as a Deployment, and finding one that was there before the run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from conformance import ownfiles
from conformance.cluster.docker import digest_of
from conformance.cluster.pods import read_log
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError, denials_in, has_ended, pod_path, resource_path
from conformance.kube.waiting import require
from conformance.kube.watch import Watch, watch_list
from conformance.operator.model import Launch, Operator, take_leases
from conformance.operator.panics import PanicLog, last_words
from conformance.operator.pods import (
    LogTail,
    await_rollout,
    await_webhooks,
    belongs_to,
    container_of,
    leases_of,
    pods_of,
    pods_query,
    status_of,
    webhook_namespaces,
)
from conformance.redaction.redactor import SHARED
from conformance.spec.model import Json
from conformance.spec.operator import OperatorSpec


class DeploymentOperator(Operator):
    watched = True
    death_lag = 1.5  # a kubelet looks at its containers once a second, and then reports

    def __init__(self, launch: Launch, deployment: Json) -> None:
        container = container_of(deployment, launch.selection.spec.container)
        version, warning = launch.selection.version_of(container["image"])
        super().__init__(launch.selection, version, launch.cannot_stop)
        self.image, self.cautions = container["image"], [warning] if warning else []
        self._api, self._run_id, self._deployment = launch.created.api, launch.created.run_id, deployment
        self._namespace = deployment["metadata"]["namespace"]
        self._path = resource_path("apps/v1", "deployments", self._namespace, deployment["metadata"]["name"])
        self._container = container["name"]
        self._replicas = deployment["spec"].get("replicas", 1)
        self._log = launch.log
        self._taken: list[str] = []  # its Leases, while they are ours
        self._logs: dict[str, str] = {}  # by pod and attempt
        self._lock = threading.Lock()
        self._watch: Watch | None = None  # while it is meant to be up
        self._restarts: dict[str, int] = {}  # by pod
        self._stopped = False
        self._death: str | None = None
        self._death_is_known = False
        self.tail = LogTail(self._api, deployment, self._container)
        self.panics = PanicLog(self.tail.new_lines, self._run_id)

    def watch(self) -> None:
        """Starts to watch its pods. From here on, a restart is a death."""
        statuses = {pod["metadata"]["name"]: self._status(pod) for pod in _live(self._pods())}
        self._restarts = {name: status["restartCount"] for name, status in statuses.items()}
        self.digest = self.digest or digest_of(next((each.get("imageID", "") for each in statuses.values()), ""))
        path, selector = pods_query(self._deployment)
        self._watch = watch_list(self._api, path, self._notice, selector)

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
        self.stop_watching()
        self._stopped = True
        pods = self._pods()
        self._scale(0)
        if kill:
            # Not 0, which would remove the pod from the API while its process lives on.
            for pod in pods:
                self._api.delete(pod_path(pod), gracePeriodSeconds=1)
        failure = f"the pods of {self.name} did not stop"
        require(lambda: all(map(has_ended, self._pods())), self._api.timing.rollout, failure)
        # Or the next pod would look ready, yet do nothing until its predecessor's lead had run out.
        self._release(leases_of(self._api, self._namespace, pods))

    def leases(self) -> list[str]:
        return leases_of(self._api, self._namespace, self._pods())

    def take_lease(self) -> None:
        def has_exited() -> bool:
            statuses = {pod["metadata"]["name"]: self._status(pod) for pod in self._pods()}
            return any(each["restartCount"] > self._restarts.get(name, 0) for name, each in statuses.items())

        self.stop_watching()
        self._taken = self.leases()
        take_leases(self._api, self._taken, has_exited)

    def _release(self, leases: list[str]) -> None:
        for path in (*leases, *self._taken):
            self._api.delete(path)
        self._taken = []

    def start(self) -> None:
        if (self._death or self._taken) and not (self.cannot_stop or self._stopped):
            self.stop(kill=True)  # a new pod is spared the kubelet's back-off
        self.stop_watching()
        self.restore()
        await_rollout(self._api, self._path)
        with self.panics.probing():
            await_webhooks(self._api, self._run_id, self._namespace)
        self.watch()

    def restore(self) -> None:
        self._release([])
        if self._stopped:
            self._scale(self._replicas)
            self._stopped = False

    def stop_watching(self) -> None:
        """Stops watching. A death that nobody has asked about is kept, or a case's own stop would hide it."""
        if watch := self._watch:
            self._watch = None
            watch.close()
            with suppress(ApiError):
                self._notice(self._pods())
        with self._lock:
            if self._death_is_known:
                self._death, self._death_is_known = None, False
        self.panics.read()
        self._save_logs()

    def _save_logs(self) -> None:
        with suppress(ApiError):
            for pod in self._pods():
                self._save_log(pod, previous=False)

    def _notice(self, pods: list[Json]) -> None:
        own = {pod["metadata"]["name"]: pod for pod in _live(pods) if belongs_to(pod, self._deployment)}
        with self._lock:
            self._death = self._death or self._death_among(own)

    def _death_among(self, pods: dict[str, Json]) -> str | None:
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

    def _pods(self) -> list[Json]:
        return pods_of(self._api, self._deployment)

    def _status(self, pod: Json) -> Json:
        return status_of(pod, self._container)

    def _scale(self, replicas: int) -> None:
        self._api.raw("PATCH", f"{self._path}/scale", {"spec": {"replicas": replicas}}, content_type=MERGE_PATCH)


def _live(pods: list[Json]) -> list[Json]:
    return [pod for pod in pods if "deletionTimestamp" not in pod["metadata"] and not has_ended(pod)]


class UnknownDeploymentError(Exception):
    """The operator's Deployment cannot be identified. Cases can run all the same."""


@contextmanager
def already_installed(launch: Launch) -> Iterator[Operator]:
    """Changes nothing, unless a case stops the operator; then it is scaled back whatever happens."""
    try:
        operator = DeploymentOperator(launch, find_deployment(launch.created.api, launch.selection.spec))
        operator.watch()
        operator.tail.new_lines()  # what it logged before the run is not the run's doing
    except (UnknownDeploymentError, ApiError) as error:
        if isinstance(error, ApiError) and error.status != 403:
            raise
        reason = f"its Deployment is unknown: {error}"
    else:
        try:
            yield operator
        finally:
            operator.stop_watching()
            operator.restore()
        return
    unseen = Operator(launch.selection, launch.selection.version(), reason)
    unseen.cautions.append(f"The operator's image, log and crashes go unseen, as {reason}")
    yield unseen


def find_deployment(api: Api, spec: OperatorSpec) -> Json:
    """Finds the operator's Deployment, by name first, as that needs the right to list only those names."""
    if spec.deployment is None:
        raise UnknownDeploymentError("no --operator names one")
    names = [spec.deployment, *([spec.chart.deployment] if spec.chart and spec.chart.deployment else [])]
    searches = [(f"named {name}", {"fieldSelector": f"metadata.name={name}"}) for name in names]
    if spec.chart and spec.chart.labels:
        selector = ",".join(f"{key}={value}" for key, value in spec.chart.labels.items())
        searches.append((f"labelled {selector}", {"labelSelector": selector}))
    for words, query in searches:
        found: list[Json] = api.get(resource_path("apps/v1", "deployments"), **query)["items"]
        if len(found) > 1:
            raise UnknownDeploymentError(f"the cluster has {len(found)} Deployments {words}")
        if found:
            return found[0]
    raise UnknownDeploymentError(f"the cluster has no Deployments {' or '.join(words for words, _ in searches)}")
