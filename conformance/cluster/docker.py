"""The few things that we ask of Docker."""

import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from conformance.errors import InfrastructureError

ANSWER_SECONDS = 30
TRANSFER_SECONDS = 1200


def command(
    argv: Sequence[str | Path], purpose: str, seconds: float = ANSWER_SECONDS, env: Mapping[str, str] | None = None
) -> str:
    """Runs a program to its end and returns its output. Ctrl-C does not reach it, so a deletion is not cut short."""
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
            env=env,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InfrastructureError(f"cannot {purpose}: {error}") from error
    if done.returncode:
        raise InfrastructureError(f"cannot {purpose}: {(done.stderr or done.stdout).strip()}")
    return done.stdout.strip()


def require_docker() -> str:
    """Its version."""
    advice = "--cluster local needs no Docker"
    if not shutil.which("docker"):
        raise InfrastructureError(f"kind needs Docker, and there is no `docker` on PATH; {advice}")
    try:
        return command(["docker", "version", "--format={{.Server.Version}}"], "reach Docker, which kind needs")
    except InfrastructureError as error:
        raise InfrastructureError(f"{error} ({advice})") from error


def has_image(image: str) -> bool:
    try:
        return bool(command(["docker", "image", "inspect", "--", image], f"find {image}"))
    except InfrastructureError:
        return False


def ensure_image(image: str) -> None:
    if not has_image(image):
        command(["docker", "pull", "--", image], f"pull the image {image}, which Docker lacks", TRANSFER_SECONDS)


def save_own_platform(image: str, archive: Path) -> None:
    platform = command(["docker", "version", "--format={{.Server.Os}}/{{.Server.Arch}}"], "ask Docker for its platform")
    argv = ["docker", "image", "save", f"--platform={platform}", f"--output={archive}", "--", image]
    command(argv, f"save {image}", TRANSFER_SECONDS)


def node_ids(kind_name: str, env: Mapping[str, str] | None = None) -> list[str]:
    """The containers of a kind cluster; none if there is no such cluster."""
    argv = ["docker", "ps", "--all", "--quiet", f"--filter=label=io.x-k8s.kind.cluster={kind_name}"]
    return sorted(command(argv, "list Docker's containers", env=env).split())


def gateway(container: str) -> str | None:
    """This machine's address on the container's network, if it has one: Docker may be remote, or in a VM."""
    argv = ["docker", "inspect", "--format={{json .NetworkSettings.Networks}}", container]
    mine = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries}
    networks = json.loads(command(argv, "inspect kind's network"))
    return next((network["Gateway"] for network in networks.values() if network["Gateway"] in mine), None)
