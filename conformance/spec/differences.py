# ruff: noqa: I001, RUF100
from conformance.spec.paths import merge_patch as merge_patch  # noqa: F401  forwarded

__all__ = ["merge_patch"]
