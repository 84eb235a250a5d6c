"""The benchmark's arithmetic and honesty. Nothing here asserts on speed."""

import json
import shutil
import sys

import pytest
import yaml

from conformance import bundled
from conformance.errors import ExitCode, InfrastructureError
from conformance.spec import catalogue
from conformance.spec.dialect import load_dialect
from conformance.spec.plan import plans
from tools import bench, bench_chainsaw, bench_rows, bench_runs
from tools.bench_rows import Figure


def measure(monkeypatch, tmp_path, values, at_least=False):
    def row(round_):
        if (value := values[round_.number - 1]) is None:
            raise InfrastructureError("the cluster [fell] over")
        return [Figure("Made up", value, "x", 2, at_least)]

    monkeypatch.setitem(bench_rows.ROWS, "commands", row)
    code = bench.main(["--only=commands", f"--out={tmp_path}"])
    return code, json.loads((tmp_path / "bench.json").read_text())


@pytest.mark.parametrize(
    ("values", "at_least", "median", "met"),
    [([9, 1, 2], False, 2, True), ([3, 1, 4], False, 3, False), ([9, 1, 1.5], True, 1.5, False)],
)
def test_the_median_of_three_rounds_decides(monkeypatch, tmp_path, capsys, values, at_least, median, met):
    code, saved = measure(monkeypatch, tmp_path, values, at_least)
    assert [(each["value"], each["met"], each["rounds"]) for each in saved["figures"]] == [(median, met, values)]
    assert code == (ExitCode.OK if met else ExitCode.FAILED)
    assert ("MISSED" in capsys.readouterr().out) != met


def test_a_row_that_broke_in_one_round_has_no_figure(monkeypatch, tmp_path, capsys):
    code, saved = measure(monkeypatch, tmp_path, [1, None, 1])
    assert (code, saved["figures"]) == (ExitCode.UNJUDGED, [])
    assert "Could not measure commands: the cluster [fell] over" in capsys.readouterr().out


def test_skipped_rows_say_why_and_measuring_nothing_is_no_success(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert bench.main(["--only=chainsaw", "--only=operator", f"--out={tmp_path}"]) == ExitCode.UNJUDGED
    said = capsys.readouterr().out
    assert "Skipped chainsaw: there is no `chainsaw` on PATH" in said
    assert "Skipped operator: it needs --operator" in said


def test_a_refused_run_has_no_time(tmp_path):
    with pytest.raises(InfrastructureError, match="no case matches 'nonesuch'"):
        bench_runs.time_run(["--case=nonesuch"], tmp_path / "out")


def test_memory_counts_descendants_and_the_control_plane_apart(tmp_path):
    etcd = shutil.copy(shutil.which("sh"), tmp_path / "etcd")
    child = "import time; ballast = b'x' * 100_000_000; time.sleep(2)"
    argv = [etcd, "-c", '"$0" -c "$1"; true', sys.executable, child]
    timing = bench_runs.time_command(argv, tmp_path / "log", weigh=True)
    assert timing.harness_mb > 100 > timing.control_plane_mb > 0


def test_cpu_counts_the_command_and_its_descendants_apart(tmp_path):
    busy = "import time\nwhile time.process_time() < 0.5: pass"
    timing = bench_runs.time_command(["sh", "-c", '"$0" -c "$1"; true', sys.executable, busy], tmp_path / "log")
    assert timing.all_cpu >= 0.45 > timing.own_cpu


def test_the_large_catalogue_is_the_small_one_many_times_over(tmp_path):
    bench_rows.copy_cases(tmp_path, bench_rows.FEW, 2 * bench_rows.FEW)
    titles = [file.case.title for file in catalogue.load_cases(tmp_path)]
    assert len(set(titles)) == bench_rows.FEW
    assert {titles.count(title) for title in titles} == {2}


def test_the_cases_that_the_benchmark_names_exist():
    named = [bench_rows.INSTANT_CASE, *bench_chainsaw.behaviours()]
    assert len(catalogue.select(catalogue.load_cases(bundled.CASES), named)) == len(named) > 10


@pytest.mark.parametrize("name", bench_chainsaw.behaviours())
def test_chainsaw_waits_as_long_as_the_case_it_mirrors(name):
    [file] = catalogue.load_cases(bundled.CASES / f"{name}.yaml")
    [plan] = plans(file, load_dialect("job"))
    test = yaml.safe_load((bench_chainsaw.TESTS / name / "chainsaw-test.yaml").read_text())["spec"]
    job, policy = test["bindings"][0]["value"], plan.case.job.policy.to_json()
    for timer in ("ttlSecondsAfterFinished", "activeDeadlineSeconds"):
        assert job.get(timer) == policy.get(timer)
    sleeps = [each["sleep"]["duration"] for step in test["steps"] for each in step["try"] if "sleep" in each]
    assert sleeps == [
        f"{seconds:g}s" for step in plan.steps if (seconds := step.for_ or (step.verb == "wait" and step.action.root))
    ]
