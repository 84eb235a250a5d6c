"""Running other programs: to their end, or as children that cannot outlive this process."""

import errno
import os
import random
import resource
import signal
import socket
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InfrastructureError
from conformance.redaction.redactor import copy_redacted

LOOPBACK = "127.0.0.1"
# Below the ports of outgoing connections, one of which could otherwise take ours before its server starts.
_PORTS = range(15000, 30000)
_TAIL_BYTES = 64 * 1024
_OPEN_FILES = 10_240  # the most that macOS grants
# The guard's input is a pipe from this process, so it closes however this process ends.
_GUARD = ("/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$0"')
_DRAIN_SECONDS = 2  # a process that left the group may hold the output open

_claims: list[socket.socket] = []


def allow_open_files() -> None:
    """Raises the limit on open files: every watch holds a connection, and macOS starts with room for 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:  # no limit is -1 on Linux
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _OPEN_FILES else _OPEN_FILES, hard))


def free_port() -> int:
    """Returns a loopback TCP port. No other run is given it, as this process keeps the same UDP port bound."""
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


def run_command(
    argv: Sequence[str | Path], purpose: str, seconds: float = 30, env: Mapping[str, str] | None = None
) -> str:
    """Runs a program to its end and returns its output. Ctrl-C does not reach it, so a deletion is not cut short."""
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            env=env,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InfrastructureError(f"cannot {purpose}: {error}") from error
    if done.returncode:
        raise InfrastructureError(f"cannot {purpose}: {(done.stderr or done.stdout).strip()}")
    return done.stdout.strip()


class Child:
    """A process that starts at once, in a session of its own so that Ctrl-C reaches only us.

    `env` replaces the environment. Its output reaches `log` without credentials.
    """

    def __init__(
        self, name: str, argv: Sequence[str], log: Path, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> None:
        self.name = name
        self.log = log
        self._ended = threading.Event()
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            output = ownfiles.claim(log).open("ab", buffering=0)
        except OSError as error:
            raise InfrastructureError(f"cannot start {name}: {error}") from error
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
            guard = subprocess.Popen(
                [*_GUARD, str(self.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            output.close()
            raise InfrastructureError(f"cannot start {name}: {error}") from error
        copier = threading.Thread(target=copy_redacted, args=(self._process.stdout, output), daemon=True)
        copier.start()
        threading.Thread(target=self._await_end, args=(guard, copier), name=name, daemon=True).start()

    def _await_end(self, guard: subprocess.Popen[bytes], copier: threading.Thread) -> None:
        self._process.wait()
        guard.communicate()  # whatever it started goes with it
        copier.join(_DRAIN_SECONDS)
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
        """Returns the exit code, or None if the process still runs after `seconds`."""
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
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has ended
                os.killpg(self.pid, number)
