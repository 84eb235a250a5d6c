"""The few things that we ask of Docker, the parts of an image's name, and the mirrors from which kind's nodes pull."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from conformance.cluster.process import run_command
from conformance.errors import InfrastructureError, InputError

TRANSFER_SECONDS = 1200
_COMMIT = re.compile(r"(.*\W)?[0-9a-f]{7,40}")
EVERY_REGISTRY = "_default"  # containerd's name for it
_MIRRORS_FOLDER = "/etc/containerd/certs.d"
CONTAINERD_PATCH = f'[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "{_MIRRORS_FOLDER}"\n'
_MIRROR = re.compile(r"(?:(\w[\w.:-]*)=)?(https?://([\w.-]+|\[[0-9a-f:]+\])(?::\d+)?(?:/[\w./-]*)?)")


def require_docker(advice: str = "--cluster local needs no Docker") -> str:
    """Returns Docker's version."""
    if not shutil.which("docker"):
        raise InfrastructureError(f"kind needs Docker, and there is no `docker` on PATH; {advice}")
    try:
        return run_command(["docker", "version", "--format={{.Server.Version}}"], "reach Docker, which kind needs")
    except InfrastructureError as error:
        raise InfrastructureError(f"{error} ({advice})") from error


def has_image(image: str) -> bool:
    try:
        return bool(run_command(["docker", "image", "inspect", "--", image], f"find {image}"))
    except InfrastructureError:
        return False


def ensure_image(image: str) -> None:
    if not has_image(image):
        run_command(["docker", "pull", "--", image], f"pull the image {image}, which Docker lacks", TRANSFER_SECONDS)


def save_own_platform(image: str, archive: Path) -> None:
    platform = run_command(
        ["docker", "version", "--format={{.Server.Os}}/{{.Server.Arch}}"], "ask Docker for its platform"
    )
    argv = ["docker", "image", "save", f"--platform={platform}", f"--output={archive}", "--", image]
    run_command(argv, f"save {image}", TRANSFER_SECONDS)


def node_ids(kind_name: str, env: Mapping[str, str] | None = None) -> list[str]:
    """Returns the containers of a kind cluster, or none if there is no such cluster."""
    argv = ["docker", "ps", "--all", "--quiet", f"--filter=label=io.x-k8s.kind.cluster={kind_name}"]
    return sorted(run_command(argv, "list Docker's containers", env=env).split())


def gateway(container: str) -> str | None:
    """Returns this machine's address on the container's network, if it has one: Docker may be remote, or in a VM."""
    argv = ["docker", "inspect", "--format={{json .NetworkSettings.Networks}}", container]
    mine = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries}
    networks = json.loads(run_command(argv, "inspect kind's network"))
    return next((network["Gateway"] for network in networks.values() if network["Gateway"] in mine), None)


def parse_mirrors(values: Sequence[str]) -> dict[str, str]:
    """Returns URLs by registry, from values like `[REGISTRY=]URL`."""
    mirrors: dict[str, str] = {}
    for value in values:
        if not (match := _MIRROR.fullmatch(value)):
            raise InputError(f"--registry-mirror {value}: write URL or REGISTRY=URL, such as https://mirror.example")
        if match[3] in ("localhost", "[::1]") or match[3].startswith("127."):
            raise InputError(
                f"--registry-mirror {value}: to a node, {match[3]} is the node itself; "
                "give an address that containers can reach, such as the gateway of Docker's network"
            )
        if (registry := match[1] or EVERY_REGISTRY) in mirrors:
            raise InputError(f"--registry-mirror is given twice for {match[1] or 'every registry'}")
        mirrors[registry] = match[2].rstrip("/")
    return mirrors


def image_tag(image: str) -> str | None:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2] or None


def repository(image: str) -> str:
    return image.partition("@")[0].removesuffix(f":{image_tag(image)}")


def digest_of(image_id: str) -> str:
    """Returns the digest in a container status's `imageID`, whose prefix varies with the runtime."""
    return "".join(re.findall(r"sha256:[0-9a-f]{64}$", image_id))


def names_version(image: str, version: str) -> bool:
    return (image_tag(image) or "").removeprefix("v") == version.removeprefix("v")


def is_pinned(image: str) -> bool:
    """Tells whether an image is named by a digest or a commit, which cannot move but names no version."""
    return "@" in image or bool(_COMMIT.fullmatch(image_tag(image) or ""))


def registry_and_path(image: str) -> tuple[str, str]:
    """Splits an image's name: `busybox:1` is `library/busybox:1` of `docker.io`."""
    host, slash, rest = image.partition("/")
    if not (slash and (host == "localhost" or set(host) & set(".:"))):
        host, rest = "docker.io", image
    return host, f"library/{rest}" if host == "docker.io" and "/" not in rest else rest


def mirror_for(image: str, mirrors: dict[str, str]) -> str | None:
    return mirrors.get(registry_and_path(image)[0], mirrors.get(EVERY_REGISTRY))


def api_root(mirror: str) -> str:
    """Returns the URL of a mirror's API. One that keeps images under a project has that after `/v2`."""
    return mirror if "/v2/" in f"{mirror}/" else f"{mirror}/v2"


def configure_mirrors(node: str, mirrors: dict[str, str]) -> None:
    """Writes the files that a node's containerd reads at every pull."""
    for registry, url in mirrors.items():
        text = f'[host."{api_root(url)}"]\ncapabilities = ["pull", "resolve"]\noverride_path = true\n'
        write = ["sh", "-c", 'mkdir -p "$0" && printf %s "$1" > "$0/hosts.toml"', f"{_MIRRORS_FOLDER}/{registry}", text]
        run_command(["docker", "exec", node, *write], "give kind's node its registry mirror")
