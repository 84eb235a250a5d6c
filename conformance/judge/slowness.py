"""Allowing for a slow operator or node: how long a window stays open, and when a case's timers spoil its verdict."""

import math
from bisect import bisect_right

from conformance.judge.entries import ActionLanded, Changed, Entry, FaultHit, Lagged, Submitted
from conformance.judge.observed import Observed
from conformance.judge.tracked import Pod
from conformance.spec.actions import Effects
from conformance.spec.conditions import Condition
from conformance.spec.job import TERMINAL, Policy
from conformance.spec.timing import span
from conformance.spec.workload import ON_TERM, is_chosen_code

# A sentinel job is small, and the lag of a busy operator varies from one event to the next.
LAG_MARGIN = 1.5
# An operator that loops never comes to rest. No case of the catalogue needs more than four passes in one step.
MOST_PASSES = 8
# A controller doubles its pause with each failed pass. A real one's has grown from 5s to 41s between two tries.
BACK_OFF_GROWTH = 10


class Clock:
    """A window's clock, which does not run while a slow operator may still owe an answer."""

    def __init__(self) -> None:
        self.lag = 0.0  # the most that was measured while the trial ran
        self.next_try_by = 0.0  # of an operator that backs off from a fault's refusals
        self._changes: list[float] = []
        self._last_hits: dict[int, float] = {}  # by the fault's step

    def note(self, entry: Entry) -> None:
        if isinstance(entry, Lagged):
            self.lag = max(self.lag, entry.seconds)
        elif isinstance(entry, FaultHit) or (isinstance(entry, Changed) and entry.kind != "Event"):
            self._changes.append(entry.t)
        if isinstance(entry, FaultHit):
            pause, self._last_hits[entry.step] = entry.t - self._last_hits.get(entry.step, entry.t), entry.t
            self.next_try_by = max(self.next_try_by, entry.t + BACK_OFF_GROWTH * pause)

    @property
    def allowance(self) -> float:
        """The time that the operator is given to answer one change."""
        return self.lag * LAG_MARGIN

    @property
    def last_change(self) -> float:
        return self._changes[-1] if self._changes else 0

    def end(self, start: float, seconds: float, before: float = float("inf")) -> float:
        """When a window will have had its seconds, and the last change `before` this time will have been answered."""
        running_from = start + self.allowance
        for change in self._changes[bisect_right(self._changes, start) :]:
            if change < before:
                seconds = max(0, seconds - max(0, change - running_from))
                running_from = change + self.allowance
        return running_from + seconds

    def latest_end(self, start: float, seconds: float) -> float:
        return start + seconds + MOST_PASSES * self.allowance


# An operator starts a timer in one pass, hears of its own write in a second, and acts in a third.
PASSES = 3


class Timers:
    """A job's own timers do not wait for a slow operator or a slow node. This says when that spoils a verdict."""

    def __init__(self, observed: Observed) -> None:
        self._observed = observed
        self._began: dict[tuple[str, str], tuple[object, float]] = {}  # by job and the state that its timer leads to
        self._wakers: list[tuple[float, float | None, str]] = []  # when; when the pod began to terminate; what
        self._job_changed_at = -1.0  # by the case
        self._restarts: dict[tuple[str, int], float] = {}  # when each pod first had each number of them
        self._stopped: dict[str, float] = {}  # when each pod showed the exit code that the case chose for SIGTERM
        self._briefest_code = math.inf  # the least time from that until the pod was gone

    def note(self, entry: Entry) -> None:
        observed = self._observed
        effects = observed.plan.effects[entry.step] if isinstance(entry, ActionLanded) else Effects()
        if effects.changes_job:
            self._job_changed_at = entry.t
        elif effects.operator:
            self._wakers.append((entry.t, None, "the operator was started"))
        elif isinstance(entry, Changed) and isinstance(pod := observed.objects[entry.uid], Pod):
            self._wakers.append((entry.t, pod.removed_at, f"{pod.label} changed"))
            self._restarts.setdefault((pod.uid, pod.restarts), entry.t)
            if pod.terminating and pod.phase in TERMINAL and is_chosen_code(pod.env.get(ON_TERM, "ignore")):
                stopped = self._stopped.setdefault(pod.uid, entry.t)
                self._briefest_code = min(self._briefest_code, entry.t - stopped if pod.deleted else math.inf)
        if isinstance(entry, Changed | Submitted) and (alias := observed.aliases.get(entry.uid or "")):
            self._note_job(alias)

    def _note_job(self, alias: str) -> None:
        observed, job = self._observed, self._observed.job(alias)
        if job is None or job.deleted:
            return
        states = observed.states(alias)
        run = observed.plan.dialect.time_of(job.raw, "startTime"), "Suspended" in states
        for state, mark in (("Failed", run), ("Deleted", bool(states & TERMINAL))):
            if self._began.get((alias, state), (None,))[0] != mark:
                self._began[alias, state] = mark, observed.now

    def woken(self, condition: Condition, lag: float) -> str | None:
        """What may have woken the operator in place of the timer that this condition waits for."""
        observed = self._observed
        for alias, each in condition.walk():
            job = observed.plan.case.jobs()[alias]
            for state, seconds in _timers(job.policy if job else Policy()).items():
                is_awaited = state in each.reads.states and state in observed.states(alias)
                if not is_awaited or seconds < observed.plan.shortest_timer or (alias, state) not in self._began:
                    continue
                # Timestamps are cut to whole seconds, and the one that started the timer was seen late.
                due = self._began[alias, state][1] + seconds - 1 - lag
                if observed.now < due or self._job_changed_at + lag >= due:  # no timer yet, or woken on purpose
                    continue
                for at, removed_at, what in self._wakers:
                    # Pods that begin to go once it is due are the timer's own work.
                    if at + lag >= due and (removed_at is None or removed_at < due):
                        return f"{what} as the {span(seconds)} timer ran out, which wakes an operator that has lost it"
        return None

    def has_restarted(self, since: float, until: float) -> bool:
        """Has the node started a container again in this time? Its back-off is a timer that nothing can stretch."""
        return any(number and since <= at <= until for (_, number), at in self._restarts.items())

    def outrun(self, lag: float, passed: bool) -> str | None:
        """Why the operator was too far behind for the case's timers, if it was."""
        plan, shortest = self._observed.plan, self._observed.plan.shortest_wait
        reach = max(PASSES * lag, self._observed.now if not passed and self._has_ended_something() else 0)
        if shortest and shortest < reach and lag > plan.timing.prompt * plan.slowed:
            return f"the operator was {span(lag)} behind, and the case depends on a time of {span(shortest)}"
        if passed and lag > max(plan.timing.prompt, shown := self._briefest_code):
            return f"the operator was {span(lag)} behind, and a stopped pod showed its exit code for only {span(shown)}"
        return None

    def _has_ended_something(self) -> bool:
        """Whether a job has failed or an object has gone. If not, no timer has had any effect."""
        observed = self._observed
        has_failed = any("Failed" in observed.states(alias) for alias in observed.uids)
        return has_failed or not all(each.present for each in observed.objects.values())


def _timers(policy: Policy) -> dict[str, int]:
    """The seconds of each timer, by the state to which it leads."""
    return {"Failed": policy.active_deadline_seconds or 0, "Deleted": policy.ttl_seconds_after_finished or 0}
