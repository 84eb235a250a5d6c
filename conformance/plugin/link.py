"""Calls from an xdist worker to the process that owns the cluster: a line of JSON each way, on a private socket."""

import json
import os
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from conformance.cluster.workspace import SIDE_PREFIX, Workspace
from conformance.errors import InfrastructureError, InputError


@contextmanager
def serve(answer: Callable[..., Any], private: Path) -> Iterator[str]:
    """Yields the socket's address. Only this user can enter the folder that holds it."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            try:
                reply = {"value": answer(*json.loads(self.rfile.readline()))}
            except Exception as error:
                reply = {"error": str(error) if isinstance(error, InputError) else repr(error)}
            with suppress(OSError):  # the worker has died
                self.wfile.write(json.dumps(reply).encode() + b"\n")

    # Not in the run's own folder, whose name is too long: a socket's path has at most 103 bytes on macOS.
    with tempfile.TemporaryDirectory(prefix=SIDE_PREFIX) as folder:
        Workspace(private).note(side=os.path.basename(folder))
        address = os.path.join(folder, "link")
        try:
            server = socketserver.ThreadingUnixStreamServer(address, Handler)
        except OSError as error:
            raise InfrastructureError(f"cannot listen on {address}: {error}; set TMPDIR to a short path") from error
        server.daemon_threads = True
        server.socket.listen(socket.SOMAXCONN)
        with server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield address
            finally:
                server.shutdown()


def call(address: str, *message: Any) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(message).encode() + b"\n")
        with connection.makefile("rb") as lines:
            reply = json.loads(lines.readline())
    if "error" in reply:
        raise InputError(reply["error"])
    return reply["value"]
