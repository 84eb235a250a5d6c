"""A job ends once, says when, and starts nothing afterwards."""

import math
from datetime import datetime
from typing import NamedTuple

from conformance.judge.entries import Entry, Gap
from conformance.judge.invariants.rule import JOB_DOCS, KUBEFLOW_TYPES, Checker, Findings, Invariant
from conformance.judge.observed import Observed
from conformance.judge.tracked import Pod, Tracked
from conformance.spec.conditions.claim import some
from conformance.spec.job import TERMINAL

FINAL = Invariant("terminal-state-is-final", "A job that has ended stays in that state", "core", JOB_DOCS)
ONE_END = Invariant("never-both-succeeded-and-failed", "No job is both Succeeded and Failed", "core", JOB_DOCS)
TIMED = Invariant("finished-job-has-completion-time", "A finished job says when it ended", "core", KUBEFLOW_TYPES)
NO_LATE_POD = Invariant("no-new-pod-after-the-end", "No pod is created after the job has ended", "core", JOB_DOCS)


class _End(NamedTuple):
    at: float
    states: frozenset[str]
    words: str  # such as `Failed (BackoffLimitExceeded)`


class Ending(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        # Each is by the UID of a job.
        self._ends: dict[str, _End] = {}  # its first end
        self._undone: dict[str, float] = {}  # when that end stopped being reported
        self._lost: dict[str, tuple[float, str]] = {}  # when it first lost a child that makes pods, and of what kind

    def note(self, entry: Entry) -> None:
        if isinstance(entry, Gap):
            self._check_finality()

    def job_changed(self, job: Tracked) -> None:
        ended = self.dialect.states_of(job.raw) & TERMINAL
        if ended:
            end = self._ends.setdefault(job.uid, _End(self.observed.now, ended, self._with_reasons(job, ended)))
            self.check(ONE_END, ended == TERMINAL, "the job was both Succeeded and Failed", f"first {end.words}")
        is_leaving = job.terminating and not self.dialect.states_of(job.raw)  # as with a phase of Terminating
        if job.uid in self._ends and not (is_leaving or self._ends[job.uid].states <= ended):
            self._undone.setdefault(job.uid, self.observed.now)

    def child_changed(self, child: Tracked) -> None:
        if not child.present and any(each.is_kind_of(child.raw) for each in self.dialect.owners):
            for owner in child.owners:
                self._lost.setdefault(owner, (self.observed.now, child.kind))

    def _with_reasons(self, job: Tracked, states: frozenset[str]) -> str:
        reasons = {state: self.condition_for(job, state).get("reason") for state in sorted(states)}
        return " and ".join(f"{state} ({reason})" if reason else state for state, reason in reasons.items())

    def _circumstance(self, uid: str, at: float) -> str:
        """An operator that reads the end off a child forgets it with that child. Its watch may be the slower one."""
        lost_at, kind = self._lost.get(uid, (math.inf, ""))
        return f", once its {kind} had gone" if lost_at <= at + self.observed.plan.timing.reordering else ""

    def _check_finality(self) -> None:
        for uid, end in self._ends.items():
            at, what = self._undone.get(uid), f"the job was no longer {' and '.join(sorted(end.states))}"
            self.check(FINAL, at is not None, what, f"{end.words} undone{self._circumstance(uid, at or 0)}", at)

    def conclude(self) -> None:
        self._check_finality()
        observed, settling = self.observed, self.observed.plan.timing.reordering
        for alias, uid in observed.uids.items():
            if uid not in self._ends:
                continue
            job, end = observed.objects[uid], self._ends[uid]
            completed = self.dialect.time_of(job.raw, "completionTime")
            settled = observed.now - end.at >= settling
            is_due = settled and not job.deleted and self.dialect.states_of(job.raw) & TERMINAL
            if "completionTime" in self.dialect.times and (completed or is_due):
                self.check(TIMED, not completed, f"the job was {min(end.states)} and had no completion time", end.words)
            if settled:
                late = [pod for pod in observed.pods(alias) if _is_late(pod, end.at, completed, settling)]
                what = f"{some([pod.label for pod in late])} had been created after the job was {min(end.states)}"
                first = min((pod.first_seen for pod in late), default=0)
                self.check(NO_LATE_POD, late, what, f"a pod after {end.words}{self._circumstance(uid, first)}")


def _is_late(pod: Pod, ended_at: float, completed: str | None, settling: float) -> bool:
    if pod.first_seen - ended_at < settling:
        return False
    created = datetime.fromisoformat(pod.raw["metadata"]["creationTimestamp"])
    return completed is None or created > datetime.fromisoformat(completed)
