"""Forwarded."""

from conformance.cluster.disruption import EXIT  # forwarded

__all__ = ["EXIT"]
