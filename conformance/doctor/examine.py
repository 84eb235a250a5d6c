"""The checks in order: the flags, this machine, the operator's files, the images, and a cluster that is there."""

import os
import subprocess
import urllib.error
import urllib.request
from functools import partial
from http.client import HTTPException

from rich.console import Console

from conformance.cluster import docker, kind, tools
from conformance.cluster.docker import api_root, image_tag, mirror_for, registry_and_path, repository
from conformance.cluster.process import run_command
from conformance.doctor.checkup import CannotTellError, Checkup
from conformance.doctor.cluster import check_cluster
from conformance.doctor.dialect import check_on_paper, check_on_the_operator
from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.operator.component import ask
from conformance.operator.install import containers_in, main_deployment, render
from conformance.operator.pods import container_of
from conformance.operator.selection import Selection, select
from conformance.operator.source import shipped_rbac
from conformance.options import OperatorOptions, Options
from conformance.report.text import count
from conformance.spec.model import Json
from conformance.spec.operator import Process
from conformance.suite.selection import Suite, prepare
from conformance.suite.session import own_dialects

_ANSWER_SECONDS = 10
_MANIFEST_TYPES = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
)


def examine(settings: Options, console: Console) -> ExitCode:
    checkup = Checkup(console)
    _Examination(checkup, settings).run()
    return checkup.conclude()


class _Examination:
    _suite: Suite
    _selection: Selection

    def __init__(self, checkup: Checkup, settings: Options) -> None:
        self._checkup, self._settings, self._options = checkup, settings, settings.cluster
        self._manifests: list[Json] = []
        self._cluster_is_there = settings.cluster.kind == "existing"

    def run(self) -> None:
        check, options = self._checkup.check, self._options
        if not check("Flags and files", self._flags):
            return
        check("Results", self._out)
        if options.kind == "local":
            check("Control plane", self._control_plane)
        has_docker = options.kind == "kind" and check("Docker", _docker, "install Docker and start it")
        has_kind = has_docker and check("kind", self._kind)
        if self._selection.way == "binary":
            for process in self._selection.spec.processes:
                check(process.name, partial(self._process, process))
        for name, neighbour in self._settings.operator.neighbours.items():
            check(name, partial(self._neighbour, neighbour))
        if self._selection.way == "manifests":
            check("Manifests", self._render)
        if has_kind:
            self._check_images()
        check_on_paper(self._checkup, self._settings, self._selection, self._manifests)
        if self._cluster_is_there:
            check_cluster(self._checkup, self._settings, self._selection, self._suite.candidates, self._manifests)
        if (files := own_dialects(self._settings)) and self._checkup.is_clear:
            if options.kind == "local" or self._selection.way == "installed":
                check_on_the_operator(self._checkup, self._settings, files)
            else:
                self._checkup.note("The dialect was not played, as that would install the operator.")

    def _flags(self) -> str:
        self._suite = prepare(self._settings)  # which makes a run's own checks of the operator's flags
        self._selection = select(self._settings.operator, self._options.kind, may_be_installed=True)
        baseline = f"the baseline {self._settings.baseline}" if self._settings.baseline else "no baseline"
        return f"{count(len(self._suite.selected), 'case')}, with {baseline}"

    def _out(self) -> str:
        out = self._settings.out.absolute()
        nearest = next(each for each in (out, *out.parents) if os.path.exists(each))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{nearest} is not a folder that you can write to; choose another --out")
        return f"can be written to {self._settings.out}"

    def _control_plane(self) -> str:
        options = self._options
        return f"in {tools.control_plane(options.kubernetes_version, options.control_plane, self._checkup.note)}"

    def _kind(self) -> str:
        version = run_command([*kind.kind_command(self._checkup.note), "version"], "run kind")
        self._cluster_is_there = bool(self._options.name and docker.node_ids(self._options.name))
        select(self._settings.operator, "kind", may_be_installed=self._cluster_is_there)
        return version + (f"; the cluster {self._options.name} would be reused" if self._cluster_is_there else "")

    def _process(self, process: Process) -> str:
        build = self._selection.build
        if process.webhooks and not process.webhooks.optional and (problem := process.unreachable_webhooks):
            raise InputError(problem)
        ask(build.commands[process.name], "--help")
        if not self._settings.operator.user_rights and shipped_rbac(process, build.sources.get(process.name)):
            return "starts, and would have the rights of the roles in its checkout"
        return "starts, and would have your rights"

    def _neighbour(self, options: OperatorOptions) -> str:
        selection = select(options, self._options.kind, may_be_installed=self._cluster_is_there)
        if selection.way == "installed":
            raise CannotTellError("it has to be installed already, which the run will check")
        if selection.way == "manifests":
            return count(len(render(selection, selection.build.source, options.releases, self._checkup.note)), "object")
        for command in selection.build.commands.values():
            ask(command, "--help")
        return "starts"

    def _render(self) -> str:
        selection, releases = self._selection, self._settings.operator.releases
        self._manifests = render(selection, selection.build.source, releases, self._checkup.note)
        container = container_of(main_deployment(selection, self._manifests), selection.spec.container)
        container["image"] = selection.build.image or container["image"]
        version, warning = selection.version_of(container["image"])
        if warning:
            raise CannotTellError(warning)
        return f"{count(len(self._manifests), 'object')}, for {selection.spec.name} {version}"

    def _check_images(self) -> None:
        check, options, builds = self._checkup.check, self._options, (self._selection.build, self._selection.next_build)
        if not self._cluster_is_there:
            check("Node image", self._node_image, "give --node-image one that Docker has or can pull")
        named = [options.workload_image, *(build.image for build in builds if build and build.image)]
        loaded = set(filter(kind.can_load, named))
        for image in dict.fromkeys([*named, *(each["image"] for each in containers_in(self._manifests))]):
            remedy = "check its name, or give a --registry-mirror that has it"
            remedy += ", or build or load it in Docker" if image in loaded else ""
            check("Image", partial(find_image, image, options.mirrors, from_docker=image in loaded), remedy)

    def _node_image(self) -> str:
        if (image := kind.node_image(self._options, lambda _: None)) is None:
            raise CannotTellError("this kind is too old for the usual one, so its own default decides; upgrade kind")
        return find_image(image, {}, from_docker=True)


def find_image(image: str, mirrors: dict[str, str], from_docker: bool) -> str:
    """Says where a run would get an image, without pulling it. With `from_docker`, Docker's own copy counts."""
    if from_docker and docker.has_image(image):
        return f"{image} is in Docker"
    if (mirror := mirror_for(image, mirrors)) and _mirror_has(mirror, image):
        return f"{image} is on {mirror}"
    purpose = f"find {image} " + (f"on {mirror} or " if mirror else "") + "in its registry"
    try:
        run_command(["docker", "manifest", "inspect", "--", image], purpose, _ANSWER_SECONDS)
    except InfrastructureError as error:
        if isinstance(error.__cause__, subprocess.TimeoutExpired):  # Docker asks about each platform in turn
            raise CannotTellError(f"the registry of {image} did not answer in {_ANSWER_SECONDS:g} s") from error
        raise
    return f"{image} is in its registry"


def _mirror_has(mirror: str, image: str) -> bool:
    reference = image.partition("@")[2] or image_tag(image) or "latest"
    url = f"{api_root(mirror)}/{registry_and_path(repository(image))[1]}/manifests/{reference}"
    request = urllib.request.Request(url, headers={"Accept": ", ".join(_MANIFEST_TYPES)}, method="HEAD")
    try:
        with urllib.request.urlopen(request, timeout=_ANSWER_SECONDS):
            return True
    except (OSError, ValueError, HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return False
        # A node may reach what this machine cannot, and fetches a token where one is asked for.
        raise CannotTellError(f"cannot tell from this machine whether {mirror} has {image}: {error}") from error


def _docker() -> str:
    return f"{docker.require_docker()} is running"
