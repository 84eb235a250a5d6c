"""Whether a condition holds of what has been observed: yes, no, or not known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.seen import stray_facts
from conformance.judge.variables import job_variables, pod_variables
from conformance.spec import expressions
from conformance.spec.conditions import MAIN, POD_FILTERS, Condition
from conformance.spec.extensions import CHECKS
from conformance.spec.model import Json

Truth = bool | None
T = TypeVar("T")


def all_of(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _agreed(outcomes: set[bool]) -> Truth:
    return outcomes.pop() if len(outcomes) == 1 else None


def _sure_and_possible(truths: list[tuple[T, Truth]]) -> tuple[list[T], list[T]]:
    return [each for each, truth in truths if truth], [each for each, truth in truths if truth is not False]


@dataclass
class Evaluation:
    observed: Observed
    since: float  # an older log read says nothing of now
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
                return self._doubt(reason, unknowable=True)
        return truth

    def _is_met_whoever_owns(self, condition: Condition, denied: bool) -> Truth:
        """What belongs to no job never helps a claim."""
        observed, sign = self.observed, negated if denied else lambda truth: truth
        truth: Truth = sign(self.holds(condition, denied=denied))
        aliases = dict.fromkeys(alias for alias, _ in condition.walk())
        if not (strays := [each for alias in aliases for each in observed.strays(alias)]):
            return truth
        adopting = observed.fork()
        adopting.adopts_strays = True
        if (other := sign(replace(self, observed=adopting).holds(condition, denied=denied))) == truth:
            return truth
        if len(observed.uids) == 1 and not any(each.owners for each in strays):
            return all_of((truth, other))
        return self._doubt("; ".join(stray_facts(strays)), unknowable=True)

    def holds(self, condition: Condition, alias: str = MAIN, denied: bool = False) -> Truth:
        """Under a denial, a role means any of its replicas, and not each."""
        return all_of(self._parts(condition, condition.of or alias, denied))

    def _parts(self, condition: Condition, alias: str, denied: bool) -> Iterator[Truth]:
        observed, dialect = self.observed, self.observed.plan.dialect
        job = observed.job(alias)
        if condition.job:
            yield not observed.states(alias).isdisjoint(condition.job)
        if condition.was:
            yield job is not None and condition.was in job.past_states
        if condition.has:
            yield job is not None and dialect.time_of(job.raw, condition.has) is not None
        for role, counters in condition.counters.items():
            for name, wanted in counters.items():
                matches = job is not None and observed.counter(alias, role, name) in wanted
                yield self._doubt("the job was deleted", unknowable=True) if self._is_past(job) else matches
        if condition.pod:
            yield from self._pod_parts(condition, condition.pod, alias, denied)
        if condition.object:
            yield self._objects_match(condition, alias)
        if condition.fault:
            yield bool(observed.faults) and all(observed.faults.values())
        if condition.patch:
            yield observed.patch_refusal is not None
        if condition.refused_by:
            yield alias in observed.rejections and observed.rejections[alias].sort == condition.refused_by
        if condition.refusal:
            refusal = observed.refusal(alias, condition)
            yield refusal is not None and condition.refusal in refusal.text
        yield from (self.holds(inner, alias, denied) for inner in condition.all_of)
        if condition.any_of:
            yield negated(all_of(negated(self.holds(inner, alias, denied)) for inner in condition.any_of))
        if condition.not_:
            yield negated(self.holds(condition.not_, alias, not denied))
        if condition.check:
            yield self._users_check(condition.check, alias)
        if condition.cel:
            yield self._expression(condition.cel, self._variables(alias))

    def _is_past(self, job: Tracked | None) -> bool:
        return bool(self.lasting and job and job.deleted)

    def _pod_parts(self, condition: Condition, selector: str, alias: str, denied: bool) -> Iterator[Truth]:
        pods = self.observed.meant_by(alias, selector)
        if condition.created:
            yield len(pods) in condition.created
        if condition.attempts:
            yield sum(1 + pod.restarts for pod in pods) in condition.attempts
        filtered = any(getattr(condition, name) for name in POD_FILTERS)
        if condition.phase == ["Gone"]:
            yield self._are_gone(pods, selector, denied)
        elif filtered or condition.count or not (condition.created or condition.attempts):
            truths = [(pod, all_of(self._filters(condition, pod, alias))) for pod in pods if not pod.deleted]
            sure, possible = _sure_and_possible(truths)
            if condition.count:
                yield _agreed({number in condition.count for number in range(len(sure), len(possible) + 1)})
            else:
                yield _agreed(
                    {bool(each) if denied else self.observed.covers(alias, selector, each) for each in (sure, possible)}
                )

    def _are_gone(self, pods: list[Pod], selector: str, denied: bool) -> Truth:
        if not pods:
            return self._doubt(f"'{selector}' has had no pod that could be Gone; for no pods at all, write count: 0")
        left = {pod.label for pod in pods if not pod.deleted}
        return any(pod.label not in left for pod in pods) if denied else not left

    def _objects_match(self, condition: Condition, alias: str) -> Truth:
        def matches(raw: Json) -> Truth:
            return not condition.where or self._expression(condition.where, self._variables(alias) | {"object": raw})

        sure, possible = _sure_and_possible(
            [(each, matches(each.raw)) for each in self.observed.named_by(alias, condition)]
        )
        numbers = range(len(sure), len(possible) + 1)
        return _agreed({number in condition.count if condition.count else number > 0 for number in numbers})

    def _filters(self, condition: Condition, pod: Pod, alias: str) -> Iterator[Truth]:
        phases = {"Terminating"} if pod.terminating else {pod.phase, "Active"} if pod.live else {pod.phase}
        yield not phases.isdisjoint(condition.phase) if condition.phase else not pod.terminating
        labels = dict(condition.labels)
        if condition.selected_by and (job := self.observed.job(alias)):
            labels |= self.observed.selector(alias, job, condition.selected_by)
        yield labels.items() <= pod.raw["metadata"].get("labels", {}).items()
        yield not condition.env or condition.env.items() <= pod.env.items()
        yield condition.restart_policy in (None, pod.raw["spec"].get("restartPolicy"))
        if condition.where:
            yield self._expression(condition.where, self._variables(alias) | pod_variables(self.observed, alias, pod))
        if condition.log:
            yield self._log_has(pod, condition.log)

    def _log_has(self, pod: Pod, text: str) -> Truth:
        read = self.observed.logs.get(pod.uid)
        if read is None or read["t"] < self.since:
            return self._doubt(f"the log of {pod.label} was not read")
        if "error" in read:
            return self._doubt(f"the log of {pod.label} could not be read: {read['error']}")
        if text not in read["text"] and read.get("truncated"):
            return self._doubt(f"the log of {pod.label} is longer than the limit")
        return text in read["text"]

    def _variables(self, alias: str) -> Json:
        variables, job = job_variables(self.observed, alias), self.observed.job(alias)
        return variables | (dict.fromkeys(("job", "states", "conditions")) if self._is_past(job) else {})

    def _expression(self, source: str, variables: Json) -> Truth:
        try:
            return expressions.evaluate(source, self.observed.as_written(variables))
        except expressions.EvaluationError as error:
            return self._doubt(f"the CEL expression has no value: {error}", unknowable=True)

    def _users_check(self, name: str, alias: str) -> Truth:
        if name not in CHECKS:
            return self._doubt(f"the check '{name}' is not registered", unknowable=True)
        try:
            truth: object = CHECKS[name].holds(self.observed.view(alias))
        except Exception as error:
            return self._doubt(f"the check '{name}' raised {error!r}", unknowable=True)
        if isinstance(truth, bool):
            return truth
        return self._doubt(f"the check '{name}' returned a {type(truth).__name__}, not True or False", unknowable=True)

    def _doubt(self, reason: str, unknowable: bool = False) -> Truth:
        self.doubts.append(reason)
        self.unknowable += [reason] if unknowable else []
        return None
