"""An operator's install manifests, and our changes to its Deployment."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path
from string import Template

from conformance.cluster.tools import Say
from conformance.errors import InfrastructureError, InputError
from conformance.operator import kustomize
from conformance.operator.fetching import Fetcher, is_remote, releases_url
from conformance.operator.images import containers_in, move_images
from conformance.operator.pods import container_of
from conformance.operator.selection import Selection
from conformance.operator.source import WEBHOOK_KINDS
from conformance.spec import paths
from conformance.spec.model import Json

FILES_FOLDER = "/conformance-files"
_FILES_VOLUME = "conformance-files"
_PROBE_SECONDS = 20


def render(selection: Selection, source: Path | None, releases: str | None, say: Say) -> list[Json]:
    """The manifests of a checkout, or else of the release, with the images that their makers publish."""
    install, release = selection.spec.install, selection.release or ""
    assert install
    versions = {"version": release, "bareVersion": release.removeprefix("v")}
    with tempfile.TemporaryDirectory() as scratch:
        fetcher = Fetcher(Path(scratch), releases and releases_url(releases), say)
        if source:
            manifests = kustomize.build(source / install.manifests, fetcher)
        else:
            manifests = _published(Template(install.release or "").substitute(versions), release, fetcher)
    move_images(manifests, install.moved_images)
    ease_probes(manifests)
    deployment = main_deployment(selection, manifests)
    spare_own_pods(manifests, deployment["metadata"]["namespace"])
    main = container_of(deployment, selection.spec.container)
    if release and install.image:
        main["image"] = Template(install.image).substitute(versions)
    return manifests


def ease_probes(manifests: list[Json]) -> None:
    """A probe gets one second by default. On a busy node that kills a healthy program, which then counts as a crash."""
    for container in containers_in(manifests):
        for probe in filter(None, map(container.get, ("startupProbe", "livenessProbe", "readinessProbe"))):
            probe["timeoutSeconds"] = max(probe.get("timeoutSeconds", 0), _PROBE_SECONDS)


def spare_own_pods(manifests: list[Json], namespace: str) -> None:
    """The Deployment starts after its webhooks, and one that has to admit its own server's pod would never answer."""
    for webhook in (
        webhook for each in manifests if each["kind"] in WEBHOOK_KINDS for webhook in each.get("webhooks") or []
    ):
        on_pods = any("pods" in rule.get("resources", []) for rule in webhook.get("rules") or [])
        if on_pods and paths.read(webhook, "clientConfig.service.namespace") == namespace:
            others = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [namespace]}
            rules = paths.read(webhook, "namespaceSelector.matchExpressions") or []
            paths.write(webhook, "namespaceSelector.matchExpressions", [*rules, others])


def _published(url: str, release: str, fetcher: Fetcher) -> list[Json]:
    try:
        return kustomize.build(fetcher.fetch(url) if is_remote(url) else Path(url), fetcher)
    except InfrastructureError as error:
        raise InfrastructureError(
            f"cannot get release {release} from {url}; check the version and the network, "
            f"or give a copy with --releases or a checkout with --source: {error}"
        ) from error


def main_deployment(selection: Selection, manifests: list[Json]) -> Json:
    name = selection.spec.deployment
    for each in manifests:
        if (each["kind"], each["metadata"]["name"]) == ("Deployment", name):
            each["metadata"].setdefault("namespace", "default")
            return each
    raise InputError(f"the manifests of {selection.spec.name} have no Deployment named {name}")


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
