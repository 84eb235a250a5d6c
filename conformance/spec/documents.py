# ruff: noqa: I001, RUF100
from conformance.spec.groups import Documents as Documents  # noqa: F401  forwarded

__all__ = ["Documents"]
