"""The commands, by name."""

from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from conformance.cli import covering, explaining, exploring, inspecting, reporting, running


def _without_types(parameters: list[Any]) -> list[Any]:
    """Typer would show Python's, such as `<bool>`, in the help."""
    for each in parameters:
        if each.param_type_name == "argument" or each.is_flag:
            each.display_type_rich = lambda **_: None
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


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


app.command(cls=_Command)(running.run)
app.command(cls=_Command)(running.upgrade)
app.command(cls=_Command)(running.doctor)
app.command("list", cls=_Command)(inspecting.list_)
app.command(cls=_Command)(covering.coverage)
app.command(cls=_Command)(inspecting.lint)
app.command(cls=_Command)(inspecting.judge)
app.command(cls=_Command)(explaining.explain)
app.command(cls=_Command)(explaining.repro)
app.command(cls=_Command)(reporting.report)
app.command(cls=_Command)(reporting.baseline)
app.command(cls=_Command)(reporting.snapshot)
app.command(cls=_Command)(reporting.compare)
app.command(cls=_Command)(exploring.explore)
app.command(cls=_Command)(running.cleanup)
