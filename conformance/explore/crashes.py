"""A short cut to the scenario that crashed the operator.

The supervisor would run every interrupted trial again, in ever smaller groups. A case is worth that, but a generated
scenario is not: only the likeliest few run again, each alone, and the supervisor still decides which is guilty.
"""

import re
from collections import deque
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.run.desk import Desk
from conformance.run.tickets import Ticket

MOST_SUSPECTS = 3


class Lineup:
    """Call it with the desk's lock held."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._chosen: set[str] = set()

    def run_alone(self, ticket: Ticket) -> None:
        self._chosen.add(ticket.evidence)
        self._desk.suspects.add(ticket.evidence)
        self._desk.enqueue([ticket])

    def narrow(self) -> tuple[list[Ticket], list[Ticket]]:
        """Takes the trials that the supervisor has queued again: the likeliest few, and the others."""
        desk = self._desk
        interrupted = self._take(desk.suspects - self._chosen)

        def likelihood(ticket: Ticket) -> tuple[bool, float]:
            # A stack trace tends to name the kind whose controller it came from.
            return ticket.plan.dialect.kind in desk.last_crash, _last_job_change(desk.venue.out, ticket)

        interrupted.sort(key=likelihood, reverse=True)
        return interrupted[:MOST_SUSPECTS], interrupted[MOST_SUSPECTS:]

    def dismiss(self) -> list[Ticket]:
        """Returns the suspects that have not run yet."""
        return self._take(self._chosen)

    def _take(self, wanted: set[str]) -> list[Ticket]:
        desk = self._desk
        taken = [ticket for batch in desk.later for ticket in batch if ticket.evidence in wanted]
        if taken:
            desk.later = deque(filter(None, (deque(t for t in batch if t not in taken) for batch in desk.later)))
        for ticket in taken:
            desk.suspects.discard(ticket.evidence)
            self._chosen.discard(ticket.evidence)
        return taken


def signature(log: str) -> str:
    """The same for two crashes in one place, whatever their addresses, times and goroutines."""
    return re.sub(r"0x[0-9a-f]+\??|\d+|\s", "", log)


def _last_job_change(out: Path, ticket: Ticket) -> float:
    """A dead operator writes nothing, so the job that changed last is the one that it was working on."""
    try:
        entries = read_timeline(out / ticket.evidence / FILE_NAME)
    except InputError:
        return 0
    kind = ticket.plan.dialect.kind
    times = [each["t"] for each in entries if each["type"] == "object" and each["object"]["kind"] == kind]
    return float(entries[0]["started"] + times[-1]) if times else 0
