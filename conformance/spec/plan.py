"""A plan: one variant of a case on one dialect, with all that running and judging it needs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from conformance.spec import expressions, groups
from conformance.spec.actions import CHECKS, Effects
from conformance.spec.case import Case, CaseFile, Nodes, Outcome
from conformance.spec.conditions.claim import Named
from conformance.spec.dialect import Dialect, Kind
from conformance.spec.groups import Documents, Group, Groups
from conformance.spec.job import (
    ALL,
    LEADER,
    MAIN,
    WORKER,
    Job,
    JobChanges,
    Role,
    lingering_roles,
    with_timers_stretched,
)
from conformance.spec.manifest import Template
from conformance.spec.model import Json, Model
from conformance.spec.steps import Step
from conformance.spec.timing import USUAL, Timing

POD = Kind(apiVersion="v1", kind="Pod")
CORE_KINDS = {name: Kind(apiVersion="v1", kind=name) for name in (*expressions.LISTS.values(), "Event")}


class Plan(Model):
    id: str
    variant: str = ""
    case: Case
    dialect: Dialect
    lines: list[int]  # of the job, then of each step of the case
    manifest: list[Json] = []
    template: list[Json] = []  # the objects of the user's file, for a case that has no manifest of its own
    template_name: str = ""
    time_scale: float = 1  # by which the case's own times have been multiplied
    slowed: float = 1  # and by which again, after an attempt for which the operator or the node was too slow
    metered: bool = False  # it runs alone, and what it costs is measured
    stepwise: bool = False  # a Python test gave the steps one by one, so each starts at its `begin` entry

    @cached_property
    def steps(self) -> list[Step]:
        """These are the case's steps, after the submit that it leaves unsaid."""
        return self.case.steps if self.case.submits(MAIN) else [Step.model_validate({"submit": {}}), *self.case.steps]

    @cached_property
    def effects(self) -> list[Effects]:
        return [step.effects for step in self.steps]

    @cached_property
    def copies(self) -> dict[str, int]:
        return self.case.copies()

    @cached_property
    def pods(self) -> int:
        """This is how many pods its jobs ask for at the start."""
        return sum(
            each.replicas * self.copies.get(name, 1) for name, of in self._groups.items() for each in of.values()
        )

    @cached_property
    def timing(self) -> Timing:
        return USUAL.scaled(self.time_scale)

    @cached_property
    def checks(self) -> set[str]:
        return {name for each in self.case.reads() for name in each.checks}

    def foresees_refusal(self, step: Step) -> bool:
        """Does a condition allow for the API server refusing this step?"""
        effects = step.effects
        if effects.submits:
            return any(of == effects.job and "submit" in each.reads.refusals for of, each in self.case.conditions())
        return effects.is_update and any("update" in each.refusals for each in self.case.reads())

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
        return [item for each in self.effects for item in each.applies]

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
            if told := self.case.as_written:
                return groups.as_written(self.dialect, self.users_job, self.case.named_roles(), Role(print=told.print))
            return groups.of_file(self.dialect, self.users_job, self.case.named_roles())

        return {alias: of(job) for alias, job in self.case.jobs().items()}

    def followers(self, alias: str) -> list[Group]:
        """Returns the roles of a template that the case says nothing of, and that must succeed for the job to."""
        roles = self.groups(alias)
        leads = LEADER in roles and roles[LEADER].role and WORKER not in self.dialect.roles_named(roles[LEADER].name)
        if not self.template or (leads and "leader-decides" in self.dialect.features):
            return []
        return [each for each in roles.values() if not (each.role or each.preparatory)]

    def unnamed_role(self, alias: str, group: Group) -> Role:
        """Returns what a role of the user's job does, if the case does not describe it."""
        roles = self.groups(alias)
        if group.preparatory:
            named = (pods for of, pods in self.case.pods() if of == alias and pods != ALL)
            ends = not any(group in groups.select(roles, pods)[0] for pods in named)
        else:
            scripts = [each.role.script for each in roles.values() if each.role]
            ends = group in self.followers(alias) and {script[-1] for script in scripts} == {0}
        return Role(script=[0]) if ends else Role()

    def described(self, alias: str) -> list[Group]:
        """Returns the roles that the case gives, or names in a job as written; of its manifest, all."""
        is_whole = self.case.jobs()[alias] is None and not any(each.role for each in self.groups(alias).values())
        return [each for each in self.groups(alias).values() if each.role or is_whole]

    @cached_property
    def own_nodes(self) -> Nodes | None:
        if self.case.nodes or not any(each.needs_nodes for each in self.effects):
            return self.case.nodes
        pods = sum(each.replicas for alias in self.case.jobs() for each in self.described(alias))
        return Nodes.model_construct(count=pods + 1, slots=1)

    def preparations(self, alias: str) -> list[JobChanges]:
        return [each.prepares for each in self.effects if each.prepares and each.job in (None, alias)]

    @cached_property
    def steered_containers(self) -> set[str]:
        return {each.container for each in self.effects if each.container}

    def named_objects(self) -> list[Named]:
        return [named for each in self.case.reads() for named in each.objects]

    def known_kinds(self) -> dict[str, Kind]:
        """Returns the kinds whose API version needs no look at the cluster."""
        kinds = [
            Kind(apiVersion=each["apiVersion"], kind=each["kind"]) for each in (*self.users_objects, *self.applied)
        ]
        kinds += self.dialect.owners
        kinds += [
            Kind(apiVersion=each.api_version, kind=each.kind) for each in self.named_objects() if each.api_version
        ]
        return CORE_KINDS | {kind.kind: kind for kind in kinds}

    def named_kinds(self) -> set[str]:
        """Returns the kinds, other than the job and its pods, that the steps look at, patch or delete."""
        names = {each.kind for each in self.effects if each.kind} | {each.kind for each in self.named_objects()}
        names.update(kind for name in self.checks & CHECKS.keys() for kind in CHECKS[name].kinds)
        variables = {name for each in self.case.reads() for name in each.variables}
        return names | {kind for name, kind in expressions.LISTS.items() if name in variables}

    def watched_kinds(self) -> list[Kind]:
        """Returns the kinds to watch, but for the named ones whose API version the cluster has to be asked for."""
        known = self.known_kinds()
        named = [known[name] for name in sorted(self.named_kinds() & known.keys())]
        kinds = [self.dialect, POD, *self.dialect.owners, *named]
        return list(dict.fromkeys(Kind(apiVersion=kind.api_version, kind=kind.kind) for kind in kinds))

    @property
    def operator_actions(self) -> tuple[str, ...]:
        return tuple(each.operator for each in self.effects if each.operator)

    @property
    def has_timer(self) -> bool:
        """May a job get a TTL or a deadline? A manifest or an API's own fields can hold one under any name."""
        return None in self.case.jobs().values() or any(
            each.policy.ttl_seconds_after_finished
            or each.policy.active_deadline_seconds
            or self.dialect.name in each.fields
            or any("activeDeadlineSeconds" in role.pod for role in each.roles.values())
            for each in self.case.job_descriptions()
        )

    @property
    def shortest_timer(self) -> float:
        """A shorter TTL or deadline is only a quick way to get a job ended."""
        return self.timing.shortest_timer * self.slowed

    @cached_property
    def shortest_wait(self) -> float | None:
        """This is the shortest time that the case sets, and that runs whether or not the operator keeps up."""
        if self.metered:  # there, falling behind is what is being tested
            return None
        owners = self.case.job_descriptions()
        timers = [each.policy.ttl_seconds_after_finished for each in owners]
        timers += [each.policy.active_deadline_seconds for each in owners]
        times: list[float | None] = [each for each in timers if each and each >= self.shortest_timer]
        times += [role.grace_period for each in owners for role in lingering_roles(each).values()]
        times += [step.not_before for step in self.steps]
        times += [each.fault.delay_watch for each in self.effects if each.fault]
        return min(filter(None, times), default=None)

    @property
    def changes_with_time(self) -> bool:
        """May a claim that holds within a window rightly stop holding after it?"""
        reads_now = any("now" in each.variables for each in self.case.reads())
        return bool(self.has_timer or self.shortest_wait or self.own_nodes or self.case.with_ or reads_now)

    def slower(self, factor: float) -> "Plan":
        """Returns the plan with the case's times multiplied once more."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        given |= {"case": scaled(self.case, factor), "slowed": self.slowed * factor}
        return Plan.model_construct(**given)

    @property
    def waiting_seconds(self) -> float:
        """Estimates the length, to start long cases first. A `for` is waited out, but most of a `within` is slack."""
        return sum(
            step.for_ or step.not_before or (step.within or 0) / 3 or step.effects.seconds for step in self.steps
        )


def plans(file: CaseFile, dialect: Dialect, time_scale: float = 1, template: Template | None = None) -> Iterator[Plan]:
    optional: Json = {"timeScale": time_scale} if time_scale != 1 else {}  # a timeline stores only what is given
    if template and not file.manifest:
        optional |= {"template": template.objects, "templateName": template.name}
    for variant, case in _variants(file, dialect, template).items():
        lines = [file.document.line(("job" if case.job else "manifest" if case.manifest else "asWritten",))]
        lines += [file.document.line(("steps", position)) for position in range(len(case.steps))]
        case = scaled(case, time_scale)
        yield Plan(
            id=file.id, variant=variant, case=case, dialect=dialect, lines=lines, manifest=file.manifest, **optional
        )


def _variants(file: CaseFile, dialect: Dialect, template: Template | None) -> dict[str, Case]:
    """For a job as written, keeps only the variants about roles that it has, if there are any."""
    if not (template and file.case.as_written and (documents := Documents.among(template.objects, dialect))):
        return file.variants
    roles = {key: each for key, each in groups.of_file(dialect, documents, ()).items() if each.replicas}
    fitting = {
        name: case
        for name, case in file.variants.items()
        if all(groups.select(roles, n)[0] for n in case.named_roles())
    }
    return fitting or file.variants


def scaled(case: Case, factor: float) -> Case:
    if factor == 1:
        return case
    job = case.job and with_timers_stretched(case.job, factor)
    return case.model_copy(update={"job": job, "steps": [step.stretched(factor) for step in case.steps]})


def policy_paths(dialect: Dialect, roles: Iterable[Group]) -> list[str]:
    """Returns every field that decides what becomes of the job."""
    deciding = (path for rules in dialect.decides.values() for rule in rules for path in rule.fields)
    named = [*dialect.policy.values(), *dialect.overridden, *dialect.sized, *dialect.capped, *deciding]
    return list(dict.fromkeys(path for each in roles for path in (each.restart_policy, *each.fill(named))))


def deciding_fields(plan: Plan, outcome: Outcome, roles: Iterable[Group], reason: str) -> dict[str, Any]:
    """Returns the file's fields behind an outcome. `reason` is what the status of the job and its children says."""
    assert plan.users_job
    rules = plan.dialect.decides.get(outcome.decided_by, []) if outcome.decided_by else []
    fields = next((rule.fields for rule in rules if rule.reason in reason), [])
    found = (
        path
        for each in roles
        for path in (*(f"{each.template}.spec.{key}" for key in outcome.pod_fields), *each.fill(fields))
    )
    return {path: plan.users_job.read(path) for path in found}
