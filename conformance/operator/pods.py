"""Looking at an operator in the cluster: its pods, their logs, and whether they and its webhooks are up."""

import re
from dataclasses import dataclass, field

from conformance.cluster.namespaces import ensure_home
from conformance.cluster.pods import LOG_LINES, Pulls, read_log, why_unready
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, pod_path, resource_path
from conformance.kube.waiting import require
from conformance.operator.panics import last_words
from conformance.operator.source import WEBHOOK_KINDS
from conformance.redaction.redactor import SHARED
from conformance.spec.model import Json

_STAMP = re.compile(r"^(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.\d+)?(Z|[+-][\d:]{5}) ")
_REFUSED = re.compile("denied (the )?request|violates PodSecurity|security context constraint")  # it will not pass
_CRASHES = 3  # some operators exit once or twice while their certificates are being made


def pods_of(api: Api, deployment: Json) -> list[Json]:
    path, selector = pods_query(deployment)
    return [pod for pod in api.get(path, labelSelector=selector)["items"] if belongs_to(pod, deployment)]


def pods_query(deployment: Json) -> tuple[str, str]:
    """Returns the path and the label selector of a Deployment's pods."""
    selector = deployment["spec"]["selector"]
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    for each in selector.get("matchExpressions", []):
        key, values = each["key"], ",".join(each.get("values", []))
        forms = {"In": f"{key} in ({values})", "NotIn": f"{key} notin ({values})", "Exists": key}
        terms.append(forms.get(each["operator"], f"!{key}"))
    return resource_path("v1", "pods", deployment["metadata"]["namespace"]), ",".join(terms)


def belongs_to(pod: Json, deployment: Json) -> bool:
    """Tells a Deployment's pod by its ReplicaSet's name, as the Deployments of one product can share labels."""
    owners = pod["metadata"].get("ownerReferences", [])
    return any(owner["name"].rpartition("-")[0] == deployment["metadata"]["name"] for owner in owners)


def container_of(deployment: Json, name: str | None) -> Json:
    containers: list[Json] = deployment["spec"]["template"]["spec"]["containers"]
    return next((each for each in containers if each["name"] == name), containers[0])


def status_of(pod: Json, container: str) -> Json:
    statuses: list[Json] = pod["status"].get("containerStatuses", [])
    return next((each for each in statuses if each["name"] == container), {"restartCount": 0, "state": {}})


def leases_of(api: Api, namespace: str, pods: list[Json]) -> list[str]:
    """Returns the paths of the Leases that these pods hold."""
    names = {pod["metadata"]["name"] for pod in pods}
    path = resource_path("coordination.k8s.io/v1", "leases", namespace)
    holders = {each["metadata"]["name"]: each["spec"].get("holderIdentity", "") for each in api.get(path)["items"]}
    return [f"{path}/{lease}" for lease, holder in holders.items() if holder.partition("_")[0] in names]


@dataclass
class _Place:
    """How far a log was read. A kubelet can be asked only for whole seconds, so each reply repeats some lines."""

    since: Json = field(default_factory=dict)
    seen: frozenset[str] = frozenset()


class LogTail:
    """Reads what a Deployment's pods have logged since the last look, without reading it all again."""

    def __init__(self, api: Api, deployment: Json, container: str) -> None:
        self._api, self._deployment, self._container = api, deployment, container
        self._places: dict[tuple[str, int], _Place] = {}  # by pod and attempt
        self.trouble: str | None = None  # why the last look failed

    def new_lines(self) -> dict[str, str] | None:
        """Returns the new lines by pod, or None if they cannot be read."""
        found, self.trouble = {}, None
        try:
            pods = pods_of(self._api, self._deployment)
        except ApiError as error:
            pods, self.trouble = [], str(error)
        for pod in pods:
            name, attempt = pod["metadata"]["name"], status_of(pod, self._container)["restartCount"]
            rest = self._read(pod, attempt - 1, previous=True) if (name, attempt - 1) in self._places else ""
            self._places.pop((name, attempt - 1), None)
            found[name] = rest + self._read(pod, attempt, previous=False)
        return None if self.trouble and not any(found.values()) else found

    def _read(self, pod: Json, attempt: int, previous: bool) -> str:
        place = self._places.setdefault((pod["metadata"]["name"], attempt), _Place())
        query = {"container": self._container, "previous": str(previous).lower(), "timestamps": "true", **place.since}
        try:
            data = self._api.raw("GET", f"{pod_path(pod)}/log", query=query | {"tailLines": LOG_LINES})
        except ApiError as error:
            if error.status not in (400, 404):  # it has not started, or is gone
                self.trouble = str(error)
            return ""
        lines = data.decode(errors="replace").split("\n")[:-1]
        new = [_STAMP.sub("", line) for line in lines if line not in place.seen]
        if lines:
            place.seen = frozenset(lines)
            place.since = {"sinceTime": stamp[1] + stamp[2]} if (stamp := _STAMP.match(lines[-1])) else place.since
        return SHARED.text("".join(f"{line}\n" for line in new))


def await_rollout(api: Api, path: str) -> None:
    def why_not() -> str:
        deployment = api.get(path)
        messages = [each["message"] for each in deployment["status"].get("conditions", [])]
        return "; ".join([why_unready(pod) for pod in pods_of(api, deployment)] or messages)

    pulls, failure = Pulls(), f"Deployment {path.rpartition('/')[2]} was not ready"
    require(lambda: _rolled_out(api, api.get(path), pulls), api.timing.rollout, failure, why_not)


def _rolled_out(api: Api, deployment: Json, pulls: Pulls) -> bool:
    name = deployment["metadata"]["name"]
    for condition in deployment["status"].get("conditions", []):
        if condition["type"] == "ReplicaFailure" and _REFUSED.search(condition.get("message", "")):
            raise InfrastructureError(f"Deployment {name} gets no pod: {condition['message']}")
    ready = 0
    for pod in pods_of(api, deployment):
        if "deletionTimestamp" in pod["metadata"]:
            continue
        if problem := pulls.given_up(pod):
            raise InfrastructureError(f"Deployment {name} {problem}")
        statuses = pod["status"].get("containerStatuses", [])
        for status in statuses:
            if status["restartCount"] >= _CRASHES and "waiting" in status["state"]:
                log = last_words(read_log(api, pod, status["name"]) or "")
                raise InfrastructureError(f"pod {pod['metadata']['name']} keeps crashing:\n{log}")
        ready += bool(statuses) and all(status["ready"] for status in statuses)
    return bool(ready >= deployment["spec"]["replicas"])


def await_webhooks(api: Api, run_id: str, namespace: str) -> None:
    """Waits until dry runs reach the namespace's webhooks, whose routes and CA bundle come after a ready pod."""
    resources = _guarded_resources(api, namespace)
    home = ensure_home(api, run_id) if resources else ""
    for resource in resources:
        _await_webhook(api, home, *resource)


def webhook_namespaces(api: Api) -> list[tuple[Json, str | None]]:
    """Returns every admission webhook with the namespace of its Service, or none if we may not list them."""
    try:
        lists = [api.get(f"/apis/admissionregistration.k8s.io/v1/{kind.lower()}s") for kind in WEBHOOK_KINDS]
    except ApiError as error:
        if error.status == 403:
            return []
        raise
    return [
        (webhook, webhook["clientConfig"].get("service", {}).get("namespace"))
        for listing in lists
        for configuration in listing["items"]
        for webhook in configuration.get("webhooks", [])
    ]


def _guarded_resources(api: Api, namespace: str) -> set[tuple[str, str]]:
    """Returns (apiVersion, plural) of the custom resources whose creation a Service in the namespace admits."""
    return {
        (f"{group}/{version}", plural)
        for webhook, served_in in webhook_namespaces(api)
        if served_in == namespace
        for rule in webhook.get("rules", [])
        for group in rule["apiGroups"]
        for version in rule["apiVersions"]
        for plural in rule["resources"]
        if "." in group and "*" not in version
    }


def _await_webhook(api: Api, home: str, api_version: str, plural: str) -> None:
    served = (api.find(f"/apis/{api_version}") or {}).get("resources", [])
    kind = next((each["kind"] for each in served if each["name"] == plural and each["namespaced"]), None)
    if kind is None:
        return
    probe = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "probe"}}
    failures: list[str] = []

    def answers() -> bool:
        try:
            api.raw("POST", resource_path(api_version, plural, home), probe, {"dryRun": "All", "timeout": "3s"})
        except ApiError as error:
            failures.append(error.detail)
            dropped = "EOF" in error.detail or "stream error" in error.detail  # it choked on so empty an object
            # Any other 500 comes after its answer, as when its patch does not fit so empty an object.
            reached = error.status == 500 and "failed calling webhook" not in error.detail
            return 0 < error.status < 500 or dropped or reached or "denied the request" in error.detail
        return True

    require(answers, api.timing.start, f"the webhook for {kind} did not answer", lambda: failures[-1])
