"""A real control plane and the scripted node, as processes of this user on loopback."""

import os
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from conformance.cluster.handle import Cluster, ClusterOptions
from conformance.cluster.node import GRACE_SECONDS, NODE_NAME
from conformance.cluster.process import LOOPBACK, Child, free_port
from conformance.cluster.tools import Say, control_plane
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.spec.timing import USUAL, Timing

ETCD, API_SERVER, CONTROLLERS, SCHEDULER = "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"
NODE = "scripted-node"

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


class ControlPlane:
    def __init__(self, programs: Path, private: Path, logs: Path, timing: Timing = USUAL) -> None:
        from conformance.cluster.credentials import CONTEXT, Credentials  # slow, and other clusters need none

        self._logs, self.context, self._limit = logs, CONTEXT, timing.start
        self._children: dict[str, Child] = {}
        api_port, etcd_url, peer_url = free_port(), *(f"https://{LOOPBACK}:{free_port()}" for _ in range(2))
        server = f"https://{LOOPBACK}:{api_port}"
        keys = Credentials(private, server)
        self.kubeconfig = str(keys.kubeconfig)
        self.api = Api(self.kubeconfig, CONTEXT, private)
        etcd_tls = {
            "cert-file": keys.etcd.certificate,
            "key-file": keys.etcd.key,
            "trusted-ca-file": keys.etcd.authority,
            "client-cert-auth": "true",
        }
        client = {
            "kubeconfig": self.kubeconfig,
            "leader-elect": "false",
            "secure-port": 0,
            "kube-api-qps": 1000,
            "kube-api-burst": 2000,
        }
        flags: dict[str, dict[str, object]] = {
            ETCD: {
                "data-dir": private / "etcd",
                "listen-client-urls": etcd_url,
                "advertise-client-urls": etcd_url,
                "listen-peer-urls": peer_url,
                "initial-advertise-peer-urls": peer_url,
                "initial-cluster": f"default={peer_url}",
                "heartbeat-interval": 10,
                "election-timeout": 100,
                "unsafe-no-fsync": "true",
                "backend-batch-interval": "1s",
                "logger": "zap",
                "log-level": "error",
                **etcd_tls,
                **{f"peer-{flag}": value for flag, value in etcd_tls.items()},
            },
            API_SERVER: {
                "bind-address": LOOPBACK,
                "advertise-address": LOOPBACK,
                "endpoint-reconciler-type": "none",  # an Endpoints object may not name a loopback address
                "secure-port": api_port,
                "tls-cert-file": keys.api.certificate,
                "tls-private-key-file": keys.api.key,
                "token-auth-file": keys.tokens,
                "anonymous-auth": "false",
                "authorization-mode": "RBAC",
                "etcd-servers": etcd_url,
                "etcd-cafile": keys.etcd.authority,
                "etcd-certfile": keys.etcd.certificate,
                "etcd-keyfile": keys.etcd.key,
                "kubelet-certificate-authority": keys.node.authority,
                "kubelet-client-certificate": keys.node.certificate,
                "kubelet-client-key": keys.node.key,
                "kubelet-preferred-address-types": "InternalIP",
                "service-account-issuer": server,
                "service-account-key-file": keys.signing_key,
                "service-account-signing-key-file": keys.signing_key,
                "service-cluster-ip-range": "10.96.0.0/16",
                "disable-admission-plugins": "TaintNodesByCondition",  # a new node is ready at once
                "enable-priority-and-fairness": "false",
                "allow-privileged": "true",
                "profiling": "false",
            },
            CONTROLLERS: {
                **client,
                "controllers": _ENABLED_CONTROLLERS,
                "root-ca-file": keys.api.authority,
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
        self._commands = {
            name: [str(programs / name), *(f"--{flag}={value}" for flag, value in values.items())]
            for name, values in flags.items()
        }
        self._commands[NODE] = [sys.executable, "-P", "-m", "conformance.cluster.node", str(private)]

    def start(self) -> str:
        """Returns the Kubernetes version."""
        self._launch(ETCD)
        self._launch(API_SERVER)
        self._launch(NODE)
        self._await("the API server", self._ready)
        version = self.api.get("/version")
        if (minor := int(version["minor"].rstrip("+"))) >= 28:
            self._commands[CONTROLLERS].append("--concurrent-job-syncs=20")
        if minor >= 29:  # before, it was part of the node lifecycle controller
            self._commands[CONTROLLERS].append("--controllers=taint-eviction-controller")
        self._launch(CONTROLLERS)
        self._launch(SCHEDULER)
        self._await(
            "the scripted node",
            lambda: self.api.get(resource_path("v1", "nodes", name=NODE_NAME))["status"].get("conditions"),
        )
        account = resource_path("v1", "serviceaccounts", "default", "default")
        self._await("the controller manager", lambda: self.api.find(account))
        return str(version["gitVersion"])

    def restart(self, name: str) -> None:
        self._children.pop(name).kill()
        self._launch(name)
        self._await("the API server", self._ready)

    def stop(self) -> None:
        """Nothing in it is worth a graceful end."""
        for child in reversed(self._children.values()):
            child.kill()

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
        self._children[name] = Child(name, self._commands[name], self._logs / f"{name}.log", env)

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
        with known(plane, plane.start(), run_id, private) as cluster:
            yield cluster
    finally:
        plane.stop()


@contextmanager
def known(plane: Plane, version: str, run_id: str, private: Path, kept: bool = False) -> Iterator[Cluster]:
    """So that the functions below can reach it."""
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
    """Why a control-plane process of ours died; None if none did, or if this process did not start any."""
    plane = _planes.get(cluster.kubeconfig)
    return plane.trouble() if plane else None


def abandon(cluster: Cluster) -> None:
    """Ends a control plane of ours that is frozen, so that no request waits for it."""
    if plane := _planes.get(cluster.kubeconfig):
        plane.stop()


def restart(cluster: Cluster, program: str) -> None:
    if (plane := _planes.get(cluster.kubeconfig)) is None:
        raise InputError(f"only the process that started a local cluster can restart its {program}")
    plane.restart(program)


def restart_api_server(cluster: Cluster) -> None:
    """Kills it, and returns when the next one is ready."""
    restart(cluster, API_SERVER)
