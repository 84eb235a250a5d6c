"""The rows of the speed table: which commands each one times, and what it makes of the times."""

import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

from conformance import bundled
from conformance.cluster import docker
from conformance.errors import InfrastructureError
from conformance.spec import catalogue, support
from conformance.spec.dialect import load_dialect
from conformance.spec.plan import plans
from conformance.spec.workload import DEFAULT_IMAGE
from tools.bench_chainsaw import SharedKind, behaviour_flags, shared_kind
from tools.bench_runs import CONFORMANCE, Measurement, time_command, time_run

JOB = "--operator=kubernetes-job"
INSTANT_CASE = "validation/no-containers"  # the API server refuses the job, so nothing is waited for
ONE_KIND = "pytorchjob"
FEW, MANY = 60, 600
CHAINSAW_TURN = 8  # on two cores, this many at a time can beat all at once


@dataclass(frozen=True)
class Figure:
    measure: str
    value: float
    unit: str
    limit: float
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


@dataclass(frozen=True)
class Setup:
    operator_flags: Sequence[str] = ()
    node_image: str | None = None
    workload_image: str = DEFAULT_IMAGE
    against: str | None = None  # the `conformance` command of another version


@dataclass
class Round:
    """One pass over the rows, which share its kind cluster until `stack` is closed."""

    setup: Setup
    number: int
    out: Path
    stack: ExitStack = field(default_factory=ExitStack)
    timings: dict[str, Measurement] = field(default_factory=dict)

    def record(self, name: str, measure: Callable[[Path], Measurement]) -> Measurement:
        print(f"Round {self.number}: {name} ... ", end="", flush=True)
        timing = self.timings[name] = measure(self.out / name)
        print(f"{timing.seconds:.2f} s")
        return timing

    def run(self, name: str, *flags: str, must_pass: bool = False, weigh: bool = False) -> Measurement:
        return self.record(name, lambda out: time_run(flags, out, must_pass, weigh))

    def chainsaw(self, name: str, parallel: int | None = None) -> Measurement:
        return self.record(name, lambda out: self.kind.chainsaw(out.with_suffix(".log"), parallel))

    @cached_property
    def kind(self) -> SharedKind:
        """Chainsaw's first run on it belongs to the start from nothing, and warms it for both sides."""
        self.kind = self.stack.enter_context(shared_kind(self.setup.node_image, self.setup.workload_image))
        self.record("kind-start", lambda _: self.kind.start)
        self.chainsaw("chainsaw-on-new-kind")
        return self.kind


def commands(round_: Round) -> list[Figure]:
    def seconds(*words: str | Path) -> float:
        argv, name = [*CONFORMANCE, *words], str(words[0]).lstrip("-")
        return round_.record(name, lambda out: time_command(argv, out.with_suffix(".log"))).seconds

    asked: list[tuple[str | Path, ...]] = [("--help",), ("list",), ("lint", bundled.CASES)]
    return [Figure(f"conformance {words[0]}", seconds(*words), " s", 1) for words in asked]


def whole_catalogue(round_: Round) -> list[Figure]:
    start = round_.run("one-instant-case", JOB, f"--case={INSTANT_CASE}", must_pass=True)
    whole = round_.run("catalogue", JOB)
    ratio = whole.seconds / (start.seconds + whole.slowest_case)
    return [
        Figure("Catalogue on Job / (start + slowest case)", ratio, "x", 1.2),
        Figure("Catalogue on Job", whole.seconds, " s", 60),
    ]


def real_operator(round_: Round) -> list[Figure]:
    flags = (*round_.setup.operator_flags, f"--dialect={ONE_KIND}")
    start, run = round_.run("operator-start", *flags, f"--case={INSTANT_CASE}"), round_.run(ONE_KIND, *flags)
    limit = max(start.seconds + run.slowest_case, run.all_cpu / len(os.sched_getaffinity(0)))
    figures = [
        Figure(f"Catalogue on {ONE_KIND} / max(start + slowest case, CPU / cores)", run.seconds / limit, "x", 1.15),
        Figure("The harness's share of that run's CPU", 100 * run.own_cpu / run.all_cpu, "%", 20),
    ]
    if other := round_.setup.against:
        then = round_.record(f"{ONE_KIND}-other-harness", lambda out: time_run(flags, out, command=[other]))
        figures += [
            Figure(
                "CPU for each result / the other harness's",
                run.cpu_for_each_result / then.cpu_for_each_result,
                "x",
                0.75,
            ),
            Figure("Time / the other harness's", run.seconds / then.seconds, "x", 1.15),
        ]
    return figures


def kept_cluster(round_: Round) -> list[Figure]:
    flags = (JOB, "--keep", "--case=success/single-replica")
    # With a temporary folder of its own, it neither finds nor ends a cluster that the user has kept.
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, TMPDIR=folder):
        try:
            round_.run("first-with-keep", *flags, must_pass=True)
            again = round_.run("second-with-keep", *flags, must_pass=True)
        finally:
            subprocess.run([*CONFORMANCE, "cleanup"], capture_output=True)
    return [Figure("A second run with --keep, less its case", again.seconds - again.slowest_case, " s", 2)]


def scale(round_: Round, few: int = FEW, many: int = MANY) -> list[Figure]:
    def timed(count: int) -> Measurement:
        with tempfile.TemporaryDirectory() as folder:
            copy_cases(Path(folder), few, count)
            return round_.run(f"{count}-cases", JOB, f"--cases={folder}", weigh=True)

    small, large = timed(few), timed(many)
    return [
        Figure(f"Time, {many} cases / {few}", large.seconds / small.seconds, "x", many / few),
        Figure(f"Harness memory, {many} cases / {few}", large.harness_mb / small.harness_mb, "x", many / few),
        Figure(f"Harness memory, {many} cases", large.harness_mb, " MB", 302),
    ]


def copy_cases(folder: Path, distinct: int, count: int) -> None:
    """Copies of the same `distinct` cases whatever the count, spread over those that the Job controller can run."""
    job = load_dialect("job")
    runnable = [
        file
        for file in catalogue.load_cases(bundled.CASES)
        if not any(
            support.unsupported(plan) or plan.manifest or any(each.operator or each.fault for each in plan.effects)
            for plan in plans(file, job)
        )
    ]
    chosen = [runnable[position * len(runnable) // distinct] for position in range(distinct)]
    for number, file in zip(range(count), itertools.cycle(chosen)):
        shutil.copy(file.path, folder / f"{file.path.stem}-{number}.yaml")


def from_nothing(round_: Round) -> list[Figure]:
    ours = round_.run("behaviours-on-local", *behaviour_flags(), must_pass=True)  # before kind takes any CPU
    theirs = round_.kind.start.seconds + round_.timings["chainsaw-on-new-kind"].seconds
    return [Figure("From nothing: kind and Chainsaw / local", theirs / ours.seconds, "x", 2, at_least=True)]


def same_cluster(round_: Round) -> list[Figure]:
    kind = round_.kind
    turns: list[Callable[[], object]] = [
        lambda: round_.record("harness-on-kind", kind.harness),
        lambda: round_.chainsaw("chainsaw-on-kind"),
        lambda: round_.chainsaw("chainsaw-by-turns-on-kind", CHAINSAW_TURN),
    ]
    for turn in turns if round_.number % 2 else reversed(turns):
        turn()
    best = min(round_.timings[name].seconds for name in ("chainsaw-on-kind", "chainsaw-by-turns-on-kind"))
    ratio = best / round_.timings["harness-on-kind"].seconds
    return [Figure("On one kind cluster: Chainsaw / harness", ratio, "x", 1, at_least=True)]


# In running order: those that need kind come last, so that it is not up while the others are timed.
ROWS: dict[str, Callable[[Round], list[Figure]]] = {
    "commands": commands,
    "catalogue": whole_catalogue,
    "operator": real_operator,
    "kept": kept_cluster,
    "scale": scale,
    "from-nothing": from_nothing,
    "chainsaw": same_cluster,
}


def obstacle(row: str, setup: Setup) -> str | None:
    """Why a row cannot be measured here, if it cannot."""
    if row == "operator" and not setup.operator_flags:
        return "it needs --operator training-operator --source DIR --binary FILE"
    if row in ("from-nothing", "chainsaw"):
        if not shutil.which("chainsaw"):
            return "there is no `chainsaw` on PATH"
        try:
            docker.require_docker()
        except InfrastructureError as error:
            return str(error)
    return None
