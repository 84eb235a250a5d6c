"""The commands that work on finished runs: `report`, `baseline`, `snapshot` and `compare`."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

_RUN = "A run folder, or its results.json."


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
) -> None:
    """Merge shards, or put several operators side by side, and exit by the gate."""
    from rich.console import Console

    from conformance.gate.standing import worst
    from conformance.judge.results import LEVELS
    from conformance.report.combine import combine
    from conformance.report.terminal import print_summary, say
    from conformance.store.baseline import load_baseline

    known = load_baseline(baseline) if baseline else None
    gates = combine(runs, out, known, LEVELS[LEVELS.index(level)])
    for gate in gates:
        print_summary(Console(), gate.run, gate, out if gate is gates[-1] else None)
    if len(gates) > 1:
        verdicts = Counter(gate.verdict.removeprefix("Gate ") for gate in gates)
        totals = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items())
        say(Console(), (f"Over all {len(gates)} runs: {worst(gates).verdict}", "bold"), f" ({totals})")
    raise typer.Exit(worst(gates).exit_code)


def baseline(
    run: Annotated[Path, typer.Argument(metavar="RUN", help=_RUN)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write or update.")] = Path("baseline.yaml"),
) -> None:
    """Write a run's failures to a known-failures file, keeping what you wrote there."""
    from rich.console import Console

    from conformance.gate.baseline_update import update_baseline
    from conformance.report.terminal import say
    from conformance.store.runs import read_run
    from conformance.store.secrets import without_secrets

    changes = update_baseline(without_secrets(read_run(run)), out)
    console = Console()
    edits = {"added": changes.added, "updated": changes.updated, "removed": changes.removed}
    for verb, entries in (edits | {"error, so not recorded": changes.errors}).items():
        for entry in entries:
            say(console, (f"{verb}: ", "bold"), entry)
    say(console, f"Wrote {out}: " + ", ".join(f"{len(entries)} {verb}" for verb, entries in edits.items()))


def snapshot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs of one build, made with --account.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write or update.")] = Path("snapshot.yaml"),
    races: Annotated[bool, typer.Option("--races", help="The build is unchanged, so keep the old values too.")] = False,
) -> None:
    """Accept all that the operator did in these runs, as what `run --snapshot` expects."""
    from rich.console import Console

    from conformance.gate.snapshot_runs import accept
    from conformance.report.terminal import print_differences, say
    from conformance.report.text import count

    accepted, changed = accept(runs, out, races)
    print_differences(console := Console(), "Accepted", changed)
    say(console, f"Wrote {out}: {count(len(accepted.cases), 'account')}, {count(len(changed), 'difference')} accepted")


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help=f"Before the change. {_RUN}")],
    head: Annotated[Path, typer.Argument(metavar="HEAD", help=f"After the change. {_RUN}")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    base_dialect: Annotated[str | None, typer.Option(metavar="NAME", help="The API that you move from.")] = None,
    head_dialect: Annotated[str | None, typer.Option(metavar="NAME", help="The API that you move to.")] = None,
) -> None:
    """Show what a change broke or fixed, or what a move to another API loses and gains; exit 1 on a loss."""
    from rich.console import Console

    from conformance.gate.compare import Comparison
    from conformance.gate.migration import Migration
    from conformance.gate.snapshot_runs import between
    from conformance.store.runs import read_run
    from conformance.store.secrets import without_secrets

    before, after = without_secrets(read_run(base)), without_secrets(read_run(head))
    old, new = ({result.dialect for result in run.results} for run in (before, after))
    is_a_move = base_dialect or head_dialect or (old and new and old.isdisjoint(new))
    comparison = (
        Migration(before, after, base_dialect, head_dialect)
        if is_a_move
        else Comparison(before, after, *between((base, before), (head, after)))
    )
    if markdown:
        typer.echo(comparison.markdown(), nl=False)
    else:
        comparison.print(Console())
    raise typer.Exit(comparison.exit_code)
