"""Whether a condition holds in a world: yes, no, or not known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from conformance.judge.world import Pod, World
from conformance.spec import expressions, paths
from conformance.spec.conditions import MAIN, POD_FILTERS, TERMINAL, Condition
from conformance.spec.model import Json
from conformance.spec.placeholders import substitute

Truth = bool | None


def all_of(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


@dataclass
class Evaluation:
    world: World
    since: float  # an older log read says nothing of now
    doubts: list[str] = field(default_factory=list)  # why something is not known

    def holds(self, condition: Condition, alias: str = MAIN) -> Truth:
        return all_of(self._parts(condition, condition.of or alias))

    def _parts(self, condition: Condition, alias: str) -> Iterator[Truth]:
        world, dialect = self.world, self.world.plan.dialect
        job = world.job(alias)
        if condition.job:
            yield not world.states(alias).isdisjoint(condition.job)
        if condition.was:
            yield job is not None and condition.was in job.past_states
        if condition.has:
            yield job is not None and dialect.time_of(job.raw, condition.has) is not None
        for role, counters in condition.counters.items():
            for name, wanted in counters.items():
                path = dialect.for_role(role, dialect.roles[role].counters[name])
                yield job is not None and (paths.read(job.raw, path) or 0) in wanted
        if condition.pod:
            yield from self._pod_parts(condition, condition.pod, alias)
        if condition.object:
            found = sum(each.present and each.raw["kind"] == condition.object for each in world.owned(alias))
            yield found in condition.count if condition.count else found > 0
        if condition.fault:
            yield bool(world.faults) and all(world.faults.values())
        if condition.patch:
            yield world.patch_rejected
        yield from (self.holds(inner, alias) for inner in condition.all_of)
        if condition.any_of:
            yield negated(all_of(negated(self.holds(inner, alias)) for inner in condition.any_of))
        if condition.not_:
            yield negated(self.holds(condition.not_, alias))
        if condition.cel:
            yield self._expression(condition.cel, self._variables(alias))

    def _pod_parts(self, condition: Condition, selector: str, alias: str) -> Iterator[Truth]:
        pods = self.world.pods(alias, selector)
        if condition.created:
            yield len(pods) in condition.created
        if condition.attempts:
            yield sum(1 + pod.restarts for pod in pods) in condition.attempts
        filtered = any(getattr(condition, name) for name in POD_FILTERS)
        if condition.phase == ["Gone"]:
            yield all(pod.deleted for pod in pods)
        elif filtered or condition.count or not (condition.created or condition.attempts):
            truths = [(pod, all_of(self._filters(condition, pod, alias))) for pod in pods if not pod.deleted]
            sure = [pod for pod, truth in truths if truth]
            possible = [pod for pod, truth in truths if truth is not False]
            if condition.count:
                outcomes = {number in condition.count for number in range(len(sure), len(possible) + 1)}
            else:
                outcomes = {self.world.covers(alias, selector, each) for each in (sure, possible)}
            yield outcomes.pop() if len(outcomes) == 1 else None

    def _filters(self, condition: Condition, pod: Pod, alias: str) -> Iterator[Truth]:
        phases = {"Terminating"} if pod.terminating else {pod.phase, "Active"} if pod.live else {pod.phase}
        yield not phases.isdisjoint(condition.phase) if condition.phase else not pod.terminating
        labels = dict(condition.labels)
        if condition.selected_by and (job := self.world.job(alias)):
            labels |= substitute(self.world.plan.dialect.selectors[condition.selected_by], {"name": job.name})
        yield labels.items() <= pod.raw["metadata"].get("labels", {}).items()
        yield not condition.env or condition.env.items() <= pod.env.items()
        yield condition.restart_policy in (None, pod.raw["spec"].get("restartPolicy"))
        if condition.where:
            own = {"pod": pod.raw, "env": pod.env, "role": pod.role, "index": pod.index or 0}
            yield self._expression(condition.where, self._variables(alias) | own)
        if condition.log:
            yield self._log_has(pod, condition.log)

    def _log_has(self, pod: Pod, text: str) -> Truth:
        read = self.world.logs.get(pod.uid)
        if read is None or read["t"] < self.since:
            return self._doubt(f"the log of {pod.label} was not read")
        if "error" in read:
            return self._doubt(f"the log of {pod.label} could not be read: {read['error']}")
        if text not in read["text"] and read.get("truncated"):
            return self._doubt(f"the log of {pod.label} is longer than the limit")
        return text in read["text"]

    def _variables(self, alias: str) -> Json:
        world = self.world
        job = world.job(alias)
        owned = [each.raw for each in world.owned(alias) if not each.deleted]
        between = {kind.kind for kind in world.plan.dialect.owners}
        return {
            "job": {"status": {}, **job.raw} if job else None,
            "pods": [each for each in owned if each["kind"] == "Pod"],
            "children": [each for each in owned if each["kind"] in between],
            "now": datetime.fromtimestamp(world.started + world.now, UTC),
        } | {name: [each for each in owned if each["kind"] == kind] for name, kind in expressions.LISTS.items()}

    def _expression(self, source: str, variables: Json) -> Truth:
        try:
            return expressions.evaluate(source, variables)
        except expressions.EvaluationError as error:
            return self._doubt(f"the CEL expression has no value: {error}")

    def _doubt(self, reason: str) -> Truth:
        self.doubts.append(reason)
        return None


def ruled_out(condition: Condition, world: World, alias: str = MAIN) -> bool:
    """Has a state from which there is no way back made the condition impossible?"""
    alias = condition.of or alias
    states = world.states(alias)
    if "Rejected" in states and condition.pod and not condition.count and condition.phase != ["Gone"]:
        return True
    if condition.job and states & {*TERMINAL, "Deleted", "Rejected"}:
        reachable = states | {"Deleted"} if states & TERMINAL else states
        if reachable.isdisjoint(condition.job):
            return True
    for wanted, restarts in ((condition.created, False), (condition.attempts, True)):
        pods = world.pods(alias, condition.pod) if wanted and condition.pod else []
        if wanted and wanted.max is not None and sum(1 + restarts * pod.restarts for pod in pods) > wanted.max:
            return True
    if any(ruled_out(inner, world, alias) for inner in condition.all_of):
        return True
    return bool(condition.any_of) and all(ruled_out(inner, world, alias) for inner in condition.any_of)
