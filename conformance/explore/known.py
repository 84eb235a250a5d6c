"""The causes that a baseline already accepts: earlier findings, invariants, and the catalogue cases that fail alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.explore import rules
from conformance.explore.causes import Cause, cause_named, cause_of
from conformance.explore.model import FIRST_SIGNAL_CODE, KILLED
from conformance.explore.scenario import HASTE, TTL, Group, Move, Scenario, Verb
from conformance.spec.case import Case, CaseFile
from conformance.spec.conditions import Condition
from conformance.spec.describe import step_identity
from conformance.spec.job import LEADER, WORKER, Role, RoleName
from conformance.spec.steps import Step
from conformance.steps.delete import Delete
from conformance.steps.evict import Evict
from conformance.steps.exit import Exit
from conformance.steps.node import Node
from conformance.steps.scale import Scale
from conformance.steps.suspend import Suspend
from conformance.store.baseline import Baseline, KnownFailure

_PLAIN_ROLE = {"replicas", "restartPolicy", "gracePeriod", "onTerm", "print", "script"}
_EVICTIONS: dict[str, Verb] = {"api": "evict", "deadline": "overrun", "preemption": "preempt"}
_COURSE_KEYS = {"job", "pod", "phase", "created", "attempts"}
_COURSE_STATES = {"Finished", "Unfinished", "Succeeded", "Failed"}
_PLAIN_POLICY = {TTL, "backoffLimit", "cleanPodPolicy", "suspend"}


def known_causes(baseline: Baseline, catalogue: Sequence[CaseFile]) -> list[Cause]:
    files = {file.id: file for file in catalogue}
    causes: list[Cause] = []
    for entry in baseline.known or []:
        if entry.case in files:
            causes += _of_catalogue_case(entry, files[entry.case])
        elif cause := cause_named(entry.case, entry.dialect):
            causes.append(cause)
    return causes


def _of_catalogue_case(entry: KnownFailure, file: CaseFile) -> Iterator[Cause]:
    """Only where the entry pins a step that says what a rule says, after nothing that a scenario could not do."""
    pinned = (entry.step or "").split(" | ")
    for variant, case in file.variants.items():
        prefix = f"[{variant}] " if variant else ""
        if (scenario := _job_of(case, entry.dialect)) is None:
            continue
        for step in case.steps:
            if step.is_expectation and prefix + step_identity(step) in pinned:
                yield from (_cause(scenario, rule) for rule in _rules_like(step, scenario))
            if move := _move_of(step):
                if move.verb in ("delete", "drain") and Move("exit", move.pod) in scenario.moves:
                    move = replace(move, verb="collect")
                if move.verb == "resume" and any(role.on_term == "ignore" for role in _roles(case)):
                    move = replace(move, amid=HASTE)
                scenario = replace(scenario, moves=(*scenario.moves, move))
            elif not (step.condition or step.effects.only_waits):
                break
        else:
            if prefix + "the operator crashed" in pinned:
                yield _cause(scenario, rules.SURVIVES)


def _cause(scenario: Scenario, rule: rules.Rule) -> Cause:
    cause = cause_of(replace(scenario, rule=rule.name))
    # A catalogue case was not shrunk, and has workers for the sake of having some.
    incidental = {"several-pods"} | (
        {"worker"} - {move.role for move in scenario.moves if move.verb not in ("exit", "collect") or move.number}
    )
    return replace(cause, needs=cause.needs - incidental)


def _job_of(case: Case, dialect: str) -> Scenario | None:
    job = case.job
    if job is None or dialect in job.fields or job.policy.to_json().keys() - _PLAIN_POLICY:
        return None
    if any(
        role.to_json().keys() - _PLAIN_ROLE or not (role.replicas and role.restart_policy)
        for role in job.roles.values()
    ):
        return None
    roles: dict[RoleName, Role] = {
        key: role for name, role in job.roles.items() for key in (LEADER, WORKER) if key == name
    }
    if len(roles) < len(job.roles):
        return None
    groups = tuple(Group(name, role.replicas or 1, role.restart_policy or "Never") for name, role in roles.items())
    policy = tuple((name, value) for name, value in job.policy.to_json().items() if value != "None")
    codes = [(name, code) for name, role in roles.items() for code in role.script if code != "wait"]
    exits = [_exit(name, code) for name, code in codes]
    return Scenario(dialect, groups, (Move("submit"), *exits), policy)


def _roles(case: Case) -> list[Role]:
    return list(case.job.roles.values()) if case.job else []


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
