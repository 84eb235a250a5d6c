"""The commands that need a cluster: `run`, `doctor` and `cleanup`."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from conformance import bundled
from conformance.cli import flags
from conformance.cli.reporting import GateLevel

if TYPE_CHECKING:
    from conformance.suite.settings import Settings


_CHOICES = ("context", "kind_name", "cases", "case", "dialect", "template", "baseline")
_NOT_FOR_UPGRADE = (
    *("pytest_args", "context", "kubeconfig", "kind_name", "keep", "allow_disruption", "debugger"),
    *("failed", "shard", "baseline", "snapshot", "account", "fail_fast", "pause_on_failure"),
)
_OWN_BUILD = ("source", "binary", "image")


def run(
    invocation: typer.Context,
    pytest_args: Annotated[
        list[str] | None, typer.Argument(metavar="[-- PYTEST_OPTION...]", help="Such as -k ttl, or --lf.")
    ] = None,
    cluster: flags.Cluster = None,
    context: flags.Context = None,
    kubeconfig: flags.Kubeconfig = None,
    kubernetes_version: flags.KubernetesVersion = None,
    control_plane: flags.ControlPlane = None,
    node_image: flags.NodeImage = None,
    nodes: flags.Nodes = None,
    kind_name: flags.KindName = None,
    keep: flags.Keep = False,
    registry_mirror: flags.RegistryMirror = None,
    workload_image: flags.WorkloadImage = None,
    workload_user: flags.WorkloadUser = None,
    operator: flags.Operator = None,
    source: flags.Source = None,
    binary: flags.Binary = None,
    image: flags.Image = None,
    releases: flags.Releases = None,
    user_rights: flags.UserRights = False,
    defect: flags.Defect = None,
    upgrade_to: flags.UpgradeTo = None,
    upgrade_source: flags.UpgradeSource = None,
    upgrade_version: flags.UpgradeVersion = None,
    debugger: flags.Debugger = False,
    with_: flags.With = None,
    allow_disruption: flags.AllowDisruption = False,
    dialect: flags.Dialects = None,
    case: flags.Patterns = None,
    cases: flags.Cases = None,
    template: flags.Template = None,
    failed: flags.Failed = None,
    shard: flags.Shard = None,
    repeat: flags.Repeat = 1,
    parallel: flags.Parallel = None,
    time_scale: flags.TimeScale = 1,
    baseline: flags.Baseline = None,
    snapshot: flags.Snapshot = None,
    account: flags.Account = False,
    level: Annotated[
        GateLevel,
        typer.Option(
            metavar="core|extended|advisory", help="The lowest level that can fail the gate.", rich_help_panel="Results"
        ),
    ] = GateLevel.extended,
    fail_fast: flags.FailFast = False,
    pause_on_failure: flags.Pause = False,
    out: flags.Out = None,
) -> None:
    """Run cases against an operator. With no flags: Kubernetes' Job controller, against its shipped baseline."""
    from rich.console import Console

    from conformance.errors import ExitCode, InputError
    from conformance.plugin.launch import launch
    from conformance.suite.selection import prepare

    if pytest_args and not pytest_args[0].startswith("-"):
        raise InputError(f"unexpected '{pytest_args[0]}'; choose cases with --case GLOB, or a folder with --cases DIR")
    gate = launch(prepare(run_settings(invocation.params)), pytest_args or [], Console())
    raise typer.Exit(gate.exit_code if gate else ExitCode.UNJUDGED)


def doctor(invocation: typer.Context, **_: object) -> None:
    """Take the flags of `run`, and say in seconds whether that run can work, with a remedy for each problem."""
    from rich.console import Console

    from conformance.doctor.examine import examine

    raise typer.Exit(examine(run_settings(invocation.params), Console()))


def upgrade(invocation: typer.Context, **_: object) -> None:
    """Go or no-go: test both versions, upgrade with jobs in flight, roll back, and write reports/upgrade/index.html."""
    from rich.console import Console

    from conformance import upgrade as runs

    given = invocation.params | {"out": invocation.params["out"] or "reports/upgrade"}
    raise typer.Exit(runs.upgrade(flags.settings(given), Console()))


def _take_flags_of_run(command: Callable[..., None], but: Collection[str] = ()) -> None:
    """Typer reads a command's flags from these two."""
    signature = inspect.signature(run)
    kept = [each for name, each in signature.parameters.items() if name not in but]
    vars(command)["__signature__"], command.__annotations__ = signature.replace(parameters=kept), run.__annotations__


_take_flags_of_run(doctor)
_take_flags_of_run(upgrade, but=_NOT_FOR_UPGRADE)


def run_settings(given: Mapping[str, Any]) -> "Settings":
    """A run of just what a shipped baseline describes is gated by it: the default operator, or a release on kind."""
    settings = flags.settings(given)
    if given.get("failed"):
        from conformance.cli.failed import only_failed

        settings = only_failed(settings, Path(given["failed"]).expanduser(), has_out=bool(given.get("out")))
    if any(given.get(key) for key in _CHOICES):
        return settings
    if not given.get("operator"):
        return replace(settings, baseline=flags.DEFAULT_OPERATOR)
    name, _, release = given["operator"].partition("@")
    published = release and settings.cluster.kind == "kind" and not any(given.get(key) for key in _OWN_BUILD)
    if published and f"{name}-{release}" in (path.stem for path in bundled.BASELINES.iterdir()):
        return replace(settings, baseline=f"{name}-{release}")
    return settings


def parse_flags(arguments: list[str]) -> "Settings":
    """The flags of `run`, given by a program."""
    from conformance.cli.app import app
    from conformance.errors import InputError

    try:
        given = typer.main.get_group(app).commands["run"].make_context("run", arguments).params
    except Exception as error:  # Typer does not export its parser's errors
        raise InputError(getattr(error, "format_message", error.__str__)()) from error
    return run_settings(given)


def cleanup(invocation: typer.Context, context: flags.Context = None, kubeconfig: flags.Kubeconfig = None) -> None:
    """End a kept local cluster. Remove what a killed run left on this machine and, with --context, on that cluster."""
    from conformance.cluster import leftovers

    removed = leftovers.cleanup(flags.cluster_options(invocation.params), typer.echo)
    typer.echo("\n".join(f"Removed {each}" for each in removed) or "Nothing to remove.")
