"""Turning the flags into one way of getting the operator and each of its neighbours, or into a refusal."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Literal

from conformance import bundled
from conformance.cluster.docker import image_tag, is_pinned, names_version
from conformance.errors import InputError
from conformance.operator.source import checkout_version, files_in
from conformance.options import ClusterKind, OperatorOptions
from conformance.spec.model import suggestion
from conformance.spec.operator import OperatorSpec, Process, is_path, load_operator, neighbour_file, operator_file

ITSELF = "self"  # as `--upgrade-to`: the build under test stands in for the next version

Way = Literal["built-in", "installed", "manifests", "binary"]


@dataclass(frozen=True)
class Build:
    """One version of the operator. The keys of `commands` and `sources` are names of processes."""

    commands: dict[str, list[str]] = field(default_factory=dict)
    sources: dict[str, Path] = field(default_factory=dict)
    source: Path | None = None  # of the manifests
    image: str | None = None
    release: str | None = None  # of a next version

    @property
    def checkout(self) -> Path | None:
        return self.source or next(iter(self.sources.values()), None)


@dataclass(frozen=True)
class Selection:
    spec: OperatorSpec
    way: Way
    release: str | None = None  # from NAME@VERSION
    build: Build = field(default_factory=Build)
    next_build: Build | None = None
    variables: dict[str, str] = field(default_factory=dict)

    def version(self) -> str:
        """Returns the version as far as the flags and the checkout tell it."""
        source = self.build.checkout
        return self.release or (source and checkout_version(source)) or "unknown"

    def next_version(self, own: str) -> str:
        """Returns the next version's name, given the first one's. It is empty if there is no next version."""
        if (build := self.next_build) is None:
            return ""
        if build.release or build == self.build:
            return build.release or own
        if build.image:
            return image_tag(build.image) or "unknown"
        source, first = build.checkout, self.build.checkout
        return (source and source != first and checkout_version(source)) or "unknown"

    def version_of(self, image: str) -> tuple[str, str | None]:
        """Returns the version to report when this image runs, and a warning if another may have been meant."""
        tag, chosen = image_tag(image), self.build.image
        # A release may pin its own image by a commit.
        published = self.way == "manifests" and not (chosen or self.build.source) and is_pinned(image)
        if self.release and (published or names_version(image, self.release)):
            version, warning = self.release, None
        elif self.release:
            version, warning = tag or "unknown", f"{self.release} was asked for, but the image that runs is {image}"
        else:
            version, warning = tag or (self.version() if chosen else "unknown"), None
        if self.build.source and not (chosen or self.release):
            warning = f"With no --image, the checkout's code is not under test: its manifests run {image}"
        return version, warning


def select(options: OperatorOptions, cluster: ClusterKind, may_be_installed: bool) -> Selection:
    given, own = _given(options), f"{options.neighbour}=" if options.neighbour else ""
    if options.operator is None:
        if given:
            raise InputError(f"{given[0]} needs --operator, to say which operator it is for")
        dialects = sorted(path.stem for path in bundled.DIALECTS.glob("*.yaml"))
        return Selection(OperatorSpec(name="installed", dialects=dialects), "installed")
    name, release = name_and_release(options.operator)
    spec = load_operator(name).beside(options.neighbours)
    spec = spec.as_shipped() if options.settings == "shipped" else spec
    if spec.built_in:
        if given or release:
            extra = given[0] if given else "@VERSION (see --kubernetes-version and --node-image)"
            raise InputError(f"{spec.name} is built into the control plane, so it takes no {extra}")
        return Selection(spec, "built-in")
    if options.binaries and options.image:
        raise InputError("--binary and --image are two ways to run the operator; give only one")
    if options.upgrade_sources and not options.upgrade_to:
        raise InputError("--upgrade-source needs --upgrade-to, the next version's binary or image")
    has_command = options.debugger or bool(spec.processes and spec.processes[0].command)
    runs_here = bool(options.binaries) or (has_command and not options.image)
    if options.debugger and (options.image or options.upgrade_to):
        raise InputError("--debugger runs one build on this machine, so it takes neither --image nor --upgrade-to")
    if options.upgrade_version and not options.upgrade_to and runs_here:
        raise InputError("--upgrade-version only names the next version's binary; give that with --upgrade-to")
    if options.defects and not (runs_here and spec.processes and spec.processes[0].defects):
        raise InputError(f"--defect: {spec.name} has no defects to switch on")
    if options.user_rights and not runs_here:
        raise InputError("--user-rights needs --binary; an operator in the cluster always has its service account's")
    if runs_here:
        here = str(operator_file(name).resolve().parent)
        variables = {"python": sys.executable, "fixtures": str(bundled.FIXTURES), "here": here}
        return Selection(spec, "binary", release, *_binary_builds(spec, options, variables), variables)
    if cluster == "local":
        raise InputError(
            f"the local cluster cannot run images, so {spec.name} needs --binary {own}FILE and --source {own}DIR; "
            "or use --cluster kind"
        )
    if options.sources or options.image or (release and cluster == "kind"):
        return Selection(spec, "manifests", release, *_image_builds(spec, options, release))
    if not may_be_installed:
        raise InputError(f"a new kind cluster has no {spec.name}; give {spec.name}@VERSION or --source {own}DIR")
    if given:
        raise InputError(f"{given[0]} would change an operator that this run did not install; add --source or --binary")
    return Selection(spec, "installed", release)


def with_neighbours(options: OperatorOptions, wanted: Sequence[str]) -> OperatorOptions:
    """Adds the neighbours of `--with`. Each takes the `--source` and `--binary` values that name it or a part of it."""
    neighbours: dict[str, OperatorOptions] = {}
    for text in wanted:
        name, release = name_and_release(text, "--with")
        spec = load_operator(path := str(neighbour_file(name)))
        if spec.name in neighbours:
            raise InputError(f"--with names {spec.name} twice")
        if spec.name == (options.operator or "").partition("@")[0]:
            raise InputError(f"--with {text}: that is the operator under test; leave it out")
        prefixes = (f"{spec.name}=", *(f"{each.name}=" for each in spec.processes))
        sources, binaries = (
            [each for each in values if each.startswith(prefixes)] for values in (options.sources, options.binaries)
        )
        neighbours[spec.name] = OperatorOptions(
            operator=f"{path}@{release}" if release else path,
            sources=tuple(each.removeprefix(prefixes[0]) for each in sources),
            binaries=tuple(each.removeprefix(prefixes[0]) for each in binaries),
            workload_image=options.workload_image,
            user_rights=options.user_rights and bool(binaries),
            releases=options.releases if (release or sources) and not binaries else None,
            neighbour=spec.name,
        )
        options = replace(
            options,
            sources=tuple(each for each in options.sources if each not in sources),
            binaries=tuple(each for each in options.binaries if each not in binaries),
        )
    return replace(options, neighbours=neighbours)


def next_as_first(options: OperatorOptions, cluster: ClusterKind) -> OperatorOptions:
    """Returns the options that run the next version from the start."""
    selection = select(options, cluster, may_be_installed=False)
    if (build := selection.next_build) is None or options.operator is None:
        raise InputError(f"{selection.spec.name} cannot be upgraded here")
    name, release = name_and_release(options.operator)
    alone = replace(options, upgrade_to=(), upgrade_sources=(), upgrade_version=None)
    if selection.way != "binary":
        release = build.release or (None if build.source else release)
        sources = (str(build.source),) if build.source else ()
        return replace(alone, operator=f"{name}@{release}" if release else name, sources=sources, image=build.image)
    named = {
        process: path
        for flag, values in (("--binary", options.binaries), ("--upgrade-to", options.upgrade_to))
        for process, path in _by_process(selection.spec, flag, [each for each in values if each != ITSELF]).items()
    }
    return replace(
        alone,
        operator=f"{name}@{selection.next_version(selection.version())}",
        binaries=tuple(f"{process}={path}" for process, path in named.items()),
        sources=tuple(f"{process}={path}" for process, path in build.sources.items()),
    )


def _given(options: OperatorOptions) -> list[str]:
    flags = {
        "--source": options.sources,
        "--binary": options.binaries,
        "--image": options.image,
        "--defect": options.defects,
        "--upgrade-to": options.upgrade_to,
        "--upgrade-source": options.upgrade_sources,
        "--upgrade-version": options.upgrade_version,
        "--debugger": options.debugger,
        "--user-rights": options.user_rights,
        "--releases": options.releases and not any(each.releases for each in options.neighbours.values()),
    }
    return [flag for flag, value in flags.items() if value]


def name_and_release(text: str, flag: str = "--operator") -> tuple[str, str | None]:
    name, at, release = text.rpartition("@")
    if not at or (is_path(text) and Path(text).exists()):
        return text, None
    if not re.fullmatch(r"\w[\w.+-]*", release):
        raise InputError(f"{flag} {text}: '{release}' is not a version; write it like {name}@v1.2.3")
    return name, release


def _binary_builds(
    spec: OperatorSpec, options: OperatorOptions, variables: dict[str, str]
) -> tuple[Build, Build | None]:
    if not spec.processes:
        raise InputError(f"--binary: the operator file of {spec.name} has no 'processes', so it cannot be run that way")
    commands = {
        each.name: [Template(part).safe_substitute(variables) for part in each.command] for each in spec.processes
    }
    commands |= _binaries(spec, "--binary", options.binaries)
    needed = list(commands)[options.debugger :]
    if missing := [f"--binary {name}=FILE" for name in needed if not commands[name]]:
        raise InputError(f"{spec.name} runs as {len(commands)} processes; add {' and '.join(missing)}")
    build = Build(commands, _sources(spec, "--source", options.sources, {}, bool(options.neighbour)))
    if not options.upgrade_to:
        return build, None
    return build, Build(
        commands | _binaries(spec, "--upgrade-to", [each for each in options.upgrade_to if each != ITSELF]),
        _sources(spec, "--upgrade-source", options.upgrade_sources, build.sources),
        release=options.upgrade_version,
    )


def _binaries(spec: OperatorSpec, flag: str, values: Sequence[str]) -> dict[str, list[str]]:
    paths = _by_process(spec, flag, values)
    for path in paths.values():
        if not path.is_file():
            raise InputError(f"{flag}: {path} is not a file")
        if not os.access(path, os.X_OK):
            raise InputError(f"{flag}: {path} is not executable; chmod +x it")
    return {name: [str(path)] for name, path in paths.items()}


def _sources(
    spec: OperatorSpec, flag: str, values: Sequence[str], earlier: dict[str, Path], is_neighbour: bool = False
) -> dict[str, Path]:
    """Returns each process's checkout. One with no source of its own reads the first one's."""
    named = {name: _folder(flag, path) for name, path in _by_process(spec, flag, values).items()}
    main = spec.processes[0].name
    own = {name: path for name, path in earlier.items() if path != earlier.get(main)} | named
    shared = named.get(main) or earlier.get(main)
    sources = {}
    for process in spec.processes:
        if source := own.get(process.name, shared):
            sources[process.name] = source
        advice = f"{flag} DIR" if process.name == main and not is_neighbour else f"{flag} {process.name}=DIR"
        for pattern in _required_files(process):
            if source is None:
                raise InputError(f"{process.name} reads {pattern} from its checkout; name that with {advice}")
            if not files_in(source, [pattern]):
                raise InputError(f"{source} has no {pattern}; give {advice}, the top of a checkout of {process.name}")
    return sources


def _required_files(process: Process) -> list[str]:
    return process.crds + (process.webhooks.files if process.webhooks and not process.webhooks.optional else [])


def _by_process(spec: OperatorSpec, flag: str, values: Sequence[str]) -> dict[str, Path]:
    names = [process.name for process in spec.processes]
    paths: dict[str, Path] = {}
    for value in values:
        name, equals, path = value.partition("=")
        if not equals or "/" in name or (name not in names and os.path.exists(value)):
            name, path = names[0], value
        if name not in names:
            raise InputError(f"{flag}: {spec.name} has no component '{name}'; {suggestion(name, names)}")
        if name in paths:
            raise InputError(f"{flag} is given twice for {name}; name each one, as in {flag} COMPONENT=PATH")
        paths[name] = _absolute(path)
    return paths


def _image_builds(spec: OperatorSpec, options: OperatorOptions, release: str | None) -> tuple[Build, Build | None]:
    if spec.install is None:
        raise InputError(f"the operator file of {spec.name} has no 'install', so it cannot be run from an image")
    if not options.sources and not (release and spec.install.release):
        either = f"{spec.name}@VERSION or " if spec.install.release else ""
        raise InputError(f"installing {spec.name} needs its manifests; give {either}--source DIR")
    if max(map(len, (options.sources, options.upgrade_to, options.upgrade_sources))) > 1:
        raise InputError("--source, --upgrade-to and --upgrade-source can be repeated only with --binary")
    source = _checkout("--source", options.sources, spec.install.manifests)
    next_source = _checkout("--upgrade-source", options.upgrade_sources, spec.install.manifests)
    next_image = options.image if ITSELF in options.upgrade_to else next(iter(options.upgrade_to), None)
    has_next = options.upgrade_to or options.upgrade_version
    # With no checkout of its own, the next version has its release's manifests, or else the first one's.
    next_source = next_source or (None if options.upgrade_version and spec.install.release else source)
    next_build = Build(source=next_source, image=next_image, release=options.upgrade_version) if has_next else None
    for image in filter(None, (options.image, *options.upgrade_to)):
        if not re.fullmatch(r"[a-zA-Z0-9][\w./:@-]*", image):
            raise InputError(f"'{image}' is not an image; without --binary, --image and --upgrade-to take one")
    return Build(source=source, image=options.image), next_build


def _checkout(flag: str, values: Sequence[str], manifests: str) -> Path | None:
    if not values:
        return None
    source = _folder(flag, _absolute(values[0]))
    if not (source / manifests).exists():
        raise InputError(f"{flag}: {source} has no {manifests}; give the top of the operator's checkout")
    return source


def _folder(flag: str, path: Path) -> Path:
    if not path.is_dir():
        raise InputError(f"{flag}: {path} is not a folder")
    return path


def _absolute(path: str) -> Path:
    return Path(os.path.expanduser(path)).absolute()  # a shell leaves the ~ of COMPONENT=~/path alone
