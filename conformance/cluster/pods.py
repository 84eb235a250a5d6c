"""What a pod shows of itself, and running one to its end."""

from conformance.cluster.namespaces import await_service_account
from conformance.cluster.pulls import Pulls
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.spec.model import Json

_LOG_LINES = 100_000


def pod_path(pod: Json) -> str:
    return resource_path("v1", "pods", pod["metadata"]["namespace"], pod["metadata"]["name"])


def read_log(api: Api, pod: Json, container: str, previous: bool = False) -> str | None:
    query = {"container": container, "previous": str(previous).lower(), "tailLines": _LOG_LINES}
    try:
        return api.raw("GET", f"{pod_path(pod)}/log", query=query).decode(errors="replace")
    except ApiError:
        return None


def hindrance(pod: Json) -> str:
    """Why it is not ready."""
    statuses = (*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", []))
    states = [each["state"].get("waiting", {}) for each in statuses]
    unmet = [each for each in pod["status"].get("conditions", []) if each["status"] != "True"]
    reasons = [each.get("message") or each.get("reason") for each in (*states, *unmet)]
    return f"pod {pod['metadata']['name']}: {next(filter(None, reasons), pod['status'].get('phase'))}"


def run_to_end(api: Api, namespace: str, manifest: Json, seconds: float) -> str:
    """The log of its one container. The pod is deleted afterwards."""
    await_service_account(api, namespace)
    container = manifest["spec"]["containers"][0]
    path = pod_path(api.call("POST", resource_path("v1", "pods", namespace), manifest))
    pulls = Pulls()

    def ended() -> bool:
        pod = api.get(path)
        if problem := pulls.given_up(pod):
            raise InfrastructureError(f"the cluster {problem}")
        return pod["status"].get("phase") in ("Succeeded", "Failed")

    try:
        if not until(ended, seconds):
            raise InfrastructureError(
                f"a pod of {container['image']} did not run to its end in {seconds:g} s: {hindrance(api.get(path))}"
            )
        return read_log(api, api.get(path), container["name"]) or ""
    finally:
        api.delete(path)
