# ruff: noqa: I001, RUF100
from conformance.spec.paths import substitute as substitute  # noqa: F401  forwarded

__all__ = ["substitute"]
