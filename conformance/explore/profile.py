"""What can be tried on one API: its dialect with its `explore` key, and how the operator is run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import get_args

from conformance.spec.dialect import (
    Dialect,
    End,
    Goal,
    Hints,
    Lifecycle,
    Reaction,
    Response,
    shipped_dialects,
)


@dataclass(frozen=True)
class Profile:
    dialect: Dialect
    hints: Hints
    faults: bool = True  # the operator is behind the proxy
    kills: bool = True
    nodes: bool = True  # a trial can have as many of its own as it needs
    queue: bool = False  # a neighbour queues the jobs of this API

    def lifecycle(self, options: Iterable[str]) -> Lifecycle:
        """Combines what the dialect's features promise, then its hints, then these options."""
        features = self.dialect.features
        goals = [Goal(of=pods) for pods in (("leader", "worker") if "leader-decides" in features else ("all",))]
        unsaid = Reaction(when="defeat", roles=["worker"], do=["fail", "stay", "replace"])
        promised = Lifecycle(succeeds=goals, reactions=[] if "worker-failure-fails-job" in features else [unsaid])
        return reduce(Lifecycle.under, [self.hints, *(self.hints.options[name] for name in options)], promised)


def shipped_hints() -> dict[str, Hints]:
    return {each.name: each.explore for each in shipped_dialects() if each.explore}


def profile_of(dialect: Dialect, **abilities: bool) -> Profile:
    """A user's copy of a shipped dialect, under the same name, has that one's hints unless it gives its own."""
    return Profile(dialect, dialect.explore or shipped_hints().get(dialect.name) or _unknown(dialect), **abilities)


def _unknown(dialect: Dialect) -> Hints:
    """Allows any answer to a pod's failure, and the slowest: any role may be behind a batch Job."""
    anything = list(get_args(Response))
    return Hints(
        batchJob=list(dialect.roles) if dialect.owners else [],
        reactions=[Reaction(when=event, do=anything, free=True) for event in ("failure", "removal")],
        stranded=list(get_args(End)),
        unlimited=list(dialect.roles),
    )
