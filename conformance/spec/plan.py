"""A plan: one variant of a case on one dialect, with all that running and judging it needs."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from conformance.spec import expressions, paths
from conformance.spec.case import Case, CaseFile
from conformance.spec.conditions import MAIN
from conformance.spec.dialect import Dialect, Kind
from conformance.spec.job import Job, Role, RoleName
from conformance.spec.model import Json, Model
from conformance.spec.steps import Step, Submit

POD = Kind(apiVersion="v1", kind="Pod")
CORE_KINDS = {name: Kind(apiVersion="v1", kind=name) for name in expressions.LISTS.values()}
# A kubelet takes about this long to end a pod and report it.
_USUAL_SECONDS = dict.fromkeys(("exit", "evict", "delete", "suspend"), 3)


class Plan(Model):
    id: str
    variant: str = ""
    case: Case
    dialect: Dialect
    lines: list[int]  # of the job, then of each step of the case
    manifest: list[Json] = []

    @cached_property
    def steps(self) -> list[Step]:
        """The case's steps, after the submit that it leaves unsaid."""
        if any(step.submit and step.submit.as_ == MAIN for step in self.case.steps):
            return self.case.steps
        return [Step(submit=Submit()), *self.case.steps]

    def line(self, step: int) -> int:
        return self.lines[step - len(self.steps)]

    @cached_property
    def manifest_job(self) -> Json | None:
        wanted = (self.dialect.api_version, self.dialect.kind)
        return next((item for item in self.manifest if (item["apiVersion"], item["kind"]) == wanted), None)

    def roles(self, alias: str) -> dict[RoleName, Role]:
        """A job's roles: the case's, and those that the dialect adds; or those that the manifest has."""
        if job := self.case.jobs()[alias]:
            return self.dialect.roles_of(job)
        found: dict[RoleName, Role] = {}
        for name, layout in self.dialect.roles.items():
            if paths.read(self.manifest_job or {}, self.dialect.for_role(name, layout.template)):
                counts = (paths.read(self.manifest_job or {}, self.dialect.for_role(name, p)) for p in layout.replicas)
                found[name] = Role.model_construct(replicas=next(filter(None, counts), 1))
        if self.dialect.one_role and len(found) > 1:
            del found["worker" if "leader" in self.named_roles() else "leader"]
        return found

    def named_roles(self) -> set[str]:
        pods = [each.pod for _, each in self.case.conditions()] + [step.pods for step in self.steps]
        return {name.split("-")[0] for name in pods if name} - {"all"}

    def known_kinds(self) -> dict[str, Kind]:
        applied = [step.apply for step in self.steps if step.apply]
        kinds = [Kind(apiVersion=item["apiVersion"], kind=item["kind"]) for item in applied] + self.dialect.owners
        return CORE_KINDS | {kind.kind: kind for kind in kinds}

    def named_kinds(self) -> set[str]:
        """The kinds, other than the job and its pods, that the steps look at or delete."""
        names = {step.delete.object for step in self.steps if step.delete}
        for _, condition in self.case.conditions():
            names.add(condition.object)
            for source in filter(None, (condition.cel, condition.where)):
                names.update(expressions.LISTS.get(name) for name in expressions.variables(source))
        return set(filter(None, names))

    def watched_kinds(self) -> list[Kind]:
        known = self.known_kinds()
        kinds = [self.dialect, POD, *self.dialect.owners, *(known[name] for name in sorted(self.named_kinds()))]
        return list(dict.fromkeys(Kind(apiVersion=kind.api_version, kind=kind.kind) for kind in kinds))

    @property
    def operator_actions(self) -> tuple[str, ...]:
        return tuple(step.operator for step in self.steps if step.operator)

    @property
    def has_timer(self) -> bool:
        """May a job get a TTL or a deadline? A manifest or an API's own fields can hold one under any name."""
        owners = [*self.case.jobs().values(), *(step.patch for step in self.steps if step.patch)]
        return any(
            each is None
            or each.policy.ttl_seconds_after_finished
            or each.policy.active_deadline_seconds
            or self.dialect.name in each.fields
            or any("activeDeadlineSeconds" in role.pod for role in each.roles.values())
            for each in owners
        )

    @property
    def waiting_seconds(self) -> float:
        """A rough length, to start long cases first."""
        return sum(step.wait or step.for_ or step.within or _USUAL_SECONDS.get(step.verb, 1) for step in self.steps)


def plans(file: CaseFile, dialect: Dialect, time_scale: float = 1) -> Iterator[Plan]:
    for variant, case in file.variants.items():
        lines = [file.document.line(("job" if case.job else "manifest",))]
        lines += [file.document.line(("steps", position)) for position in range(len(case.steps))]
        case = case if time_scale == 1 else _scaled(case, time_scale)
        yield Plan(id=file.id, variant=variant, case=case, dialect=dialect, lines=lines, manifest=file.manifest)


def _scaled(case: Case, factor: float) -> Case:
    """A job's own timers stretch with the windows that test them."""

    def stretch(owner: Any, *names: str) -> Any:
        values = {name: value * factor for name in names if (value := getattr(owner, name))}
        whole = {name: math.ceil(value) for name, value in values.items() if isinstance(getattr(owner, name), int)}
        return owner.model_copy(update=values | whole)

    def with_policy(owner: Any) -> Any:
        policy = stretch(owner.policy, "ttl_seconds_after_finished", "active_deadline_seconds")
        return owner.model_copy(update={"policy": policy})

    def scaled_step(step: Step) -> Step:
        update: Json = {"within": step.window} if step.condition and not step.for_ else {}
        if step.patch:
            update["patch"] = with_policy(step.patch)
        if step.submit and step.submit.job:
            update["submit"] = step.submit.model_copy(update={"job": with_policy(step.submit.job)})
        if step.fault:
            update["fault"] = stretch(step.fault, "delay_watch")
        scaled: Step = stretch(step.model_copy(update=update), "within", "for_", "not_before", "wait")
        return scaled

    job: Job | None = case.job and with_policy(case.job)
    return case.model_copy(update={"job": job, "steps": [scaled_step(step) for step in case.steps]})
