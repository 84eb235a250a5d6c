"""Translating between scenarios and cases.

The runner and the judge only ever see a scenario as a case. In the other direction, a catalogue case that a baseline
accepts is read as a scenario, so that the search does not report its cause again.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.explore import rules
from conformance.explore.model import (
    DOWN,
    FIRST_SIGNAL_CODE,
    HASTE,
    KILLED,
    QUOTA,
    TTL,
    Group,
    Move,
    Scenario,
    Sidecar,
    Verb,
)
from conformance.explore.moves import FAULTS, Forecast, forecast
from conformance.explore.profile import Profile
from conformance.explore.rules import AT_THE_END, COURSE, RULES, Cause, Rule, cause_named, cause_of, title
from conformance.judge.referee import CRASHED
from conformance.spec.case import Case, CaseFile, parse_case
from conformance.spec.conditions import Condition
from conformance.spec.job import LEADER, WORKER
from conformance.spec.model import Document, Json
from conformance.spec.plan import Plan, plans
from conformance.spec.steps import Step, step_identity
from conformance.spec.timing import USUAL
from conformance.steps.delete import Delete
from conformance.steps.evict import Evict
from conformance.steps.exit import Exit
from conformance.steps.node import Node
from conformance.steps.queue import queue_file
from conformance.steps.scale import Scale
from conformance.steps.suspend import Suspend
from conformance.store.baseline import Baseline, KnownFailure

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

_CRASH_PINS = {CRASHED, "the operator crashed"}
_PLAIN_ROLE = {"replicas", "restartPolicy", "gracePeriod", "onTerm", "print", "script"}
_EVICTIONS: dict[str, Verb] = {"api": "evict", "deadline": "overrun", "preemption": "preempt"}
_COURSE_KEYS = {"job", "pod", "phase", "created", "attempts"}
_COURSE_STATES = {"Finished", "Unfinished", "Succeeded", "Failed"}
_PLAIN_POLICY = {TTL, "backoffLimit", "cleanPodPolicy", "suspend"}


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
    """Writes a scenario as a case. `muted` rules are left out at the end, and each window gets `patience` more."""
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
        check(*COURSE, *(each for each in AT_THE_END if each.name not in muted))
    elif rule in COURSE and not rule.forbids:
        check(rule)
    elif rule in COURSE or rule in AT_THE_END:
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
    header |= {"with": [queue_file().neighbour]} if scenario.queued else {}
    return Script(
        header | {"dialects": [scenario.dialect], "job": _job_spec(scenario, profile), "steps": steps}, checks
    )


def applies(scenario: Scenario, profile: Profile) -> bool:
    """Has the scenario's rule anything to say of it?"""
    rule = RULES[scenario.rule]
    return rule not in (*COURSE, *AT_THE_END) or rule.condition(forecast(scenario, profile)) is not None


def _job_spec(scenario: Scenario, profile: Profile) -> Json:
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


def known_causes(baseline: Baseline, catalogue: Sequence[CaseFile]) -> list[Cause]:
    """Returns the causes that a baseline accepts: earlier findings, invariants, and catalogue cases."""
    files = {file.id: file for file in catalogue}
    causes: list[Cause] = []
    for entry in baseline.known or []:
        if entry.case in files:
            causes += _of_catalogue_case(entry, files[entry.case])
        elif cause := cause_named(entry.case, entry.dialect):
            causes.append(cause)
    return causes


def _of_catalogue_case(entry: KnownFailure, file: CaseFile) -> Iterator[Cause]:
    """An entry counts if it pins a step that says what a rule says, after nothing that a scenario could not do."""
    for variant, case in file.variants.items():
        pins = [each for each in entry.pins or () if each.variant == variant]
        pinned = {name for each in pins for name in (each.id, each.words)}  # an older baseline has only words
        if (scenario := _scenario_of(case, entry.dialect)) is None:
            continue
        stops_slowly = case.job and any(role.on_term == "ignore" for role in case.job.roles.values())
        for step in case.steps:
            if step.is_expectation and pinned & {step.identity, step_identity(step)}:
                yield from (_cause(scenario, rule) for rule in _rules_like(step, scenario))
            if move := _move_of(step):
                if move.verb in ("delete", "drain") and Move("exit", move.pod) in scenario.moves:
                    move = replace(move, verb="collect")
                if move.verb == "resume" and stops_slowly:
                    move = replace(move, amid=HASTE)
                scenario = replace(scenario, moves=(*scenario.moves, move))
            elif not (step.condition or step.effects.only_waits):
                break
        else:
            if pinned & _CRASH_PINS:
                yield _cause(scenario, rules.SURVIVES)


def _cause(scenario: Scenario, rule: rules.Rule) -> Cause:
    cause = cause_of(replace(scenario, rule=rule.name))
    # A catalogue case was not shrunk, and has workers for the sake of having some.
    failed_roles = {move.role for move in scenario.moves if move.verb not in ("exit", "collect") or move.number}
    incidental = {"several-pods"} if "worker" in failed_roles else {"several-pods", "worker"}
    return replace(cause, needs=cause.needs - incidental)


def _scenario_of(case: Case, dialect: str) -> Scenario | None:
    job = case.job
    if job is None or dialect in job.fields or job.policy.to_json().keys() - _PLAIN_POLICY:
        return None
    groups, moves = [], [Move("submit")]
    for name, role in job.roles.items():
        if name not in (LEADER, WORKER) or role.to_json().keys() - _PLAIN_ROLE:
            return None
        if not (role.replicas and role.restart_policy):
            return None
        groups.append(Group(name, role.replicas, role.restart_policy))
        moves += [_exit(name, code) for code in role.script if code != "wait"]
    policy = tuple((name, value) for name, value in job.policy.to_json().items() if value != "None")
    return Scenario(dialect, tuple(groups), tuple(moves), policy)


def _exit(pod: str, code: int) -> Move:
    return Move("exit", pod, KILLED if code >= FIRST_SIGNAL_CODE else min(code, 1))


def _move_of(step: Step) -> Move | None:
    match step.action:
        case Exit(pod=pod, code=code, container=None, unless_finished=False):
            return _exit(pod, code)
        case Evict(pod=pod, by=by) if by in _EVICTIONS:
            return Move(_EVICTIONS[by], pod)
        case Node(pod=pod, do=do) if do != "restore":
            return Move(do, pod)
        case Delete(pod=str(pod)):
            return Move("delete", pod)
        case Scale(replicas=replicas):
            return Move("scale", number=replicas)
        case Suspend(suspends=suspends):
            return Move("suspend" if suspends else "resume")
    return None


def _is_about_the_course(condition: Condition) -> bool:
    """Does it ask only how the job ends, or how often its pods run?"""
    is_plain = condition.to_json().keys() <= _COURSE_KEYS and set(condition.job or []) <= _COURSE_STATES
    return is_plain and bool(condition.job or condition.created or condition.attempts)


def _rules_like(step: Step, scenario: Scenario) -> Iterator[rules.Rule]:
    if step.condition and scenario.moves[1:] and _is_about_the_course(step.condition):
        yield rules.JOB_ENDS
    for _, condition in step.condition.walk() if step.condition else ():
        states = set(condition.job or [])
        counted = {name for counters in condition.counters.values() for name in counters}
        stopped = condition.phase == ["Gone"] or (condition.count is not None and condition.count.max == 0)
        likeness = {
            rules.TTL_DELETES: states == {"Deleted"} and scenario.setting(TTL) is not None,
            rules.SUSPENDS: "Suspended" in states,
            rules.END_STOPS: stopped and condition.phase == ["Active"] and scenario.setting("cleanPodPolicy"),
            rules.ACTIVE: "active" in counted and "succeeded" not in counted,
            rules.SUCCESSES: "succeeded" in counted,
        }
        yield from (rule for rule, alike in likeness.items() if alike)
