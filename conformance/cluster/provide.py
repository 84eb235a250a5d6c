"""Forwarded."""

from conformance.cluster.local import restart as restart_api_server  # forwarded
from conformance.cluster.readiness import await_garbage_collection  # forwarded
from conformance.cluster.start import open_cluster as provide  # forwarded

__all__ = ["await_garbage_collection", "provide", "restart_api_server"]
