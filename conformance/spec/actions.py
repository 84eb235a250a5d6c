"""What every action of a case has, and the registries of actions and of users' checks.

Each shipped action is a module of `conformance.steps`. The rest of the harness knows it only by its `Effects`.
"""

import importlib
import json
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import ConfigDict, Field, RootModel, model_validator

from conformance.errors import NeedsHarnessError
from conformance.spec.job import Job, JobChanges
from conformance.spec.model import Duration, Json, Model

if TYPE_CHECKING:
    from conformance.spec.plan import Plan
    from conformance.spec.shell import Shell
    from conformance.trial.active import ActiveTrial

Write = Literal["create", "update", "delete"]
T = TypeVar("T")
OperatorAction = Literal["stop", "kill", "start", "upgrade", "rollback", "takeLease"]
STOPPING = ("stop", "kill", "takeLease")  # after these, it does nothing until `start`


class Fault(Model):
    """An API fault between the operator and the API server."""

    reject: Write | None = None
    """Refuse this write; `update` covers patches."""
    lose_reply: Write | None = None
    """Apply this write, then tell the operator that it timed out."""
    delay_watch: Duration | None = None
    """Hold back watch events for this long, counted from the first one held."""
    cut_watch: bool = False
    """Drop the connection in place of the next watch event."""
    resource: str
    """`job`, `job/status`, `child` (what the operator creates to get a pod), or a plural such as `services`."""
    status: Literal[409, 429, 500] = 500
    times: int = Field(1, ge=1, le=20)

    @model_validator(mode="after")
    def _one_fault(self) -> Self:
        if sum(map(bool, (self.reject, self.lose_reply, self.delay_watch, self.cut_watch))) != 1:
            raise ValueError("a fault needs exactly one of reject, loseReply, delayWatch and cutWatch")
        if "status" in self.model_fields_set and not self.reject:
            raise ValueError("'status' goes with 'reject' only")
        return self


class Effects(NamedTuple):
    """What checking, scheduling and judging have to know of an action."""

    job: str | None = None  # the job that it is about, by its name in the case
    pods: tuple[str, ...] = ()  # the names that it uses for that job's pods
    submits: bool = False
    new_job: Job | None = None  # what it submits, if not the case's own
    copies: int | None = None  # of that job, if its name stands for several
    sets: JobChanges | None = None
    resizes: tuple[str, int] | None = None  # a role, and its replicas from now on
    changes_job: bool = False  # so a refusal of it is the operator's doing
    is_update: bool = False  # so `patch: rejected` speaks of it
    applies: tuple[Json, ...] = ()
    prepares: JobChanges | None = None  # what that job, or with none every job, must be submitted with
    before_submit: bool = False
    needs_nodes: bool = False  # of the trial's own
    kind: str | None = None  # of other objects that it needs watched
    leaves_objects: bool = False  # that do not go with the job
    steers: bool = False  # so the workload has to be the scripted one
    trains: bool = False  # so it has to be the training program
    container: str | None = None  # that it steers, if not the main one
    only_waits: bool = False
    operator: OperatorAction | None = None
    fault: Fault | None = None
    seconds: float = 1  # roughly, to start long cases first


class Action:
    """Mixed into a pydantic model of the verb's value. Its docstring is the verb's description in editors."""

    verb: ClassVar[str]
    shorthand: ClassVar[str | None] = None  # the key that a bare word stands for
    refusable: ClassVar[bool] = False  # `expect: rejected` goes with it

    @property
    def effects(self) -> Effects:
        return Effects()

    def words(self) -> str:
        """Baselines of format 1 pin a failure by these words, so they hold no time and must not change."""
        raise NotImplementedError

    def text(self) -> str:
        """Words the action for a reader of the report."""
        return self.words()

    def perform(self, trial: "ActiveTrial") -> None:
        """Returns once its effect is on the timeline."""
        raise NotImplementedError

    def by_hand(self, shell: "Shell") -> str:
        """Returns the command of a `conformance repro` script that does the same."""
        raise NeedsHarnessError(f"the action '{self.verb}'")

    def lacks(self, plan: "Plan") -> Iterator[str]:
        """Yields what the action needs and the plan's API does not have."""
        return iter(())

    def stretched(self, factor: float) -> Self:
        """Returns the action with its times multiplied, for `--time-scale`."""
        return self


class Value(Action, RootModel[T], Generic[T]):
    """An action that takes one value, and no keys."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)


A = TypeVar("A", bound=type[Action])
_PACKAGE = "conformance.steps"
_registry: dict[str, type[Any]] = {}


def register(verb: str) -> Callable[[A], A]:
    def decorate(action: A) -> A:
        action.verb, _registry[verb] = verb, action
        return action

    return decorate


def actions() -> Mapping[str, Any]:
    _load_shipped()
    return _registry


def is_shipped(action: type[Action]) -> bool:
    return action.__module__.startswith(f"{_PACKAGE}.")


@cache
def _load_shipped() -> None:
    package = importlib.import_module(_PACKAGE)
    for module in pkgutil.iter_modules(package.__path__, f"{_PACKAGE}."):
        importlib.import_module(module.name)


class UsersAction(Value[Any]):
    def words(self) -> str:
        return f"{self.verb} {json.dumps(self.model_dump(mode='json', by_alias=True, exclude_unset=True))}"


@cache
def recorded_action(verb: str) -> type[UsersAction]:
    """Returns what stands for a user's step in a timeline, which is judged without the step's code."""
    return type(verb, (UsersAction,), {"verb": verb, "__module__": __name__})


@dataclass(frozen=True)
class JobView:
    """A job as the timeline has it at one moment. Objects are as the API server gave them."""

    job: Json | None
    states: frozenset[str]
    pods: list[Json]
    objects: list[Json]
    """All else that the job owns, of the kinds that are watched."""


@dataclass(frozen=True)
class Check:
    holds: Callable[[JobView], bool]
    kinds: tuple[str, ...]


CHECKS: dict[str, Check] = {}
