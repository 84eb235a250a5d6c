"""The rights that a run needs on a cluster that it did not create."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json

_AT_A_TIME = 8


@dataclass(frozen=True, order=True)
class Right:
    group: str
    resource: str
    verb: str
    namespace: str = ""  # empty for the whole cluster
    name: str = ""


def rights(group: str, resource: str, verbs: str, namespace: str = "", name: str = "") -> list[Right]:
    return [Right(group, resource, verb, namespace, name) for verb in verbs.split()]


FOR_NAMESPACES = rights("", "namespaces", "create get list patch delete")


def for_cases(namespace: str) -> list[Right]:
    """Whatever the job API."""
    verbs = {
        "pods": "get list watch patch delete",
        "pods/log": "get",
        "pods/exec": "get create",
        "pods/eviction": "create",
        "events": "list",
        "services": "list watch delete",
        "configmaps": "create get list watch",
        "resourcequotas": "create list watch patch delete",
    }
    found = [right for resource, each in verbs.items() for right in rights("", resource, each, namespace)]
    return found + rights("", "serviceaccounts", "get", namespace, "default")


def for_dialects(api: Api, dialects: Sequence[Dialect], namespace: str) -> Iterator[Right]:
    for dialect in dialects:
        yield from _for_kind(api, dialect.api_version, dialect.kind, "create list watch patch delete", namespace)
        for owner in dialect.owners:
            yield from _for_kind(api, owner.api_version, owner.kind, "list watch", namespace)
        for each in dialect.companions.values():
            yield from _for_kind(api, each["apiVersion"], each["kind"], "create patch delete", namespace)


def for_installing(api: Api, manifests: Sequence[Json]) -> Iterator[Right]:
    for each in manifests:
        namespace = each["metadata"].get("namespace", "")
        yield from _for_kind(api, each["apiVersion"], each["kind"], "create get delete", namespace)


def _for_kind(api: Api, api_version: str, kind: str, verbs: str, namespace: str) -> list[Right]:
    """None for a kind that is yet to be installed."""
    if (entry := api.resource(api_version, kind)) is None:
        return []
    return rights(api_version.rpartition("/")[0], entry["name"], verbs, namespace if entry["namespaced"] else "")


def require(api: Api, needed: Iterable[Right]) -> str:
    wanted = sorted(set(needed))
    with ThreadPoolExecutor(_AT_A_TIME) as threads:
        answers = list(threads.map(lambda right: _is_allowed(api, right), wanted))
    missing: dict[str, dict[str, None]] = {}
    for right in (right for right, allowed in zip(wanted, answers, strict=True) if not allowed):
        missing.setdefault(right.resource + (f" ({right.group})" if right.group else ""), {})[right.verb] = None
    if missing:
        raise InfrastructureError("you may not " + "; ".join(f"{', '.join(v)} {what}" for what, v in missing.items()))
    return f"you have the {len(wanted)} that were checked"


def _is_allowed(api: Api, right: Right) -> bool:
    resource, _, subresource = right.resource.partition("/")
    review = {"spec": {"resourceAttributes": {**vars(right), "resource": resource, "subresource": subresource}}}
    path = resource_path("authorization.k8s.io/v1", "selfsubjectaccessreviews")
    return bool(api.call("POST", path, review)["status"]["allowed"])
