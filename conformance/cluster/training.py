"""Getting a cluster ready for real training: an image that can run the program, and storage for its checkpoints."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from conformance.cluster import docker, kind
from conformance.cluster.model import Cluster, Say
from conformance.cluster.namespaces import ensure_home
from conformance.cluster.nodes import NODES
from conformance.cluster.pods import run_to_end, workload_pod
from conformance.cluster.process import run_command
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.options import ClusterOptions
from conformance.spec.dialect import Dialect
from conformance.spec.training import CHECKPOINTS, Provision

_CURE = "name another with --training-image"
_USABLE = "usable"
# For each workload: the test of an image, and what it takes to pass.
_NEEDS = {
    "torch": ("python3 -c 'import torch.distributed.run'", "python3 with PyTorch"),
    "mpi": (
        "command -v mpirun && command -v ssh && test -x /usr/sbin/sshd && python3 -c 'import mpi4py'",
        "Open MPI, OpenSSH's client and server, and python3 with mpi4py",
    ),
}


def check_ahead(options: ClusterOptions, dialects: Collection[Dialect], say: Say) -> None:
    """Finds what is missing before any time is spent on a cluster."""
    if not _workloads(dialects):
        names = ", ".join(each.name for each in dialects)
        raise InputError(f"real training needs a dialect with the key `training`, and {names} has none")
    if options.kind == "existing" and not options.storage_class:
        raise InputError("checkpoints must outlive a pod; name a class for ReadWriteMany claims with --storage-class")
    if options.kind == "kind":
        docker.require_docker("or name a cluster with real nodes by --context")
    if _is_in_docker(options):
        say(f"Checking the training image {options.training_image}")
        try:
            docker.ensure_image(options.training_image)
            argv = ["docker", "run", "--rm", "--network=none", "--entrypoint=sh", "--", options.training_image, "-c"]
            output = run_command([*argv, _probe(dialects)], f"run {options.training_image}", options.timing.start)
        except InfrastructureError as error:
            raise InfrastructureError(f"{error}; {_CURE}") from error
        _require_usable(output, options, dialects)


@contextmanager
def provide(
    api: Api, cluster: Cluster, options: ClusterOptions, dialects: Collection[Dialect], user: int | None
) -> Iterator[Provision]:
    nodes = docker.node_ids(cluster.kind_name) if cluster.kind_name and not options.storage_class else []
    _require_storage(api, nodes, options.storage_class)
    if _is_in_docker(options):
        kind.load_image(cluster, options.training_image)
    else:
        pod = workload_pod(options.training_image, user)
        pod["spec"]["containers"][0]["command"] = ["sh", "-c", _probe(dialects)]
        _require_usable(run_to_end(api, ensure_home(api, cluster.run_id), pod, api.timing.rollout), options, dialects)
    try:
        yield Provision(options.training_image, options.storage_class)
    finally:
        for node in nodes[:1]:  # the files belong to the pods' user, so only a node can remove them
            with suppress(InfrastructureError):
                remove = f"rm -rf /{CHECKPOINTS}/conformance-{cluster.run_id}-*"
                run_command(["docker", "exec", node, "sh", "-c", remove], "remove the checkpoints")


def cpus(api: Api, cluster: Cluster) -> int:
    """Counts the CPUs of the nodes. Those of kind share one machine, and a run may lack the right to list others."""
    with suppress(ApiError):
        amounts = [each["status"]["allocatable"]["cpu"] for each in api.get(NODES)["items"]]
        cores = [float(each[:-1]) / 1000 if each.endswith("m") else float(each) for each in amounts]
        return max(1, int(max(cores) if cluster.kind_name else sum(cores)))
    return 2


def _workloads(dialects: Collection[Dialect]) -> list[str]:
    return sorted({each.training.workload for each in dialects if each.training})


def _is_in_docker(options: ClusterOptions) -> bool:
    """Tells whether the image is loaded from this machine, and not pulled by the nodes."""
    image = options.training_image
    is_mirrored = options.kind == "kind" and docker.mirror_for(image, options.mirrors) and not docker.has_image(image)
    return options.kind == "kind" and kind.can_load(image) and not is_mirrored


def _probe(dialects: Collection[Dialect]) -> str:
    return "".join(f"{_NEEDS[name][0]} && echo {_USABLE}-{name}; " for name in _workloads(dialects)) + "true"


def _require_usable(output: str, options: ClusterOptions, dialects: Collection[Dialect]) -> None:
    for name in _workloads(dialects):
        if f"{_USABLE}-{name}" not in output.split():
            raise InputError(f"the {name} workload needs {_NEEDS[name][1]}, unlike {options.training_image}; {_CURE}")


def _require_storage(api: Api, nodes: list[str], storage_class: str | None) -> None:
    if storage_class:
        with suppress(ApiError):  # a run may lack the right to look
            if not api.find(resource_path("storage.k8s.io/v1", "storageclasses", name=storage_class)):
                raise InputError(f"--storage-class: the cluster has no class {storage_class}")
    for node in nodes:
        try:
            run_command(["docker", "exec", node, "test", "-d", f"/{CHECKPOINTS}"], "find the folder for checkpoints")
        except InfrastructureError as error:
            cure = "let --suite training create the cluster, or give --storage-class"
            raise InputError(f"the nodes of this kind cluster share no folder for checkpoints; {cure}") from error
