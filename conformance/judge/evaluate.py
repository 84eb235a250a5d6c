"""Judging a condition on what has been observed: whether it holds, what was there instead, and who is to blame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from conformance.judge.observed import Observed
from conformance.judge.refusals import Refusal
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import expressions, paths
from conformance.spec.conditions import Condition
from conformance.spec.conditions.claim import MOST_SHOWN, Truth, all_hold, negated
from conformance.spec.job import MAIN, TERMINAL, job_name
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.steps import Step


@dataclass
class Evaluation:
    observed: Observed
    since: float  # an older log read says nothing of the present
    lasting: bool = False  # the claim is about a stretch of time, of which a deleted job's last fields say nothing
    doubts: list[str] = field(default_factory=list)  # why something is not known
    unknowable: list[str] = field(default_factory=list)  # those of the doubts that a later look cannot clear up

    def is_met(self, condition: Condition, denied: bool = False) -> Truth:
        """Does the condition hold, or if it is `denied`, not hold? Nothing is known of what the harness took out."""
        truth, observed = self._is_met_whoever_owns(condition, denied), self.observed
        objects = [each.raw for each in observed.objects.values()] if observed.removed else []
        for alias, each in condition.walk():
            if alias in observed.removed and (lost := observed.removed[alias].read_by(each, objects, bool(truth))):
                reason = f"the claim reads what the harness removed or replaced in your job: {', '.join(lost)}"
                return self.doubt(reason, unknowable=True)
        return truth

    def _is_met_whoever_owns(self, condition: Condition, denied: bool) -> Truth:
        """What belongs to no job never helps a claim."""
        observed, sign = self.observed, negated if denied else lambda truth: truth
        truth: Truth = sign(self.holds(condition, denied))
        aliases = dict.fromkeys(alias for alias, _ in condition.walk())
        if not (strays := [each for alias in aliases for each in observed.strays(alias)]):
            return truth
        adopting = observed.fork()
        adopting.adopts_strays = True
        if (other := sign(replace(self, observed=adopting).holds(condition, denied))) == truth:
            return truth
        if len(observed.uids) == 1 and not any(each.owners for each in strays):
            return all_hold((truth, other))
        return self.doubt("; ".join(stray_facts(strays)), unknowable=True)

    def holds(self, condition: Condition, denied: bool = False) -> Truth:
        return all_hold(condition.truths(self, denied))

    def doubt(self, reason: str, unknowable: bool = False) -> Truth:
        self.doubts.append(reason)
        if unknowable:
            self.unknowable.append(reason)
        return None

    def is_past(self, job: Tracked | None) -> bool:
        return bool(self.lasting and job and job.deleted)

    def log_has(self, pod: Pod, text: str) -> Truth:
        read = self.observed.logs.get(pod.uid)
        if read is None or read.t < self.since:
            return self.doubt(f"the log of {pod.label} was not read")
        if read.text is None:
            return self.doubt(f"the log of {pod.label} could not be read: {read.error}")
        if text not in read.text and read.truncated:
            return self.doubt(f"the log of {pod.label} is longer than the limit")
        return text in read.text

    def expression(self, source: str, alias: str, own: Json) -> Truth:
        """Evaluates CEL over the job's variables and the claim's `own`."""
        try:
            return expressions.evaluate(source, self._variables(alias, own))
        except expressions.EvaluationError as error:
            return self.doubt(f"the CEL expression has no value: {error}", unknowable=True)

    def readings(self, source: str | None, alias: str, own: Json) -> list[str]:
        return list(dict.fromkeys(expressions.readings(source, self._variables(alias, own)))) if source else []

    def _variables(self, alias: str, own: Json) -> Json:
        observed, dialect, job = self.observed, self.observed.plan.dialect, self.observed.job(alias)
        owned = [each.raw for each in observed.owned(alias) if not each.deleted]
        between = {kind.kind for kind in dialect.owners}
        variables = {
            "job": {"status": {}, **job.raw} if job else None,
            "states": sorted(dialect.states_of(job.raw)) if job else [],
            "conditions": (job and paths.read(job.raw, dialect.conditions)) or [],
            "pods": [each for each in owned if each["kind"] == "Pod"],
            "children": [each for each in owned if each["kind"] in between],
            "now": datetime.fromtimestamp(observed.started + observed.now, UTC),
        } | {name: [each for each in owned if each["kind"] == kind] for name, kind in expressions.LISTS.items()}
        for name in dialect.times:
            variables[name] = job and dialect.time_of(job.raw, name)
            variables[expressions.FIRST_TIMES[name]] = job and job.first_times.get(name)
        if self.is_past(job):
            variables.update(job=None, states=None, conditions=None)
        as_written: Json = observed.as_written(variables | own)
        return as_written


def seen(observed: Observed, condition: Condition) -> str:
    """Puts the state in words, with the details that the condition asked about."""
    parts, evaluation = list(condition.walk()), Evaluation(observed, 0)
    facts: list[str] = []
    for alias in dict.fromkeys(alias for alias, _ in parts):
        facts += _job_facts(observed, alias)
        if observed.job(alias):
            facts += [fact for of, each in parts if of == alias for fact in each.seen(evaluation)]
        elif alias in observed.rejections and any(each.refusal_code for of, each in parts if of == alias):
            facts.append(f"the refusal has the HTTP status {observed.rejections[alias].status}")
        facts += stray_facts(observed.strays(alias))
    return "; ".join(dict.fromkeys([*facts, *filter(None, [observed.obstacle])]))


def _job_facts(observed: Observed, alias: str) -> Iterator[str]:
    name = job_name(alias)
    if alias in observed.rejections:
        yield f"{name} was rejected: {observed.rejections[alias].text}"
        return
    states = sorted(observed.states(alias) - {"Finished", "Unfinished"})
    yield f"{name} is {' and '.join(states) or 'unfinished'}"
    pods = observed.pods(alias)
    created = Counter(pod.label for pod in pods)
    latest = {pod.label: pod for pod in pods}
    for label, pod in sorted(latest.items())[:MOST_SHOWN]:
        state = "was deleted" if pod.deleted else "is being deleted" if pod.terminating else f"is {pod.summary}"
        yield f"{label} {state}" + (f" (pod {created[label]} of this replica)" if created[label] > 1 else "")
    for pod in sorted((pod for pod in pods if pod.held_by), key=lambda pod: pod.label)[:MOST_SHOWN]:
        sidecars = " and ".join(f"'{each}'" for each in pod.held_by)
        yield f"the sidecar {sidecars} keeps {pod.label} alive after its main container '{pod.container}' has exited"
    if not pods:
        yield "it has had no pod"


def stray_facts(strays: Iterable[Tracked]) -> Iterator[str]:
    for each in list(strays)[:MOST_SHOWN]:
        why = "it has no owner"
        for owner in each.raw["metadata"].get("ownerReferences", [])[:1]:
            why = f"its owner, {owner.get('kind')} {owner.get('name')}, leads to none through the dialect's `owners`"
        yield f"{each.kind} {each.name} belongs to no job: {why}"


def role_names(observed: Observed) -> Iterator[str]:
    """Says which roles of a user's job the case's `leader`, `worker` and `all` are."""
    roles = observed.groups[MAIN].values() if observed.plan.users_job else ()
    if len(roles) > 1 or any(each.key != each.name for each in roles):
        yield from (f"{each.key} is {each.name}" for each in roles if each.key != each.name)
        yield "all is " + ", ".join(f"{each.replicas} {each.name}" for each in roles if not each.preparatory)


def is_a_finding(condition: Condition, observed: Observed, earlier: list[Step]) -> bool:
    """Was a `given` missed through the fault of what is under test? Then it is a failure, and no error."""
    undisturbed = not observed.plan.has_timer and all(step.condition or step.effects.submits for step in earlier)
    for alias, each in condition.walk():
        pods = observed.pods(alias)
        if each.is_overshot(observed) or (observed.plan.template and any(pod.held_by for pod in pods)):
            return True
        untouched = all(pod.live and not pod.restarts and "terminated" not in pod.state() for pod in pods)
        if each.reads.states and observed.states(alias) & TERMINAL and pods and undisturbed and untouched:
            return not observed.obstacle  # the job ended, with nothing to end it
    return False


def is_the_operators_fault(refusal: Refusal, step: Step, plan: Plan) -> bool:
    """Is an improper or unforeseen refusal the fault of the operator? Then it is a failure, and no error."""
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
