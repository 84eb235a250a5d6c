"""A scenario: a job and what happens to it, in a form that is easy to vary. `casefile` turns it into a case."""

from dataclasses import dataclass
from typing import Literal

from conformance.spec.job import RestartPolicy

# The plainest first.
Verb = Literal[
    "submit",
    "touch",
    "exit",
    "oom",
    "crash",
    "collect",
    "delete",
    "evict",
    "preempt",
    "drain",
    "lose",
    "overrun",
    "suspend",
    "resume",
    "scale",
    "expire",
]
NODE_VERBS: tuple[Verb, ...] = ("preempt", "drain", "lose")
DISRUPTIONS: tuple[Verb, ...] = ("evict", *NODE_VERBS)
Sidecar = Literal["", "sidecar", "native-sidecar"]

# What a move can happen amid, besides an API fault.
HASTE = "in-haste"  # before the last move has taken effect
DOWN = "operator-down"
QUOTA = "quota"

QUEUE = "kueue"  # the neighbour that the `queue` step speaks to
TTL = "ttlSecondsAfterFinished"


def role_of(pod: str) -> str:
    return pod.partition("-")[0]


@dataclass(frozen=True)
class Move:
    """`overrun` is a pod's deadline, which leaves it Failed; `expire` is the job's.

    `crash` is of a native sidecar, and `collect` deletes a pod that has succeeded.
    """

    verb: Verb
    pod: str = ""
    number: int = 0  # an exit code, or how many workers to have
    amid: str = ""

    @property
    def role(self) -> str:
        return role_of(self.pod)


@dataclass(frozen=True)
class Group:
    """The replicas of one role."""

    role: str
    replicas: int = 1
    restart: RestartPolicy = "Never"
    slow: bool = False  # ignores SIGTERM
    sidecar: Sidecar = ""  # an ordinary one exits with 0 just before the main container ends

    def names(self, copies: int = 1) -> list[str]:
        return [self.role] if self.role == "leader" else [f"{self.role}-{n}" for n in range(self.replicas * copies)]

    def restarts_in_place(self, code: int) -> bool:
        return self.restart == "Always" or (self.restart == "OnFailure" and code != 0)


@dataclass(frozen=True)
class Scenario:
    dialect: str
    groups: tuple[Group, ...]
    moves: tuple[Move, ...]  # the first is the submit
    policy: tuple[tuple[str, int | str], ...] = ()
    options: tuple[str, ...] = ()
    rule: str = ""  # the one rule to check; a search checks all that apply
    queued: bool = False  # Kueue suspends and resumes it

    def group(self, role: str) -> Group | None:
        return next((each for each in self.groups if each.role == role), None)

    def setting(self, name: str) -> int | str | None:
        return dict(self.policy).get(name)
