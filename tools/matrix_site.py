"""The published matrix as one page, for choosing an operator and a release, or finding the fix of a bug."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from conformance import bundled
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import FAILING, Result, Run
from conformance.report import measures, side_by_side
from conformance.report.html import by_area, render_page
from conformance.report.side_by_side import Column, Entry
from conformance.spec import catalogue
from tools.matrix import RED, Cause, Matrix


@dataclass(frozen=True)
class Api:
    """One job API on the newest release of its operator, in brief."""

    column: Column
    lifecycle: Entry | None
    core: list[Result]  # its failures at that level, in shared behaviours
    own_core: int  # and how many in others
    faults: Entry | None
    scale: Entry | None


@dataclass(frozen=True)
class Release:
    run: Run
    mends: list[int]  # the numbers of causes
    brings: list[int]


def matrix_site(matrix: Matrix) -> str:
    causes = [cause for cause in matrix.causes if matrix.cells(cause)]
    numbers = {id(cause): number for number, cause in enumerate(causes, 1)}
    files = catalogue.load_cases(bundled.CASES, suite=None)
    about = {file.id: (file.case.title, file.case.level) for file in files}
    about |= {each.id: (each.title, each.level) for each in INVARIANTS.values()}

    def link(run: Run, result: Result) -> str:
        cause = matrix.cause(run, result) if result.verdict in RED else None
        return f"cause-{numbers[id(cause)]}" if cause else ""

    def columns_of(runs: Sequence[Run]) -> list[Column]:
        titled = [run.model_copy(update={"results": [_titled(each, about) for each in run.results]}) for run in runs]
        return [
            c for run in titled for c in side_by_side.columns_of(run, run.environment.operator_name, partial(link, run))
        ]

    columns = columns_of(matrix.runs)
    newest = [each for each in columns if not matrix.later_than(each.run)]
    measured = columns_of([run for run in matrix.measured if not matrix.later_than(run)])
    cases = {result.case for column in columns for result in column.results if result.verdict != "unsupported"}
    return render_page(
        "matrix.html",
        ("filters.js",),
        matrix=matrix,
        apis=_apis(newest, measured),
        common=len(side_by_side.common_cases(newest)),
        releases=[_release(matrix, causes, run) for run in matrix.runs],
        grids=side_by_side.grids([*newest, *measured]),
        columns=[(each, {result.case: result for result in each.results}) for each in columns],
        areas=by_area(cases & about.keys(), cases),
        about=about,
        causes=causes,
    )


def _titled(result: Result, about: Mapping[str, tuple[str, str]]) -> Result:
    return result.model_copy(update={"title": about.get(result.case, ("",))[0]})


def _apis(newest: Sequence[Column], measured: Sequence[Column]) -> list[Api]:
    common, apis = side_by_side.common_cases(newest), []
    for column in newest:
        judged = [each for each in column.judged("lifecycle") if each.case in common]
        core = [each for each in column.results if each.verdict in FAILING and each.level == "core"]
        shared = [each for each in core if each.case in common]
        own = [each for each in measured if each.dialect == column.dialect]
        faults = _survived([result for each in own for result in each.judged("training")])
        apis.append(Api(column, side_by_side.score(judged), shared, len(core) - len(shared), faults, _start(own)))
    return apis


def _survived(results: Sequence[Result]) -> Entry | None:
    """Count the faults that training outlives under some policy, of those tried under one that promises it."""
    faults: dict[str, bool] = {}
    for result in filter(side_by_side.is_of_a_fault, results):
        fault = result.case.rpartition("/")[2]
        if (tone := side_by_side.survival(result).tone) != "ends":
            faults[fault] = faults.get(fault, False) or tone == "pass"
    faults.pop(side_by_side.NO_FAULT, None)
    lost = ", ".join(fault for fault, survives in faults.items() if not survives)
    entry = Entry(f"{sum(faults.values())} of {len(faults)}", "known" if lost else "pass", (), "surviving-faults", lost)
    return entry if faults else None


def _start(columns: Sequence[Column]) -> Entry | None:
    if not (trial := side_by_side.largest_start(r for each in columns if not each.is_tuned for r in each.results)):
        return None
    text = f"{measures.amount('pods', [trial])} pods in {measures.amount('running', [trial])}"
    return Entry(text, link="scale", tooltip=measures.bottlenecks([trial], "running"))


def _release(matrix: Matrix, causes: Sequence[Cause], run: Run) -> Release:
    """A race is neither mended nor brought, as one run cannot tell."""
    environment, release = run.environment, Release(run, [], [])
    earlier = [each for each in matrix.runs if any(later is run for later in matrix.later_than(each))]
    passed = {result.cell for each in earlier[-1:] for result in each.results if result.verdict == "pass"}
    for number, cause in enumerate(causes, 1):
        failing = [(each, result) for each, result in matrix.cells(cause) if result.verdict in FAILING]
        if cause.operator == environment.operator and failing and not cause.racy:
            if matrix.green_on(cause)[0] == environment.operator_version:
                release.mends.append(number)
            elif failing[0][0] is run and all(result.cell in passed for each, result in failing if each is run):
                release.brings.append(number)
    return release
