"""What the rest of the harness knows of a cluster that is running."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from conformance.kube.client import Api
from conformance.options import ClusterKind
from conformance.spec.timing import USUAL, Timing

Say = Callable[[str], None]  # tells the user of progress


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
    tuning: tuple[str, ...] = ()  # the flags by which the run made its controller manager quicker

    @property
    def ends_with_run(self) -> bool:
        return self.owned and not self.kept

    def connect(self) -> Api:
        return Api(self.kubeconfig, self.context, self.private, self.timing)
