"""Judging a condition on what has been observed: whether it holds, what was there instead, and who is to blame."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from conformance.judge.observed import Observed
from conformance.judge.refusals import Refusal
from conformance.judge.tally import Marks, Tally
from conformance.judge.tracked import Pod, Tracked
from conformance.spec import expressions, paths
from conformance.spec.conditions import Condition
from conformance.spec.conditions.claim import MOST_SHOWN, Truth, all_hold, negated, odd_first, some
from conformance.spec.job import MAIN, TERMINAL, job_name
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.steps import Step

_MOST_ALIKE = 3  # names of replicas or jobs of which the same is said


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
        for alias, each in condition.walk():
            if alias not in observed.removed:
                continue
            reads_fields = each.reads.expressions or each.reads.env
            objects = [item.raw for item in observed.objects.values()] if reads_fields else []
            if lost := observed.removed[alias].read_by(each, objects, bool(truth)):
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
        if not observed.copies.keys().isdisjoint(aliases):  # any of the copies may have made them
            return self.doubt("; ".join(stray_facts(strays)), unknowable=True)
        adopting = observed.fork()
        adopting.adopts_strays = True
        if (other := sign(replace(self, observed=adopting).holds(condition, denied))) == truth:
            return truth
        if len(observed.uids) == 1 and not any(each.owners for each in strays):
            return all_hold((truth, other))
        return self.doubt("; ".join(stray_facts(strays)), unknowable=True)

    def holds(self, condition: Condition, denied: bool = False) -> Truth:
        if not _is_about_copies(self.observed, condition):
            return all_hold(condition.truths(self, denied))

        # Like a role's replicas, the copies are meant each, and where the condition is denied, any.
        found = self._of_each_copy(condition, denied, lambda each: each.holds(condition, denied))
        if denied:
            return True if found[True] else None if found[None] else False
        is_possible = len(found[True]) + len(found[None]) == self.observed.copies[condition.alias]
        return is_possible and (None if found[None] else True)

    def is_ruled_out(self, condition: Condition) -> bool:
        if not _is_about_copies(self.observed, condition):
            return condition.is_ruled_out(self.observed)
        return bool(self._of_each_copy(condition, "ruled out", lambda each: each.is_ruled_out(condition))[True])

    def _of_each_copy(self, condition: Condition, question: Hashable, ask: Callable[["Evaluation"], Truth]) -> Tally:
        def by_truth(evaluation: Evaluation, item: Tracked) -> Marks:
            if self.observed.copy_of.get(item.uid) == condition.alias:
                yield ask(replace(evaluation, observed=self.observed.about(item.uid))), item.uid

        return self.tally(None, condition.reads_only_its_job and (condition.key, question), by_truth)

    def tally(self, alias: str | None, key: Hashable, marks: Callable[["Evaluation", Tracked], Marks]) -> Tally:
        """Does what `Observed.tally` does, and takes on the doubts that each object raised when it was looked at."""

        def with_doubts(item: Tracked) -> Marks:
            yield from marks(own := Evaluation(self.observed, self.since, self.lasting), item)
            yield from (("doubts", reason) for reason in own.doubts)
            yield from (("unknowable", reason) for reason in own.unknowable)

        found = self.observed.tally(alias, key and (key, self.lasting), with_doubts)
        self.doubts += found["doubts"]
        self.unknowable += found["unknowable"]
        return found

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
            return expressions.evaluate(source, self._variables(source, alias, own))
        except expressions.EvaluationError as error:
            return self.doubt(f"the CEL expression has no value: {error}", unknowable=True)

    def readings(self, source: str | None, alias: str, own: Json) -> list[str]:
        return list(dict.fromkeys(expressions.readings(source, self._variables(source, alias, own)))) if source else []

    def _variables(self, source: str, alias: str, own: Json) -> Json:
        observed, dialect, job = self.observed, self.observed.plan.dialect, self.observed.job(alias)
        reads_lists = not expressions.variables(source).isdisjoint(("pods", "children", *expressions.LISTS))
        owned = [each.raw for each in observed.owned(alias) if not each.deleted] if reads_lists else []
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


def _is_about_copies(observed: Observed, condition: Condition) -> bool:
    return condition.alias in observed.copies and condition.alias not in observed.rejections and condition.reads_its_job


def seen(observed: Observed, condition: Condition) -> str:
    """Puts the state in words, with the details that the condition asked about."""
    parts, evaluation = list(condition.walk()), Evaluation(observed, 0)
    facts: list[str] = []
    for alias in dict.fromkeys(alias for alias, _ in parts):
        own = [each for of, each in parts if of == alias]
        has_copies = alias in observed.copies and alias not in observed.rejections
        facts += _copies_facts(observed, own[0]) if has_copies else _job_facts(observed, alias)
        if observed.job(alias):
            facts += [fact for each in own for fact in each.seen(evaluation)]
        elif alias in observed.rejections and any(each.refusal_code for each in own):
            facts.append(f"the refusal has the HTTP status {observed.rejections[alias].status}")
        facts += stray_facts(observed.strays(alias))
    return "; ".join(dict.fromkeys([*facts, *filter(None, [observed.obstacle])]))


def _copies_facts(observed: Observed, condition: Condition) -> Iterator[str]:
    jobs = observed.in_order(
        observed.objects.keys() & {u for u, of in observed.copy_of.items() if of == condition.alias}
    )
    texts = {job.uid: seen(observed.about(job.uid), condition) for job in jobs}
    jobs = odd_first(jobs, lambda job: texts[job.uid])
    jobs = odd_first(jobs, lambda job: Evaluation(observed.about(job.uid), 0).holds(condition))
    for text, names in _alike({job.name: texts[job.uid] for job in jobs})[:_MOST_ALIKE]:
        yield f"for {names}, {text}"


def _alike(texts: dict[str, str]) -> list[tuple[str, str]]:
    """Gives each text once, with the names of which it is said."""
    names = defaultdict(list)
    for name, text in texts.items():
        names[text].append(name)
    return [(text, ("each of " if each[1:] else "") + some(each, _MOST_ALIKE)) for text, each in names.items()]


def _job_facts(observed: Observed, alias: str) -> Iterator[str]:
    name = job_name(alias)
    if alias in observed.rejections:
        yield f"{name} was rejected: {observed.rejections[alias].text}"
        return
    states = sorted(observed.states(alias) - {"Finished", "Unfinished"})
    yield f"{name} is {' and '.join(states) or 'unfinished'}"
    pods = observed.pods(alias)
    yield from _replica_facts(observed, alias, pods)
    for pod in sorted((pod for pod in pods if pod.held_by), key=lambda pod: pod.label)[:MOST_SHOWN]:
        sidecars = " and ".join(f"'{each}'" for each in pod.held_by)
        yield f"the sidecar {sidecars} keeps {pod.label} alive after its main container '{pod.container}' has exited"
    if not pods:
        yield "it has had no pod"


def _replica_facts(observed: Observed, alias: str, pods: list[Pod]) -> list[str]:
    """Of many replicas, those that differ from the rest come first, and like ones are told together."""
    created, texts = Counter(pod.label for pod in pods), {}
    for label, pod in {pod.label: pod for pod in pods}.items():
        state = "was deleted" if pod.deleted else "is being deleted" if pod.terminating else f"is {pod.summary}"
        texts[label] = state + (f" (pod {created[label]} of this replica)" if created[label] > 1 else "")
    if len(texts) <= MOST_SHOWN:
        return [f"{label} {text}" for label, text in sorted(texts.items())]
    numbered = {pod.role for pod in pods if pod.numbered and pod.index is not None}
    for group in (each for each in observed.groups[alias].values() if each.key in numbered):
        texts = {f"{group.key}-{index}": "has had no pod" for index in range(group.replicas)} | texts
    alike = _alike(dict(odd_first(list(texts.items()), lambda each: each[1])))
    return [f"{labels} {text}" for text, labels in alike[:MOST_SHOWN]]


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
