"""The way in: a cluster of any of the three kinds, for the length of a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from conformance.cluster.collector import await_garbage_collection
from conformance.cluster.existing import existing_cluster
from conformance.cluster.handle import Cluster, ClusterOptions
from conformance.cluster.kept import kept_cluster
from conformance.cluster.kind import kind_cluster, load_image
from conformance.cluster.local import health, local_cluster, restart_api_server
from conformance.cluster.tools import Say
from conformance.cluster.workspace import workspace

__all__ = ["await_garbage_collection", "health", "load_image", "provide", "restart_api_server"]


@contextmanager
def provide(options: ClusterOptions, run_id: str, logs: Path, say: Say) -> Iterator[Cluster]:
    with workspace(run_id) as space:
        if options.kind == "local" and options.keep:
            source = kept_cluster(options, run_id, space.path, say)
        elif options.kind == "local":
            source = local_cluster(options, run_id, space.path, logs, say)
        elif options.kind == "kind":
            source = kind_cluster(options, run_id, space, logs, say)
        else:
            source = existing_cluster(options, run_id, space.path, say)
        with source as cluster:
            yield replace(cluster, timing=options.timing)
