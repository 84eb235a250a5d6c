"""The objects and roles that one job really has, and which pods a name such as `leader` or `PS-0` means."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from conformance.spec import paths
from conformance.spec.dialect import Dialect, RoleLayout, Settings
from conformance.spec.job import ALL, LEADER, RANK, WORKER, Job, Role, SelectorName
from conformance.spec.model import Json
from conformance.spec.paths import substitute

# Every trial runs a copy of the user's job, so a role that the case says nothing of is kept this small.
MOST_UNNAMED_REPLICAS = 2
# Enough to tell one pod's restart from the whole role's. A trial may need a node for each.
MOST_WRITTEN_REPLICAS = 4
_DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


class Documents:
    """A job together with its companions, such as its runtime, read and written by field path."""

    def __init__(self, by_name: dict[str, Json]) -> None:
        self.by_name: dict[str, Json] = paths.copied(by_name)

    @classmethod
    def of_job(cls, job: Json, dialect: Dialect) -> Self:
        """Its companions are blank, so what is written to them has no effect."""
        return cls({paths.JOB: job} | {name: {} for name in dialect.companions})

    @classmethod
    def among(cls, objects: list[Json], dialect: Dialect) -> Self | None:
        """Finds the dialect's job in a user's file, with those of the companions that it names which are there too."""
        if (job := next(filter(dialect.is_kind_of, objects), None)) is None:
            return None
        found = {paths.JOB: job}
        for name, path in dialect.references.items():
            for item in objects:
                # The same kind, or its cluster-wide twin.
                is_kind = item["kind"].removeprefix("Cluster") == dialect.companions[name]["kind"]
                if is_kind and item["metadata"].get("name") == paths.read(job, path):
                    found.setdefault(name, item)
        return cls(found)

    @property
    def job(self) -> Json:
        return self.by_name[paths.JOB]

    @property
    def companions(self) -> list[Json]:
        return [item for name, item in self.by_name.items() if name != paths.JOB]

    def copy(self) -> Self:
        return type(self)(self.by_name)

    def read(self, path: str) -> Any:
        name, field = paths.split_document(path)
        return paths.read(self.by_name.get(name, {}), field)

    @property
    def name(self) -> str:
        return str(paths.read(self.job, "metadata.name") or paths.read(self.job, "metadata.generateName") or "")

    def named(self, settings: Settings) -> Settings:
        """Fills the job's name in to a dialect's values."""
        return {path: substitute(value, {"name": self.name}) for path, value in settings.items()}

    def write(self, settings: Settings) -> None:
        for path, value in settings.items():
            name, field = paths.split_document(path)
            if name in self.by_name:
                paths.write(self.by_name[name], field, value, self.name)
            elif value is not None:
                raise ValueError(f"{path}: {self.job['kind']} has no companion '{name}'")


@dataclass(frozen=True)
class Group:
    """The pods of one role."""

    key: str  # what its pods are tagged with: `leader`, `worker`, or else its name
    name: str  # the API's name for it
    layout: RoleLayout
    container: str  # the main one
    role: Role | None = None  # what the case says of it
    width: int = 1  # pods at a time in each copy
    indexes: int = 1  # in each copy; more than `width` if they run in turns
    copies: int = 1
    first_index: int = 0
    preparatory: bool = False  # another role starts only when this one has ended
    shrunk: bool = False  # of a job as written: the file has more
    moved: tuple[str, str] | None = None  # its entry of a list, and where that is as the job lacks an earlier role

    @property
    def replicas(self) -> int:
        return self.width * self.copies

    def fill(self, data: Any) -> Any:
        names = {"role": self.name, "container": self.container}
        restart_policy = self.layout.restart_policy or f"{self.layout.template}.spec.restartPolicy"
        filled = substitute(data, names | {"restartPolicy": substitute(restart_policy, names)})
        return json.loads(json.dumps(filled).replace(*self.moved)) if self.moved else filled

    @property
    def template(self) -> str:
        return str(self.fill(self.layout.template))

    @property
    def restart_policy(self) -> str:
        """This is the path of its restart policy."""
        return str(self.fill("${restartPolicy}"))

    @property
    def title(self) -> str:
        """A role with no name in the user's file goes by its path, as it may be a leader or a worker by turns."""
        is_nameless = self.name in (LEADER, WORKER) and self.template == self.layout.template
        return self.template if is_nameless else self.name


Groups = dict[str, Group]  # by key


def select(groups: Groups, pods: str) -> tuple[list[Group], int | None]:
    """Returns the groups that a name means, none if it is unknown; and the replica, if it names one."""
    if pods == ALL:
        return list(groups.values()), None
    stem, _, number = pods.rpartition("-")
    for name, index in [(pods, None), *([(stem, int(number))] if number.isdecimal() else [])]:
        if name in groups:
            return [groups[name]], index
        for each in groups.values() if name not in (LEADER, WORKER) else ():
            if each.name.casefold() == name.casefold():
                return [each], index
        if name == RANK:
            return _holding(ranked(groups), index)
    return [], None


def ranked(groups: Groups) -> list[Group]:
    """Returns the roles whose pods train, in the order of their ranks."""
    return [groups[key] for key in (LEADER, WORKER) if key in groups and not groups[key].layout.launches]


def launchers(groups: Groups) -> list[Group]:
    return [each for each in groups.values() if each.layout.launches]


def world_size(groups: Groups) -> int:
    return sum(each.replicas for each in ranked(groups))


def _holding(roles: list[Group], rank: int | None) -> tuple[list[Group], int | None]:
    if rank is None or not roles[1:]:
        return roles, rank
    return (roles[:1], rank) if rank < roles[0].replicas else (roles[1:], rank - roles[0].replicas)


def selector(groups: Groups, dialect: Dialect, name: SelectorName, job_name: str) -> dict[str, str]:
    """Returns the labels by which the API's documents say that a job's pods are found."""
    first = groups.get(LEADER) or groups.get(WORKER)
    values = {"name": job_name, "role": first.name if first else ""}
    labels: dict[str, str] = substitute(dialect.selectors[name], values)
    return labels


def resized(groups: Groups, role: str, count: int) -> Groups:
    return groups | {each.key: replace(each, width=count, indexes=count) for each in select(groups, role)[0]}


def of_case(dialect: Dialect, job: Job) -> Groups:
    scratch = Documents.of_job({"kind": dialect.kind}, dialect)
    for path, value in job.fields.get(dialect.name, {}).items():
        with suppress(ValueError):  # it may need the roles to be there, as `parts[1]` does; rendering will tell
            scratch.write({path: value})
    return _measured(dialect, unmeasured(dialect, job), scratch)


def unmeasured(dialect: Dialect, job: Job) -> Groups:
    """Returns the case's roles, and those that the API requires. One that the API cannot have is left out."""
    groups: Groups = {}
    for name, role in _with_ranks_dealt(dialect, job.roles).items():
        key = name if name in (LEADER, WORKER) else _known_as(dialect, name)
        if key in dialect.roles and key not in groups and (key == name or key not in job.roles):
            groups[key] = _group(dialect, key, dialect.name_of(key) if key == name else name, role)
        elif dialect.allows_role(name):
            groups[name] = _group(dialect, name, name, role)
    for key, layout in dialect.layouts.items():
        if layout.required or key in dialect.base_roles:
            groups.setdefault(key, _group(dialect, key, dialect.name_of(key), None))
    return _closed_up(dialect, groups)


def _closed_up(dialect: Dialect, groups: Groups) -> Groups:
    """Where roles have places in a list, such as `parts[1]`, one that the job lacks leaves no gap."""
    found = {key: re.match(r"(.+?)\[(\d+)\]", layout.template) for key, layout in dialect.layouts.items()}
    places = {key: (match[1], int(match[2])) for key, match in found.items() if match}
    empty = {*places.values()} - {place for key, place in places.items() if key in groups}
    for key, (holder, at) in places.items():
        if key in groups and (gaps := sum(other == holder and position < at for other, position in empty)):
            groups[key] = replace(groups[key], moved=(f"{holder}[{at}]", f"{holder}[{at - gaps}]"))
    return groups


def _with_ranks_dealt(dialect: Dialect, roles: dict[str, Role]) -> dict[str, Role]:
    """A job that has only the role `rank` gets workers, after a leader if the API needs one."""
    if list(roles) != [RANK]:
        return roles
    if not (dialect.training and dialect.training.leader_first):
        return {WORKER: roles[RANK]}
    counts = {LEADER: 1, WORKER: (roles[RANK].replicas or 1) - 1}
    return {key: roles[RANK].model_copy(update={"replicas": count}) for key, count in counts.items() if count}


def of_file(dialect: Dialect, documents: Documents, named: Collection[str]) -> Groups:
    """Finds the roles of a user's job. `named` are those that the case speaks of."""
    groups = _found(dialect, documents)
    if len(groups) == 1 and (dialect.one_role or dialect.other_roles == "any") and not dialect.base_roles:
        groups = _serving_as(dialect, groups, next(iter(groups)), LEADER if LEADER in named else WORKER)
    return _measured(dialect, groups, documents)


def of_template(dialect: Dialect, documents: Documents, job: Job) -> Groups:
    """Puts the case's roles on top of those of a user's job. One that the file lacks is left out."""
    groups = of_file(dialect, documents, job.roles)
    if list(job.roles) == [LEADER] and LEADER not in groups and WORKER in groups and not dialect.base_roles:
        groups = _serving_as(dialect, groups, WORKER, LEADER)
    said = {group.key: role for name, role in job.roles.items() for group in select(groups, name)[0]}
    for key, group in groups.items():
        width = min(group.width, MOST_UNNAMED_REPLICAS)
        groups[key] = replace(group, role=said.get(key), width=width, indexes=width, copies=1, first_index=0)
    scratch = documents.copy()
    for group in groups.values():
        scratch.write(group.fill(dict.fromkeys(filter(None, [*group.layout.replicas, group.layout.copies]))))
    scratch.write(fields_for(groups, dialect, job.fields))
    return _measured(dialect, groups, scratch, sized=True)


def as_written(dialect: Dialect, documents: Documents, named: Collection[str], role: Role) -> Groups:
    """Finds the roles of a user's job, shrunk if need be. Those that are `named` play `role`."""
    groups = of_file(dialect, documents, ())
    if LEADER in named and LEADER not in groups and WORKER in groups:
        groups = _measured(dialect, _serving_as(dialect, groups, WORKER, LEADER), documents)
    playing = {group.key for name in named if name != ALL for group in select(groups, name)[0]}
    return {key: replace(_shrunk(each), role=role if key in playing else None) for key, each in groups.items()}


def _shrunk(group: Group) -> Group:
    """Several copies stay several, and pods that would run in turns get one turn."""
    if not group.replicas or group.indexes * group.copies == group.replicas <= MOST_WRITTEN_REPLICAS:
        return group
    width = min(group.width, MOST_WRITTEN_REPLICAS // min(group.copies, 2))
    copies = min(group.copies, MOST_WRITTEN_REPLICAS // width)
    return replace(group, width=width, indexes=width, copies=copies, shrunk=True)


def fields_for(groups: Groups, dialect: Dialect, fields: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Returns a case's raw fields, with `leader` and `worker` as this job names them, where any name will do."""

    def renamed(text: str) -> str:
        is_free = dialect.other_roles == "any" and text in groups and dialect.name_of(text) == text
        return groups[text].name if is_free else text

    return {
        re.sub(r"(?<==)\w+(?=\])", lambda found: renamed(found[0]), path): paths.with_texts(value, renamed)
        for path, value in fields.get(dialect.name, {}).items()
    }


def _known_as(dialect: Dialect, name: str) -> str | None:
    return max(dialect.roles_named(name), default=None)  # a name that both have means the workers


def _group(dialect: Dialect, key: str, name: str, role: Role | None) -> Group:
    layout = dialect.layout_of(key) or dialect.roles.get(WORKER) or dialect.roles[LEADER]
    if layout.name and name != layout.name:
        # A path that does not name the role belongs to the role that the dialect describes.
        own = [path for path in layout.replicas if "${role}" in path]
        layout = layout.model_copy(update={"replicas": own, "default_replicas": None, "counts_leader": None})
    if key not in dialect.roles:
        layout = layout.model_copy(update={"indexed_after_leader": None})
    return Group(key, name, layout, dialect.container, role)


def _found(dialect: Dialect, documents: Documents) -> Groups:
    groups: Groups = {}
    # A role's usual name comes first, so that it is the one that `leader` or `worker` means.
    usual = [dialect.name_of(key) for key in reversed(dialect.roles)]
    present = _names_in(documents, dialect.roles.values())
    fixed = [dialect.name_of(key) for key, each in dialect.layouts.items() if "${role}" not in each.template]
    for name in dict.fromkeys([*(each for each in usual if each in present or not present), *fixed, *present]):
        key = name if name in dialect.base_roles else _known_as(dialect, name)
        if key is None or key in groups:
            key = name if dialect.other_roles else None
        group = _group(dialect, key, name, None) if key else None
        is_new = group and all(group.template != each.template for each in groups.values())
        if group and is_new and (template := documents.read(group.template) or group.layout.default):
            groups[group.key] = replace(group, container=_main_container(template, dialect))
    return _with_likely_roles(dialect, groups, documents) if dialect.other_roles == "any" else groups


def _with_likely_roles(dialect: Dialect, groups: Groups, documents: Documents) -> Groups:
    """Takes a role such as `mpi-launcher` for the leader, and failing a likely name, the largest for the workers."""
    for key in dialect.roles:
        others = [name for name in groups if name not in dialect.roles]
        alike = [name for name in others if any(_known_as(dialect, word) == key for word in name.split("-"))]
        if alike and key not in groups:
            groups = _serving_as(dialect, groups, alike[0], key)
    if WORKER not in groups:
        measured = _measured(dialect, groups, documents).values()
        if candidates := [each for each in measured if each.key not in dialect.layouts and not each.preparatory]:
            groups = _serving_as(dialect, groups, max(candidates, key=lambda each: each.replicas).key, WORKER)
    return groups


def _names_in(documents: Documents, layouts: Iterable[RoleLayout]) -> list[str]:
    """Returns the keys of the mapping, or the names in the list, that holds the roles."""
    names: list[object] = []
    for layout in layouts:
        before, placeholder, _ = layout.template.partition("${role}")
        if placeholder and (match := re.fullmatch(r"(.+)(?:\.|\[([\w.]+)=(?:\$\{name\}-)?)", before)):
            holder = documents.read(match[1])
            if isinstance(holder, list):
                names += [paths.read(item, match[2]) for item in holder if match[2]]
            elif isinstance(holder, dict):
                names += holder
    return [name for name in names if isinstance(name, str) and re.fullmatch(r"[\w-]+", name)]


def _main_container(template: Any, dialect: Dialect) -> str:
    """Picks the one that the API names, else kubectl's default, else the one with the GPUs, else the first."""
    containers = paths.read(template, "spec.containers")
    named = [each for each in containers if paths.read(each, "name")] if isinstance(containers, list) else []
    preferred = [dialect.container, paths.read(template, f'metadata.annotations["{_DEFAULT_CONTAINER}"]')]
    preferred += [each["name"] for each in named if "/" in "".join(paths.read(each, "resources.limits") or ())]
    names = [each["name"] for each in named]
    return str(next((name for name in (*preferred, *names) if name in names), dialect.container))


def _serving_as(dialect: Dialect, groups: Groups, old: str, new: str) -> Groups:
    group = groups[old]
    if dialect.one_role and (layout := dialect.layout_of(new)):
        name = group.name if layout.name or dialect.other_roles else new
        group = replace(_group(dialect, new, name, None), container=group.container)
    return {
        (new if key == old else key): replace(group, key=new) if key == old else each for key, each in groups.items()
    }


def _measured(dialect: Dialect, groups: Groups, documents: Documents, sized: bool = False) -> Groups:
    """Gives the groups the case's sizes, or else those in the documents unless they are `sized` already."""
    result: Groups = {}
    for key, group in groups.items():
        layout = group.layout

        def number(path: str | None, group: Group = group) -> int | None:
            value = documents.read(group.fill(path)) if path else None
            return int(value) if isinstance(value, int) else None

        counts = [number(path) for path in layout.replicas]
        if group.role:
            width = indexes = 1 if group.role.replicas is None else group.role.replicas
        elif sized:
            width = indexes = group.width
        else:
            width = next(each for each in (*counts[:1], number(layout.default_replicas), 1) if each is not None)
            if number(layout.counts_leader) and key != LEADER and LEADER in groups:
                counts = [width := max(width - 1, 0)]
            given = [width, *(each for each in counts if each is not None)]
            width, indexes = min(given), max(given)
        copies = number(layout.copies)
        result[key] = replace(
            group,
            width=width,
            indexes=indexes,
            copies=1 if copies is None else copies,
            first_index=number(layout.indexed_after_leader) or 0,
            preparatory=any(_awaits_end(dialect, documents, other, group) for other in groups.values()),
        )
    return result


def _awaits_end(dialect: Dialect, documents: Documents, group: Group, other: Group) -> bool:
    rule = dialect.awaits_end
    return bool(rule and documents.read(substitute(group.fill(rule.path), {"other": other.name})) in rule.is_)
