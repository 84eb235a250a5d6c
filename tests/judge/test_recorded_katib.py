"""Timelines recorded on kind beside Katib v0.19.0, judged again."""

from pathlib import Path

import pytest

from conformance.judge.replay import judge_file

TIMELINES = Path(__file__).parents[1] / "timelines"
JOB, OLD = "kubernetes-job-v1.34.3", "training-operator-v1.4.0"
NO_COLLECTOR = "metrics-logger-and-collector"


@pytest.mark.parametrize(
    ("case", "red", "failing_step", "green"),
    [
        ("trial-gets-metric", OLD, NO_COLLECTOR, JOB),
        ("metric-without-leader", "training-operator-v1.7.0", NO_COLLECTOR, JOB),
        ("metric-from-named-launcher", OLD, NO_COLLECTOR, "mpi-operator-v0.8.0"),
        ("metric-after-restart", OLD, NO_COLLECTOR, JOB),
        ("metric-after-failed-pod", OLD, "has created 2", JOB),
        ("failed-job-fails-trial", OLD, "the job is Failed", JOB),
    ],
)
def test_each_case_is_red_on_one_release_and_green_on_another(case, red, failing_step, green):
    def trials(release):
        return [judge_file(path)[1] for path in (TIMELINES / release / "kind" / "katib" / case).iterdir()]

    [failed] = [each for each in trials(red) if each.verdict == "fail"]
    assert failing_step in failed.step
    assert {each.verdict for each in trials(green)} == {"pass"}
