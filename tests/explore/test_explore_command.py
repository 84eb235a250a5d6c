import itertools
import json
import signal
import subprocess
import sys

import pytest

from conformance.explore.generate import scenarios
from conformance.explore.profile import profile_of
from conformance.spec.catalogue import load_cases
from conformance.spec.dialect import load_dialect

COMMAND = [sys.executable, "-m", "conformance", "explore", "--operator", "reference", "--dialect", "pytorchjob"]


def meets_the_defect_at_once(seed):
    """Spares the test the wait for a lucky scenario."""
    first = next(scenarios([profile_of(load_dialect("pytorchjob"))], seed))
    move = first.moves[:2][-1]
    is_plain = not any(each.amid for each in first.moves[:2])
    return is_plain and (move.verb, move.number) == ("exit", 1) and first.group(move.role).restart == "ExitCode"


@pytest.mark.cluster
def test_a_defect_is_found_and_shrunk_and_outlives_an_interrupt(tmp_path):
    seed = next(filter(meets_the_defect_at_once, itertools.count(268)))  # which does, until the generator changes
    flags = ["--defect", "exit-code-stuck-restarting", "--seed", str(seed), "-n", "6", "--out", tmp_path]
    with subprocess.Popen([*COMMAND, *flags], stdout=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("found") for line in process.stdout)
        process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    assert process.returncode == 1
    assert "interrupted by SIGINT" in output
    [file] = load_cases(tmp_path / "findings")
    assert (file.id, len(file.case.steps)) == ("job-ends+exit-1+ExitCode", 3)
    result = json.loads((tmp_path / "results.json").read_text())["results"][0]
    assert (result["case"], result["verdict"], result["line"]) == (file.id, "fail", file.document.line(("steps", 2)))
    assert [path.name for path in (tmp_path / "evidence").iterdir()] == [file.id]


def test_a_missing_baseline_is_refused_before_anything_starts(tmp_path):
    flags = ["--baseline", tmp_path / "none.yaml", "--out", tmp_path / "out"]
    done = subprocess.run([*COMMAND, *flags], capture_output=True, text=True)
    assert done.returncode == 2
    assert "none.yaml: no such file" in done.stderr
    assert not (tmp_path / "out").exists()
