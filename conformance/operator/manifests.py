"""An operator's install manifests, and our changes to its Deployment."""

import copy
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from string import Template

from conformance.cluster.docker import command
from conformance.cluster.tools import Say, tool
from conformance.errors import InfrastructureError
from conformance.operator.pods import container_of
from conformance.operator.source import parse_manifests, read_file
from conformance.spec.model import Json
from conformance.spec.operator import Install

FILES_FOLDER = "/conformance-files"
_FILES_VOLUME = "conformance-files"
_FETCH_SECONDS = 300


def render(install: Install, source: Path | None, release: str | None, say: Say) -> list[Json]:
    if source is not None:
        path = source / install.manifests
        return read_file(path) if path.is_file() else _kustomize(str(path), say)
    url = Template(install.release or "").substitute(version=release)
    say(f"Fetching {url}")
    try:
        if not url.endswith((".yaml", ".yml")):
            return _kustomize(url, say)
        with urllib.request.urlopen(url, timeout=_FETCH_SECONDS) as reply:
            return parse_manifests(reply.read(), url)
    except (OSError, ValueError, HTTPException, InfrastructureError) as error:
        raise InfrastructureError(
            f"cannot fetch release {release} from {url}; check the version and the network, "
            f"or give a checkout with --source: {error}"
        ) from error


def _kustomize(target: str, say: Say) -> list[Json]:
    text = command([tool("kubectl", say), "kustomize", "--", target], f"kustomize {target}", _FETCH_SECONDS)
    return parse_manifests(text.encode(), target)


def tuned(deployment: Json, container_name: str | None, image: str | None, args: Sequence[str], loaded: bool) -> Json:
    """`loaded` says that the image is already on the nodes."""
    deployment = copy.deepcopy(deployment)
    container = container_of(deployment, container_name)
    container["args"] = [*(container.get("args") or []), *args]  # of two equal flags, the later wins
    if image:
        container["image"] = image
        container["imagePullPolicy"] = "IfNotPresent" if loaded else "Always"  # a pull request's tag moves
    # Some releases allow themselves 30 MiB, which many jobs at once would turn into a crash.
    (container.get("resources") or {}).pop("limits", None)
    if probe := container.get("readinessProbe"):
        probe.update(initialDelaySeconds=0, periodSeconds=1, failureThreshold=30)
    return deployment


def mount_files(deployment: Json, container_name: str | None, files: dict[str, str]) -> Json:
    """Changes the Deployment, and returns the ConfigMap that it then needs."""
    metadata, pod = deployment["metadata"], deployment["spec"]["template"]["spec"]
    container, name = container_of(deployment, container_name), f"{metadata['name']}-{_FILES_VOLUME}"
    mount = {"name": _FILES_VOLUME, "mountPath": FILES_FOLDER, "readOnly": True}
    container["volumeMounts"] = [*(container.get("volumeMounts") or []), mount]
    pod["volumes"] = [*(pod.get("volumes") or []), {"name": _FILES_VOLUME, "configMap": {"name": name}}]
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": metadata["namespace"]},
        "data": files,
    }


def help_pod(deployment: Json, container_name: str | None) -> Json:
    """Runs the operator's container with `--help`, and with no credentials in case it starts work instead."""
    container, template = container_of(deployment, container_name), deployment["spec"]["template"]["spec"]
    kept = ("name", "image", "imagePullPolicy", "command", "securityContext")
    shared = ("imagePullSecrets", "securityContext", "nodeSelector", "tolerations")
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"generateName": "conformance-help-"},
        "spec": {
            **{key: template[key] for key in shared if key in template},
            "containers": [{**{key: container[key] for key in kept if key in container}, "args": ["--help"]}],
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
        },
    }
