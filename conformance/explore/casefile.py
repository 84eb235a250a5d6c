"""From a scenario to a case, which is all that the runner and the judge ever see of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.explore import rules
from conformance.explore.causes import title
from conformance.explore.prediction import FAULTS, Prediction, prediction
from conformance.explore.profile import Profile
from conformance.explore.rules import LIVENESS, RULES, Rule
from conformance.explore.scenario import DOWN, HASTE, QUOTA, Group, Move, Scenario
from conformance.spec.case import parse_case
from conformance.spec.model import Json
from conformance.spec.plan import Plan, plans
from conformance.spec.timing import USUAL
from conformance.spec.yamlfile import Document

_PAUSE: Json = {"wait": "2s"}  # for the operator to react, lest a rule be met by the state before
_INVARIANT_PAUSE: Json = {"wait": "5s"}
_NO_PODS: Json = {
    "apiVersion": "v1",
    "kind": "ResourceQuota",
    "metadata": {"name": "no-pods"},
    "spec": {"hard": {"pods": "0"}},
}


@dataclass(frozen=True)
class Check:
    rule: str
    moves: int  # how many come before it


@dataclass(frozen=True)
class Script:
    data: Json
    checks: dict[int, Check]  # by the step's place in the case

    def plan(self, profile: Profile, time_scale: float = 1) -> Plan:
        file = parse_case(Document(Path("scenario"), self.data, {(): 1}), "scenario")
        return next(plans(file, profile.dialect, time_scale))


def script(scenario: Scenario, profile: Profile, muted: Collection[str] = (), patience: int = 0) -> Script:
    """`muted` rules are left out at the end, and `patience` seconds are added to each window."""
    state, steps, checks = Prediction(scenario, profile), list[Json](), {}

    def check(rule: Rule, condition: Json | None) -> None:
        if condition:
            checks[len(steps)] = Check(rule.name, len(state.past))
            steps.append({"eventually": condition, "within": f"{rules.window(rule, state) + patience}s"})

    for move in scenario.moves:
        if state.past and move.amid != HASTE:
            if not scenario.rule and (len(state.past) > 1 or state.past[0].amid or state.suspended):
                settled = rules.SUSPENDS if state.suspended else rules.PODS_MATCH
                check(settled, settled.condition(state))
            steps += _scene(state, move)
        steps += _amid(move, _action(move))
        state.advance(move)

    rule = RULES.get(scenario.rule)
    if rule is None:
        steps += [_PAUSE]
        for each in LIVENESS:
            check(each, None if each.name in muted else each.condition(state))
    elif rule is rules.TTL_DELETES:
        steps += [{"given": rules.ENDED, "within": f"{rules.window(rules.JOB_ENDS, state)}s"}]
        check(rule, {"job": "Deleted"})
    elif rule in LIVENESS:
        if rule not in (rules.PODS_MATCH, rules.JOB_ENDS) or not (state.past[-1].pod and not state.past[-1].amid):
            steps += [_PAUSE]
        check(rule, rule.condition(state))
    else:
        steps += [_PAUSE if rule is rules.SURVIVES else _INVARIANT_PAUSE]
    if not checks:  # a case needs an expectation, and the judge checks invariants and crashes unasked
        steps += [{"eventually": {"job": ["Unfinished", "Finished", "Deleted"]}}]
    header = {"title": title(scenario), "level": "extended", "basis": (rule or rules.JOB_ENDS).basis}
    return Script(header | {"dialects": [scenario.dialect], "job": _job(scenario, profile), "steps": steps}, checks)


def applies(scenario: Scenario, profile: Profile) -> bool:
    """Has the scenario's rule anything to say of it?"""
    rule = RULES[scenario.rule]
    return rule not in LIVENESS or rule.condition(prediction(scenario, profile)) is not None


def _job(scenario: Scenario, profile: Profile) -> Json:
    # Versions differ in their default, and cleaning up wakes the operator, which hides a lost timer.
    policy = ({"cleanPodPolicy": "None"} if "cleanPodPolicy" in profile.dialect.policy else {}) | dict(scenario.policy)
    fields = {path: value for name in scenario.options for path, value in profile.hints.options[name].fields.items()}
    job = {
        "policy": policy,
        "roles": {group.role: _role(group) for group in scenario.groups},
        "fields": fields and {scenario.dialect: fields},
    }
    return {key: value for key, value in job.items() if value}


def _role(group: Group) -> Json:
    replicas: Json = {"replicas": group.replicas} if group.replicas > 1 else {}
    return replicas | {"restartPolicy": group.restart} | ({"onTerm": "ignore", "gracePeriod": 2} if group.slow else {})


def _scene(state: Prediction, move: Move) -> Iterator[Json]:
    """Waits until the last move has taken effect, and what this one acts on is there."""
    last, seconds = state.past[-1], rules.window(rules.PODS_MATCH, state)
    within = {"within": f"{seconds}s"} if seconds > USUAL.given else {}
    if state.suspended:
        yield {"given": rules.SUSPENDS.condition(state)}
    elif last.verb == "submit":
        yield {"given": {"pod": "all", "phase": "Running"}} | within
    elif move.pod:
        phase = ["Running", "Succeeded"] if move.pod in ("all", *state.succeeded) else "Running"
        yield from [_PAUSE] if last.amid or last.verb in ("scale", "exit") else []
        yield {"given": {"job": "Unfinished", "pod": move.pod, "phase": phase}} | within
    else:
        yield _PAUSE


def _action(move: Move) -> Json | None:
    match move.verb:
        case "submit":
            return {"submit": "main"} if move.amid else None
        case "exit":
            return {"exit": {"pod": move.pod, "code": move.number}}
        case "delete" | "evict":
            return {move.verb: {"pod": move.pod}}
        case "overrun":
            return {"evict": {"pod": move.pod, "by": "deadline"}}
        case "scale":
            return {"scale": {"role": "worker", "replicas": move.number}}
        case "expire":
            return {"patch": {"policy": {"activeDeadlineSeconds": 1}}}
    return {move.verb: "main"}


def _amid(move: Move, action: Json | None) -> list[Json]:
    if action is None:
        return []
    if move.amid == DOWN:
        return [{"operator": "kill"}, action, {"operator": "start"}]
    if move.amid == QUOTA:  # admission reads quotas from a cache
        return [{"apply": _NO_PODS}, {"wait": "1s"}, action, _PAUSE, {"delete": {"object": "ResourceQuota"}}]
    return [{"fault": FAULTS[move.amid]}, action] if move.amid in FAULTS else [action]
