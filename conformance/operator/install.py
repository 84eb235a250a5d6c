"""An operator that the run installs from manifests and an image, and the changes that we make to those manifests."""

import copy
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from string import Template

from conformance.cluster.docker import repository
from conformance.cluster.kind import load_image
from conformance.cluster.model import Say
from conformance.cluster.pods import run_to_end
from conformance.errors import InfrastructureError, InputError
from conformance.operator.component import listed_in
from conformance.operator.deployment import DeploymentOperator
from conformance.operator.fetching import Fetcher, is_remote, kustomize, releases_url
from conformance.operator.model import Launch, Operator
from conformance.operator.pods import await_rollout, container_of
from conformance.operator.selection import Build, Selection
from conformance.operator.source import CRD, WEBHOOK_KINDS
from conformance.spec import paths
from conformance.spec.model import Json

_ORDER = {"Namespace": 0, CRD: 1, "Job": 3, "Deployment": 3} | dict.fromkeys(WEBHOOK_KINDS, 4)  # the rest are 2
_Origin = tuple[Path | None, str | None]  # a checkout and a release
_FILES_FOLDER = "/conformance-files"
_FILES_VOLUME = "conformance-files"
_PROBE_SECONDS = 20


class Installer:
    """Puts one build or the other in the cluster, with the operator's own Deployment at no replicas."""

    def __init__(self, launch: Launch) -> None:
        assert launch.selection.spec.install
        self._launch, self._selection, self._created = launch, launch.selection, launch.created
        self._install = launch.selection.spec.install
        self._rendered: dict[_Origin, list[Json]] = {}
        self._deployments: dict[tuple[_Origin, str | None], Json] = {}
        self._current: list[Json] = []
        self.args: list[str] = []  # that were added to its container

    def use(self, build: Build) -> Json:
        """Installs a build, and returns its Deployment as it is meant to run."""
        selection = replace(self._selection, release=build.release or self._selection.release)
        source = build.source, selection.release
        if source not in self._rendered:
            self._rendered[source] = render(selection, build.source, self._launch.options.releases, self._launch.say)
        main, others = self._split(self._rendered[source])
        self._created.refuse_existing([main, *others])
        for stale in self._current:
            if stale["kind"] in WEBHOOK_KINDS and stale not in others:
                self._created.remove(self._created.path(stale))
        changed = [each for each in others if each not in self._current]
        if self._current:  # a Job cannot be changed, and has done its work
            changed = [each for each in changed if each["kind"] != "Job"]
        self._created.put([each for each in changed if each["kind"] not in WEBHOOK_KINDS])
        if (source, build.image) not in self._deployments:
            self._deployments[source, build.image] = self._tune(main, build.image)
        main = self._deployments[source, build.image]
        self._created.put([each for each in changed if each["kind"] in WEBHOOK_KINDS])
        self._created.put([{**main, "spec": {**main["spec"], "replicas": 0}}])
        self._current = others
        return main

    def await_others(self) -> None:
        """Waits for each other Deployment twice: one with no probe looks ready at first, and may then crash."""
        for each in self._current * 2:
            if each["kind"] == "Deployment":
                await_rollout(self._created.api, self._created.path(each))

    def _split(self, manifests: list[Json]) -> tuple[Json, list[Json]]:
        main = main_deployment(self._selection, manifests)
        # A namespace that is already there is used as it is.
        others = [each for each in manifests if each is not main and not self._is_shared_namespace(each)]
        return main, sorted(others, key=lambda each: _ORDER.get(each["kind"], 2))

    def _is_shared_namespace(self, manifest: Json) -> bool:
        found = manifest["kind"] == "Namespace" and self._created.find(manifest)
        return bool(found and "deletionTimestamp" not in found["metadata"])

    def _tune(self, deployment: Json, image: str | None) -> Json:
        container, on_kind = self._selection.spec.container, self._launch.cluster.kind == "kind"
        if image and on_kind:
            self._launch.say(f"Making {image} available in kind")
            load_image(self._launch.cluster, image)
        self.args = args = list(self._install.args)
        if self._install.optional_args:
            pod = _help_pod(_tuned(deployment, container, image, [], on_kind), container)
            api = self._created.api
            text = run_to_end(api, deployment["metadata"]["namespace"], pod, api.timing.rollout)
            args += listed_in(text, self._install.optional_args)
        deployment = _tuned(deployment, container, image, [self._fill(arg) for arg in args], on_kind)
        if files := {name: self._fill(text) for name, text in self._install.files.items()}:
            self._created.put([_mount_files(deployment, container, files)])
        return deployment

    def _fill(self, text: str) -> str:
        return Template(text).substitute(workloadImage=self._launch.options.workload_image, dir=_FILES_FOLDER)


class InstalledByRun(DeploymentOperator):
    is_ours = True

    def __init__(self, launch: Launch) -> None:
        self._installer = Installer(launch)
        super().__init__(launch, self._installer.use(launch.selection.build))
        self._stopped, self.settings = True, self._installer.args

    def start(self) -> None:
        self.restore()
        self._installer.await_others()
        super().start()

    def _use(self, build: Build) -> None:
        self._installer.use(build)


@contextmanager
def install_manifests(launch: Launch) -> Iterator[Operator]:
    launch.say(f"Installing {launch.selection.spec.name}")
    with ExitStack() as stack:
        if not launch.cluster.ends_with_run:
            stack.callback(launch.created.remove_all, launch.say)
        operator = InstalledByRun(launch)
        stack.callback(operator.stop_watching)
        operator.start()
        yield operator


def render(selection: Selection, source: Path | None, releases: str | None, say: Say) -> list[Json]:
    """Returns the manifests of a checkout, or else of the release, with the images that their makers publish."""
    install, release = selection.spec.install, selection.release or ""
    assert install
    versions = {"version": release, "bareVersion": release.removeprefix("v")}
    with tempfile.TemporaryDirectory() as scratch:
        fetcher = Fetcher(Path(scratch), releases and releases_url(releases), say)
        if source:
            manifests = kustomize(source / install.manifests, fetcher)
        else:
            manifests = _published(Template(install.release or "").substitute(versions), release, fetcher)
    _move_images(manifests, install.moved_images)
    ease_probes(manifests)
    deployment = main_deployment(selection, manifests)
    spare_own_pods(manifests, deployment["metadata"]["namespace"])
    main = container_of(deployment, selection.spec.container)
    if release and install.image:
        main["image"] = Template(install.image).substitute(versions)
    return manifests


def ease_probes(manifests: list[Json]) -> None:
    """Gives probes more than their one second, which on a busy node kills a healthy program and counts as a crash."""
    for container in containers_in(manifests):
        for probe in filter(None, map(container.get, ("startupProbe", "livenessProbe", "readinessProbe"))):
            probe["timeoutSeconds"] = max(probe.get("timeoutSeconds", 0), _PROBE_SECONDS)


def spare_own_pods(manifests: list[Json], namespace: str) -> None:
    """Exempts a namespace from its own webhooks on pods, which could never admit the pod of their server."""
    configurations = [each for each in manifests if each["kind"] in WEBHOOK_KINDS]
    for webhook in (webhook for each in configurations for webhook in each.get("webhooks") or []):
        on_pods = any("pods" in rule.get("resources", []) for rule in webhook.get("rules") or [])
        if on_pods and paths.read(webhook, "clientConfig.service.namespace") == namespace:
            others = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [namespace]}
            rules = paths.read(webhook, "namespaceSelector.matchExpressions") or []
            paths.write(webhook, "namespaceSelector.matchExpressions", [*rules, others])


def _published(url: str, release: str, fetcher: Fetcher) -> list[Json]:
    try:
        return kustomize(fetcher.fetch(url) if is_remote(url) else Path(url), fetcher)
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


def _tuned(deployment: Json, container_name: str | None, image: str | None, args: Sequence[str], loaded: bool) -> Json:
    """Returns a copy of the Deployment with our image and arguments. `loaded` says that the nodes have the image."""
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


def _mount_files(deployment: Json, container_name: str | None, files: dict[str, str]) -> Json:
    """Changes the Deployment, and returns the ConfigMap that it then needs."""
    metadata, pod = deployment["metadata"], deployment["spec"]["template"]["spec"]
    container, name = container_of(deployment, container_name), f"{metadata['name']}-{_FILES_VOLUME}"
    mount = {"name": _FILES_VOLUME, "mountPath": _FILES_FOLDER, "readOnly": True}
    container["volumeMounts"] = [*(container.get("volumeMounts") or []), mount]
    pod["volumes"] = [*(pod.get("volumes") or []), {"name": _FILES_VOLUME, "configMap": {"name": name}}]
    place = {"name": name, "namespace": metadata["namespace"]}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": place, "data": files}


def _help_pod(deployment: Json, container_name: str | None) -> Json:
    """Returns a pod that runs the operator with `--help`, and with no credentials in case it starts work instead."""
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


def containers_in(manifests: list[Json]) -> Iterator[Json]:
    for manifest in manifests:
        if manifest["kind"] in ("Deployment", "StatefulSet", "DaemonSet", "Job"):
            pod = manifest["spec"]["template"]["spec"]
            yield from (*(pod.get("initContainers") or []), *pod["containers"])


def _move_images(manifests: list[Json], moved: Mapping[str, str]) -> None:
    """Changes repositories, and keeps tags and digests."""
    for container in containers_in(manifests):
        if (old := repository(container.get("image", ""))) in moved:
            container["image"] = moved[old] + container["image"].removeprefix(old)
