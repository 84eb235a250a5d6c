"""From a scenario to a case, which is all that the runner and the judge ever see of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.explore import rules
from conformance.explore.causes import title
from conformance.explore.moves import FAULTS, Forecast, forecast
from conformance.explore.profile import Profile
from conformance.explore.rules import AFTERMATH, COURSE, RULES, Rule
from conformance.explore.scenario import DOWN, QUEUE, QUOTA, Group, Move, Scenario, Sidecar
from conformance.spec.case import parse_case
from conformance.spec.model import Json
from conformance.spec.plan import Plan, plans
from conformance.spec.timing import USUAL
from conformance.spec.yamlfile import Document

_PAUSE: Json = {"settle": "main"}
_INVARIANT_PAUSE: Json = {"wait": "4s"}
_ANY_STATE: Json = {"job": ["Unfinished", "Finished", "Deleted"]}
_SIDECAR = "agent"  # a kubelet lists containers by name, so this one comes before the main one
_SIDECARS: dict[Sidecar, Json] = {
    "": {},
    "sidecar": {"pod": {"containers": [{"name": _SIDECAR}]}},
    "native-sidecar": {"pod": {"initContainers": [{"name": _SIDECAR, "restartPolicy": "Always"}]}},
}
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
    state, steps, checks = Forecast(scenario, profile), list[Json](), {}

    def check(*some: Rule) -> None:
        for rule in some:
            if step := rules.step(rule, state, patience):
                checks[len(steps)] = Check(rule.name, len(state.past))
                steps.append(step)

    for move in scenario.moves:
        if state.past and not state.joins_last(move):
            if scenario.rule or _is_plain_start(state):
                steps += _scene(state, pause=not (_is_plain_start(state) and move.pod))
            else:
                check(*COURSE)
        if state.joins_last(move) and move.amid == DOWN:
            steps[-1:-1] = _actions(state, move)
        else:
            steps += _amid(move, _actions(state, move))
        state.advance(move)

    rule = RULES.get(scenario.rule)
    if rule is None:
        check(*COURSE, *(each for each in AFTERMATH if each.name not in muted))
    elif rule in COURSE and not rule.forbids:
        check(rule)
    elif rule in COURSE or rule in AFTERMATH:
        # A job that ends too soon, or runs too much, is not at rest as the model has it; so it may only have ended.
        steps += _scene(state, pause=rule not in (rules.GOES_ON, rules.TTL_DELETES), may_end=rule.forbids)
        check(rule)
    elif rule is rules.SURVIVES:
        steps += [_PAUSE]
    else:  # some invariants are judged only as a window closes
        steps += [_INVARIANT_PAUSE, {"always": _ANY_STATE, "for": "1s"}]
    # A case needs an expectation; the judge sees a crash unasked.
    if not checks and not any("always" in each for each in steps):
        steps += [{"eventually": _ANY_STATE}]
    header: Json = {"title": title(scenario), "level": "extended", "basis": (rule or rules.JOB_ENDS).basis}
    header |= {"with": [QUEUE]} if scenario.queued else {}
    return Script(header | {"dialects": [scenario.dialect], "job": _job(scenario, profile), "steps": steps}, checks)


def applies(scenario: Scenario, profile: Profile) -> bool:
    """Has the scenario's rule anything to say of it?"""
    rule = RULES[scenario.rule]
    return rule not in (*COURSE, *AFTERMATH) or rule.condition(forecast(scenario, profile)) is not None


def _job(scenario: Scenario, profile: Profile) -> Json:
    # Versions differ in their default, and cleaning up wakes the operator, which hides a lost timer.
    policy = ({"cleanPodPolicy": "None"} if "cleanPodPolicy" in profile.dialect.policy else {}) | dict(scenario.policy)
    policy = {name: value for name, value in policy.items() if not (scenario.queued and name == "suspend")}
    fields = {path: value for name in scenario.options for path, value in profile.hints.options[name].fields.items()}
    job = {
        "policy": policy,
        "roles": {group.role: _role(group) for group in scenario.groups},
        "fields": fields and {scenario.dialect: fields},
    }
    return {key: value for key, value in job.items() if value}


def _role(group: Group) -> Json:
    replicas: Json = {"replicas": group.replicas} if group.replicas > 1 else {}
    slow = {"onTerm": "ignore", "gracePeriod": 2} if group.slow else {}
    return replicas | {"restartPolicy": group.restart} | slow | _SIDECARS[group.sidecar]


def _is_plain_start(state: Forecast) -> bool:
    return len(state.past) == 1 and not (state.past[0].amid or state.suspended)


def _scene(state: Forecast, pause: bool, may_end: bool = False) -> Iterator[Json]:
    """Waits until the last move has taken effect."""
    seconds = rules.window(rules.PODS_MATCH, state)
    within = {"within": f"{seconds}s"} if seconds > USUAL.given else {}
    yield {"given": rules.any_of([rules.ENDED] * (may_end or bool(state.ends)) + rules.at_rest(state))} | within
    yield from [_PAUSE] * pause


def _actions(state: Forecast, move: Move) -> list[Json]:
    pod = move.pod
    match move.verb:
        case "submit" if state.scenario.queued:
            return [{"queue": {"fits": int(not state.suspended)}}, {"submit": "main"}]
        case "suspend" | "resume" if state.scenario.queued:
            return [{"queue": {"fits": 1} | ({"evicts": True} if move.verb == "suspend" else {})}]
        case "submit":
            return [{"submit": "main"}] if move.amid else []
        case "exit" | "oom":
            how: Json = {"by": "oom"} if move.verb == "oom" else {"code": move.number}
            unless = {"unlessFinished": True} if state.ends and not state.joins_last(move) else {}
            ending = [] if state.in_place(move) else state.scenario.groups
            sidecars = [
                {"exit": {"pod": each.role if pod == "all" else pod, "container": _SIDECAR, "code": 0, **unless}}
                for each in ending
                if each.sidecar == "sidecar" and move.role in ("all", each.role) and _runs(state, each.role, move)
            ]
            return [*sidecars, {"exit": {"pod": pod, **how, **unless}}]
        case "crash":
            return [{"exit": {"pod": pod, "container": _SIDECAR, "code": 1}}]
        case "delete" | "collect":
            return [{"delete": {"pod": pod}}]
        case "evict":
            return [{"evict": {"pod": pod}}]
        case "overrun" | "preempt":
            return [{"evict": {"pod": pod, "by": "deadline" if move.verb == "overrun" else "preemption"}}]
        case "drain" | "lose":
            return [{"node": {"pod": pod, "do": move.verb}}, _PAUSE, {"node": {"pod": pod, "do": "restore"}}]
        case "scale":
            return [{"scale": {"role": "worker", "replicas": move.number}}]
        case "expire":
            return [{"patch": {"policy": {"activeDeadlineSeconds": 1}}}]
    return [{move.verb: "main"}]


def _runs(state: Forecast, role: str, move: Move) -> bool:
    return move.pod != "all" or any(each.phase == "running" for each in state.going[0].named(role))


def _amid(move: Move, actions: list[Json]) -> list[Json]:
    if move.amid == DOWN:
        return [{"operator": "kill"}, *actions, {"operator": "start"}]
    if move.amid == QUOTA:  # admission reads quotas from a cache
        return [{"apply": _NO_PODS}, {"wait": "1s"}, *actions, _PAUSE, {"delete": {"object": "ResourceQuota"}}]
    return [{"fault": FAULTS[move.amid]}, *actions] if move.amid in FAULTS else actions
