"""Forwarded."""

from conformance.cluster.model import (
    Cluster,  # forwarded
    ClusterKind,  # forwarded
    ClusterOptions,  # forwarded
)

__all__ = ["Cluster", "ClusterKind", "ClusterOptions"]
