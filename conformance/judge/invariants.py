"""Rules that hold for every job, whatever its case is about."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.results import INVARIANT_PREFIX, Level
from conformance.judge.timeline import Entry
from conformance.spec import workload
from conformance.spec.conditions import TERMINAL

# On 839 timelines of training-operator v1.9.4 and the Job controller, the most was 3 writes and no needless pod.
IDLE_WRITES = 20
NEEDLESS_PODS = 5

_JOB_DOCS = "https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md"
_KUBEFLOW_TYPES = "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go"


@dataclass(frozen=True)
class Invariant:
    name: str
    title: str
    level: Level
    basis: str

    @property
    def id(self) -> str:
        return INVARIANT_PREFIX + self.name


FINAL = Invariant("terminal-state-is-final", "A job that has ended stays in that state", "core", _JOB_DOCS)
ONE_END = Invariant("never-both-succeeded-and-failed", "No job is both Succeeded and Failed", "core", _JOB_DOCS)
TIMED = Invariant("finished-job-has-completion-time", "A finished job says when it ended", "core", _KUBEFLOW_TYPES)
NO_LATE_POD = Invariant("no-new-pod-after-the-end", "No pod is created after the job has ended", "core", _JOB_DOCS)
ONE_POD = Invariant("one-live-pod-per-replica", "No replica has two live pods at once", "extended", _JOB_DOCS)
NO_LOOP = Invariant(
    "no-hot-loop",
    "The operator does not loop on writing a job, or on creating and deleting its pods",
    "extended",
    "https://github.com/kubeflow/trainer/issues/1709",
)
INVARIANTS = {each.id: each for each in (FINAL, ONE_END, TIMED, NO_LATE_POD, ONE_POD, NO_LOOP)}


class Invariants:
    def __init__(self, observed: Observed) -> None:
        self._observed = observed
        self._broken: dict[str, str] = {}
        self._exercised: set[str] = set()
        self._ends: dict[str, tuple[float, frozenset[str]]] = {}  # by job UID: when it first ended, and how
        self._idle_writes: dict[str, int] = defaultdict(int)
        self._actions = 0
        self._blind = False

    def observe(self, entry: Entry) -> None:
        self._blind |= entry["type"] == "gap"
        if self._blind:
            return
        if entry["type"] == "action":
            self._actions += 1
            self._idle_writes.clear()
        if entry["type"] == "object":
            tracked = self._observed.objects[entry["object"]["metadata"]["uid"]]
            if self._observed.is_job(tracked.raw):
                self._job_changed(tracked)
            else:
                self._idle_writes.clear()
            if isinstance(tracked, Pod):
                for alias in self._observed.uids:
                    self._pods_changed(alias)

    def _check(self, invariant: Invariant, broken: object, what: str) -> None:
        self._exercised.add(invariant.id)
        if broken:
            self._broken.setdefault(invariant.id, f"at {self._observed.now:.1f}s {what}")

    def _job_changed(self, job: Tracked) -> None:
        ended = self._observed.plan.dialect.states_of(job.raw) & TERMINAL
        if ended:
            self._ends.setdefault(job.uid, (self._observed.now, ended))
            self._check(ONE_END, ended == TERMINAL, "the job was both Succeeded and Failed")
        if job.uid in self._ends:
            first = self._ends[job.uid][1]
            self._check(FINAL, not first <= ended, f"the job was no longer {' and '.join(sorted(first))}")
        self._idle_writes[job.uid] += 1
        looping = self._idle_writes[job.uid] > IDLE_WRITES
        self._check(NO_LOOP, looping, f"the job had been written {IDLE_WRITES} times while nothing else changed")

    def _pods_changed(self, alias: str) -> None:
        replicas: dict[str, list[Pod]] = defaultdict(list)
        for pod in self._observed.pods(alias):
            group = self._observed.groups[alias].get(pod.role)
            if group and (pod.index is not None or group.replicas == 1):
                replicas[pod.label].append(pod)
        for label, pods in replicas.items():
            live = [pod.name for pod in pods if pod.live]
            self._check(ONE_POD, len(live) > 1, f"{label} had the live pods {' and '.join(live)}")
            # Replacing a pod whose script ended it, or once for each action, is no loop.
            needless = sum(not pod.present and pod.env.get(workload.SCRIPT) == "wait" for pod in pods)
            looping = needless >= NEEDLESS_PODS + self._actions
            self._check(NO_LOOP, looping, f"{label} had been created and deleted {needless} times")

    def conclude(self) -> tuple[dict[str, str], list[str]]:
        """The invariants that were broken, with how; and all that could have been."""
        observed, dialect = self._observed, self._observed.plan.dialect
        settling = observed.plan.timing.reordering
        for alias, uid in () if self._blind else observed.uids.items():
            if uid not in self._ends:
                continue
            job, (ended_at, how) = observed.objects[uid], self._ends[uid]
            completed = dialect.time_of(job.raw, "completionTime")
            settled = observed.now - ended_at >= settling
            if "completionTime" in dialect.times and (completed or (settled and not job.deleted)):
                self._check(TIMED, not completed, f"the job was {min(how)} and had no completion time")
            if settled:
                late = [pod.label for pod in observed.pods(alias) if _is_late(pod, ended_at, completed, settling)]
                self._check(NO_LATE_POD, late, f"{', '.join(late)} had been created after the job was {min(how)}")
        return self._broken, sorted(self._exercised)


def _is_late(pod: Pod, ended_at: float, completed: str | None, settling: float) -> bool:
    if pod.first_seen - ended_at < settling:
        return False
    created = datetime.fromisoformat(pod.raw["metadata"]["creationTimestamp"])
    return completed is None or created > datetime.fromisoformat(completed)
