"""One process of an operator that runs on this machine."""

import json
import os
import shlex
import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from string import Template

from conformance.cluster.process import Child, free_port
from conformance.cluster.tools import Say
from conformance.errors import InfrastructureError
from conformance.operator.program import ask, environment, last_words, listed_in
from conformance.operator.webhooks import WebhookServer
from conformance.spec.model import Json
from conformance.spec.operator import Process

_GRACE_SECONDS = 10
_LOG_BYTES = 4 * 1024 * 1024  # room for a dump of every goroutine after a panic


class Component:
    def __init__(
        self,
        spec: Process,
        folder: Path,
        log: Path,
        host: str,
        kubeconfig: Json,
        variables: Mapping[str, str],
        ask_user: Say | None = None,
    ) -> None:
        """With `ask_user`, it is the user who starts the process."""
        self._ask_user, self._asked = ask_user, False
        self.spec = spec
        self.command: Sequence[str] = ()  # of the latest start
        self._log = log
        self._log_start = 0
        self._log_read = log.stat().st_size if log.exists() else 0
        self._child: Child | None = None
        self._help: dict[tuple[str, ...], str] = {}
        certificates = folder / "k8s-webhook-server" / "serving-certs"  # controller-runtime's place under TMPDIR
        self.server = WebhookServer(host, certificates)
        self._variables = {
            **variables,
            "dir": str(folder),
            "kubeconfig": str(folder / ".kubeconfig"),
            "certDir": str(certificates),
            "webhookHost": host,
            "webhookPort": str(self.server.port),
            "sharedPort": str(_shared_port(folder.parent)),
        }
        (folder / ".kubeconfig").write_text(json.dumps(kubeconfig), encoding="utf-8")
        for name, text in spec.files.items():
            (folder / name).write_text(self._fill(text), encoding="utf-8")

    @property
    def running(self) -> bool:
        return self._asked or (self._child is not None and self._child.running)

    def launch(self, command: Sequence[str], extra_args: Sequence[str]) -> None:
        require_free_ports(self.spec)
        self.command = command
        argv = [self._fill(part) if part in self.spec.command else part for part in command]
        args = [self._fill(arg) for arg in (*self.spec.args, *self._optional_args(argv))]
        env = {"KUBECONFIG": self._variables["kubeconfig"], "TMPDIR": self._variables["dir"]}
        env |= {name: self._fill(value) for name, value in self.spec.env.items()}
        if self._ask_user:
            self._asked = True
            line = shlex.join(
                ["env", *(f"{k}={v}" for k, v in env.items()), *(argv or ["PROGRAM"]), *args, *extra_args]
            )
            return self._ask_user(f"Start {self.spec.name} in your debugger, like this. The run waits for it.\n{line}")
        self._log_start = self._log.stat().st_size if self._log.exists() else 0
        self._child = Child(self.spec.name, [*argv, *args, *extra_args], self._log, environment() | env)

    def stop(self, kill: bool) -> None:
        child, self._child = self._child, None  # first, so that nobody takes this for a death
        if child and kill:
            child.kill()
        elif child:
            child.stop(_GRACE_SECONDS)

    def death(self) -> str | None:
        child = self._child
        if child is None or (code := child.returncode) is None or child is not self._child:
            return None
        how = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return f"{self.spec.name} {how}:\n{self.last_words()}"

    def last_words(self) -> str:
        if self._asked:
            return "its log is in your debugger"
        with self._log.open("rb") as log:
            log.seek(max(self._log_start, log.seek(0, os.SEEK_END) - _LOG_BYTES))
            return last_words(log.read().decode(errors="replace"))

    def new_lines(self) -> str:
        """What it has logged since this was last asked."""
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            log.seek(self._log_read)
            lines = b"".join(log.read().rpartition(b"\n")[:2])
            self._log_read += len(lines)
            return lines.decode(errors="replace")
        return ""

    def _fill(self, text: str) -> str:
        return Template(text).substitute(self._variables)

    def _optional_args(self, command: Sequence[str]) -> list[str]:
        if not (key := tuple(command)):
            return self.spec.optional_args
        if self.spec.optional_args and key not in self._help:
            answer = ask(command, "--help")
            self._help[key] = answer.stdout + answer.stderr
        return listed_in(self._help.get(key, ""), self.spec.optional_args)


@cache
def _shared_port(_operators_folder: Path) -> int:
    """One for all the processes of an operator, so that one of them can call another."""
    return free_port()


def require_free_ports(process: Process) -> None:
    for port in process.fixed_ports:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("", port))
            except OSError as error:
                raise InfrastructureError(
                    f"{process.name} always listens on port {port}, which is not free ({error.strerror}); "
                    "stop whatever uses it, such as another run, or test an image with --cluster kind"
                ) from error
