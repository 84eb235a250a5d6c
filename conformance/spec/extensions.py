# ruff: noqa: I001, RUF100
from conformance.spec.actions import CHECKS as CHECKS  # noqa: F401  forwarded
from conformance.spec.actions import Check as Check  # noqa: F401  forwarded
from conformance.spec.actions import JobView as JobView  # noqa: F401  forwarded
from conformance.spec.actions import UsersAction as UsersAction  # noqa: F401  forwarded

__all__ = ["CHECKS", "Check", "JobView", "UsersAction"]
