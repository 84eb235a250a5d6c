"""Threads that take trials from the desk. A trial mostly waits, so one process runs dozens."""

import threading
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING

from conformance.cluster.api import Api
from conformance.run.tickets import Venue
from conformance.run.trial import run_trial

if TYPE_CHECKING:
    from conformance.run.desk import Desk


class Pool:
    def __init__(self, desk: "Desk", venue: Venue, size: int) -> None:
        api = venue.cluster.connect()
        self._threads = [threading.Thread(target=_work, args=(api, desk, venue), daemon=True) for _ in range(size)]
        for thread in self._threads:
            thread.start()

    def join(self) -> None:
        for thread in self._threads:
            thread.join()


def _work(api: Api, desk: "Desk", venue: Venue) -> None:
    with suppress(EOFError, ConnectionError):  # the desk's process is gone
        while assignment := desk.claim():
            try:
                outcome = run_trial(api, desk, venue, assignment)
            except Exception:
                outcome = assignment.ticket.unrun("error", f"a fault in the harness: {traceback.format_exc()}")
            desk.finish(assignment.number, outcome)
