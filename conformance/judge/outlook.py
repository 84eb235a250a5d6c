"""What can still come of a condition that does not hold yet, and who is to blame if nothing can."""

from conformance.judge.observed import Observed
from conformance.judge.refusals import Refusal
from conformance.spec.conditions import MAIN, TERMINAL, Condition
from conformance.spec.plan import Plan
from conformance.spec.steps import Step

_STARTED = {"Running", "Succeeded"}


def ruled_out(condition: Condition, observed: Observed, alias: str = MAIN) -> bool:
    """Has a state from which there is no way back made the condition impossible?"""
    alias = condition.of or alias
    states = observed.states(alias)
    if "Rejected" in states and condition.pod and not condition.count:
        return True
    if condition.refusal and (refusal := observed.refusal(alias, condition)) and condition.refusal not in refusal.text:
        return True
    if condition.job and states & {*TERMINAL, "Deleted", "Rejected"}:
        reachable = states | {"Deleted"} if states & TERMINAL else states
        if reachable.isdisjoint(condition.job):
            return True
    for wanted, restarts in ((condition.created, False), (condition.attempts, True)):
        pods = observed.pods(alias, condition.pod) if wanted and condition.pod else []
        if wanted and wanted.max is not None and sum(1 + restarts * pod.restarts for pod in pods) > wanted.max:
            return True
    if any(ruled_out(inner, observed, alias) for inner in condition.all_of):
        return True
    return bool(condition.any_of) and all(ruled_out(inner, observed, alias) for inner in condition.any_of)


def needs_a_started_pod(condition: Condition) -> bool:
    states = condition.job or ([condition.was] if condition.was else [])
    if condition.log or any(each and set(each) <= _STARTED for each in (states, condition.phase)):
        return not (condition.count and 0 in condition.count)
    if any(map(needs_a_started_pod, condition.all_of)):
        return True
    return bool(condition.any_of) and all(map(needs_a_started_pod, condition.any_of))


def is_a_finding(condition: Condition, observed: Observed, earlier: list[Step]) -> bool:
    """Was a `given` missed through the fault of what is under test? Then it is a failure, and no error."""
    for alias, each in condition.walk():
        pods = observed.pods(alias)
        limits = [wanted.max for wanted in (each.created, each.attempts) if wanted and wanted.max is not None]
        if each.pod and any(len(observed.pods(alias, each.pod)) > limit for limit in limits):
            return True
        if observed.plan.template and any(pod.held_by for pod in pods):
            return True
        undisturbed = not observed.plan.has_timer and all(step.condition or step.effects.submits for step in earlier)
        untouched = all(pod.live and not pod.restarts and "terminated" not in pod.state() for pod in pods)
        if each.job and observed.states(alias) & TERMINAL and pods and undisturbed and untouched:
            return not observed.obstacle  # the job ended, with nothing to end it
    return False


def is_the_operators_fault(refusal: Refusal, step: Step, plan: Plan) -> bool:
    """Of a refusal that is not proper, or that the case does not foresee. If so it is a failure, and no error."""
    if refusal.by_operator is False:
        return False
    if refusal.flaw:
        return refusal.sort == "panic"
    if "Unsupported value" in refusal.text:  # it may be one that only a later version knows
        return False
    if step.effects.submits:
        # A case vouches for its own job, but not for a user's file; and a cluster has webhooks of its own.
        return bool(refusal.by_operator) and not plan.users_objects
    # The job itself was accepted, so a well-formed change to it is refused by its operator's own rules.
    return step.effects.changes_job
