"""The published matrix as one static page, for finding the release that fixes a bug."""

from dataclasses import dataclass
from itertools import groupby

from conformance import bundled
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import Result, Run
from conformance.report.html import render_page
from conformance.spec import catalogue
from tools.catalogue_page import short_link
from tools.matrix import RED, Cause, Matrix


@dataclass(frozen=True)
class Cell:
    """One behaviour on one release, over its dialects."""

    green: list[str]
    red: dict[int, list[str]]  # dialects, by the number of their cause


def matrix_site(matrix: Matrix) -> str:
    causes = [cause for cause in matrix.causes if matrix.cells(cause)]
    titles = {file.id: file.case.title for file in catalogue.load_cases(bundled.CASES)}
    titles |= {each.id: each.title for each in INVARIANTS.values()}
    columns = [{case: list(rs) for case, rs in groupby(run.results, lambda r: r.case)} for run in matrix.runs]
    rows = [
        (
            case,
            title,
            [_cell(matrix, causes, run, of.get(case, [])) for run, of in zip(matrix.runs, columns, strict=True)],
        )
        for case, title in titles.items()
    ]
    operators = [(name, list(runs)) for name, runs in groupby(matrix.runs, lambda run: run.environment.operator)]
    return render_page("matrix.html", matrix=matrix, operators=operators, rows=rows, causes=causes, short=short_link)


def _cell(matrix: Matrix, causes: list[Cause], run: Run, results: list[Result]) -> Cell:
    red: dict[int, list[str]] = {}
    for result in results:
        if result.verdict in RED and (cause := matrix.cause(run, result)):
            red.setdefault(causes.index(cause) + 1, []).append(result.dialect)
    return Cell([each.dialect for each in results if each.verdict == "pass"], red)
