"""The checks of a cluster that is already there, and of the rights that a run needs on it.

They work in namespaces of their own, as a run does.
"""

import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from conformance.cluster.model import Cluster
from conformance.cluster.namespaces import create_namespace
from conformance.cluster.pods import lacks_right, refusal, run_to_end, why_unready, workload_pod, workload_user
from conformance.cluster.start import open_cluster, reach
from conformance.doctor.checkup import CannotTellError, Checkup
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.operator.binary import crds_of, webhooks_of
from conformance.operator.created import Created
from conformance.operator.deployment import UnknownDeploymentError, find_deployment
from conformance.operator.pods import container_of, pods_of
from conformance.operator.selection import Selection
from conformance.operator.source import RBAC, shipped_rbac
from conformance.options import Options
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.workload import RUN_LABEL
from conformance.trial.canary import Canary

_AT_A_TIME = 8
_GRANT = "ask for them; the ClusterRole in deploy/job.yaml has those for testing an installed operator"


@dataclass(frozen=True, order=True)
class Right:
    group: str
    resource: str
    verb: str
    namespace: str = ""  # empty for the whole cluster
    name: str = ""


def _rights(group: str, resource: str, verbs: str, namespace: str = "", name: str = "") -> list[Right]:
    return [Right(group, resource, verb, namespace, name) for verb in verbs.split()]


_FOR_NAMESPACES = _rights("", "namespaces", "create get list patch delete")


def _for_cases(namespace: str) -> list[Right]:
    """Returns the rights that cases need whatever the job API."""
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
    found = [right for resource, each in verbs.items() for right in _rights("", resource, each, namespace)]
    return found + _rights("", "serviceaccounts", "get", namespace, "default")


def _for_dialects(api: Api, dialects: Sequence[Dialect], namespace: str) -> Iterator[Right]:
    for dialect in dialects:
        yield from _for_kind(api, dialect.api_version, dialect.kind, "create list watch patch delete", namespace)
        for owner in dialect.owners:
            yield from _for_kind(api, owner.api_version, owner.kind, "list watch", namespace)
        for each in dialect.companions.values():
            yield from _for_kind(api, each["apiVersion"], each["kind"], "create patch delete", namespace)


def _for_installing(api: Api, manifests: Sequence[Json]) -> Iterator[Right]:
    for each in manifests:
        namespace = each["metadata"].get("namespace", "")
        yield from _for_kind(api, each["apiVersion"], each["kind"], "create get delete", namespace)


def _for_kind(api: Api, api_version: str, kind: str, verbs: str, namespace: str) -> list[Right]:
    """Returns the rights on a kind, or none if it is yet to be installed."""
    if (entry := api.resource(api_version, kind)) is None:
        return []
    return _rights(api_version.rpartition("/")[0], entry["name"], verbs, namespace if entry["namespaced"] else "")


def _require_rights(api: Api, needed: Iterable[Right]) -> str:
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


def check_cluster(
    checkup: Checkup, settings: Options, selection: Selection, dialects: list[Dialect], manifests: list[Json]
) -> None:
    options, run_id = settings.cluster, secrets.token_hex(4)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        entered: list[_ClusterChecks] = []

        def enter() -> str:
            if options.kind == "existing":  # first, as even entering makes a namespace
                _require_rights(reach(options, private=folder)[0], _FOR_NAMESPACES)
            cluster = stack.enter_context(open_cluster(options, run_id, folder, lambda _: None))
            entered.append(_ClusterChecks(cluster, settings, selection))
            return f"Kubernetes {cluster.kubernetes_version}"

        if checkup.check("Cluster", enter, "check the context and its credentials, and your rights to namespaces"):
            entered[0].check(checkup, dialects, manifests)


class _ClusterChecks:
    def __init__(self, cluster: Cluster, settings: Options, selection: Selection) -> None:
        self._cluster, self._settings, self._selection, self._api = cluster, settings, selection, cluster.connect()
        self._namespace = f"conformance-{cluster.run_id}-doctor"
        create_namespace(self._api, cluster.run_id, self._namespace, restricted=False)
        self._image = settings.cluster.workload_image
        self._user = workload_user(self._api, cluster, settings.cluster)
        self._pod = workload_pod(self._image, self._user)

    def check(self, checkup: Checkup, dialects: list[Dialect], manifests: list[Json]) -> None:
        needed = [*_for_cases(self._namespace), *_for_dialects(self._api, dialects, self._namespace)]
        checkup.check("Rights", lambda: _require_rights(self._api, needed), _GRANT)
        remedy = f"exempt the namespaces labelled {RUN_LABEL}, or give a --workload-user or "
        if checkup.check("Admission", self._admission, remedy + "--workload-image that the policy accepts"):
            remedy = "give --workload-image a busybox that the nodes can pull; or --workload-user, if it lacks a user"
            checkup.check("Workload", self._workload, remedy)
        if self._selection.way in ("manifests", "binary"):
            checkup.check("Installing", lambda: self._installing(manifests))
            return
        if self._selection.way == "installed":
            checkup.check("Operator", self._deployment, "mend that Deployment, and read its log")
        served = [each for each in dialects if self._api.resource(each.api_version, each.kind)]
        remedy = "install the operator, or read its log: it must watch every namespace, and its pods be admitted"
        checkup.check("Jobs", lambda: self._canaries(dialects, served), remedy)

    def _admission(self) -> str:
        if words := refusal(self._api, self._namespace, self._pod):
            raise InfrastructureError(f"the workload's pod is refused: {words}")
        try:
            _require_rights(self._api, _rights("", "pods", "create", self._namespace))
        except InfrastructureError as error:
            raise CannotTellError(f"not tried with a pod of our own, as {error}; a run does not need to") from error
        return "the workload's pod is admitted" + ("" if self._user else ", with a user that the cluster chooses")

    def _workload(self) -> str:
        try:
            run_to_end(self._api, self._namespace, self._pod, self._settings.timing.given)
        except ApiError as error:
            if lacks_right(error):
                raise CannotTellError(f"not tried whether the nodes can run {self._image}") from error
            raise
        return f"a pod of {self._image} ran"

    def _installing(self, manifests: list[Json]) -> str:
        selection = self._selection
        needed: list[Right] = []
        objects = [each for each in manifests if each["kind"] != "Namespace"]
        if selection.way == "binary":
            objects = crds_of(selection.spec, selection.build)
            for process in selection.spec.processes:
                needed += _for_installing(self._api, webhooks_of(process, selection.build, self._cluster))
                source = None if self._settings.operator.user_rights else selection.build.sources.get(process.name)
                if shipped_rbac(process, source):
                    needed += _rights(RBAC, "clusterroles", "create delete")
                    needed += _rights(RBAC, "clusterrolebindings", "create delete")
                    needed += _rights("", "serviceaccounts", "impersonate")
        try:
            _require_rights(self._api, [*needed, *_for_installing(self._api, objects)])
        except InfrastructureError as error:
            raise InfrastructureError(f"{error}; ask for those rights, or use --cluster kind") from error
        Created(self._api, self._cluster.run_id).refuse_existing(objects)
        return f"you may create its {len(objects)} object(s), and none is there yet"

    def _deployment(self) -> str:
        try:
            deployment = find_deployment(self._api, self._selection.spec)
            pods = pods_of(self._api, deployment)
        except (UnknownDeploymentError, ApiError) as error:
            raise CannotTellError(f"its log and crashes would go unseen, as {error}") from error
        name = "Deployment {namespace}/{name}".format_map(deployment["metadata"])
        if not deployment["status"].get("readyReplicas"):
            raise InfrastructureError(f"{name} has no ready pod: {'; '.join(map(why_unready, pods)) or 'it has none'}")
        image = container_of(deployment, self._selection.spec.container)["image"]
        if warning := self._selection.version_of(image)[1]:
            raise CannotTellError(warning)
        return f"{name} is ready, and runs {image}"

    def _canaries(self, dialects: list[Dialect], served: list[Dialect]) -> str:
        if not served:
            raise InfrastructureError(f"the cluster serves none of {', '.join(each.name for each in dialects)}")
        with ThreadPoolExecutor(len(served)) as threads:
            if failures := [words for words in threads.map(self._canary_failure, served) if words]:
                raise InfrastructureError("\n".join(failures))
        return f"a new job got its pod: {', '.join(each.name for each in served)}"

    def _canary_failure(self, dialect: Dialect) -> str | None:
        canary = Canary(self._api, dialect, self._namespace, self._image, self._user, self._settings.timing)
        try:
            canary.send(self._settings.timing.eventually)
        except InfrastructureError as error:
            return "\n".join([str(error), *canary.hindrances()])
        return None
