"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import platform
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import platformdirs
import rattler
from filelock import FileLock
from rattler.exceptions import SolverError

from conformance.cluster.model import Say
from conformance.errors import InfrastructureError, InputError
from conformance.spec.workload import DOMAIN

CHANNEL = "conda-forge"
DEFAULT_KUBERNETES = "1.34"
ETCD_VERSION = "3.4.16"  # the one that the tests and the shipped baselines run on
CONTROL_PLANE = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
_PACKAGES = {"kind": "kubernetes-kind", "kubectl": f"kubernetes-client {DEFAULT_KUBERNETES}.*"}
_CONTROL_PLANE_MACHINE = "Linux x86_64"
_DOWNLOAD_SECONDS = 900


class NoSuchPackageError(InfrastructureError):
    """The channel answered, and does not have the package."""


def cache_folder() -> Path:
    return platformdirs.user_cache_path(DOMAIN)


def tool(name: Literal["kind", "kubectl"], say: Say = lambda _: None) -> Path:
    """Returns the program on PATH, or else the one in the cache."""
    try:
        return Path(shutil.which(name) or _installed(name, [_PACKAGES[name]], say) / name)
    except NoSuchPackageError as error:
        raise NoSuchPackageError(f"{CHANNEL} has no {name} for {_machine()}; install it, and put it on PATH") from error


def control_plane(version: str | None, folder: Path | None, say: Say) -> Path:
    """Returns a folder that holds the programs of `CONTROL_PLANE`."""
    if folder is not None:
        if version is not None:
            raise InputError("--kubernetes-version cannot be used with --control-plane, whose programs decide it")
        if missing := [name for name in CONTROL_PLANE if not shutil.which(name, path=folder)]:
            raise InputError(f"--control-plane: {folder} has no executable {', '.join(missing)}")
        return folder.resolve()
    version = (version or DEFAULT_KUBERNETES).removeprefix("v")
    if not re.fullmatch(r"1\.[0-9]+(\.[0-9]+)?", version):
        raise InputError(f"--kubernetes-version must look like 1.34 or 1.34.3, not {version!r}")
    if _machine() != _CONTROL_PLANE_MACHINE:
        raise InputError(
            f"the local cluster is packaged only for {_CONTROL_PLANE_MACHINE}, and this is {_machine()}; "
            "with Docker, run `conformance run --cluster kind` (`make conformance CLUSTER=kind`), "
            f"or give --control-plane a folder with your own {', '.join(CONTROL_PLANE)}"
        )
    try:
        # The folder is named for both, since what is in the cache is never looked at again.
        specs = [f"kubernetes-server {version}.*", f"etcd =={ETCD_VERSION}"]
        return _installed(f"kubernetes-{version}-etcd-{ETCD_VERSION}", specs, say)
    except NoSuchPackageError as error:
        raise InputError(
            f"{CHANNEL} has no Kubernetes {version} for this machine; "
            "choose another --kubernetes-version, or give --control-plane a folder of your own"
        ) from error


def _machine() -> str:
    return f"{platform.system()} {platform.machine()}"


def _installed(name: str, specs: Sequence[str], say: Say) -> Path:
    """Returns the folder of the programs. It appears by a rename, so it is whole or absent."""
    cache = cache_folder()
    prefix = cache / "programs" / name
    if prefix.is_dir():
        return prefix / "bin"
    say(f"Installing {name} from {CHANNEL} into {prefix} (only this once)")
    partial = cache / "partial"
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "install.lock"):
            if not prefix.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                try:
                    asyncio.run(_download(name, specs, partial / "prefix", partial / "downloads"))
                    (partial / "prefix").rename(prefix)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise InfrastructureError(f"cannot install {name} into {cache}: {error}") from error
    return prefix / "bin"


async def _download(name: str, specs: Sequence[str], prefix: Path, downloads: Path) -> None:
    client = rattler.Client.default_client(timeout=_DOWNLOAD_SECONDS)
    shown = sys.stderr.isatty()
    try:
        gateway = rattler.Gateway(cache_dir=downloads / "index", client=client, show_progress=shown)
        records = await rattler.solve([CHANNEL], specs, gateway, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, cache_dir=downloads / "packages", client=client, show_progress=shown)
    except SolverError as error:
        raise NoSuchPackageError(f"{CHANNEL} has no {name} for this machine: {error}") from error
    except Exception as error:  # rattler's errors share no base class
        raise InfrastructureError(
            f"downloading {name} from {CHANNEL} failed, and nothing was kept; "
            f"check the network and the free space in {cache_folder()}, then try again: {error}"
        ) from error
