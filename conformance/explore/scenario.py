"""A scenario: a job and what happens to it, in a form that is easy to vary. `casefile` turns it into a case."""

from dataclasses import dataclass
from typing import Literal

from conformance.spec.job import RestartPolicy, RoleName

Verb = Literal["submit", "exit", "delete", "evict", "overrun", "suspend", "resume", "scale", "expire", "touch"]

# What a move can happen amid, besides an API fault.
HASTE = "in-haste"  # before the last move has taken effect
DOWN = "operator-down"
QUOTA = "quota"

TTL = "ttlSecondsAfterFinished"


@dataclass(frozen=True)
class Move:
    """`overrun` is a pod's deadline, which leaves it Failed; `expire` is the job's."""

    verb: Verb
    pod: str = ""
    number: int = 0  # an exit code, or how many workers to have
    amid: str = ""

    @property
    def role(self) -> str:
        return self.pod.partition("-")[0]


@dataclass(frozen=True)
class Group:
    """The replicas of one role."""

    role: RoleName
    replicas: int = 1
    restart: RestartPolicy = "Never"
    slow: bool = False  # ignores SIGTERM


@dataclass(frozen=True)
class Scenario:
    dialect: str
    groups: tuple[Group, ...]
    moves: tuple[Move, ...]  # the first is the submit
    policy: tuple[tuple[str, int | str], ...] = ()
    options: tuple[str, ...] = ()
    rule: str = ""  # the one rule to check; a search checks all that apply

    def group(self, role: str) -> Group | None:
        return next((each for each in self.groups if each.role == role), None)

    def setting(self, name: str) -> int | str | None:
        return dict(self.policy).get(name)
