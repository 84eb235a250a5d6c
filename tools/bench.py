"""`make bench`: times the real commands against the speed targets. Run it on a quiet machine.

A ratio is taken within a round, and the table shows the median of the rounds.
Exits with 1 if a target was missed, or else with 3 if a row could not be measured.
"""

import argparse
import compileall
import json
import os
import statistics
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from conformance.cluster.tools import control_plane
from conformance.errors import ConformanceError, ExitCode
from conformance.spec.workload import DEFAULT_IMAGE
from conformance.store.files import write_file
from tools.bench_rows import ROWS, Figure, Round, Setup, obstacle
from tools.bench_runs import Measurement
from tools.exits import exit_with


@dataclass
class Outcome:
    skipped: dict[str, str] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[list[Figure]]] = field(default_factory=dict)  # by row, then by round
    timings: dict[str, list[Measurement]] = field(default_factory=dict)

    def medians(self) -> list[tuple[str, Figure, list[float]]]:
        """Each figure's row, its median and its value in every round. A row that broke in any round has none."""
        found = []
        for row, rounds in self.rows.items():
            for series in () if row in self.broken else zip(*rounds, strict=True):
                values = [each.value for each in series]
                found.append((row, replace(series[0], value=statistics.median(values)), values))
        return found

    @property
    def exit_code(self) -> ExitCode:
        if not all(figure.met for _, figure, _ in self.medians()):
            return ExitCode.FAILED
        return ExitCode.UNJUDGED if self.broken or not self.rows else ExitCode.OK


def play(round_: Round, rows: Sequence[str], outcome: Outcome) -> None:
    with round_.stack:
        for row in rows:
            if row not in outcome.broken:
                try:
                    figures = ROWS[row](round_)
                    outcome.rows.setdefault(row, []).append(figures)
                except ConformanceError as error:
                    outcome.broken[row] = str(error)
                    print(f"{row} could not be measured")
    for name, timing in round_.timings.items():
        outcome.timings.setdefault(name, []).append(timing)


def save(outcome: Outcome, path: Path) -> None:
    document = {
        "cores": os.cpu_count(),
        "figures": [
            {"row": row, **asdict(figure), "met": figure.met, "rounds": values}
            for row, figure, values in outcome.medians()
        ],
        "skipped": outcome.skipped,
        "broken": outcome.broken,
        "timings": {name: list(map(asdict, timings)) for name, timings in outcome.timings.items()},
    }
    write_file(path, json.dumps(document, indent=1) + "\n")


def _median(values: Iterable[float], digits: int) -> str:
    median = statistics.median(values)
    return f"{median:.{digits}f}" if median else ""


def show(outcome: Outcome, console: Console) -> None:
    runs = Table(
        "Medians", "Seconds", "CPU", "Slowest case", "Harness MB", "Control plane MB", "Errors", box=box.SIMPLE
    )
    for name, timings in outcome.timings.items():
        runs.add_row(
            name,
            _median((each.seconds for each in timings), 2),
            _median((each.all_cpu for each in timings), 1),
            _median((each.slowest_case for each in timings), 1),
            _median((each.harness_mb for each in timings), 0),
            _median((each.control_plane_mb for each in timings), 0),
            " ".join(str(each.verdicts.get("error", 0)) for each in timings if each.verdicts),
        )
    figures = Table("Row", "Measure", "Median", "Rounds", "Target", "Result", box=box.SIMPLE)
    for row, figure, values in outcome.medians():
        figures.add_row(
            row,
            figure.measure,
            f"{figure.value:.2f}{figure.unit}",
            " ".join(f"{value:.2f}" for value in values),
            f"at {'least' if figure.at_least else 'most'} {figure.limit:g}{figure.unit}",
            "met" if figure.met else "MISSED",
        )
    console.print(*(table for table in (runs, figures) if table.row_count))
    for heading, reasons in (("Skipped", outcome.skipped), ("Could not measure", outcome.broken)):
        for row, reason in reasons.items():
            console.print(f"{heading} {row}: {reason}", markup=False, soft_wrap=True)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", action="append", choices=ROWS, help="measure this row; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, metavar="N")
    for name in ("operator", "source", "binary"):
        parser.add_argument(f"--{name}", action="append", default=[], help="as `conformance run` has it")
    parser.add_argument("--against", metavar="FILE", help="the `conformance` command of a version to compare with")
    parser.add_argument("--node-image", metavar="REF", help="for kind")
    parser.add_argument("--workload-image", metavar="REF", default=DEFAULT_IMAGE, help="for kind")
    parser.add_argument("--out", type=Path, default=Path("reports/bench"), metavar="DIR")
    given = parser.parse_args(argv)
    if given.rounds < 1:
        parser.error("--rounds must be at least 1")
    flags = [f"--{name}={value}" for name in ("operator", "source", "binary") for value in getattr(given, name)]
    setup = Setup(flags, given.node_image, given.workload_image, given.against)
    asked = [row for row in ROWS if row in (given.only or ROWS)]
    outcome = Outcome(skipped={row: reason for row in asked if (reason := obstacle(row, setup))})
    rows = [row for row in asked if row not in outcome.skipped]
    if set(rows) - {"commands", "chainsaw"}:
        control_plane(None, None, print)  # a download is no part of any figure
    compileall.compile_dir(Path(__file__).parents[1] / "conformance", quiet=1)  # as pip does for an installed package
    for number in range(1, given.rounds + 1):
        play(Round(setup, number, given.out / f"round-{number}"), rows, outcome)
        save(outcome, given.out / "bench.json")
    show(outcome, Console(width=130, highlight=False))
    print(f"Figures: {given.out / 'bench.json'}")
    return outcome.exit_code


if __name__ == "__main__":
    try:
        exit_with(main)
    except KeyboardInterrupt:
        print("Interrupted; bench.json has the rounds that were finished.", file=sys.stderr)
        sys.exit(ExitCode.UNJUDGED)
