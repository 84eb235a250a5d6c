"""What the pods of an operator's Deployment show."""

from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.spec.model import Json


def pods_of(api: Api, deployment: Json) -> list[Json]:
    path, selector = pods_query(deployment)
    return [pod for pod in api.get(path, **selector)["items"] if belongs_to(pod, deployment)]


def pods_query(deployment: Json) -> tuple[str, Json]:
    selector = deployment["spec"]["selector"]
    terms = [f"{key}={value}" for key, value in selector.get("matchLabels", {}).items()]
    for each in selector.get("matchExpressions", []):
        key, values = each["key"], ",".join(each.get("values", []))
        forms = {"In": f"{key} in ({values})", "NotIn": f"{key} notin ({values})", "Exists": key}
        terms.append(forms.get(each["operator"], f"!{key}"))
    return resource_path("v1", "pods", deployment["metadata"]["namespace"]), {"labelSelector": ",".join(terms)}


def belongs_to(pod: Json, deployment: Json) -> bool:
    """Deployments of one product can share labels. A ReplicaSet is named after its own, plus a hash."""
    owners = pod["metadata"].get("ownerReferences", [])
    return any(owner["name"].rpartition("-")[0] == deployment["metadata"]["name"] for owner in owners)


def container_of(deployment: Json, name: str | None) -> Json:
    containers: list[Json] = deployment["spec"]["template"]["spec"]["containers"]
    return next((each for each in containers if each["name"] == name), containers[0])


def status_of(pod: Json, container: str) -> Json:
    statuses: list[Json] = pod["status"].get("containerStatuses", [])
    return next((each for each in statuses if each["name"] == container), {"restartCount": 0, "state": {}})


def leases_of(api: Api, namespace: str, pods: list[Json]) -> list[str]:
    """The paths of the Leases that these pods hold."""
    names, path = (
        {pod["metadata"]["name"] for pod in pods},
        resource_path("coordination.k8s.io/v1", "leases", namespace),
    )
    held = (
        each for each in api.get(path)["items"] if each["spec"].get("holderIdentity", "").partition("_")[0] in names
    )
    return [f"{path}/{each['metadata']['name']}" for each in held]
