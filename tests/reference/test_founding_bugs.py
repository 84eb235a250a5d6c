"""The seven fixed cases against the reference operator, through the command line, on the real local cluster."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.store.runs import read_run

pytestmark = pytest.mark.cluster

TTL = "ttl/deleted-after-success"
EXIT_CODE = "exit-code/permanent-code-fails-job"
PROGRESS = "restart/restarting-makes-progress"
REPLACED = "restart/on-failure-replaces-failed-pod"
LOGS = ("logs/kept-after-backoff-limit", "logs/kept-after-deadline")
CASES = (TTL, EXIT_CODE, PROGRESS, REPLACED, *LOGS, "discovery/primary-pod-logs")
DIALECTS = ("pytorchjob", "mpijob-v1")


def cells(*cases, dialects=DIALECTS):
    return {(case, dialect) for case in cases for dialect in dialects}


# A job that is stuck Restarting on exit code 1 fails two cases, as it does on the real releases.
RED = {
    "ttl-not-requeued": cells(TTL),
    "exit-code-stuck-restarting": cells(EXIT_CODE, PROGRESS),
    "mpi-restart-mismatch": cells(EXIT_CODE, PROGRESS, REPLACED, dialects=["mpijob-v1"]),
    "launcher-logs-lost": cells(*LOGS),
}
CHOICES = {"none": [], **{name: [name] for name in RED}, "all": list(RED)}


def run(out, defects):
    flags = [f"--defect={name}" for name in defects] + [f"--case={case}" for case in CASES]
    flags += [f"--dialect={dialect}" for dialect in DIALECTS]
    flags.append("--time-scale=2")  # several clusters share the cores
    command = [sys.executable, "-m", "conformance", "run", "--operator=reference", f"--out={out}", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=400), out


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """The selected runs, side by side, as they mostly wait."""
    selected = [item.callspec.params["choice"] for item in request.session.items if item.path == request.path]
    with ThreadPoolExecutor(2) as pool:
        yield {choice: pool.submit(run, tmp_path_factory.mktemp(choice), CHOICES[choice]) for choice in selected}


@pytest.mark.parametrize("choice", CHOICES)
def test_exactly_the_expected_cases_are_red(runs, choice):
    process, out = runs[choice].result()
    red = set().union(*(RED[name] for name in CHOICES[choice]))
    assert process.returncode == (1 if red else 0), process.stdout + process.stderr
    verdicts = {(each.case, each.dialect): each.verdict for each in read_run(out).results}
    expected = {cell: "fail" if cell in red else "pass" for cell in cells(*CASES) | verdicts.keys()}
    assert verdicts == expected, process.stdout
