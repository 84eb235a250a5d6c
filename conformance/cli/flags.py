"""The flags that name a cluster and an operator, which several commands share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conformance.errors import InputError
from conformance.spec.workload import DEFAULT_IMAGE

if TYPE_CHECKING:
    from conformance.cluster.handle import ClusterOptions
    from conformance.suite.settings import Settings

DEFAULT_OPERATOR = "kubernetes-job"
DEFAULT_OUT = Path("reports/latest")


class NewCluster(StrEnum):
    local = "local"
    kind = "kind"


def _flag(panel: str, metavar: str | None, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False, **more)


_C, _O, _S, _R = "Cluster", "Operator", "Selection", "Results"
Texts = list[str] | None

Cluster = Annotated[NewCluster | None, _flag(_C, "local|kind", "The cluster to create. Default: local.")]
Context = Annotated[str | None, _flag(_C, "NAME", "Use this existing cluster; in a pod, in-cluster.")]
Kubeconfig = Annotated[Path | None, _flag(_C, "FILE", "Where --context is defined.")]
KubernetesVersion = Annotated[str | None, _flag(_C, "VERSION", "local: such as 1.31.")]
ControlPlane = Annotated[Path | None, _flag(_C, "DIR", "local: your own etcd and kube-* binaries.")]
NodeImage = Annotated[str | None, _flag(_C, "REF", "kind: the node image.")]
Nodes = Annotated[
    int | None, _flag(_C, "N", "kind: workers for the cases that lose or fill nodes; 3 run them all.", min=1, max=16)
]
KindName = Annotated[str | None, _flag(_C, "NAME", "kind: reuse the cluster of this name, or create it.")]
Keep = Annotated[
    bool, _flag(_C, None, "Keep the cluster, and the jobs that failed. A kept local one is used again.", "--keep")
]
RegistryMirror = Annotated[Texts, _flag(_C, "[REGISTRY=]URL", "kind: where its nodes pull images from.")]
WorkloadUser = Annotated[
    int | None, _flag(_C, "UID", "The workload's user, where a policy demands one.", min=1, max=2**31 - 1)
]
WorkloadImage = Annotated[str | None, _flag(_C, "REF", f"A busybox image. Default: {DEFAULT_IMAGE}.")]

Operator = Annotated[str | None, _flag(_O, "NAME[@VERSION]|FILE", "A preset, or your own operator file.")]
Source = Annotated[Texts, _flag(_O, "DIR", "Its checkout, for CRDs and manifests.")]
Binary = Annotated[Texts, _flag(_O, "FILE", "Run this build of it on this machine.")]
Image = Annotated[str | None, _flag(_O, "REF", "Install it with this image.")]
Releases = Annotated[str | None, _flag(_O, "DIR|URL", "Read published manifests from this copy of them.")]
UserRights = Annotated[bool, _flag(_O, None, "Run a binary with your rights, not with its roles.", "--user-rights")]
Defect = Annotated[Texts, _flag(_O, "NAME", "Switch on a defect of the reference operator.")]
UpgradeTo = Annotated[Texts, _flag(_O, "FILE|REF", "The next version, for the upgrade case; `self` is this build.")]
UpgradeSource = Annotated[Texts, _flag(_O, "DIR", "The next version's checkout.")]
UpgradeVersion = Annotated[
    str | None, _flag(_O, "VERSION", "The next version's name; on kind, the release to install.")
]
Debugger = Annotated[bool, _flag(_O, None, "You start it, in your debugger; no wait for it runs out.", "--debugger")]
With = Annotated[
    Texts,
    _flag(_O, "NAME[@VERSION]|FILE", "A neighbour to run beside it: kueue, volcano, coscheduling or katib.", "--with"),
]
AllowDisruption = Annotated[
    bool,
    _flag(_O, None, "On a cluster not ours, let cases stop it or make cluster-wide objects.", "--allow-disruption"),
]

Dialects = Annotated[Texts, _flag(_S, "NAME|FILE", "A job API. Default: those that are served.")]
Patterns = Annotated[Texts, _flag(_S, "GLOB", "Only the cases with these ids.")]
Cases = Annotated[Texts, _flag(_S, "DIR", "Your own cases. Repeat it for more; `catalogue` is the shipped ones.")]
Template = Annotated[Path | None, _flag(_S, "FILE", "Your own job file, as the starting point of every case.")]
Failed = Annotated[Path | None, _flag(_S, "RUN", "Only what was red or not judged in that run.")]
Shard = Annotated[str | None, _flag(_S, "I/N", "Only the I-th of N parts.")]
Repeat = Annotated[int, _flag(_S, "N", "Run each case N times; disagreement is flaky.", min=1, max=1000)]
Parallel = Annotated[int | None, _flag(_S, "N", "Cases at a time.", "-n", min=0, max=512)]
TimeScale = Annotated[float, _flag(_S, "X", "Multiply every time, for a slow cluster.", min=1, max=20)]

Baseline = Annotated[str | None, _flag(_R, "FILE", "Known failures: a file, or a shipped baseline's name.")]
Snapshot = Annotated[Path | None, _flag(_R, "FILE", "Also fail if the operator does anything that differs from this.")]
Account = Annotated[bool, _flag(_R, None, "Record all that the operator does, for a snapshot.", "--account")]
FailFast = Annotated[bool, _flag(_R, None, "Stop at the first failure that the gate does not accept.", "--fail-fast")]
Pause = Annotated[bool, _flag(_R, None, "Wait at the end, with the failed jobs still there.", "--pause-on-failure")]
Out = Annotated[Path | None, _flag(_R, "DIR", "Where the results go. Default: reports/latest.")]

_ONLY_FOR = {
    "kubeconfig": "existing",
    "kubernetes_version": "local",
    "control_plane": "local",
    "node_image": "kind",
    "kind_name": "kind",
    "nodes": "kind",
    "registry_mirror": "kind",
}
_IN_RERUN = (
    *("cluster", "context", *_ONLY_FOR, "keep", "workload_image", "operator", "source", "binary", "image", "defect"),
    *("workload_user", "releases", "user_rights", "with_"),
    *(
        "upgrade_to",
        "upgrade_source",
        "upgrade_version",
        "debugger",
        "allow_disruption",
        "cases",
        "template",
        "time_scale",
    ),
)


def _name(key: str) -> str:
    return "--" + key.rstrip("_").replace("_", "-")


def _path(value: object) -> Path | None:
    return Path(str(value)).expanduser() if value else None


def cluster_options(given: Mapping[str, Any]) -> "ClusterOptions":
    from conformance.cluster.handle import ClusterKind, ClusterOptions
    from conformance.cluster.mirrors import parse_mirrors
    from conformance.spec.timing import USUAL

    if given.get("cluster") and given.get("context"):
        raise InputError("--cluster creates a cluster and --context names an existing one; give only one")
    kind: ClusterKind = "existing" if given.get("context") else "kind" if given.get("cluster") == "kind" else "local"
    for key, needed in _ONLY_FOR.items():
        if given.get(key) and kind != needed:
            raise InputError(f"{_name(key)} needs " + ("--context" if needed == "existing" else f"--cluster {needed}"))
    timing = USUAL.scaled(given.get("time_scale", 1))
    return ClusterOptions(
        kind=kind,
        context=given.get("context"),
        kubeconfig=_path(given.get("kubeconfig")),
        kubernetes_version=given.get("kubernetes_version"),
        control_plane=_path(given.get("control_plane")),
        node_image=given.get("node_image"),
        name=given.get("kind_name"),
        workers=given.get("nodes") or 0,
        keep=bool(given.get("keep")),
        workload_image=given.get("workload_image") or DEFAULT_IMAGE,
        workload_user=given.get("workload_user"),
        mirrors=parse_mirrors(given.get("registry_mirror") or ()),
        timing=timing.for_debugger() if given.get("debugger") else timing,
    )


def settings(given: Mapping[str, Any]) -> "Settings":
    """From a command's parsed flags, by their parameter names."""
    from conformance.operator.handle import OperatorOptions
    from conformance.operator.neighbours import with_neighbours
    from conformance.suite.settings import Settings

    def texts(key: str) -> tuple[str, ...]:
        return tuple(given.get(key) or ())

    cluster = cluster_options(given)
    operator = OperatorOptions(
        operator=given.get("operator"),
        sources=texts("source"),
        binaries=texts("binary"),
        image=given.get("image"),
        defects=texts("defect"),
        upgrade_to=texts("upgrade_to"),
        upgrade_sources=texts("upgrade_source"),
        upgrade_version=given.get("upgrade_version"),
        debugger=bool(given.get("debugger")),
        workload_image=cluster.workload_image,
        allow_disruption=bool(given.get("allow_disruption")),
        user_rights=bool(given.get("user_rights")),
        releases=given.get("releases"),
    )
    operator = with_neighbours(operator, texts("with_"))
    # A cluster that is already there may have any operator, and the other flags describe one that needs naming.
    hints = (cluster.context, cluster.name, operator.sources, operator.binaries, operator.image, operator.defects)
    if not (operator.operator or any(hints)):
        operator = replace(operator, operator=DEFAULT_OPERATOR)
    return Settings(
        cluster=cluster,
        operator=operator,
        dialects=texts("dialect"),
        patterns=texts("case"),
        cases=texts("cases"),
        template=_path(given.get("template")),
        baseline=given.get("baseline"),
        snapshot=_path(given.get("snapshot")),
        account=bool(given.get("account") or given.get("snapshot")),
        level=given.get("level", "extended"),
        out=Path(given.get("out") or DEFAULT_OUT).expanduser(),
        parallel=given.get("parallel"),
        repeat=given.get("repeat", 1),
        shard=_shard(given.get("shard")),
        fail_fast=bool(given.get("fail_fast")),
        pause_on_failure=bool(given.get("pause_on_failure")),
        flags=tuple(_as_typed(given)),
    )


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard {text}: write I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _as_typed(given: Mapping[str, Any]) -> Iterator[str]:
    for key in _IN_RERUN:
        value = given.get(key)
        if value is True:
            yield _name(key)
        elif value and (key, value) != ("time_scale", 1):
            for each in value if isinstance(value, list | tuple) else [value]:
                yield from (_name(key), str(each))
