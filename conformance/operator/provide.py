"""Forwarded."""

from conformance.operator.start import check  # forwarded
from conformance.operator.start import open_all as provide_all  # forwarded

__all__ = ["check", "provide_all"]
