"""Making a job that was written for production run on any test cluster, beside other trials."""

from collections.abc import Collection, Iterator
from typing import Any

from conformance.spec import paths, podspec
from conformance.spec.dialect import Dialect
from conformance.spec.documents import Documents
from conformance.spec.groups import Group, Groups
from conformance.spec.model import Json

Held = Collection[tuple[str, str]]  # the kinds and names of the objects that are created with the job

# Each ties a pod to some nodes or hardware, or would take something on the node from the other trials.
_POD_FIELDS = (
    *("nodeSelector", "nodeName", "affinity", "tolerations", "topologySpreadConstraints", "schedulerName"),
    *("priority", "preemptionPolicy", "overhead", "resources", "resourceClaims", "hostNetwork", "hostPID", "hostIPC"),
    # Nothing on a test cluster would lift these.
    *("schedulingGates", "readinessGates"),
)
_NAMED_BY = {
    "priorityClassName": "PriorityClass",
    "runtimeClassName": "RuntimeClass",
    "serviceAccountName": "ServiceAccount",
    "serviceAccount": "ServiceAccount",
}
_SOURCES = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef"), "Secret"),
}
_PORTABLE_VOLUMES = {"name", "emptyDir", "configMap", "secret", "downwardAPI", "projected"}
_HIDE_THE_SHELL = ("PATH", "LD_PRELOAD")

_UNREACHABLE = "node.kubernetes.io/unreachable"

_STORAGE = ("PersistentVolumeClaim", "PersistentVolume", "StorageClass")
_OTHER_WORKLOADS = ("Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob")
# In a template, these would be made again for every case, or would fail the cases that are not about them.
_NOT_FOR_EVERY_CASE = ("PriorityClass", "RuntimeClass", "ResourceQuota")


def is_needed(item: Json, for_every_case: bool) -> bool:
    """Is this other object of the job's file created too?"""
    return item["kind"] not in (*_STORAGE, *_OTHER_WORKLOADS, *(_NOT_FOR_EVERY_CASE if for_every_case else ()))


def adapt(documents: Documents, dialect: Dialect, groups: Groups, held: Held) -> None:
    fields = {group.fill(path): None for path in dialect.production for group in groups.values()}
    removed_names = {each.get("name") for _, each in _mappings([documents.read(path) for path in fields])}
    documents.write(fields)
    for key, mapping in list(_mappings(documents.by_name)):
        if key == "spec":  # a pod's, or a patch of one
            _adapt_pod(mapping, held)
        elif (
            key in _SOURCES
            and ("name" in mapping or "secretName" in mapping)
            and (_SOURCES[key], mapping.get("secretName") or mapping.get("name")) not in held
        ):
            mapping["optional"] = True
    for group in groups.values():
        spec = documents.read(f"{group.template}.spec") or {}
        mounted = [each.get("name") for key, each in _mappings(spec) if key == "volumeMounts"]
        own = {each.get("name") for each in spec.get("volumes", [])}
        for name in dict.fromkeys(mounted):
            if name in removed_names - own:  # the operator would have added it, from a claim
                spec.setdefault("volumes", []).append({"name": name, "emptyDir": {}})


def lost_node_toleration(documents: Documents, group: Group) -> Json | None:
    """The one that Kubernetes would go by, cut down to that taint so that it opens no other trial's node."""
    # Where the pod templates are in a companion, the job itself may hold patches of them, which come first.
    is_apart = paths.split_document(group.template)[0] != paths.JOB
    patches = [each for key, each in _mappings(documents.job) if key == "tolerations"] if is_apart else []
    for each in patches or [each for _, each in _mappings(documents.read(f"{group.template}.spec.tolerations"))]:
        fits = each.get("key") == _UNREACHABLE and not each.get("value")
        fits = fits or (each.get("operator") == "Exists" and each.get("key", "") in ("", _UNREACHABLE))
        if fits and each.get("effect", "") in ("", "NoExecute"):
            wait = {key: value for key, value in each.items() if key == "tolerationSeconds"}
            return {"key": _UNREACHABLE, "operator": "Exists", "effect": "NoExecute", **wait}
    return None


def _adapt_pod(spec: Json, held: Held) -> None:
    for field in _POD_FIELDS:
        spec.pop(field, None)
    for field, kind in _NAMED_BY.items():
        if (kind, str(spec.get(field))) not in held:
            spec.pop(field, None)
    for key, volume in _mappings({"volumes": spec.get("volumes")}):
        if key != "volumes":
            continue
        claim = (volume.get("persistentVolumeClaim") or {}).get("claimName")
        huge = "HugePages" in (volume.get("emptyDir") or {}).get("medium", "")
        if huge or not (volume.keys() <= _PORTABLE_VOLUMES or ("PersistentVolumeClaim", claim) in held):
            name = volume.get("name")
            volume.clear()
            volume.update(name=name, emptyDir={})
    for container in podspec.containers(spec):
        for field in ("resources", "resizePolicy", "volumeDevices"):
            container.pop(field, None)
        for _, port in _mappings(container.get("ports")):
            port.pop("hostPort", None)
        if "env" in container:
            container["env"] = [each for each in container["env"] if each.get("name") not in _HIDE_THE_SHELL]


def _mappings(data: Any, key: str = "") -> Iterator[tuple[str, Json]]:
    """Every mapping within, with the key that it or its list is under."""
    if isinstance(data, dict):
        yield key, data
        for name, value in list(data.items()):
            yield from _mappings(value, name)
    elif isinstance(data, list):
        for item in data:
            yield from _mappings(item, key)
