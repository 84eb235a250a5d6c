"""What the rest of the harness knows of the operator under test."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from conformance.cluster.handle import Cluster
from conformance.errors import InfrastructureError
from conformance.operator.panics import PanicLog
from conformance.spec.operator import OperatorSpec
from conformance.spec.workload import DEFAULT_IMAGE

if TYPE_CHECKING:
    from conformance.operator.proxy import FaultProxy


@dataclass(frozen=True)
class OperatorOptions:
    operator: str | None = None  # NAME[@VERSION] or FILE; None is whatever is already installed
    sources: tuple[str, ...] = ()  # each PATH or COMPONENT=PATH
    binaries: tuple[str, ...] = ()  # likewise
    image: str | None = None
    defects: tuple[str, ...] = ()
    upgrade_to: tuple[str, ...] = ()  # the next version's binaries, or its image
    upgrade_sources: tuple[str, ...] = ()
    upgrade_version: str | None = None  # its name; on kind with no image or checkout, the release to install
    debugger: bool = False  # the user starts the first process
    workload_image: str = DEFAULT_IMAGE
    allow_disruption: bool = False
    user_rights: bool = False  # a binary runs with the user's rights, whatever roles its checkout has
    releases: str | None = None  # a folder or URL from which published manifests are read
    neighbours: dict[str, "OperatorOptions"] = field(default_factory=dict, hash=False)  # by name
    neighbour: str | None = None  # its name, if this is one

    @property
    def log_name(self) -> str:
        return f"operator-{self.neighbour}.log" if self.neighbour else "operator.log"


def disruption_refusal(cluster: Cluster, options: OperatorOptions) -> str | None:
    if cluster.owned or options.allow_disruption:
        return None
    return "this run did not create the cluster, so stopping its operator needs --allow-disruption"


class Operator:
    """As it stands, an operator that can be neither watched nor controlled."""

    watched = False  # whether `death` can have anything to tell
    is_ours = False  # the run started it, with the settings in its file
    death_lag = 0.0  # the seconds that it may take to hear of one

    def __init__(
        self, spec: OperatorSpec, version: str, cannot_stop: str | None = None, has_next: bool = False
    ) -> None:
        self.spec = spec
        self.name = spec.name
        self.version = version
        self.cannot_stop = cannot_stop  # the reason, or None if it can
        self.cannot_upgrade = cannot_stop or (None if has_next else "no next version was given with --upgrade-to")
        self.next_version = ""
        self.proxy: FaultProxy | None = None
        self.panics = PanicLog(lambda: None, "")
        self.image = self.digest = ""  # of what runs in the cluster
        self.rights = ""  # whose rights a binary has
        self.cautions: list[str] = []  # ways in which what runs may not be what the user meant to test

    def denials(self) -> list[str]:
        """What RBAC has refused it so far, each like `delete jobs (batch)`."""
        return []

    def warnings(self) -> list[str]:
        denied = ", ".join(self.denials())
        return self.cautions + ([f"The roles of {self.name} did not let it {denied}"] if denied else [])

    def owns_webhook(self, name: str) -> bool | None:
        """None if there is no telling."""
        return False if self.spec.built_in else None

    def death(self) -> str | None:
        """How it died unasked, with the telling part of its log. Cheap enough to poll."""
        return None

    def stop(self, kill: bool) -> None:
        """Returns once it is down, and its webhooks with it."""
        raise InfrastructureError(f"cannot stop {self.name}: {self.cannot_stop}")

    def start(self) -> None:
        """After `stop` or a death. Returns once it is up and its webhooks answer."""
        raise InfrastructureError(f"cannot start {self.name}: {self.cannot_stop}")

    def cannot_take_lease(self) -> str | None:
        return self.cannot_stop or (None if self.leases() else "the operator runs without leader election")

    def leases(self) -> list[str]:
        """The paths of the Leases by which it leads."""
        return []

    def take_lease(self) -> None:
        """Returns once it has had the time to notice. It may exit. `start` puts things right."""
        raise InfrastructureError(f"cannot take the Lease of {self.name}: {self.cannot_take_lease()}")

    def upgrade(self) -> None:
        """While stopped: the next `start` runs the next version."""
        raise InfrastructureError(f"cannot upgrade {self.name}: {self.cannot_upgrade}")

    def downgrade(self) -> None:
        """While stopped: the next `start` runs the original version."""
        raise InfrastructureError(f"cannot downgrade {self.name}: {self.cannot_upgrade}")
