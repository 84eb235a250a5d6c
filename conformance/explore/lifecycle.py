"""What an API's documents say of how its jobs end. This is the data that `model` runs on."""

from typing import Literal

from conformance.spec.model import Model

End = Literal["Succeeded", "Failed"]
# A pod's `failure` or `removal` comes first, and a `defeat` follows once its restart policy has no retry for it.
# A `disruption` is a kind of removal, and a `permanent-code` a kind of defeat.
Event = Literal["failure", "removal", "disruption", "defeat", "permanent-code"]
Response = Literal["fail", "stay", "replace", "restart-pod", "restart-role", "restart-job"]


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
