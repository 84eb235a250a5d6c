"""What a cluster's admission control makes of the workload's pods."""

from conformance.cluster.handle import Cluster, ClusterOptions
from conformance.cluster.namespaces import await_service_account, ensure_home
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.spec import workload
from conformance.spec.model import Json

# Served by OpenShift. It judges a pod by who creates it, so ours being admitted says nothing of the operator's.
_ASSIGNS_USERS = ("security.openshift.io/v1", "SecurityContextConstraints")


def workload_pod(image: str, user: int | None) -> Json:
    """A bare pod like a case's, which ends at once."""
    spec = {
        "containers": [workload.container("main", image, [0])],
        "volumes": [workload.volume()],
        "securityContext": workload.pod_security(user),
        "restartPolicy": "Never",
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "probe-"}, "spec": spec}


def lacks_right(error: ApiError) -> bool:
    """RBAC and admission both answer 403."""
    return error.status == 403 and "cannot create resource" in error.detail


def refusal(api: Api, namespace: str, pod: Json) -> str | None:
    """Admission's own words, from a dry run. None too if we may not create pods, which a run does not need."""
    try:
        api.raw("POST", resource_path("v1", "pods", namespace), pod, {"dryRun": "All"})
    except ApiError as error:
        if not error.status:
            raise
        return None if lacks_right(error) else error.detail
    return None


def workload_user(api: Api, cluster: Cluster, options: ClusterOptions) -> int | None:
    """The user that was asked for, or else the usual one, or None where the cluster wants to choose."""
    if options.workload_user or cluster.owned:
        return options.workload_user or workload.USER
    if api.resource(*_ASSIGNS_USERS):
        return None
    await_service_account(api, home := ensure_home(api, cluster.run_id))
    usual, unset = (workload_pod(options.workload_image, user) for user in (workload.USER, None))
    return None if refusal(api, home, usual) and not refusal(api, home, unset) else workload.USER


def warning_events(api: Api, namespace: str) -> list[str]:
    """A controller whose pod is refused says so in an event. The scheduler's are about pods that do exist."""
    events = api.get(resource_path("v1", "events", namespace), fieldSelector="type=Warning")["items"]
    latest = {each.get("reason"): each.get("message", "") for each in events if each["involvedObject"]["kind"] != "Pod"}
    return [f"{reason}: {message}" for reason, message in latest.items()]
