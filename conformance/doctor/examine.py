"""The checks in order: the flags, this machine, the operator's files, the images, and a cluster that is there."""

import os
from functools import partial

from rich.console import Console

from conformance.cluster import docker, kind, tools
from conformance.doctor.checkup import CannotTellError, Checkup
from conformance.doctor.cluster import check_cluster
from conformance.doctor.images import find_image
from conformance.errors import ExitCode, InputError
from conformance.operator import provide as operators
from conformance.operator.handle import OperatorOptions
from conformance.operator.images import containers_in
from conformance.operator.manifests import main_deployment, render
from conformance.operator.pods import container_of
from conformance.operator.program import ask
from conformance.operator.rights import shipped_rbac
from conformance.operator.selection import Selection, select
from conformance.report.text import count
from conformance.spec.model import Json
from conformance.spec.operator import Process
from conformance.suite.selection import Suite, prepare
from conformance.suite.settings import Settings


def examine(settings: Settings, console: Console) -> ExitCode:
    checkup = Checkup(console)
    _Examination(checkup, settings).run()
    return checkup.conclude()


class _Examination:
    _suite: Suite
    _selection: Selection

    def __init__(self, checkup: Checkup, settings: Settings) -> None:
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
        if self._cluster_is_there:
            check_cluster(self._checkup, self._settings, self._selection, self._suite.candidates, self._manifests)

    def _flags(self) -> str:
        self._suite = prepare(self._settings)
        self._selection = operators.check(self._settings.operator, self._options)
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
        version = docker.command([*kind.kind_command(self._checkup.note), "version"], "run kind")
        self._cluster_is_there = bool(self._options.name and docker.node_ids(self._options.name))
        select(self._settings.operator, "kind", may_be_installed=self._cluster_is_there)
        return version + (f"; the cluster {self._options.name} would be reused" if self._cluster_is_there else "")

    def _process(self, process: Process) -> str:
        build = self._selection.build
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
        selection = self._selection
        self._manifests = render(
            selection, selection.build.source, self._settings.operator.releases, self._checkup.note
        )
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


def _docker() -> str:
    return f"{docker.require_docker()} is running"
