"""The published matrix: compact runs under `reports/matrix`, and the cause of each red cell.

`python -m tools.matrix RUN...` adds runs to it; a partial run replaces only its own cells. Runs of the lifecycle suite
go in a folder for their cluster, and the others, with their measurements, in one for their suite.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import RootModel

from conformance import bundled
from conformance.errors import ExitCode
from conformance.gate.provisional import is_provisional
from conformance.judge.invariants import INVARIANTS
from conformance.judge.referee import CRASHED
from conformance.judge.results import FAILING, INVARIANT_PREFIX, SUITES, Result, Run, Trial
from conformance.report.side_by_side import RUNNING, is_a_start, rise
from conformance.report.text import count
from conformance.spec import catalogue, support
from conformance.spec.case import CaseFile, Link, Names
from conformance.spec.dialect import load_dialect
from conformance.spec.model import Json, Model, load
from conformance.spec.plan import plans
from conformance.spec.steps import step_identity
from conformance.store.runs import read_run
from tools.exits import exit_with

MATRIX = bundled.CASES.parent / "reports" / "matrix"
RED = ("fail", "flaky", "error")
_KEPT = {
    "case",
    "dialect",
    "level",
    "verdict",
    "message",
    "reason",
    "untestable",
    "seconds",
    "failing_steps",
    "exposed_by",
}
_KEPT_OF_A_TRIAL = {"variant", "repeat", "verdict", "message", "untestable", "measurements", "bottlenecks", "outcome"}


class Cause(Model):
    operator: str
    versions: Names = []
    dialects: Names = []
    cases: Names
    why: str
    reports: list[Link] = []
    """Upstream reports of it; with none, none was found."""
    source: str = ""
    """Where it is, in the operator's repository."""
    racy: bool = False
    signatures: dict[str, list[str]] = {}
    """For a bug that can strike in any case: how it breaks each invariant."""
    any_step: bool = False
    """It always fails, but which step sees it first depends on the node."""
    explored: bool = False
    """`conformance explore` found it."""

    def covers(self, run: Run, result: Result) -> bool:
        return (
            run.environment.operator == self.operator
            and run.environment.operator_version in (self.versions or [run.environment.operator_version])
            and result.dialect in (self.dialects or [result.dialect])
            and result.case in self.cases
        )


@dataclass(frozen=True)
class Matrix:
    runs: list[Run]  # of the lifecycle, on the local cluster where that can check a case; by operator, oldest first
    on_kind: list[Run]
    causes: list[Cause]
    measured: Sequence[Run] = ()  # of the other suites, each in the same order

    @property
    def all_runs(self) -> list[Run]:
        return [*self.runs, *self.measured]

    def cause(self, run: Run, result: Result) -> Cause | None:
        return next((each for each in self.causes if each.covers(run, result)), None)

    def cells(self, cause: Cause) -> list[tuple[Run, Result]]:
        return [(run, result) for run, result, its_cause in self._red if its_cause is cause]

    @cached_property
    def _red(self) -> list[tuple[Run, Result, Cause | None]]:
        red = ((run, each) for run in self.all_runs for each in run.results if each.verdict in RED)
        return [(run, each, self.cause(run, each)) for run, each in red]

    def green_on(self, cause: Cause) -> tuple[str, int]:
        """Find the first later release that passes its cells, if any; and how many are red there for another cause."""
        cells = self.cells(cause)
        last, wanted = cells[-1][0], {result.cell for _, result in cells}
        for run in self.later_than(last):
            same = [each for each in run.results if each.cell in wanted]
            if any(each.verdict == "pass" for each in same):
                return run.environment.operator_version, sum(each.verdict in RED for each in same)
        return "", 0

    def seen_on(self, cause: Cause) -> str:
        """Say where it fails, and apart from that where it only kept a case from being judged."""
        parts = []
        for words, verdicts in (("Red on", FAILING), ("Not judged on", ("error",))):
            if cells := [(run, each) for run, each in self.cells(cause) if each.verdict in verdicts]:
                versions = dict.fromkeys(run.environment.operator_version for run, _ in cells)
                parts.append(
                    f"{words} {', '.join(versions)} ({', '.join(sorted({each.dialect for _, each in cells}))})"
                )
        return ". ".join(parts)

    def fate(self, cause: Cause) -> tuple[str, str]:
        """Say no more of a fix than later releases showed. The verdict that comes first gives the colour."""
        last, (version, others) = self.cells(cause)[-1][0], self.green_on(cause)
        if version and cause.racy:
            return "known", f"A race that was not seen on {version}, which proves no fix"
        if version:
            rest = f", but for {count(others, 'result')} with another cause" if others else ""
            return "pass", f"Green on {version}{rest}"
        if self.later_than(last) or all(each.verdict == "error" for run, each in self.cells(cause) if run is last):
            return "unsupported", "The tested releases do not show whether it is fixed"
        return "fail", f"{'A race, seen on' if cause.racy else 'Still in'} the newest tested release"

    def later_than(self, run: Run) -> list[Run]:
        """List the runs of the same suite on later releases of the same operator."""
        line = run.environment.suite, run.environment.operator
        same = (each for each in self.all_runs if (each.environment.suite, each.environment.operator) == line)
        return [each for each in same if _order(each) > _order(run)]

    @property
    def newest(self) -> list[Run]:
        return [run for run in self.runs if not self.later_than(run)]


def run_name(run: Run) -> str:
    return f"{run.environment.operator}-{run.environment.operator_version}"


def missing_cases(run: Run, files: Sequence[CaseFile]) -> set[str]:
    """Find the cases that the run lacks, though one of its dialects can express them and they need no neighbour.

    A provisional case may have to wait until that release is next built.
    """
    dialects = [load_dialect(name) for name in {each.dialect for each in run.results}]
    ran = {each.case for each in run.results}
    return {
        file.id
        for file in files
        if not (file.id in ran or file.case.with_)
        and not all(
            is_provisional(file.id, each.name) or support.unsupported(plan)
            for each in dialects
            for plan in plans(file, each)
        )
    }


def load_matrix() -> Matrix:
    def runs(folder: str) -> list[Run]:
        return sorted(map(read_run, (MATRIX / folder).glob("*.json")), key=_order)

    on_kind = runs("kind")
    whole = [_completed(run, on_kind) for run in runs("local")]
    files = {file.id: file for file in catalogue.load_cases(bundled.CASES)}
    for result in (each for run in whole for each in run.results if each.verdict in FAILING):
        for step in result.failing_steps:
            step.id = step.id or _identities(result, files.get(result.case), step.variant).get(step.words, "")
    measured = [run for suite in SUITES for run in runs(suite)]
    return Matrix(whole, on_kind, load(RootModel[list[Cause]], MATRIX / "causes.yaml").root, measured)


def _identities(result: Result, file: CaseFile | None, variant: str) -> dict[str, str]:
    """Map the words of each step at which a result can fail to its identity, for runs that recorded only words."""
    if result.is_invariant:
        return {"invariant": "invariant"}
    steps = file.variants[variant].steps if file and variant in file.variants else []
    found = dict(zip(_numbered(map(step_identity, steps)), _numbered(step.identity for step in steps), strict=True))
    return found | {"the operator crashed": CRASHED}


def _numbered(names: Iterable[str]) -> Iterator[str]:
    """Number a name from its second use on, as the referee does."""
    uses: Counter[str] = Counter()
    for name in names:
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name} #{uses[name]}"


def _completed(run: Run, on_kind: list[Run]) -> Run:
    """Add to a local run the results that only a real kubelet could give."""
    cells = {each.cell: each for each in run.results}
    for result in (each for other in on_kind if run_name(other) == run_name(run) for each in other.results):
        local = cells.get(cell := result.cell)
        if result.verdict != "unsupported" and not result.is_invariant:
            cells[cell] = result if local is None or local.untestable else local
    return run.model_copy(update={"results": [cells[each] for each in sorted(cells)]})


def _order(run: Run) -> tuple[str, list[int]]:
    return run.environment.operator, [int(part) for part in re.findall(r"\d+", run.environment.operator_version)]


def add(run: Run) -> Path:
    """Add a run to the matrix. A run of upgrade cases alone counts for the release that they moved to."""
    if run.environment.upgrade_version and all(
        each.case.startswith(("upgrade/", INVARIANT_PREFIX)) for each in run.results
    ):
        to = run.environment.model_copy(
            update={"operator_version": run.environment.upgrade_version, "upgrade_version": ""}
        )
        run = run.model_copy(
            update={"environment": to, "results": [r for r in run.results if r.case.startswith("upgrade/")]}
        )
    is_lifecycle = run.environment.suite == catalogue.LIFECYCLE
    is_partial = len(run.selection.cases) > (0 if is_lifecycle else 1)  # another suite is itself listed as a choice
    path = MATRIX / (run.environment.cluster if is_lifecycle else run.environment.suite) / f"{run_name(run)}.json"
    cells = {each.cell: each for each in run.results}
    earlier = read_run(path) if path.exists() else run
    dialects = {each.dialect for each in run.results}
    for old in earlier.results:
        new = cells.get(cell := old.cell)
        if new is None:
            cells |= {cell: old} if is_partial or old.dialect not in dialects else {}
        elif new.untestable and old.verdict != "unsupported":  # as another run had the neighbour or the next version
            cells[cell] = old
        elif is_partial and old.is_invariant and old.verdict in RED:
            # A few cases cannot acquit an invariant that others broke.
            cells[cell] = old.model_copy(update={"exposed_by": sorted({*old.exposed_by, *new.exposed_by})})
    run.environment.neighbours = earlier.environment.neighbours | run.environment.neighbours
    known = {*INVARIANTS, *catalogue.shipped_ids(bundled.CASES)}
    rows = [json.dumps(_row(cells[cell], with_trials=not is_lifecycle)) for cell in sorted(cells) if cell[0] in known]
    path.parent.mkdir(parents=True, exist_ok=True)
    # An image that was built for the run may bear a published one's name.
    environment = run.environment.model_dump_json(exclude={"operator_image", "operator_digest"})
    head = f'{{"format": 1, "environment": {environment}, "results": [\n'
    path.write_text(head + ",\n".join(rows) + "\n]}\n", encoding="utf-8")
    return path


def _row(result: Result, with_trials: bool) -> Json:
    row = _brief(result.model_dump(include=_KEPT, exclude_defaults=True))
    if with_trials and not result.is_invariant and result.verdict != "unsupported":
        row["trials"] = [_trial_row(trial) for trial in result.trials]
    return row


def _trial_row(trial: Trial) -> Json:
    """Of the series, only the one that the page draws is kept."""
    row = _brief(trial.model_dump(include=_KEPT_OF_A_TRIAL, exclude_defaults=True))
    return row | ({"series": {RUNNING: rise(trial)}} if is_a_start(trial) else {})


def _brief(row: Json) -> Json:
    """Shorten the message, and drop a panic's stack, which has the paths of the machine that built the operator."""
    return row | {"message": "" if row["verdict"] == "pass" else row["message"].partition("\n\ngoroutine ")[0][:300]}


def main(folders: Sequence[str]) -> int:
    for run in [read_run(Path(folder)) for folder in folders]:  # all are read before any is added
        print(add(run) if run.complete else f"skipped {run_name(run)}: it is incomplete")
    return ExitCode.OK


if __name__ == "__main__":
    exit_with(lambda: main(sys.argv[1:]))
