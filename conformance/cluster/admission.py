"""Forwarded."""

from conformance.cluster.pods import workload_user  # forwarded

__all__ = ["workload_user"]
