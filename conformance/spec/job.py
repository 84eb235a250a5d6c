"""A job as a case speaks of it: its roles, policies and states, with no API's field names."""

from typing import Annotated, Any, Final, Literal, TypeVar, cast

from pydantic import BeforeValidator, Field, model_validator

from conformance.spec.model import Json, Model, as_list, seconds
from conformance.spec.paths import FieldPath
from conformance.spec.timing import stretch

MAX_REPLICAS = 5000
MAX_PODS = 6000  # of all the jobs of a case
USUAL_SIZE = 1000  # of the scale suite; `--size` multiplies its cases' numbers by how it differs from this

MAIN = "main"  # the name of the case's own job
LEADER: Final = "leader"
WORKER: Final = "worker"
ALL = "all"
RANK = "rank"  # the pods that train, be they the leader or workers
RoleName = Literal["leader", "worker"]
AnyRoleName = Annotated[str, Field(pattern=r"^[\w-]+$", examples=[LEADER, WORKER, "PS"])]
Pods = Annotated[str, Field(pattern=r"^[\w-]+$", examples=["leader", "worker", "worker-0", "all", "PS-0"])]
ReportedState = Literal["Running", "Restarting", "Suspended", "Succeeded", "Failed"]
TERMINAL = frozenset({"Succeeded", "Failed"})
TimeName = Literal["startTime", "completionTime"]
CounterName = Literal["active", "succeeded", "failed"]
SelectorName = Literal["job", "primary"]
RestartPolicy = Literal["Never", "OnFailure", "Always", "ExitCode"]
PolicyName = Literal[
    "ttlSecondsAfterFinished",
    "activeDeadlineSeconds",
    "backoffLimit",
    "maxRestarts",
    "cleanPodPolicy",
    "suspend",
    "managedBy",
]
Fields = dict[str, dict[FieldPath, Any]]


def _exit_code_or(word: str) -> BeforeValidator:
    def check(value: object) -> object:
        if value == word:
            return word
        if not (str(value).isdecimal() and int(str(value)) < 256):
            raise ValueError(f"'{value}' is neither an exit code from 0 to 255 nor '{word}'")
        return int(str(value))

    return BeforeValidator(check)


def _whole_seconds(value: object) -> object:
    return value if isinstance(value, int) else seconds(value)


Attempt = Annotated[int | Literal["wait"], _exit_code_or("wait")]
Script = Annotated[list[Attempt], Field(min_length=1), BeforeValidator(as_list, list[Attempt] | Attempt)]
Seconds = Annotated[int, BeforeValidator(_whole_seconds, int | str)]


class Policy(Model):
    ttl_seconds_after_finished: Seconds | None = None
    active_deadline_seconds: Seconds | None = None
    backoff_limit: int | None = None
    max_restarts: int | None = None
    """How often the whole job is started again after a failure."""
    clean_pod_policy: Literal["None", "Running", "All"] | None = None
    suspend: bool | None = None
    managed_by: str | None = None
    """A controller's name; `self` is the operator's own."""


class PodChanges(Model):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    env: dict[str, str] = {}
    pod: Json = {}
    """Merged into the pod's spec."""
    container: Json = {}
    """Merged into the main container."""


class Role(PodChanges):
    replicas: Annotated[int, Field(le=MAX_REPLICAS)] | None = 1
    """null leaves the field out."""
    restart_policy: RestartPolicy | None = "Never"
    """null leaves the field out."""
    script: Script = ["wait"]
    """What each attempt within one pod does, the last repeating: exit with a code, or `wait` for an `exit` step."""
    init: Script | None = None
    """The script of an init container."""
    print: str = ""
    """A line for the log."""
    on_term: Annotated[int | Literal["ignore"], _exit_code_or("ignore")] = 143
    """The exit code on SIGTERM, or `ignore`."""
    grace_period: Annotated[Seconds, Field(ge=0)] = 3
    batch_job: Json = {}
    """Fields of the batch Job's spec that holds the role's template, in an API whose users write one."""


class Job(Model):
    name: str = "train"
    """If left out, it gets a number that no other running case has."""
    generate_name: bool = False
    """Send `name` as metadata.generateName."""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    """Of the job itself; those of its pods go under a role."""
    policy: Policy = Policy()
    roles: Annotated[dict[AnyRoleName, Role], Field(min_length=1)]
    """`leader` is the Master, Chief or Launcher. Any other name but `worker` is the API's own."""
    fields: Fields = {}
    """API-specific fields: for each dialect, field paths and their values."""

    @model_validator(mode="before")
    @classmethod
    def _bare_roles(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(roles := data.get("roles"), dict):
            return {**data, "roles": {name: {} if role is None else role for name, role in roles.items()}}
        return data


class JobChanges(Model):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    policy: Policy = Policy()
    roles: dict[AnyRoleName, PodChanges] = {}
    fields: Fields = {}


J = TypeVar("J", bound=Job | JobChanges)


def with_timers_stretched(owner: J, factor: float) -> J:
    """A job's own timers stretch with the windows that test them, and so does a grace period that a pod uses up."""
    policy = stretch(owner.policy, factor, "ttl_seconds_after_finished", "active_deadline_seconds")
    slow = {name: stretch(role, factor, "grace_period") for name, role in lingering_roles(owner).items()}
    return cast(J, owner.model_copy(update={"policy": policy} | ({"roles": owner.roles | slow} if slow else {})))


def lingering_roles(owner: Job | JobChanges) -> dict[str, Role]:
    """Returns the roles whose pods go on running for the whole of their grace period."""
    return {name: role for name, role in owner.roles.items() if isinstance(role, Role) and role.on_term == "ignore"}


def job_name(alias: str) -> str:
    return "the job" if alias == MAIN else f"job '{alias}'"


def pods_name(pods: str, alias: str, each: str = "every") -> str:
    name = {"all": f"{each} replica", "leader": "the leader", "worker": f"{each} worker"}.get(pods, pods)
    return name if alias == MAIN else f"{name} of {job_name(alias)}"


def objects_name(kind: str, name: str | None) -> str:
    return f"{kind} {name}" if name else f"each {kind}"
