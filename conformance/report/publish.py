"""Writing every rendering of a run into its folder."""

from pathlib import Path

from conformance.judge.results import Level, Run
from conformance.report.baseline import Baseline
from conformance.report.gate import Gate, gate
from conformance.report.store import without_secrets, write_run


def publish(run: Run, out: Path, baseline: Baseline | None, level: Level = "extended") -> Gate:
    write_run(run, out)
    return gate(without_secrets(run), baseline, level)
