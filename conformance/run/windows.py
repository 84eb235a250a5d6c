"""Watching an expectation's window, and closing it only when time running out means something.

A timeout blames the operator, and an empty window acquits it, only if the operator was awake, the node was
not the one being waited for, and the watches were live. Until then the window stays open.
"""

import time

from conformance.errors import InfrastructureError
from conformance.judge.outlook import needs_a_started_pod
from conformance.run.evidence import LogReader
from conformance.run.pulse import PROMPT_SECONDS
from conformance.run.stage import POLL_SECONDS, Stage
from conformance.spec.steps import Step

SETTLE_SECONDS = 0.5  # after the operator's answer, for its other workers to finish
PULSE_LEAD_SECONDS = 2.5  # asking this long before the end keeps a prompt operator's window at its stated length
OVERTIME_SECONDS = 45.0
CATCH_UP_SECONDS = 5.0


def attend(stage: Stage, position: int, step: Step, logs: LogReader) -> None:
    recorder, scale = stage.recorder, stage.venue.time_scale
    start = recorder.referee.step_start
    end = recorder.monotonic(start + step.window) + 0.002  # times are recorded to the millisecond
    since = recorder.monotonic(start) if step.for_ else max(end - PULSE_LEAD_SECONDS, recorder.monotonic(start))
    awake_at = 0.0 if stage.operator_down else None
    complaint = "the operator did not react to a new job"
    needs_pods = bool(step.condition and not step.for_ and needs_a_started_pod(step.condition))

    def moved_on() -> bool:
        return recorder.referee.position != position

    give_up, last = end + OVERTIME_SECONDS * scale, time.monotonic()
    while not moved_on():
        logs.read_for(step, start)
        now = time.monotonic()
        if recorder.referee.unsettled:
            until = recorder.now()
            _catch_up(stage)
            recorder.add("synced", until=round(until, 3))
        trouble = None if step.for_ else stage.node_delay()
        if trouble:  # the node's time is not the operator's, so the clock stands still
            end += now - last
            since, awake_at = end - PULSE_LEAD_SECONDS, 0.0 if stage.operator_down else None
        last = now
        if awake_at is None and now >= since and (pulse := stage.poll(since)):
            if step.for_ or pulse.answered - pulse.sent <= PROMPT_SECONDS * scale:
                awake_at = pulse.answered + SETTLE_SECONDS
            else:
                since = pulse.answered
                complaint = f"the operator is behind: it took {pulse.answered - pulse.sent:.1f}s to react to a new job"
        if now >= end and not trouble and awake_at is not None and now >= awake_at:
            _catch_up(stage)
            logs.read_for(step, start, fresh=True)
            stage.poll()
            return recorder.add("close", step=position)
        if now > (give_up if trouble else end + OVERTIME_SECONDS * scale):
            advice = "try a larger --time-scale or a smaller -n"
            raise InfrastructureError(trouble or f"{complaint}; {advice}")
        seconds = min(POLL_SECONDS, end - now) if now < end else POLL_SECONDS
        stage.pause(lambda: moved_on() or recorder.referee.unsettled, seconds, needs_pods)


def _catch_up(stage: Stage) -> None:
    for watch in stage.watches:
        watch.confirm(CATCH_UP_SECONDS * stage.venue.time_scale)
