"""What an invariant is, and what every checker of some has in common."""

from dataclasses import dataclass, field

from conformance.judge.observed import Observed, Tracked
from conformance.judge.results import INVARIANT_PREFIX, Level
from conformance.judge.timeline import Entry

JOB_DOCS = "https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md"
KUBEFLOW_TYPES = "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go"


@dataclass(frozen=True)
class Invariant:
    name: str
    title: str
    level: Level
    basis: str
    needs: str | None = None  # the feature by which a dialect promises it, if not every API does

    @property
    def id(self) -> str:
        return INVARIANT_PREFIX + self.name


@dataclass
class Findings:
    broken: dict[str, str] = field(default_factory=dict)  # with how, the first time
    exercised: set[str] = field(default_factory=set)


class Checker:
    """Sees a timeline up to its first gap."""

    def __init__(self, observed: Observed, findings: Findings) -> None:
        self.observed, self.dialect, self._findings = observed, observed.plan.dialect, findings

    def check(self, invariant: Invariant, broken: object, what: str) -> None:
        if invariant.needs in (None, *self.dialect.features):
            self._findings.exercised.add(invariant.id)
            if broken:
                self._findings.broken.setdefault(invariant.id, f"at {self.observed.now:.1f}s {what}")

    def note(self, entry: Entry) -> None:
        """Any entry, before the calls below."""

    def job_changed(self, job: Tracked) -> None:
        pass

    def child_changed(self, child: Tracked) -> None:
        """Any object but a job."""

    def window_closed(self, opened_at: float) -> None:
        """The watches have caught up, and the operator has answered a job that was submitted after `opened_at`."""

    def conclude(self) -> None:
        """Not called after a gap."""
