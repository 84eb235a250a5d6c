# ruff: noqa: I001, RUF100
from conformance.spec.actions import Fault as Fault  # noqa: F401  forwarded
from conformance.spec.actions import Write as Write  # noqa: F401  forwarded

__all__ = ["Fault", "Write"]
