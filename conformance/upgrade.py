"""The runs that the decision needs."""

from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console

from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.gate.compare import Change, Comparison
from conformance.gate.standing import FAILING
from conformance.gate.upgrade import IN_FLIGHT, Decision, only
from conformance.judge.results import INVARIANT_PREFIX, Run
from conformance.operator.handle import OperatorOptions
from conformance.operator.selection import ITSELF, next_as_first
from conformance.plugin.launch import launch
from conformance.report.terminal import say
from conformance.report.upgrade import publish_decision
from conformance.spec import catalogue
from conformance.store import outfolder
from conformance.store.runs import read_run
from conformance.suite.selection import prepare
from conformance.suite.settings import Settings

CONFIRMING_REPEATS = 3


def upgrade(settings: Settings, console: Console) -> ExitCode:
    old, out = settings.operator, settings.out
    if not (old.upgrade_to or old.upgrade_version):
        raise InputError("name the new version: --upgrade-to with its binary or image, or --upgrade-version on kind")
    new = next_as_first(old, settings.cluster.kind)
    restarted = replace(old, upgrade_to=(ITSELF,), upgrade_sources=(), upgrade_version=None)

    def of(folder: str, operator: OperatorOptions) -> Settings:
        return replace(settings, out=out / folder, operator=operator, flags=_flags(settings.flags, operator))

    # Whatever was selected, the cases with jobs in flight run too.
    cases = tuple(dict.fromkeys([*settings.cases, catalogue.SHIPPED])) if settings.cases else ()
    chosen = tuple(prepare(settings).selected) if settings.patterns or settings.cases else ()
    before = replace(of("before", restarted), cases=cases, patterns=(*chosen, IN_FLIGHT) if chosen else ())
    after, in_flight = of("after", new), replace(of("in-flight", old), cases=cases, patterns=(IN_FLIGHT,))
    for each in (before, after, in_flight):  # so that a mistake costs no run
        prepare(each)
    with outfolder.hold(out):
        outfolder.clear(out)
        first = _run("The old version", before, console, must_start=True)
        moved = _run("The upgrade and rollback, with jobs in flight", in_flight, console)
        second = _run("The new version", after, console)
        if not second.results:
            second.environment.operator = first.environment.operator
            second.environment.operator_version = moved.environment.upgrade_version or "unknown"
        _confirm(first, second, before, after, console)
        publish_decision(decision := Decision(first, second, moved, settings.level), out, console)
    return decision.exit_code


def _flags(typed: Sequence[str], operator: OperatorOptions) -> tuple[str, ...]:
    """For the commands in a report that run one case again, on the version that the report is of."""
    own: dict[str, Sequence[str | None]] = {
        "--operator": [operator.operator],
        "--source": operator.sources,
        "--binary": operator.binaries,
        "--image": [operator.image],
        "--upgrade-to": operator.upgrade_to,
        "--upgrade-source": operator.upgrade_sources,
        "--upgrade-version": [operator.upgrade_version],
    }
    others = [word for before, word in zip(("", *typed), typed, strict=False) if not {before, word} & own.keys()]
    return (*others, *(word for flag, values in own.items() for each in values if each for word in (flag, each)))


def _run(what: str, settings: Settings, console: Console, must_start: bool = False) -> Run:
    say(console, (f"{what} ...", "bold"))
    try:
        gate = launch(prepare(settings), (), console, summarise=False)
    except InfrastructureError as error:
        if must_start or "interrupted by" in str(error):
            raise
        return read_run(settings.out)
    assert gate
    if interruption := next((r.message for r in gate.run.results if "interrupted by SIG" in r.message), None):
        raise InfrastructureError(interruption.removeprefix("not run: "))
    return gate.run


def _confirm(old: Run, new: Run, before: Settings, after: Settings, console: Console) -> None:
    """What seems broken may be a race of the old version too, and an error may not recur. No failure is undone."""
    groups = Comparison(only(old, False), only(new, False)).groups
    for name, run, settings in (("old", old, before), ("new", new, after)):
        doubted = [pair.base for pair in groups[Change.BROKEN] if pair.latest.verdict in FAILING and run is old]
        doubted += [each for each in only(run, False).results if each.verdict == "error"]
        cells = frozenset((r.case, r.dialect) for r in doubted if r and not r.case.startswith(INVARIANT_PREFIX))
        if cells and run.complete:
            again = replace(settings, out=settings.out.with_name(f"{settings.out.name}-again"), cells=cells)
            repeated = _run(
                f"{len(cells)} again, on the {name} version", replace(again, repeat=CONFIRMING_REPEATS), console
            )
            judged = {
                (r.case, r.dialect): r
                for r in repeated.results
                if (r.case, r.dialect) in cells and r.verdict != "error"
            }
            run.results = [judged.get((each.case, each.dialect), each) for each in run.results]
