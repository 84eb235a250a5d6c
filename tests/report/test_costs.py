"""The gate on cost."""

import pytest
from report.samples import result, run

from conformance.errors import ExitCode
from conformance.gate.accept import update_baseline
from conformance.gate.standing import gate
from conformance.judge.results import Trial
from conformance.report import sections, wording
from conformance.store.baseline import load_baseline


def scale_run(*sizes):
    """Each of `sizes` is the pods of one trial, and its measurements."""
    trials = [
        Trial(verdict="pass", message="", variant=f"pods={pods}", measurements={"pods": pods, **measured})
        for pods, measured in sizes
    ]
    return run(result("scale/a", trials=trials))


def writes(small, large, **more):
    return scale_run((100, {"writes_per_pod": small, **more}), (1000, {"writes_per_pod": large, **more}))


@pytest.fixture
def against(tmp_path):
    def judge(base, head):
        update_baseline(base, tmp_path / "baseline.yaml")
        return gate(head, load_baseline(str(tmp_path / "baseline.yaml")))

    return judge


def test_twice_the_writes_fail_the_gate_and_the_words_say_so(against):
    judged = against(writes(2.1, 2), writes(2.1, 4))
    assert (judged.exit_code, wording.because(judged)) == (ExitCode.FAILED, "1 case that costs more")
    assert "writes_per_pod is 4 with pods=1000 (usually 2, limit 2.6)" in wording.note(judged, judged.run.results[0])


def test_a_little_more_and_any_time_pass(against):
    assert against(writes(2.1, 2, running=10), writes(2.3, 2.2, running=100)).exit_code is ExitCode.OK


def test_quadratic_growth_fails_even_at_sizes_that_the_baseline_lacks(against):
    judged = against(writes(2.1, 2), scale_run((20, {"writes_per_pod": 0.9}), (200, {"writes_per_pod": 9.9})))
    assert "to the power 2 (usually 0.98, limit 1.25)" in wording.note(judged, judged.run.results[0])
    assert any("no limits for scale/a at this size" in each.text for each in sections.beside_the_results(judged))


def test_the_tolerance_is_learnt_from_repeats(against):
    base = scale_run(*((100, {"writes_per_pod": each}) for each in (2, 2.2, 2.6)))
    assert against(base, scale_run((100, {"writes_per_pod": 3.5}))).exit_code is ExitCode.OK


def test_a_cost_has_to_be_over_its_limit_in_every_repeat(against):
    head = scale_run((100, {"writes_per_pod": 9}), (100, {"writes_per_pod": 2}))
    assert against(writes(2, 2), head).exit_code is ExitCode.OK


def test_an_update_keeps_a_limit_that_still_fits_and_renews_the_others(tmp_path):
    update_baseline(writes(2, 2), path := tmp_path / "baseline.yaml")
    path.write_text(path.read_text().replace("limit: 2.6}", "limit: 2.4}  # ours", 1))
    assert not update_baseline(writes(2.1, 2.1), path)[0].costs and "# ours" in path.read_text()
    update_baseline(writes(2.1, 1), path)
    costs = load_baseline(str(path)).costs["scale/a"]["job"]
    assert [costs[each]["writes_per_pod"].limit for each in ("pods=100", "pods=1000")] == [2.4, 1.35]
