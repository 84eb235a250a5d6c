"""The commands, by name."""

from importlib.metadata import version
from typing import Annotated

import typer

from conformance.cli import exploring, inspecting, reporting, running

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(version("training-conformance"))
        raise typer.Exit


@app.callback(epilog="Exit codes: 0 nothing unexpected; 1 a behaviour failed; 2 bad input; 3 something was not judged.")
def _conformance(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print it.")] = False,
) -> None:
    """Test the job lifecycle of a Kubernetes training operator, behaviour by behaviour."""


app.command()(running.run)
app.command()(running.doctor)
app.command("list")(inspecting.list_)
app.command()(inspecting.lint)
app.command()(inspecting.judge)
app.command()(reporting.report)
app.command()(reporting.baseline)
app.command()(reporting.compare)
app.command()(exploring.explore)
app.command()(running.cleanup)
