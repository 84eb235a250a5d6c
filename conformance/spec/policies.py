"""The policies of a user's job file: where they are, and which of them decide an outcome."""

from collections.abc import Iterable, Iterator
from typing import Any

from conformance.spec import production
from conformance.spec.as_written import Outcome, Timer
from conformance.spec.dialect import Dialect
from conformance.spec.groups import Group
from conformance.spec.plan import Plan


def paths_of(dialect: Dialect, roles: Iterable[Group]) -> list[str]:
    """Every field that decides what becomes of the job."""
    deciding = (path for rules in dialect.decides.values() for rule in rules for path in rule.fields)
    named = [*dialect.policy.values(), *dialect.overridden, *dialect.sized, *dialect.capped, *deciding]
    return list(dict.fromkeys(path for each in roles for path in (each.restart_policy, *each.fill(named))))


def deciding(plan: Plan, outcome: Outcome, roles: Iterable[Group], reason: str) -> dict[str, Any]:
    """The fields behind it, with the file's values. `reason` is what the status of the job and its children says."""
    assert plan.users_job
    rules = plan.dialect.decides.get(outcome.decided_by, []) if outcome.decided_by else []
    fields = next((rule.fields for rule in rules if rule.reason in reason), [])
    found = (
        path
        for each in roles
        for path in (*(f"{each.template}.spec.{key}" for key in outcome.pod_fields), *each.fill(fields))
    )
    return {path: plan.users_job.read(path) for path in found}


def timers(plan: Plan, name: Timer, roles: Iterable[Group]) -> Iterator[tuple[str, int]]:
    """Where the file sets this timer, and to how many seconds."""
    assert plan.users_job
    for group in roles:
        if name == "tolerationSeconds":
            path = f"{name} in {group.template}.spec.tolerations"
            seconds = (production.lost_node_toleration(plan.users_job, group) or {}).get(name)
        else:
            path = group.fill(plan.dialect.policy.get(name, ""))
            seconds = plan.users_job.read(path) if path else None
        if isinstance(seconds, int):
            yield path, seconds
