"""The liveness rules, as conditions in the case language. Each allows for a job that has already ended."""

from collections.abc import Callable
from dataclasses import dataclass

from conformance.explore.prediction import FAULTS, Prediction
from conformance.explore.scenario import QUOTA, TTL
from conformance.judge.invariants import INVARIANTS
from conformance.spec.model import Json

PROMPT_SECONDS = 8
FIRST_BACK_OFF_SECONDS = 10  # of a batch Job; it doubles with each failed pod
RETRY_SECONDS = {QUOTA: 25} | dict.fromkeys(FAULTS, 8)  # a refused operator retries with a growing pause

_JOB_DOCS = "https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/workloads/controllers/job.md"
_KUBEFLOW_TYPES = "https://github.com/kubeflow/trainer/blob/v1.9.4/pkg/apis/kubeflow.org/v1/common_types.go"
ENDED: Json = {"job": ["Finished", "Deleted"]}


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    basis: str
    condition: Callable[[Prediction], Json | None] = lambda _: None
    """What must come to hold; None where the rule does not apply, or the judge checks it on every timeline."""


def _all(conditions: list[Json]) -> Json:
    return conditions[0] if len(conditions) == 1 else {"allOf": conditions}


def _pods_match(state: Prediction) -> Json | None:
    if state.suspended:
        return None
    excused = state.collected | state.abandoned
    named = [pod for group in state.scenario.groups for pod in state.replicas(group.role)]
    wanted = [pod for pod in named if pod not in excused | state.succeeded] if excused else ["all"]
    parts: list[Json] = [{"pod": pod, "phase": ["Active", "Succeeded"]} for pod in wanted]
    if any(move.verb == "scale" for move in state.past):
        parts.append({"pod": "worker", "phase": "Active", "count": {"max": len(state.replicas("worker"))}})
    return {"anyOf": [ENDED, _all(parts)]} if parts else None


def _job_ends(state: Prediction) -> Json | None:
    return None if state.suspended else {"anyOf": [ENDED, {"pod": "all", "phase": "Active", "count": {"min": 1}}]}


def _suspension_stops_pods(state: Prediction) -> Json | None:
    stopped = {"job": "Suspended", "pod": "all", "phase": "Active", "count": 0}
    return {"anyOf": [ENDED, stopped]} if state.suspended else None


def _end_stops_pods(state: Prediction) -> Json | None:
    asked = state.scenario.setting("cleanPodPolicy") or "stops-pods-at-end" in state.profile.dialect.features
    stopped = {"pod": "all", "phase": "Active", "count": 0}
    return {"anyOf": [{"job": ["Unfinished", "Deleted"]}, stopped]} if asked and state.over else None


def _ttl_deletes_job(state: Prediction) -> Json | None:
    return {"job": ["Unfinished", "Deleted"]} if state.over and state.scenario.setting(TTL) is not None else None


def _active_count_matches(state: Prediction) -> Json | None:
    parts = []
    for group in state.scenario.groups:
        if "active" in state.profile.dialect.roles[group.role].counters:
            most = max([group.replicas, *(move.number for move in state.past if move.verb == "scale")])
            live = {"pod": group.role, "phase": "Active"}
            counts = range((most if group.role == "worker" else 1) + 1)
            matching = [{**live, "count": n, "counters": {group.role: {"active": n}}} for n in counts]
            # No API says how to count the pods that a finished job leaves running.
            parts.append({"anyOf": [{"job": "Deleted"}, {"job": "Finished", **live, "count": {"min": 1}}, *matching]})
    return _all(parts) if parts else None


def _successes_are_counted(state: Prediction) -> Json | None:
    parts = []
    for role in (group.role for group in state.scenario.groups):
        kept = len((state.succeeded - state.collected).intersection(state.replicas(role)))
        if kept and "succeeded" in state.profile.dialect.roles[role].counters:
            fewer = {"pod": role, "phase": "Succeeded", "count": {"max": kept - 1}}
            parts.append({"anyOf": [ENDED, fewer, {"counters": {role: {"succeeded": {"min": kept}}}}]})
    return _all(parts) if parts and not state.suspended else None


PODS_MATCH = Rule("pods-match-spec", "A job comes to have the pods of its spec, or ends", _JOB_DOCS, _pods_match)
JOB_ENDS = Rule("job-ends", "A job whose pods have all ended restarts them, or ends", _JOB_DOCS, _job_ends)
SUSPENDS = Rule("suspension-stops-pods", "A suspended job says so and has no pods", _JOB_DOCS, _suspension_stops_pods)
END_STOPS = Rule("end-stops-pods", "A finished job's pods are stopped", _KUBEFLOW_TYPES, _end_stops_pods)
TTL_DELETES = Rule("ttl-deletes-job", "A finished job is deleted after its TTL", _KUBEFLOW_TYPES, _ttl_deletes_job)
ACTIVE = Rule("active-count-matches", "A job's active count matches its pods", _KUBEFLOW_TYPES, _active_count_matches)
SUCCESSES = Rule("successes-are-counted", "A job counts its succeeded pods", _KUBEFLOW_TYPES, _successes_are_counted)
SURVIVES = Rule("operator-survives", "The operator keeps running", _JOB_DOCS)

LIVENESS = (PODS_MATCH, JOB_ENDS, SUSPENDS, END_STOPS, ACTIVE, SUCCESSES, TTL_DELETES)
RULES = {
    rule.name: rule
    for rule in (*LIVENESS, SURVIVES, *(Rule(each.name, each.title, each.basis) for each in INVARIANTS.values()))
}


def window(rule: Rule, state: Prediction) -> int:
    """How long a correct operator may take."""
    seconds = PROMPT_SECONDS + sum(RETRY_SECONDS.get(move.amid, 0) for move in state.past)
    if state.failures and state.profile.hints.batch_job and rule is not TTL_DELETES:
        seconds += FIRST_BACK_OFF_SECONDS * 2 ** (state.failures - 1)
    return seconds + (int(state.scenario.setting(TTL) or 0) if rule is TTL_DELETES else 0)
