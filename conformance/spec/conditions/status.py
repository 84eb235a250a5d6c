"""Claims about what the job's status says, and about what the API server did with a request."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field, ValidationInfo

from conformance.errors import NeedsHarnessError
from conformance.spec import groups
from conformance.spec.conditions.claim import REQUESTS, THE_JOB, Claim, Count, Need, Reads, Truth
from conformance.spec.dialect import Dialect
from conformance.spec.job import TERMINAL, AnyRoleName, CounterName, ReportedState, TimeName, job_name
from conformance.spec.model import Duration, as_list
from conformance.spec.shell import Shell, any_passes, call, json_path
from conformance.spec.timing import span

if TYPE_CHECKING:
    from conformance.judge.evaluate import Evaluation
    from conformance.judge.observed import Observed
    from conformance.judge.refusals import Refusal
    from conformance.spec.conditions import Condition

JobState = Literal[ReportedState, "Finished", "Unfinished", "Deleted", "Rejected"]
States = Annotated[list[JobState], Field(min_length=1), BeforeValidator(as_list, list[JobState] | JobState)]


class StateClaim(Claim):
    leading_keys = ["job", "was"]

    job: States | None = None
    """The job is in one of these states."""
    was: ReportedState | None = None
    """The job has been in this state at some time."""

    @property
    def reads(self) -> Reads:
        states = tuple(self.job or ())
        return Reads(kinds=(THE_JOB,), states=states, refusals=("submit",) if "Rejected" in states else ())

    def words(self, denied: bool | None) -> Iterator[str]:
        if self.job:
            yield f"{job_name(self.alias)} is {' or '.join(self.job)}"
        if self.was:
            yield f"{job_name(self.alias)} has been {self.was}"

    def needs(self, dialect: Dialect, roles: groups.Groups) -> Iterator[Need]:
        for name in filter(None, [*(self.job or ()), self.was]):
            if name in ("Finished", "Unfinished"):
                yield Need(f"{name} state", [each.path for end, each in dialect.states.items() if end in TERMINAL])
            elif name != "Deleted" and name != "Rejected":
                yield Need(f"{name} state", [dialect.states[name].path] if name in dialect.states else None)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        if self.job:
            yield not evaluation.observed.states(self.alias).isdisjoint(self.job)
        if self.was:
            job = evaluation.observed.job(self.alias)
            yield job is not None and self.was in job.past_states

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        if self.was and (job := evaluation.observed.job(self.alias)):
            yield f"it has been {', '.join(sorted(job.past_states)) or 'in no state'}"

    def is_ruled_out(self, observed: "Observed") -> bool:
        states = observed.states(self.alias)
        if not self.job or states.isdisjoint({*TERMINAL, "Deleted", "Rejected"}):
            return False
        reachable = states | {"Deleted"} if states & TERMINAL else states
        return reachable.isdisjoint(self.job)

    def needs_a_started_pod(self) -> bool:
        return {"Running", "Succeeded"}.issuperset(self.job or {self.was})

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        finished = call("job_is", *shell.state_values("Succeeded", "Failed"))
        derived = {"Finished": finished, "Unfinished": f"exists && ! {finished}"}
        derived |= {"Deleted": "! exists", "Rejected": '[ -z "$job" ]'}
        if self.job:
            yield any_passes(derived.get(name) or call("job_is", *shell.state_values(name)) for name in self.job)
        if self.was:
            yield call("was", *shell.state_values(self.was))


class TimeClaim(Claim):
    leading_keys = ["has"]

    has: TimeName | None = None

    @property
    def reads(self) -> Reads:
        return Reads(kinds=(THE_JOB,))

    def words(self, denied: bool | None) -> Iterator[str]:
        yield f"{job_name(self.alias)} has a {self.has}"

    def needs(self, dialect: Dialect, roles: groups.Groups) -> Iterator[Need]:
        assert self.has
        yield Need(self.has, dialect.times.get(self.has))

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        yield self._time(evaluation.observed) is not None

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        yield f"its {self.has} is {self._time(evaluation.observed) or 'not set'}"

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        assert self.has
        yield any_passes(call("has", json_path(path)) for path in shell.plan.dialect.times[self.has])

    def _time(self, observed: "Observed") -> str | None:
        job = observed.job(self.alias)
        return observed.plan.dialect.time_of(job.raw, self.has) if job and self.has else None


class CounterClaim(Claim):
    leading_keys = ["counters"]

    counters: dict[AnyRoleName, dict[CounterName, Count]] = {}
    """The replica counters in the job's status."""

    @property
    def reads(self) -> Reads:
        return Reads(kinds=(THE_JOB,), pods=tuple(self.counters))

    def words(self, denied: bool | None) -> Iterator[str]:
        for role, counters in self.counters.items():
            numbers = ", ".join(f"{wanted} {name}" for name, wanted in counters.items())
            yield f"{job_name(self.alias)} counts {role} pods as {numbers}"

    def needs(self, dialect: Dialect, roles: groups.Groups) -> Iterator[Need]:
        for role, counters in self.counters.items():
            for group in groups.select(roles, role)[0]:
                for name in counters:
                    path = group.layout.counters.get(name)
                    yield Need(f"{name} counter for the {role}", [group.fill(path)] if path else None)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        observed, job = evaluation.observed, evaluation.observed.job(self.alias)
        for role, counters in self.counters.items():
            for name, wanted in counters.items():
                if evaluation.is_past(job):
                    yield evaluation.doubt("the job was deleted", unknowable=True)
                else:
                    yield job is not None and observed.counter(self.alias, role, name) in wanted

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        for role, counters in self.counters.items():
            numbers = ", ".join(f"{evaluation.observed.counter(self.alias, role, name)} {name}" for name in counters)
            yield f"it counts {role} pods as {numbers}"

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        for role, counters in self.counters.items():
            [group], _ = groups.select(shell.groups, role)
            for name, wanted in counters.items():
                yield wanted.shell_test(call("field", json_path(group.fill(group.layout.counters[name]))))


class FaultClaim(Claim):
    leading_keys = ["fault"]
    beyond_a_script = "an API fault"

    fault: Literal["landed"] | None = None
    """Every fault set so far has hit a request."""

    def words(self, denied: bool | None) -> Iterator[str]:
        yield "the fault has landed"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        yield bool(evaluation.observed.faults) and all(evaluation.observed.faults.values())


class QuietClaim(Claim):
    leading_keys = ["quiet"]
    beyond_a_script = "counting the operator's requests"

    quiet: Duration | None = None
    """For this long no object of the case has changed, and the operator has sent no write. Scale suite only."""

    @property
    def reads(self) -> Reads:
        return Reads(kinds=(REQUESTS,))

    def words(self, denied: bool | None) -> Iterator[str]:
        yield f"nothing has been written for {span(self.quiet or 0)}"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        observed = evaluation.observed
        if observed.sampled_at is None:
            yield evaluation.doubt("writes are counted only with --suite scale", unknowable=True)
        else:
            yield observed.sampled_at - observed.last_write[0] >= (self.quiet or 0)

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        yield f"the last write was {evaluation.observed.last_write[1]}"


class RefusalClaim(Claim):
    leading_keys = ["patch", "refused_by", "refusal", "refusal_code"]
    seen_order = -1

    patch: Literal["rejected"] | None = None
    """The API server refused the last patch, scale or reapply, which is then no error."""
    refused_by: Literal["webhook"] | None = None
    """The job was refused, and it was an admission webhook that refused it."""
    refusal: Annotated[str, Field(min_length=1)] | None = None
    """The text of the job's refusal has this; beside `patch: rejected`, that of the update's."""
    refusal_code: Annotated[int, Field(ge=400, lt=500)] | None = None
    """The HTTP status of that refusal."""

    @property
    def reads(self) -> Reads:
        return Reads(refusals=("update",) if self.patch else ())

    def validate_in(self, whole: "Condition", info: ValidationInfo) -> None:
        if not (self.patch or self.refused_by or "Rejected" in (whole.job or [])):
            key = "refusal" if self.refusal else "refusalCode"
            raise ValueError(f"'{key}' needs job: Rejected, patch: rejected or 'refusedBy' beside it")

    def words(self, denied: bool | None) -> Iterator[str]:
        if self.patch:
            yield "the patch was rejected"
        if self.refused_by:
            yield f"an admission webhook refused {job_name(self.alias)}"
        if self.refusal:
            yield f"the refusal says '{self.refusal}'"
        if self.refusal_code:
            yield f"the refusal has the HTTP status {self.refusal_code}"

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        observed = evaluation.observed
        if self.patch:
            yield observed.patch_refusal is not None
        if self.refused_by:
            yield self.alias in observed.rejections and observed.rejections[self.alias].sort == self.refused_by
        if self.refusal or self.refusal_code:
            yield self._refusal_meant(observed) is not None and not self.is_ruled_out(observed)

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        if self.patch and (found := evaluation.observed.patch_refusal):
            yield f"the patch was rejected: {found.text}"
        if self.refusal_code and (found := self._refusal_meant(evaluation.observed)):
            yield f"the refusal has the HTTP status {found.status}"

    def is_ruled_out(self, observed: "Observed") -> bool:
        if (found := self._refusal_meant(observed)) is None:
            return False
        return (self.refusal or "") not in found.text or self.refusal_code not in (None, found.status)

    def by_hand(self, shell: Shell, denied: bool) -> Iterator[str]:
        if self.refused_by or self.refusal or self.refusal_code:
            raise NeedsHarnessError("the words of a refusal")
        yield '[ -n "$update_refusal" ]'

    def _refusal_meant(self, observed: "Observed") -> "Refusal | None":
        return observed.patch_refusal if self.patch else observed.rejections.get(self.alias)
