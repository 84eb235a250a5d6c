"""The rules, which state what the model allows as conditions in the case language, and the causes of breaking them.

A cause is the rule that was broken, with the ingredients of the smallest scenario that breaks it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from conformance.explore.model import QUOTA, TTL, Move, Scenario, World
from conformance.explore.moves import FAULTS, Forecast
from conformance.judge.invariants import INVARIANTS
from conformance.spec.model import Json

PAUSE_SECONDS = 2  # for the operator to react, lest a rule be met by the state before
PROMPT_SECONDS = 8
QUEUE_SECONDS = 20  # a queue looks at waiting jobs again in batches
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
    """Returns the ways in which a job that has not ended can stand, once the operator has done its work."""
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


def _has_counter(state: Forecast, role: str, counter: str) -> bool:
    layout = state.profile.dialect.layout_of(role)
    return layout is not None and counter in layout.counters


def _active_count_matches(state: Forecast) -> Json | None:
    parts = []
    for group in state.scenario.groups:
        if _has_counter(state, group.role, "active"):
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
        if kept and _has_counter(state, role, "succeeded"):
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
AT_THE_END = (END_STOPS, ACTIVE, SUCCESSES, TTL_DELETES)  # checked after the last
RULES = {
    rule.name: rule
    for rule in (*COURSE, *AT_THE_END, SURVIVES, *(Rule(it.name, it.title, it.basis) for it in INVARIANTS.values()))
}


def window(rule: Rule, state: Forecast) -> int:
    """Returns how long a correct operator may take."""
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


# Shrinking tries the plainer ingredient in place of each of these, so a scenario with one counts as having both.
_PLAINER = {
    "oom": "exit-137",
    "evict": "delete",
    "preempt": "evict",
    "drain": "evict",
    "lose": "evict",
    "Always": "OnFailure",
    "ttl-0": "ttl",
    "clean-All": "clean-Running",
}
# To what follows a job's end, these are just more ways to end it. To its course they are not alike.
_PLAINER_ENDS = {"exit-1": "exit-0"} | dict.fromkeys(("exit-137", "overrun", "delete", "expire"), "exit-1")
_WORDS = {
    "delete": "a deleted pod",
    "collect": "deleting a succeeded pod",
    "crash": "a sidecar's crash",
    "oom": "running out of memory",
    "evict": "an evicted pod",
    "preempt": "a preempted pod",
    "drain": "a drained node",
    "lose": "a lost node",
    "overrun": "a pod past its deadline",
    "expire": "a deadline",
    "scale": "scaling",
    "touch": "an annotation",
}


@dataclass(frozen=True)
class Cause:
    dialect: str
    rule: str
    needs: frozenset[str]

    @property
    def id(self) -> str:
        """The id of its case file. It says all but the dialect, so a baseline's entry can be read back as a cause."""
        return "+".join([self.rule, *sorted(self.needs, key=str.lower)])

    def explains(self, scenario: Scenario, rule: str) -> bool:
        """Once a job has left the model's course, whatever else goes wrong with it may follow from that."""
        derails = RULES[self.rule] in COURSE
        if self.dialect != scenario.dialect or not (self.rule == rule or (derails and rule != SURVIVES.name)):
            return False
        return self.needs <= _with_plainer(ingredients(scenario), _PLAINER if derails else _PLAINER | _PLAINER_ENDS)


def family(rule: str) -> str:
    """One mistake breaks one or another rule of the course, by what the job was to do next."""
    return JOB_ENDS.name if RULES.get(rule) in COURSE else rule


def cause_of(scenario: Scenario) -> Cause:
    return Cause(scenario.dialect, scenario.rule, ingredients(scenario))


def cause_named(case_id: str, dialect: str) -> Cause | None:
    rule, *needs = case_id.rpartition("/")[2].removesuffix(f".{dialect}").split("+")
    return Cause(dialect, rule, frozenset(needs)) if rule in RULES else None


def ingredients(scenario: Scenario) -> frozenset[str]:
    """Returns all that sets a scenario apart from one leader, under Never, to which nothing happens."""
    return frozenset((*_of_job(scenario), *_of_moves(scenario), *scenario.options))


def _with_plainer(found: frozenset[str], plainer: Mapping[str, str]) -> frozenset[str]:
    more = found | {plainer[each] for each in found & plainer.keys()}
    return found if more == found else _with_plainer(more, plainer)


def _of_job(scenario: Scenario) -> Iterator[str]:
    hit = {move.role for move in scenario.moves if move.pod}
    for group in scenario.groups:
        if group.restart != "Never":
            yield group.restart if not hit or hit & {group.role, "all"} else f"other-{group.restart}"
        yield from ["slow-stop"] * group.slow + [group.sidecar] * bool(group.sidecar)
        yield from [group.role] * (group.role not in ("leader", "worker"))
    yield from ["queued"] * scenario.queued
    yield from ["several-pods"] * (sum(group.replicas for group in scenario.groups) > 1)
    yield from ["worker"] * ("worker" in hit or not scenario.group("leader"))
    for name, value in scenario.policy:
        yield {
            TTL: "ttl" if value else "ttl-0",
            "backoffLimit": "backoff-limit",
            "cleanPodPolicy": f"clean-{value}",
            "suspend": "born-suspended",
        }[name]


def _name(move: Move) -> str:
    return f"exit-{move.number}" if move.verb == "exit" else move.verb


def _of_moves(scenario: Scenario) -> Iterator[str]:
    names = [_name(move) for move in scenario.moves[1:]]
    yield from names
    yield from (f"{name}-twice" for name in names if names.count(name) > 1)
    yield from (move.amid for move in scenario.moves if move.amid)
    sizes = [group.replicas for group in scenario.groups if group.role == "worker"]
    sizes += [move.number for move in scenario.moves if move.verb == "scale"]
    yield from ("fewer-workers" for before, after in pairwise(sizes) if after < before)
    yield from ("every-pod" for move in scenario.moves if move.pod == "all")


def title(scenario: Scenario) -> str:
    if not scenario.rule:
        return "A generated scenario"
    events = [_WORDS.get(move.verb) or _name(move).replace("-", " ") for move in scenario.moves[1:]]
    setting = sorted({*_of_job(scenario), *scenario.options, *(move.amid for move in scenario.moves)} - {""})
    after = f", after {' then '.join(events)}" if events else ""
    return RULES[scenario.rule].title + after + (f" ({', '.join(setting)})" if setting else "")
