"""A cluster that is already there, used only when its context is named."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import urllib3

from conformance.cluster.handle import Cluster, ClusterOptions
from conformance.cluster.heartbeat import heartbeat
from conformance.cluster.tools import Say
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.kubeconfig import read_kubeconfig
from conformance.kube.rest import ApiError

IN_CLUSTER = "in-cluster"
ANSWER_SECONDS = 8


@contextmanager
def existing_cluster(options: ClusterOptions, run_id: str, private: Path, say: Say) -> Iterator[Cluster]:
    api, cluster = reach(options, run_id, private)
    with heartbeat(api, run_id, say, outlived=True):
        yield replace(cluster, kept=options.keep)
    if options.keep:
        say(f"Kept the namespaces of failed jobs, until `conformance cleanup --context {options.context}`")


def reach(options: ClusterOptions, run_id: str = "", private: Path | None = None) -> tuple[Api, Cluster]:
    """Only reads."""
    if not options.context:
        raise InputError("name the cluster with --context; the current context is never used unless it is named")
    inside = options.context == IN_CLUSTER and options.kubeconfig is None
    kubeconfig, context = (None, None) if inside else (_kubeconfig(options), options.context)
    api = Api(kubeconfig, context, private, options.timing)
    try:
        version = json.loads(api.open("GET", "/version", read_seconds=ANSWER_SECONDS).data)["gitVersion"]
    except (ApiError, urllib3.exceptions.HTTPError, ValueError, KeyError, TypeError) as error:
        cause = error if isinstance(error, ApiError) else f"it does not answer as Kubernetes does ({error})"
        raise InfrastructureError(
            f"cannot reach the cluster of context {options.context} at {api.host}: {cause}"
        ) from error
    return api, Cluster(
        "existing", kubeconfig, context, version, scripted_node=False, owned=False, run_id=run_id, private=private
    )


def _kubeconfig(options: ClusterOptions) -> str:
    listed = (os.environ.get("KUBECONFIG") or "~/.kube/config").split(os.pathsep)
    files = [Path(entry).expanduser().absolute() for entry in ([options.kubeconfig] if options.kubeconfig else listed)]
    if not (present := [str(file) for file in files if file.is_file() and file.stat().st_size]):
        raise InputError(f"there is no kubeconfig at {', '.join(map(str, files))}")
    kubeconfig = os.pathsep.join(present)
    names = [str(entry.value["name"]) for entry in read_kubeconfig(kubeconfig).value["contexts"]]
    if options.context not in names:
        raise InputError(f"{kubeconfig} has no context {options.context!r}; it has {', '.join(names) or 'none'}")
    return kubeconfig
