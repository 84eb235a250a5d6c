"""What can be tried on one API: its dialect, its entry in explore.yaml, and how the operator is run."""

from dataclasses import dataclass
from functools import cache

from conformance import bundled
from conformance.spec.dialect import Dialect, Settings
from conformance.spec.job import RoleName
from conformance.spec.model import Model, load


class Option(Model):
    fields: Settings
    roles: list[RoleName] = []
    """The roles that the job must have."""
    excludes: list[str] = []
    retries: bool = False
    """A failed pod restarts the job, and does not end it."""
    ends_early: bool = False
    """One replica's success may end the job."""
    tolerates_failure: bool = False
    """A failed worker may be left as it is."""


class Hints(Model):
    batch_job: list[RoleName] = []
    """The roles whose pods a batch Job makes, after its back-off."""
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


@cache
def shipped_hints() -> dict[str, Hints]:
    return load(_HintsFile, bundled.FIXTURES / "explore.yaml").dialects


def profile_of(dialect: Dialect, faults: bool = True, kills: bool = True) -> Profile:
    # With no entry, allow for the slowest: any role may be behind a batch Job.
    unknown = Hints(batchJob=list(dialect.roles) if dialect.owners else [])
    return Profile(dialect, shipped_hints().get(dialect.name, unknown), faults, kills)
