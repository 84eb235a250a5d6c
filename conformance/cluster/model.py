"""What the rest of the harness knows of a cluster: the options that ask for one, and one that is running."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from conformance.kube.client import Api
from conformance.spec.timing import USUAL, Timing
from conformance.spec.workload import DEFAULT_IMAGE

ClusterKind = Literal["local", "kind", "existing"]
Say = Callable[[str], None]  # tells the user of progress


@dataclass(frozen=True)
class ClusterOptions:
    kind: ClusterKind = "local"
    context: str | None = None  # existing: `in-cluster` means the pod's service account
    kubeconfig: Path | None = None  # existing
    kubernetes_version: str | None = None  # local
    control_plane: Path | None = None  # local: a folder with the four binaries
    node_image: str | None = None  # kind
    name: str | None = None  # kind: reuse the cluster of this name, or create it
    workers: int = 0  # kind: nodes that are kept for trials which need some of their own
    keep: bool = False  # the cluster, and on it the jobs that failed
    mirrors: dict[str, str] = field(default_factory=dict)  # kind: URLs by registry
    workload_image: str = DEFAULT_IMAGE
    workload_user: int | None = None  # None leaves the choice to the run
    timing: Timing = USUAL


@dataclass(frozen=True)
class Cluster:
    kind: ClusterKind
    kubeconfig: str | None  # a path, or several joined as in $KUBECONFIG; None inside a pod
    context: str | None
    kubernetes_version: str
    scripted_node: bool
    owned: bool  # this run created it, so nobody else depends on it
    host_address: str | None = None  # where the API server reaches a process on this machine, if it can
    kind_name: str | None = None
    run_id: str = ""
    private: Path | None = None  # a folder for secrets, which only this user can read and which goes with the run
    mirrors: dict[str, str] = field(default_factory=dict, hash=False)  # through which kind's nodes pull
    kept: bool = False  # by --keep
    timing: Timing = USUAL

    @property
    def ends_with_run(self) -> bool:
        return self.owned and not self.kept

    def connect(self) -> Api:
        return Api(self.kubeconfig, self.context, self.private, self.timing)
