"""What an invariant is, and what every checker of some has in common."""

from dataclasses import dataclass, field

from conformance.judge.entries import Entry
from conformance.judge.observed import Observed
from conformance.judge.results import INVARIANT_PREFIX, Level
from conformance.judge.tracked import Tracked
from conformance.spec import paths
from conformance.spec.model import Json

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
    # For each invariant, every sort of breach by its signature, with how it first showed.
    breaches: dict[str, dict[str, str]] = field(default_factory=dict)
    exercised: set[str] = field(default_factory=set)

    @property
    def broken(self) -> dict[str, str]:
        return {invariant: next(iter(sorts.values())) for invariant, sorts in self.breaches.items()}

    @property
    def signatures(self) -> dict[str, list[str]]:
        return {invariant: sorted(sorts) for invariant, sorts in self.breaches.items()}


class Checker:
    """Sees a timeline up to its first gap, if it `reads_watches`."""

    reads_watches = True

    def __init__(self, observed: Observed, findings: Findings) -> None:
        self.observed, self.dialect, self._findings = observed, observed.plan.dialect, findings

    def check(self, invariant: Invariant, broken: object, what: str, signature: str, at: float | None = None) -> None:
        """Records that the invariant was exercised, and whether it was broken.

        The signature says what sort of breach it is, with no time, count or name, so that a baseline can know it
        in any case. Rewording one needs a migration.
        """
        if invariant.needs in (None, *self.dialect.features):
            self._findings.exercised.add(invariant.id)
            if broken:
                how = f"at {self.observed.now if at is None else at:.1f}s {what}"
                self._findings.breaches.setdefault(invariant.id, {}).setdefault(signature, how)

    def condition_for(self, job: Tracked, state: str) -> Json:
        """The condition by which the job reports a state; empty if it does so by a plain field."""
        path = next(each.path for name, each in self.dialect.states.items() if name == state)
        return (path.endswith("].status") and paths.read(job.raw, path.removesuffix(".status"))) or {}

    def note(self, entry: Entry) -> None:
        """Called for every entry, before the methods below."""

    def job_changed(self, job: Tracked) -> None:
        pass

    def child_changed(self, child: Tracked) -> None:
        """Called for a change to any object but a job."""

    def window_closed(self, opened_at: float) -> None:
        """Called when an `always` or a `never` ends: the watches have caught up, and the operator has answered."""

    def conclude(self) -> None:
        """Called at the end of the timeline, unless it had a gap."""
