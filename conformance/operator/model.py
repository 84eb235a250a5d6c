"""What the rest of the harness knows of the operator under test and of its neighbours."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.cluster.model import Cluster, Say
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import LEASE_TIME, MERGE_PATCH
from conformance.kube.waiting import until
from conformance.operator.created import Created
from conformance.operator.ledger import Ledger
from conformance.operator.panics import PanicLog
from conformance.operator.selection import Build, Selection
from conformance.options import OperatorOptions
from conformance.spec.dialect import Settings
from conformance.spec.model import Json
from conformance.spec.operator import names_of, presets, shipped_neighbours
from conformance.spec.plan import Plan
from conformance.spec.workload import DOMAIN

if TYPE_CHECKING:
    from conformance.operator.proxy import FaultProxy

_HELD_SECONDS = 180  # longer than a case, and yet an operator gets it back by itself after a killed run


@dataclass(frozen=True)
class Launch:
    """Everything with which one operator or neighbour is started, whichever way it comes."""

    selection: Selection
    options: OperatorOptions
    cluster: Cluster
    created: Created
    logs: Path
    say: Say

    @property
    def log(self) -> Path:
        return self.logs / self.options.log_name

    @property
    def cannot_stop(self) -> str | None:
        if self.options.debugger:
            return "it runs in your debugger"
        if self.cluster.owned or self.options.allow_disruption:
            return None
        return "this run did not create the cluster, so stopping its operator needs --allow-disruption"


class Operator:
    """An operator that can be neither watched nor controlled. Those that can be are subclasses."""

    watched = False  # whether `death` can have anything to tell
    is_ours = False  # the run started it, with the settings in its file
    death_lag = 0.0  # the seconds that it may take to hear of a death

    def __init__(self, selection: Selection, version: str, cannot_stop: str | None) -> None:
        self._selection, self.spec, self.name = selection, selection.spec, selection.spec.name
        self.version, self.next_version = version, selection.next_version(version)
        build, main = selection.build, self.spec.processes[:1]
        self.checkout = next((build.sources[each.name] for each in main if each.name in build.sources), build.source)
        self.cannot_stop = self.cannot_upgrade = cannot_stop  # the reason, or None if it can
        if not (cannot_stop or selection.next_build):
            self.cannot_upgrade = "no next version was given with --upgrade-to"
        self.proxy: FaultProxy | None = None
        self.ledger: Ledger | None = None
        self.settings: list[str] = []  # the flags and variables that the run gave it, as its file has them
        self.panics = PanicLog(lambda: None, "")
        self.image = self.digest = ""  # of what runs in the cluster
        self.rights = ""  # whose rights a binary has
        self.cautions: list[str] = []  # ways in which what runs may not be what the user meant to test

    @property
    def tuning(self) -> list[str]:
        """These are the settings that make it quicker than it is shipped."""
        return [each for each in dict.fromkeys(self.settings) if self.spec.built_in or each in self.spec.tuning]

    def processes(self) -> list[int | None]:
        """Returns the ids of its processes on this machine, that of the one under test first."""
        return []

    def denials(self) -> list[str]:
        """Returns what RBAC has refused it so far, each like `delete jobs (batch)`."""
        return []

    def warnings(self) -> list[str]:
        denied = ", ".join(self.denials())
        return self.cautions + ([f"The roles of {self.name} did not let it {denied}"] if denied else [])

    def owns_webhook(self, name: str) -> bool | None:
        """Tells whether the webhook of this name is the operator's, or returns None if that is unknown."""
        return False if self.spec.built_in else None

    def death(self) -> str | None:
        """Says how it died unasked, with the telling part of its log. This is cheap enough to poll."""
        return None

    def stop(self, kill: bool) -> None:
        """Returns once it is down, and its webhooks with it."""
        raise InfrastructureError(f"cannot stop {self.name}: {self.cannot_stop}")

    def start(self) -> None:
        """Starts it after `stop` or a death, and returns once it is up and its webhooks answer."""
        raise InfrastructureError(f"cannot start {self.name}: {self.cannot_stop}")

    def cannot_take_lease(self) -> str | None:
        return self.cannot_stop or (None if self.leases() else "the operator runs without leader election")

    def leases(self) -> list[str]:
        """Returns the paths of the Leases by which it leads."""
        return []

    def take_lease(self) -> None:
        """Takes its Leases, and returns once it has had the time to notice. It may exit; `start` mends all."""
        raise InfrastructureError(f"cannot take the Lease of {self.name}: {self.cannot_take_lease()}")

    def upgrade(self) -> None:
        """Makes the next `start` of a stopped operator run the next version."""
        if self._selection.next_build is None:
            raise InfrastructureError(f"cannot upgrade {self.name}: {self.cannot_upgrade}")
        self._use(self._selection.next_build)

    def downgrade(self) -> None:
        """Makes the next `start` of a stopped operator run the original version."""
        self._use(self._selection.build)

    def _use(self, build: Build) -> None:
        raise InfrastructureError(f"cannot change the version of {self.name}: {self.cannot_upgrade}")


def take_leases(api: Api, paths: Iterable[str], has_exited: Callable[[], object]) -> None:
    """Takes Leases as another replica would, and waits until the leader exits or its lead would have run out."""
    now, longest = datetime.now(UTC).strftime(LEASE_TIME), 0
    for path in paths:
        longest = max(longest, api.get(path)["spec"]["leaseDurationSeconds"])
        held = round(_HELD_SECONDS * api.timing.scale)
        spec = {"holderIdentity": DOMAIN, "leaseDurationSeconds": held, "acquireTime": now, "renewTime": now}
        api.raw("PATCH", path, {"spec": spec}, content_type=MERGE_PATCH)
    until(has_exited, longest * api.timing.scale)


@dataclass(frozen=True)
class Neighbours:
    """The operator under test, and the neighbours that run beside it."""

    operator: Operator
    running: Sequence[Operator] = ()

    def lacks(self, plan: Plan) -> tuple[str, bool] | None:
        """Says why the plan cannot run, and whether a flag would change that."""
        dialect = plan.dialect.name
        for name in plan.case.with_:
            if name in self.operator.spec.provides or any(each.spec.serves(dialect) for each in self._providers(name)):
                continue
            specs = {each.name: each for each in (*shipped_neighbours(), *(each.spec for each in self.running))}
            known = [each for each in specs.values() if name in names_of(each)]
            if not known and name in presets():
                return f"it needs --operator {name}", True
            able = [each.name for each in known if each.serves(dialect)] if known else [name]
            if not able:
                return f"{' or '.join(each.name for each in known)} does not support {dialect}", False
            if installed := [each.name for each in self.running if each.name in able]:
                return f"it needs {installed[0]} to be started by the run, with the settings for '{name}'", True
            return "it needs " + " or ".join(f"--with {each}" for each in able), True
        return None

    @property
    def fake_nodes(self) -> Json:
        """This is what puts a pod on a neighbour's fake nodes, if one has any."""
        return next(filter(None, (each.spec.fake_nodes for each in self.running)), {})

    def fields(self, plan: Plan) -> Settings:
        """Returns the fields with which a job of this operator opts in to the neighbours that the case needs."""
        terms = (self.operator.spec.with_.get(each.name) for each in self.needed_by(plan))
        return {path: value for each in terms if each for path, value in each.fields.get(plan.dialect.name, {}).items()}

    def is_the_operators(self, webhook: str) -> bool | None:
        """Tells whether a webhook is the operator's. That is unknown if a neighbour has one of the same name."""
        owns = self.operator.owns_webhook(webhook)
        return None if owns and any(each.owns_webhook(webhook) for each in self.running) else owns

    def needed_by(self, plan: Plan) -> list[Operator]:
        return [each for name in plan.case.with_ for each in self._providers(name)]

    def _providers(self, name: str) -> list[Operator]:
        return [each for each in self.running if name in names_of(each.spec, each.is_ours)][:1]
