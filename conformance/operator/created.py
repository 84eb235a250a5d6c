"""The objects that a run adds to a cluster for its operator. It replaces and removes no others."""

from collections.abc import Sequence
from functools import partial

from conformance.cluster.model import Say
from conformance.errors import InputError
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError, has_fields
from conformance.kube.waiting import require, until
from conformance.operator.source import CRD, WEBHOOK_KINDS
from conformance.spec.model import Json
from conformance.spec.workload import RUN_LABEL

_ESTABLISHED = {"status": {"conditions": [{"type": "Established", "status": "True"}]}}


class Created:
    def __init__(self, api: Api, run_id: str) -> None:
        self.api = api
        self.run_id = run_id
        self._kinds: dict[str, str] = {}  # by path, oldest first

    def path(self, manifest: Json, namespace: str = "default") -> str:
        metadata = manifest["metadata"]
        scope = metadata.get("namespace", namespace)
        return self.api.path_of(manifest["apiVersion"], manifest["kind"], scope, metadata["name"])

    def find(self, manifest: Json, namespace: str = "default") -> Json | None:
        served = self.api.resource(manifest["apiVersion"], manifest["kind"])
        return self.api.find(self.path(manifest, namespace)) if served else None

    def refuse_existing(self, manifests: Sequence[Json], namespace: str = "default") -> None:
        for manifest in manifests:
            until(partial(self._settled, manifest, namespace), self.api.timing.start)
            if (found := self.find(manifest, namespace)) and not self._ours(found):
                raise _exists(manifest, found)

    def put(self, manifests: Sequence[Json], namespace: str = "default") -> None:
        """Creates objects, or updates those that this run created. It returns once the CRDs among them are served."""
        paths = [self._put(manifest, namespace) for manifest in manifests]
        for path in paths:
            if self._kinds[path] == CRD:
                require(partial(self._established, path), self.api.timing.start, f"{path} was not established")

    def adopt(self, manifest: Json, namespace: str) -> None:
        """Makes an object that our operator created one of the run's own."""
        path = self.path(manifest, namespace)
        self._kinds[path] = manifest["kind"]
        self.api.raw("PATCH", path, {"metadata": {"labels": {RUN_LABEL: self.run_id}}}, content_type=MERGE_PATCH)

    def remove(self, path: str) -> None:
        if (found := self.api.find(path)) and self._ours(found):
            self.api.delete(path)
        self._kinds.pop(path, None)

    def remove_all(self, say: Say) -> None:
        """Removes webhooks first, as they fail closed; then CRDs, while the operator can still clear its finalizers."""
        for kinds in (WEBHOOK_KINDS, (CRD,), None):
            paths = [path for path, kind in reversed(self._kinds.items()) if kinds is None or kind in kinds]
            try:
                for path in paths:
                    self.remove(path)
                if kinds and not until(partial(self._gone, paths), self.api.timing.removal):
                    say(f"Still being deleted: {', '.join(path for path in paths if self.api.find(path))}")
            except ApiError as error:
                say(f"Could not remove the operator's objects, labelled {RUN_LABEL}={self.run_id}: {error}")
                if not error.status:
                    return

    def _put(self, manifest: Json, namespace: str) -> str:
        path, metadata = self.path(manifest, namespace), manifest["metadata"]
        labels = {**(metadata.get("labels") or {}), RUN_LABEL: self.run_id}
        body = {**manifest, "metadata": {**metadata, "labels": labels}}
        if path in self._kinds:
            self.api.raw("PATCH", path, body, content_type=MERGE_PATCH)
            return path
        self._kinds[path] = manifest["kind"]  # first, so that an interrupted request leaves nothing behind
        try:
            self.api.raw("POST", path.rpartition("/")[0], body)
        except ApiError as error:
            if error.status == 409:
                del self._kinds[path]
                raise _exists(manifest, self.api.find(path) or manifest) from error
            raise
        return path

    def _ours(self, found: Json) -> bool:
        return has_fields(found, {"metadata": {"labels": {RUN_LABEL: self.run_id}}})

    def _settled(self, manifest: Json, namespace: str) -> bool:
        found = self.find(manifest, namespace)
        return not found or "deletionTimestamp" not in found["metadata"]

    def _established(self, path: str) -> bool:
        crd = self.api.get(path)
        spec = crd["spec"]
        return has_fields(crd, _ESTABLISHED) and all(
            self.api.resource(f"{spec['group']}/{version['name']}", spec["names"]["kind"])
            for version in spec["versions"]
            if version["served"]
        )

    def _gone(self, paths: Sequence[str]) -> bool:
        return not any((found := self.api.find(path)) and self._ours(found) for path in paths)


def _exists(manifest: Json, found: Json) -> InputError:
    what = f"the cluster already has {manifest['kind']} {manifest['metadata']['name']}, and it will not be overwritten"
    if run := (found["metadata"].get("labels") or {}).get(RUN_LABEL):
        return InputError(
            f"{what}; run {run} made it. If that run is over, use `conformance cleanup`, "
            f"then `kubectl delete crd -l {RUN_LABEL}={run}`"
        )
    return InputError(f"{what}; to test the installed operator, use --context with no --source, --binary or --image")
