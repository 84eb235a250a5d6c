"""Every flag of a run, declared once as a field of `Options` or of one of its two groups.

The commands, the pytest option and `api.run` all build it with `Options.from_flags`. To add a flag, add a field that
is made by `_flag`. `conformance --help` imports this module, so it must import nothing slow.
"""

# ruff: noqa: RUF009  `_flag` returns a dataclass field

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from keyword import iskeyword
from pathlib import Path
from typing import Any, Literal

from conformance import bundled
from conformance.errors import InputError
from conformance.judge.results import LEVELS, SUITES, Level, SuiteName
from conformance.spec.job import MAX_REPLICAS, USUAL_SIZE
from conformance.spec.model import suggestion
from conformance.spec.timing import USUAL, Timing
from conformance.spec.workload import DEFAULT_IMAGE, DEFAULT_TRAINING_IMAGE

ClusterKind = Literal["local", "kind", "existing"]
Text = str | None
Texts = tuple[str, ...]

DEFAULT_OPERATOR = "kubernetes-job"
# Trials at a time. A real kubelet starts only a pod or two a second on two cores, unlike the scripted node.
DEFAULT_PARALLEL = {"local": 96, "kind": 16, "existing": 16}

# The panels of `--help`, in order. The first is Typer's own, and has the common flags.
PANELS = ("Options", "Operator", "Cluster", "Pace", "Gate", "Debugging", "Upgrade")
COMMON, OPERATOR, CLUSTER, PACE, GATE, DEBUGGING, UPGRADE = PANELS

# The commands that take a flag. `doctor` takes those of `run`.
ALL = ("run", "upgrade", "explore")
ONLY_RUN, NOT_UPGRADE, NOT_EXPLORE = ("run",), ("run", "explore"), ("run", "upgrade")

_LATEST = Path("reports/latest")
_NEIGHBOURS = ", ".join(sorted(path.stem for path in bundled.NEIGHBOURS.glob("*.yaml")))


@dataclass(frozen=True)
class Flag:
    name: str
    metavar: str  # empty for a switch; it ends in `...` if the flag can be repeated
    panel: str
    help: str
    commands: tuple[str, ...] = ALL
    parse: Callable[[str], Any] = str  # raises ValueError with the advice for the user
    needs: ClusterKind | None = None
    in_rerun: bool = False  # the flags of the two groups are in a report's commands without this
    owner: type = object  # the class that has its field
    attribute: str = ""

    @property
    def repeats(self) -> bool:
        return self.metavar.endswith("...")

    @property
    def keyword(self) -> str:
        """Its name in Python, as `api.run` takes it."""
        word = self.name[2:].replace("-", "_") if self.name.startswith("--") else self.attribute
        return f"{word}_" if iskeyword(word) else word

    def items(self, given: object) -> list[object]:
        """The values that were given. None, False and an empty name or path stand for none."""
        items = list(given) if isinstance(given, list | tuple | set) else [given]
        if not self.repeats and self.parse in (str, _path):
            items = [each for each in items if each != ""]
        return [each for each in items if each is not None and each is not False]

    def value(self, given: object) -> object:
        """What its field gets. Of a flag that cannot be repeated, the last value counts."""
        values = [self._parsed(each) for each in self.items(given)]
        return tuple(values) if self.repeats else values[-1]

    def words(self, given: object) -> list[str]:
        """The flag and its values, as on a command line."""
        words = []
        for each in self.items(given):
            words += [self.name] if each is True else [self.name, str(each)]
        return words

    def _parsed(self, item: object) -> object:
        if (item is True) == bool(self.metavar):
            raise InputError(f"{self.name} takes {self.metavar or 'no value'}, not {item!r}")
        try:
            return True if item is True else self.parse(str(item))
        except ValueError as error:
            raise InputError(f"{self.name} {item}: {error}") from error


def _flag(usage: str, *more: Any, default: object = None, **named: Any) -> Any:
    """Declares a field that a flag sets. `usage` is such as `--out DIR`, and the rest is as in `Flag`."""
    name, _, metavar = usage.partition(" ")
    declared = Flag(name, metavar, *more, **named)
    if not metavar:
        default = False
    return field(default=() if declared.repeats else default, metadata={"flag": declared})


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ValueError(f"write {', '.join(choices[:-1])} or {choices[-1]}")
        return text

    return parse


_new_cluster = _one_of("local", "kind")


def _between(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise ValueError(f"write a whole number from {least} to {most}")
        return int(text)

    return parse


def _scaled_timing(text: str) -> Timing:
    if not (re.fullmatch(r"\d+\.?\d*", text) and 1 <= float(text) <= 20):
        raise ValueError("write a number from 1 to 20")
    return USUAL.scaled(float(text))


def _shard(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("write I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


@dataclass(frozen=True)
class OperatorOptions:
    # None is whatever is already installed.
    operator: Text = _flag("--operator NAME[@VERSION]|FILE", COMMON, "The operator: a preset, or your operator file.")
    # Each value of these two is PATH or COMPONENT=PATH.
    sources: Texts = _flag("--source DIR...", OPERATOR, "The operator's checkout, for its CRDs and manifests.")
    binaries: Texts = _flag("--binary FILE...", OPERATOR, "Run this build of the operator on this machine.")
    image: Text = _flag("--image REF", OPERATOR, "Install the operator with this image.")
    releases: Text = _flag("--releases DIR|URL", OPERATOR, "Read published manifests from this copy of them.")
    user_rights: bool = _flag("--user-rights", OPERATOR, "Run a binary with your rights, not with those of its roles.")
    settings: Text = _flag(
        "--settings shipped|tuned",
        OPERATOR,
        "Its rate limit and threads. Default: tuned; for the scale suite, shipped.",
        parse=_one_of("shipped", "tuned"),
    )
    defects: Texts = _flag("--defect NAME...", OPERATOR, "Switch on a defect of the reference operator.")
    allow_disruption: bool = _flag(
        "--allow-disruption", CLUSTER, "Let cases stop an existing operator, or act cluster-wide.", NOT_UPGRADE
    )
    debugger: bool = _flag("--debugger", DEBUGGING, "You start the operator; no wait for it runs out.", ONLY_RUN)
    upgrade_to: Texts = _flag(
        "--upgrade-to FILE|REF...", UPGRADE, "The next version's binary or image. `self` is this build.", NOT_EXPLORE
    )
    upgrade_sources: Texts = _flag("--upgrade-source DIR...", UPGRADE, "The next version's checkout.", NOT_EXPLORE)
    upgrade_version: Text = _flag(
        "--upgrade-version VERSION", UPGRADE, "The next version's name. On kind, the release to install.", NOT_EXPLORE
    )

    workload_image: str = DEFAULT_IMAGE  # the same as the cluster's
    neighbours: dict[str, "OperatorOptions"] = field(default_factory=dict, hash=False)  # by name, from --with
    neighbour: str | None = None  # its name, if this is one

    @property
    def log_name(self) -> str:
        return f"operator-{self.neighbour}.log" if self.neighbour else "operator.log"


@dataclass(frozen=True)
class ClusterOptions:
    kind: ClusterKind = _flag(
        "--cluster local|kind", COMMON, "The cluster to create. Default: local.", parse=_new_cluster, default="local"
    )
    context: Text = _flag("--context NAME", COMMON, "Use this existing cluster. In a pod: in-cluster.", NOT_UPGRADE)
    kubeconfig: Path | None = _flag(
        "--kubeconfig FILE", CLUSTER, "The file that defines --context.", NOT_UPGRADE, _path, needs="existing"
    )
    kubernetes_version: Text = _flag("--kubernetes-version VERSION", CLUSTER, "local: such as 1.31.", needs="local")
    control_plane: Path | None = _flag(
        "--control-plane DIR", CLUSTER, "local: your own etcd and kube-* binaries.", parse=_path, needs="local"
    )
    node_image: Text = _flag("--node-image REF", CLUSTER, "kind: the node image.", needs="kind")
    name: Text = _flag(
        "--kind-name NAME", CLUSTER, "kind: reuse this cluster, or create it.", NOT_UPGRADE, needs="kind"
    )
    workers: int = _flag(
        "--nodes N",
        CLUSTER,
        "kind: workers for the cases that lose or fill nodes. With 3, all of them run.",
        NOT_EXPLORE,
        _between(1, 16),
        needs="kind",
        default=0,
    )
    workload_image: str = _flag(
        "--workload-image REF", CLUSTER, f"The jobs' busybox image. Default: {DEFAULT_IMAGE}.", default=DEFAULT_IMAGE
    )
    workload_user: int | None = _flag(
        "--workload-user UID", CLUSTER, "The jobs' user, where a policy demands one.", parse=_between(1, 2**31 - 1)
    )
    training_image: str = _flag(
        "--training-image REF",
        CLUSTER,
        f"For --suite training: an image with Python and PyTorch. Default: {DEFAULT_TRAINING_IMAGE}.",
        ONLY_RUN,
        default=DEFAULT_TRAINING_IMAGE,
    )
    storage_class: Text = _flag(
        "--storage-class NAME", CLUSTER, "For --suite training: a ReadWriteMany class, for checkpoints.", ONLY_RUN
    )
    timing: Timing = _flag(
        "--time-scale X", PACE, "Multiply every time by X, for a slow cluster.", parse=_scaled_timing, default=USUAL
    )
    keep: bool = _flag("--keep", DEBUGGING, "Keep the failed jobs and the cluster; a local one is reused.", NOT_UPGRADE)

    mirrors: dict[str, str] = field(default_factory=dict)  # URLs by registry, from --registry-mirror
    audited: bool = False  # local: the requests of a built-in operator are to be counted
    untuned: bool = False  # local: a built-in operator is to have its shipped settings
    trains: bool = False  # with --suite training


@dataclass(frozen=True)
class Options:
    operator: OperatorOptions = field(default_factory=OperatorOptions)
    cluster: ClusterOptions = field(default_factory=ClusterOptions)

    suite: SuiteName = _flag(
        "--suite lifecycle|training|scale",
        COMMON,
        "The shipped cases to run. Default: lifecycle.",
        ONLY_RUN,
        _one_of(*SUITES),
        in_rerun=True,
        default="lifecycle",
    )
    size: int = _flag(
        "--size PODS",
        PACE,
        f"scale: the pods of the largest jobs. Default: {USUAL_SIZE}.",
        ONLY_RUN,
        _between(20, MAX_REPLICAS),
        in_rerun=True,
        default=USUAL_SIZE,
    )
    patterns: Texts = _flag("--case GLOB...", COMMON, "Only the cases whose ids match.", NOT_EXPLORE)
    cases: Texts = _flag(
        "--cases DIR...", COMMON, "Your own cases. `catalogue` is the shipped ones.", NOT_EXPLORE, in_rerun=True
    )
    dialects: Texts = _flag("--dialect NAME|FILE...", COMMON, "The job API to test. Default: all that are served.")
    template: Path | None = _flag(
        "--template FILE", COMMON, "Start every case from your own job file.", NOT_EXPLORE, _path, in_rerun=True
    )
    baseline: Text = _flag("--baseline FILE", COMMON, "Known failures: a file, or a shipped one's name.", NOT_UPGRADE)
    out: Path = _flag(
        "--out DIR",
        COMMON,
        f"Where results go. Default: {_LATEST}; for upgrade, reports/upgrade.",
        parse=_path,
        default=_LATEST,
    )
    verbose: bool = _flag("--verbose", COMMON, "Show every result, not only failures and totals.", NOT_EXPLORE)
    with_: Texts = _flag("--with NAME[@VERSION]|FILE...", OPERATOR, f"Run beside it: {_NEIGHBOURS}.", in_rerun=True)
    registry_mirrors: Texts = _flag(
        "--registry-mirror [REGISTRY=]URL...", CLUSTER, "kind: where nodes pull images.", needs="kind", in_rerun=True
    )
    parallel: int | None = _flag("-n N", PACE, "Run N cases at a time.", parse=_between(0, 512))
    repeat: int = _flag(
        "--repeat N", PACE, "Run each case N times. Disagreement is flaky.", NOT_EXPLORE, _between(1, 1000), default=1
    )
    shard: tuple[int, int] | None = _flag("--shard I/N", PACE, "Run only the I-th of N parts.", ONLY_RUN, _shard)
    level: Level = _flag(
        "--level core|extended|advisory",
        GATE,
        "The lowest level that can fail the gate. Default: extended.",
        NOT_EXPLORE,
        _one_of(*LEVELS),
        default="extended",
    )
    snapshot: Path | None = _flag(
        "--snapshot FILE", GATE, "Also fail if the operator does anything that differs from this.", ONLY_RUN, _path
    )
    account: bool = _flag("--account", GATE, "Record all that the operator does, for a snapshot.", ONLY_RUN)
    failed: Path | None = _flag("--failed RUN", DEBUGGING, "Only what was red or not judged there.", ONLY_RUN, _path)
    fail_fast: bool = _flag("--fail-fast", DEBUGGING, "Stop at the first failure that the gate refuses.", ONLY_RUN)
    pause_on_failure: bool = _flag("--pause-on-failure", DEBUGGING, "Wait at the end, with the failed jobs.", ONLY_RUN)

    cells: frozenset[tuple[str, str]] | None = None  # only these cases, each on these dialects
    given: Mapping[str, object] = field(default_factory=dict, compare=False)  # the user's own flags, by keyword

    @staticmethod
    def from_flags(flags: Mapping[str, object]) -> "Options":
        """Checks and converts values that are given by keyword, as text or as Python values."""
        given: dict[str, object] = {}
        values: dict[type, dict[str, Any]] = {OperatorOptions: {}, ClusterOptions: {}, Options: {}}
        for keyword, value in flags.items():
            if (flag := FLAGS.get("parallel" if keyword == "n" else keyword)) is None:
                raise InputError(f"unknown flag '{keyword}'; {suggestion(keyword, FLAGS)}")
            if flag.items(value):
                given[flag.keyword] = value
                values[flag.owner][flag.attribute] = flag.value(value)
        operator = OperatorOptions(**values[OperatorOptions])
        cluster = ClusterOptions(**values[ClusterOptions])
        if cluster.context and "cluster" in given:
            raise InputError("--cluster creates a cluster and --context names an existing one; give only one")
        if cluster.context:
            cluster = replace(cluster, kind="existing")
        if values[Options].get("suite") == "training":
            if given.get("cluster") == "local":
                raise InputError("--suite training needs real nodes; give --cluster kind, or --context")
            cluster = replace(cluster, kind="existing" if cluster.context else "kind", trains=True)
        elif stray := given.keys() & {"training_image", "storage_class"}:
            raise InputError(f"{FLAGS[min(stray)].name} needs --suite training")
        for flag in map(FLAGS.__getitem__, given):
            if flag.needs not in (None, cluster.kind):
                wanted = "--context" if flag.needs == "existing" else f"--cluster {flag.needs}"
                raise InputError(f"{flag.name} needs {wanted}")
        if operator.debugger:
            cluster = replace(cluster, timing=cluster.timing.for_debugger())
        is_scale, is_built_in = values[Options].get("suite") == "scale", operator.operator in (None, DEFAULT_OPERATOR)
        if "size" in given and not is_scale:
            raise InputError("--size needs --suite scale")
        if is_scale and values[Options].get("parallel", 1) > 1:
            raise InputError(
                "the scale suite runs one case at a time, or they would spoil each other's figures; drop -n"
            )
        is_untuned = is_built_in and operator.settings == "shipped"
        cluster = replace(cluster, audited=is_built_in and is_scale, untuned=is_untuned)
        settings = operator.settings or ("shipped" if is_scale else None)
        operator = replace(operator, workload_image=cluster.workload_image, settings=settings)
        return Options(operator, cluster, **values[Options], given=given)

    def with_operator(self, operator: OperatorOptions) -> "Options":
        """The same run on another build, with commands in its report that name that build."""
        given = dict(self.given)
        for flag in (each for each in FLAGS.values() if each.owner is OperatorOptions):
            old, new = (flag.items(getattr(each, flag.attribute)) for each in (self.operator, operator))
            if new != old:
                of_neighbours = [each for each in flag.items(given.get(flag.keyword)) if str(each) not in old]
                given[flag.keyword] = new + of_neighbours
        return replace(self, operator=operator, given=given)

    @property
    def flags(self) -> list[str]:
        """The flags that set this run up, without those that choose among its cases or gate it."""
        repeated = (flag for flag in FLAGS.values() if flag.in_rerun or flag.owner is not Options)
        return [word for flag in repeated for word in flag.words(self.given.get(flag.keyword))]

    def command(self, **more: object) -> str:
        """The `conformance run` command with the same set-up, and with these further flags."""
        words = [word for keyword, value in more.items() for word in FLAGS[keyword].words(value)]
        return shlex.join(["conformance", "run", *self.flags, *words])

    def wants(self, case: str, dialect: str) -> bool:
        return self.cells is None or (case, dialect) in self.cells

    @property
    def timing(self) -> Timing:
        return self.cluster.timing

    @property
    def at_a_time(self) -> int:
        if self.suite == "scale":
            return 1
        return DEFAULT_PARALLEL[self.cluster.kind] if self.parallel is None else max(self.parallel, 1)


def _declared_flags() -> dict[str, Flag]:
    flags = []
    for owner in (OperatorOptions, ClusterOptions, Options):
        declared = (each for each in fields(owner) if each.metadata)
        flags += [replace(each.metadata["flag"], owner=owner, attribute=each.name) for each in declared]
    return {each.keyword: each for each in flags}


FLAGS = _declared_flags()  # by keyword
