"""The order of trials. A batch runs in parallel, and the next starts when it has drained."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence

from conformance.run.tickets import Assignment, Ticket

# Trials that stop the operator wait for each other first; with more of them, a job's timer could run out meanwhile.
MOST_IN_LOCKSTEP = 48
MOST_TIMERS_IN_LOCKSTEP = 12

Batch = deque[Ticket]


def in_batches(tickets: Iterable[Ticket], parallel: int) -> list[Batch]:
    """All that leave the operator alone, longest first; then those that stop and start it in the same order."""
    groups: dict[tuple[str, ...], list[Ticket]] = defaultdict(list)
    for ticket in sorted(tickets, key=lambda each: -each.plan.waiting_seconds):
        groups[ticket.plan.operator_actions].append(ticket)
    batches = [deque(groups.pop(()))] if () in groups else []
    for group in groups.values():
        batches += _in_lockstep(group, min(parallel, MOST_IN_LOCKSTEP))
    return batches


def _in_lockstep(tickets: Sequence[Ticket], size: int) -> Iterator[Batch]:
    """Jobs with a timer start last, so that they wait the least."""
    timed = [each for each in tickets if each.plan.has_timer]
    untimed = [each for each in tickets if not each.plan.has_timer]
    while timed or untimed:
        timers = min(len(timed), size, MOST_TIMERS_IN_LOCKSTEP)
        yield deque(untimed[: size - timers] + timed[:timers])
        timed, untimed = timed[timers:], untimed[size - timers :]


def after_crash(suspects: Sequence[Assignment], log: str) -> list[Batch]:
    """Splits those that ran beside a crash, until the one that causes it runs alone."""
    last = max(suspects, key=lambda each: log.rfind(each.namespace))
    if last.namespace in log:
        parts = [[last], [each for each in suspects if each is not last]]
    else:
        # A case that crashes one kind's controller tends to crash its siblings', so keep a case together.
        ordered = sorted(suspects, key=lambda each: each.ticket.cell)
        parts = [ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]]
    return [deque(each.ticket for each in part) for part in parts if part]
