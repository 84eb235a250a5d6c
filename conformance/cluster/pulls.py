"""Telling an image that cannot be had from a pull that failed and that the kubelet will try again."""

from collections import Counter

from conformance.spec.model import Json
from conformance.spec.workload import UNPULLABLE_IMAGE

ATTEMPTS = 3  # a kubelet makes them in about a minute
_FAILED, _BACKING_OFF = "ErrImagePull", "ImagePullBackOff"
_HOPELESS = ("ErrImageNeverPull", "InvalidImageName")
NO_IMAGE = {_FAILED, _BACKING_OFF, *_HOPELESS}


class Pulls:
    """Counts failures, not seconds: a container still says that it backs off all through a long pull that works."""

    def __init__(self) -> None:
        self._reasons: dict[tuple[str, ...], str | None] = {}
        self._failures: Counter[tuple[str, ...]] = Counter()

    def given_up(self, pod: Json) -> str | None:
        """Why the pod will never have one of its images. To be asked at every look at the pod."""
        problems = []
        for status in (*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])):
            waiting = status.get("state", {}).get("waiting", {})
            key, reason = (pod["metadata"]["uid"], status["name"], status["image"]), waiting.get("reason")
            before, self._reasons[key] = self._reasons.get(key), reason
            if reason not in NO_IMAGE:
                continue
            self._failures[key] += before not in NO_IMAGE or (before, reason) == (_BACKING_OFF, _FAILED)
            if reason in _HOPELESS or status["image"] == UNPULLABLE_IMAGE or self._failures[key] >= ATTEMPTS:
                problems.append(f"cannot get the image {status['image']}: {waiting.get('message', reason)}")
        return next(iter(problems), None)
