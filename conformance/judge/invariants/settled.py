"""Once a job has settled, its counters are those of its pods, and it has no pod that it does not ask for.

These compare two watches, so they are judged only at the end of an `always` or a `never` in which nothing changed.
A busy operator can be seconds behind with one job, so counters are judged only if it has written since its pods moved.
"""

from collections.abc import Iterator

from conformance.judge.entries import ActionLanded, Changed, Entry
from conformance.judge.invariants.children import CONTROLS_CHILDREN
from conformance.judge.invariants.rule import KUBEFLOW_TYPES, Checker, Findings, Invariant
from conformance.judge.invariants.status import CONVENTIONAL_STATUS
from conformance.judge.observed import Observed
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import paths
from conformance.spec.groups import Group
from conformance.spec.job import CounterName

COUNTED = Invariant(
    "counters-match-pods",
    "Once a job under way has settled, its counters agree with its pods",
    "core",
    f"{KUBEFLOW_TYPES}#L75",
    CONVENTIONAL_STATUS,
)
NO_SURPLUS = Invariant(
    "no-surplus-pods",
    "Once a job under way has settled, no role has more live pods than replicas",
    "core",
    f"{KUBEFLOW_TYPES}#L97",
    CONTROLS_CHILDREN,
)


class Settled(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._disturbed_at = 0.0  # by an action, or a change to a pod
        self._changed_at = 0.0  # anything at all
        self._stages: dict[str, object] = {}  # by pod
        self._written: set[str] = set()  # the jobs that have changed since a pod last changed its stage
        # An operator that is down, or whose requests are refused, or whose nodes are lost, is expected to be behind.
        self._is_hindered = any(
            each.operator or each.fault or each.applies or each.needs_nodes for each in observed.plan.effects
        )

    def note(self, entry: Entry) -> None:
        if isinstance(entry, Changed | ActionLanded):
            self._changed_at = entry.t
            if isinstance(entry, ActionLanded) or entry.kind == "Pod":
                self._disturbed_at = entry.t

    def child_changed(self, child: Tracked) -> None:
        if isinstance(child, Pod):
            stage = child.phase, child.terminating, child.deleted
            if self._stages.get(child.uid) != stage:
                self._stages[child.uid] = stage
                self._written.clear()

    def job_changed(self, job: Tracked) -> None:
        self._written.add(job.uid)

    def window_closed(self, opened_at: float) -> None:
        observed = self.observed
        is_quiet = observed.now - self._changed_at >= observed.plan.timing.reordering
        if is_quiet and self._disturbed_at <= opened_at and not (self._is_hindered or observed.plan.stepwise):
            for alias in observed.uids:
                self._check_job(alias)

    def _check_job(self, alias: str) -> None:
        observed, job = self.observed, self.observed.job(alias)
        if job is None or job.terminating or observed.states(alias) - {"Running"} != {"Unfinished"}:
            return
        for group in observed.groups[alias].values():
            pods = [pod for pod in observed.pods(alias) if pod.role == group.key]
            if not pods or any(pod.terminating and not pod.deleted for pod in pods):
                continue
            live, wanted = sum(pod.live for pod in pods), _most_replicas(job, group)
            what = f"{group.key} had {live} live pod(s) for {wanted} replica(s)"
            self.check(NO_SURPLUS, live > wanted, what, f"too many {group.key} pods")
            for name, least, most in _bounds(pods, group):
                if name in group.layout.counters and job.uid in self._written:
                    said = observed.counter(alias, group.key, name)
                    found = least if said < least else most
                    what = f"the job counted {said} {name} {group.key} pod(s), and had {found}"
                    signature = f"too {'few' if said < least else 'many'} {name} {group.key} pods counted"
                    self.check(COUNTED, not least <= said <= most, what, signature)


def _most_replicas(job: Tracked, group: Group) -> int:
    """A patch of raw fields, or an autoscaler, can resize a role without the case saying so."""
    fields = (path for path in group.fill(group.layout.replicas) if paths.split_document(path)[0] == paths.JOB)
    asked = [count for path in fields if isinstance(count := paths.read(job.raw, path), int)]
    return max([group.width, *asked]) * group.copies


def _bounds(pods: list[Pod], group: Group) -> Iterator[tuple[CounterName, int, int]]:
    """APIs differ on whether a pending pod is active, and on whether one that is gone or scaled away still counts."""
    present = [pod.phase for pod in pods if pod.present and (pod.index or 0) < group.indexes * group.copies]
    gone = len(pods) - len(present)
    yield "active", present.count("Running"), sum(pod.live for pod in pods)
    yield "succeeded", present.count("Succeeded"), present.count("Succeeded") + gone
    yield "failed", present.count("Failed"), present.count("Failed") + gone
