"""Forwarded."""

from conformance.operator.model import Neighbours  # forwarded
from conformance.operator.selection import with_neighbours  # forwarded

__all__ = ["Neighbours", "with_neighbours"]
