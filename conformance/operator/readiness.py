"""Waiting for an operator that runs in the cluster."""

import re

from conformance.cluster.namespaces import ensure_home
from conformance.cluster.pods import hindrance, read_log
from conformance.cluster.pulls import Pulls
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.operator.pods import pods_of
from conformance.operator.program import last_words
from conformance.operator.source import WEBHOOK_KINDS
from conformance.spec.model import Json

_REFUSED = re.compile("denied (the )?request|violates PodSecurity|security context constraint")  # it will not pass
_CRASHES = 3  # some operators exit once or twice while their certificates are being made


def await_rollout(api: Api, path: str) -> None:
    pulls = Pulls()
    if not until(lambda: _rolled_out(api, api.get(path), pulls), api.timing.rollout):
        deployment = api.get(path)
        reasons = [hindrance(pod) for pod in pods_of(api, deployment)] or [
            each["message"] for each in deployment["status"].get("conditions", [])
        ]
        raise InfrastructureError(
            f"Deployment {deployment['metadata']['name']} was not ready in {api.timing.rollout:g} s: "
            + "; ".join(reasons)
        )


def _rolled_out(api: Api, deployment: Json, pulls: Pulls) -> bool:
    for condition in deployment["status"].get("conditions", []):
        if condition["type"] == "ReplicaFailure" and _REFUSED.search(condition.get("message", "")):
            raise InfrastructureError(
                f"Deployment {deployment['metadata']['name']} gets no pod: {condition['message']}"
            )
    ready = 0
    for pod in pods_of(api, deployment):
        if "deletionTimestamp" in pod["metadata"]:
            continue
        if problem := pulls.given_up(pod):
            raise InfrastructureError(f"Deployment {deployment['metadata']['name']} {problem}")
        statuses = pod["status"].get("containerStatuses", [])
        for status in statuses:
            if status["restartCount"] >= _CRASHES and "waiting" in status["state"]:
                log = last_words(read_log(api, pod, status["name"]) or "")
                raise InfrastructureError(f"pod {pod['metadata']['name']} keeps crashing:\n{log}")
        ready += bool(statuses) and all(status["ready"] for status in statuses)
    return bool(ready >= deployment["spec"]["replicas"])


def await_webhooks(api: Api, run_id: str, namespace: str) -> None:
    """A ready pod is not enough: its Service's routes and its CA bundle come later. Dry runs show the whole way."""
    resources = _guarded_resources(api, namespace)
    home = ensure_home(api, run_id) if resources else ""
    for resource in resources:
        _await_webhook(api, home, *resource)


def webhook_namespaces(api: Api) -> list[tuple[Json, str | None]]:
    """Every admission webhook, with the namespace of its Service; none if we may not list them."""
    try:
        lists = [
            api.get(resource_path("admissionregistration.k8s.io/v1", f"{kind.lower()}s")) for kind in WEBHOOK_KINDS
        ]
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
    """(apiVersion, plural) of the custom resources whose creation a Service in the namespace admits."""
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

    if not until(answers, api.timing.start):
        raise InfrastructureError(f"the webhook for {kind} did not answer in {api.timing.start:g} s: {failures[-1]}")
