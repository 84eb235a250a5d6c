"""The state of a trial's namespaces after some prefix of its timeline."""

import copy
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, MutableMapping
from typing import Any, Self

from conformance.judge.entries import (
    ActionBegan,
    ActionLanded,
    Changed,
    Entry,
    FaultHit,
    LogRead,
    Obstructed,
    Renamed,
    Reported,
    Sampled,
    Submitted,
)
from conformance.judge.progress import Progress
from conformance.judge.refusals import Refusal
from conformance.judge.removed import Removed
from conformance.judge.tally import Marks, Tally
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import groups, manifest, paths
from conformance.spec.actions import JobView
from conformance.spec.job import ALL, MAIN, TERMINAL, CounterName, SelectorName
from conformance.spec.model import Json
from conformance.spec.plan import Plan

_ROOT = "*"  # in place of a UID: what every object descends from


class Observed:
    def __init__(self, plan: Plan, started: float = 0) -> None:
        self.started = started
        self.now = 0.0
        self.objects: dict[str, Tracked] = {}
        self.uids: MutableMapping[str, str] = {}  # by the job's name in the case; a copy's is like `main#7`
        self.copy_of: dict[str, str] = {}  # the name in the case, by the UID of each copy of a job
        self.wrappers: dict[str, Json] = {}  # likewise, for a job that another controller made: `uid` and `ownPods`
        self.rejections: dict[str, Refusal] = {}
        self.patch_refusal: Refusal | None = None  # of the last update
        self.removed: dict[str, Removed] = {}  # by the job's name in the case, if it came from a user's file
        self.logs: dict[str, LogRead] = {}  # the last read of each pod
        self.reports: tuple[Reported, ...] = ()  # of the ranks, if they really train
        self.acted_at: tuple[float, ...] = ()  # when each action began that does more than wait
        self.faults: dict[int, bool] = {}  # by step: has it landed?
        self.groups: dict[str, groups.Groups] = {}  # at their current sizes
        self.renamed: dict[str, str] = {}  # the case's name for each cluster-wide object, by its name in this run
        self.obstacle: str | None = None  # why a pod can never run
        self.last_write = 0.0, ""  # when an object last changed, or the operator sent a write; and which
        self.sampled_at: float | None = None  # up to when the operator's writes are known
        self.adopts_strays = False
        self.aliases: dict[str, str] = {}  # `uids` the other way round
        # For each owner, its descendants, once for each change that could bear on them.
        self._changes: dict[str, list[str]] = {}
        self._tallies: dict[Hashable, Tally] = {}
        self._is_fork = False  # then it replaces an object that changes, so that its own forks can share the others
        self.follow(plan)

    def follow(self, plan: Plan) -> None:
        """Takes the plan, or a longer one that leaves the jobs so far as they are."""
        self.plan = plan
        self.copies = plan.copies  # how many there are to be, of each job that the case submits several times
        self.groups = {alias: plan.groups(alias) for alias in plan.case.jobs()} | self.groups
        self._applied_names = {(each["kind"], manifest.name_of(each)) for each in (*plan.applied, *plan.users_objects)}

    def fork(self) -> Self:
        """A copy to which entries can be applied without changing this one."""
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict):
                setattr(other, name, dict(value))
        if not self._is_fork:
            other.objects, other._is_fork = {uid: copy.copy(each) for uid, each in self.objects.items()}, True
        other._changes = {uid: list(each) for uid, each in self._changes.items()}
        other._tallies = {key: each.fork() for key, each in self._tallies.items()}
        return other

    def about(self, uid: str) -> Self:
        """A view in which the name of a job with several copies means only this one."""
        other, alias = copy.copy(self), self.copy_of[uid]
        other.uids = ChainMap({alias: uid}, self.uids)
        other.copies = {name: number for name, number in self.copies.items() if name != alias}
        return other

    def tally(self, alias: str | None, key: Hashable, marks: Callable[[Tracked], Marks]) -> Tally:
        """Sorts what a job owns, or else every object.

        With a `key`, only what has changed since the last call with that key is looked at. The marks must then depend
        on nothing but the object, who owns it, and the steps taken; and with no `alias`, on what it owns.
        """
        root = _ROOT if alias is None else self.uids.get(alias, "")
        changes = self._changes.get(root, [])
        if self.adopts_strays and alias:
            key, changes = None, [each.uid for each in self.owned(alias)]
        tally = self._tallies.setdefault((root, key), Tally()) if key else Tally()
        tally.fresh = {}
        for uid in dict.fromkeys(changes[tally.taken :]):
            tally.put(uid, marks(self.objects[uid]))
        tally.taken = len(changes)
        return tally

    def apply(self, entry: Entry) -> None:
        self.now = entry.t
        if isinstance(entry, FaultHit | Renamed) or (isinstance(entry, Submitted) and entry.wrapper):
            self._tallies = {}
        match entry:
            case Changed():
                self._track(entry.object, entry.event == "DELETED")
                if entry.kind != "Event":
                    self.last_write = entry.t, f"a change to {entry.kind} {entry.object['metadata']['name']}"
            case Sampled():
                self.sampled_at, self.last_write = entry.t, max(self.last_write, (entry.wrote_at, entry.wrote))
            case LogRead():
                self.logs[entry.uid] = entry
            case Reported():
                self.reports += (entry,)
            case ActionBegan() if not self.plan.effects[entry.step].only_waits:
                self.acted_at += (entry.t,)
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
        if entry.job not in self.removed and (self.plan.template or self.plan.case.jobs().get(entry.job) is None):
            self.removed[entry.job] = Removed(self.plan, self.as_written(entry.manifests))
        if entry.uid:
            alias = f"{entry.job}#{entry.number}" if entry.number else entry.job
            self.uids[alias], self.aliases[entry.uid] = entry.uid, alias
            if entry.number:
                self.copy_of[entry.uid], self.groups[alias] = entry.job, self.groups[entry.job]
            self._note_change(entry.uid, to_family=True)
        elif refusal := Refusal.on(entry):
            self.rejections[entry.job] = refusal
        if entry.wrapper:
            self.wrappers[entry.job] = entry.wrapper

    def _landed(self, position: int, refusal: Refusal | None) -> None:
        effects = self.plan.effects[position]
        if not effects.submits:
            self._tallies = {}
        if effects.is_update:
            self.patch_refusal = refusal
        if effects.fault:
            self.faults.setdefault(position, False)
        if effects.job and effects.resizes and not refusal:
            self.groups[effects.job] = groups.resized(self.groups[effects.job], *effects.resizes)

    def _track(self, raw: Json, deleted: bool) -> None:
        metadata, dialect = raw["metadata"], self.plan.dialect
        known = self.objects.get(metadata["uid"])
        tracked = known or (Pod if raw["kind"] == "Pod" else Tracked)(raw, self.now, len(self.objects))
        self.objects[metadata["uid"]] = tracked = copy.copy(tracked) if self._is_fork else tracked
        tracked.raw, tracked.deleted = raw, deleted
        if tracked.removed_at is None and not tracked.present:
            tracked.removed_at = self.now
        # An Event belongs to what it is about.
        owners = [*metadata.get("ownerReferences", []), raw.get("involvedObject", {})]
        new = {owner["uid"] for owner in owners if "uid" in owner} - tracked.owners
        tracked.owners |= new
        self._note_change(tracked.uid, to_family=bool(new or not known))
        if isinstance(tracked, Pod):
            tracked.refresh()
            tracked.place(dialect.index, self.groups[MAIN].get(tracked.role))
        elif self.is_job(raw):
            tracked.past_states |= dialect.states_of(raw)
            times: dict[str, str] = {name: time for name in dialect.times if (time := dialect.time_of(raw, name))}
            tracked.first_times = times | tracked.first_times

    def _note_change(self, uid: str, to_family: bool) -> None:
        for each in dict.fromkeys([uid, *(self._changes.get(uid, ()) if to_family else ())]):
            ancestors = self._ancestors(each)
            for owner in ancestors:
                self._changes.setdefault(owner, []).append(each)
            self._changes.setdefault(_ROOT, []).extend(filter(self.objects.__contains__, (each, *ancestors)))

    def _ancestors(self, uid: str) -> list[str]:
        found = [uid]
        for each in found:
            if each in self.objects:
                found += sorted(self.objects[each].owners.difference(found))
        return found[1:]

    def jobs_of(self, item: Tracked) -> list[str]:
        """The names of the jobs that its owner chain reaches."""
        return [self.aliases[uid] for uid in self._ancestors(item.uid) if uid in self.aliases]

    def in_order(self, uids: Iterable[str]) -> list[Tracked]:
        return sorted((self.objects[uid] for uid in set(uids)), key=lambda each: each.number)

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
        return self.in_order(each for uid in family for each in self._changes.get(uid, ()))

    def applied(self) -> list[Tracked]:
        """What the case applied or wrapped a job in, or the user's file holds beside its job."""
        wrappers = [self.objects[uid] for uid in self._wrapper_uids() if uid in self.objects]
        return wrappers + (list(filter(self._is_applied, self.objects.values())) if self._applied_names else [])

    def _is_applied(self, item: Tracked) -> bool:
        return item.uid not in self.aliases and (item.kind, self.as_written(item.name)) in self._applied_names

    def _wrapper_uids(self) -> set[str]:
        """The UIDs of wrappers, which are known even if their kind is not watched."""
        return {each["uid"] for each in self.wrappers.values()}

    def _serves_a_wrapper(self, item: Tracked) -> bool:
        labels = item.raw["metadata"].get("labels", {}).items()
        return any(each["ownPods"] and each["ownPods"].items() <= labels for each in self.wrappers.values())

    def strays(self, alias: str) -> list[Tracked]:
        """Pods and objects that were plainly made for the job, and yet whose owner chain reaches no job."""
        job = self.job(f"{alias}#1" if alias in self.copies else alias)
        loose = self.in_order(self.tally(None, "loose", self._if_loose)["loose"]) if job else []
        return [each for each in loose if job and _is_made_for(each, job)]

    def _if_loose(self, item: Tracked) -> Marks:
        chain = [item.uid, *self._ancestors(item.uid)]
        if any(uid in self.aliases for uid in chain) or item.kind == "Event" or self.is_job(item.raw):
            return
        seen = (self.objects[uid] for uid in chain if uid in self.objects)
        is_ours = any(self._is_applied(each) or self._serves_a_wrapper(each) for each in seen)
        if not is_ours and self._wrapper_uids().isdisjoint(chain):
            yield "loose", item.uid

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

    def as_pod(self, alias: str, selector: str, item: Tracked) -> Pod | None:
        """Returns an object of the job, if it is one of the pods that the selector names."""
        roles = self.groups[alias]
        chosen, index = groups.select(roles, selector)
        if not (isinstance(item, Pod) and (selector == ALL or any(each.key == item.role for each in chosen))):
            return None
        if len(self.groups) > 1:  # which job it is of was not known when it came
            item.place(self.plan.dialect.index, roles.get(item.role))
        return item if index in (None, item.index or 0) else None

    def pods(self, alias: str, selector: str = ALL) -> list[Pod]:
        return [pod for each in self.owned(alias) if (pod := self.as_pod(alias, selector, each))]

    def is_meant(self, alias: str, selector: str, pod: Pod) -> bool:
        """Does a condition speak of it? `all` leaves out a preparatory role once its work is done."""
        group = self.groups[alias].get(pod.role)
        return not (selector == ALL and group and group.preparatory and pod.phase == "Succeeded")

    def meant_by(self, alias: str, selector: str) -> list[Pod]:
        return [pod for pod in self.pods(alias, selector) if self.is_meant(alias, selector, pod)]

    def progress(self, alias: str) -> Progress:
        pods = {pod.uid for pod in self.pods(alias)}
        return Progress(each for each in self.reports if each.uid in pods)

    def view(self, alias: str) -> JobView:
        """A copy of the job and its objects that a user's code may change freely."""
        job, owned = self.job(alias), [each for each in self.owned(alias) if not each.deleted]
        pods, others = ([each.raw for each in owned if isinstance(each, Pod) is wanted] for wanted in (True, False))
        return copy.deepcopy(JobView(job.raw if job and not job.deleted else None, self.states(alias), pods, others))

    def selector(self, alias: str, job: Tracked, name: SelectorName) -> dict[str, str]:
        return groups.selector(self.groups[alias], self.plan.dialect, name, job.name)

    def replica_of(self, alias: str, pod: Pod) -> int | str | None:
        """What tells the pod's replica from the others of its role; None if the role has no such replica."""
        group = self.groups[alias].get(pod.role)
        if not group or (pod.index or 0) >= max(group.indexes * group.copies, 1):
            return None
        return pod.uid if pod.index is None else pod.index

    def are_enough(self, alias: str, selector: str, replicas: Callable[[str], int]) -> bool:
        """Given how many different replicas of a role were found, is none of a role that is named missing?"""
        chosen, index = groups.select(self.groups[alias], selector)
        wanted = (each for each in chosen if index is None and not (each.preparatory and selector == ALL))
        return all(replicas(each.key) >= each.replicas for each in wanted)

    def covers(self, alias: str, selector: str, pods: list[Pod]) -> bool:
        """Is there one of `pods` for every replica that the selector names?"""

        def replicas(role: str) -> int:
            return len({self.replica_of(alias, pod) for pod in pods if pod.role == role} - {None})

        return bool(pods) and self.are_enough(alias, selector, replicas)


def _is_made_for(item: Tracked, job: Tracked) -> bool:
    metadata = item.raw["metadata"]
    if metadata.get("namespace") != job.raw["metadata"].get("namespace"):
        return False
    is_named = item.name == job.name or item.name.startswith(f"{job.name}-")
    return isinstance(item, Pod) or is_named or job.name in metadata.get("labels", {}).values()
