"""The rules: what the model allows, as conditions in the case language."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from conformance.explore.model import World
from conformance.explore.moves import FAULTS, Forecast
from conformance.explore.scenario import QUOTA, TTL
from conformance.judge.invariants import INVARIANTS
from conformance.spec.model import Json

PAUSE_SECONDS = 2  # for the operator to react, lest a rule be met by the state before
PROMPT_SECONDS = 8
QUEUE_SECONDS = 20  # Kueue looks at waiting jobs again in batches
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
    condition: Callable[[Forecast], Json | None] = lambda _: None
    """What must come to hold; None where the rule does not apply, or the judge checks it on every timeline."""
    forbids: bool = False
    """The condition must not come to hold."""


def _all(conditions: list[Json]) -> Json:
    return conditions[0] if len(conditions) == 1 else {"allOf": conditions}


def any_of(conditions: list[Json]) -> Json:
    distinct = [each for at, each in enumerate(conditions) if each not in conditions[:at]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _pods_of(world: World, state: Forecast) -> Json:
    """The count of attempts tells a new pod from the one that it replaces."""
    parts: list[Json] = []
    for role in (group.role for group in state.scenario.groups):
        pods = [each for each in world.replicas if each.role == role]
        running = [each for each in pods if each.phase == "running"]
        for name, meant in {role: pods}.items() if running == pods else ((each.name, [each]) for each in running):
            runs = sum(each.runs for each in meant)
            again = {"attempts": {"min": runs}} if runs > len(meant) and not state.hasty else {}
            parts.append({"pod": name, "phase": "Running", **again})
    if all(each.phase == "running" for each in world.replicas) and not any("attempts" in each for each in parts):
        parts = [{"pod": "all", "phase": "Running"}]
    if any(each.phase == "surplus" for each in world.replicas):
        parts.append({"pod": "worker", "phase": "Active", "count": {"max": state.workers}})
    return _all(parts) if parts else {"job": "Unfinished"}


def at_rest(state: Forecast) -> list[Json]:
    """The ways in which a job that has not ended can stand, once the operator has done its work."""
    if state.suspended and state.going:
        return [{"job": "Suspended", "pod": "all", "phase": "Active", "count": 0}]
    return sorted((_pods_of(world, state) for world in state.going), key=str)


def _pods_match(state: Forecast) -> Json | None:
    return any_of([ENDED, *at_rest(state)]) if state.going and not state.suspended else None


def _suspension_stops_pods(state: Forecast) -> Json | None:
    return any_of([ENDED, *at_rest(state)]) if state.going and state.suspended else None


def _ended_as(ends: list[str], state: Forecast) -> Json:
    if state.scenario.setting(TTL) is None:
        return {"job": ends[0] if len(ends) == 1 else "Finished"}
    return {"was": ends[0]} if len(ends) == 1 else ENDED


def _job_ends(state: Forecast) -> Json | None:
    return None if state.going else _ended_as([*state.ends], state)


def _wrong_end(state: Forecast) -> Json | None:
    wrong = [end for end in ("Succeeded", "Failed") if end not in state.ends]
    return _ended_as(wrong, state) if state.going and wrong else None


def _no_extra_attempts(state: Forecast) -> Json | None:
    if any(move.amid == "create-reply-lost" for move in state.past):  # a batch Job then makes the pod again
        return None
    parts: list[Json] = []
    for role in (group.role for group in state.scenario.groups):
        most = max(sum(each.runs for each in world.replicas if each.role == role) for world in state.worlds)
        parts.append({"pod": role, "attempts": {"min": most + 1}})
    return any_of(parts)


def _end_stops_pods(state: Forecast) -> Json | None:
    asked = state.scenario.setting("cleanPodPolicy") or "stops-pods-at-end" in state.profile.dialect.features
    stopped = {"pod": "all", "phase": "Active", "count": 0}
    return {"anyOf": [{"job": ["Unfinished", "Deleted"]}, stopped]} if asked and state.ends else None


def _ttl_deletes_job(state: Forecast) -> Json | None:
    return {"job": "Deleted"} if not state.going and state.scenario.setting(TTL) is not None else None


def _counters(state: Forecast, role: str) -> Collection[str]:
    layout = state.profile.dialect.layout_of(role)
    return layout.counters if layout else ()


def _active_count_matches(state: Forecast) -> Json | None:
    parts = []
    for group in state.scenario.groups:
        if "active" in _counters(state, group.role):
            most = max([group.replicas, *(move.number for move in state.past if move.verb == "scale")])
            live = {"pod": group.role, "phase": "Active"}
            counts = range((most if group.role == "worker" else group.replicas) + 1)
            matching = [{**live, "count": n, "counters": {group.role: {"active": n}}} for n in counts]
            # No API says how to count the pods that a finished job leaves running.
            parts.append({"anyOf": [{"job": "Deleted"}, {"job": "Finished", **live, "count": {"min": 1}}, *matching]})
    return _all(parts) if parts else None


def _successes_are_counted(state: Forecast) -> Json | None:
    parts = []
    for role in (group.role for group in state.scenario.groups):
        kept = min((sum(each.phase == "succeeded" for each in world.named(role)) for world in state.going), default=0)
        if kept and "succeeded" in _counters(state, role):
            parts.append({"anyOf": [ENDED, {"counters": {role: {"succeeded": {"min": kept}}}}]})
    return _all(parts) if parts else None


PODS_MATCH = Rule("pods-match-spec", "A job comes to run the pods that it should", _JOB_DOCS, _pods_match)
JOB_ENDS = Rule("job-ends", "A job ends as its policies say", _JOB_DOCS, _job_ends)
GOES_ON = Rule("job-goes-on", "A job does not end before its policies say so", _JOB_DOCS, _wrong_end, forbids=True)
ATTEMPTS = Rule("no-extra-attempts", "No pod runs more often than it should", _JOB_DOCS, _no_extra_attempts, True)
SUSPENDS = Rule("suspension-stops-pods", "A suspended job says so and has no pods", _JOB_DOCS, _suspension_stops_pods)
END_STOPS = Rule("end-stops-pods", "A finished job's pods are stopped", _KUBEFLOW_TYPES, _end_stops_pods)
TTL_DELETES = Rule("ttl-deletes-job", "A finished job is deleted after its TTL", _KUBEFLOW_TYPES, _ttl_deletes_job)
ACTIVE = Rule("active-count-matches", "A job's active count matches its pods", _KUBEFLOW_TYPES, _active_count_matches)
SUCCESSES = Rule("successes-are-counted", "A job counts its succeeded pods", _KUBEFLOW_TYPES, _successes_are_counted)
SURVIVES = Rule("operator-survives", "The operator keeps running", _JOB_DOCS)

COURSE = (JOB_ENDS, PODS_MATCH, SUSPENDS, GOES_ON, ATTEMPTS)  # checked after every move
AFTERMATH = (END_STOPS, ACTIVE, SUCCESSES, TTL_DELETES)  # checked after the last
RULES = {
    rule.name: rule
    for rule in (*COURSE, *AFTERMATH, SURVIVES, *(Rule(it.name, it.title, it.basis) for it in INVARIANTS.values()))
}


def window(rule: Rule, state: Forecast) -> int:
    """How long a correct operator may take."""
    seconds = PROMPT_SECONDS + sum(RETRY_SECONDS.get(move.amid, 0) for move in state.past)
    seconds += QUEUE_SECONDS * state.scenario.queued
    if rule is TTL_DELETES:
        return seconds + int(state.scenario.setting(TTL) or 0)
    # A kubelet restarts a container at once the first time.
    delays = state.failures - (not state.profile.hints.batch_job)
    return seconds + (FIRST_BACK_OFF_SECONDS << delays - 1 if delays > 0 else 0)


def step(rule: Rule, state: Forecast, patience: int = 0) -> Json | None:
    """`patience` seconds are added to the time in which something must happen."""
    if (condition := rule.condition(state)) is None:
        return None
    if rule.forbids:
        return {"never": condition, "for": f"{PAUSE_SECONDS}s"}
    result = {"eventually": condition, "within": f"{window(rule, state) + patience}s"}
    ttl, just_ended = int(state.scenario.setting(TTL) or 0), not any(world.end for world in state.before)
    if rule is TTL_DELETES and ttl > PAUSE_SECONDS and just_ended and not state.past[-1].amid:
        result["notBefore"] = f"{ttl - PAUSE_SECONDS}s"  # times in a status are rounded down
    return result
