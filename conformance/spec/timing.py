"""Every wait of a run, in seconds, and the one place where `--time-scale` applies."""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)


def _pace(seconds: float) -> Any:
    """Marks how often the harness looks or asks. A slow cluster needs longer limits, but no fewer looks."""
    return field(default=seconds, metadata={"pace": True})


@dataclass(frozen=True)
class Timing:
    scale: float = 1

    # Steps
    given: float = 30
    eventually: float = 10
    watch: float = 15  # for an action's own write to come back
    pod_deadline: float = 90
    disk_pressure: float = 180  # a kubelet measures volumes about once a minute, and evicts one pod at a time
    node_change: float = 90  # for the control plane to notice that a node is lost, or is back
    pod_removal: float = 2  # for a pod that refused an exit to show that it was already going
    webhook_cache: float = 3  # a webhook refuses a job until its cache has the job's supporting objects

    # Windows
    # Watches of two kinds are not ordered, a controller's cache trails its writes, and timestamps are whole seconds.
    reordering: float = 2
    prompt: float = 2  # an operator that answers within this is quick enough for a case's own timers
    neighbour: float = 3  # for the answer to a probe; a gang scheduler looks once a second
    longest_lag: float = 30  # that stretches a window
    deletion: float = 15  # an operator that lets a sentinel's loss pass for this long does not react to such a loss
    shortest_timer: float = 5  # the writes that start a shorter TTL or deadline may also be what wakes the operator
    other_workers: float = 0.5  # after the operator's answer, for the rest of its workers to finish
    overtime: float = 45
    catch_up: float = 5  # for a watch to show what a fresh list has
    resume: float = 1  # a resumed watch loses nothing, but after a longer break the times of what it replays are wrong
    obstacle: float = 3  # a pod that cannot run for this long never will
    obstacle_after_apply: float = 25  # a kubelet or a controller looks again only after a pause

    # Metered trials, for each pod
    after_pods: float = 0.5  # for which the operator's other writes keep a window open after the last change to a pod
    progress: float = 5  # of overtime, while the operator gets on or works off a backlog

    # The operator and the cluster
    start: float = 120  # for a process or a webhook to answer, or a controller of the cluster to catch up
    rollout: float = 300  # for a node or a Deployment to become ready, with its image pulled
    removal: float = 20  # for the operator's CRDs and webhooks to go
    ready: float = 60  # for the operator's first pod
    next_look: float = 65  # of an operator that does not watch its pods, and looks at them once a minute
    first_canary: float = 5
    canary: float = 30
    frozen_control_plane: float = 20  # less than a request or a canary waits, so that this is the first explanation
    drain: float = 1800  # for a metered trial's pods to go before the next begins
    finalizers: float = 15  # the namespace controller first looks at a deleted namespace after 5 s

    breakpoint: float = 0  # for which an operator in a debugger may stand still

    # Scheduling
    starting: float = 20  # the longest that a trial counts as starting
    cooling: float = 0.5  # a crash this soon after a trial may still be its doing
    linger: float = 1.5  # a crash can follow the write that met the last expectation
    stuck_pytest: float = 30

    tick: float = _pace(0.1)
    poll: float = _pace(0.25)
    rest: float = _pace(1)  # with no change for this long, a job's costly start is over
    log_reread: float = _pace(1)
    event_reread: float = _pace(1.5)
    probe: float = _pace(2)
    sentinel_spacing: float = _pace(1.5)  # each probe spends the operator's API rate limit
    deletion_spacing: float = _pace(20)
    lag_memory: float = _pace(10)
    sentinel_lead: float = _pace(2.5)  # asking this long before the end keeps a prompt operator's window at its length

    def scaled(self, factor: float) -> "Timing":
        limits = (each.name for each in fields(self) if not each.metadata)
        return replace(self, **{name: getattr(self, name) * factor for name in limits})

    def for_debugger(self) -> "Timing":
        """No wait for the operator runs out. A case's own windows keep their lengths."""
        day = 24 * 3600
        return replace(self, breakpoint=day, overtime=day, start=day, ready=day, given=day, canary=day, longest_lag=0)


USUAL = Timing()


def stretch(owner: M, factor: float, *names: str) -> M:
    """Returns the model with these times multiplied. Whole seconds stay whole."""
    values = {name: value * factor for name in names if (value := getattr(owner, name))}
    whole = {name: math.ceil(value) for name, value in values.items() if isinstance(getattr(owner, name), int)}
    return owner.model_copy(update=values | whole)


def span(seconds: float) -> str:
    return f"{round(seconds, 1):g}s"
