# ruff: noqa: I001, RUF100
from conformance.spec.case import Outcome as Outcome  # noqa: F401  forwarded

__all__ = ["Outcome"]
