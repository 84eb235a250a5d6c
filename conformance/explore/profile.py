"""What can be tried on one API: its dialect, its entry in explore.yaml, and how the operator is run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from typing import get_args

from conformance import bundled
from conformance.explore.lifecycle import End, Goal, Lifecycle, Reaction, Response
from conformance.spec.dialect import Dialect, Settings
from conformance.spec.job import RestartPolicy, RoleName
from conformance.spec.model import Model, load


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
    batch_job: list[RoleName] = []
    """The roles whose pods a batch Job makes, after its back-off."""
    other_roles: list[str] = []
    fixed_deadline: bool = False
    """The deadline cannot be set on a job that exists."""
    options: dict[str, Option] = {}


class _HintsFile(Model):
    dialects: dict[str, Hints]


@dataclass(frozen=True)
class Profile:
    dialect: Dialect
    hints: Hints
    faults: bool = True  # the operator is behind the proxy
    kills: bool = True
    nodes: bool = True  # a trial can have as many of its own as it needs
    queue: bool = False  # Kueue runs, and manages this API

    def lifecycle(self, options: Iterable[str]) -> Lifecycle:
        """What the dialect's features promise, then its entry, then these options."""
        features = self.dialect.features
        goals = [Goal(of=pods) for pods in (("leader", "worker") if "leader-decides" in features else ("all",))]
        unsaid = Reaction(when="defeat", roles=["worker"], do=["fail", "stay", "replace"])
        promised = Lifecycle(succeeds=goals, reactions=[] if "worker-failure-fails-job" in features else [unsaid])
        return reduce(Lifecycle.under, [self.hints, *(self.hints.options[name] for name in options)], promised)


@cache
def shipped_hints() -> dict[str, Hints]:
    return load(_HintsFile, bundled.FIXTURES / "explore.yaml").dialects


def profile_of(dialect: Dialect, **abilities: bool) -> Profile:
    return Profile(dialect, shipped_hints().get(dialect.name) or _unknown(dialect), **abilities)


def _unknown(dialect: Dialect) -> Hints:
    """Allows any answer to a pod's failure, and the slowest: any role may be behind a batch Job."""
    anything = list(get_args(Response))
    return Hints(
        batchJob=list(dialect.roles) if dialect.owners else [],
        reactions=[Reaction(when=event, do=anything, free=True) for event in ("failure", "removal")],
        stranded=list(get_args(End)),
        unlimited=list(dialect.roles),
    )
