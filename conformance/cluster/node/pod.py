"""One pod, as a function of its spec, the clock and what it is told. It does no I/O."""

import math

from conformance.cluster.node.container import Container, timestamp
from conformance.cluster.process import LOOPBACK
from conformance.spec import workload
from conformance.spec.model import Json

START_SECONDS = 0.3  # how long a pod is seen in ContainerCreating
SANDBOX_SECONDS = 0.2  # of a pod that ends by itself, a kubelet reports the last exit before the terminal phase
TEARDOWN_SECONDS = 1  # a real kubelet shows a deleted pod in its final phase for about this long
SHORTEST_GRACE = 2  # a kubelet never gives less


class Pod:
    def __init__(self, manifest: Json, address: str, now: float) -> None:
        self.manifest = manifest  # replaced whenever the watch brings a newer one
        spec = manifest["spec"]
        self._inits = [Container(entry, spec["restartPolicy"], init=True) for entry in spec.get("initContainers", [])]
        self._mains = [Container(entry, spec["restartPolicy"], init=False) for entry in spec["containers"]]
        self.containers = {container.name: container for container in self._inits + self._mains}
        self.phase = "Pending"
        self._address = address
        self._accepted = now
        self._start_at = math.inf  # until its volumes are there
        self._sandbox = False
        self._stopping = False
        self._kill_at = math.inf
        self._next_start = math.inf  # of what follows a sidecar
        self.next_up: list[Container] = []  # those whose turn has come, but that lack their image or variables
        self._finish_at = math.inf
        self._failure: Json = {}
        self._transitions: dict[str, tuple[bool, str]] = {}

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def deleted(self) -> bool:
        return "deletionTimestamp" in self.manifest["metadata"]

    @property
    def teardown_seconds(self) -> int:
        env = (entry for each in self.manifest["spec"]["containers"] for entry in each.get("env", []))
        asked = [each.get("value", "") for each in env if each["name"] == workload.STAYS]
        return max((int(each) for each in asked if each.isdecimal()), default=TEARDOWN_SECONDS)

    @property
    def needs_volumes(self) -> bool:
        return self._start_at == math.inf and not self._stopping

    @property
    def due(self) -> float:
        """Returns when `advance` next has something to do, if nothing else happens."""
        times = [self._finish_at, *(container.due for container in self.containers.values())]
        if not self._stopping:
            times += [self._deadline, self._next_start if self._sandbox else self._start_at]
        return min(times)

    @property
    def _deadline(self) -> float:
        return float(self._accepted + self.manifest["spec"].get("activeDeadlineSeconds", math.inf))

    def volumes_ready(self, now: float) -> None:
        self._start_at = now + START_SECONDS

    def overfill(self, now: float) -> None:
        if not self._stopping:
            message = f'Usage of EmptyDir volume "{workload.VOLUME}" exceeds the limit "{workload.VOLUME_LIMIT}". '
            self._failure = {"reason": "Evicted", "message": message}
            self._stop(now, 0)

    def advance(self, now: float) -> None:
        if self.finished:
            return
        for entry in self.manifest["spec"]["containers"]:
            self.containers[entry["name"]].image = entry["image"]
        grace = self.manifest["spec"].get("terminationGracePeriodSeconds", 30)
        if self.deleted:  # every time, since a second deletion may shorten the grace period
            self._stop(now, self.manifest["metadata"].get("deletionGracePeriodSeconds", grace))
        elif not self._stopping and now >= self._deadline:
            message = "Pod was active on the node longer than the specified deadline"
            self._failure = {"reason": "DeadlineExceeded", "message": message}
            self._stop(now, grace)
        for container in self.containers.values():
            container.advance(now)
        if not self._stopping and now >= self._start_at:
            self._sandbox = True
            self._start_next(now)
            init_failed = any(container.final_code for container in self._inits)
            if init_failed or all(container.final_code is not None for container in self._mains):
                self._stop(now, grace)
        if self._stopping:
            self._signal(now)
        if self._stopping and not any(container.running for container in self.containers.values()):
            self._finish_at = min(self._finish_at, now + (0 if self.deleted or self._failure else SANDBOX_SECONDS))
            if now >= self._finish_at:
                self._finish()

    def _start_next(self, now: float) -> None:
        """Starts containers in turn: after a sidecar once it runs, after another init container once it succeeds."""
        if self.phase == "Running" or now < self._next_start < math.inf:
            return
        self._next_start = math.inf
        for container in self._inits:
            if not container.begun:
                if self._start(now, [container]) and container.sidecar:
                    self._next_start = now + START_SECONDS
                return
            if not (container.running if container.sidecar else container.final_code == 0):
                return
        if self._start(now, self._mains):
            self.phase = "Running"

    def _start(self, now: float, containers: list[Container]) -> bool:
        self.next_up = [each for each in containers if not each.can_start]
        for container in containers:
            if not container.begun and container.can_start:
                container.start(now)
        return not self.next_up

    def _stop(self, now: float, grace: float) -> None:
        self._stopping, self.next_up = True, []
        self._kill_at = min(self._kill_at, now + max(grace, SHORTEST_GRACE))
        self._signal(now)

    def _signal(self, now: float) -> None:
        """Stops the containers. Sidecars go last, one by one, in the reverse of their order."""
        sidecars = [each for each in reversed(self._inits) if each.sidecar]
        others = [each for each in self.containers.values() if not each.sidecar]
        for container in others:
            container.stop(now, self._kill_at)
        waiting = any(each.running for each in others)
        for container in sidecars:
            if not (waiting and container.running):
                container.stop(now, max(self._kill_at, now + SHORTEST_GRACE))
            waiting |= container.running

    @property
    def _outcome(self) -> str:
        succeeded = all(container.final_code == 0 for container in self._mains)
        # On a real kubelet a clean exit outweighs an eviction, but not a deadline.
        return "Succeeded" if succeeded and self._failure.get("reason") != "DeadlineExceeded" else "Failed"

    @property
    def evicted(self) -> bool:
        return self.phase == "Failed" and self._failure.get("reason") == "Evicted"

    def _finish(self) -> None:
        self.phase = self._outcome
        if self._initialized:
            for container in self._mains:
                container.abandon()

    @property
    def _initialized(self) -> bool:
        return all(entry.begun if entry.sidecar else entry.final_code == 0 for entry in self._inits)

    def status(self, now: float) -> Json:
        waiting = "PodInitializing" if self._inits else "ContainerCreating"
        serving = self._mains + [container for container in self._inits if container.sidecar]
        ready = all(container.running for container in serving)
        known = {each["type"]: each["status"] for each in self.manifest.get("status", {}).get("conditions", [])}
        gates = self.manifest["spec"].get("readinessGates", [])
        gated = any(known.get(gate["conditionType"]) != "True" for gate in gates)
        unready = "ContainersNotReady"
        if self._finish_at < math.inf:
            unready = "PodCompleted" if self._outcome == "Succeeded" else "PodFailed"
        mains = sorted(self._mains, key=lambda each: each.name)
        status = {
            "phase": self.phase,
            "startTime": timestamp(self._accepted),
            "hostIP": LOOPBACK,
            "conditions": [
                self._condition("PodReadyToStartContainers", self._sandbox and not self.finished, None, now),
                self._condition("Initialized", self._initialized, "ContainersNotInitialized", now),
                self._condition("Ready", ready and not gated, "ReadinessGatesNotReady" if ready else unready, now),
                self._condition("ContainersReady", ready, unready, now),
                self._condition("PodScheduled", True, None, now),
            ],
            "initContainerStatuses": [each.status(waiting, each in self.next_up) for each in self._inits],
            "containerStatuses": [each.status(waiting, each in self.next_up) for each in mains],
        }
        if self._sandbox:
            status |= {"podIP": self._address, "podIPs": [{"ip": self._address}]}
        return status | self._failure if self.phase == "Failed" else status

    def _condition(self, name: str, holds: bool, reason: str | None, now: float) -> Json:
        if name not in self._transitions or self._transitions[name][0] != holds:
            self._transitions[name] = (holds, timestamp(now))
        return {
            "type": name,
            "status": str(holds),
            "reason": None if holds else reason,  # null removes it in a patch
            "lastTransitionTime": self._transitions[name][1],
        }
