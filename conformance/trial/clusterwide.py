"""Cluster-wide objects of a trial. Each is named for it, so that no two trials share one, and goes with it."""

from typing import Any

from conformance.kube.client import Api
from conformance.spec import manifest, paths
from conformance.spec.model import Json
from conformance.spec.workload import DOMAIN, RUN_LABEL

TRIAL_LABEL = f"{DOMAIN}/trial"
_LOCAL_REFERENCES = ("configMapRef", "secretRef", "configMapKeyRef", "secretKeyRef")


class ClusterWide:
    def __init__(self, api: Api, objects: list[Json], run_id: str, namespace: str) -> None:
        self._api, self._objects = api, objects
        self._labels = {RUN_LABEL: run_id, TRIAL_LABEL: namespace}
        self._owner: list[Json] = []
        suffix = namespace.removeprefix("conformance")
        served = ((item, api.resource(item["apiVersion"], item["kind"])) for item in objects)
        self.names = {
            (item["kind"], manifest.name_of(item)): manifest.name_of(item) + suffix
            for item, resource in served
            if resource and not resource["namespaced"]
        }

    def belong_to(self, namespace: Json) -> None:
        """So that the garbage collector removes them even after a run was killed."""
        metadata = namespace["metadata"]
        self._owner = [{"apiVersion": "v1", "kind": "Namespace", "name": metadata["name"], "uid": metadata["uid"]}]

    def named(self, item: Json) -> Json:
        """The object under its name in this trial, and with its references to the others changed to theirs."""
        result: Json = self._with_references(item, "")
        if name := self.names.get((item["kind"], manifest.name_of(item))):
            paths.write(result, "metadata", {"name": name, "labels": self._labels, "ownerReferences": self._owner})
        return result

    def remove(self) -> None:
        for item in self._objects:
            if name := self.names.get((item["kind"], manifest.name_of(item))):
                self._api.delete(self._api.path_of(item["apiVersion"], item["kind"], name=name))

    def _with_references(self, data: Any, key: str) -> Any:
        if isinstance(data, list):
            return [self._with_references(item, key) for item in data]
        if isinstance(data, dict):
            data = {name: self._with_references(value, name) for name, value in data.items()}
        for (kind, name), actual in self.names.items():
            if isinstance(data, dict) and key.endswith("Ref") and key not in _LOCAL_REFERENCES:
                data |= {"name": actual} if (data.get("kind", kind), data.get("name")) == (kind, name) else {}
            elif data == name and key.lower().removesuffix("name") == kind.lower():  # priorityClassName, or queue
                return actual
        return data
