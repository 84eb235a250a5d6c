"""The `upgrade` command: it runs the old version, the move with jobs in flight and the new version, and decides."""

from collections.abc import Mapping
from dataclasses import replace

from rich.console import Console

from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.gate.compare import IN_FLIGHT, Change, Comparison, Decision, only
from conformance.judge.results import FAILING, INVARIANT_PREFIX, Result, Run
from conformance.operator.selection import ITSELF, next_as_first
from conformance.options import Options
from conformance.plugin.launch import launch
from conformance.report.publish import publish_decision
from conformance.report.terminal import say
from conformance.spec import catalogue
from conformance.store import outfolder
from conformance.store.runs import read_run
from conformance.suite.lifecycle import Runner
from conformance.suite.rechecks import Reruns
from conformance.suite.selection import complete_options, prepare
from conformance.trial.requests import Cell

CONFIRMING_REPEATS = 3


def upgrade(flags: Mapping[str, object], console: Console) -> ExitCode:
    options = complete_options(flags)
    old, out = options.operator, options.out
    if not (old.upgrade_to or old.upgrade_version):
        raise InputError("name the new version: --upgrade-to with its binary or image, or --upgrade-version on kind")
    new = next_as_first(old, options.cluster.kind)
    restarted = replace(old, upgrade_to=(ITSELF,), upgrade_sources=(), upgrade_version=None)

    # Whatever was selected, the cases with jobs in flight run too.
    cases = tuple(dict.fromkeys([*options.cases, catalogue.SHIPPED])) if options.cases else ()
    patterns = (*prepare(options).selected, IN_FLIGHT) if options.patterns or options.cases else ()
    before = replace(options.with_operator(restarted), out=out / "before", cases=cases, patterns=patterns)
    in_flight = replace(options, out=out / "in-flight", cases=cases, patterns=(IN_FLIGHT,))
    after = replace(options.with_operator(new), out=out / "after")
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
        # What seems broken may be a race of the old version too. No failure of the new version is undone.
        broken = Comparison(only(first, False), only(second, False)).groups[Change.BROKEN]
        passed_before = [pair.base for pair in broken if pair.base and pair.latest.verdict in FAILING]
        _look_again("old", first, passed_before, before, console)
        _look_again("new", second, [], after, console)
        publish_decision(decision := Decision(first, second, moved, options.level), out, console)
    return decision.exit_code


def _run(what: str, options: Options, console: Console, must_start: bool = False) -> Run:
    """A version that does not start gives a run with no results. A signal ends the whole command."""
    say(console, (f"{what} ...", "bold"))
    runner = Runner(prepare(options), console, summarise=False)
    try:
        launch(runner)
    except InfrastructureError:
        if must_start or runner.signals.received:
            raise
        return read_run(options.out)
    if runner.signals.received:
        raise InfrastructureError(runner.signals.received)
    assert runner.gate
    return runner.gate.run


def _look_again(version: str, run: Run, doubted: list[Result], options: Options, console: Console) -> None:
    """Repeats the doubted results and the run's errors. A repeat that could be judged takes the result's place."""

    def repeat(due: Mapping[Cell, range]) -> list[tuple[Cell, Result]]:
        out = options.out.with_name(f"{options.out.name}-again")
        again = replace(options, out=out, cells=frozenset(due), repeat=max(map(len, due.values())))
        repeated = _run(f"{len(due)} again, on the {version} version", again, console)
        return [((each.case, each.dialect), each) for each in repeated.results]

    def fails(_: Cell, result: Result) -> bool | None:
        return None if result.verdict == "error" else result.verdict in FAILING

    doubted = doubted + [each for each in only(run, False).results if each.verdict == "error"]
    cells = [(each.case, each.dialect) for each in doubted if not each.case.startswith(INVARIANT_PREFIX)]
    answers = Reruns(repeat, CONFIRMING_REPEATS).tell(cells if run.complete else [], fails)
    judged = {cell: answer.judged[0] for cell, answer in answers.items() if answer.judged}
    run.results = [judged.get((each.case, each.dialect), each) for each in run.results]
