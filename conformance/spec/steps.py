"""The steps of a case: one action or one expectation each."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from conformance.spec.conditions import MAIN, Condition, Pods
from conformance.spec.faults import Fault
from conformance.spec.job import MAX_REPLICAS, AnyRoleName, Job, Patch
from conformance.spec.model import Duration, Json, Model

GIVEN_SECONDS = 30.0
EVENTUALLY_SECONDS = 10.0

EXPECTATIONS = ("eventually", "never", "always")
OperatorAction = Literal["stop", "kill", "start", "upgrade"]


class Exit(Model):
    of: str = MAIN
    pod: Pods
    container: str | None = None
    """A sidecar or an init container, in place of the main one."""
    code: int = Field(ge=0, le=255)
    unless_finished: bool = False
    """Do nothing if the job ends first, as it may where APIs differ in how they count attempts."""


class Evict(Model):
    of: str = MAIN
    pod: Pods
    by: Literal["api", "pressure", "deadline"] = "api"
    """The Eviction API deletes the pod. Disk pressure and a pod deadline leave it in place, Failed."""


class Delete(Model):
    of: str = MAIN
    pod: Pods | None = None
    object: str | None = None
    """A kind: every object of it that the job owns, or that the case applied."""
    name: str | None = None
    """Only the object of this name."""
    job: str | None = None
    """`main`, or the name that a `submit` step gave."""
    propagation: Literal["Background", "Foreground", "Orphan"] = "Background"

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if sum(map(bool, (self.pod, self.object, self.job))) != 1:
            raise ValueError("delete needs exactly one of pod, object and job")
        if self.name and not self.object:
            raise ValueError("'name' needs 'object' beside it")
        if self.job and "of" in self.model_fields_set:
            raise ValueError("'job' already names the job; remove 'of'")
        return self


class Scale(Model):
    of: str = MAIN
    role: AnyRoleName = "worker"
    replicas: int = Field(le=MAX_REPLICAS)


class Submit(Model):
    as_: str = Field(MAIN, alias="as")
    """The name by which later steps speak of this job."""
    job: Job | None = None
    """The case's own job, if left out."""
    other_namespace: bool = False


class Step(Model):
    given: Condition | None = None
    """Sets the scene; if it is not met the verdict is `error`."""
    eventually: Condition | None = None
    never: Condition | None = None
    always: Condition | None = None

    submit: (
        Annotated[Submit, BeforeValidator(lambda s: {"as": s} if isinstance(s, str) else s, Submit | str)] | None
    ) = None
    """Create a job. Unless a step submits `main`, it is created first."""
    exit: Exit | None = None
    evict: Evict | None = None
    delete: Delete | None = None
    patch: Patch | None = None
    scale: Scale | None = None
    suspend: str | None = None
    resume: str | None = None
    touch: str | None = None
    """Annotate this job, which wakes its operator."""
    reapply: str | None = None
    """Send this job's manifest again by server-side apply."""
    apply: Json | None = None
    """Create or update an object, such as a ResourceQuota or a PriorityClass."""
    wait: Duration | None = None
    operator: OperatorAction | None = None
    fault: Fault | None = None

    within: Duration | None = None
    for_: Duration | None = Field(None, alias="for")
    not_before: Duration | None = None
    """`eventually` fails if it is met sooner than this after the last action began."""
    expect: Literal["rejected"] | None = None
    """The API server must refuse this submit, patch or scale."""
    pinned_as: str | None = None
    """The words by which baselines know this step, if it has been rewritten since."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        verbs = [verb for verb in VERBS if getattr(self, verb) is not None]
        if len(verbs) > 1:
            raise ValueError(f"'{verbs[0]}' and '{verbs[1]}' share a step; start each with its own '- '")
        if not verbs:
            raise ValueError("the step is empty; it needs a verb with a value, such as given: {job: Running}")
        for modifier, allowed in _MODIFIERS.items():
            if getattr(self, modifier) is not None and verbs[0] not in allowed:
                name = type(self).model_fields[modifier].alias
                raise ValueError(f"'{name}' goes with {' or '.join(allowed)}, not with {verbs[0]}")
        if verbs[0] in ("never", "always") and self.for_ is None:
            raise ValueError(f"'{verbs[0]}' needs a window; add a line such as for: 3s")
        if self.within and self.for_:
            raise ValueError("'within' and 'for' cannot share a step; write two steps")
        if self.apply is not None and not (
            {"apiVersion", "kind"} <= self.apply.keys() and "name" in (self.apply.get("metadata") or {})
        ):
            raise ValueError("apply needs an object with apiVersion, kind and metadata.name")
        return self

    @property
    def verb(self) -> str:
        return next(verb for verb in VERBS if getattr(self, verb) is not None)

    @property
    def condition(self) -> Condition | None:
        return self.given or self.eventually or self.never or self.always

    @property
    def window(self) -> float:
        return self.for_ or self.within or (GIVEN_SECONDS if self.given else EVENTUALLY_SECONDS)

    @property
    def updates(self) -> bool:
        return bool(self.patch or self.scale or self.reapply)

    @property
    def changes_job(self) -> bool:
        return bool(
            (self.updates and not (self.patch and self.patch.object)) or self.suspend or self.resume or self.touch
        )

    @property
    def subject(self) -> str | None:
        """The job that an action is about."""
        argument: Any = getattr(self, self.verb)
        if self.verb in ("suspend", "resume", "touch", "reapply"):
            return str(argument)
        if self.submit:
            return self.submit.as_
        if self.delete and self.delete.job:
            return self.delete.job
        return None if self.condition else getattr(argument, "of", None)

    @property
    def pods(self) -> str | None:
        """The pods that an action is about."""
        action = self.exit or self.evict or self.delete
        return action.pod if action else None


_MODIFIERS = {
    "within": ("given", "eventually"),
    "for_": ("never", "always", "given"),
    "not_before": ("eventually",),
    "expect": ("submit", "patch", "scale"),
    "pinned_as": EXPECTATIONS,
}
VERBS = tuple(name for name in Step.model_fields if name not in _MODIFIERS)
