"""What a step says of the job and its pods."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, ValidationInfo, model_validator

from conformance.spec import expressions
from conformance.spec.job import AnyRoleName, RestartPolicy
from conformance.spec.model import RECORDED, Model, as_list

ReportedState = Literal["Running", "Restarting", "Suspended", "Succeeded", "Failed"]
JobState = Literal[ReportedState, "Finished", "Unfinished", "Deleted", "Rejected"]
Phase = Literal["Pending", "Running", "Succeeded", "Failed", "Active", "Terminating", "Gone"]
TimeName = Literal["startTime", "completionTime"]
CounterName = Literal["active", "succeeded", "failed"]
SelectorName = Literal["job", "primary"]

TERMINAL = frozenset({"Succeeded", "Failed"})
MAIN = "main"


Pods = Annotated[str, Field(pattern=r"^[\w-]+$", examples=["leader", "worker", "worker-0", "all", "PS-0"])]


class Range(Model):
    min: NonNegativeInt = 0
    max: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _can_fail_and_pass(self) -> Self:
        if self.max is None and self.min == 0:
            raise ValueError("this range allows any number; give min or max")
        if self.max is not None and self.max < self.min:
            raise ValueError("max is less than min")
        return self

    def __contains__(self, number: int) -> bool:
        return number >= self.min and (self.max is None or number <= self.max)

    def __str__(self) -> str:
        if self.max is None:
            return f"at least {self.min}"
        if self.min == self.max:
            return str(self.min)
        return f"{self.min} to {self.max}" if self.min else f"at most {self.max}"


Count = Annotated[Range, BeforeValidator(lambda n: n if isinstance(n, dict) else {"min": n, "max": n}, Range | int)]
States = Annotated[list[JobState], Field(min_length=1), BeforeValidator(as_list, list[JobState] | JobState)]
Phases = Annotated[list[Phase], Field(min_length=1), BeforeValidator(as_list, list[Phase] | Phase)]

TIME_VARIABLES = ("startTime", "completionTime", "firstStartTime", "firstCompletionTime")
JOB_VARIABLES = (*expressions.JOB_VARIABLES, "states", "conditions", *TIME_VARIABLES)
POD_VARIABLES = (*expressions.POD_VARIABLES, *JOB_VARIABLES, "group")


def _checked(known: tuple[str, ...], source: str, info: ValidationInfo) -> str:
    """A timeline opens whatever its case said. An expression that has no value there gives `error`."""
    return source if info.context == RECORDED else expressions.checked(source, known)


JobExpression = Annotated[str, AfterValidator(lambda text, info: _checked(JOB_VARIABLES, text, info))]
ItemExpression = Annotated[str, AfterValidator(lambda text, info: _checked((*POD_VARIABLES, "object"), text, info))]

POD_FILTERS = ("phase", "log", "labels", "env", "restart_policy", "selected_by", "where")


class Condition(Model):
    """Everything that is named must hold at once."""

    of: str | None = None
    """Which job: `main`, or the name that a `submit` step gave."""
    job: States | None = None
    """The job is in one of these states."""
    was: ReportedState | None = None
    """The job has been in this state at some time."""
    has: TimeName | None = None
    counters: dict[AnyRoleName, dict[CounterName, Count]] = {}
    """The replica counters in the job's status."""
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
    object: str | None = None
    """Any kind, such as Service: at least one of the job's or the case's exists and matches, or `count` of them."""
    api_version: str | None = None
    """Of the object, where two groups have its kind."""
    name: str | None = None
    """The object of this name, whoever made it."""
    cel: JobExpression | None = None
    """CEL over `job`, its `states`, `conditions` and times, `pods`, `children`, `services`, `configMaps` and `now`."""
    check: str | None = None
    """A check that you registered with `conformance.api.check`."""
    fault: Literal["landed"] | None = None
    """Every fault set so far has hit a request."""
    patch: Literal["rejected"] | None = None
    """The API server refused the last patch, scale or reapply, which is then no error."""
    refused_by: Literal["webhook"] | None = None
    """The job was refused, and it was an admission webhook that refused it."""
    refusal: Annotated[str, Field(min_length=1)] | None = None
    """The text of the job's refusal has this; beside `patch: rejected`, that of the update's."""
    any_of: list["Condition"] = []
    all_of: list["Condition"] = []
    not_: "Condition | None" = Field(None, alias="not")

    @model_validator(mode="after")
    def _coherent(self, info: ValidationInfo) -> Self:
        named = {name for name in self.model_fields_set if getattr(self, name) not in (None, {}, [])}
        if not named - {"of"}:
            raise ValueError("the condition is empty; name a job state or a pod, as in {job: Succeeded}")
        if not self.object and (stray := named & {"name", "api_version"}):
            raise ValueError(f"'{type(self).model_fields[min(stray)].alias}' needs 'object' beside it")
        if self.where and (self.pod or self.object):
            _checked(POD_VARIABLES if self.pod else (*JOB_VARIABLES, "object"), self.where, info)
        if not self.pod and (stray := named & {*POD_FILTERS, "created", "attempts"} - {self.object and "where"}):
            raise ValueError(f"'{type(self).model_fields[min(stray)].alias}' needs 'pod' beside it, as in pod: leader")
        if self.refusal and not (self.patch or self.refused_by or "Rejected" in (self.job or [])):
            raise ValueError("'refusal' needs job: Rejected, patch: rejected or 'refusedBy' beside it")
        if self.pod and self.object:
            raise ValueError("'pod' and 'object' cannot share a condition; put them under allOf")
        if self.count and not (self.pod or self.object):
            raise ValueError("'count' needs 'pod' or 'object' beside it")
        if "Gone" in (self.phase or []) and (self.phase != ["Gone"] or named & {*POD_FILTERS, "count"} != {"phase"}):
            raise ValueError("a pod that is Gone has nothing else to check; use anyOf for alternatives")
        return self

    def walk(self, job: str = MAIN) -> Iterator[tuple[str, "Condition"]]:
        """This condition and all within it, each with the job that it speaks of."""
        job = self.of or job
        yield job, self
        for inner in (*self.any_of, *self.all_of, *filter(None, [self.not_])):
            yield from inner.walk(job)
