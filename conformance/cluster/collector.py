"""Forwarded."""

from conformance.cluster.readiness import is_custom  # forwarded

__all__ = ["is_custom"]
