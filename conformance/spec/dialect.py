"""A dialect: how to write one job API's jobs and read their state. It translates, and never judges."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import paths
from conformance.spec.job import (
    ALL,
    LEADER,
    TERMINAL,
    WORKER,
    AnyRoleName,
    CounterName,
    PolicyName,
    ReportedState,
    RestartPolicy,
    RoleName,
    SelectorName,
    TimeName,
)
from conformance.spec.model import Document, Json, Location, Model, as_list, read_document, suggestion, validate
from conformance.spec.paths import FieldPath

FieldPaths = Annotated[list[FieldPath], BeforeValidator(as_list, list[str] | str)]
Settings = dict[FieldPath, Any]
CONDITIONS = "status.conditions"
Topic = Literal["failure", "replacement", "lostNode", "success", "cleanUp", "deletion"]
End = Literal["Succeeded", "Failed"]
# A pod's `failure` or `removal` comes first, and a `defeat` follows once its restart policy has no retry for it.
# A `disruption` is a kind of removal, and a `permanent-code` a kind of defeat.
Event = Literal["failure", "removal", "disruption", "defeat", "permanent-code"]
Response = Literal["fail", "stay", "replace", "restart-pod", "restart-role", "restart-job"]
UsualFeature = Literal[
    "workers-finish", "running-means-started", "pods-outlive-the-job", "leaves-spec-alone", "starts-together"
]


class Kind(Model):
    api_version: str
    kind: str

    def is_kind_of(self, item: Json) -> bool:
        return (item["apiVersion"], item["kind"]) == (self.api_version, self.kind)


class _Section(Model):
    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        """A key with only comments below it is as good as left out."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class RoleLayout(_Section):
    name: str = ""
    """The API's name for the role, which replaces `${role}` in paths."""
    names: list[str] = []
    """Other names under which a job has this role."""
    template: FieldPath
    """Where the pod template goes."""
    patch: FieldPath | None = None
    """Where changes to the pod template of an existing job go, if not there."""
    replicas: FieldPaths = []
    """Every field that takes the replica count; with none, the role has one replica."""
    default_replicas: FieldPath | None = None
    """Where the count is when the first of those fields is not set."""
    counts_leader: FieldPath | None = None
    """When this field is true, the count includes the leader."""
    copies: FieldPath | None = None
    """How many times the role's replicas are repeated, as the Jobs of a JobSet's replicated Job are."""
    indexed_after_leader: FieldPath | None = None
    """When this field is true, the leader takes index 0 and this role's indexes start at 1."""
    restart_policy: FieldPath | None = None
    """The default is the pod template's own field."""
    counters: dict[CounterName, FieldPath] = {}
    required: bool = False
    """The API needs this role, so one idle replica is added to a job that lacks it."""
    launches: bool = False
    """It starts the ranks in the workers' pods, and is no rank itself."""
    set: Settings = {}
    """Fields for every job that has this role."""
    default: Json | None = None
    """The pod template to give a user's job that has none, where the operator would make one up."""
    annotations: dict[str, str] = {}
    """Those of a pod template that keep the operator from putting its own command in the workload's place."""


class Restart(_Section):
    value: str | None = None
    """What to write, if not the policy's own name."""
    set: Settings = {}
    """Fields that give the policy its meaning. A case's own policy overrides them."""
    replaces_pod: bool = False
    """Under OnFailure, the operator retries with a new pod, and not by a restart within the old one."""


class State(Model):
    path: FieldPath
    is_: Annotated[list[str], BeforeValidator(as_list, list[str] | str)] = Field(alias="is")


def _condition(value: object, info: ValidationInfo) -> object:
    conditions = info.data.get("conditions", CONDITIONS)
    return {"path": f"{conditions}[type={value}].status", "is": "True"} if isinstance(value, str) else value


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class Deciding(Model):
    reason: str = ""
    """Part of a condition's reason, of the job or a child, or of the job's message of failure. Else any will do."""
    fields: FieldPaths
    """`${restartPolicy}` is the role's."""


class Instead(Model):
    """Advice for those who move to this API, on one thing that they lose."""

    lacks: list[str] = []
    """Names of what pods are not given; what follows "has no" in an `unsupported` result; or ids of cases."""
    difference: str = ""
    """The one line that stands for the cases."""
    write: str


class Index(Model):
    keys: list[str] = []
    """Labels or annotations that hold a pod's replica index."""
    from_name: bool = False
    """Failing those, the number that ends the pod's name."""
    copy_keys: list[str] = []
    """Labels or annotations that say which of the role's `copies` a pod is in."""


class Training(Model):
    """How real training runs on an API.

    Values may use `${name}` of the job, the number of `${ranks}`, and the `${first}` role that has one; and of each
    role, `${template}`, its `${width}` and the ranks `${before}` it.
    """

    workload: Literal["torch", "mpi"] = "torch"
    leader_first: bool = False
    """Rank 0 has to be the leader."""
    set: Settings = {}
    """Fields that give each pod one rank, and let the ranks find each other."""
    env: dict[str, str] = {}
    """What a user's script has to work out where the operator does not. A shell expands the values."""
    objects: list[Json] = []
    """Created before the job."""
    restarts: FieldPath | None = None
    """Where the job, or an object of it, counts the restarts that `maxRestarts` limits."""
    meet_by: FieldPath | None = None
    """Without this field, the pods of a user's job are taken not to depend on each other."""
    outlive_by: FieldPath | None = None
    """With this field, they are taken to outlive the loss of a peer."""


class Goal(Model):
    """The pods whose success is the job's."""

    of: str
    """A role, one replica, or `all`."""
    count: int | None = None
    """How many of them suffice; by default it takes all."""
    any_copy: bool = False
    """All pods of one copy of one role suffice."""
    waits: bool = False
    """The job ends only when no pod runs."""


class Reaction(Model):
    when: Event
    do: list[Response]
    """Any one of these is right."""
    roles: list[str] = []
    codes: list[int] = []
    free: bool = False
    """The restart does not count towards `maxRestarts`."""


class Lifecycle(Model):
    """What an API's documents say of how its jobs end."""

    succeeds: list[Goal] = []
    """The first whose pods the job has decides."""
    reactions: list[Reaction] = []
    """The first that matches decides; with none, the pod's restart policy does."""
    max_restarts: int = 0
    stranded: list[End] = ["Failed"]
    """How a job ends whose pods have all ended short of its goal."""
    limit_per_copy: bool = False
    """Each copy of a role has the whole backoff limit."""
    unlimited: list[str] = []
    """The roles whose retries need not count towards the backoff limit."""
    starts_after: dict[str, str] = {}
    """For a role, the one that must have succeeded first."""
    copies: dict[str, int] = {}

    def under(self, other: "Lifecycle") -> "Lifecycle":
        """What the other sets wins, and its reactions come first."""
        changes = {name: getattr(other, name) for name in other.model_fields_set & Lifecycle.model_fields.keys()}
        return self.model_copy(update=changes | {"reactions": other.reactions + self.reactions})


class Option(Lifecycle):
    """Fields of the job, and what they change in its lifecycle."""

    fields: Settings
    roles: list[RoleName] = []
    """The roles that the job must have."""
    restart_policies: list[RestartPolicy] = []
    """The only ones that its roles may have."""
    excludes: list[str] = []
    fixed_size: bool = False
    """The job cannot be scaled."""


class Hints(Lifecycle):
    """What `conformance explore` may expect of an API and try on it."""

    batch_job: list[RoleName] = []
    """The roles whose pods a batch Job makes, after its back-off."""
    other_roles: list[str] = []
    fixed_deadline: bool = False
    """The deadline cannot be set on a job that exists."""
    options: dict[str, Option] = {}


class Dialect(Kind, _Section):
    format: Literal[1] = 1
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9.-]*$")]
    extends: str | None = None
    """A shipped dialect's name, or a file relative to this one, to merge this file over."""
    verified_on: list[str] = []
    """The real controllers that this dialect has been run against."""
    container: str = "main"
    """The name that the API requires of the main container."""
    set: Settings = {}
    """Fields for every job. `${name}` is the job's name."""
    companions: dict[str, Json] = {}
    """Objects to create before each job; a path reaches into one as `NAME:spec.x`."""
    references: dict[str, FieldPath] = {}
    """For each companion, the field in which a user's job names it."""
    owners: list[Kind] = []
    """The kinds between a pod and the job."""
    roles: Annotated[dict[RoleName, RoleLayout], Field(min_length=1)]
    one_role: bool = False
    """A job has either role, but not both. Where any name will do, its workers can have other roles beside them."""
    other_roles: list[str] | Literal["any"] = []
    """The names of further roles, which are laid out as the worker is."""
    base_roles: dict[AnyRoleName, RoleLayout] = {}
    """Roles that every job has, and that must run before the leader is made."""
    stand_in: str | None = None
    """A process of the operator file, which answers the operator in place of the job's own program."""
    awaits_end: State | None = None
    """What says that `${role}` starts only when the role `${other}` has ended."""
    production: list[FieldPath] = []
    """Fields that need a production cluster or the user's program, and are taken out of a user's job."""
    overridden: list[FieldPath] = []
    """Fields beside `policy` that decide retries, success and clean-up, and are taken out of a template."""
    sized: list[FieldPath] = []
    """Fields that depend on the replica counts, and are taken out when those change."""
    capped: list[FieldPath] = []
    """Numbers that may not exceed a role's replicas, and are lowered when a job as written is shrunk."""
    decides: dict[Topic, Annotated[list[Deciding], BeforeValidator(as_list, list[Deciding] | Deciding)]] = {}
    """The fields behind each sort of outcome of a job as written. The first rule that applies names them."""
    restart_policies: dict[RestartPolicy, Restart] = {"Never": Restart()}
    policy: dict[PolicyName, FieldPath] = {}
    """A path with `${role}` is set for each role."""
    policy_values: dict[PolicyName, str | dict[Annotated[str, BeforeValidator(_text)], Any]] = {}
    """What to write for a policy's value: a form with `${value}` or `${valuePlusOne}`, or the API's word for each."""
    own_manager: str | None = None
    """The value of managedBy that names the operator itself."""
    conditions: FieldPath = CONDITIONS  # before `states`, whose short form reads it
    states: dict[ReportedState, Annotated[State, BeforeValidator(_condition, State | str)]]
    """A condition's type, or a field and its values."""
    times: dict[TimeName, FieldPaths] = {}
    """The first of these fields that is set."""
    selectors: dict[SelectorName, dict[str, str]] = {}
    index: Index = Index()
    features: list[str] = []
    """What the API promises beyond its fields, for a case's `needs`."""
    lacks: list[UsualFeature] = []
    """What most APIs promise, and this one does not."""
    instead: dict[str, Instead] = {}
    """What `conformance compare` advises on a move to this API, under names of your choice."""
    training: Training | None = None
    """For the cases that really train."""
    explore: Hints | None = Field(None, exclude=True)  # no verdict depends on it, so timelines do not store it
    """For `conformance explore`. A dialect that extends this one does not inherit it."""

    @model_validator(mode="after")
    def _can_end(self) -> Self:
        if not self.states.keys() >= TERMINAL:
            raise ValueError("states needs at least Succeeded and Failed")
        for policy in self.policy_values.keys() - self.policy.keys():
            raise ValueError(f"policyValues names '{policy}', which has no path under policy")
        for name in self.references.keys() - self.companions.keys():
            raise ValueError(f"references names '{name}', which is not one of the companions")
        for name in self.base_roles.keys() & {LEADER, WORKER, ALL}:
            raise ValueError(f"'{name}' cannot be the name of one of the baseRoles")
        return self

    @property
    def layouts(self) -> dict[str, RoleLayout]:
        """The roles come in the order in which their pods are made."""
        return self.base_roles | {str(key): self.roles[key] for key in sorted(self.roles)}

    def name_of(self, role: str) -> str:
        return ((layout := self.layout_of(role)) and layout.name) or role

    def layout_of(self, role: str) -> RoleLayout | None:
        return self.layouts.get(role)

    def roles_named(self, name: str) -> list[str]:
        """Returns which of `leader` and `worker` a job's role of this name can be."""
        names = {key: (self.name_of(key), *layout.names) for key, layout in self.roles.items()}
        return [key for key in names if name.casefold() in map(str.casefold, names[key])]

    @property
    def own_role_names(self) -> list[str]:
        """These are the names of roles that the API itself fixes."""
        if self.other_roles == "any":
            return [*self.base_roles]
        named = (name for layout in self.roles.values() for name in (layout.name, *layout.names))
        return [*filter(None, named), *self.other_roles, *self.base_roles]

    def allows_role(self, name: str) -> bool:
        """Can a job have a role of this name, beside its leader and workers?"""
        if self.other_roles == "any":
            return name.islower() and name not in (LEADER, WORKER)
        return name in (*self.other_roles, *self.base_roles)

    def written(self, policy: PolicyName, value: object) -> Any:
        """Returns a policy's value as the API takes it, or None if the API has no word for it."""
        form = self.policy_values.get(policy, "${value}")
        if value is None or isinstance(form, dict):
            value = form.get(_text(value)) if isinstance(form, dict) else None
        else:
            value = paths.substitute(form, {"value": value, "valuePlusOne": isinstance(value, int) and value + 1})
        takes_text = paths.parse(self.policy[policy])[-2:-1] in (("annotations",), ("labels",))
        return _text(value) if takes_text and value is not None else value

    def restart(self, policy: RestartPolicy) -> tuple[str | None, Settings]:
        """Returns its value and its fields. A role that the harness adds may ask for one that the API lacks."""
        name = policy if policy in self.restart_policies else next(iter(self.restart_policies), None)
        return (self.restart_policies[name].value or name, self.restart_policies[name].set) if name else (None, {})

    def states_of(self, job: Json) -> frozenset[str]:
        return frozenset(name for name, state in self.states.items() if paths.read(job, state.path) in state.is_)

    def time_of(self, job: Json, name: TimeName) -> str | None:
        return next(filter(None, (paths.read(job, path) for path in self.times.get(name, []))), None)


def shipped_names() -> list[str]:
    return sorted(path.stem for path in bundled.DIALECTS.glob("*.yaml"))


@dataclass(frozen=True)
class DialectFile:
    dialect: Dialect
    document: Document

    def at(self, location: Location) -> str:
        return f"{self.document.path}:{self.document.line(location)}"


@cache
def dialect_file(name_or_path: str) -> DialectFile:
    document = read_document(_locate(name_or_path, Path()))
    return DialectFile(validate(Dialect, document, _with_parents(document, ())), document)


def load_dialect(name_or_path: str) -> Dialect:
    return dialect_file(name_or_path).dialect


def shipped_dialects() -> list[Dialect]:
    return [load_dialect(name) for name in shipped_names()]


def _locate(name_or_path: str, folder: Path) -> Path:
    if name_or_path in shipped_names():
        return bundled.DIALECTS / f"{name_or_path}.yaml"
    if (path := folder / name_or_path).is_file():
        return path
    raise InputError(f"no dialect or file '{name_or_path}'; {suggestion(name_or_path, shipped_names())}")


def _with_parents(document: Document, children: tuple[Path, ...]) -> Any:
    if not isinstance(document.data, dict) or not (parent := document.data.get("extends")):
        return document.data
    try:
        path = _locate(str(parent), document.path.parent).resolve()
    except InputError as error:
        raise document.error(("extends",), str(error)) from error
    if path in children:
        raise document.error(("extends",), "the dialect extends itself")
    inherited = _with_parents(read_document(path), (*children, path))
    own = {"name": None, "verifiedOn": None, "explore": None} | (
        {"otherRoles": None} if "kind" in document.data else {}
    )
    return paths.merged(paths.merged(inherited, own), document.data)
