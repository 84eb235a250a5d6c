"""Runs to report on."""

import base64
import io
import json
import re
import shutil
import zlib
from pathlib import Path

import typer
from rich.console import Console
from typer.testing import CliRunner

from conformance.cli import reporting
from conformance.judge.results import Environment, FailingStep, Result, Run, Selection, StepResult, Trial
from conformance.report.terminal import print_summary
from conformance.store.baseline import Baseline
from conformance.store.migrations import steps_from_words
from conformance.store.runs import read_run, write_run

RECORDED = Path(__file__).parent / "recorded"
HOSTILE = (
    "::warning::</script><script>document.title='ran'</script>\"'><img src=x> a | b ]]> \x1b[31m \x00 \udcff\r"
    "\n::error::injected\n# [link](x) *y* [bold]x[/nope] ##[error] 100%0A @someone\n```\n{{ 7 * 7 }}"
)


def result(case="ttl/a", verdict="pass", dialect="job", level="core", step=None, **more):
    """`step` gives the failing steps by their words alone."""
    if step is None:
        step = "the job is deleted" if verdict in ("fail", "flaky") else ""
    more = {"message": "m", "failing_steps": steps_from_words(step)} | more
    return Result(case=case, dialect=dialect, level=level, verdict=verdict, **more)


def run(*results, version="v1", selection=None, **more):
    environment = Environment(operator="op", operator_version=version)
    return Run(environment=environment, results=list(results), selection=Selection(**selection or {}), **more)


def measured(variant="", verdict="pass", series=None, **measurements):
    steps = [("submit the job", 0), ("delete rank 1", 4)]
    steps = [StepResult(text=text, kind="action", line=1, status="passed", start=t, end=t) for text, t in steps]
    figures = {"measurements": measurements, "series": series or {}}
    return Trial(verdict=verdict, message="m", variant=variant, seconds=20, steps=steps, **figures)


def trained():
    """Made-up results of the training suite."""
    steps = {f"step: rank {rank}": [(1, 1), (4, 13), (12, 11), (19, 30)] for rank in range(2)}
    deleted = [measured(f"rank={n}", series=steps, recovery=8 + 4 * n, stepsRedone=3) for n in range(2)]
    made = run(
        result("training/on-failure/pod-deleted", trials=deleted),
        result("training/on-failure/undisturbed", trials=[measured(firstStep=1)]),
        result("training/never/pod-deleted", trials=[measured(failure=2.5)]),
        result("training/exit-code/pod-deleted", "fail", level="advisory"),
    )
    made.environment.suite = "training"
    return made


def baseline(*known, passing=None):
    entries = [{"case": "ttl/a", "dialect": "job", "step": "the job is deleted"} | entry for entry in known]
    return Baseline.model_validate({"format": 1, "known": entries, "passing": passing})


def saved(folder, a_run):
    write_run(a_run, folder)
    return folder


def recorded(folder):
    """A copy of a run of Kubernetes' Job controller, with one failure and its evidence."""
    shutil.copytree(RECORDED, folder)
    return read_run(folder)


def terminal(gate, verbose=False, **options):
    console = Console(file=io.StringIO(), width=80, **options)
    print_summary(console, gate.run, gate, Path("out"), verbose=verbose)
    return console.file.getvalue()


def command(*arguments):
    app = typer.Typer()
    for function in (reporting.report, reporting.baseline, reporting.snapshot, reporting.compare, reporting.explain):
        app.command()(function)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def hostile(folder):
    """The recorded run, with HOSTILE wherever other people's text goes."""
    real = recorded(folder)
    subject, timeline = real.results[0], next(folder.rglob("timeline.jsonl"))
    entries = [json.loads(line) for line in timeline.read_text().splitlines()]
    for entry in entries:
        entry |= {"text": HOSTILE} if "text" in entry else {}
        for event in entry.get("items", []):
            event["message"] = HOSTILE
    timeline.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    raw = HOSTILE.encode(errors="surrogateescape")
    timeline.with_name("job.yaml").write_bytes(raw)
    (folder / "logs").mkdir(exist_ok=True)
    (folder / "logs/operator.log").write_bytes(entries[0]["namespace"].encode() + b" " + raw)
    for name in ("title", "message", "expected", "seen", "file", "rerun"):
        setattr(subject, name, HOSTILE)
    subject.failing_steps = [FailingStep(variant=HOSTILE, id=HOSTILE, words=HOSTILE)]
    subject.basis, subject.reproduces = "javascript:document.title='ran'", [HOSTILE]
    for step in subject.trials[0].steps:
        step.text = HOSTILE
    real.results.append(result(HOSTILE, "error", dialect=HOSTILE, message=HOSTILE))
    real.sources[subject.case] = real.environment.operator = HOSTILE
    real.problems = [HOSTILE]
    return real


def unpacked(page):
    """The HTML of every cell's panel."""
    panels = re.findall(r'data-cells="[^"]*">([^<]*)<', page.read_text())
    return "".join(zlib.decompress(base64.b64decode(panel)).decode() for panel in panels)
