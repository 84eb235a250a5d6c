"""What the pods of an operator's Deployment have logged since the last look, without reading it all again."""

import re
from dataclasses import dataclass, field

from conformance.cluster.pods import pod_path
from conformance.kube.client import Api
from conformance.kube.rest import ApiError
from conformance.operator.pods import pods_of, status_of
from conformance.redaction.redactor import SHARED
from conformance.spec.model import Json

_MOST_LINES = 100_000
_STAMP = re.compile(r"(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.\d+)?(Z|[+-][\d:]{5}) ")


@dataclass
class _Place:
    """A kubelet can be asked only for whole seconds, so each reply starts with lines of the one before."""

    since: Json = field(default_factory=dict)
    seen: frozenset[str] = frozenset()


class LogTail:
    def __init__(self, api: Api, deployment: Json, container: str) -> None:
        self._api, self._deployment, self._container = api, deployment, container
        self._places: dict[tuple[str, int], _Place] = {}  # by pod and attempt
        self.trouble: str | None = None  # why the last look failed

    def new_lines(self) -> dict[str, str] | None:
        """By pod."""
        found, self.trouble = {}, None
        try:
            pods = pods_of(self._api, self._deployment)
        except ApiError as error:
            pods, self.trouble = [], str(error)
        for pod in pods:
            name, attempt = pod["metadata"]["name"], status_of(pod, self._container)["restartCount"]
            rest = self._read(pod, attempt - 1, previous=True) if (name, attempt - 1) in self._places else ""
            self._places.pop((name, attempt - 1), None)
            found[name] = rest + self._read(pod, attempt, previous=False)
        return None if self.trouble and not any(found.values()) else found

    def _read(self, pod: Json, attempt: int, previous: bool) -> str:
        place = self._places.setdefault((pod["metadata"]["name"], attempt), _Place())
        query = {"container": self._container, "previous": str(previous).lower(), "timestamps": "true", **place.since}
        try:
            data = self._api.raw("GET", f"{pod_path(pod)}/log", query=query | {"tailLines": _MOST_LINES})
        except ApiError as error:
            if error.status not in (400, 404):  # it has not started, or is gone
                self.trouble = str(error)
            return ""
        lines = data.decode(errors="replace").split("\n")[:-1]
        new = [
            line[stamp.end() :] if (stamp := _STAMP.match(line)) else line for line in lines if line not in place.seen
        ]
        if lines:
            place.seen = frozenset(lines)
            place.since = {"sinceTime": stamp[1] + stamp[2]} if (stamp := _STAMP.match(lines[-1])) else place.since
        return SHARED.text("".join(f"{line}\n" for line in new))
