"""One object as the timeline last showed it."""

import re
from dataclasses import dataclass, field

from conformance.spec import workload
from conformance.spec.dialect import Index
from conformance.spec.groups import Group
from conformance.spec.job import TERMINAL, WORKER
from conformance.spec.model import Json


@dataclass
class Tracked:
    """Kept, by UID, after it is deleted."""

    raw: Json
    first_seen: float
    number: int = 0  # of the objects that were seen before it
    deleted: bool = False
    removed_at: float | None = None  # when it was first seen to be terminating, or gone
    owners: frozenset[str] = frozenset()  # every owner that it ever had, so that orphans can be found
    past_states: frozenset[str] = frozenset()
    first_times: dict[str, str] = field(default_factory=dict)  # a job's times, as it first reported them

    @property
    def uid(self) -> str:
        return str(self.raw["metadata"]["uid"])

    @property
    def kind(self) -> str:
        return str(self.raw["kind"])

    @property
    def name(self) -> str:
        return str(self.raw["metadata"]["name"])

    @property
    def terminating(self) -> bool:
        return "deletionTimestamp" in self.raw["metadata"]

    @property
    def present(self) -> bool:
        return not (self.deleted or self.terminating)


@dataclass
class Pod(Tracked):
    role: str = ""
    index: int | None = None
    container: str = ""  # the main one
    restarts: int = 0
    numbered: bool = False  # its role has, or may come to have, several replicas

    @property
    def label(self) -> str:
        return f"{self.role}-{self.index}" if self.numbered and self.index is not None else self.role or self.name

    @property
    def status(self) -> Json:
        return self.raw.get("status") or {}

    @property
    def phase(self) -> str:
        return str(self.status.get("phase", "Pending"))

    @property
    def node(self) -> str:
        return str(self.raw["spec"].get("nodeName", ""))

    @property
    def live(self) -> bool:
        return self.present and self.phase not in TERMINAL

    @property
    def statuses(self) -> dict[str, Json]:
        found = self.status.get("initContainerStatuses", []) + self.status.get("containerStatuses", [])
        return {each["name"]: each for each in found}

    def state(self, container: str | None = None) -> Json:
        state: Json = self.statuses.get(container or self.container, {}).get("state", {})
        return state

    def will_restart(self, code: int, container: str | None = None) -> bool:
        inits = {each["name"]: each for each in self.raw["spec"].get("initContainers", [])}
        policy = self.raw["spec"].get("restartPolicy")
        if container in inits:
            return inits[container].get("restartPolicy") == "Always" or (code != 0 and policy != "Never")
        return bool(policy == "Always" or (code != 0 and policy == "OnFailure"))

    @property
    def running_containers(self) -> list[str]:
        """Those that keep the pod from ending, which a native sidecar does not."""
        return [each["name"] for each in self.raw["spec"]["containers"] if "running" in self.state(each["name"])]

    @property
    def held_by(self) -> list[str]:
        """The sidecars that keep it alive after its main container has ended for good."""
        ended = self.state().get("terminated")
        return self.running_containers if self.live and ended and not self.will_restart(ended["exitCode"]) else []

    @property
    def env(self) -> dict[str, str]:
        main = next(each for each in self.raw["spec"]["containers"] if each["name"] == self.container)
        return {each["name"]: each.get("value", "").replace("$$", "$") for each in main.get("env", [])}

    @property
    def summary(self) -> str:
        """Such as `Failed (Evicted, exit 137)`."""
        main = self.state()
        details = [self.status.get("reason"), main.get("waiting", {}).get("reason")]
        if "terminated" in main:
            details += ["OOMKilled"] if main["terminated"].get("reason") == "OOMKilled" else []
            details.append(f"exit {main['terminated'].get('exitCode')}")
        if self.restarts:
            details.append(f"{self.restarts} restart(s)")
        detail = ", ".join(filter(None, details))
        return self.phase + (f" ({detail})" if detail else "")

    def refresh(self) -> None:
        spec = self.raw["spec"]
        self.container = spec["containers"][0]["name"]
        for container in spec["containers"]:
            for variable in container.get("env", []):
                if variable["name"] == workload.ROLE:
                    self.role, self.container = variable["value"], container["name"]
        # A sidecar's restart is no new attempt at the job's work.
        sidecars = {each["name"] for each in spec["containers"]} - {self.container}
        sidecars |= {each["name"] for each in spec.get("initContainers", []) if each.get("restartPolicy") == "Always"}
        restarts = sum(each.get("restartCount", 0) for name, each in self.statuses.items() if name not in sidecars)
        self.restarts = max(self.restarts, restarts)

    def place(self, index: Index, group: Group | None) -> None:
        """Works out which replica of its role it is."""
        metadata = self.raw["metadata"]
        keyed = metadata.get("annotations", {}) | metadata.get("labels", {})
        named = re.findall(r"-(\d+)$", self.name) if index.from_name else []
        own, copy = (
            next((int(text) for text in texts if text.isdecimal()), None)
            for texts in (
                [*(keyed.get(key, "") for key in index.keys), *named],
                [keyed.get(key, "") for key in index.copy_keys],
            )
        )
        self.index, self.numbered = own, self.role == WORKER or bool(group and group.indexes * group.copies > 1)
        if group and group.copies > 1:
            own = 0 if own is None and group.indexes == 1 else own
            if own is None or copy is None:
                self.index = None
            elif own < group.indexes:
                self.index = copy * group.indexes + own
            else:  # the role has grown, and this pod must not get the number of one in the next copy
                self.index = own * group.copies + copy
        elif group and own is not None:
            self.index = own - group.first_index
