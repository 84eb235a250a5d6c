"""A user's own job file, as written by hand or saved by `kubectl get -o yaml`."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.yamlfile import read_documents

_BOUND = "pv.kubernetes.io/bind-completed"  # on a claim
_KEPT_METADATA = ("name", "generateName", "labels", "annotations")
# What the API server adds to a batch Job ties it to the UID that it had.
_GENERATED_LABELS = dict.fromkeys(
    prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")
)


LONGEST_NAME = 24  # of a template's job, so that it can take a number and still leave room for its children's suffixes


@dataclass(frozen=True)
class Template:
    """The user's job file, as the starting point of every case."""

    name: str
    objects: list[Json]


def name_of(item: Json) -> str:
    return str(item["metadata"].get("name") or item["metadata"]["generateName"])


def reusable(item: Json, scripted: bool) -> Json:
    """Without what a cluster allotted to it, or would have to allot again for every trial."""
    result = copy.deepcopy(item)
    if (item["apiVersion"], item["kind"]) == ("v1", "Service") and isinstance(spec := result.get("spec"), dict):
        allotted = [
            "healthCheckNodePort",
            "ipFamilies",
            *(() if spec.get("clusterIP") == "None" else ("clusterIP", "clusterIPs")),
        ]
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
    """Its objects, without what ties them to the cluster and namespace that they came from."""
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
