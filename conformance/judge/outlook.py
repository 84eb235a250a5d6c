# ruff: noqa: I001, RUF100
from conformance.judge.evaluate import is_a_finding as is_a_finding  # noqa: F401  forwarded
from conformance.judge.evaluate import is_the_operators_fault as is_the_operators_fault  # noqa: F401  forwarded
from conformance.spec.conditions import Condition

__all__ = ["is_a_finding", "is_the_operators_fault", "needs_a_started_pod", "ruled_out"]
ruled_out = Condition.is_ruled_out  # forwarded
needs_a_started_pod = Condition.needs_a_started_pod  # forwarded
