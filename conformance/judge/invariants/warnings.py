"""The operator raises no false alarm about a job, and does not panic over one."""

import re

from conformance.judge.entries import Aborted, Crashed, Entry, EventsRead, Obstructed, PanicsRead
from conformance.judge.invariants.rule import Checker, Findings, Invariant
from conformance.judge.observed import Observed
from conformance.judge.tracked import Pod, Tracked
from conformance.spec.job import MAIN
from conformance.spec.model import Json
from conformance.spec.plan import Plan

NO_FALSE_WARNING = Invariant(
    "no-warning-without-cause",
    "A plain job whose pods have had no trouble gets no Warning event",
    "extended",
    "https://github.com/kubernetes/api/blob/v0.34.0/core/v1/types.go#L7426",
    "warns-only-of-trouble",
)

# True of a healthy job now and then: a request that failed on a stale cache, or a wait for room.
_PASSING_TROUBLE = re.compile("fail|already exists|cannot be fulfilled|schedul", re.IGNORECASE)


class Events(Checker):
    def __init__(self, observed: Observed, findings: Findings) -> None:
        super().__init__(observed, findings)
        self._events: list[Json] = []
        self._is_troubled = False

    def note(self, entry: Entry) -> None:
        self._is_troubled |= isinstance(entry, Obstructed | Aborted | Crashed)
        if isinstance(entry, EventsRead):
            self._events += entry.items

    def child_changed(self, child: Tracked) -> None:
        self._is_troubled |= isinstance(child, Pod) and _is_in_trouble(child)

    def conclude(self) -> None:
        job = self.observed.job(MAIN)
        if job is None or "Failed" in job.past_states or self._is_troubled or not _is_plain(self.observed.plan):
            return
        for event in self._events:
            if event["object"] == f"{job.kind}/{job.name}":
                text = f"{event['reason']}: {event['message']}"
                is_false = event["type"] == "Warning" and not _PASSING_TROUBLE.search(text)
                self.check(
                    NO_FALSE_WARNING, is_false, f"the job had the warning {text}", f"the warning {event['reason']}"
                )


def _is_in_trouble(pod: Pod) -> bool:
    states = [each.get("state", {}) for each in pod.statuses.values()]
    stuck = any(
        state.get("terminated", {}).get("exitCode") or state.get("waiting", {}).get("message") for state in states
    )
    return stuck or pod.restarts > 0 or pod.phase == "Failed" or not pod.present


def _is_plain(plan: Plan) -> bool:
    """One job that sets nothing an operator could warn of, and in which nothing happens but exits and restarts."""
    job = plan.case.job
    if job is None or plan.template or len(plan.case.jobs()) > 1 or job.to_json().keys() - {"roles", "policy"}:
        return False
    simple = all((role.replicas or 0) > 0 and not (role.pod or role.container) for role in job.roles.values())
    actions = (step.effects for step in plan.steps if step.action)
    return simple and all(each.submits or each.steers or each.operator in ("stop", "kill", "start") for each in actions)


NO_PANIC = Invariant(
    "no-panic",
    "The operator logs no panic over a job",
    "extended",
    "https://github.com/kubeflow/trainer/issues/3667",
)

# An index, an address, or a name in quotes; and the number that the compiler gives a closure.
_PARTICULARS = re.compile(r'"[^"]*"|-?\b(0x[0-9a-f]+|\d+)\b')
_CLOSURE = re.compile(r"\.func\d[\d.]*$")


class Panics(Checker):
    """A panic that is recovered leaves the process running and the job stuck, with nothing in its status."""

    reads_watches = False

    def note(self, entry: Entry) -> None:
        if not isinstance(entry, PanicsRead):
            return
        self.check(NO_PANIC, False, "", "")
        for panic in entry.items:
            where = f" in {panic['site']}" if panic["site"] else ""
            signature = _PARTICULARS.sub("_", panic["text"]) + _CLOSURE.sub("", where)
            self.check(NO_PANIC, True, f"the operator had panicked{where}: {panic['text']}", signature)
