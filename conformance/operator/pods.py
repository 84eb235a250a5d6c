"""What the pods of an operator's Deployment show."""

from conformance.cluster.api import Api, ApiError, resource_path
from conformance.spec.model import Json

_NEVER_STARTS = ("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_LOG_LINES = 100_000


def pod_path(pod: Json) -> str:
    return resource_path("v1", "pods", pod["metadata"]["namespace"], pod["metadata"]["name"])


def pods_of(api: Api, deployment: Json) -> list[Json]:
    selector = deployment["spec"]["selector"]
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    for each in selector.get("matchExpressions", []):
        key, values = each["key"], ",".join(each.get("values", []))
        forms = {"In": f"{key} in ({values})", "NotIn": f"{key} notin ({values})", "Exists": key}
        terms.append(forms.get(each["operator"], f"!{key}"))
    path = resource_path("v1", "pods", deployment["metadata"]["namespace"])
    name = deployment["metadata"]["name"]
    return [
        pod
        for pod in api.get(path, labelSelector=",".join(terms))["items"]
        # Deployments of one product can share labels. A ReplicaSet is named after its own, plus a hash.
        if any(owner["name"].rpartition("-")[0] == name for owner in pod["metadata"].get("ownerReferences", []))
    ]


def container_of(deployment: Json, name: str | None) -> Json:
    containers: list[Json] = deployment["spec"]["template"]["spec"]["containers"]
    return next((each for each in containers if each["name"] == name), containers[0])


def status_of(pod: Json, container: str) -> Json:
    statuses: list[Json] = pod["status"].get("containerStatuses", [])
    return next((each for each in statuses if each["name"] == container), {"restartCount": 0, "state": {}})


def read_log(api: Api, pod: Json, container: str, previous: bool = False) -> str | None:
    query = {"container": container, "previous": str(previous).lower(), "tailLines": _LOG_LINES}
    try:
        return api.raw("GET", f"{pod_path(pod)}/log", query=query).decode(errors="replace")
    except ApiError:
        return None


def release_leases(api: Api, namespace: str, stopped: list[Json]) -> None:
    """Or the next pod would look ready, yet do nothing until its predecessor's lead had run out."""
    names, path = (
        {pod["metadata"]["name"] for pod in stopped},
        resource_path("coordination.k8s.io/v1", "leases", namespace),
    )
    for lease in api.get(path)["items"]:
        if lease["spec"].get("holderIdentity", "").partition("_")[0] in names:
            api.delete(f"{path}/{lease['metadata']['name']}")


def unusable_image(pod: Json) -> str | None:
    for status in (*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])):
        if (waiting := status["state"].get("waiting", {})).get("reason") in _NEVER_STARTS:
            return f"cannot get the image {status['image']}: {waiting.get('message', waiting['reason'])}"
    return None


def hindrance(pod: Json) -> str:
    """Why it is not ready."""
    states = [each["state"].get("waiting", {}) for each in pod["status"].get("containerStatuses", [])]
    unmet = [each for each in pod["status"].get("conditions", []) if each["status"] != "True"]
    reasons = [each.get("message") or each.get("reason") for each in (*states, *unmet)]
    return f"pod {pod['metadata']['name']}: {next(filter(None, reasons), pod['status'].get('phase'))}"
