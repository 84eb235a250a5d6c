"""A job ends once, says when, and starts nothing afterwards."""

from datetime import datetime

from conformance.judge.invariants.rule import JOB_DOCS, KUBEFLOW_TYPES, Checker, Findings, Invariant
from conformance.judge.observed import Observed, Pod, Tracked
from conformance.spec.conditions import TERMINAL

FINAL = Invariant("terminal-state-is-final", "A job that has ended stays in that state", "core", JOB_DOCS)
ONE_END = Invariant("never-both-succeeded-and-failed", "No job is both Succeeded and Failed", "core", JOB_DOCS)
TIMED = Invariant("finished-job-has-completion-time", "A finished job says when it ended", "core", KUBEFLOW_TYPES)
NO_LATE_POD = Invariant("no-new-pod-after-the-end", "No pod is created after the job has ended", "core", JOB_DOCS)


class Ending(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._ends: dict[str, tuple[float, frozenset[str]]] = {}  # by job UID: when it first ended, and how

    def job_changed(self, job: Tracked) -> None:
        ended = self.dialect.states_of(job.raw) & TERMINAL
        if ended:
            self._ends.setdefault(job.uid, (self.observed.now, ended))
            self.check(ONE_END, ended == TERMINAL, "the job was both Succeeded and Failed")
        if job.uid in self._ends:
            first = self._ends[job.uid][1]
            self.check(FINAL, not first <= ended, f"the job was no longer {' and '.join(sorted(first))}")

    def conclude(self) -> None:
        observed, settling = self.observed, self.observed.plan.timing.reordering
        for alias, uid in observed.uids.items():
            if uid not in self._ends:
                continue
            job, (ended_at, how) = observed.objects[uid], self._ends[uid]
            completed = self.dialect.time_of(job.raw, "completionTime")
            settled = observed.now - ended_at >= settling
            is_due = settled and not job.deleted and self.dialect.states_of(job.raw) & TERMINAL
            if "completionTime" in self.dialect.times and (completed or is_due):
                self.check(TIMED, not completed, f"the job was {min(how)} and had no completion time")
            if settled:
                late = [pod.label for pod in observed.pods(alias) if _is_late(pod, ended_at, completed, settling)]
                self.check(NO_LATE_POD, late, f"{', '.join(late)} had been created after the job was {min(how)}")


def _is_late(pod: Pod, ended_at: float, completed: str | None, settling: float) -> bool:
    if pod.first_seen - ended_at < settling:
        return False
    created = datetime.fromisoformat(pod.raw["metadata"]["creationTimestamp"])
    return completed is None or created > datetime.fromisoformat(completed)
