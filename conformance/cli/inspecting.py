"""The commands that need no cluster: `list`, `lint`, `judge` and `coverage`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from conformance.errors import InputError
from conformance.options import Options
from conformance.report.text import inert
from conformance.spec.model import Json

if TYPE_CHECKING:
    from conformance.spec.dialect import Dialect


def _print_json(text: str) -> None:
    """A CI runner acts on `##[` anywhere in a line, so that is spelt another way."""
    typer.echo(text.replace("##[", r"##\u005b"))


def list_(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    dialects: Annotated[bool, typer.Option("--dialects", help="List the job APIs, not the behaviours.")] = False,
    **flags: object,
) -> None:
    """List the behaviours and the dialects."""
    from conformance.judge.invariants import INVARIANTS
    from conformance.spec import catalogue

    options = Options.from_flags(flags)
    apis = [
        {"dialect": each.name, "apiVersion": each.api_version, "kind": each.kind, "verifiedOn": each.verified_on}
        for each in catalogue.known_dialects()
    ]
    roots = catalogue.roots(options.cases)
    roots = catalogue.for_template(roots) if options.patterns else roots  # for `--case your-job`
    files = [] if dialects else catalogue.select(catalogue.load_cases(*roots, suite=options.suite), options.patterns)
    behaviours = [
        {"case": file.id, **file.case.model_dump(include={"level", "title", "basis", "reproduces"})} for file in files
    ]
    if not (options.patterns or options.cases):
        behaviours += [
            {"case": each.id, "level": each.level, "title": each.title, "basis": each.basis, "reproduces": []}
            for each in INVARIANTS.values()
        ]
    if as_json:
        return _print_json(json.dumps(apis if dialects else behaviours, indent=2))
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
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    **flags: object,
) -> None:
    """Give the verdicts again, from saved timelines. Changes no file."""
    from conformance.gate.standing import gate
    from conformance.report.terminal import print_summary
    from conformance.store.baseline import load_baseline
    from conformance.store.runs import rejudge

    options = Options.from_flags(flags)
    judged = gate(rejudge(run), load_baseline(options.baseline) if options.baseline else None, options.level, run)
    if as_json:
        _print_json(judged.run.model_dump_json(indent=1))
    else:
        print_summary(Console(), judged.run, judged, None, verbose=options.verbose)
    raise typer.Exit(judged.exit_code)


def coverage(
    operator: Annotated[str, typer.Option(metavar="NAME|FILE", help="A preset, or your own operator file.")],
    source: Annotated[Path, typer.Option(metavar="DIR", help="Its checkout, for the CRDs.")],
    dialect: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="A job API. Default: those that have a CRD there.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with the covered fields too.")] = False,
    **flags: object,
) -> None:
    """Say which fields of each job API the cases set and read."""
    from conformance.spec import catalogue
    from conformance.spec.coverage import measure

    options = Options.from_flags(flags)
    apis = _apis(operator, source.expanduser(), dialect or [])
    files = catalogue.select(catalogue.load_cases(*catalogue.roots(options.cases)), options.patterns)
    found = [measure(api, schema, files) for api, schema in apis]
    if as_json:
        return _print_json(json.dumps([asdict(each) for each in found], indent=2))
    for each in found:
        typer.echo(f"{each.dialect}: {each.cases} case(s)")
        for part, verb, share in (("spec", "set", each.spec), ("status", "read", each.status)):
            typer.echo(f"  {len(share.covered)} of {len(share.covered) + len(share.left)} {part} field(s) {verb}")
            for field in share.left:
                typer.echo(inert(f"    not {verb}: {field}"))


def _apis(operator: str, source: Path, names: list[str]) -> list[tuple["Dialect", Json]]:
    """The job APIs to measure, each with the schema that its CRD has in the checkout."""
    from conformance.operator.source import CRD, read_manifests
    from conformance.spec.dialect import load_dialect
    from conformance.spec.operator import is_path, load_operator
    from conformance.spec.schema import schema_of

    spec = load_operator(operator if is_path(operator) else operator.partition("@")[0])
    if not (globs := [each for process in spec.processes[:1] for each in process.crds]):
        raise InputError(f"the operator file of {spec.name} names no CRDs, so there is no schema to measure against")
    if not (crds := read_manifests(source, globs, [CRD])):
        raise InputError(
            f"--source: {source} has no CRD in {', '.join(globs)}; give the top of a checkout of {spec.name}"
        )
    apis = [(each, schema_of(crds, each)) for each in map(load_dialect, names or spec.dialects)]
    missing = [f"{each.kind} of {each.api_version}" for each, schema in apis if not schema]
    if missing and (names or len(missing) == len(apis)):  # an older release may lack some of its preset's APIs
        raise InputError(f"--source: {source} has no CRD with a schema for {', '.join(missing)}")
    return [(each, schema) for each, schema in apis if schema]
