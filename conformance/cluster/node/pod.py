"""One pod, as a function of its spec, the clock and what it is told. No I/O."""

import math

from conformance.cluster.node.container import Container, timestamp
from conformance.cluster.process import LOOPBACK
from conformance.spec import workload
from conformance.spec.model import Json

START_SECONDS = 0.3  # how long a pod is seen in ContainerCreating
SANDBOX_SECONDS = 0.2  # of a pod that ends by itself, a kubelet reports the last exit before the terminal phase
SHORTEST_GRACE = 2  # a kubelet never gives less
FINISHED = ("Succeeded", "Failed")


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
        self._finish_at = math.inf
        self._failure: Json = {}
        self._transitions: dict[str, tuple[bool, str]] = {}

    @property
    def finished(self) -> bool:
        return self.phase in FINISHED

    @property
    def deleted(self) -> bool:
        return "deletionTimestamp" in self.manifest["metadata"]

    @property
    def needs_volumes(self) -> bool:
        return self._start_at == math.inf and not self._stopping

    @property
    def due(self) -> float:
        """When `advance` next has something to do, if nothing else happens."""
        times = [self._finish_at, *(container.due for container in self.containers.values())]
        if not self._stopping:
            times += [self._deadline, math.inf if self._sandbox else self._start_at]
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
        if self._stopping and not any(container.running for container in self.containers.values()):
            self._finish_at = min(self._finish_at, now + (0 if self.deleted or self._failure else SANDBOX_SECONDS))
            if now >= self._finish_at:
                self._finish()

    def _start_next(self, now: float) -> None:
        for container in self._inits:
            if not container.begun:
                container.start(now)
            if not container.sidecar and container.final_code != 0:
                return
        for container in self._mains:
            if not container.begun:
                container.start(now)
        self.phase = "Running"

    def _stop(self, now: float, grace: float) -> None:
        self._stopping = True
        for container in self.containers.values():
            container.stop(now, now + max(grace, SHORTEST_GRACE))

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
        unready = "ContainersNotReady"
        if self._finish_at < math.inf:
            unready = "PodCompleted" if self._outcome == "Succeeded" else "PodFailed"
        status = {
            "phase": self.phase,
            "startTime": timestamp(self._accepted),
            "hostIP": LOOPBACK,
            "conditions": [
                self._condition("PodReadyToStartContainers", self._sandbox and not self.finished, None, now),
                self._condition("Initialized", self._initialized, "ContainersNotInitialized", now),
                self._condition("Ready", ready, unready, now),
                self._condition("ContainersReady", ready, unready, now),
                self._condition("PodScheduled", True, None, now),
            ],
            "initContainerStatuses": [container.status(waiting) for container in self._inits],
            "containerStatuses": [entry.status(waiting) for entry in sorted(self._mains, key=lambda c: c.name)],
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

    def required_volumes(self) -> list[tuple[str, str, set[str]]]:
        """The (plural, name, keys) of every ConfigMap and Secret that must exist before a container starts."""
        spec = self.manifest["spec"]
        containers = spec.get("initContainers", []) + spec["containers"]
        mounted = {mount["name"] for container in containers for mount in container.get("volumeMounts", [])}
        return [
            (plural, source[name_key], {item["key"] for item in source.get("items", [])})
            for volume in spec.get("volumes", [])
            for field, plural, name_key in (("configMap", "configmaps", "name"), ("secret", "secrets", "secretName"))
            if volume["name"] in mounted and (source := volume.get(field)) and not source.get("optional")
        ]
