"""A baseline accepts a known bug wherever it strikes, and nothing else."""

import pytest
from report.samples import result, run

from conformance.gate.accept import update_baseline
from conformance.gate.standing import gate
from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.results import Trial
from conformance.store.baseline import load_baseline

RUNNING, LATE_POD = "invariant/running-excludes-other-states", "invariant/no-new-pod-after-the-end"
MPI = "mpi-operator-v0.8.0", "mpijob-v2beta1", RUNNING
TRAINER = "trainer-v2.3.0", "trainjob", LATE_POD
RACE = "Succeeded, then Running"


def struck(dialect, invariant, signatures, verdict="pass", rechecks=()):
    breach = {"broken": {invariant: "so"}, "signatures": {invariant: signatures}, "exercised": [invariant]}
    case = with_trials(
        result("success/single-replica", dialect=dialect), [Trial(verdict=verdict, message="", **breach)]
    )
    case.rechecks = [Trial(verdict=each, message="") for each in rechecks]
    return run(case, *invariant_results([case]), selection={"cases": ["success"]})


@pytest.mark.parametrize(
    ("operator", "signatures", "code"),
    [
        (MPI, [RACE], 0),
        (MPI, ["Running, then Succeeded"], 1),
        (MPI, [RACE, "Running, then Suspended"], 1),
        (MPI, [], 1),
        (TRAINER, ["a pod after Failed (FailedJobs), once its JobSet had gone"], 0),
        (TRAINER, ["a pod after Failed (FailedJobs)"], 1),
    ],
)
def test_a_shipped_baseline_knows_a_breach_by_its_sort_in_any_case(operator, signatures, code):
    baseline, dialect, invariant = operator
    # Holding the invariant when it runs again does not make another sort of breach a known one.
    assert gate(struck(dialect, invariant, signatures, rechecks=["pass"]), load_baseline(baseline)).exit_code == code


@pytest.mark.parametrize(("rechecks", "code"), [(["fail", "pass"], 0), (["fail", "fail"], 1), ([], 1)])
def test_a_case_that_the_race_failed_is_known_only_if_it_passes_when_it_runs_again(rechecks, code):
    assert gate(struck(*MPI[1:], [RACE], "fail", rechecks), load_baseline(MPI[0])).exit_code == code


def test_updating_a_baseline_adds_a_new_sort_and_keeps_the_pass_of_a_case_that_met_a_race(tmp_path):
    path = tmp_path / "baseline.yaml"
    entry = f"{{case: {RUNNING}, dialect: job, flaky: true, signatures: ['{RACE}']}}"
    path.write_text(f"format: 1\nknown:\n  - {entry}\npassing:\n  success/single-replica: [job]\n")
    update_baseline(struck("job", RUNNING, [RACE, "another"], "fail", ["pass"]), path)
    baseline = load_baseline(str(path))
    assert [each.signatures for each in baseline.known] == [[RACE, "another"]]
    assert baseline.passing == {"success/single-replica": ["job"]}


@pytest.mark.parametrize(("version", "exists", "code"), [("v2.3.0", False, 0), ("v2.3.0", True, 1), ("v9", False, 1)])
def test_a_new_baseline_knows_the_published_races_of_its_release(tmp_path, version, exists, code):
    race, path = "deletion/foreground-waits-for-pods", tmp_path / "baseline.yaml"
    path.write_text("format: 1\n" * exists)
    lucky, unlucky = (run(result(race, verdict, "trainjob"), version=version) for verdict in ("pass", "fail"))
    lucky.environment.operator = "trainer"
    edits, _ = update_baseline(lucky, path)
    baseline = load_baseline(str(path))
    assert gate(unlucky, baseline, "extended").exit_code == code
    assert ((race, "trainjob") in edits.added) == (code == 0)
    assert all(each.flaky and each.dialect == "trainjob" for each in baseline.known or [])
