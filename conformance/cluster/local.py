"""A real control plane and the scripted node, as processes of this user on loopback."""

import json
import os
import platform
import secrets
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import trustme

from conformance.cluster.model import Cluster, Say
from conformance.cluster.node import GRACE_SECONDS, NODE_NAME
from conformance.cluster.process import LOOPBACK, Child, free_port
from conformance.cluster.tools import control_plane
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.kubeconfig import token_kubeconfig
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec.timing import USUAL, Timing

ETCD, API_SERVER, CONTROLLERS, SCHEDULER = "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"
NODE = "scripted-node"
AUDIT_LOG = "audit.log"  # in the private folder
_CONTEXT = "local"
_RATE_LIMIT = ("--kube-api-qps=1000", "--kube-api-burst=2000")
_JOB_WORKERS = "--concurrent-job-syncs=20"
# Files in the private folder, where the programs run; etcd wants them named like a host and a port.
# Behind TLS, etcd serves gRPC through a much slower HTTP server.
_ETCD_SOCKET, _PEER_SOCKET = "unix://etcd:0", "unix://etcd-peer:0"

# Short names, which every version accepts.
_ENABLED_CONTROLLERS = (
    "job,ttl-after-finished,garbagecollector,podgc,namespace,serviceaccount,resourcequota,root-ca-cert-publisher,"
    "clusterrole-aggregation,disruption,deployment,replicaset,statefulset,nodelifecycle"
)


class Plane(Protocol):
    kubeconfig: str
    context: str

    def trouble(self) -> str | None: ...
    def restart(self, name: str) -> None: ...
    def stop(self) -> None: ...


_planes: dict[str | None, Plane] = {}  # by kubeconfig


@dataclass(frozen=True)
class Identity:
    """A certificate with an authority of its own, so trusting that admits only those who can read the key."""

    authority: Path
    certificate: Path
    key: Path

    @classmethod
    def at(cls, folder: Path, name: str) -> "Identity":
        return cls(folder / f"{name}-ca.crt", folder / f"{name}.crt", folder / f"{name}.key")

    @classmethod
    def issue(cls, folder: Path, name: str) -> "Identity":
        identity, authority = cls.at(folder, name), trustme.CA()
        leaf = authority.issue_cert(LOOPBACK, "localhost", common_name=name)
        authority.cert_pem.write_to_path(identity.authority)
        leaf.cert_chain_pems[0].write_to_path(identity.certificate)
        leaf.private_key_pem.write_to_path(identity.key)
        return identity


def _commands(programs: Path, private: Path, timing: Timing) -> dict[str, list[str]]:
    """Returns each program's command. The keys and the kubeconfig go in `private`, which only this user may enter."""
    api, node, signer = (Identity.issue(private, name) for name in ("api", "node", "service-accounts"))
    api_port, token = free_port(), secrets.token_hex(32)
    server, tokens, kubeconfig = f"https://{LOOPBACK}:{api_port}", private / "tokens.csv", private / "kubeconfig"
    tokens.write_text(f"{token},admin,admin,system:masters\n")
    kubeconfig.touch(0o600)
    kubeconfig.write_text(json.dumps(token_kubeconfig(_CONTEXT, server, api.authority.read_bytes(), token)))
    client = {"kubeconfig": kubeconfig, "leader-elect": "false", "secure-port": 0}
    flags: dict[str, dict[str, object]] = {
        ETCD: {
            "data-dir": private / "etcd",
            "listen-client-urls": _ETCD_SOCKET,
            "advertise-client-urls": _ETCD_SOCKET,
            "listen-peer-urls": _PEER_SOCKET,
            "initial-advertise-peer-urls": _PEER_SOCKET,
            "initial-cluster": f"default={_PEER_SOCKET}",
            "heartbeat-interval": 40,  # it leads sooner than by default, and is not woken 100 times a second
            "election-timeout": 200,
            "unsafe-no-fsync": "true",
            "backend-batch-interval": "1s",
            "logger": "zap",
            "log-level": "error",
        },
        API_SERVER: {
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "endpoint-reconciler-type": "none",  # an Endpoints object may not name a loopback address
            "secure-port": api_port,
            "tls-cert-file": api.certificate,
            "tls-private-key-file": api.key,
            "token-auth-file": tokens,
            "anonymous-auth": "false",
            "authorization-mode": "RBAC",
            "etcd-servers": _ETCD_SOCKET,
            "etcd-count-metric-poll-period": 0,
            "etcd-db-metric-poll-interval": 0,
            "kubelet-certificate-authority": node.authority,
            "kubelet-client-certificate": node.certificate,
            "kubelet-client-key": node.key,
            "kubelet-preferred-address-types": "InternalIP",
            "service-account-issuer": server,
            "service-account-key-file": signer.key,
            "service-account-signing-key-file": signer.key,
            "service-cluster-ip-range": "10.96.0.0/16",
            "disable-admission-plugins": "TaintNodesByCondition",  # a new node is ready at once
            "enable-priority-and-fairness": "false",
            "allow-privileged": "true",
            "profiling": "false",
        },
        CONTROLLERS: {
            **client,
            "controllers": _ENABLED_CONTROLLERS,
            "root-ca-file": api.authority,
            "concurrent-gc-syncs": 40,
            "concurrent-resource-quota-syncs": 10,
            "concurrent-ttl-after-finished-syncs": 10,
            # Emptying a namespace takes about 100 requests; more workers would starve the cases that still run.
            "concurrent-namespace-syncs": 2,
            "node-monitor-period": "500ms",
            "node-monitor-grace-period": f"{GRACE_SECONDS * timing.scale}s",
            # Many trials lose a node at once, which the controller would take for an outage and sit out.
            "node-eviction-rate": 100,
            "unhealthy-zone-threshold": 1,
        },
        SCHEDULER: dict(client),
    }
    commands = {
        name: [str(programs / name), *(f"--{flag}={value}" for flag, value in values.items())]
        for name, values in flags.items()
    }
    commands[SCHEDULER] += _RATE_LIMIT
    files = map(str, (kubeconfig, node.authority, node.certificate, node.key))
    return commands | {NODE: [sys.executable, "-P", "-m", "conformance.cluster.node", *files]}


def controller_tuning(options: ClusterOptions) -> tuple[str, ...]:
    """A kept cluster serves runs of every sort, so it is always tuned."""
    return () if options.untuned and not options.keep else (*_RATE_LIMIT, _JOB_WORKERS)


class ControlPlane:
    def __init__(self, programs: Path, private: Path, logs: Path, timing: Timing = USUAL) -> None:
        self._private, self._logs, self._limit = private, logs, timing.start
        self._children: dict[str, Child] = {}
        self._commands = _commands(programs, private, timing)
        self.kubeconfig, self.context = str(private / "kubeconfig"), _CONTEXT
        self.api = Api(self.kubeconfig, _CONTEXT, private)

    def audit(self) -> None:
        """Has the API server log every request, once it starts."""
        rules = [{"level": "Metadata", "omitStages": ["RequestReceived"]}]
        policy = self._private / "audit.json"
        policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}))
        log = [f"--audit-log-path={self._private / AUDIT_LOG}", "--audit-log-maxsize=100000"]  # it must not rotate
        self._commands[API_SERVER] += [f"--audit-policy-file={policy}", *log]

    def start(self, tuning: Sequence[str] = (*_RATE_LIMIT, _JOB_WORKERS)) -> str:
        """Starts every program, and returns the Kubernetes version."""
        self._launch(ETCD)
        self._launch(API_SERVER)
        self._launch(NODE)
        self._await("the API server", self._ready)
        version = self.api.get("/version")
        minor = int(version["minor"].rstrip("+"))
        self._commands[CONTROLLERS] += [each for each in tuning if each != _JOB_WORKERS or minor >= 28]
        if minor >= 29:  # before, it was part of the node lifecycle controller
            self._commands[CONTROLLERS].append("--controllers=taint-eviction-controller")
        self._launch(CONTROLLERS)
        self._launch(SCHEDULER)
        node = resource_path("v1", "nodes", name=NODE_NAME)
        self._await("the scripted node", lambda: self.api.get(node)["status"].get("conditions"))
        account = resource_path("v1", "serviceaccounts", "default", "default")
        self._await("the controller manager", lambda: self.api.find(account))
        return str(version["gitVersion"])

    def restart(self, name: str) -> None:
        self._children.pop(name).kill()
        self._launch(name)
        self._await("the API server", self._ready)

    def stop(self) -> None:
        """Kills every program, as nothing in them is worth a graceful end."""
        for child in reversed(self._children.values()):
            child.kill()

    def processes(self) -> dict[str, int]:
        return {name: child.pid for name, child in self._children.items()}

    def trouble(self) -> str | None:
        for child in list(self._children.values()):
            if not child.running:
                return f"{child.name} ended with code {child.returncode}. The end of {child.log}:\n{child.tail()}"
        return None

    def _launch(self, name: str) -> None:
        # etcd refuses to start when a variable repeats a flag, and nothing here should go through a proxy.
        env = {key: value for key, value in os.environ.items() if not key.startswith("ETCD_")}
        env |= {"NO_PROXY": "*", "no_proxy": "*", "GOGC": "200"}
        if name != API_SERVER:  # none needs a whole core, and waking a second thread costs more than it gives
            env["GOMAXPROCS"] = "1"
        if platform.machine() in ("aarch64", "arm64"):
            env["ETCD_UNSUPPORTED_ARCH"] = "arm64"  # etcd 3.4 insists
        folder = None if name == NODE else self._private
        self._children[name] = Child(name, self._commands[name], self._logs / f"{name}.log", env, folder)

    def _ready(self) -> bool:
        return self.api.open("GET", "/readyz").data == b"ok"

    def _await(self, what: str, check: Callable[[], object]) -> None:
        last = ""

        def done() -> object:
            nonlocal last
            if trouble := self.trouble():
                raise InfrastructureError(f"the local cluster did not start: {trouble}")
            try:
                return check()
            except ApiError as error:
                last = f" ({error})"
                return False

        if not until(done, self._limit, longest_pause=0.1):
            raise InfrastructureError(f"{what} was not ready after {self._limit:g} s{last}; see {self._logs}")


@contextmanager
def local_cluster(options: ClusterOptions, run_id: str, private: Path, logs: Path, say: Say) -> Iterator[Cluster]:
    programs = control_plane(options.kubernetes_version, options.control_plane, say)
    say("Starting the local cluster")
    plane = ControlPlane(programs, private, logs, options.timing)
    try:
        if options.audited:
            plane.audit()
        with registered(plane, plane.start(controller_tuning(options)), run_id, private) as cluster:
            yield cluster
    finally:
        plane.stop()


@contextmanager
def registered(plane: Plane, version: str, run_id: str, private: Path, kept: bool = False) -> Iterator[Cluster]:
    """Yields the cluster of a control plane, which `health`, `abandon` and `restart` can meanwhile reach."""
    _planes[plane.kubeconfig] = plane
    try:
        yield Cluster(
            "local",
            plane.kubeconfig,
            plane.context,
            version,
            scripted_node=True,
            owned=True,
            host_address=LOOPBACK,
            run_id=run_id,
            private=private,
            kept=kept,
        )
    finally:
        del _planes[plane.kubeconfig]


def health(cluster: Cluster) -> str | None:
    """Says why a control-plane process of ours died. It is None if none did, or if this process started none."""
    plane = _planes.get(cluster.kubeconfig)
    return plane.trouble() if plane else None


def processes(cluster: Cluster) -> dict[str, int]:
    """Returns the id of each program's process, if this process started them."""
    plane = _planes.get(cluster.kubeconfig)
    return plane.processes() if isinstance(plane, ControlPlane) else {}


def abandon(cluster: Cluster) -> None:
    """Ends a control plane of ours that is frozen, so that no request waits for it."""
    if plane := _planes.get(cluster.kubeconfig):
        plane.stop()


def restart(cluster: Cluster, program: str = API_SERVER) -> None:
    """Kills a program of the control plane, starts it again, and returns when the API server is ready."""
    if (plane := _planes.get(cluster.kubeconfig)) is None:
        raise InputError(f"only the process that started a local cluster can restart its {program}")
    plane.restart(program)
