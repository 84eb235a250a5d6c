"""Evidence that the operator has dealt with what happened in a trial: its answers to sentinel jobs since then."""

import math
import time
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.judge.entries import Lagged
from conformance.kube.waiting import until
from conformance.trial.lag import CHANGED, ENDED, NEW, STARTED, deletion_of

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

ADVICE = "try a larger --time-scale or a smaller -n"


def answers_since(trial: "ActiveTrial", since: float, acquits: bool = False, is_due: bool = True) -> str | None:
    """What the operator has yet to answer, of events that came after this time on the timeline.

    An operator that lets one sort of event pass altogether can be blamed for what it failed to do. It cannot be
    acquitted, as it may only be slower than anyone waits; so with `acquits` that is an error once the time `is_due`.
    """
    sentinel, timing, moment = trial.sentinel, trial.timing, trial.recorder.monotonic(since)
    taken = trial.plan.effects[: trial.recorder.referee.position + 1]
    has_changed = any(each.changes_job or (each.job and each.leaves_objects) for each in taken)  # or deleted
    # Of the other sorts, the trial needs only to know the lag.
    events = {NEW: moment, ENDED: moment, CHANGED: moment if has_changed else -math.inf}
    events |= dict.fromkeys((deletion_of(kind.kind) for kind in trial.lost_kinds()), -math.inf)
    missing, now = None, time.monotonic()
    if now >= moment:
        if trial.has_backlog():
            return f"the operator has not answered {NEW}"
        trial.measure_lag()
    patience = max(timing.prompt, trial.recorder.referee.clock.allowance)
    # A metered trial probes seldom, and an earlier probe may have been stuck behind the trial's own work.
    fresh = moment if trial.plan.metered else -math.inf
    for event, after in events.items():
        if not sentinel.can_give(event):
            continue
        answered = sentinel.answered_since(event, after)
        if event != NEW and sentinel.lag.is_ignored(event, fresh):
            if acquits and is_due and after == moment:
                raise InfrastructureError(f"the operator did not answer {event} within {timing.canary:g}s; {ADVICE}")
        elif answered is None or now < answered + timing.other_workers or sentinel.lag.is_awaited(event, now, patience):
            missing = f"the operator has not answered {event}"
    if sentinel.lag.is_awaited(STARTED, now, patience):
        missing = f"the operator has not answered {STARTED}"
    trial.record_lag()  # with the answers that have just been counted on
    return f"{missing} (a sentinel job: {sentinel.trouble})" if missing and sentinel.trouble else missing


def settle(trial: "ActiveTrial") -> None:
    """Returns once the operator has dealt with all that has happened, and has nothing more to add."""
    recorder, start = trial.recorder, trial.recorder.now()
    while not trial.operator_down:
        clock = recorder.referee.clock
        changed, latest = clock.last_change, clock.latest_end(start, 0)
        since = min(changed, latest)
        missing = answers_since(trial, since, acquits=True)
        if not missing and recorder.now() >= min(changed + clock.allowance, clock.latest_end(start, 0)):
            trial.catch_up()
            if min(clock.last_change, latest) == since:
                return
        elif recorder.now() > latest + trial.overtime:
            raise InfrastructureError(f"{missing}; {ADVICE}")
        trial.pause(lambda: False, trial.timing.tick)


def await_lag(trial: "ActiveTrial") -> None:
    """Waits for a fresh measure of the lag, after a verdict that stands only if the operator was quick enough."""
    slot, timing, since = trial.slot, trial.timing, trial.recorder.now() - trial.timing.lag_memory

    def is_over() -> object:
        return trial.operator_down or slot.abort or slot.crash or not answers_since(trial, since)

    if not until(is_over, timing.overtime, timing.tick):
        trial.recorder.add(Lagged(seconds=timing.longest_lag))
