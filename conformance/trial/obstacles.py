"""Why a pod is not running: the node is slow, which stops the clock; or the pod will never run, which is said."""

import json
import re
import time
from collections.abc import Collection
from dataclasses import dataclass

from conformance.cluster.pods import NO_IMAGE, Pulls
from conformance.judge.observed import Observed
from conformance.judge.tally import Marks
from conformance.judge.tracked import Pod, Tracked
from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.spec import paths, workload
from conformance.spec.case import Case
from conformance.spec.job import TERMINAL
from conformance.spec.model import Json

_NODE_IS_BUSY = {"ContainerCreating", "PodInitializing"}
# The scheduler's words for nodes that would not do even if every other pod left them.
_FITS_NO_NODE = re.compile(r"Preemption is not helpful|Insufficient \S+/|didn't match Pod's node affinity")
_MAY_PASS = re.compile(r"No preemption victims|node\.kubernetes\.io/")
_NO_POD = re.compile(r"forbidden: .*(not found|no PriorityClass)|is invalid: ")
_TOO_PRIVILEGED = re.compile("violates PodSecurity|security context constraint")
# The fields of a pod with which a job can ask for each obstacle.
_PLACEMENT = ("nodeSelector", "affinity", "resources", "volumes", "schedulerName", "topologySpreadConstraints")
_ASKED_BY = {
    "image": ("image",),
    "placement": (*_PLACEMENT, "resourceClaims", "nodeName", "runtimeClassName"),
    "settings": ("env", "envFrom", "volumes", "securityContext"),
    "admission": ("",),
}


@dataclass(frozen=True)
class Obstacle:
    reason: str
    sort: str
    pod: str = ""  # its UID


def delay(
    observed: Observed, now: float, excused: frozenset[str] = frozenset(), lost: Collection[str] = ()
) -> str | None:
    """Names a pod that waits for the cluster, and not for the operator. No wait helps one on a `lost` node."""
    pods = [pod for pod in _unsteady(observed) if pod.node not in lost]
    pods = [pod for pod in pods if not _is_held_back(pod, observed.plan.case)]
    return next(filter(None, (_delay(pod, now) for pod in pods if pod.uid not in excused or pod.terminating)), None)


def _unsteady(observed: Observed) -> list[Pod]:
    """Leaves out the pods that have gone or are simply running, which in a large job are nearly all."""

    def marks(pod: Tracked) -> Marks:
        if isinstance(pod, Pod) and not pod.deleted:
            runs = pod.live and pod.node and pod.phase == "Running" and "running" in pod.state()
            if not runs or any("waiting" in each.get("state", {}) for each in pod.statuses.values()):
                yield "pods", pod.uid

    return [pod for pod in observed.in_order(observed.tally(None, "unsteady", marks)["pods"]) if isinstance(pod, Pod)]


def _is_held_back(pod: Pod, case: Case) -> bool:
    """Whether it waits for room that the case made short, or for a gang that its operator has not completed."""
    is_refused = paths.read(pod.raw, "status.conditions[type=PodScheduled].status") == "False"
    return not pod.node and bool(case.nodes or (case.with_ and is_refused and "pod group" in _scheduler_says(pod)))


def _uses_its_grace(pod: Pod, now: float) -> bool:
    """A program that does not end on SIGTERM has its grace period by the job's own wish."""
    ends_at_once = pod.env.get(workload.ON_TERM, "ignore") != "ignore"
    grace = pod.raw["metadata"].get("deletionGracePeriodSeconds", 0)
    return not ends_at_once and pod.phase == "Running" and now < (pod.removed_at or 0) + grace


def _delay(pod: Pod, now: float) -> str | None:
    spec, states = pod.raw["spec"], [each.get("state", {}) for each in pod.statuses.values()]
    if pod.terminating and pod.phase not in TERMINAL:
        return None if _uses_its_grace(pod, now) else f"the node has not yet stopped {pod.label}"
    if not pod.live:
        return None
    if "terminated" in pod.state() and not pod.held_by:
        return f"the node has not yet restarted or ended {pod.label}"
    if not spec.get("nodeName"):
        return None if spec.get("schedulingGates") else f"{pod.label} cannot be scheduled: {_scheduler_says(pod)}"
    inits = [each for each in spec.get("initContainers", []) if each.get("restartPolicy") == "Always"]
    states = [
        each for each in states if each not in [pod.state(init["name"]) for init in inits] or "running" not in each
    ]
    if pod.phase == "Pending" and not pod.restarts and all(map(_awaits_node, states)):
        said = [each["waiting"]["message"] for each in states if each.get("waiting", {}).get("message")]
        return ": ".join([f"the node has not started {pod.label}", *said[:1]])
    return None


def _scheduler_says(pod: Pod) -> str:
    return paths.read(pod.raw, "status.conditions[type=PodScheduled].message") or "no word from the scheduler"


def _awaits_node(state: Json) -> bool:
    reason = state.get("waiting", {}).get("reason")
    return reason in (*_NODE_IS_BUSY, *NO_IMAGE, "CreateContainerConfigError") or "terminated" in state


class Obstacles:
    """Looks out for what will keep a trial's pods from ever running."""

    def __init__(self, api: Api, observed: Observed, fixed_cluster: bool) -> None:
        self._api, self._observed, self._fixed_cluster = api, observed, fixed_cluster
        effects, timing = observed.plan.effects, observed.plan.timing
        submit = next(at for at, each in enumerate(effects) if each.submits)
        mends = any(each.applies for each in effects[submit:])
        self._patience = timing.obstacle_after_apply if mends else timing.obstacle
        owners = [*observed.plan.case.jobs().values(), *observed.plan.case.changes(), *(e.prepares for e in effects)]
        overlays = [
            each for owner in owners if owner for role in owner.roles.values() for each in (role.pod, role.container)
        ]
        self._asked = json.dumps([each for each in overlays if each]).strip("[]")
        self._since: dict[tuple[str, str], float] = {}
        self._pulls = Pulls()
        self._events: list[Json] = []
        self._events_read = time.monotonic()

    def is_asked_for(self, obstacle: Obstacle) -> bool:
        """Did the case itself set it up? Then time runs, as what the operator makes of it is the point."""
        return any(f'"{field}' in self._asked for field in _ASKED_BY[obstacle.sort])

    def read_events(self, namespace: str, pods: list[Pod]) -> None:
        """Only events tell of a missing volume or a refused pod. A job that the harness wrote alone has neither."""
        plan = self._observed.plan
        waits = self._observed.uids and (not pods or any(pod.live and pod.phase == "Pending" for pod in pods))
        is_due = time.monotonic() - self._events_read > plan.timing.event_reread
        if waits and is_due and (self._asked or plan.users_job):
            listing = self._api.get(resource_path("v1", "events", namespace), fieldSelector="type=Warning")
            self._events, self._events_read = listing["items"], time.monotonic()

    def forbidden_by_cluster(self) -> str | None:
        """Its plain pods are admitted, as the canary has shown, so it is the case's own fields that are not."""
        messages = (each.get("message", "") for each in self._events if self._asked and not self._fixed_cluster)
        return next(filter(_TOO_PRIVILEGED.search, messages), None)

    def lasting(self) -> list[Obstacle]:
        pods = _unsteady(self._observed)
        found = [each for pod in pods if pod.live and (each := self._of(pod))]
        retried = {pod.uid for pod in pods if pod.live and self._awaits_another_pull(pod)}
        if not self._observed.all_pods():
            refusals = [each["message"] for each in self._events if _NO_POD.search(each.get("message", ""))]
            found += [Obstacle(f"its pods are refused: {each}", "admission") for each in refusals[-1:]]
        now = time.monotonic()
        self._since = {(each.pod, each.sort): self._since.get((each.pod, each.sort), now) for each in found}
        return [each for each in found if self._will_last(each, now, each.pod in retried)]

    def _will_last(self, obstacle: Obstacle, now: float, is_retried: bool) -> bool:
        if obstacle.sort == "image":
            return self.is_asked_for(obstacle) or not is_retried
        # A cluster that is not ours may yet add a node or a volume for a user's job.
        is_final = self.is_asked_for(obstacle) or bool(self._fixed_cluster and self._observed.plan.users_job)
        return is_final and now - self._since[obstacle.pod, obstacle.sort] >= self._patience

    def _awaits_another_pull(self, pod: Pod) -> bool:
        """A pull is awaited only while the clock stands still for it, or the operator would get the blame."""
        return not self._pulls.given_up(pod.raw) and bool(_delay(pod, self._observed.now))

    def _of(self, pod: Pod) -> Obstacle | None:
        for waiting in (pod.state(name).get("waiting", {}) for name in pod.statuses):
            words = waiting.get("message", waiting.get("reason"))
            if waiting.get("reason") in NO_IMAGE:
                return Obstacle(f"the image of {pod.label} cannot be pulled: {words}", "image", pod.uid)
            if waiting.get("reason") == "CreateContainerConfigError":
                return Obstacle(f"{pod.label} cannot start: {words}", "settings", pod.uid)
        spec, words = pod.raw["spec"], _scheduler_says(pod)
        if not (pod.node or spec.get("schedulingGates") or self._observed.plan.own_nodes):
            unheard = '"schedulerName"' in self._asked and not paths.read(pod.raw, "status.conditions[0]")
            may_pass = _MAY_PASS.search(words) and not re.search(r"Insufficient \S+/", words)
            if unheard or (_FITS_NO_NODE.search(words) and not may_pass):
                cause = re.split(r"[.,] (?:no new claims|preemption:)", words)[0]
                return Obstacle(f"{pod.label} can never be scheduled: {cause}", "placement", pod.uid)
        if pod.phase == "Pending" and all("waiting" in each.get("state", {}) for each in pod.statuses.values()):
            own = (each for each in self._events if each["involvedObject"].get("uid") == pod.uid)
            for words in (each["message"] for each in own if each.get("reason") == "FailedMount"):
                if re.search("not found|non-existent", words):
                    return Obstacle(f"{pod.label} cannot start: {words}", "settings", pod.uid)
        return None
