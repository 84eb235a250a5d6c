"""Getting a cluster of any of the three kinds for the length of a run, and reaching one that is already there."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import urllib3
import yaml

from conformance import bundled
from conformance.cluster.kept import kept_cluster
from conformance.cluster.kind import kind_cluster
from conformance.cluster.local import controller_tuning, local_cluster
from conformance.cluster.model import Cluster, Say
from conformance.cluster.namespaces import heartbeat
from conformance.cluster.workspace import workspace
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.kubeconfig import read_kubeconfig
from conformance.kube.rest import ApiError
from conformance.options import ClusterOptions

IN_CLUSTER = "in-cluster"
ANSWER_SECONDS = 8


@contextmanager
def open_cluster(options: ClusterOptions, run_id: str, logs: Path, say: Say) -> Iterator[Cluster]:
    with workspace(run_id) as space:
        if options.kind == "local" and options.keep:
            source = kept_cluster(options, run_id, space.path, say)
        elif options.kind == "local":
            source = local_cluster(options, run_id, space.path, logs, say)
        elif options.kind == "kind":
            source = kind_cluster(options, run_id, space, logs, say)
        else:
            source = _existing_cluster(options, run_id, space.path, say)
        with source as cluster:
            yield replace(cluster, timing=options.timing, tuning=_tuning(options) if cluster.owned else ())


def _tuning(options: ClusterOptions) -> tuple[str, ...]:
    if options.kind == "local":
        return controller_tuning(options)
    [patch, *_] = yaml.safe_load((bundled.FIXTURES / "kind.yaml").read_bytes())["kubeadmConfigPatches"]
    flags = yaml.safe_load(patch)["controllerManager"]["extraArgs"]
    return tuple(f"--{flag}={value}" for flag, value in flags.items() if flag.startswith("kube-api"))


@contextmanager
def _existing_cluster(options: ClusterOptions, run_id: str, private: Path, say: Say) -> Iterator[Cluster]:
    api, cluster = reach(options, run_id, private)
    with heartbeat(api, run_id, say, outlived=True):
        yield replace(cluster, kept=options.keep)
    if options.keep:
        say(f"Kept the namespaces of failed jobs, until `conformance cleanup --context {options.context}`")


def reach(options: ClusterOptions, run_id: str = "", private: Path | None = None) -> tuple[Api, Cluster]:
    """Connects to the cluster of a named context, and changes nothing in it."""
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
