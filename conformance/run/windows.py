"""Watching an expectation's window, and closing it only when time running out means something.

A timeout blames the operator, and an empty window acquits it, only if the operator was awake, the node was
not the one being waited for, and the watches were live. Until then the window stays open.
"""

import math
import time

from conformance.errors import InfrastructureError
from conformance.judge.outlook import needs_a_started_pod
from conformance.run.active import ActiveTrial
from conformance.run.evidence import LogReader
from conformance.run.probes import slow_neighbour
from conformance.spec.steps import Step


def watch_window(trial: ActiveTrial, position: int, step: Step, logs: LogReader) -> None:
    try:
        _watch(trial, position, step, logs)
    finally:
        trial.slot.wants_lull, trial.slot.lull_at = False, None


def _watch(trial: ActiveTrial, position: int, step: Step, logs: LogReader) -> None:
    recorder, timing, slot = trial.recorder, trial.timing, trial.slot
    start = recorder.referee.step_start
    end = recorder.monotonic(start + step.window) + 0.002  # times are recorded to the millisecond
    since = recorder.monotonic(start) if step.for_ else max(end - timing.canary_lead, recorder.monotonic(start))
    awake_at = 0.0 if trial.operator_down else None
    complaint = "the operator did not react to a new job"
    # controller-runtime serves the jobs that it found at its start last, so a new job can overtake this one.
    needs_lull = bool(slot.asked and not step.for_ and not trial.operator_down)
    needs_pods = bool(step.condition and not step.for_ and needs_a_started_pod(step.condition))

    def moved_on() -> bool:
        return recorder.referee.position != position

    give_up, last = end + timing.overtime, time.monotonic()
    while not moved_on():
        logs.read_for(step, start)
        now = time.monotonic()
        if recorder.referee.unsettled:
            until = recorder.now()
            _catch_up(trial)
            recorder.add("synced", until=round(until, 3))
        trouble = None if step.for_ else trial.node_delay()
        if trouble:  # the node's time is not the operator's, so the clock stands still
            end += now - last
            since, awake_at = end - timing.canary_lead, 0.0 if trial.operator_down else None
        last = now
        if needs_lull and now >= end and not trouble:
            slot.wants_lull, awake_at, since = True, None, math.inf
            if slot.lull_at:
                needs_lull, since = False, slot.lull_at + timing.rest
        if awake_at is None and now >= since and (reaction := trial.poll(since)):
            if step.for_ or reaction.answered - reaction.sent <= timing.prompt:
                awake_at = reaction.answered + timing.other_workers
            else:
                since = reaction.answered
                complaint = (
                    f"the operator is behind: it took {reaction.answered - reaction.sent:.1f}s to react to a new job"
                )
        if now >= end and not trouble and awake_at is not None and now >= awake_at:
            if slow := slow_neighbour(trial, timing.canary if step.for_ else timing.neighbour):
                complaint = slow
            elif not moved_on() and (step.for_ or not trial.node_delay()):  # much can happen during a probe
                _catch_up(trial)
                logs.read_for(step, start, fresh=True)
                trial.poll()
                return recorder.add("close", step=position)
        if now > (give_up if trouble else end + timing.overtime):
            advice = "try a larger --time-scale or a smaller -n"
            raise InfrastructureError(trouble or f"{complaint}; {advice}")
        seconds = min(timing.poll, end - now) if now < end else timing.poll
        trial.pause(lambda: moved_on() or recorder.referee.unsettled, seconds, needs_pods)


def _catch_up(trial: ActiveTrial) -> None:
    for watch in trial.watches:
        watch.confirm(trial.timing.catch_up)
