"""The commands that need no cluster: `list`, `lint` and `judge`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import flags
from conformance.cli.reporting import GateLevel
from conformance.errors import InputError


def json_for_a_log(text: str) -> str:
    """The same JSON. A CI runner acts on `##[` anywhere in a line."""
    return text.replace("##[", r"##\u005b")


def list_(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    dialects: Annotated[bool, typer.Option("--dialects", help="List the job APIs, not the behaviours.")] = False,
    case: flags.Patterns = None,
    cases: flags.Cases = None,
) -> None:
    """List the behaviours and the dialects."""
    from conformance.judge.invariants import INVARIANTS
    from conformance.report.text import inert
    from conformance.spec import catalogue

    apis = [
        {"dialect": each.name, "apiVersion": each.api_version, "kind": each.kind, "verifiedOn": each.verified_on}
        for each in catalogue.known_dialects()
    ]
    roots = catalogue.roots(cases or ())
    roots = catalogue.for_template(roots) if case else roots  # for `--case your-job`
    files = [] if dialects else catalogue.select(catalogue.load_cases(*roots), case or ())
    behaviours = [
        {"case": file.id, **file.case.model_dump(include={"level", "title", "basis", "reproduces"})} for file in files
    ]
    if not (case or cases):
        behaviours += [
            {"case": each.id, "level": each.level, "title": each.title, "basis": each.basis, "reproduces": []}
            for each in INVARIANTS.values()
        ]
    if as_json:
        return typer.echo(json_for_a_log(json.dumps(apis if dialects else behaviours, indent=2)))
    if not dialects:
        width = max((len(each["case"]) for each in behaviours), default=0)
        for each in behaviours:
            typer.echo(inert(f"{each['case']:<{width}}  {each['level']:<8}  {each['title']}"))
        typer.echo(f"\n{len(behaviours)} behaviours, {len(apis)} dialects\n")
    for api in apis:
        proof = "run against " + ", ".join(api["verifiedOn"]) if api["verifiedOn"] else "NEVER RUN on a real controller"
        typer.echo(inert(f"{api['dialect']:<15} {api['kind']:<11} {api['apiVersion']:<30} {proof}"))


def lint(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or folders of them.")],
    dialect: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A dialect that the cases name.")] = None,
) -> None:
    """Check cases, job files, dialects, operator files and baselines, with no cluster."""
    from conformance.cli.linting import lint_files

    checked, errors = lint_files(paths, dialect or [])
    if errors:
        raise InputError("\n".join(errors))
    typer.echo(f"{checked} file(s) are valid.")


def judge(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, a folder of timelines, or one timeline.")],
    baseline: flags.Baseline = None,
    level: Annotated[
        GateLevel, typer.Option(metavar="core|extended|advisory", help="The lowest level that can fail the gate.")
    ] = GateLevel.extended,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Give the verdicts again, from saved timelines. Changes no file."""
    from rich.console import Console

    from conformance.gate.standing import gate
    from conformance.judge.results import LEVELS
    from conformance.report.terminal import print_summary
    from conformance.store.baseline import load_baseline
    from conformance.store.rejudge import rejudge

    judged = gate(rejudge(run), load_baseline(baseline) if baseline else None, LEVELS[LEVELS.index(level)], run)
    if as_json:
        typer.echo(json_for_a_log(judged.run.model_dump_json(indent=1)))
    else:
        print_summary(Console(), judged.run, judged, None)
    raise typer.Exit(judged.exit_code)
