"""The commands that need a cluster, and the table of all commands with the flags of `Options` that each takes."""

import inspect
import secrets
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from typer.core import TyperCommand, TyperGroup

from conformance.cli import inspecting, reporting
from conformance.errors import ExitCode, InputError
from conformance.options import FLAGS, PANELS, Flag, Options

PytestArgs = Annotated[list[str] | None, typer.Argument(metavar="[-- PYTEST_OPTION...]", help="Such as -k ttl, --lf.")]


def run(pytest_args: PytestArgs = None, **flags: object) -> None:
    """Run cases against an operator. With no flags: Kubernetes' Job controller, against its shipped baseline."""
    from conformance.plugin.launch import run_with_flags

    if pytest_args and not pytest_args[0].startswith("-"):
        raise InputError(f"unexpected '{pytest_args[0]}'; choose cases with --case GLOB, or a folder with --cases DIR")
    gate = run_with_flags(flags, pytest_args or [], Console()).gate
    raise typer.Exit(gate.exit_code if gate else ExitCode.UNJUDGED)


def upgrade(**flags: object) -> None:
    """Go or no-go: test both versions, upgrade with jobs in flight, roll back, and write reports/upgrade/index.html."""
    from conformance.upgrade import upgrade

    raise typer.Exit(upgrade(flags | {"out": flags["out"] or "reports/upgrade"}, Console()))


def doctor(pytest_args: PytestArgs = None, **flags: object) -> None:
    """Take the flags of `run`, and say in seconds whether that run can work, with a remedy for each problem."""
    from conformance.doctor.examine import examine
    from conformance.suite.selection import options_for_run

    raise typer.Exit(examine(options_for_run(flags), Console()))


def init(
    crd: Annotated[Path, typer.Option(metavar="FILE", help="The CustomResourceDefinition of your kind of job.")],
    sample: Annotated[Path, typer.Option(metavar="FILE", help="A job that works, best with a leader and workers.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where dialect.yaml and operator.yaml go.")],
    **flags: object,
) -> None:
    """Write a dialect and an operator file for your own operator. With --binary or --context, learn from it too."""
    from conformance.init.command import init

    raise typer.Exit(init(crd.expanduser(), sample.expanduser(), out.expanduser(), flags, Console()))


def explore(
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same scenarios. Default: a new one.")
    ] = None,
    budget: Annotated[int, typer.Option(metavar="SECONDS", min=1, help="How long the whole command may take.")] = 300,
    **flags: object,
) -> None:
    """Search for new bugs with generated scenarios, and shrink each to a case file under findings/."""
    from conformance.explore.exploration import explore

    raise typer.Exit(explore(flags, secrets.randbelow(1_000_000) if seed is None else seed, budget, Console()))


def cleanup(**flags: object) -> None:
    """End a kept local cluster. Remove what a killed run left on this machine and, with --context, on that cluster."""
    from conformance.cluster import leftovers

    removed = leftovers.cleanup(Options.from_flags(flags).cluster, typer.echo)
    typer.echo("\n".join(f"Removed {each}" for each in removed) or "Nothing to remove.")


def flags_in(arguments: list[str]) -> dict[str, object]:
    """The flags of `run` in the words that a user gave to pytest's `--conformance`, by keyword."""
    try:
        parsed = typer.main.get_group(app).commands["run"].make_context("run", arguments).params
    except Exception as error:  # Typer does not export its parser's errors
        raise InputError(getattr(error, "format_message", error.__str__)()) from error
    return {keyword: parsed[keyword] for keyword in FLAGS}


def _hide_types(parameters: list[Any]) -> list[Any]:
    """Typer would show Python's types, such as `<bool>`, in the help."""
    for each in parameters:
        if each.param_type_name == "argument" or each.is_flag:
            each.display_type_rich = lambda **_: None
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _hide_types(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _hide_types(super().get_params(ctx))


app = typer.Typer(cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(version("training-conformance"))
        raise typer.Exit


@app.callback(epilog="Exit codes: 0 nothing unexpected; 1 a behaviour failed; 2 bad input; 3 something was not judged.")
def _conformance(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print it.")] = False,
) -> None:
    """Test the job lifecycle of a Kubernetes training operator, behaviour by behaviour."""


def _parameter(flag: Flag, in_panel: bool) -> inspect.Parameter:
    """Typer only collects the words. `Options.from_flags` checks them, as it does for `api.run`."""
    panel = flag.panel if in_panel else None
    option = typer.Option(None, flag.name, metavar=flag.metavar or None, help=flag.help, rich_help_panel=panel)
    words = list[str] if flag.repeats else str
    kind = words if flag.metavar else bool
    return inspect.Parameter(flag.keyword, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind)


def _add(command: Callable[..., None], *keywords: str, flags_of: str = "") -> None:
    """The command's `**flags` gets those that are named here, or else all of the command `flags_of`, in panels."""
    flags = [FLAGS[each] for each in keywords] or [flag for flag in FLAGS.values() if flags_of in flag.commands]
    flags.sort(key=lambda flag: PANELS.index(flag.panel))
    own = [each for each in inspect.signature(command).parameters.values() if each.kind is not each.VAR_KEYWORD]
    vars(command)["__signature__"] = inspect.Signature([*own, *(_parameter(each, not keywords) for each in flags)])
    app.command(command.__name__.rstrip("_"), cls=_Command)(command)


_add(
    init,
    *("source", "binary", "image", "operator", "user_rights", "context", "kubeconfig", "cluster", "kubernetes_version"),
    *("control_plane", "node_image", "kind_name", "registry_mirror", "workload_image", "workload_user", "time_scale"),
)
_add(run, flags_of="run")
_add(upgrade, flags_of="upgrade")
_add(doctor, flags_of="run")
_add(inspecting.list_, "suite", "case", "cases")
_add(inspecting.coverage, "case", "cases")
_add(inspecting.lint)
_add(inspecting.judge, "baseline", "level", "verbose")
_add(reporting.explain)
_add(reporting.repro)
_add(reporting.report)
_add(reporting.baseline)
_add(reporting.claim)
_add(reporting.snapshot)
_add(reporting.compare)
_add(explore, flags_of="explore")
_add(cleanup, "context", "kubeconfig")
