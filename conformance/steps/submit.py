"""The step `submit`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from conformance.errors import NeedsHarnessError
from conformance.judge.entries import Submitted
from conformance.kube.rest import ApiError
from conformance.spec import groups, manifest
from conformance.spec.actions import Action, Effects, register
from conformance.spec.dialect import Settings
from conformance.spec.job import LEADER, MAIN, MAX_REPLICAS, Job, job_name, with_timers_stretched
from conformance.spec.model import Json, Model
from conformance.spec.render import Rendered, Wrapped, known_wrapper, wrap
from conformance.spec.shell import Shell
from conformance.trial.targets import await_stored
from conformance.trial.wrappers import await_job, create_wrapper
from conformance.trial.writes import create_job, refusal_in

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

_AT_ONCE = 8  # copies on their way; a webhook may keep each waiting for its companions


@register("submit")
class Submit(Action, Model):
    """Create a job. Unless a step submits `main`, it is created first."""

    shorthand: ClassVar[str] = "as"
    refusable: ClassVar[bool] = True

    as_: str = Field(MAIN, alias="as")
    """The name by which later steps speak of this job."""
    job: Job | None = None
    """The case's own job, if left out."""
    copies: int | None = Field(None, ge=1, le=MAX_REPLICAS)
    """Create this many like jobs. A condition then speaks of each of them, or under `never` of any."""
    other_namespace: bool = False
    through: Annotated[str, AfterValidator(known_wrapper)] | None = None
    """Have this neighbour create the job."""
    wrapper_fields: Settings = {}
    """Set, by path, in what the neighbour is given. `${primaryLabels}` selects the API's primary pod."""

    @model_validator(mode="after")
    def _has_a_wrapper(self) -> Self:
        if self.wrapper_fields and not self.through:
            raise ValueError("'wrapperFields' goes with 'through' only")
        if self.copies and self.through:
            raise ValueError("give only one of 'copies' and 'through'")
        return self

    @property
    def effects(self) -> Effects:
        return Effects(
            job=self.as_, submits=True, new_job=self.job, copies=self.copies, leaves_objects=bool(self.through)
        )

    def words(self) -> str:
        return f"submit {job_name(self.as_)}" + (f" through {self.through}" if self.through else "")

    def text(self) -> str:
        return self.words() + (f" {self.copies} times" if self.copies else "")

    def stretched(self, factor: float) -> Self:
        return self.model_copy(update={"job": with_timers_stretched(self.job, factor)}) if self.job else self

    def by_hand(self, shell: Shell) -> str:
        if self.through:
            raise NeedsHarnessError(f"a job that {self.through} creates")
        if self.copies:
            raise NeedsHarnessError("many copies of a job")
        shell.require_main(self.as_)
        return shell.submit()

    def perform(self, trial: "ActiveTrial") -> None:
        namespace = trial.namespace + ("-other" if self.other_namespace else "")
        trial.enter(namespace)
        if self.copies:
            return self._create_copies(trial, namespace, self.copies)
        rendered = self._rendered(trial)
        if self.through:
            stored = self._have_created(
                trial, namespace, self._wrapped(trial, self.through, rendered), rendered.changes
            )
        else:
            stored = self._create(trial, namespace, rendered)
        await_stored(trial, stored, rendered.asked)

    def _rendered(self, trial: "ActiveTrial", number: int = 0) -> Rendered:
        rendered = trial.render(self.as_, number)
        return _without_unserved(trial, rendered) if trial.plan.users_job else rendered

    def _create_copies(self, trial: "ActiveTrial", namespace: str, copies: int) -> None:
        def create(number: int) -> tuple[Json, Settings]:
            rendered = self._rendered(trial, number)
            return self._create(trial, namespace, rendered, number), rendered.asked

        threads = ThreadPoolExecutor(_AT_ONCE)
        try:
            for stored, asked in threads.map(create, range(1, copies + 1)):
                await_stored(trial, stored, asked)
        finally:
            threads.shutdown(cancel_futures=True)

    def _create(self, trial: "ActiveTrial", namespace: str, rendered: Rendered, number: int | None = None) -> Json:
        trial.manifests[self.as_] = rendered.job
        submitted = partial(
            Submitted,
            job=self.as_,
            number=number,
            manifests=[*rendered.supporting, rendered.job],
            changes=rendered.changes,
        )
        plan, step = trial.plan, trial.recorder.referee.step
        is_valid = not (step.expect or plan.foresees_refusal(step) or plan.users_objects)
        try:
            stored = create_job(trial.api, namespace, rendered, trial.timing, is_valid=is_valid)
        except ApiError as error:
            if refusal := refusal_in(error, trial.setup.neighbours):
                trial.recorder.add(submitted(**refusal.fields()))
            raise
        trial.recorder.add(submitted(uid=stored["metadata"]["uid"]))
        return stored

    def _wrapped(self, trial: "ActiveTrial", name: str, rendered: Rendered) -> Wrapped:
        roles, dialect = trial.plan.groups(self.as_), trial.plan.dialect
        main = roles.get(LEADER) or next(each for each in roles.values() if not each.preparatory)
        labels = groups.selector(roles, dialect, "primary", "") if "primary" in dialect.selectors else {}
        # The job has no name yet, so a label that holds it is left out.
        values = {"container": main.container, "primaryLabels": {key: text for key, text in labels.items() if text}}
        return wrap(name, rendered, self.wrapper_fields, values)

    def _have_created(self, trial: "ActiveTrial", namespace: str, wrapped: Wrapped, changes: list[str]) -> Json:
        trial.manifests[self.as_] = wrapped.job
        outer = create_wrapper(trial, namespace, wrapped)
        stored = await_job(trial, outer)
        submitted = Submitted(job=self.as_, manifests=[*wrapped.supporting, wrapped.object], changes=changes)
        submitted.uid = stored["metadata"]["uid"]
        submitted.wrapper = {"uid": outer["metadata"]["uid"], "ownPods": wrapped.own_pods}
        trial.recorder.add(submitted)
        return stored


def _without_unserved(trial: "ActiveTrial", rendered: Rendered) -> Rendered:
    unserved = [each for each in rendered.supporting if not trial.api.resource(each["apiVersion"], each["kind"])]
    notes = [f"left out {each['kind']} {manifest.name_of(each)}: the cluster does not serve it" for each in unserved]
    served = [each for each in rendered.supporting if each not in unserved]
    return replace(rendered, supporting=served, changes=rendered.changes + notes)
