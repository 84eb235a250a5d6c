"""One process of an operator that runs on this machine, with the webhook address, ports and files that it needs."""

import base64
import copy
import fcntl
import json
import os
import re
import shlex
import signal
import socket
import ssl
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from string import Template
from typing import BinaryIO

import psutil
import trustme
import urllib3

from conformance.cluster.model import Say
from conformance.cluster.process import Child, free_port
from conformance.errors import InfrastructureError, InputError
from conformance.operator.panics import last_words
from conformance.spec.model import Json
from conformance.spec.operator import Process, Webhooks
from conformance.spec.workload import DOMAIN, RUN_LABEL

_GRACE_SECONDS = 10
_LOG_BYTES = 4 * 1024 * 1024  # room for a dump of every goroutine after a panic
_ANSWER_SECONDS = 60
_PLACEHOLDER = b"A placeholder made by training-conformance; delete it if no run is going on.\n"
_PLACEHOLDER_ATTEMPTS = 20


class WebhookServer:
    """The address and certificate with which one process serves its admission webhooks."""

    def __init__(self, host: str, folder: Path, port: int | None = None) -> None:
        self.host = host
        self.port = port or free_port()
        self._authority = trustme.CA()
        self._trust = ssl.create_default_context(cadata=self._authority.cert_pem.bytes().decode())
        certificate = self._authority.issue_cert(host)
        folder.mkdir(parents=True)
        self._authority.cert_pem.write_to_path(folder / "ca.crt")
        certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
        certificate.private_key_pem.write_to_path(folder / "tls.key")

    def redirect(self, configuration: Json, settings: Webhooks, owner: str, only_run: str | None) -> Json:
        """Points a configuration at this server; with `only_run`, for that run's namespaces alone."""
        name = configuration["metadata"]["name"]
        webhooks = copy.deepcopy(configuration.get("webhooks") or [])
        host = f"[{self.host}]" if ":" in self.host else self.host
        for webhook in webhooks:
            target = webhook["clientConfig"]
            path = target["service"].get("path") if "service" in target else urllib3.util.parse_url(target["url"]).path
            webhook["clientConfig"] = {
                "url": f"https://{host}:{self.port}{path or '/'}",
                "caBundle": base64.b64encode(self._authority.cert_pem.bytes()).decode(),
            }
            if settings.pod_label and any("pods" in rule["resources"] for rule in webhook.get("rules", [])):
                _narrow(webhook, "objectSelector", {"key": settings.pod_label, "operator": "Exists"})
            if only_run:
                _narrow(webhook, "namespaceSelector", {"key": RUN_LABEL, "operator": "In", "values": [only_run]})
        metadata = {"name": name if settings.keep_names else f"{DOMAIN}-{owner}-{name}"}
        return {**configuration, "metadata": metadata, "webhooks": webhooks}

    def answers(self, configurations: Sequence[Json]) -> bool:
        """Asks for each webhook's path, as a server listens before it has registered them all."""
        urls = [webhook["clientConfig"]["url"] for each in configurations for webhook in each["webhooks"]]
        with (
            suppress(urllib3.exceptions.HTTPError),
            urllib3.PoolManager(ssl_context=self._trust, retries=False, timeout=5) as pool,
        ):
            return all(pool.request("GET", url).status != 404 for url in urls)
        return False

    def is_on(self, port: int) -> bool:
        """Tells whether what listens on this port has the certificate."""
        with suppress(OSError), socket.create_connection((self.host, port), timeout=1) as plain:
            self._trust.wrap_socket(plain, server_hostname=self.host).close()
            return True
        return False


def _narrow(webhook: Json, selector: str, expression: Json) -> None:
    current = webhook.get(selector) or {}
    webhook[selector] = {**current, "matchExpressions": [*current.get("matchExpressions", []), expression]}


class Component:
    """A process that the run starts, stops and reads the log of. With `ask_user`, it is the user who starts it."""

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
        self._ask_user, self._asked = ask_user, False
        self.spec = spec
        self.command: Sequence[str] = ()  # of the latest start
        self.settings: list[str] = []  # likewise: its flags and variables, as its file has them
        self._log = log
        self._log_start = 0
        self._log_read = log.stat().st_size if log.exists() else 0
        self._child: Child | None = None
        self._help: dict[tuple[str, ...], str] = {}
        certificates = folder / "k8s-webhook-server" / "serving-certs"  # controller-runtime's place under TMPDIR
        self.server = WebhookServer(host, certificates, spec.webhooks.port if spec.webhooks else None)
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

    @property
    def pid(self) -> int | None:
        return child.pid if (child := self._child) else None

    def launch(self, command: Sequence[str], extra_args: Sequence[str]) -> None:
        require_free_ports(self.spec)
        self.command = command
        argv = [self._fill(part) if part in self.spec.command else part for part in command]
        flags = [*self.spec.args, *self._optional_args(argv)]
        self.settings = [*flags, *map("=".join, self.spec.env.items())]
        args = [*map(self._fill, flags), *extra_args]
        env = {"KUBECONFIG": self._variables["kubeconfig"], "TMPDIR": self._variables["dir"]}
        env |= {name: self._fill(value) for name, value in self.spec.env.items()}
        if self._ask_user:
            self._asked = True
            settings = [f"{name}={value}" for name, value in env.items()]
            line = shlex.join(["env", *settings, *(argv or ["PROGRAM"]), *args])
            return self._ask_user(f"Start {self.spec.name} in your debugger, like this. The run waits for it.\n{line}")
        self._log_start = self._log.stat().st_size if self._log.exists() else 0
        self._child = Child(self.spec.name, [*argv, *args], self._log, _environment() | env)

    def serves(self, configurations: Sequence[Json]) -> bool:
        """Tells whether its webhooks answer. It raises if they are being served on another port."""
        if self.server.answers(configurations):
            return True
        for port in self._listening() - {self.server.port}:
            if self.server.is_on(port):
                raise InputError(
                    f"{self.spec.name} serves its webhooks on port {port}, and not on {self.server.port}; "
                    f"write `port: {port}` under webhooks in the operator file"
                )
        return False

    def _listening(self) -> set[int]:
        with suppress(psutil.Error):
            sockets = psutil.Process(self._child.pid).net_connections("tcp") if self._child else []
            return {each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN}
        return set()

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
        """Returns the whole lines that it has logged since this was last asked."""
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
    """Returns one port for all the processes of an operator, so that one of them can call another."""
    return free_port()


def require_free_ports(process: Process) -> None:
    for port in filter(None, [*process.fixed_ports, process.webhooks and process.webhooks.port]):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("", port))
            except OSError as error:
                raise InfrastructureError(
                    f"{process.name} always listens on port {port}, which is not free ({error.strerror}); "
                    "stop whatever uses it, such as another run, or test an image with --cluster kind"
                ) from error


def ask(command: Sequence[str], flag: str) -> subprocess.CompletedProcess[str]:
    # A program that ignores the flag and starts work must not find the user's own cluster.
    env = {**_environment(), "KUBECONFIG": os.devnull}
    try:
        return subprocess.run(
            [*command, flag],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_ANSWER_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot run {' '.join(command)} {flag}: {error}") from error


def _environment() -> dict[str, str]:
    """Returns our environment, without what would lead a client to the cluster that we ourselves run in."""
    return {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_SERVICE_")}


def listed_in(help_text: str, args: Sequence[str]) -> list[str]:
    """Returns the arguments whose flag the help lists. Go prints one dash where it takes two."""
    flags = set(re.findall(r"(?<![\w-])--?(\w[\w.-]*)", help_text))
    return [arg for arg in args if arg.lstrip("-").partition("=")[0] in flags]


@contextmanager
def placeholder(path: Path) -> Iterator[None]:
    """Keeps some file at `path`, which all runs share. The last to leave removes it, unless it is somebody else's."""
    made = [folder for folder in path.parents if not os.path.exists(folder)]
    file = _share_placeholder(path)
    try:
        yield
    finally:
        if file:
            with file, suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if path.read_bytes() == _PLACEHOLDER:
                    path.unlink()
                    for folder in made:
                        folder.rmdir()


def _share_placeholder(path: Path) -> BinaryIO | None:
    for _ in range(_PLACEHOLDER_ATTEMPTS):  # a run that is leaving can remove the file or its folder at any point
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), path.open("xb") as new:
                new.write(_PLACEHOLDER)
            file = path.open("rb")
        except FileNotFoundError:
            continue
        except OSError as error:
            if os.path.exists(path):
                return None
            raise InfrastructureError(f"the operator needs a file at {path}: {error.strerror}") from error
        fcntl.flock(file, fcntl.LOCK_SH)
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()
    raise InfrastructureError(f"the operator needs a file at {path}, which is a broken link or keeps vanishing")
