"""Forwarded."""

from conformance.cluster.disruption import (
    overfill,  # forwarded
    tell_exit,  # forwarded
)

__all__ = ["overfill", "tell_exit"]
