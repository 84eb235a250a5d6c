"""One container through all its attempts, and the ConfigMaps and Secrets without which it does not start."""

import math
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from conformance.spec import workload
from conformance.spec.model import Json

_PLURALS = {"configMap": "configmaps", "secret": "secrets"}
KILLED, TERMINATED = 137, 143
RUN_SECONDS = 0.3  # how long an attempt that exits by itself is seen running
RESTART_SECONDS = 0.3  # how long an exit is seen before the restart or the back-off
FIRST_BACK_OFF, LONGEST_BACK_OFF = 10, 300


@dataclass(frozen=True)
class Reference:
    plural: str
    name: str
    keys: frozenset[str]
    volume: str = ""

    def problem(self, source: Json | None) -> str | None:
        """Says in a kubelet's words what is missing, if anything is."""
        missing = self.keys - {*source.get("data", {}), *source.get("binaryData", {})} if source else None
        if missing is None:
            cause = f'{self.plural[:-1]} "{self.name}" not found'
        elif missing and self.volume:
            cause = f"references non-existent key: {min(missing)}"
        elif missing:
            cause = f"couldn't find key {min(missing)} in {self.plural[:-1]} {self.name}"
        else:
            return None
        return f'MountVolume.SetUp failed for volume "{self.volume}" : {cause}' if self.volume else cause


def volume_references(spec: Json) -> Iterator[Reference]:
    containers = spec.get("initContainers", []) + spec["containers"]
    mounted = {mount["name"] for container in containers for mount in container.get("volumeMounts", [])}
    for volume in (each for each in spec.get("volumes", []) if each["name"] in mounted):
        # The service account's own volume is always there a moment later, and is not worth a request for every pod.
        is_own = volume["name"].startswith("kube-api-access-")
        projected = [] if is_own else volume.get("projected", {}).get("sources", [])
        for holder in (volume, *projected):
            for field, plural in _PLURALS.items():
                if (source := holder.get(field)) and not source.get("optional"):
                    keys = frozenset(item["key"] for item in source.get("items", []))
                    yield Reference(plural, source.get("secretName") or source["name"], keys, volume["name"])


def variable_references(container: Json) -> Iterator[Reference]:
    holders = [*container.get("envFrom", []), *(each.get("valueFrom", {}) for each in container.get("env", []))]
    for holder in holders:
        for field, plural in _PLURALS.items():
            source = holder.get(f"{field}Ref") or holder.get(f"{field}KeyRef")
            if source and not source.get("optional"):
                yield Reference(plural, source["name"], frozenset(filter(None, [source.get("key")])))


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Container:
    def __init__(self, spec: Json, pod_policy: str, init: bool) -> None:
        self.name: str = spec["name"]
        self.sidecar = init and spec.get("restartPolicy") == "Always"
        self.image: str = spec["image"]  # the one field that can change
        self._policy = "Always" if self.sidecar else "OnFailure" if init and pod_policy == "Always" else pod_policy
        env = {entry["name"]: entry.get("value", "").replace("$$", "$") for entry in spec.get("env", [])}
        self.takes_commands = workload.SCRIPT in env
        self._script = env.get(workload.SCRIPT, "").split() or ["0" if init and not self.sidecar else "wait"]
        self._on_term = env.get(workload.ON_TERM, str(TERMINATED))
        self._line = env.get(workload.PRINT, "")
        self.references = list(variable_references(spec))
        self.unresolved = "" if self.references else None  # why its variables cannot be set; empty until looked up
        self._init = init
        self._attempts = 0
        self._id = ""
        self._started = 0.0
        self._state: Json = {}  # empty before the first attempt
        self._last: Json = {}
        self._restart_at = math.inf
        self._exit_code = 0
        self._stopping = self._out_of_memory = False
        self.due = math.inf  # when `advance` next has something to do

    @property
    def begun(self) -> bool:
        return bool(self._state)

    @property
    def can_start(self) -> bool:
        return self.unresolved is None and self.image != workload.UNPULLABLE_IMAGE

    @property
    def running(self) -> bool:
        return "running" in self._state

    @property
    def final_code(self) -> int | None:
        """Returns the exit code, once no restart will follow."""
        ended = "terminated" in self._state and self.due == math.inf
        return self._state["terminated"]["exitCode"] if ended else None

    def start(self, now: float) -> None:
        word = self._script[min(self._attempts, len(self._script) - 1)]
        self._attempts += 1
        self._id, self._started = f"scripted://{uuid.uuid4().hex}", now
        if "terminated" in self._state:
            self._last = self._state
        self._state = {"running": {"startedAt": timestamp(now)}}
        self.due = math.inf
        if word != "wait":
            self.exit_at(now + RUN_SECONDS, _shell_code(word))

    def exit_at(self, when: float, code: int) -> None:
        """Plans an exit, unless an earlier one is planned."""
        if when < self.due:
            self.due, self._exit_code = when, code % 256

    def run_out_of_memory(self, now: float) -> None:
        self._out_of_memory = True
        self.exit_at(now, KILLED)

    def stop(self, now: float, kill_at: float) -> None:
        """Sends SIGTERM now and SIGKILL at `kill_at`, and allows no more restarts."""
        self._stopping = True
        if self.running:
            self.exit_at(*((kill_at, KILLED) if self._on_term == "ignore" else (now, _shell_code(self._on_term))))
            return
        self.due = math.inf
        if "waiting" in self._state:
            self._state, self._last = self._last, {}

    def abandon(self) -> None:
        """Gives a container that never ran, in a pod that has ended, the state that a kubelet reports."""
        if not self.begun:
            message = "The container could not be located when the pod was terminated"
            self._state = {"terminated": {"exitCode": KILLED, "reason": "ContainerStatusUnknown", "message": message}}

    def advance(self, now: float) -> None:
        """Makes at most one change, so that each is reported."""
        if now < self.due:
            return
        if self.running:
            self._end(now)
        elif now >= self._restart_at:
            self.start(now)
        else:
            message = f"back-off {self._back_off()}s restarting failed container={self.name}"
            self._last, self._state = self._state, {"waiting": {"reason": "CrashLoopBackOff", "message": message}}
            self.due = self._restart_at

    def _back_off(self) -> int:
        return 0 if self._attempts == 1 else min(FIRST_BACK_OFF << (self._attempts - 2), LONGEST_BACK_OFF)

    def _end(self, now: float) -> None:
        self._state = {
            "terminated": {
                "exitCode": self._exit_code,
                "reason": "OOMKilled" if self._out_of_memory else "Error" if self._exit_code else "Completed",
                "startedAt": timestamp(self._started),
                "finishedAt": timestamp(now),
                "containerID": self._id,
            }
        }
        self._out_of_memory = False
        again = self._policy == "Always" or (self._policy == "OnFailure" and self._exit_code != 0)
        self.due = now + RESTART_SECONDS if again and not self._stopping else math.inf
        self._restart_at = now + self._back_off()

    def log(self, previous: bool) -> bytes | None:
        """Returns what every attempt prints, or None if there is no such attempt."""
        if not (self._last if previous else self._attempts):
            return None
        return f"{self._line}\n".encode() if self._line else b""

    def status(self, waiting_reason: str, has_turn: bool) -> Json:
        blocked = {"reason": "CreateContainerConfigError", "message": self.unresolved}
        if no_image := has_turn and self.image == workload.UNPULLABLE_IMAGE:
            blocked = {"reason": "ImagePullBackOff", "message": f'Back-off pulling image "{self.image}"'}
        return {
            "name": self.name,
            "image": self.image,
            "imageID": self.image if self._id else "",
            **({"containerID": self._id} if self._id else {}),
            "state": self._state or {"waiting": blocked if self.unresolved or no_image else {"reason": waiting_reason}},
            "lastState": self._last,
            "restartCount": max(self._attempts - 1, 0),
            "started": self.running,
            "ready": self.final_code == 0 if self._init and not self.sidecar else self.running,
        }


def _shell_code(word: str) -> int:
    return int(word) if word.isdecimal() else 2  # what `exit` gives for a word that is no number
