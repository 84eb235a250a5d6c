"""The operator does nothing twice over: no second pod for a replica, and no loop."""

from collections import defaultdict

from conformance.judge.invariants.rule import JOB_DOCS, Checker, Findings, Invariant
from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.timeline import Entry
from conformance.spec import workload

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
        if entry["type"] == "action":
            self._actions += 1
            self._idle_writes.clear()

    def job_changed(self, job: Tracked) -> None:
        self._idle_writes[job.uid] += 1
        looping = self._idle_writes[job.uid] > IDLE_WRITES
        what = f"the job had been written {IDLE_WRITES} times while nothing else changed"
        self.check(NO_LOOP, looping, what, "writes to the job")

    def child_changed(self, child: Tracked) -> None:
        self._idle_writes.clear()
        for alias in self.observed.uids if isinstance(child, Pod) else ():
            self._pods_changed(alias)

    def _pods_changed(self, alias: str) -> None:
        replicas: dict[str, list[Pod]] = defaultdict(list)
        for pod in self.observed.pods(alias):
            group = self.observed.groups[alias].get(pod.role)
            if group and (pod.index is not None or group.replicas == 1):
                replicas[pod.label].append(pod)
        for label, pods in replicas.items():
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
