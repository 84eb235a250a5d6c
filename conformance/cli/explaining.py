"""The commands that take one result of a run: `explain` and `repro`."""

from pathlib import Path
from typing import Annotated

import typer

from conformance.errors import ExitCode

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
CaseId = Annotated[str, typer.Argument(metavar="CASE", help="The id of a case or an invariant.")]
OneDialect = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the first on which it is red.")]


def explain(run: RunFolder, case: CaseId, dialect: OneDialect = None) -> None:
    """Show one result: its cause, steps and timeline, and what the operator logged about the job."""
    from rich.console import Console

    from conformance.report import choice, explain

    explain.explain(choice.choose(run, case, dialect), Console())


def repro(
    run: RunFolder,
    case: CaseId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the three files go.")],
    dialect: OneDialect = None,
) -> None:
    """Write a reproduction that needs only kubectl: job.yaml, repro.sh, and report.md for an issue."""
    from rich.console import Console

    from conformance.report.choice import choose
    from conformance.report.terminal import say
    from conformance.repro.bundle import write_repro

    console, limit = Console(), write_repro(choose(run, case, dialect), out)
    say(console, f"Wrote job.yaml, repro.sh and report.md in {out}")
    if limit:
        say(console, ("The script cannot show it all: ", "bold yellow"), limit)
        raise typer.Exit(ExitCode.UNJUDGED)
    say(console, f"Run it with: sh {out / 'repro.sh'}")
