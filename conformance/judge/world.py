"""The state of a trial's namespaces after some prefix of its timeline."""

import re
from dataclasses import dataclass, field

from conformance.judge.timeline import Entry
from conformance.spec import workload
from conformance.spec.conditions import TERMINAL, split_pods
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.plan import Plan


@dataclass
class Tracked:
    """One object, by UID: its last version, kept after deletion."""

    raw: Json
    first_seen: float
    deleted: bool = False
    owners: set[str] = field(default_factory=set)  # every owner that it ever had, so that orphans can be found
    past_states: set[str] = field(default_factory=set)

    @property
    def uid(self) -> str:
        return str(self.raw["metadata"]["uid"])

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

    @property
    def label(self) -> str:
        return f"worker-{self.index}" if self.role == "worker" and self.index is not None else self.role or self.name

    @property
    def status(self) -> Json:
        return self.raw.get("status") or {}

    @property
    def phase(self) -> str:
        return str(self.status.get("phase", "Pending"))

    @property
    def live(self) -> bool:
        return self.present and self.phase not in TERMINAL

    @property
    def statuses(self) -> dict[str, Json]:
        found = self.status.get("initContainerStatuses", []) + self.status.get("containerStatuses", [])
        return {each["name"]: each for each in found}

    @property
    def env(self) -> dict[str, str]:
        main = next(each for each in self.raw["spec"]["containers"] if each["name"] == self.container)
        return {each["name"]: each.get("value", "").replace("$$", "$") for each in main.get("env", [])}

    @property
    def summary(self) -> str:
        """Such as `Failed (Evicted, exit 137)`."""
        main = self.statuses.get(self.container, {}).get("state", {})
        details = [self.status.get("reason"), main.get("waiting", {}).get("reason")]
        if "terminated" in main:
            details.append(f"exit {main['terminated'].get('exitCode')}")
        if self.restarts:
            details.append(f"{self.restarts} restart(s)")
        detail = ", ".join(filter(None, details))
        return self.phase + (f" ({detail})" if detail else "")

    def identify(self, dialect: Dialect) -> None:
        containers, metadata = self.raw["spec"]["containers"], self.raw["metadata"]
        self.container = containers[0]["name"]
        for container in containers:
            for variable in container.get("env", []):
                if variable["name"] == workload.ROLE:
                    self.role, self.container = variable["value"], container["name"]
        keyed = metadata.get("annotations", {}) | metadata.get("labels", {})
        candidates = [keyed.get(key, "") for key in dialect.index.keys]
        if dialect.index.from_name:
            candidates += re.findall(r"-(\d+)$", self.name)
        self.index = next((int(text) for text in candidates if text.isdecimal()), None)


class World:
    def __init__(self, plan: Plan, started: float = 0) -> None:
        self.plan = plan
        self.started = started
        self.now = 0.0
        self.objects: dict[str, Tracked] = {}
        self.uids: dict[str, str] = {}  # by the job's name in the case
        self.rejections: dict[str, str] = {}
        self.patch_rejected = False
        self.logs: dict[str, Entry] = {}  # the last read of each pod
        self.faults: dict[int, bool] = {}  # by step: has it landed?
        self.replicas: dict[str, dict[str, int]] = {
            alias: {name: 1 if role.replicas is None else role.replicas for name, role in plan.roles(alias).items()}
            for alias in plan.case.jobs()
        }

    def apply(self, entry: Entry) -> None:
        self.now = entry["t"]
        match entry["type"]:
            case "object":
                self._track(entry["object"], entry["event"] == "DELETED")
            case "log":
                self.logs[entry["uid"]] = entry
            case "submitted" if "uid" in entry:
                self.uids[entry["job"]] = entry["uid"]
            case "submitted":
                self.rejections[entry["job"]] = entry["rejected"]
            case "fault":
                self.faults[entry["step"]] = True
            case "landed":
                step = self.plan.steps[entry["step"]]
                if step.updates:
                    self.patch_rejected = "rejected" in entry
                if step.fault:
                    self.faults.setdefault(entry["step"], False)
                if step.scale and "rejected" not in entry:
                    self.replicas[step.scale.of][step.scale.role] = step.scale.replicas

    def _track(self, raw: Json, deleted: bool) -> None:
        metadata, dialect = raw["metadata"], self.plan.dialect
        tracked = self.objects.get(metadata["uid"]) or (Pod if raw["kind"] == "Pod" else Tracked)(raw, self.now)
        self.objects[metadata["uid"]] = tracked
        tracked.raw, tracked.deleted = raw, deleted
        tracked.owners.update(owner["uid"] for owner in metadata.get("ownerReferences", []))
        if isinstance(tracked, Pod):
            tracked.identify(dialect)
            tracked.restarts = max(tracked.restarts, sum(s.get("restartCount", 0) for s in tracked.statuses.values()))
        elif self.is_job(raw):
            tracked.past_states |= dialect.states_of(raw)

    def is_job(self, raw: Json) -> bool:
        return (raw["apiVersion"], raw["kind"]) == (self.plan.dialect.api_version, self.plan.dialect.kind)

    def job(self, alias: str) -> Tracked | None:
        return self.objects.get(self.uids.get(alias, ""))

    def states(self, alias: str) -> frozenset[str]:
        if alias in self.rejections:
            return frozenset({"Rejected"})
        if (job := self.job(alias)) is None:
            return frozenset()
        if job.deleted:
            return frozenset({"Deleted"})
        reported = self.plan.dialect.states_of(job.raw)
        return reported | {"Finished" if reported & TERMINAL else "Unfinished"}

    def owned(self, alias: str) -> list[Tracked]:
        """All whose owner chain reaches the job, deleted or not, oldest first."""
        family = {self.uids.get(alias, "")}
        while more := {uid for uid, each in self.objects.items() if each.owners & family} - family:
            family |= more
        return [each for each in self.objects.values() if each.owners & family]

    def pods(self, alias: str, selector: str = "all") -> list[Pod]:
        role, index = split_pods(selector)
        return [
            each
            for each in self.owned(alias)
            if isinstance(each, Pod) and role in ("all", each.role) and index in (None, each.index or 0)
        ]

    def covers(self, alias: str, selector: str, pods: list[Pod]) -> bool:
        """Is there one of `pods` for every replica that the selector names?"""
        role, index = split_pods(selector)
        if index is not None:
            return bool(pods)
        for name, count in self.replicas[alias].items():
            mine = [pod for pod in pods if pod.role == name and (pod.index or 0) < max(count, 1)]
            found = {pod.uid if pod.index is None else pod.index for pod in mine}
            if role in ("all", name) and len(found) < count:
                return False
        return bool(pods)
