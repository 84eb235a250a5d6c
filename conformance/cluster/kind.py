"""A kind cluster, created or reused. The user's own kubeconfig is neither read nor written."""

import json
import os
import re
import secrets
import shlex
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml
from filelock import FileLock

from conformance.bundled import FIXTURES
from conformance.cluster import docker
from conformance.cluster.model import Cluster, Say
from conformance.cluster.namespaces import await_service_account, heartbeat
from conformance.cluster.pods import run_to_end, workload_pod
from conformance.cluster.process import Child, run_command
from conformance.cluster.tools import cache_folder, tool
from conformance.cluster.workspace import Workspace, workspaces
from conformance.errors import InfrastructureError, InputError
from conformance.kube.client import Api
from conformance.kube.rest import resource_path
from conformance.kube.waiting import require
from conformance.options import ClusterOptions
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.training import CHECKPOINTS
from conformance.spec.workload import USER

DELETE_SECONDS = 120
# The Kubernetes of the local cluster and the shipped baselines. kind's own default changes with each of its releases.
NODE_IMAGE = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"
_OLDEST_KIND = (0, 27)  # that can load images into it
_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,47}[a-z0-9])?")  # with `-control-plane`, it must fit a host name


@contextmanager
def kind_cluster(options: ClusterOptions, run_id: str, space: Workspace, logs: Path, say: Say) -> Iterator[Cluster]:
    name = options.name or f"conformance-{secrets.token_hex(4)}"
    if not _NAME.fullmatch(name):
        raise InputError(f"--kind-name must be at most 49 lower-case letters, digits, dots and hyphens, not {name!r}")
    docker.require_docker()
    kind, kubeconfig = kind_command(say), space.path / "kubeconfig"
    if options.keep:  # it must outlive the run's folder
        kubeconfig = cache_folder() / "kept" / f"{name}.kubeconfig"
        kubeconfig.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if can_load(options.workload_image) and not docker.mirror_for(options.workload_image, options.mirrors):
        docker.ensure_image(options.workload_image)
    space.note(kind=name, docker_host=os.environ.get("DOCKER_HOST"))
    try:
        # Of two runs that want one new name, the second must reuse the cluster, not fail to create it and delete it.
        with FileLock(cache_folder() / f"kind-{name}.lock" if options.name else space.path / "kind.lock"):
            reused = bool(docker.node_ids(name))
            if reused:
                ignored = options.node_image or options.mirrors or options.workers
                say(f"Reusing the kind cluster {name}" + (", with its own nodes and mirrors" if ignored else ""))
                export = [*kind, "export", "kubeconfig", f"--name={name}", f"--kubeconfig={kubeconfig}"]
                run_command(export, f"reach the kind cluster {name}")
            else:
                say(f"Creating the kind cluster {name}")
                space.note(delete_kind=True)  # even with --keep, until it is whole
                _create(kind, name, options, kubeconfig, logs, say)
                space.note(delete_kind=not options.keep, kind_nodes=docker.node_ids(name))
        api = Api(kubeconfig, f"kind-{name}", space.path, options.timing)
        cluster = Cluster(
            "kind",
            str(kubeconfig),
            f"kind-{name}",
            api.get("/version")["gitVersion"],
            scripted_node=False,
            owned=not reused,
            host_address=docker.gateway(docker.node_ids(name)[0]),
            kind_name=name,
            run_id=run_id,
            private=space.path,
            mirrors=options.mirrors,
            kept=options.keep,
        )
        loaded = load_image(cluster, options.workload_image)
        _await_ready(api, name)
        if not loaded:  # so that no case waits for the pull
            run_to_end(api, "default", workload_pod(options.workload_image, USER), api.timing.rollout)
        with heartbeat(api, run_id, say, outlived=not cluster.ends_with_run):
            yield cluster
    finally:
        if space.notes.get("delete_kind"):
            say(f"Deleting the kind cluster {name}")
            try:
                delete_cluster(space)
            except InfrastructureError as error:
                say(f"{error}; `conformance cleanup` will try again")
        elif options.keep and kubeconfig.exists():
            program = shlex.quote(kind[-1])
            say(
                f"Kept the kind cluster {name}. Its kubeconfig is {kubeconfig}. "
                f"Run on it again with --kind-name {name}, delete it with `{program} delete cluster --name {name}`"
            )


def node_image(options: ClusterOptions, say: Say) -> str | None:
    """Returns the image for a new cluster's nodes, or None for kind's own default."""
    if options.node_image:
        return options.node_image
    version = run_command([*kind_command(say), "version"], "ask kind for its version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_KIND:
        return NODE_IMAGE
    say(f"Warning: this kind is too old for {NODE_IMAGE.partition('@')[0]}, so the Kubernetes version is its default")
    return None


def _config(workers: int) -> Json:
    config: Json = yaml.safe_load((FIXTURES / "kind.yaml").read_bytes())
    if workers:
        more = yaml.safe_load((FIXTURES / "kind-workers.yaml").read_bytes())
        config["nodes"] += json.loads(json.dumps(more["nodes"] * workers))  # copies, as kind reads no YAML alias
        config["kubeadmConfigPatches"] += more["kubeadmConfigPatches"]
    return config


def _checkpoints_folder() -> Path:
    """Returns the folder that all nodes share. Any pod may write in it, and no other user of this machine."""
    folder = cache_folder() / "checkpoints" / "shared"
    folder.mkdir(parents=True, exist_ok=True)
    folder.parent.chmod(0o700)
    folder.chmod(0o1777)
    return folder


def _create(kind: list[str], name: str, options: ClusterOptions, kubeconfig: Path, logs: Path, say: Say) -> None:
    config, image = kubeconfig.with_name("kind.yaml"), node_image(options, say)
    patches = {"containerdConfigPatches": [docker.CONTAINERD_PATCH]} if options.mirrors else {}
    settings: Json = _config(options.workers) | patches
    for each in settings["nodes"] if options.trains else ():
        each["extraMounts"] = [{"hostPath": str(_checkpoints_folder()), "containerPath": f"/{CHECKPOINTS}"}]
    config.write_text(yaml.safe_dump(settings), encoding="utf-8")
    argv = [*kind, "create", "cluster", f"--name={name}", f"--kubeconfig={kubeconfig}"]
    argv += [f"--config={config}", *([f"--image={image}"] if image else [])]
    child = Child("kind", argv, logs / "kind.log")
    try:
        code = child.wait(docker.TRANSFER_SECONDS)
    finally:
        if child.running:
            child.kill()
            time.sleep(2)  # Docker finishes the container that it was asked for, and the deletion must find it
    if code != 0:
        raise InfrastructureError(f"kind could not create the cluster. The end of {child.log}:\n{child.tail()}")
    for node in docker.node_ids(name):
        docker.configure_mirrors(node, options.mirrors)


def _await_ready(api: Api, name: str) -> None:
    def nodes() -> bool:
        found = api.get("/api/v1/nodes")["items"]
        return {paths.read(node, "status.conditions[type=Ready].status") for node in found} == {"True"}

    def dns() -> object:
        deployment = api.find(resource_path("apps/v1", "deployments", "kube-system", "coredns"))
        return deployment and deployment["status"].get("readyReplicas")

    for what, check in (("node", nodes), ("DNS", dns)):
        require(check, api.timing.rollout, f"the {what} of the kind cluster {name} was not ready")
    await_service_account(api, "default")


def can_load(image: str) -> bool:
    """Tells whether an image is worth loading. It loses its registry's digest, so no node knows it by that name."""
    return "@" not in image


def load_image(cluster: Cluster, image: str) -> bool:
    """Copies an image from Docker, which first pulls one that it lacks. It returns False if the nodes must pull it."""
    if cluster.kind_name is None:
        raise InputError(f"images can be loaded only into kind, and this cluster is {cluster.kind}")
    if not can_load(image) or (docker.mirror_for(image, cluster.mirrors) and not docker.has_image(image)):
        return False
    docker.ensure_image(image)
    load_into(cluster.kind_name, image)
    return True


def load_into(name: str, image: str) -> None:
    def load(form: str, source: str | Path) -> None:
        argv = [*kind_command(), "load", form, f"--name={name}", "--", source]
        run_command(argv, f"load {image} into the kind cluster {name}", docker.TRANSFER_SECONDS)

    try:
        load("docker-image", image)
    except InfrastructureError as error:
        # Docker's containerd store lists every platform of a pulled image but holds one, and kind asks for all.
        if "content digest" not in str(error):
            raise
        with tempfile.TemporaryDirectory() as folder:
            docker.save_own_platform(image, archive := Path(folder, "image.tar"))
            load("image-archive", archive)


def kind_command(say: Say = lambda _: None) -> list[str]:
    """Returns the command that runs kind. We find its nodes by asking Docker, so it must not choose Podman."""
    return ["env", "KIND_EXPERIMENTAL_PROVIDER=docker", str(tool("kind", say))]


def delete_cluster(space: Workspace) -> bool:
    """Deletes the cluster that a run created. It returns False if that is gone, or another has taken its name."""
    notes = space.notes
    name = notes["kind"]
    if any(other != space and other.live and other.notes.get("kind") == name for other in workspaces()):
        raise InfrastructureError(f"another run is using the kind cluster {name}")
    env = {key: value for key, value in (os.environ | {"DOCKER_HOST": notes["docker_host"]}).items() if value}
    nodes = docker.node_ids(name, env)
    ours = bool(nodes) and nodes == notes.get("kind_nodes", nodes)
    if ours:
        argv = [*kind_command(), "delete", "cluster", f"--name={name}", f"--kubeconfig={space.path / 'unused'}"]
        run_command(argv, f"delete the kind cluster {name}", DELETE_SECONDS, env)
    space.note(delete_kind=False)
    return ours
