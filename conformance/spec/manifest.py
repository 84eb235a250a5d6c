"""A user's own job file: reading it, and making it run on any test cluster beside other trials."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.spec import paths, podspec
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Documents, Group, Groups
from conformance.spec.model import Json, read_documents

_BOUND = "pv.kubernetes.io/bind-completed"  # on a claim
_KEPT_METADATA = ("name", "generateName", "labels", "annotations")
# What the API server adds to a batch Job ties it to the UID that it had.
_GENERATED_LABELS = dict.fromkeys(
    prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")
)
_LONGEST_STEM = 24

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


@dataclass(frozen=True)
class Template:
    """The user's job file, as the starting point of every case."""

    name: str
    objects: list[Json]


def name_of(item: Json) -> str:
    return str(item["metadata"].get("name") or item["metadata"]["generateName"])


def stem_of(job: Json) -> str:
    """Cuts its name short, to leave room for a number and for what a wrapper and the operator add to it."""
    return name_of(job)[:_LONGEST_STEM].rstrip("-.")


def reusable(item: Json, scripted: bool) -> Json:
    """Returns a copy without what a cluster allotted to it, or would have to allot again for every trial."""
    result: Json = paths.copied(item)
    if (item["apiVersion"], item["kind"]) == ("v1", "Service") and isinstance(spec := result.get("spec"), dict):
        allotted = ["healthCheckNodePort", "ipFamilies"]
        if spec.get("clusterIP") != "None":
            allotted += ["clusterIP", "clusterIPs"]
        if scripted and spec.get("type") in ("LoadBalancer", "NodePort"):
            allotted += ["type", "externalTrafficPolicy", *(key for key in spec if "loadbalancer" in key.lower())]
        paths.write(result, "spec", dict.fromkeys(allotted))
        for position in range(len(spec.get("ports") or [])):
            paths.write(result, f"spec.ports[{position}].nodePort", None)
    elif paths.read(result, f'metadata.annotations["{_BOUND}"]'):
        paths.write(result, "spec.volumeName", None)
        paths.write(result, "metadata.annotations", None)
    return result


def read_manifest(path: Path) -> list[Json]:
    """Reads its objects, without what ties them to the cluster and namespace that they came from."""
    objects = []
    for document in read_documents(path, as_kubectl=True):
        data = document.data
        is_list = isinstance(data, dict) and str(data.get("kind")).endswith("List") and "items" in data
        for item in data["items"] if is_list else [data]:
            if not _is_object(item):
                raise document.error((), "not a Kubernetes object; it needs apiVersion, kind and metadata.name")
            if item["kind"] != "Namespace":  # each case runs in a namespace of its own
                objects.append(_portable(item))
    if not objects:
        raise InputError(f"{path}:1: the file has no job")
    return objects


def _is_object(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and all(isinstance(item.get(key), str) for key in ("apiVersion", "kind"))
        and any(paths.read(item, f"metadata.{key}") for key in ("name", "generateName"))
    )


def _without_nulls(data: Any) -> Any:
    """The API server reads a null as unset. This also gives each use of an alias a copy of its own."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data if item is not None] if isinstance(data, list) else data


def _portable(item: Json) -> Json:
    result: Json = _without_nulls({**item, "status": None})
    result["metadata"] = {key: result["metadata"][key] for key in _KEPT_METADATA if result["metadata"].get(key)}
    paths.write(result, 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]', None)
    if _GENERATED_LABELS.keys() & (paths.read(result, "spec.selector.matchLabels") or {}):
        paths.write(result, "spec.selector", None)
        paths.write(result, "spec.template.metadata.labels", _GENERATED_LABELS)
        paths.write(result, "metadata.labels", _GENERATED_LABELS)
    return result


def is_needed(item: Json, for_every_case: bool) -> bool:
    """Is this other object of the job's file created too?"""
    return item["kind"] not in (*_STORAGE, *_OTHER_WORKLOADS, *(_NOT_FOR_EVERY_CASE if for_every_case else ()))


def adapt(documents: Documents, dialect: Dialect, groups: Groups, held: Held) -> None:
    """Takes out of a job what needs a production cluster."""
    fields = {group.fill(path): None for path in dialect.production for group in groups.values()}
    removed_names = {each.get("name") for _, each in paths.mappings([documents.read(path) for path in fields])}
    documents.write(fields)
    for key, mapping in list(paths.mappings(documents.by_name)):
        if key == "spec":  # a pod's, or a patch of one
            _adapt_pod(mapping, held)
        elif key in _SOURCES and mapping.keys() & {"name", "secretName"}:
            source = _SOURCES[key], mapping.get("secretName") or mapping.get("name")
            if source not in held:
                mapping["optional"] = True
    for group in groups.values():
        spec = documents.read(f"{group.template}.spec") or {}
        mounted = [each.get("name") for key, each in paths.mappings(spec) if key == "volumeMounts"]
        own = {each.get("name") for each in spec.get("volumes", [])}
        for name in dict.fromkeys(mounted):
            if name in removed_names - own:  # the operator would have added it, from a claim
                spec.setdefault("volumes", []).append({"name": name, "emptyDir": {}})


def lost_node_toleration(documents: Documents, group: Group) -> Json | None:
    """Finds the one that Kubernetes would go by, cut down to that taint so that it opens no other trial's node."""
    # Where the pod templates are in a companion, the job itself may hold patches of them, which come first.
    is_apart = paths.split_document(group.template)[0] != paths.JOB
    patches = [each for key, each in paths.mappings(documents.job) if key == "tolerations"] if is_apart else []
    for each in patches or [each for _, each in paths.mappings(documents.read(f"{group.template}.spec.tolerations"))]:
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
    for key, volume in paths.mappings({"volumes": spec.get("volumes")}):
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
        for _, port in paths.mappings(container.get("ports")):
            port.pop("hostPort", None)
        if "env" in container:
            container["env"] = [each for each in container["env"] if each.get("name") not in _HIDE_THE_SHELL]
