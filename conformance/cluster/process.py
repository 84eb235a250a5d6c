"""Child processes that cannot outlive this one."""

import ctypes
import errno
import os
import random
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from conformance.errors import InfrastructureError

LOOPBACK = "127.0.0.1"
# Below the ports of outgoing connections, one of which could otherwise take ours before its server starts.
_PORTS = range(15000, 30000)
_PR_SET_PDEATHSIG = 1
_TAIL_BYTES = 64 * 1024

_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
_claims: list[socket.socket] = []


def free_port() -> int:
    """A loopback TCP port that no other run is given while this process lives: it keeps the same UDP port bound."""
    while True:
        address = (LOOPBACK, random.SystemRandom().choice(_PORTS))
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(address)
            with socket.socket() as probe:
                probe.bind(address)
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise InfrastructureError(f"cannot listen on {LOOPBACK}: {error}") from error
        else:
            _claims.append(claim)
            return address[1]


class Child:
    """Starts at once, in a session of its own so that Ctrl-C reaches only us. `env` replaces the environment."""

    def __init__(self, name: str, argv: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.name = name
        self.log = log
        self._ended = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        # The kernel sends the death signal when the spawning *thread* ends, so that thread lives as long as the child.
        threading.Thread(target=self._parent, args=(argv, env, started), name=name, daemon=True).start()
        try:
            self._process = started.result()
        except (OSError, ValueError) as error:
            raise InfrastructureError(f"cannot start {name}: {error}") from error

    def _parent(
        self, argv: Sequence[str], env: Mapping[str, str] | None, started: Future[subprocess.Popen[bytes]]
    ) -> None:
        parent = os.getpid()

        def die_with_parent() -> None:
            if _prctl:
                _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() != parent:
                os._exit(1)

        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("ab") as output:
                process = subprocess.Popen(
                    argv,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=env,
                    start_new_session=True,
                    preexec_fn=die_with_parent,
                )
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(process)
        process.wait()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # whatever it started goes with it
        self._ended.set()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    @property
    def returncode(self) -> int | None:
        return None if self.running else self._process.returncode

    def wait(self, seconds: float | None = None) -> int | None:
        """The exit code, or None if it still runs after `seconds`."""
        self._ended.wait(seconds)
        return self.returncode

    def tail(self, lines: int = 20) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-lines:])

    def stop(self, grace: float = 3) -> None:
        self._signal(signal.SIGTERM)
        self.wait(grace)
        self.kill()

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self.wait()

    def _signal(self, number: signal.Signals) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)
