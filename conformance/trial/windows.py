"""Watching an expectation's window, and closing it only when time running out means something.

A timeout blames the operator, and an empty window acquits it, only if the operator has dealt with all that happened
to the job, the node was not the one being waited for, and the watches were live. Until then the window stays open.
"""

import math

from conformance.errors import InfrastructureError
from conformance.judge.entries import NodeDelay, Synced, WindowClosed
from conformance.judge.slowness import PASSES
from conformance.kube.rest import has_fields
from conformance.kube.waiting import until
from conformance.spec.operator import Probe
from conformance.spec.steps import Step
from conformance.trial.active import ActiveTrial
from conformance.trial.answers import ADVICE, answers_since
from conformance.trial.evidence import LogReader
from conformance.trial.writes import path_to


def watch_window(trial: ActiveTrial, position: int, step: Step, logs: LogReader) -> None:
    window = _OpenWindow(trial, position, step, logs)
    try:
        window.watch()
    finally:
        trial.slot.wants_lull, trial.slot.lull_at = False, None
        if window.node_seconds:
            trial.recorder.add(NodeDelay(step=position, seconds=round(window.node_seconds, 2)))


class _OpenWindow:
    """One expectation's window while it is being watched. Times are on the timeline's clock."""

    def __init__(self, trial: ActiveTrial, position: int, step: Step, logs: LogReader) -> None:
        self._trial, self._position, self._step, self._logs = trial, position, step, logs
        self._recorder, self._timing = trial.recorder, trial.timing
        self._start = trial.recorder.referee.step_start
        self.node_seconds = 0.0  # for which the clock has stood still, as the node's time is not the operator's

    def watch(self) -> None:
        trial, recorder, timing, step = self._trial, self._recorder, self._timing, self._step
        needs_pods = bool(step.condition and not step.for_ and step.condition.needs_a_started_pod())
        last = recorder.now()
        while not self._is_over():
            self._logs.read_for(step, self._start)
            if recorder.referee.unsettled:
                until = recorder.now()
                trial.catch_up()
                recorder.add(Synced(until=round(until, 3)))
                continue
            now, trouble = recorder.now(), None if step.for_ or trial.is_busy else trial.node_delay()
            self.node_seconds, last = self.node_seconds + (now - last if trouble else 0), now
            if trouble and self.node_seconds > step.window + timing.overtime:
                raise InfrastructureError(trouble)
            end, latest = self._ends()
            if not (missing := trouble or self._missing(now, end, latest)):
                if self._close(end):
                    return
            elif not trouble and now > latest + trial.overtime:
                raise InfrastructureError(f"{missing}; {ADVICE}")
            seconds = min(timing.poll, end - now) if now < end else timing.tick
            trial.pause(lambda: self._is_over() or recorder.referee.unsettled, seconds, needs_pods)

    def _is_over(self) -> bool:
        return self._recorder.referee.position != self._position

    def _ends(self) -> tuple[float, float]:
        """When the window's time is up; and the latest that it can be, for an operator that never rests."""
        seconds = self._step.window + self.node_seconds + 0.002  # times are recorded to the millisecond
        if self._trial.operator_down:
            return self._start + seconds, self._start + seconds
        clock, plan = self._recorder.referee.clock, self._trial.plan
        if plan.metered and not self._step.for_:
            # Whoever is slow, no time runs while things get on. An operator that only writes does not get on for ever.
            pods_moved = max(self._start, self._recorder.referee.costs.pod_changed_at)
            got_on = min(self._trial.observed.last_write[0], pods_moved + self._timing.after_pods * plan.pods)
            return max(self._start, got_on) + seconds + clock.allowance, clock.latest_end(self._start, seconds)
        end, latest = (
            self._recorder.look(lambda: clock.end(self._start, seconds)),
            clock.latest_end(self._start, seconds),
        )
        if self._step.for_:
            return min(end, latest), latest
        if clock.lag > self._timing.prompt:  # a slow operator that is still at work may yet do what is asked
            return max(end, clock.next_try_by), max(latest, clock.next_try_by)
        # A case's `within` already has room for a prompt operator, so its many small pauses need not add up.
        enough = max(self._start + seconds + PASSES * clock.lag, clock.last_change + clock.allowance)
        return min(end, enough, latest), latest

    def _missing(self, now: float, end: float, latest: float) -> str | None:
        """What has yet to happen before the window can close."""
        trial, recorder, timing, step = self._trial, self._recorder, self._timing, self._step
        if not trial.operator_down:
            since = max(self._start, min(recorder.referee.clock.last_change, latest))
            if not step.for_:
                since = max(since, end - timing.sentinel_lead, self._lull(now, end))
            if missing := answers_since(trial, since, acquits=bool(step.for_), is_due=now >= end):
                return missing
        if now < end:
            return "the job or its pods never stopped changing, so the window could not close"
        return slow_neighbour(trial, timing.canary if step.for_ else timing.neighbour)

    def _lull(self, now: float, end: float) -> float:
        """controller-runtime serves the jobs that it found at its start last, so newer ones can overtake this one."""
        slot = self._trial.slot
        if not slot.asked:
            return 0
        slot.wants_lull = slot.wants_lull or now >= end
        rest = self._timing.rest + self._recorder.referee.clock.lag  # for its queue to run empty
        return slot.lull_at + rest - self._recorder.monotonic(0) if slot.lull_at else math.inf

    def _close(self, end: float) -> bool:
        trial, step = self._trial, self._step
        trial.catch_up()
        self._logs.read_for(step, self._start, fresh=True)
        trial.poll()
        # Much can happen during a probe or a list.
        if self._is_over() or self._ends()[0] > end or (not step.for_ and trial.node_delay()):
            return False
        self._recorder.add(WindowClosed(step=self._position))
        return True


def slow_neighbour(trial: ActiveTrial, seconds: float) -> str | None:
    """Names a neighbour that the case needs and that does not answer its probe in time."""
    for each in trial.setup.neighbours.needed_by(trial.plan):
        if each.spec.probe and not _is_answered(trial, each.spec.probe, seconds):
            return f"the neighbour {each.name} is behind: it took more than {seconds:g}s to react"
    return None


def _is_answered(trial: ActiveTrial, probe: Probe, seconds: float) -> bool:
    api, namespace = trial.api, trial.sentinel.canary.namespace
    path = api.path_of(probe.create["apiVersion"], probe.create["kind"], namespace)
    path = path_to(api, api.call("POST", path, probe.create | {"metadata": {"generateName": "probe-"}}))
    try:
        return until(lambda: has_fields(api.get(path), probe.answer) or trial.keep_up(), seconds, trial.timing.tick)
    finally:
        api.delete(path)
