"""The `explore` command."""

import secrets
from typing import Annotated

import typer

from conformance.cli import flags


def explore(
    invocation: typer.Context,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same scenarios. Default: a new one.")
    ] = None,
    budget: Annotated[int, typer.Option(metavar="SECONDS", min=1, help="For the whole command.")] = 300,
    cluster: flags.Cluster = None,
    context: flags.Context = None,
    kubeconfig: flags.Kubeconfig = None,
    kubernetes_version: flags.KubernetesVersion = None,
    control_plane: flags.ControlPlane = None,
    node_image: flags.NodeImage = None,
    kind_name: flags.KindName = None,
    keep: flags.Keep = False,
    registry_mirror: flags.RegistryMirror = None,
    workload_image: flags.WorkloadImage = None,
    workload_user: flags.WorkloadUser = None,
    operator: flags.Operator = None,
    with_: flags.With = None,
    source: flags.Source = None,
    binary: flags.Binary = None,
    image: flags.Image = None,
    releases: flags.Releases = None,
    user_rights: flags.UserRights = False,
    defect: flags.Defect = None,
    allow_disruption: flags.AllowDisruption = False,
    dialect: flags.Dialects = None,
    parallel: flags.Parallel = None,
    time_scale: flags.TimeScale = 1,
    baseline: flags.Baseline = None,
    out: flags.Out = None,
) -> None:
    """Search for new bugs with generated scenarios, and shrink each to a case file under findings/."""
    from rich.console import Console

    from conformance.explore import exploration

    seed = secrets.randbelow(1_000_000) if seed is None else seed
    raise typer.Exit(exploration.explore(flags.settings(invocation.params), seed, budget, Console()))
