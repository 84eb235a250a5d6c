"""The rights that an operator's checkout gives its service account, for a process that runs outside the cluster."""

import re
from pathlib import Path

from conformance.errors import InputError
from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.operator.created import has_fields
from conformance.operator.source import read_manifests
from conformance.spec.model import Json
from conformance.spec.operator import Process
from conformance.spec.workload import DOMAIN

RBAC = "rbac.authorization.k8s.io"
_ROLE_KINDS = ("ClusterRole", "Role")
# The API server's words. A log in JSON escapes their quotes.
_DENIAL = re.compile(r'cannot (\w+) resource \\*"([\w./-]+)\\*" in API group \\*"([\w.-]*)')


def denials_in(text: str) -> set[str]:
    """Each like `delete jobs (batch)`."""
    return {f"{verb} {resource}" + (f" ({group})" if group else "") for verb, resource, group in _DENIAL.findall(text)}


def shipped_rbac(process: Process, source: Path | None) -> list[Json]:
    """The roles in the checkout, and those of its bindings that name the process's account. Empty if it has none."""
    if process.rbac is None or source is None:
        return []
    found = read_manifests(source, process.rbac.files, [*_ROLE_KINDS, *(f"{kind}Binding" for kind in _ROLE_KINDS)])
    subject = {"subjects": [{"kind": "ServiceAccount", "name": process.rbac.service_account}]}
    bindings = [each for each in found if each.get("roleRef") and has_fields(each, subject)]
    if found and not bindings:
        raise InputError(
            f"{source} has roles in {', '.join(process.rbac.files)}, and none is bound to the service account "
            f"{process.rbac.service_account}; mend that, or give --user-rights to run {process.name} with your own"
        )
    return [each for each in found if each["kind"] in _ROLE_KINDS] + bindings


class Account:
    """A service account's name, which is enough to act as it."""

    def __init__(self, run_id: str, namespace: str, process: str) -> None:
        self._name, self._namespace = f"{DOMAIN}-{run_id}-{process}", namespace
        self.user = f"system:serviceaccount:{namespace}:{self._name}"

    def grants(self, api: Api, shipped: list[Json]) -> list[Json]:
        """One role for the cluster and one for the operator's namespace, under the run's own names, with bindings."""
        objects: list[Json] = []
        for kind in _ROLE_KINDS:
            head = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": self._name, "namespace": self._namespace}}
            bound = [each["roleRef"] for each in shipped if each["kind"] == f"{kind}Binding"]
            rules = [rule for each in bound for rule in _rules(api, shipped, each)]
            subject = {"kind": "ServiceAccount", "name": self._name, "namespace": self._namespace}
            reference = {"apiGroup": RBAC, "kind": kind, "name": self._name}
            objects.append({**head, "kind": kind, "rules": rules})
            objects.append({**head, "kind": f"{kind}Binding", "roleRef": reference, "subjects": [subject]})
        return objects


def _rules(api: Api, shipped: list[Json], reference: Json) -> list[Json]:
    wanted = {"kind": reference.get("kind"), "metadata": {"name": reference.get("name")}}
    role = next((each for each in shipped if has_fields(each, wanted)), None)
    if role is None:  # one of Kubernetes' own; a binding to nothing gives nothing
        built_in = wanted["kind"] == "ClusterRole" and api.find(
            resource_path(f"{RBAC}/v1", "clusterroles", name=reference.get("name"))
        )
        return list((built_in or {}).get("rules") or [])
    selectors = (role.get("aggregationRule") or {}).get("clusterRoleSelectors") or []
    labels = [{"kind": "ClusterRole", "metadata": {"labels": each.get("matchLabels")}} for each in selectors]
    parts = [each for each in shipped if any(has_fields(each, label) for label in labels)]
    return [rule for each in (role, *parts) for rule in each.get("rules") or []]
