"""The operator gives its children a controller, and does nothing twice over: no second pod, and no loop."""

from collections import defaultdict

from conformance.judge.entries import ActionBegan, Entry
from conformance.judge.invariants.rule import JOB_DOCS, Checker, Findings, Invariant
from conformance.judge.observed import Observed
from conformance.judge.tally import Marks
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import workload
from conformance.spec.job import ALL

# On 839 timelines of training-operator v1.9.4 and the Job controller, the most was 3 writes and no needless pod.
IDLE_WRITES = 20
NEEDLESS_PODS = 5

ONE_POD = Invariant("one-live-pod-per-replica", "No replica has two live pods at once", "extended", JOB_DOCS)
NO_LOOP = Invariant(
    "no-hot-loop",
    "The operator does not loop on writing a job, or on creating and deleting its pods",
    "extended",
    "https://github.com/kubeflow/trainer/issues/1709",
)


class Churn(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._idle_writes: dict[str, int] = defaultdict(int)
        self._actions = 0

    def note(self, entry: Entry) -> None:
        if isinstance(entry, ActionBegan):
            self._actions += 1
            self._idle_writes.clear()

    def job_changed(self, job: Tracked) -> None:
        self._idle_writes[job.uid] += 1
        looping = self._idle_writes[job.uid] > IDLE_WRITES
        what = f"the job had been written {IDLE_WRITES} times while nothing else changed"
        self.check(NO_LOOP, looping, what, "writes to the job")

    def child_changed(self, child: Tracked) -> None:
        self._idle_writes.clear()
        if isinstance(child, Pod):
            self._pods_changed()

    def _by_replica(self, item: Tracked) -> Marks:
        observed = self.observed
        for alias in observed.jobs_of(item) if isinstance(item, Pod) else ():
            pod = observed.as_pod(alias, ALL, item)
            group = pod and observed.groups[alias].get(pod.role)
            if pod and group and (pod.index is not None or group.replicas == 1):
                yield (alias, pod.label), pod.uid

    def _pods_changed(self) -> None:
        replicas = self.observed.tally(None, "replicas", self._by_replica)
        for name in replicas.fresh:
            pods = [each for each in self.observed.in_order(replicas[name]) if isinstance(each, Pod)]
            label = pods[0].label
            live = [pod.name for pod in pods if pod.live]
            self.check(
                ONE_POD, len(live) > 1, f"{label} had the live pods {' and '.join(live)}", f"two {pods[0].role} pods"
            )
            # Replacing a pod whose script ended it, or once for each action, is no loop.
            needless = sum(not pod.present and pod.env.get(workload.SCRIPT) == "wait" for pod in pods)
            looping = needless >= NEEDLESS_PODS + self._actions
            self.check(
                NO_LOOP, looping, f"{label} had been created and deleted {needless} times", f"{pods[0].role} pods"
            )


CONTROLS_CHILDREN = "controls-children"

OWNED = Invariant(
    "children-have-a-controller",
    "Every pod and object that is made for a job has a controlling owner",
    "extended",
    "https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/types.go#L232",
    CONTROLS_CHILDREN,
)


class Children(Checker):
    """Without a controlling owner, nothing would collect an object or wake the operator for it."""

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
