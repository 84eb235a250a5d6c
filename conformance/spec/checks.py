"""Mistakes in a case or a job file that take more than the file to see, and would otherwise read as a verdict."""

import difflib
import re
from collections.abc import Iterator, Sequence

from conformance.errors import InputError
from conformance.spec import groups, paths, podspec, render, support
from conformance.spec.actions import CHECKS
from conformance.spec.case import Case, CaseFile, Mistake, mentions
from conformance.spec.conditions.claim import Reads
from conformance.spec.dialect import Dialect, shipped_dialects
from conformance.spec.groups import Documents
from conformance.spec.job import ALL, LEADER, MAX_REPLICAS, RANK, WORKER, Job, JobChanges
from conformance.spec.manifest import Template
from conformance.spec.model import Json, Location, suggestion
from conformance.spec.operator import names_of, shipped_neighbours
from conformance.spec.plan import CORE_KINDS, Plan, plans
from conformance.spec.steps import Step
from conformance.spec.workload import DEFAULT_IMAGE

_BUILT_IN_KINDS = (
    *(*CORE_KINDS, "Secret", "ServiceAccount", "Role", "RoleBinding", "HorizontalPodAutoscaler"),
    *("PersistentVolumeClaim", "PersistentVolume", "PriorityClass", "ResourceQuota"),
)
_RAW_STATUS = re.compile(r"""\bjob\s*(\.\s*status\b|\[\s*['"]status)""")


def check_case(file: CaseFile, dialects: Sequence[Dialect], portable: bool = False) -> None:
    """A `portable` case is for every dialect, and so may read the job's status only through the dialect."""
    for case in file.variants.values():
        found = [*_unknown_names(case, dialects), *_unknown_in_steps(case), *_unknown_fields(case)]
        found += _raw_status(case) if portable else ()
        if found:
            raise file.document.error(*found[0])
    case = file.case
    if case.manifest:
        try:
            dialects = dialects_of(file.manifest, dialects, case.manifest)
            for plan in plans(file, dialects[0]):
                _check_job(plan.users_job, dialects[0], case.manifest, case.scripted)
        except ValueError as error:
            raise file.document.error(("manifest",), str(error)) from error
    about = [each for each in dialects if each.name in (case.dialects or [each.name])]
    _check_rendering(file, about)
    # A name is a mistake only if it means nothing on any dialect.
    first = None
    for dialect in (each for each in about if _has_the_roles(case, each)):
        if not (mistake := next((each for plan in plans(file, dialect) for each in _unknown_pods(plan)), None)):
            return
        first = first or mistake
    if first:
        raise file.document.error(*first)


def _check_rendering(file: CaseFile, dialects: list[Dialect]) -> None:
    """Only raw fields and a manifest can keep a job from being rendered."""
    with_fields = {name for job in file.case.jobs().values() if job for name in job.fields}
    tried = [each for each in dialects if each.name in with_fields] or (dialects[:1] if file.case.manifest else [])
    for plan in (plan for dialect in tried for plan in plans(file, dialect)):
        try:
            for alias in file.case.jobs() if support.unsupported(plan) is None else ():
                render.render(plan, alias, DEFAULT_IMAGE)
        except ValueError as error:
            raise file.document.error(("job", "fields", plan.dialect.name), str(error)) from error


def _has_the_roles(case: Case, dialect: Dialect) -> bool:
    jobs = ((job, groups.unmeasured(dialect, job)) for job in case.jobs().values() if job)
    return all(groups.select(roles, name)[0] for job, roles in jobs for name in job.roles)


def check_template(template: Template, dialects: Sequence[Dialect]) -> Dialect:
    """Returns the dialect of its job."""
    try:
        dialect = dialects_of(template.objects, dialects, "the file")[0]
        _check_job(Documents.among(template.objects, dialect), dialect, "the file", scripted=True, resized=True)
    except ValueError as error:
        raise InputError(f"{template.name}: {error}") from error
    return dialect


def dialects_of(objects: list[Json], dialects: Sequence[Dialect], name: str) -> list[Dialect]:
    found = [dialect for dialect in dialects if any(map(dialect.is_kind_of, objects))]
    if not found:
        kinds = ", ".join(f"{item['kind']} ({item['apiVersion']})" for item in objects)
        raise ValueError(f"no dialect knows {kinds}; name your own with --dialect FILE")
    if sum(map(found[0].is_kind_of, objects)) > 1:
        raise ValueError(f"{name} has several {found[0].kind}s; keep one")
    return sorted(found, key=lambda each: each.api_version == "batch/v1")  # beside another job, a Job is a helper


def _check_job(documents: Documents | None, dialect: Dialect, name: str, scripted: bool, resized: bool = False) -> None:
    assert documents
    for companion, path in dialect.references.items():
        if scripted and companion not in documents.by_name:
            raise ValueError(
                f"{name} names the {companion} '{documents.read(path)}', which holds its pod templates; add that "
                "object to the file after a --- line, as `kubectl get -o yaml` prints it"
            )
    roles = groups.of_file(dialect, documents, ()).values()
    if scripted and not roles:
        layout = next(iter(dialect.roles.values()))
        raise ValueError(f"{name} has no pod template where a {dialect.kind} keeps them, {layout.template}")
    for group in roles:
        spec = paths.read(documents.read(group.template) or group.layout.default or {}, "spec")
        # The API server knows the fields better, and names any that it does not; here only the shape matters.
        shapes = (text for _, text in podspec.mistakes(spec, podspec.POD, ("spec",)) if "must be" in text)
        if problem := next(shapes, None) or (not paths.read(spec, "containers[0]") and "it has no container"):
            raise ValueError(f"{name}: in {group.template}, {problem}")
        if not all("name" in each for each in podspec.containers(spec)):
            raise ValueError(f"{name}: in {group.template}, a container has no name")
        if group.replicas > MAX_REPLICAS and not resized:
            raise ValueError(f"{name}: {group.name} has {group.replicas} replicas, and the limit is {MAX_REPLICAS}")


def _jobs(case: Case) -> Iterator[tuple[Location, Job | JobChanges]]:
    if case.job:
        yield ("job",), case.job
    for position, step in enumerate(case.steps):
        if changes := step.effects.sets:
            yield ("steps", position, step.verb), changes
        if job := step.effects.new_job:
            yield ("steps", position, step.verb, "job"), job


def _unknown(what: str, name: str, choices: Sequence[str], location: Location) -> Iterator[Mistake]:
    if name not in choices:
        yield location, f"unknown {what} '{name}'; {suggestion(name, choices)}"


def _unknown_names(case: Case, dialects: Sequence[Dialect]) -> Iterator[Mistake]:
    names = [dialect.name for dialect in dialects]
    for name in case.dialects:
        yield from _unknown("dialect", name, names, ("dialects",))
    for name in (each for each in case.needs if not any(each in support.features(api) for api in dialects)):
        yield from _unknown("feature", name, sorted(set().union(*map(support.features, dialects))), ("needs",))
    for name in case.with_:  # a neighbour of the user's may have any name, but one that is nearly ours is a slip
        shipped = list(dict.fromkeys(name for each in shipped_neighbours() for name in names_of(each)))
        if difflib.get_close_matches(name.lower(), shipped, cutoff=0.75):
            yield from _unknown("neighbour", name, shipped, ("with",))
    about = [each for each in dialects if each.name in (case.dialects or names)]
    for location, job in _jobs(case):
        for name in job.fields:
            yield from _unknown("dialect", name, names, (*location, "fields", name))
        for name in job.roles if isinstance(job, Job) and list(job.roles) != [RANK] else ():
            # Where any name will do, a slip would pass for one; so such a name needs the case to say `dialects`.
            if name == ALL or not (case.dialects and any(each.allows_role(name) for each in about)):
                choices = [LEADER, WORKER, *dict.fromkeys(name for each in about for name in each.own_role_names)]
                yield from _unknown("role", name, choices, (*location, "roles", name))


def _reads_of(step: Step) -> list[Reads]:
    return [each.reads for _, each in step.condition.walk()] if step.condition else []


def _unknown_in_steps(case: Case) -> Iterator[Mistake]:
    applied = [item["kind"] for step in case.steps for item in step.effects.applies]
    for position, step in enumerate(case.steps):
        reads = _reads_of(step)
        for name in (name for each in reads for name in each.checks if name not in CHECKS):
            advice = suggestion(name, CHECKS) if CHECKS else "register it in a conftest.py beside the case"
            yield ("steps", position), f"unknown check '{name}'; {advice}"
        kinds = [named.kind for each in reads for named in each.objects if not named.api_version]
        for kind in filter(None, (*kinds, step.effects.kind)):
            # Any kind may be named, but one that is nearly a usual one is a slip.
            usual = _usual_kinds()
            if difflib.get_close_matches(kind.lower(), map(str.lower, usual), cutoff=0.87) or not kind[0].isupper():
                yield from _unknown("kind", kind, [*usual, *applied], ("steps", position))


def _usual_kinds() -> list[str]:
    kinds = [kind for each in shipped_dialects() for kind in each.owners]
    kinds += [kind for each in shipped_neighbours() for kind in each.kinds]
    return [*_BUILT_IN_KINDS, *(each.kind for each in kinds)]


def _unknown_fields(case: Case) -> Iterator[Mistake]:
    for location, job in _jobs(case):
        for name, role in job.roles.items():
            at = (*location, "roles", name)
            yield from podspec.mistakes(role.pod or None, podspec.POD, (*at, "pod"))
            yield from podspec.mistakes(role.container or None, podspec.CONTAINER, (*at, "container"))


def _raw_status(case: Case) -> Iterator[Mistake]:
    for position, step in enumerate(() if case.dialects or case.manifest else case.steps):
        if any(_RAW_STATUS.search(source) for each in _reads_of(step) for source in each.expressions):
            advice = "use states, conditions, startTime or completionTime, or name the case's dialects"
            yield ("steps", position), f"job.status differs from one API to the next; {advice}"


def _unknown_pods(plan: Plan) -> Iterator[Mistake]:
    case, jobs = plan.case, plan.case.jobs()
    scaled: dict[tuple[str, str], int] = {}
    for position, step in enumerate(case.steps):
        where, effects = ("steps", position), step.effects
        for alias, pods in mentions(step):
            if not pods or pods == ALL or not (roles := plan.groups(alias)):
                continue
            job = jobs[alias]
            found, index = groups.select(roles, pods)
            name = pods if not pods.rpartition("-")[2].isdecimal() else pods.rpartition("-")[0]
            if not found or (job and not found[0].role):
                # A portable name that a file lacks is `unsupported`, and no mistake.
                if job or name not in (LEADER, WORKER):
                    choices = job.roles if job else dict.fromkeys([*(each.name for each in roles.values()), *roles])
                    yield where, f"the job has no role '{name}'; {suggestion(name, choices)}"
                continue
            group = found[-1]
            if effects.resizes:
                scaled[alias, group.key] = max(effects.resizes[1], scaled.get((alias, group.key), 0))
            if index is not None and index >= max(group.indexes * group.copies, scaled.get((alias, group.key), 1)):
                yield where, f"there is no {pods}; replicas are numbered from 0"
        if effects.job and effects.container and support.unsupported(plan) is None:
            yield from _unknown_container(plan, effects.job, effects.pods[0], effects.container, where)


def _unknown_container(plan: Plan, alias: str, pods: str, name: str, where: Location) -> Iterator[Mistake]:
    rendered = render.render(plan, alias, DEFAULT_IMAGE)
    documents = Documents.among([rendered.job, *rendered.supporting], plan.dialect)
    for group in groups.select(plan.groups(alias), pods)[0] if documents else ():
        assert documents
        names = [each["name"] for each in podspec.containers(documents.read(f"{group.template}.spec") or {})]
        if names and name not in names:
            yield where, f"{group.key} has no container '{name}'; {suggestion(name, names)}"
