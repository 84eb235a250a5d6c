# ruff: noqa: I001, RUF100
from conformance.spec.expressions import readings as readings  # noqa: F401  forwarded

__all__ = ["readings"]
