"""`coverage`: how much of an operator's job APIs the cases touch. It needs no cluster."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conformance.cli import flags
from conformance.errors import InputError

if TYPE_CHECKING:
    from conformance.spec.dialect import Dialect
    from conformance.spec.model import Json


def coverage(
    operator: Annotated[str, typer.Option(metavar="NAME|FILE", help="A preset, or your own operator file.")],
    source: Annotated[Path, typer.Option(metavar="DIR", help="Its checkout, for the CRDs.")],
    dialect: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="A job API. Default: those that have a CRD there.")
    ] = None,
    case: flags.Patterns = None,
    cases: flags.Cases = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with the covered fields too.")] = False,
) -> None:
    """Say which fields of each job API the cases set and read."""
    from conformance.cli.inspecting import json_for_a_log
    from conformance.report.text import inert
    from conformance.spec import catalogue
    from conformance.spec.coverage import measure

    apis = _apis(operator, source.expanduser(), dialect or [])
    files = catalogue.select(catalogue.load_cases(*catalogue.roots(cases or ())), case or ())
    found = [measure(api, schema, files) for api, schema in apis]
    if as_json:
        return typer.echo(json_for_a_log(json.dumps([asdict(each) for each in found], indent=2)))
    for each in found:
        typer.echo(f"{each.dialect}: {each.cases} case(s)")
        for part, verb, share in (("spec", "set", each.spec), ("status", "read", each.status)):
            typer.echo(f"  {len(share.covered)} of {len(share.covered) + len(share.left)} {part} field(s) {verb}")
            for field in share.left:
                typer.echo(inert(f"    not {verb}: {field}"))


def _apis(operator: str, source: Path, names: list[str]) -> list[tuple["Dialect", "Json"]]:
    from conformance.operator.source import CRD, read_manifests
    from conformance.spec.dialect import load_dialect
    from conformance.spec.operator import is_path, load_operator

    spec = load_operator(operator if is_path(operator) else operator.partition("@")[0])
    if not (globs := [each for process in spec.processes[:1] for each in process.crds]):
        raise InputError(f"the operator file of {spec.name} names no CRDs, so there is no schema to measure against")
    if not (crds := read_manifests(source, globs, [CRD])):
        raise InputError(
            f"--source: {source} has no CRD in {', '.join(globs)}; give the top of a checkout of {spec.name}"
        )
    apis = [(each, _schema(crds, each)) for each in map(load_dialect, names or spec.dialects)]
    missing = [f"{each.kind} of {each.api_version}" for each, schema in apis if not schema]
    if missing and (names or len(missing) == len(apis)):  # an older release may lack some of its preset's APIs
        raise InputError(f"--source: {source} has no CRD with a schema for {', '.join(missing)}")
    return [(each, schema) for each, schema in apis if schema]


def _schema(crds: list["Json"], dialect: "Dialect") -> "Json":
    from conformance.spec.paths import read

    group, _, version = dialect.api_version.rpartition("/")
    own = (each for each in crds if (read(each, "spec.group"), read(each, "spec.names.kind")) == (group, dialect.kind))
    schema = read(next(own, {}), f"spec.versions[name={version}].schema.openAPIV3Schema")
    return schema if isinstance(schema, dict) else {}
