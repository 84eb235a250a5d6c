"""From a plan's job to the objects that the API takes, and from a step to the fields that it changes."""

import json
import shlex
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from conformance import bundled
from conformance.spec import groups, manifest, paths, podspec, workload
from conformance.spec.dialect import Dialect, Settings
from conformance.spec.groups import Documents, Group, Groups
from conformance.spec.job import Job, JobChanges, PodChanges, Policy, Role
from conformance.spec.model import Json, Model, load, suggestion
from conformance.spec.paths import substitute
from conformance.spec.plan import Plan
from conformance.spec.podspec import Scripting

_Edit = Callable[[Documents], None]
_WRAPPERS = bundled.FIXTURES / "wrappers"


@dataclass(frozen=True)
class Rendered:
    job: Json
    supporting: list[Json]
    asked: Settings  # fields that the case or the user chose; an API version that drops one cannot run it
    changes: list[str] = field(default_factory=list)  # to the user's file


def render(
    plan: Plan,
    alias: str,
    image: str,
    serial: int = 0,
    user: int | None = workload.USER,
    more: Sequence[JobChanges] = (),
    edit: _Edit = lambda _: None,
) -> Rendered:
    """`more` is what the run's own set-up asks of the job, and `edit` comes after all else."""

    def prepare(documents: Documents) -> None:
        for each in (*plan.preparations(alias), *more):
            change(plan, alias, each, documents, exists=False)
        edit(documents)

    job, how = plan.case.jobs()[alias], Scripting(image, user, plan.steered_containers)
    if job is None or plan.template:
        return _from_file(plan, alias, how, serial, prepare)
    return _from_case(plan.dialect, _numbered(job, job.name, serial), plan.groups(alias), how, prepare)


def render_job(dialect: Dialect, job: Job, image: str, user: int | None = workload.USER) -> Rendered:
    return _from_case(dialect, job, groups.of_case(dialect, job), Scripting(image, user))


def _numbered(job: Job, stem: str, serial: int) -> Job:
    """An operator that confuses jobs of one name in different namespaces must fail that case, not all of them."""
    if "name" in job.model_fields_set:
        return job
    return job.model_copy(update={"name": f"{stem}-{serial}" if serial else stem})


def _name_of(job: Job) -> Json:
    return {"generateName" if job.generate_name else "name": job.name}


def _from_case(dialect: Dialect, job: Job, roles: Groups, how: Scripting, prepare: _Edit = lambda _: None) -> Rendered:
    bare = {paths.JOB: {"apiVersion": dialect.api_version, "kind": dialect.kind, "metadata": _name_of(job)}}
    documents = Documents(bare | substitute(dialect.companions, {"name": job.name}))
    documents.write(substitute(dialect.set, {"name": job.name}))
    for _, group in sorted(roles.items()):
        role, template = group.role or Role(), {"spec": {"containers": [{"name": group.container}]}}
        how.script(template, group, role)
        documents.write({group.template: template})
        documents.write(documents.named(group.fill(group.layout.set)))
        if group.role is None:  # a role that the dialect added must not change what the job means
            documents.write(_basics(documents, dialect, group, role))
    asked = _put_on_top(documents, dialect, job, roles, how)
    prepare(documents)
    return Rendered(documents.job, documents.companions, asked)


def _from_file(plan: Plan, alias: str, how: Scripting, serial: int, prepare: _Edit) -> Rendered:
    dialect, job, roles = plan.dialect, plan.case.jobs()[alias], plan.groups(alias)
    assert plan.users_job
    documents = plan.users_job.copy()
    others = [item for item in plan.users_objects if item not in plan.users_job.by_name.values()]
    kept = [item for item in others if not plan.case.scripted or manifest.is_needed(item, bool(plan.template))]
    changes = [f"left out {item['kind']} {manifest.name_of(item)}" for item in others if item not in kept]
    for group in roles.values():
        if group.layout.default and not documents.read(group.template):
            documents.write({group.template: group.layout.default})
            changes.append(f"{group.title}: added {group.template}, in place of the operator's own")
        template = documents.read(group.template)
        if not plan.case.scripted:
            changes += podspec.tag(template["spec"], group)
        else:
            changes += how.script(template, group, group.role or plan.unnamed_role(alias, group))
    before = documents.copy()
    if plan.case.scripted:
        held = {(item["kind"], manifest.name_of(item)) for item in (*kept, *plan.applied)}
        manifest.adapt(documents, dialect, roles, held)
    stem = manifest.stem_of(documents.job)
    if job:
        job = _numbered(job, stem, serial)
        documents.write({"metadata": {"name": None, "generateName": None} | _name_of(job)})
        _make_room(documents, dialect, roles)
        _put_on_top(documents, dialect, job, roles, how)
    elif plan.case.as_written:
        _keep_policies(documents, before, dialect, roles)
        documents.write({"metadata.generateName": None, "metadata.name": f"{stem}-{serial}" if serial else stem})
    prepare(documents)
    supporting = [manifest.reusable(item, plan.case.scripted) for item in kept]
    for name, item in documents.by_name.items():
        found = paths.changes_in_words(before.by_name[name], item, paths.root_of(name))
        changes += [_by_role(each, roles) for each in found]
    for old, new in zip(kept, supporting, strict=True):
        changes += [f"{old['kind']} {manifest.name_of(old)}: {each}" for each in paths.changes_in_words(old, new)]
    asked = {key: value for key, value in documents.job.items() if key not in ("apiVersion", "kind", "metadata")}
    return Rendered(documents.job, [*supporting, *documents.companions], asked, changes)


def _by_role(sentence: str, roles: Groups) -> str:
    for group in roles.values():
        if f" {group.template}.spec." in sentence:
            return f"{group.title}: " + sentence.replace(f" {group.template}.spec.", " ", 1)
    return sentence


def _make_room(documents: Documents, dialect: Dialect, roles: Groups) -> None:
    """A case means the API's default where it sets no policy, so the file's own policies go."""
    for group in roles.values():
        documents.write(group.fill(dict.fromkeys([*dialect.policy.values(), *dialect.overridden, *dialect.sized])))
        if group.role:
            own = documents.named(group.fill(group.layout.set))
            documents.write(own | {f"{group.template}.spec.restartPolicy": None})
        else:
            copies = {group.fill(group.layout.copies): 1} if group.layout.copies else {}
            documents.write(_replicas(documents, group, group.width) | copies)


def _keep_policies(documents: Documents, written: Documents, dialect: Dialect, roles: Groups) -> None:
    """Only what would leave the job waiting for a queue goes, and what does not fit a shrunk role."""
    harmless = _policy(dialect, Policy(suspend=False, managedBy="self"), roles.values())
    for group in roles.values():
        for path, value in harmless.items():
            if documents.read(path) != value:
                documents.write({path: None})
        if toleration := manifest.lost_node_toleration(written, group):
            documents.write({f"{group.template}.spec.tolerations": [toleration]})
        if group.shrunk:
            counts = _replicas(documents, group, group.width)
            documents.write({path: n for path, n in counts.items() if documents.read(path) is not None} or counts)
            documents.write(group.fill({group.layout.copies: group.copies} if group.layout.copies else {}))
            documents.write(group.fill(dict.fromkeys(dialect.sized)))
            limits = {path: documents.read(path) for path in group.fill(dialect.capped)}
            documents.write({path: min(n, group.width) for path, n in limits.items() if isinstance(n, int)})


def _put_on_top(documents: Documents, dialect: Dialect, job: Job, roles: Groups, how: Scripting) -> Settings:
    """Writes all that the case says, and returns what of it must not be dropped."""
    _mark(documents, "metadata", job)
    asked: Settings = {}
    for _, group in sorted(roles.items()):
        if role := group.role:
            documents.write(_basics(documents, dialect, group, role))
            if role.restart_policy:
                documents.write(documents.named(group.fill(dialect.restart(role.restart_policy)[1])))
            asked |= _change_pods(documents, group.template, group, role)
            how.script_additions(documents.read(f"{group.template}.spec"), role)
            documents.write(of_batch_job := _in_batch_job(dialect, group, role.batch_job))
            asked |= of_batch_job
    settings = _policy(dialect, job.policy, roles.values()) | groups.fields_for(roles, dialect, job.fields)
    documents.write(settings)
    return asked | settings


def _in_batch_job(dialect: Dialect, group: Group, fields: Json) -> Settings:
    spec = group.template.removesuffix(".template")
    has_one = any((each.api_version, each.kind) == ("batch/v1", "Job") for each in (dialect, *dialect.owners))
    is_written = has_one and spec.rpartition(".")[2] == "spec"
    return {paths.below(spec, key): value for key, value in fields.items() if is_written}


def change(plan: Plan, alias: str, changes: JobChanges, documents: Documents, exists: bool = True) -> Settings:
    """Makes the changes in the documents, and returns what must not be dropped."""
    dialect, roles = plan.dialect, plan.groups(alias)
    asked: Settings = {}
    for name, pods in changes.roles.items():
        for group in groups.select(roles, name)[0]:
            template = (exists and group.layout.patch) or group.layout.template
            asked |= _change_pods(documents, group.fill(template), group, pods, adds=not exists)
    _mark(documents, "metadata", changes)
    settings = _policy(dialect, changes.policy, roles.values()) | groups.fields_for(roles, dialect, changes.fields)
    documents.write(settings)
    return asked | settings


def resize(plan: Plan, alias: str, role: str, replicas: int, documents: Documents) -> Settings:
    [group], _ = groups.select(plan.groups(alias), role)
    settings: Settings = group.fill(dict.fromkeys(plan.dialect.sized)) | _replicas(documents, group, replicas)
    documents.write(settings)
    return settings


def dropped(asked: Settings, stored: Json) -> list[str]:
    """Finds what the API server dropped without a word, as it does if it is old or a feature is switched off."""
    own = {path: value for path, value in asked.items() if paths.split_document(path)[0] == paths.JOB}
    return [each for path, value in own.items() for each in paths.lost(value, paths.read(stored, path), path)]


def asked_among(unknown: Collection[str], asked: Settings, sent: Json) -> list[str]:
    """Picks those of the `unknown` fields that are, or hold, or are part of one that was asked."""

    def is_asked(path: str) -> bool:
        without = paths.copied(sent)
        paths.write(without, path, None)
        own = (each for each in asked if paths.split_document(each)[0] == paths.JOB)
        return any(paths.read(without, each) != paths.read(sent, each) for each in own)

    return list(filter(is_asked, unknown))


def _replicas(documents: Documents, group: Group, count: int | None) -> Settings:
    if count is not None and count >= 0 and group.layout.counts_leader and documents.read(group.layout.counts_leader):
        count += 1
    return {group.fill(path): count for path in group.layout.replicas}


def _basics(documents: Documents, dialect: Dialect, group: Group, role: Role) -> Settings:
    policy = role.restart_policy and dialect.restart(role.restart_policy)[0]
    return _replicas(documents, group, role.replicas) | {
        group.restart_policy: policy,
        f"{group.template}.spec.terminationGracePeriodSeconds": role.grace_period,
    }


def _policy(dialect: Dialect, policy: Policy, roles: Iterable[Group]) -> Settings:
    values = policy.to_json() | ({"managedBy": dialect.own_manager} if policy.managed_by == "self" else {})
    written = {path: dialect.written(key, values[key]) for key, path in dialect.policy.items() if key in values}
    return {group.fill(path): value for group in roles for path, value in written.items()}


def _mark(documents: Documents, metadata: str, owner: Job | JobChanges | PodChanges) -> None:
    for name, values in (("labels", owner.labels), ("annotations", owner.annotations)):
        documents.write({f"{metadata}.{name}[{json.dumps(key)}]": text for key, text in values.items()})


def _change_pods(
    documents: Documents, template: str, group: Group, changes: PodChanges, adds: bool = False
) -> Settings:
    """With `adds`, tolerations come on top of those that are there."""
    _mark(documents, f"{template}.metadata", changes)
    if adds and "tolerations" in changes.pod:
        tolerations = [*(documents.read(f"{template}.spec.tolerations") or []), *changes.pod["tolerations"]]
        changes = changes.model_copy(update={"pod": changes.pod | {"tolerations": tolerations}})
    variables = [{"name": key, "value": workload.literal(text)} for key, text in changes.env.items()]
    spec, main = f"{template}.spec", f"{template}.spec.containers[name={group.container}]"
    for path, overlay in ((main, variables and {"env": variables}), (main, changes.container), (spec, changes.pod)):
        if overlay:
            documents.write({path: {}})
            target = documents.read(path)
            result = podspec.merged(target, overlay)
            target.clear()
            target.update(result)
    main = f"{spec}.containers[name={changes.container.get('name', group.container)}]"
    return {
        f"{at}.{key}": value
        for at, data in ((main, changes.container), (spec, changes.pod))
        for key, value in data.items()
    }


class Wrapper(Model):
    """An object that holds a job's manifest, and whose controller then creates the job."""

    object: Json
    """With `${job}`, `${name}` and `${container}`, the name of the main one."""
    job_fields: Settings = {}
    """Set in the job, by field path."""
    namespace_labels: dict[str, str] = {}
    own_pods: dict[str, str] = {}
    """The labels of pods that work for the wrapper, and are not the job's."""


@dataclass(frozen=True)
class Wrapped:
    object: Json
    job: Json
    supporting: list[Json]
    namespace_labels: dict[str, str]
    own_pods: dict[str, str]


def known_wrapper(name: str) -> str:
    names = sorted(path.stem for path in _WRAPPERS.glob("*.yaml"))
    if name not in names:
        raise ValueError(f"nothing named '{name}' can create a job; {suggestion(name, names)}")
    return name


def wrap(name: str, rendered: Rendered, fields: Settings, values: Json) -> Wrapped:
    """`fields` are the case's own, by field path in the wrapper. Both may use the `values`."""
    wrapper, job = load(Wrapper, _WRAPPERS / f"{name}.yaml"), _portable(rendered.job)
    values = values | {"name": manifest.stem_of(job)}
    unnamed = dict.fromkeys(("metadata.name", "metadata.generateName", "metadata.namespace"))
    for path, value in (unnamed | wrapper.job_fields).items():
        paths.write(job, path, value)
    outer = wrapper.object
    for path, value in fields.items():
        paths.write(outer, path, value)
    return Wrapped(
        substitute(outer, values | {"job": job}),
        job,
        _portable(rendered.supporting),
        wrapper.namespace_labels,
        substitute(wrapper.own_pods, values),
    )


def _portable(data: Any) -> Any:
    """Returns a copy whose workload outlasts being rewritten.

    To capture output, a wrapper may join the words after `sh -c` and append to them, so they become one shell command.
    It may also refuse a job that differs from its round trip through Go's types, which drop an empty value.
    """
    if isinstance(data, list):
        return [_portable(item) for item in data]
    if not isinstance(data, dict):
        return data
    if isinstance(data.get("command"), list) and workload.runs_in(data):
        env = [{key: value for key, value in each.items() if value != ""} for each in data["env"]]
        return data | {"command": ["sh", "-c", shlex.join(data["command"])], "env": env}
    return {key: _portable(value) for key, value in data.items()}
