"""What the user asked a run to do."""

from dataclasses import dataclass, field
from pathlib import Path

from conformance.cluster.handle import ClusterOptions
from conformance.judge.results import Level
from conformance.operator.handle import OperatorOptions
from conformance.spec.timing import Timing

# Trials at a time. A real kubelet starts only a pod or two a second on two cores, unlike the scripted node.
DEFAULT_PARALLEL = {"local": 96, "kind": 16, "existing": 16}


@dataclass(frozen=True)
class Settings:
    cluster: ClusterOptions = field(default_factory=ClusterOptions)
    operator: OperatorOptions = field(default_factory=OperatorOptions)
    dialects: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    template: Path | None = None
    baseline: str | None = None
    snapshot: Path | None = None
    account: bool = False  # a snapshot needs one too
    level: Level = "extended"
    out: Path = Path("reports/latest")
    parallel: int | None = None
    repeat: int = 1
    shard: tuple[int, int] | None = None
    cells: frozenset[tuple[str, str]] | None = None  # only these cases, each on these dialects
    fail_fast: bool = False
    pause_on_failure: bool = False
    flags: tuple[str, ...] = ()  # those that name the cluster and the operator, for the command that reruns a case

    def wants(self, case: str, dialect: str) -> bool:
        return self.cells is None or (case, dialect) in self.cells

    @property
    def timing(self) -> Timing:
        return self.cluster.timing

    @property
    def time_scale(self) -> float:
        return self.timing.scale

    @property
    def at_a_time(self) -> int:
        return DEFAULT_PARALLEL[self.cluster.kind] if self.parallel is None else max(self.parallel, 1)
