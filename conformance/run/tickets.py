"""What passes between the desk, which hands out trials, and the threads that run them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.cluster.handle import Cluster
from conformance.judge.results import Trial, Verdict
from conformance.spec import workload
from conformance.spec.plan import Plan

if TYPE_CHECKING:
    from conformance.operator.faults import Hit

Cell = tuple[str, str]  # a case and a dialect


@dataclass(frozen=True)
class Venue:
    cluster: Cluster
    run_id: str
    out: Path
    workload_image: str
    time_scale: float
    workload_user: int | None = workload.USER  # None where admission assigns the user itself
    may_disrupt: bool = False  # cases may make cluster-wide objects


@dataclass(frozen=True, eq=False)
class Ticket:
    plan: Plan
    evidence: str  # a folder within `out`
    repeat: int = 1

    @property
    def cell(self) -> Cell:
        return self.plan.id, self.plan.dialect.name

    def unrun(self, verdict: Verdict, message: str, untestable: bool = False) -> Trial:
        """The outcome of a trial that left no timeline to judge."""
        return Trial(
            verdict=verdict,
            message=message,
            untestable=untestable,
            seen=message,
            variant=self.plan.variant,
            repeat=self.repeat,
        )


@dataclass(frozen=True)
class Assignment:
    number: int
    ticket: Ticket
    namespace: str
    alone: bool  # suspected of a crash, and so run with nothing beside it


@dataclass(frozen=True)
class Pulse:
    """When a throwaway job was submitted, and when the operator made its pod; on the machine's monotonic clock."""

    sent: float
    answered: float


@dataclass(frozen=True)
class News:
    abort: str | None = None
    crash: str | None = None
    pulse: Pulse | None = None
    hits: list["Hit"] = field(default_factory=list)
