"""A user's own job file, as written by hand or saved by `kubectl get -o yaml`."""

from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.yamlfile import read_documents

_KEPT_METADATA = ("name", "generateName", "labels", "annotations")
# What the API server adds to a batch Job ties it to the UID that it had.
_GENERATED_LABELS = dict.fromkeys(
    prefix + name for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")
)


def read_manifest(path: Path) -> list[Json]:
    """Its objects, without what ties them to the cluster and namespace that they came from."""
    objects = []
    for document in read_documents(path):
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


def _portable(item: Json) -> Json:
    result: Json = paths.merged(item, {"status": None})
    result["metadata"] = {key: item["metadata"][key] for key in _KEPT_METADATA if item["metadata"].get(key)}
    paths.write(result, 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]', None)
    if _GENERATED_LABELS.keys() & (paths.read(result, "spec.selector.matchLabels") or {}):
        paths.write(result, "spec.selector", None)
        paths.write(result, "spec.template.metadata.labels", _GENERATED_LABELS)
        paths.write(result, "metadata.labels", _GENERATED_LABELS)
    return result
