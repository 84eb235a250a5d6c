"""Operator files: which job APIs an operator serves, and how to run or install it. A neighbour has such a file too."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from conformance import bundled
from conformance.errors import InputError
from conformance.spec.dialect import Kind, shipped_names
from conformance.spec.job import Fields
from conformance.spec.model import Json, Model, load, read_document, suggestion

PROCESS_VARIABLES = (
    *("kubeconfig", "namespace", "dir", "workloadImage", "python", "fixtures", "here"),
    *("webhookHost", "webhookPort", "certDir", "sharedPort"),
)


def _knows(*variables: str) -> AfterValidator:
    def check(text: str) -> str:
        if not Template(text).is_valid():
            raise ValueError("a variable is written ${name}, and a plain dollar sign $$")
        for name in Template(text).get_identifiers():
            if name not in variables:
                raise ValueError(f"unknown variable '{name}'; {suggestion(name, variables)}")
        return text

    return AfterValidator(check)


def _identified(manifest: Json) -> Json:
    metadata = manifest.get("metadata")
    if not (manifest.get("apiVersion") and manifest.get("kind") and isinstance(metadata, dict) and "name" in metadata):
        raise ValueError("an object needs apiVersion, kind and metadata.name")
    return manifest


def _relative(path: str) -> str:
    if not path or Path(path).is_absolute():
        raise ValueError(f"'{path}' must be a path relative to --source")
    return path


Name = Annotated[str, Field(pattern=r"^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$")]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
SourcePath = Annotated[str, AfterValidator(_relative)]
ProcessText = Annotated[str, _knows(*PROCESS_VARIABLES)]
InstallText = Annotated[str, _knows("workloadImage", "dir")]
Port = Annotated[int, Field(gt=0, lt=65536)]
Object = Annotated[Json, AfterValidator(_identified)]


class Webhooks(Model):
    """Admission webhooks that the process serves on `${webhookPort}`, with the certificate in `${certDir}`."""

    files: list[SourcePath]
    """Globs in the source that hold the webhook configurations."""
    port: Port | None = None
    """The port on which it always serves them, if it cannot be told `${webhookPort}`."""
    optional: bool = False
    """Some versions have no webhooks, so the globs may match nothing."""
    pod_label: str | None = None
    """Webhooks on pods see only pods that have this label."""
    keep_names: bool = False
    """The process looks its configurations up by name, so they are not renamed."""


class Rbac(Model):
    """The process runs with the rights that these files give its service account."""

    files: list[SourcePath]
    """Globs in the source that hold roles and their bindings. If they hold none, it runs with the user's rights."""
    service_account: str
    """The account's name in those bindings."""


class Defects(Model):
    """Named faults that `--defect` switches on."""

    flag: str
    """Passed before each name."""
    list_flag: str
    """Makes the command print one name per line."""


class Process(Model):
    """One program of the operator, run on this machine."""

    name: Name
    """The COMPONENT of `--binary COMPONENT=PATH` and `--source COMPONENT=PATH`."""
    command: list[ProcessText] = Field([])
    """Runs when no `--binary` is given."""
    args: list[ProcessText] = Field([])
    optional_args: list[ProcessText] = Field([])
    """Each `--flag=value` is passed only if the program's `--help` lists the flag."""
    env: dict[str, ProcessText] = Field({})
    """Besides KUBECONFIG and TMPDIR, which are always set."""
    files: dict[FileName, ProcessText] = Field({})
    """Written to `${dir}` before it starts."""
    crds: list[SourcePath] = Field([])
    """Globs in the source that hold its CustomResourceDefinitions."""
    foreign_kinds: list[Kind] = Field([])
    """Kinds that it creates for other programs. In a cluster of the run's own, one that is missing gets a bare CRD."""
    webhooks: Webhooks | None = None
    rbac: Rbac | None = None
    objects: list[Object] = Field([])
    """Created before it starts; namespaced ones go in `${namespace}`."""
    creates: list[Object] = Field([])
    """Objects that it creates itself. The run starts once each has the fields given here."""
    placeholders: list[str] = Field([])
    """Fixed paths at which it needs some file to exist. A file that is already there is left alone."""
    fixed_ports: list[Port] = Field([])
    """Ports that it always listens on, which must therefore be free."""
    lease: str | None = None
    """Its leader election Lease in `${namespace}`, deleted before each start so that it leads at once."""
    defects: Defects | None = None

    @property
    def unreachable_webhooks(self) -> str | None:
        texts = [*self.command, *self.args, *self.optional_args, *self.env.values(), *self.files.values()]
        if not self.webhooks or self.webhooks.port or any("webhookPort" in each for each in texts):
            return None
        advice = "pass it ${webhookPort}, or give its own port under webhooks, as `port: 9443`"
        return f"nothing tells {self.name} on which port to serve its webhooks; {advice}"


class Install(Model):
    """How to install the operator in a cluster that has a real kubelet."""

    manifests: SourcePath
    """A kustomize folder or a YAML file in the source."""
    release: Annotated[str, _knows("version", "bareVersion")] | None = None
    """A kustomize URL or the URL of a YAML file, for the published `${version}`; `${bareVersion}` has no `v`."""
    image: Annotated[str, _knows("version", "bareVersion")] | None = None
    """The image published for `${version}`, if a release's manifests may name another."""
    moved_images: dict[str, str] = Field({})
    """Repositories that the manifests name, and those in which the same tags are published."""
    args: list[InstallText] = Field([])
    """Added to the operator's container."""
    optional_args: list[InstallText] = Field([])
    """Each `--flag=value` is added only if the image's `--help` lists the flag."""
    files: dict[FileName, InstallText] = Field({})
    """Mounted in `${dir}` of that container."""


class Chart(Model):
    """How to know the operator's Deployment when its Helm chart installed it."""

    deployment: str | None = None
    """Its name, under the release name that the chart's documentation uses."""
    labels: dict[str, str] = Field({})
    """Its labels, under any release name."""


class Probe(Model):
    """How to see that a neighbour is at work, so that its delay is not put down to the operator."""

    create: Json
    """A namespaced object with no name, which affects no job."""
    answer: Json
    """The fields that the neighbour then gives it."""


class Beside(Model):
    """What an operator needs in order to work with one neighbour."""

    args: list[str] = Field([])
    """Added to its first process, or its container, if its `--help` lists the flag."""
    fields: Fields = Field({})
    """For each dialect, the fields that a job sets in a case that needs the neighbour."""


class Survey(Model):
    """What the generated submissions need beyond the CRDs' schemas."""

    examples: list[SourcePath] = Field([])
    """Globs in the source that hold jobs, or their companions such as runtimes."""
    values: dict[str, list[Any]] = Field({})
    """Further values to try, by the end of a field's path, which has no indexes."""
    combinations: dict[str, dict[str, list[Any]]] = Field({})
    """For an example's name, or `plain`: values of some fields, by their whole paths, to try in every combination."""
    skip: list[str] = Field([])
    """Globs of the ids of submissions that are not to be made."""


class OperatorSpec(Model):
    """An operator under test, or a neighbour that `--with` runs beside it."""

    name: Name
    dialects: list[str] = Field(min_length=1)
    """Names of shipped dialects, or paths relative to this file. Those that the cluster serves are run."""
    built_in: bool = False
    """Part of the control plane, so there is nothing to start."""
    client: str | None = None
    """Of one that is built in: the last part of its user agent, by which its requests are counted."""
    rate_limit: PositiveFloat | None = None
    """The requests a second to which it keeps as it is shipped."""
    tuning: list[str] = Field([])
    """Those of its arguments, and of the lines of its files, that only make it quicker than it is shipped."""
    processes: list[Process] = Field([])
    """How to run it from binaries. The first is the one under test, and starts last."""
    needs: list[Name] = Field([])
    """Presets whose processes run beside these."""
    deployment: str | None = None
    """The name of its Deployment, in whichever namespace."""
    container: str | None = None
    """Its container in that Deployment; the first by default."""
    chart: Chart | None = None
    install: Install | None = None
    with_: dict[Name, Beside] = Field({}, alias="with")
    survey: Survey = Field(default_factory=Survey)
    provides: list[Name] = Field([])
    """What a case's `with` may call it, besides its name."""
    provides_if_started: list[Name] = Field([])
    """The same, for what depends on the settings that this file starts it with."""
    kinds: list[Kind] = Field([])
    """Of a neighbour: the objects that it adds to a job, which the garbage collector has to know."""
    probe: Probe | None = None
    starts_first: bool = False
    """Of a neighbour: the operator needs its CRDs, so it starts before the operator."""
    fake_nodes: Json = Field({})
    """Of a neighbour that plays nodes: what is merged into a pod's spec to put it there, in the scale suite."""

    def serves(self, dialect: str) -> bool:
        """A neighbour cannot list a user's own API, which may well have an integration."""
        return dialect in self.dialects or dialect not in shipped_names()

    def beside(self, neighbours: Iterable[str]) -> Self:
        """Returns the operator with the flags that it needs for these neighbours."""
        args = [arg for name in neighbours if name in self.with_ for arg in self.with_[name].args]

        def told(program: Process | Install) -> Process | Install:
            return program.model_copy(update={"optional_args": [*program.optional_args, *args]})

        processes = [*map(told, self.processes[:1]), *self.processes[1:]]
        return self.model_copy(update={"processes": processes, "install": self.install and told(self.install)})

    def as_shipped(self) -> Self:
        def kept(texts: Iterable[str]) -> list[str]:
            return [each for each in texts if each.strip() not in self.tuning]

        def plain(program: Process | Install) -> Process | Install:
            files = {name: "".join(kept(text.splitlines(keepends=True))) for name, text in program.files.items()}
            args = {"args": kept(program.args), "optional_args": kept(program.optional_args)}
            return program.model_copy(update=args | {"files": files})

        install = self.install and plain(self.install)
        return self.model_copy(update={"processes": list(map(plain, self.processes)), "install": install})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        programs: list[Process | Install] = [*self.processes, *filter(None, [self.install])]
        texts = (text for each in programs for text in (*each.args, *each.optional_args, *each.files.values()))
        if unknown := set(self.tuning).difference(line.strip() for text in texts for line in text.splitlines()):
            raise ValueError(f"'{min(unknown)}' under 'tuning' is neither an argument nor a line of a file")
        if self.built_in and (self.processes or self.install or self.deployment):
            raise ValueError("a builtIn operator has no processes, install or deployment")
        if (self.install or self.chart) and not self.deployment:
            key = "install" if self.install else "chart"
            raise ValueError(f"'{key}' needs 'deployment', the name of the operator's Deployment")
        if self.needs and not self.processes:
            raise ValueError("'needs' goes with 'processes' only")
        if len({process.name for process in self.processes}) < len(self.processes):
            raise ValueError("two processes have the same name")
        return self


def presets() -> list[str]:
    return sorted(path.stem for path in bundled.OPERATORS.glob("*.yaml"))


def is_path(name_or_path: str) -> bool:
    return "/" in name_or_path or name_or_path.endswith((".yaml", ".yml"))


def operator_file(name_or_path: str) -> Path:
    if is_path(name_or_path):
        return Path(name_or_path)
    if name_or_path not in presets():
        raise InputError(f"unknown operator '{name_or_path}'; {suggestion(name_or_path, presets())}")
    return bundled.OPERATORS / f"{name_or_path}.yaml"


def load_operator(name_or_path: str) -> OperatorSpec:
    """Loads a preset or a user's file, with dialect paths made absolute and the processes that it needs added."""
    path = operator_file(name_or_path)
    spec = load(OperatorSpec, path)
    processes, tuning = {process.name: process for process in spec.processes}, list(spec.tuning)
    for position, name in enumerate(spec.needs):
        if name not in presets():
            message = f"unknown preset '{name}'; {suggestion(name, presets())}"
            raise read_document(path).error(("needs", position), message)
        tuning += (needed := load_operator(name)).tuning
        for process in needed.processes:
            processes.setdefault(process.name, process)
    dialects = [str((path.parent / each).resolve()) if is_path(each) else each for each in spec.dialects]
    return spec.model_copy(update={"dialects": dialects, "processes": list(processes.values()), "tuning": tuning})


def neighbour_file(name_or_path: str) -> Path:
    if is_path(name_or_path):
        return Path(name_or_path).absolute()
    files = {path.stem: path for path in sorted(bundled.NEIGHBOURS.glob("*.yaml"))}
    if name_or_path not in files:
        raise InputError(f"--with: unknown neighbour '{name_or_path}'; {suggestion(name_or_path, files)}")
    return files[name_or_path]


@cache
def shipped_neighbours() -> list[OperatorSpec]:
    return [load_operator(str(path)) for path in sorted(bundled.NEIGHBOURS.glob("*.yaml"))]


def names_of(spec: OperatorSpec, started: bool = True) -> list[str]:
    """Returns the names by which a case's `with` can ask for it."""
    return [spec.name, *spec.provides, *(spec.provides_if_started if started else ())]
