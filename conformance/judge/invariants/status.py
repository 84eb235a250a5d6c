"""A status agrees with itself and with its own past. Only the job's watch is read, so order is certain."""

from collections import Counter
from datetime import datetime

from conformance.judge.invariants.rule import KUBEFLOW_TYPES, Checker, Findings, Invariant
from conformance.judge.observed import Observed
from conformance.judge.tracked import Tracked
from conformance.spec import paths
from conformance.spec.job import TERMINAL
from conformance.spec.model import Json

CONVENTIONAL_STATUS = "conventional-status"

ONLY_RUNNING = Invariant(
    "running-excludes-other-states",
    "A job that says Running has not ended, and is neither Suspended nor Restarting",
    "core",
    f"{KUBEFLOW_TYPES}#L137",
    CONVENTIONAL_STATUS,
)
SOUND_CONDITIONS = Invariant(
    "conditions-are-well-formed",
    "A job has one condition of each type, with a transition time that moves only with its status",
    "extended",
    f"{KUBEFLOW_TYPES}#L124",
    CONVENTIONAL_STATUS,
)
STEADY_TIMES = Invariant(
    "times-are-steady",
    "Only suspension moves a job's start time, and its completion time comes with its end and not before its start",
    "core",
    f"{KUBEFLOW_TYPES}#L55",
    CONVENTIONAL_STATUS,
)


class Status(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._conditions: dict[str, dict[str, Json]] = {}  # by job UID and type, as they last were
        roles = (each.role for groups in observed.groups.values() for each in groups.values())
        self._retries = any(role is None or role.restart_policy != "Never" for role in roles)

    def job_changed(self, job: Tracked) -> None:
        states = self.dialect.states_of(job.raw)
        if "Running" in job.past_states:
            others = " and ".join(sorted(states - {"Running"}))
            what = f"the job was Running and {others}"
            self.check(ONLY_RUNNING, "Running" in states and others, what, self._states_in_order(job))
        self._check_conditions(job)
        self._check_times(job, ended=bool(states & TERMINAL))

    def _states_in_order(self, job: Tracked) -> str:
        """As its conditions list them, which tells a state that was set again from one that was never cleared."""
        listed = paths.read(job.raw, self.dialect.conditions) or []
        states = {state: self.condition_for(job, state) for state in sorted(self.dialect.states_of(job.raw))}
        in_order = sorted(states, key=lambda state: listed.index(states[state]) if states[state] in listed else -1)
        return ", then ".join(in_order) or "in no state"

    def _check_conditions(self, job: Tracked) -> None:
        typed = [each for each in paths.read(job.raw, self.dialect.conditions) or [] if paths.read(each, "type")]
        before = self._conditions.get(job.uid, {})
        self._conditions[job.uid] = {each["type"]: each for each in typed}
        for name, times in Counter(each["type"] for each in typed).items():
            self.check(
                SOUND_CONDITIONS, times > 1, f"the job had {times} conditions of type {name}", f"{name} repeated"
            )
        for new in typed:
            name, old = new["type"], before.get(new["type"], {})
            what = f"{name} had no lastTransitionTime"
            self.check(SOUND_CONDITIONS, not new.get("lastTransitionTime"), what, f"{name} with no time")
            # A pod's failure can turn a condition off and on again between two writes.
            if old.get("status") == new.get("status") and not self._may_have_flickered(job):
                moved = old.get("lastTransitionTime") != new.get("lastTransitionTime")
                what = f"the lastTransitionTime of {name} moved, and its status did not"
                self.check(SOUND_CONDITIONS, moved, what, f"time of {name} moved: {self._states_in_order(job)}")

    def _may_have_flickered(self, job: Tracked) -> bool:
        return self._retries or bool(self.observed.faults) or not job.past_states.isdisjoint({"Restarting", "Failed"})

    def _check_times(self, job: Tracked, ended: bool) -> None:
        started, completed = (self.dialect.time_of(job.raw, name) for name in ("startTime", "completionTime"))
        if (first := job.first_times.get("startTime")) and "Suspended" not in job.past_states:
            what = f"the start time went from {first} to {started or 'none'}"
            self.check(STEADY_TIMES, started != first, what, f"start time {'moved' if started else 'removed'}")
        if completed:
            self.check(
                STEADY_TIMES,
                not ended,
                "the job had a completion time, and had not ended",
                "completion time with no end",
            )
        if started and completed and "Suspended" not in job.past_states:
            early = datetime.fromisoformat(completed) < datetime.fromisoformat(started)
            what = f"the completion time {completed} was before the start time {started}"
            self.check(STEADY_TIMES, early, what, "completion time before the start")
