"""A plan: one variant of a case on one dialect, with all that running and judging it needs."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from conformance.spec import expressions, groups
from conformance.spec.case import Case, CaseFile
from conformance.spec.conditions import MAIN
from conformance.spec.dialect import Dialect, Kind
from conformance.spec.documents import Documents
from conformance.spec.groups import Group, Groups
from conformance.spec.job import ALL, LEADER, WORKER, Job, Role
from conformance.spec.manifest import Template
from conformance.spec.model import Json, Model
from conformance.spec.steps import Step, Submit

POD = Kind(apiVersion="v1", kind="Pod")
CORE_KINDS = {name: Kind(apiVersion="v1", kind=name) for name in (*expressions.LISTS.values(), "Event")}
# A kubelet takes about this long to end a pod and report it.
_USUAL_SECONDS = dict.fromkeys(("exit", "evict", "delete", "suspend"), 3)


class Plan(Model):
    id: str
    variant: str = ""
    case: Case
    dialect: Dialect
    lines: list[int]  # of the job, then of each step of the case
    manifest: list[Json] = []
    template: list[Json] = []  # the objects of the user's file, for a case that has no manifest of its own
    template_name: str = ""

    @cached_property
    def steps(self) -> list[Step]:
        """The case's steps, after the submit that it leaves unsaid."""
        if any(step.submit and step.submit.as_ == MAIN for step in self.case.steps):
            return self.case.steps
        return [Step(submit=Submit()), *self.case.steps]

    def line(self, step: int) -> int:
        return self.lines[step - len(self.steps)]

    @property
    def users_objects(self) -> list[Json]:
        return self.manifest or self.template

    @property
    def users_file(self) -> str:
        return self.case.manifest or self.template_name

    @cached_property
    def applied(self) -> list[Json]:
        return [step.apply for step in self.steps if step.apply]

    @cached_property
    def users_job(self) -> Documents | None:
        """Its runtime may be in the file, or applied by a step."""
        others = [item for item in self.applied if not self.dialect.is_kind_of(item)]
        return Documents.among([*self.users_objects, *others], self.dialect)

    def groups(self, alias: str) -> Groups:
        return self._groups[alias]

    @cached_property
    def _groups(self) -> dict[str, Groups]:
        def of(job: Job | None) -> Groups:
            if job and not self.template:
                return groups.of_case(self.dialect, job)
            if self.users_job is None:
                return {}
            if job:
                return groups.of_template(self.dialect, self.users_job, job)
            return groups.of_file(self.dialect, self.users_job, {pods.split("-")[0] for _, pods in self.case.pods()})

        return {alias: of(job) for alias, job in self.case.jobs().items()}

    def followers(self, alias: str) -> list[Group]:
        """The roles of a template that the case says nothing of, and that must succeed too for the job to."""
        roles = self.groups(alias)
        leads = LEADER in roles and roles[LEADER].role and WORKER not in self.dialect.roles_named(roles[LEADER].name)
        if not self.template or (leads and "leader-decides" in self.dialect.features):
            return []
        return [each for each in roles.values() if not (each.role or each.preparatory)]

    def unnamed_role(self, alias: str, group: Group) -> Role:
        """What a role of the user's job does, if the case does not describe it."""
        roles = self.groups(alias)
        if group.preparatory:
            named = (pods for of, pods in self.case.pods() if of == alias and pods != ALL)
            ends = not any(group in groups.select(roles, pods)[0] for pods in named)
        else:
            scripts = [each.role.script for each in roles.values() if each.role]
            ends = group in self.followers(alias) and all(script[-1] == 0 for script in scripts)
        return Role(script=[0]) if ends else Role()

    @cached_property
    def steered_containers(self) -> set[str]:
        return {step.exit.container for step in self.steps if step.exit and step.exit.container}

    def known_kinds(self) -> dict[str, Kind]:
        """Those whose API version needs no look at the cluster."""
        kinds = [
            Kind(apiVersion=item["apiVersion"], kind=item["kind"]) for item in (*self.users_objects, *self.applied)
        ]
        kinds += self.dialect.owners
        kinds += [
            Kind(apiVersion=each.api_version, kind=each.object)
            for _, each in self.case.conditions()
            if each.object and each.api_version
        ]
        return CORE_KINDS | {kind.kind: kind for kind in kinds}

    def named_kinds(self) -> set[str]:
        """The kinds, other than the job and its pods, that the steps look at, patch or delete."""
        names = {action.object for step in self.steps if (action := step.delete or step.patch)}
        for _, condition in self.case.conditions():
            names.add(condition.object)
            for source in filter(None, (condition.cel, condition.where)):
                names.update(expressions.LISTS.get(name) for name in expressions.variables(source))
        return set(filter(None, names))

    def watched_kinds(self) -> list[Kind]:
        """All but the named kinds that are not known, which the cluster has to be asked for."""
        known = self.known_kinds()
        kinds = [
            self.dialect,
            POD,
            *self.dialect.owners,
            *(known[name] for name in sorted(self.named_kinds() & known.keys())),
        ]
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


def plans(file: CaseFile, dialect: Dialect, time_scale: float = 1, template: Template | None = None) -> Iterator[Plan]:
    users: Json = (
        {"template": template.objects, "templateName": template.name} if template and not file.manifest else {}
    )
    for variant, case in file.variants.items():
        lines = [file.document.line(("job" if case.job else "manifest",))]
        lines += [file.document.line(("steps", position)) for position in range(len(case.steps))]
        case = case if time_scale == 1 else _scaled(case, time_scale)
        yield Plan(
            id=file.id, variant=variant, case=case, dialect=dialect, lines=lines, manifest=file.manifest, **users
        )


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
