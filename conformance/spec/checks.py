"""Mistakes in a case or a job file that take more than the file to see, and would otherwise read as a verdict."""

import difflib
import re
from collections.abc import Iterator, Sequence

from conformance.errors import InputError
from conformance.spec import groups, paths, podspec, render, support
from conformance.spec.case import Case, CaseFile, Mistake, mentions
from conformance.spec.dialect import Dialect
from conformance.spec.documents import Documents
from conformance.spec.extensions import CHECKS
from conformance.spec.job import ALL, LEADER, MAX_REPLICAS, WORKER, Job, JobChanges
from conformance.spec.manifest import Template
from conformance.spec.model import Json, suggestion
from conformance.spec.neighbours import names_of, shipped_neighbours
from conformance.spec.plan import CORE_KINDS, Plan, plans
from conformance.spec.workload import DEFAULT_IMAGE
from conformance.spec.yamlfile import Location

# Any kind may be named, but one that is nearly one of these is a slip.
_USUAL_KINDS = (
    *(*CORE_KINDS, "Secret", "ServiceAccount", "Role", "RoleBinding", "HorizontalPodAutoscaler", "PodGroup"),
    *("PersistentVolumeClaim", "PersistentVolume", "PriorityClass", "ResourceQuota", "Job", "JobSet"),
)
_RAW_STATUS = re.compile(r"""\bjob\s*(\.\s*status\b|\[\s*['"]status)""")


def check_case(file: CaseFile, dialects: Sequence[Dialect], portable: bool = False) -> None:
    """`portable`: a case for every dialect may read the job's status only through the dialect."""
    for case in file.variants.values():
        found = [*_unknown_names(case, dialects), *_unknown_fields(case), *(_raw_status(case) if portable else ())]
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
    given_fields = {name for job in case.jobs().values() if job for name in job.fields}
    with_fields = [each for each in about if each.name in given_fields]
    for plan in (plan for dialect in with_fields or about[:1] * bool(case.manifest) for plan in plans(file, dialect)):
        try:
            for alias in case.jobs() if support.unsupported(plan) is None else ():
                render.render(plan, alias, DEFAULT_IMAGE)
        except ValueError as error:
            raise file.document.error(("job", "fields", plan.dialect.name), str(error)) from error
    # A name is a mistake only if it means nothing on any dialect.
    first = None
    for dialect in (each for each in about if _has_the_roles(case, each)):
        if not (mistake := next((each for plan in plans(file, dialect) for each in _unknown_pods(plan)), None)):
            return
        first = first or mistake
    if first:
        raise file.document.error(*first)


def _has_the_roles(case: Case, dialect: Dialect) -> bool:
    jobs = ((job, groups.unmeasured(dialect, job)) for job in case.jobs().values() if job)
    return all(groups.select(roles, name)[0] for job, roles in jobs for name in job.roles)


def check_template(template: Template, dialects: Sequence[Dialect]) -> Dialect:
    """The dialect of its job."""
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


def _unknown_names(case: Case, dialects: Sequence[Dialect]) -> Iterator[Mistake]:
    def unknown(what: str, name: str, choices: Sequence[str], location: Location) -> Iterator[Mistake]:
        if name not in choices:
            yield location, f"unknown {what} '{name}'; {suggestion(name, choices)}"

    names = [dialect.name for dialect in dialects]
    for name in case.dialects:
        yield from unknown("dialect", name, names, ("dialects",))
    for name in (each for each in case.needs if not any(each in support.features(api) for api in dialects)):
        yield from unknown("feature", name, sorted(set().union(*map(support.features, dialects))), ("needs",))
    for name in case.with_:  # a neighbour of the user's may have any name, but one that is nearly ours is a slip
        shipped = list(dict.fromkeys(name for each in shipped_neighbours() for name in names_of(each)))
        if difflib.get_close_matches(name.lower(), shipped, cutoff=0.75):
            yield from unknown("neighbour", name, shipped, ("with",))
    about = [each for each in dialects if each.name in (case.dialects or names)]
    for location, job in _jobs(case):
        for name in job.fields:
            yield from unknown("dialect", name, names, (*location, "fields", name))
        for name in job.roles if isinstance(job, Job) else ():
            # Where any name will do, a slip would pass for one; so such a name needs the case to say `dialects`.
            if name == ALL or not (case.dialects and any(each.allows_role(name) for each in about)):
                choices = [LEADER, WORKER, *dict.fromkeys(name for each in about for name in each.own_role_names)]
                yield from unknown("role", name, choices, (*location, "roles", name))
    applied = [item["kind"] for step in case.steps for item in step.effects.applies]
    for position, step in enumerate(case.steps):
        conditions = [each for _, each in step.condition.walk()] if step.condition else []
        for name in (each.check for each in conditions if each.check and each.check not in CHECKS):
            advice = suggestion(name, CHECKS) if CHECKS else "register it in a conftest.py beside the case"
            yield ("steps", position), f"unknown check '{name}'; {advice}"
        for kind in filter(None, (*(each.object for each in conditions if not each.api_version), step.effects.kind)):
            usual = [each.lower() for each in _USUAL_KINDS]
            if kind not in _USUAL_KINDS and (
                difflib.get_close_matches(kind.lower(), usual, cutoff=0.87) or not kind[0].isupper()
            ):
                yield from unknown("kind", kind, [*_USUAL_KINDS, *applied], ("steps", position))


def _unknown_fields(case: Case) -> Iterator[Mistake]:
    for location, job in _jobs(case):
        for name, role in job.roles.items():
            yield from podspec.mistakes(role.pod or None, podspec.POD, (*location, "roles", name, "pod"))
            yield from podspec.mistakes(
                role.container or None, podspec.CONTAINER, (*location, "roles", name, "container")
            )


def _raw_status(case: Case) -> Iterator[Mistake]:
    for position, step in enumerate(() if case.dialects or case.manifest else case.steps):
        for _, each in step.condition.walk() if step.condition else ():
            if _RAW_STATUS.search(f"{each.cel} {each.where}"):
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
            [group] = found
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
