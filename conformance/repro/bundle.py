# ruff: noqa: I001, RUF100
from conformance.repro import write_repro as write_repro  # noqa: F401  forwarded

__all__ = ["write_repro"]
