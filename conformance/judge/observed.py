"""The state of a trial's namespaces after some prefix of its timeline."""

import copy
from typing import Any, Self

from conformance.judge.entries import ActionLanded, Changed, Entry, FaultHit, LogRead, Obstructed, Renamed, Submitted
from conformance.judge.refusals import Refusal
from conformance.judge.removed import Removed
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import groups, manifest, paths
from conformance.spec.actions import JobView
from conformance.spec.job import ALL, MAIN, TERMINAL, CounterName, SelectorName
from conformance.spec.model import Json
from conformance.spec.plan import Plan


class Observed:
    def __init__(self, plan: Plan, started: float = 0) -> None:
        self.plan = plan
        self.started = started
        self.now = 0.0
        self.objects: dict[str, Tracked] = {}
        self.uids: dict[str, str] = {}  # by the job's name in the case
        self.wrappers: dict[str, Json] = {}  # likewise, for a job that another controller made: `uid` and `ownPods`
        self.rejections: dict[str, Refusal] = {}
        self.patch_refusal: Refusal | None = None  # of the last update
        self.removed: dict[str, Removed] = {}  # by the job's name in the case, if it came from a user's file
        self.logs: dict[str, LogRead] = {}  # the last read of each pod
        self.faults: dict[int, bool] = {}  # by step: has it landed?
        self.groups = {alias: plan.groups(alias) for alias in plan.case.jobs()}  # at their current sizes
        self.renamed: dict[str, str] = {}  # the case's name for each cluster-wide object, by its name in this run
        self.obstacle: str | None = None  # why a pod can never run
        self.adopts_strays = False

    def fork(self) -> Self:
        """A copy to which entries can be applied without changing this one."""
        other = copy.copy(self)
        other.objects = {uid: copy.copy(each) for uid, each in self.objects.items()}
        for name in ("uids", "wrappers", "rejections", "removed", "logs", "faults", "groups", "renamed"):
            setattr(other, name, dict(getattr(self, name)))
        return other

    def apply(self, entry: Entry) -> None:
        self.now = entry.t
        match entry:
            case Changed():
                self._track(entry.object, entry.event == "DELETED")
            case LogRead():
                self.logs[entry.uid] = entry
            case Submitted():
                self._submitted(entry)
            case FaultHit():
                self.faults[entry.step] = True
            case Renamed():
                self.renamed |= entry.names
            case Obstructed():
                self.obstacle = entry.reason
            case ActionLanded():
                self._landed(entry.step, Refusal.on(entry))

    def _submitted(self, entry: Submitted) -> None:
        if self.plan.template or self.plan.case.jobs().get(entry.job) is None:
            self.removed[entry.job] = Removed(self.plan, self.as_written(entry.manifests))
        if entry.uid:
            self.uids[entry.job] = entry.uid
        elif refusal := Refusal.on(entry):
            self.rejections[entry.job] = refusal
        if entry.wrapper:
            self.wrappers[entry.job] = entry.wrapper

    def _landed(self, position: int, refusal: Refusal | None) -> None:
        effects = self.plan.effects[position]
        if effects.is_update:
            self.patch_refusal = refusal
        if effects.fault:
            self.faults.setdefault(position, False)
        if effects.job and effects.resizes and not refusal:
            self.groups[effects.job] = groups.resized(self.groups[effects.job], *effects.resizes)

    def _track(self, raw: Json, deleted: bool) -> None:
        metadata, dialect = raw["metadata"], self.plan.dialect
        tracked = self.objects.get(metadata["uid"]) or (Pod if raw["kind"] == "Pod" else Tracked)(raw, self.now)
        self.objects[metadata["uid"]] = tracked
        tracked.raw, tracked.deleted = raw, deleted
        if tracked.removed_at is None and not tracked.present:
            tracked.removed_at = self.now
        # An Event belongs to what it is about.
        owners = [*metadata.get("ownerReferences", []), raw.get("involvedObject", {})]
        tracked.owners |= {owner["uid"] for owner in owners if "uid" in owner}
        if isinstance(tracked, Pod):
            tracked.refresh()
            tracked.place(dialect.index, self.groups[MAIN].get(tracked.role))
        elif self.is_job(raw):
            tracked.past_states |= dialect.states_of(raw)
            times: dict[str, str] = {name: time for name in dialect.times if (time := dialect.time_of(raw, name))}
            tracked.first_times = times | tracked.first_times

    def is_job(self, raw: Json) -> bool:
        return self.plan.dialect.is_kind_of(raw)

    def all_pods(self) -> list[Pod]:
        return [each for each in self.objects.values() if isinstance(each, Pod)]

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
        """The objects whose owner chain reaches the job, deleted or not, oldest first."""
        found = self._descendants({self.uids.get(alias, "")})
        return found + self.strays(alias) if self.adopts_strays else found

    def _descendants(self, family: set[str]) -> list[Tracked]:
        while more := {uid for uid, each in self.objects.items() if each.owners & family} - family:
            family = family | more
        return [each for each in self.objects.values() if each.owners & family]

    def applied(self) -> list[Tracked]:
        """What the case applied or wrapped a job in, or the user's file holds beside its job."""
        named = {(each["kind"], manifest.name_of(each)) for each in (*self.plan.applied, *self.plan.users_objects)}
        found = (each for each in self.objects.values() if each.uid not in self.uids.values())
        wrappers = [self.objects[uid] for uid in self._wrapper_uids() if uid in self.objects]
        return wrappers + (
            [each for each in found if (each.kind, self.as_written(each.name)) in named] if named else []
        )

    def _wrapper_uids(self) -> set[str]:
        """The UIDs of wrappers, which are known even if their kind is not watched."""
        return {each["uid"] for each in self.wrappers.values()}

    def _serves_a_wrapper(self, item: Tracked) -> bool:
        labels = item.raw["metadata"].get("labels", {}).items()
        return any(each["ownPods"] and each["ownPods"].items() <= labels for each in self.wrappers.values())

    def strays(self, alias: str) -> list[Tracked]:
        """Pods and objects that were plainly made for the job, and yet whose owner chain reaches no job."""
        if (job := self.job(alias)) is None:
            return []
        roots = {*self.uids.values(), *self._wrapper_uids(), *(each.uid for each in self.applied())}
        roots |= {each.uid for each in self.objects.values() if self._serves_a_wrapper(each)}
        known = roots | {each.uid for each in self._descendants(roots)}
        return [
            each
            for each in self.objects.values()
            if each.uid not in known and each.kind != "Event" and not self.is_job(each.raw) and _is_made_for(each, job)
        ]

    def of_kind(self, alias: str, kind: str, name: str | None = None, applied: bool = True) -> list[Tracked]:
        """The existing objects of a kind that belong to the job or the case. With a name, the owner is ignored."""
        if name:
            found = [each for each in self.objects.values() if self.as_written(each.name) == name]
        else:
            ours = self.applied() if applied else []
            roots = {each.uid for each in ours} | (self._wrapper_uids() if applied else set())
            found = [*self.owned(alias), *ours, *self._descendants(roots)]
        return list({each.uid: each for each in found if each.present and each.kind == kind}.values())

    def counter(self, alias: str, role: str, name: CounterName) -> int:
        job, ([group], _) = self.job(alias), groups.select(self.groups[alias], role)
        return (job and paths.read(job.raw, group.fill(group.layout.counters[name]))) or 0

    def as_written(self, data: Any) -> Any:
        """A copy of the data in which cluster-wide objects have the names that the case gave them."""
        if not self.renamed or not isinstance(data, dict | list | str):
            return data
        if isinstance(data, dict):
            return {key: self.as_written(value) for key, value in data.items()}
        return [self.as_written(item) for item in data] if isinstance(data, list) else self.renamed.get(data, data)

    def pods(self, alias: str, selector: str = ALL) -> list[Pod]:
        roles = self.groups[alias]
        chosen, index = groups.select(roles, selector)
        keys = {each.key for each in chosen}
        pods = [each for each in self.owned(alias) if isinstance(each, Pod) and (selector == ALL or each.role in keys)]
        for pod in pods if len(self.groups) > 1 else ():  # which job it is of was not known when it came
            pod.place(self.plan.dialect.index, roles.get(pod.role))
        return [pod for pod in pods if index in (None, pod.index or 0)]

    def meant_by(self, alias: str, selector: str) -> list[Pod]:
        """The pods that a condition speaks of. `all` leaves out a preparatory role once its work is done."""
        done = {each.key for each in self.groups[alias].values() if each.preparatory and selector == ALL}
        return [pod for pod in self.pods(alias, selector) if not (pod.role in done and pod.phase == "Succeeded")]

    def view(self, alias: str) -> JobView:
        """A copy of the job and its objects that a user's code may change freely."""
        job, owned = self.job(alias), [each for each in self.owned(alias) if not each.deleted]
        pods, others = ([each.raw for each in owned if isinstance(each, Pod) is wanted] for wanted in (True, False))
        return copy.deepcopy(JobView(job.raw if job and not job.deleted else None, self.states(alias), pods, others))

    def selector(self, alias: str, job: Tracked, name: SelectorName) -> dict[str, str]:
        return groups.selector(self.groups[alias], self.plan.dialect, name, job.name)

    def covers(self, alias: str, selector: str, pods: list[Pod]) -> bool:
        """Is there one of `pods` for every replica that the selector names?"""
        chosen, index = groups.select(self.groups[alias], selector)
        for group in chosen if index is None else ():
            mine = [
                pod for pod in pods if pod.role == group.key and (pod.index or 0) < max(group.indexes * group.copies, 1)
            ]
            found = {pod.uid if pod.index is None else pod.index for pod in mine}
            if len(found) < group.replicas and not (group.preparatory and selector == ALL):
                return False
        return bool(pods)


def _is_made_for(item: Tracked, job: Tracked) -> bool:
    metadata = item.raw["metadata"]
    if metadata.get("namespace") != job.raw["metadata"].get("namespace"):
        return False
    is_named = item.name == job.name or item.name.startswith(f"{job.name}-")
    return isinstance(item, Pod) or is_named or job.name in metadata.get("labels", {}).values()
