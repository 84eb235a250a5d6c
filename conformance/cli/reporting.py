"""The commands that work on finished runs. Each imports what it needs only when it runs, so that `--help` is quick."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from conformance.errors import ExitCode

_RUN = "A run folder, or its results.json."
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
CaseId = Annotated[str, typer.Argument(metavar="CASE", help="The id of a case or an invariant.")]
OneDialect = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the first on which it is red.")]


class GateLevel(StrEnum):
    core = "core"
    extended = "extended"
    advisory = "advisory"


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders, or their results.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report goes.")] = Path("reports/latest"),
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="Known failures: a file, or a shipped baseline's name.")
    ] = None,
    level: Annotated[
        GateLevel, typer.Option(metavar="core|extended|advisory", help="The lowest level that can fail the gate.")
    ] = GateLevel.extended,
    verbose: Annotated[bool, typer.Option("--verbose", help="Also print the table of every result.")] = False,
) -> None:
    """Merge shards, or put several operators side by side, and exit by the gate."""
    from conformance.gate.standing import worst
    from conformance.report import publish, terminal, wording
    from conformance.store.baseline import load_baseline

    gates = publish.combine(runs, out, load_baseline(baseline) if baseline else None, level.value)
    for gate in gates:
        terminal.print_summary(Console(), gate.run, gate, out if gate is gates[-1] else None, verbose=verbose)
    if len(gates) > 1:
        verdicts = Counter(wording.GATE_WORDS[gate.exit_code] for gate in gates)
        totals = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items())
        terminal.say(
            Console(), (f"Over all {len(gates)} runs: {wording.verdict(worst(gates))}", "bold"), f" ({totals})"
        )
    raise typer.Exit(worst(gates).exit_code)


def baseline(
    run: Annotated[Path, typer.Argument(metavar="RUN", help=_RUN)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write or update.")] = Path("baseline.yaml"),
) -> None:
    """Write a run's failures to a known-failures file, keeping what you wrote there."""
    from conformance.gate.accept import update_baseline
    from conformance.report import sections, terminal
    from conformance.store.runs import read_run, without_secrets

    edits, errors = update_baseline(without_secrets(read_run(run)), out)
    terminal.print_parts(Console(), sections.of_edits(edits, errors))
    counts = f"{len(edits.added)} added, {len(edits.updated)} updated, {len(edits.removed)} removed"
    terminal.say(Console(), f"Wrote {out}: {counts}")


def claim(
    run: Annotated[Path, typer.Argument(metavar="RUN", help=_RUN)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the claim and its badge go.")] = Path(),
) -> None:
    """Write what a run shows, profile by profile, as a small file and a badge to publish."""
    from conformance.report.claim import claim_of, write_claim
    from conformance.report.terminal import say
    from conformance.store.runs import read_run, without_secrets

    made, console = claim_of(without_secrets(read_run(run))), Console()
    for dialect, profiles in made["apis"].items():
        say(console, (dialect, "bold"))
        for name, standing in profiles.items():
            say(console, f"  {name:<22}{standing['result']}")
    say(console, "Wrote " + " and ".join(map(str, write_claim(made, out))))


def snapshot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs of one build, made with --account.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write or update.")] = Path("snapshot.yaml"),
    races: Annotated[bool, typer.Option("--races", help="The build is unchanged, so keep the old values too.")] = False,
) -> None:
    """Accept all that the operator did in these runs, as what `run --snapshot` expects."""
    from conformance.gate.accept import update_snapshot
    from conformance.report import sections, terminal, text

    accepted, changed = update_snapshot(runs, out, races)
    terminal.print_parts(Console(), [sections.differences_table("Accepted", changed)] if changed else [])
    counts = f"{text.count(len(accepted.cases), 'account')}, {text.count(len(changed), 'difference')} accepted"
    terminal.say(Console(), f"Wrote {out}: {counts}")


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help=f"Before the change. {_RUN}")],
    head: Annotated[Path, typer.Argument(metavar="HEAD", help=f"After the change. {_RUN}")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    base_dialect: Annotated[str | None, typer.Option(metavar="NAME", help="The API that you move from.")] = None,
    head_dialect: Annotated[str | None, typer.Option(metavar="NAME", help="The API that you move to.")] = None,
) -> None:
    """Show what a change broke or fixed, or what a move to another API loses and gains; exit 1 on a loss."""
    from conformance.report import publish, terminal
    from conformance.report.markdown import document

    content, exit_code = publish.compare(base, head, base_dialect, head_dialect)
    if markdown:
        typer.echo(document(content), nl=False)
    else:
        terminal.print_document(Console(), content)
    raise typer.Exit(exit_code)


def explain(run: RunFolder, case: CaseId, dialect: OneDialect = None) -> None:
    """Show one result: its cause, steps and timeline, and what the operator logged about the job."""
    from conformance.report import explain

    explain.explain(explain.choose(run, case, dialect), Console())


def repro(
    run: RunFolder,
    case: CaseId,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the three files go.")],
    dialect: OneDialect = None,
) -> None:
    """Write a reproduction that needs only kubectl: job.yaml, repro.sh, and report.md for an issue."""
    from conformance.report.explain import choose
    from conformance.report.terminal import say
    from conformance.repro import write_repro

    console, limit = Console(), write_repro(choose(run, case, dialect), out)
    say(console, f"Wrote job.yaml, repro.sh and report.md in {out}")
    if limit:
        say(console, ("The script cannot show it all: ", "bold yellow"), limit)
        raise typer.Exit(ExitCode.UNJUDGED)
    say(console, f"Run it with: sh {out / 'repro.sh'}")
