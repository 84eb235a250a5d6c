"""Reading an operator's checkout: its manifests, its version, and the rights that it gives its service account."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from conformance.errors import InputError
from conformance.kube.client import Api
from conformance.kube.rest import has_fields, resource_path
from conformance.spec.model import Json
from conformance.spec.operator import Process

CRD = "CustomResourceDefinition"
WEBHOOK_KINDS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
RBAC = "rbac.authorization.k8s.io"
_ROLE_KINDS = ("ClusterRole", "Role")


class _Loader(yaml.CSafeLoader):
    """Leaves dates and a lone `=` as text, as kubectl does."""


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def parse_manifests(text: bytes, origin: object) -> list[Json]:
    """Returns the named objects in YAML. CRDs run to megabytes, so the limits on case files do not apply."""
    try:
        documents = [each for each in yaml.load_all(text, _Loader) if isinstance(each, dict)]
    except yaml.YAMLError as error:
        raise InputError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from error
    return [each for each in documents if "kind" in each and "name" in (each.get("metadata") or {})]


def files_in(source: Path, globs: Sequence[str]) -> list[Path]:
    return [path for pattern in globs for path in sorted(source.glob(pattern)) if path.is_file()]


def read_file(path: Path) -> list[Json]:
    try:
        return parse_manifests(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_manifests(source: Path, globs: Sequence[str], kinds: Sequence[str]) -> list[Json]:
    return [each for path in files_in(source, globs) for each in read_file(path) if each["kind"] in kinds]


def checkout_version(source: Path) -> str | None:
    if (source / ".git").exists():  # or git would describe a repository further up
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(
                ["git", "-C", source, "describe", "--tags"], stderr=subprocess.DEVNULL, text=True, timeout=10
            ).strip()
    with suppress(OSError, ValueError, IndexError):
        return (source / "VERSION").read_text(encoding="utf-8").split()[0]
    return None


def shipped_rbac(process: Process, source: Path | None) -> list[Json]:
    """Returns the checkout's roles, and the bindings that name the process's account. It may have none."""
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


def grants(api: Api, shipped: list[Json], namespace: str, account: str) -> list[Json]:
    """Returns a ClusterRole and a Role with the shipped rules, and their bindings, all named after the account."""
    head = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": account, "namespace": namespace}}
    subject = {"kind": "ServiceAccount", "name": account, "namespace": namespace}
    objects: list[Json] = []
    for kind in _ROLE_KINDS:
        bound = [each["roleRef"] for each in shipped if each["kind"] == f"{kind}Binding"]
        reference = {"apiGroup": RBAC, "kind": kind, "name": account}
        objects.append({**head, "kind": kind, "rules": [rule for each in bound for rule in _rules(api, shipped, each)]})
        objects.append({**head, "kind": f"{kind}Binding", "roleRef": reference, "subjects": [subject]})
    return objects


def _rules(api: Api, shipped: list[Json], reference: Json) -> list[Json]:
    wanted = {"kind": reference.get("kind"), "metadata": {"name": reference.get("name")}}
    role = next((each for each in shipped if has_fields(each, wanted)), None)
    if role is None:  # one of Kubernetes' own; a binding to nothing gives nothing
        path = resource_path(f"{RBAC}/v1", "clusterroles", name=reference.get("name"))
        built_in = api.find(path) if wanted["kind"] == "ClusterRole" else None
        return list((built_in or {}).get("rules") or [])
    selectors = (role.get("aggregationRule") or {}).get("clusterRoleSelectors") or []
    labels = [{"kind": "ClusterRole", "metadata": {"labels": each.get("matchLabels")}} for each in selectors]
    parts = [each for each in shipped if any(has_fields(each, label) for label in labels)]
    return [rule for each in (role, *parts) for rule in each.get("rules") or []]
