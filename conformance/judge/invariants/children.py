"""What is made for a job names its controller, or else nothing would collect it or wake the operator for it."""

from conformance.judge.invariants.rule import Checker, Findings, Invariant
from conformance.judge.observed import Observed, Pod, Tracked

FEATURE = "controls-children"

OWNED = Invariant(
    "children-have-a-controller",
    "Every pod and object that is made for a job has a controlling owner",
    "extended",
    "https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go#L232",
    FEATURE,
)


class Children(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._controlled: set[str] = set()  # at any time, as deleting a job may orphan them

    def child_changed(self, child: Tracked) -> None:
        if any(owner.get("controller") for owner in child.raw["metadata"].get("ownerReferences", [])):
            self._controlled.add(child.uid)

    def conclude(self) -> None:
        observed = self.observed
        given = {each.uid for each in observed.applied()}
        for alias in observed.uids:
            # Only a pod says for certain, by its role, that it was made from the job's template.
            strays = [each for each in observed.strays(alias) if isinstance(each, Pod) and each.role]
            for child in (*observed.owned(alias), *strays):
                if child.kind != "Event" and child.uid not in given:
                    what = f"{child.kind} {child.name} had no owner that is its controller"
                    self.check(OWNED, child.uid not in self._controlled, what, f"a {child.kind} with no controller")
