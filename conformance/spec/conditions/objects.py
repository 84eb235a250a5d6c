"""Claims about the job's pods and other objects, and those that a CEL expression or a user's Python decides."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from conformance.errors import NeedsHarnessError
from conformance.spec import expressions
from conformance.spec.actions import CHECKS
from conformance.spec.conditions.claim import (
    MOST_SHOWN,
    Claim,
    Count,
    Named,
    Need,
    Range,
    Reads,
    Truth,
    all_hold,
    odd_first,
    some,
)
from conformance.spec.dialect import Dialect
from conformance.spec.expressions import JOB_VARIABLES, POD_VARIABLES, one_line
from conformance.spec.groups import Groups
from conformance.spec.job import ALL, Pods, RestartPolicy, SelectorName, job_name, pods_name
from conformance.spec.model import RECORDED, Json, as_list
from conformance.spec.shell import Shell, call, json_path

if TYPE_CHECKING:
    from conformance.judge.evaluate import Evaluation
    from conformance.judge.observed import Observed
    from conformance.judge.tally import Marks, Tally
    from conformance.judge.tracked import Pod, Tracked
    from conformance.spec.conditions import Condition

Phase = Literal["Pending", "Running", "Succeeded", "Failed", "Active", "Terminating", "Gone"]
Phases = Annotated[list[Phase], Field(min_length=1), BeforeValidator(as_list, list[Phase] | Phase)]
_SOME = Range.model_construct(min=1)


def _checked(known: tuple[str, ...], source: str, info: ValidationInfo) -> str:
    """A timeline opens whatever its case said. An expression that has no value there gives `error`."""
    return source if info.context == RECORDED else expressions.checked(source, known)


JobExpression = Annotated[str, AfterValidator(lambda text, info: _checked(JOB_VARIABLES, text, info))]
ItemExpression = Annotated[str, AfterValidator(lambda text, info: _checked((*POD_VARIABLES, "object"), text, info))]


def _agreed(outcomes: set[bool]) -> Truth:
    return outcomes.pop() if len(outcomes) == 1 else None


def _attempts(pods: "list[Pod]") -> int:
    return sum(1 + pod.restarts for pod in pods)


def _count_is(wanted: Range, sure: int, possible: int) -> Truth:
    """The count is known if it makes no difference whether the doubtful items match."""
    if possible < wanted.min or wanted.is_exceeded_by(sure):
        return False
    return True if sure in wanted and possible in wanted else None


class PodClaim(Claim):
    leading_keys = ["pod"]
    example = "pod: leader"
    seen_order = 1

    pod: Pods | None = None
    """Each of these replicas has a pod that matches; with `count`, that many pods match."""
    phase: Phases | None = None
    """Active is Pending or Running. A pod being deleted is only Terminating. Gone: there was one, and is none."""
    log: Annotated[str, Field(min_length=1)] | None = None
    """The pod's log can be read and has this text."""
    labels: dict[str, str] = {}
    env: dict[str, str] = {}
    restart_policy: RestartPolicy | None = None
    selected_by: SelectorName | None = None
    """The API's documented labels for all of a job's pods, or for its primary pod, match."""
    where: ItemExpression | None = None
    """CEL over `pod`, `env`, `role`, `group` and `index`, or over `object`; and all that `cel` has."""
    count: Count | None = None
    created: Count | None = None
    """Pods ever created for these replicas."""
    attempts: Count | None = None
    """Pods ever created, plus restarts within them."""

    @property
    def _replicas(self) -> str:
        return self.pod or ALL

    @property
    def _asks_more_than_phase(self) -> bool:
        return any((self.log, self.labels, self.env, self.restart_policy, self.selected_by, self.where, self.count))

    @property
    def _is_about_the_present(self) -> bool:
        """`created` and `attempts` alone count past pods too, and do not ask that there is one."""
        return bool(self.phase or self._asks_more_than_phase or not (self.created or self.attempts))

    @property
    def reads(self) -> Reads:
        return Reads(
            kinds=("Pod",),
            pods=(self._replicas,),
            logs=((self._replicas, self.log),) if self.log else (),
            env=tuple(self.env),
            expressions=(self.where,) if self.where else (),
        )

    def validate_in(self, whole: "Condition", info: ValidationInfo) -> None:
        if self.where:
            _checked(POD_VARIABLES, self.where, info)
        if "Gone" in (self.phase or []) and (self.phase != ["Gone"] or self._asks_more_than_phase):
            raise ValueError("a pod that is Gone has nothing else to check; use anyOf for alternatives")

    def words(self, denied: bool | None) -> Iterator[str]:
        job, traits = job_name(self.alias), " and ".join(self._traits())
        pods = "pod(s)" if self.pod == ALL else f"{self.pod} pod(s)"
        if self.count:
            yield f"{job} has {self.count} {pods}" + (f" where each {traits}" if traits else "")
        elif self._is_about_the_present:
            yield f"{pods_name(self._replicas, self.alias, 'any' if denied else 'every')} {traits or 'has a pod'}"
        if self.created:
            yield f"{job} has created {self.created} {pods}"
        if self.attempts:
            yield f"{job} has made {self.attempts} attempt(s) with its {pods}"

    def _traits(self) -> Iterator[str]:
        if self.phase:
            yield f"is {' or '.join(self.phase)}"
        if self.selected_by:
            yield f"has the {self.selected_by} labels"
        yield from (f"has the label {key}={value}" for key, value in self.labels.items())
        yield from (f"has {key}={value}" for key, value in self.env.items())
        if self.restart_policy:
            yield f"has restartPolicy {self.restart_policy}"
        if self.where:
            yield f"satisfies `{one_line(self.where)}`"
        if self.log:
            yield f"has a readable log with '{self.log}'"

    def needs(self, dialect: Dialect, roles: Groups) -> Iterator[Need]:
        yield from super().needs(dialect, roles)
        if name := self.selected_by:
            yield Need(f"label selector for the {name} pods", [] if name in dialect.selectors else None)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        made = self._made(evaluation.observed)
        if self.created:
            yield len(made["meant"]) in self.created
        if self.attempts:
            yield len(made["meant", "attempts"]) in self.attempts
        if self.phase == ["Gone"]:
            yield self._are_gone(evaluation, made, denied)
        elif self._is_about_the_present:
            yield self._do_match(evaluation, denied)

    def _made(self, observed: "Observed") -> "Tally":
        """Sorts the pods that these replicas have ever had."""

        def marks(item: "Tracked") -> "Marks":
            if pod := observed.as_pod(self.alias, self._replicas, item):
                is_meant = observed.is_meant(self.alias, self._replicas, pod)
                for name in ("named", "meant") if is_meant else ("named",):
                    yield name, pod.uid
                    yield from (((name, "attempts"), (pod.uid, number)) for number in range(1 + pod.restarts))
                if is_meant:
                    yield from ((name, pod.label) for name in (("replicas",) if pod.deleted else ("replicas", "left")))

        return observed.tally(self.alias, ("made", self._replicas), marks)

    def _are_gone(self, evaluation: "Evaluation", made: "Tally", denied: bool) -> Truth:
        if not made["meant"]:
            advice = "for no pods at all, write count: 0"
            return evaluation.doubt(f"'{self.pod}' has had no pod that could be Gone; {advice}")
        return len(made["left"]) < len(made["replicas"]) if denied else not made["left"]

    @cached_property
    def _reads_only_the_pod(self) -> bool:
        return not self.log and self.reads.variables.isdisjoint(JOB_VARIABLES)

    def _do_match(self, evaluation: "Evaluation", denied: bool) -> Truth:
        found = evaluation.tally(self.alias, self._reads_only_the_pod and self.key, self._if_it_matches)
        if self.count:
            return _count_is(self.count, len(found["sure"]), len(found["possible"]))

        def suffice(name: str) -> bool:
            return bool(found[name]) and (
                denied
                or evaluation.observed.are_enough(self.alias, self._replicas, lambda role: len(found[name, role]))
            )

        return _agreed({suffice("sure"), suffice("possible")})

    def _if_it_matches(self, evaluation: "Evaluation", item: "Tracked") -> "Marks":
        observed = evaluation.observed
        pod = observed.as_pod(self.alias, self._replicas, item)
        if pod and not pod.deleted and observed.is_meant(self.alias, self._replicas, pod):
            truth, replica = all_hold(self._filters(evaluation, pod)), observed.replica_of(self.alias, pod)
            for name in ("sure", "possible") if truth else ("possible",) if truth is None else ():
                yield name, pod.uid
                if replica is not None:
                    yield (name, pod.role), replica

    def _filters(self, evaluation: "Evaluation", pod: "Pod") -> Iterator[Truth]:
        phases = {"Terminating"} if pod.terminating else {pod.phase, "Active"} if pod.live else {pod.phase}
        yield not phases.isdisjoint(self.phase) if self.phase else not pod.terminating
        yield self._all_labels(evaluation.observed).items() <= pod.raw["metadata"].get("labels", {}).items()
        yield not self.env or self.env.items() <= pod.env.items()
        yield self.restart_policy in (None, pod.raw["spec"].get("restartPolicy"))
        if self.where:
            yield evaluation.expression(self.where, self.alias, self._variables(evaluation.observed, pod))
        if self.log:
            yield evaluation.log_has(pod, self.log)

    def _all_labels(self, observed: "Observed") -> dict[str, str]:
        if self.selected_by and (job := observed.job(self.alias)):
            return self.labels | observed.selector(self.alias, job, self.selected_by)
        return self.labels

    def _variables(self, observed: "Observed", pod: "Pod") -> Json:
        group = observed.groups[self.alias].get(pod.role)
        return {
            "pod": pod.raw,
            "env": pod.env,
            "role": pod.role,
            "index": pod.index or 0,
            "group": group and group.name,
        }

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        pods = evaluation.observed.pods(self.alias, self._replicas)
        totals = (self.created, len(pods), "pod(s) created"), (self.attempts, _attempts(pods), "attempt(s) made")
        for wanted, total, what in totals:
            if wanted:
                yield f"{total} {what} in all" + (", which is already too many" if wanted.is_exceeded_by(total) else "")
        shown = odd_first(pods, lambda pod: pod.present and (all_hold(self._filters(evaluation, pod)),))
        for pod in shown[:MOST_SHOWN]:
            if pod.present:
                yield from self._seen_of(evaluation, pod)

    def _seen_of(self, evaluation: "Evaluation", pod: "Pod") -> Iterator[str]:
        observed, labels = evaluation.observed, pod.raw["metadata"].get("labels", {})
        variables = [*self.env, *(key for key in pod.env if key in (self.where or ""))]
        for keys, values in ((self._all_labels(observed), labels), (variables, pod.env)):
            for key in keys:
                yield f"{pod.label} has {key}={values[key]}" if key in values else f"{pod.label} has no {key}"
        if self.restart_policy:
            yield f"{pod.label} has restartPolicy {pod.raw['spec'].get('restartPolicy')}"
        if self.log and (read := observed.logs.get(pod.uid)) and read.text is not None:
            yield f"the log of {pod.label} ends {read.text.strip()[-80:]!r}"
        readings = evaluation.readings(self.where, self.alias, self._variables(observed, pod))
        if untold := [each for each in readings if not each.startswith(("env.", "env[", "env "))]:
            yield f"for {pod.label}, {', '.join(untold)}"

    def is_ruled_out(self, observed: "Observed") -> bool:
        if self.alias in observed.rejections and not self.count:
            return True
        if self.attempts and self.attempts.is_exceeded_by(len(self._made(observed)["named", "attempts"])):
            return True
        return self.is_overshot(observed)

    def is_overshot(self, observed: "Observed") -> bool:
        limits = filter(None, (self.created, self.attempts))
        return any(each.is_exceeded_by(len(self._made(observed)["named"])) for each in limits)

    def needs_a_started_pod(self) -> bool:
        return bool(self.log or (self.phase and set(self.phase) <= {"Running", "Succeeded"}))

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        if self.where:
            raise NeedsHarnessError("CEL")
        chosen, replicas = shell.pods(self._replicas), shell.replicas(self._replicas)
        if self.created:
            yield self.created.shell_test(f"created {chosen}")
        if self.attempts:
            yield self.attempts.shell_test(f"attempts {chosen}")
        if self.phase == ["Gone"]:
            yield _SOME.shell_test(f"created {chosen}")
            yield Range(max=max(replicas - 1, 0) if denied else 0).shell_test(f"pods {chosen} | count")
        elif self._is_about_the_present:
            wanted = self.count or Range(min=1 if denied else max(replicas, 1))
            yield wanted.shell_test(" | ".join([f"pods {chosen}", *self._shell_filters(shell), "count"]))

    def _shell_filters(self, shell: Shell) -> Iterator[str]:
        phases = " ".join(self.phase or ["Active", "Succeeded", "Failed"])
        yield f"in_phase {phases.replace('Active', 'Pending Running')}"
        labels = self.labels | (shell.selector(self.selected_by) if self.selected_by else {})
        fields = {f"metadata.labels[{json.dumps(key)}]": value for key, value in labels.items()}
        fields |= {f"spec.containers[name=MAIN].env[name={key}].value": text for key, text in self.env.items()}
        fields |= {"spec.restartPolicy": self.restart_policy} if self.restart_policy else {}
        yield from (call("with_field", json_path(path), value) for path, value in fields.items())
        if self.log:
            yield call("with_log", self.log)


class ObjectClaim(Claim):
    leading_keys = ["object"]

    object: str | None = None
    """Any kind, such as Service: at least one of the job's or the case's exists and matches, or `count` of them."""
    api_version: str | None = None
    """Of the object, where two groups have its kind."""
    name: str | None = None
    """The object of this name, whoever made it."""
    where: ItemExpression | None = None
    count: Count | None = None

    @property
    def reads(self) -> Reads:
        named = Named(self.object or "", self.api_version, self.name)
        return Reads(kinds=(named.kind,), objects=(named,), expressions=(self.where,) if self.where else ())

    def validate_in(self, whole: "Condition", info: ValidationInfo) -> None:
        if whole.pod:
            raise ValueError("'pod' and 'object' cannot share a condition; put them under allOf")
        if self.where:
            _checked((*JOB_VARIABLES, "object"), self.where, info)

    def words(self, denied: bool | None) -> Iterator[str]:
        named = f" named {self.name}" if self.name else ""
        where = f" where `{one_line(self.where)}`" if self.where else ""
        yield f"{job_name(self.alias)} has {self.count or _SOME} {self.object} object(s){named}{where}"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        truths = [self._matches(evaluation, each) for each in self._objects_meant(evaluation.observed)]
        yield _count_is(self.count or _SOME, truths.count(True), len(truths) - truths.count(False))

    def _matches(self, evaluation: "Evaluation", item: "Tracked") -> Truth:
        return not self.where or evaluation.expression(self.where, self.alias, {"object": item.raw})

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        found = odd_first(self._objects_meant(evaluation.observed), lambda item: self._matches(evaluation, item))
        yield f"its {self.object} objects: {some([each.name for each in found]) or 'none'}"
        for each in found[:MOST_SHOWN]:
            if readings := evaluation.readings(self.where, self.alias, {"object": each.raw}):
                yield f"for {each.name}, {', '.join(readings)}"

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        if self.where:
            raise NeedsHarnessError("CEL")
        yield (self.count or _SOME).shell_test(f"{call('objects', self.object, self.name or '')} | count")

    def _objects_meant(self, observed: "Observed") -> "list[Tracked]":
        """A bare `object: Service` asks for the job's own, and not for one that the case applied."""
        jobs_own = {*expressions.LISTS.values(), *(each.kind for each in observed.plan.dialect.owners)}
        applied = bool(self.where) or self.object not in jobs_own
        found = observed.of_kind(self.alias, self.object or "", self.name, applied)
        return [each for each in found if self.api_version in (None, each.raw["apiVersion"])]


class CelClaim(Claim):
    leading_keys = ["cel"]
    beyond_a_script = "CEL"
    cost = 5

    cel: JobExpression | None = None
    """CEL over `job`, its `states`, `conditions` and times, `pods`, `children`, `services`, `configMaps` and `now`."""

    @property
    def reads(self) -> Reads:
        return Reads(expressions=(self.cel or "",))

    def words(self, denied: bool | None) -> Iterator[str]:
        yield f"`{one_line(self.cel or '')}` holds"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        yield evaluation.expression(self.cel or "", self.alias, {})

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        if readings := evaluation.readings(self.cel, self.alias, {}):
            yield ", ".join(readings)


class CheckClaim(Claim):
    leading_keys = ["check"]
    beyond_a_script = "Python"
    cost = 4

    check: str | None = None
    """A check that you registered with `conformance.api.check`."""

    @property
    def reads(self) -> Reads:
        return Reads(checks=(self.check or "",))

    def words(self, denied: bool | None) -> Iterator[str]:
        yield f"the check '{self.check}' holds"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        answer = self._answer(evaluation.observed)
        if isinstance(answer, bool):
            yield answer
        else:
            yield evaluation.doubt(f"the check '{self.check}' {answer}", unknowable=True)

    def _answer(self, observed: "Observed") -> bool | str:
        """Returns what the user's function says, or else what is wrong with it."""
        if self.check not in CHECKS:
            return "is not registered"
        try:
            truth: object = CHECKS[self.check].holds(observed.view(self.alias))
        except Exception as error:
            return f"raised {error!r}"
        return truth if isinstance(truth, bool) else f"returned a {type(truth).__name__}, not True or False"
