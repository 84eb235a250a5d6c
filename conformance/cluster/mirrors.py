"""Registry mirrors, through which the nodes of a kind cluster pull images under their usual names."""

import re
from collections.abc import Sequence

from conformance.cluster import docker
from conformance.errors import InputError

EVERY_REGISTRY = "_default"  # containerd's name for it
_FOLDER = "/etc/containerd/certs.d"
CONTAINERD_PATCH = f'[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "{_FOLDER}"\n'
_MIRROR = re.compile(r"(?:(\w[\w.:-]*)=)?(https?://([\w.-]+|\[[0-9a-f:]+\])(?::\d+)?(?:/[\w./-]*)?)")


def parse_mirrors(values: Sequence[str]) -> dict[str, str]:
    """URLs by registry, from `[REGISTRY=]URL`."""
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


def registry_and_path(image: str) -> tuple[str, str]:
    """`busybox:1` is `library/busybox:1` of `docker.io`."""
    host, slash, rest = image.partition("/")
    if not (slash and (host == "localhost" or set(host) & set(".:"))):
        host, rest = "docker.io", image
    return host, f"library/{rest}" if host == "docker.io" and "/" not in rest else rest


def mirror_for(image: str, mirrors: dict[str, str]) -> str | None:
    return mirrors.get(registry_and_path(image)[0], mirrors.get(EVERY_REGISTRY))


def api_root(mirror: str) -> str:
    """A mirror that keeps images under a project has that after `/v2`."""
    return mirror if "/v2/" in f"{mirror}/" else f"{mirror}/v2"


def configure(node: str, mirrors: dict[str, str]) -> None:
    """containerd reads these files at every pull."""
    for registry, url in mirrors.items():
        text = f'[host."{api_root(url)}"]\ncapabilities = ["pull", "resolve"]\noverride_path = true\n'
        write = ["sh", "-c", 'mkdir -p "$0" && printf %s "$1" > "$0/hosts.toml"', f"{_FOLDER}/{registry}", text]
        docker.command(["docker", "exec", node, *write], "give kind's node its registry mirror")
