"""Following the log of each attempt as it is written, since a restart or a deletion takes it away."""

import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import urllib3
from pydantic import ValidationError

from conformance.judge.entries import Gap, LogRead, Reported
from conformance.judge.timeline import MAX_LOG_BYTES
from conformance.judge.tracked import Pod
from conformance.kube.rest import ApiError, pod_path
from conformance.spec.training import REPORT

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

_SILENT_SECONDS = 3600


@dataclass
class _Attempt:
    pod: Pod
    container_id: str
    start: bytes = b""  # of its log
    length: int = 0  # of all that has been read
    response: urllib3.BaseHTTPResponse | None = None


def _container_id(pod: Pod) -> str:
    return str(pod.statuses.get(pod.container, {}).get("containerID", ""))


class LogFollower:
    """It follows only real programs. A scripted one prints the same in every attempt."""

    def __init__(self, trial: "ActiveTrial") -> None:
        self._trial, self._closed = trial, threading.Event()
        self._attempts: dict[str, _Attempt] = {}  # by the container's id
        if trial.plan.case.trains or not trial.plan.case.scripted:
            threading.Thread(target=self._find_attempts, daemon=True, name=f"logs {trial.namespace}").start()

    def finish(self) -> None:
        """Puts the log of each pod on the timeline, where it has more than what could be read at the end."""
        self._closed.set()
        by_pod: dict[str, list[_Attempt]] = {}
        for attempt in self._trial.recorder.look(lambda: list(self._attempts.values())):
            by_pod.setdefault(attempt.pod.uid, []).append(attempt)
            if response := attempt.response:
                with suppress(OSError, RuntimeError, ValueError):  # it has ended by itself
                    response.shutdown()
        for uid, attempts in by_pod.items():
            text, last = b"".join(each.start for each in attempts).decode(errors="replace"), self._trial.observed.logs
            if len(text) > len((uid in last and last[uid].text) or ""):
                truncated = any(each.length > MAX_LOG_BYTES for each in attempts)
                self._trial.recorder.add(LogRead(uid=uid, pod=attempts[0].pod.name, text=text, truncated=truncated))

    def _find_attempts(self) -> None:
        def follow_new() -> bool:
            for pod in () if self._closed.is_set() else self._trial.observed.all_pods():
                if (container := _container_id(pod)) and container not in self._attempts and not pod.deleted:
                    self._attempts[container] = attempt = _Attempt(pod, container)
                    threading.Thread(target=self._follow, args=(attempt,), daemon=True, name=f"log {pod.name}").start()
            return self._closed.is_set()

        while not self._trial.recorder.wait(follow_new, self._trial.timing.rest):
            pass

    def _follow(self, attempt: _Attempt) -> None:
        """A rank whose reports cannot be had must not pass for one that does not train."""
        trial, pod, failing_since = self._trial, attempt.pod, None
        while not (self._closed.is_set() or pod.deleted or _container_id(pod) != attempt.container_id):
            length = attempt.length
            try:
                return self._read(attempt)
            except (ApiError, urllib3.exceptions.HTTPError, OSError) as error:
                if failing_since is None or attempt.length > length or pod.node in trial.setup.nodes.lost:
                    failing_since = time.monotonic()
                elif time.monotonic() - failing_since > trial.timing.watch:
                    if trial.plan.case.trains and pod.present:
                        trial.recorder.add(Gap(reason=f"the log of {pod.label} could not be followed: {error}"))
                    return
            self._closed.wait(trial.timing.poll)

    def _read(self, attempt: _Attempt) -> None:
        """Reads from the start, and passes over what an earlier try has had."""
        pod, position, rest = attempt.pod, 0, b""
        query = {"container": pod.container, "follow": True}
        response = self._trial.api.open("GET", f"{pod_path(pod.raw)}/log", query=query, read_seconds=_SILENT_SECONDS)
        with closing(response):
            attempt.response = response
            for chunk in () if self._closed.is_set() else response.stream(amt=None):
                *lines, rest = (rest[:MAX_LOG_BYTES] + chunk).split(b"\n")
                for line in lines:
                    if (position := position + len(line) + 1) > attempt.length:
                        attempt.length = position
                        attempt.start += (line + b"\n")[: MAX_LOG_BYTES - len(attempt.start)]
                        self._record(pod, line)

    def _record(self, pod: Pod, line: bytes) -> None:
        if self._trial.plan.case.trains and (report := line.partition(REPORT.encode())[2]):
            with suppress(ValidationError):  # a line that a kill has cut short
                self._trial.recorder.add(Reported.model_validate_json(report).model_copy(update={"uid": pod.uid}))
