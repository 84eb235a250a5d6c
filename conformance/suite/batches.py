"""The order of trials. A batch runs in parallel; the next starts once it no longer needs the operator to itself."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from conformance.trial.requests import Slot, TrialRequest

# Trials that stop the operator wait for each other first; with more of them, a job's timer could run out meanwhile.
MOST_IN_LOCKSTEP = 48
MOST_TIMERS_IN_LOCKSTEP = 12


@dataclass
class Batch:
    waiting: deque[TrialRequest]
    sort: Literal["shared", "lockstep", "suspects"]

    def takes_in(self, request: TrialRequest, has_begun: bool, most: int) -> bool:
        """Can this trial be added to it?"""
        if not (actions := request.plan.operator_actions):
            return self.sort == "shared"
        is_alike = all(each.plan.operator_actions == actions and not each.nodes for each in (request, *self.waiting))
        has_room = len(self.waiting) < min(most, MOST_TIMERS_IN_LOCKSTEP)
        return self.sort == "lockstep" and is_alike and has_room and not has_begun


def in_batches(requests: Iterable[TrialRequest], parallel: int, few_nodes: bool = False) -> list[Batch]:
    """Those that stop and start the operator in the same order, and then all the others; each longest first."""
    groups: dict[tuple[str, ...], list[TrialRequest]] = defaultdict(list)
    ordered = sorted(requests, key=lambda each: -each.seconds)
    if len(ordered) > 2 * parallel:  # each dialect that has a trial running needs sentinel jobs of its own
        ordered.sort(key=lambda each: each.plan.dialect.name)
    for request in ordered:
        actions = request.plan.operator_actions
        # Trials that wait for each other cannot also take turns at the nodes.
        groups[(*actions, request.evidence) if actions and few_nodes and request.nodes else actions].append(request)
    shared = [Batch(deque(groups.pop(())), "shared")] if () in groups else []
    batches = [batch for group in groups.values() for batch in _in_lockstep(group, min(parallel, MOST_IN_LOCKSTEP))]
    return sorted(batches, key=_wait_to_share) + shared


def _wait_to_share(batch: Batch) -> float:
    """The last batch waits out its windows beside the shared one. After an upgrade, the operator is put back first."""
    plans = [each.plan for each in batch.waiting]
    return 0 if "upgrade" in plans[0].operator_actions else max(each.waiting_seconds for each in plans)


def _in_lockstep(requests: Sequence[TrialRequest], size: int) -> Iterator[Batch]:
    """Jobs with a timer start last, so that they wait the least."""
    timed = [each for each in requests if each.plan.has_timer]
    untimed = [each for each in requests if not each.plan.has_timer]
    while timed or untimed:
        timers = min(len(timed), size, MOST_TIMERS_IN_LOCKSTEP)
        yield Batch(deque(untimed[: size - timers] + timed[:timers]), "lockstep")
        timed, untimed = timed[timers:], untimed[size - timers :]


def in_halves(suspects: Sequence[Slot], log: str) -> list[list[TrialRequest]]:
    """Splits those that ran beside a crash, until the one that causes it runs alone."""
    last = max(suspects, key=lambda each: log.rfind(each.namespace))
    if last.namespace in log:
        parts = [[last], [each for each in suspects if each is not last]]
    else:
        # A case that crashes one kind's controller tends to crash its siblings', so keep a case together.
        ordered = sorted(suspects, key=lambda each: each.request.cell)
        parts = [ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]]
    # Only those that do the same to the operator can wait for each other.
    actions = dict.fromkeys(each.request.plan.operator_actions for each in suspects)
    groups = (
        [each.request for each in part if each.request.plan.operator_actions == same]
        for part in parts
        for same in actions
    )
    return list(filter(None, groups))
