"""Calling the controller's desk from an xdist worker, over a private Unix socket."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import TYPE_CHECKING, Any

from conformance.cluster.workspace import SIDE_PREFIX, Workspace
from conformance.errors import InfrastructureError
from conformance.judge.results import Level
from conformance.run.tickets import Assignment, Venue

if TYPE_CHECKING:
    from conformance.run.desk import Desk


@dataclass(frozen=True)
class Briefing:
    venue: Venue
    parallel: int
    cases: dict[Path, str]
    dialects: list[str]
    levels: dict[str, Level] = field(default_factory=dict)  # by case


@contextmanager
def serve(desk: "Desk", calls: dict[str, Callable[..., Any]]) -> Iterator[str]:
    """Yields the socket's address. Only this user can enter the folder that holds it."""
    assert desk.venue.cluster.private
    # Not in the run's own folder, whose name is too long: a socket's path has at most 103 bytes on macOS.
    with tempfile.TemporaryDirectory(prefix=SIDE_PREFIX) as private:
        Workspace(desk.venue.cluster.private).note(side=os.path.basename(private))
        address = os.path.join(private, "desk")
        try:
            listener = Listener(address, backlog=256)
        except OSError as error:
            raise InfrastructureError(f"cannot listen on {address}: {error}; set TMPDIR to a short path") from error
        with listener:
            threading.Thread(target=_accept, args=(listener, desk, calls), daemon=True).start()
            yield address


def _accept(listener: Listener, desk: "Desk", calls: dict[str, Callable[..., Any]]) -> None:
    with suppress(OSError):
        while True:
            threading.Thread(target=_answer, args=(listener.accept(), desk, calls), daemon=True).start()


def _answer(connection: "Connection[Any, Any]", desk: "Desk", calls: dict[str, Callable[..., Any]]) -> None:
    held: Assignment | None = None
    delivered = False
    with connection, suppress(EOFError, OSError):
        while True:
            name, arguments = connection.recv()
            reply = (calls.get(name) or getattr(desk, name))(*arguments)
            if name in ("claim", "finish"):
                held, delivered = reply, False
            connection.send(reply)
            delivered = True
    if held and delivered:
        desk.finish(held.number, held.ticket.unrun("error", "the xdist worker that was running this case died"))
    elif held:  # the worker died while this thread waited for work
        desk.give_back(held.number)


class Remote:
    """Stands in for the desk. Calls block, so each thread has a connection of its own."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._local = threading.local()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            if not hasattr(self._local, "connection"):
                self._local.connection = Client(self._address)
            self._local.connection.send((name, arguments))
            return self._local.connection.recv()

        return call
