"""Whether a pod can run: what admission makes of it, whether its images can be had, and running one to its end."""

from collections import Counter

from conformance.cluster.model import Cluster
from conformance.cluster.namespaces import await_service_account, ensure_home
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, has_ended, pod_path, resource_path
from conformance.kube.waiting import require
from conformance.options import ClusterOptions
from conformance.spec import workload
from conformance.spec.model import Json
from conformance.spec.workload import UNPULLABLE_IMAGE

# Served by OpenShift. It judges a pod by who creates it, so ours being admitted says nothing of the operator's.
_ASSIGNS_USERS = ("security.openshift.io/v1", "SecurityContextConstraints")
ATTEMPTS = 3  # a kubelet makes them in about a minute
_FAILED, _BACKING_OFF = "ErrImagePull", "ImagePullBackOff"
_HOPELESS = ("ErrImageNeverPull", "InvalidImageName")
NO_IMAGE = {_FAILED, _BACKING_OFF, *_HOPELESS}
LOG_LINES = 100_000


def workload_pod(image: str, user: int | None) -> Json:
    """Returns a bare pod like a case's, which ends at once."""
    spec = {
        "containers": [workload.container("main", image, [0])],
        "volumes": [workload.volume()],
        "securityContext": workload.pod_security(user),
        "restartPolicy": "Never",
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "probe-"}, "spec": spec}


def lacks_right(error: ApiError) -> bool:
    """Tells RBAC's refusal from admission's, as both are 403."""
    return error.status == 403 and "cannot create resource" in error.detail


def refusal(api: Api, namespace: str, pod: Json) -> str | None:
    """Returns admission's refusal of a dry run. It is None too if we may not create pods, which a run does not need."""
    try:
        api.raw("POST", resource_path("v1", "pods", namespace), pod, {"dryRun": "All"})
    except ApiError as error:
        if not error.status:
            raise
        return None if lacks_right(error) else error.detail
    return None


def workload_user(api: Api, cluster: Cluster, options: ClusterOptions) -> int | None:
    """Returns the user that was asked for, or else the usual one, or None where the cluster wants to choose."""
    if options.workload_user or cluster.owned:
        return options.workload_user or workload.USER
    if api.resource(*_ASSIGNS_USERS):
        return None
    await_service_account(api, home := ensure_home(api, cluster.run_id))
    usual, unset = (workload_pod(options.workload_image, user) for user in (workload.USER, None))
    return None if refusal(api, home, usual) and not refusal(api, home, unset) else workload.USER


def warning_events(api: Api, namespace: str) -> list[str]:
    """Returns the events in which controllers say that a pod was refused. Those about pods are left out."""
    events = api.get(resource_path("v1", "events", namespace), fieldSelector="type=Warning")["items"]
    latest = {each.get("reason"): each.get("message", "") for each in events if each["involvedObject"]["kind"] != "Pod"}
    return [f"{reason}: {message}" for reason, message in latest.items()]


class Pulls:
    """Tells an image that cannot be had from a failed pull that the kubelet will try again.

    It counts failures, not seconds: a container still says that it backs off all through a long pull that works.
    """

    def __init__(self) -> None:
        self._reasons: dict[tuple[str, ...], str | None] = {}
        self._failures: Counter[tuple[str, ...]] = Counter()

    def given_up(self, pod: Json) -> str | None:
        """Says why the pod will never have one of its images. Ask it at every look at the pod."""
        problems = []
        for status in _container_statuses(pod):
            waiting = status.get("state", {}).get("waiting", {})
            key, reason = (pod["metadata"]["uid"], status["name"], status["image"]), waiting.get("reason")
            before, self._reasons[key] = self._reasons.get(key), reason
            if reason not in NO_IMAGE:
                continue
            self._failures[key] += before not in NO_IMAGE or (before, reason) == (_BACKING_OFF, _FAILED)
            if reason in _HOPELESS or status["image"] == UNPULLABLE_IMAGE or self._failures[key] >= ATTEMPTS:
                problems.append(f"cannot get the image {status['image']}: {waiting.get('message', reason)}")
        return next(iter(problems), None)


def read_log(api: Api, pod: Json, container: str, previous: bool = False) -> str | None:
    query = {"container": container, "previous": str(previous).lower(), "tailLines": LOG_LINES}
    try:
        return api.raw("GET", f"{pod_path(pod)}/log", query=query).decode(errors="replace")
    except ApiError:
        return None


def why_unready(pod: Json) -> str:
    states = [each["state"].get("waiting", {}) for each in _container_statuses(pod)]
    unmet = [each for each in pod["status"].get("conditions", []) if each["status"] != "True"]
    reasons = [each.get("message") or each.get("reason") for each in (*states, *unmet)]
    return f"pod {pod['metadata']['name']}: {next(filter(None, reasons), pod['status'].get('phase'))}"


def run_to_end(api: Api, namespace: str, manifest: Json, seconds: float) -> str:
    """Runs a pod, returns the log of its one container, and deletes it."""
    await_service_account(api, namespace)
    container = manifest["spec"]["containers"][0]
    path = pod_path(api.call("POST", resource_path("v1", "pods", namespace), manifest))
    pulls = Pulls()

    def ended() -> bool:
        pod = api.get(path)
        if problem := pulls.given_up(pod):
            raise InfrastructureError(f"the cluster {problem}")
        return has_ended(pod)

    try:
        failure = f"a pod of {container['image']} did not run to its end"
        require(ended, seconds, failure, lambda: why_unready(api.get(path)))
        return read_log(api, api.get(path), container["name"]) or ""
    finally:
        api.delete(path)


def _container_statuses(pod: Json) -> list[Json]:
    return [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]
