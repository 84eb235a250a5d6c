import pytest
import yaml

from conformance.errors import InputError
from conformance.judge.results import Environment, Result, Run, Selection, Trial
from conformance.store.runs import read_run
from tools import generate, matrix

TTL, ZERO, INVARIANT = "ttl/deleted-after-success", "ttl/zero-deletes-at-once", "invariant/no-hot-loop"


@pytest.fixture(autouse=True)
def empty_matrix(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "MATRIX", tmp_path / "matrix")


def run_of(verdicts, selected=(), dialect="job"):
    return Run(
        environment=Environment(operator="x", operator_version="v1", cluster="local"),
        selection=Selection(cases=list(selected)),
        results=[
            Result(case=case, dialect=dialect, level="core", verdict=verdict, message="")
            for case, verdict in verdicts.items()
        ],
    )


def test_a_partial_run_replaces_its_own_cells_and_acquits_no_invariant():
    matrix.add(run_of({TTL: "fail", ZERO: "fail", INVARIANT: "fail"}))
    path = matrix.add(run_of({TTL: "pass", INVARIANT: "pass"}, selected=[TTL]))
    cells = {each.case: each.verdict for each in read_run(path).results}
    assert cells == {TTL: "pass", ZERO: "fail", INVARIANT: "fail"}


def test_a_whole_run_replaces_the_cells_of_its_own_dialects_only():
    matrix.add(run_of({TTL: "fail", ZERO: "fail"}))
    matrix.add(run_of({ZERO: "fail"}, dialect="other"))
    path = matrix.add(run_of({TTL: "pass"}))
    assert {each.cell: each.verdict for each in read_run(path).results} == {
        (TTL, "job"): "pass",
        (ZERO, "other"): "fail",
    }


def test_nothing_is_added_if_one_run_cannot_be_read(tmp_path):
    (tmp_path / "results.json").write_text(run_of({TTL: "pass"}).model_dump_json())
    with pytest.raises(InputError, match="absent"):
        matrix.main([str(tmp_path), str(tmp_path / "absent")])
    assert not matrix.MATRIX.exists()


def test_a_panic_is_published_without_its_stack():
    run = run_of({TTL: "fail"})
    run.results[0].message = "panic: nil\n\ngoroutine 7 [running]:\nmain.f()\n\t/src/operator/main.go:1"
    assert read_run(matrix.add(run)).results[0].message == "panic: nil"


def of_scale(verdicts, *selected):
    run = run_of(verdicts, selected=[*selected, "the scale suite"])
    run.environment.suite = "scale"
    for result in run.results:
        result.trials = [Trial(verdict=result.verdict, message="", variant="pods=9", measurements={"created": 1.5})]
    return run


def test_each_suite_keeps_its_own_cells_and_another_suite_its_measurements():
    lifecycle = matrix.add(run_of({TTL: "fail", INVARIANT: "pass"}))
    matrix.add(of_scale({ZERO: "pass", INVARIANT: "fail"}))
    scale = matrix.add(of_scale({TTL: "pass", INVARIANT: "pass"}, TTL))
    assert {each.case: each.verdict for each in read_run(lifecycle).results} == {TTL: "fail", INVARIANT: "pass"}
    assert {each.case: each.verdict for each in read_run(scale).results} == {
        TTL: "pass",
        ZERO: "pass",
        INVARIANT: "fail",
    }
    assert [(each.variant, each.measurements) for each in read_run(scale).results[-1].trials] == [
        ("pods=9", {"created": 1.5})
    ]
    assert [each.verdict for each in read_run(matrix.add(of_scale({INVARIANT: "pass"}))).results] == ["pass"]


def test_another_suite_gets_a_baseline_of_its_own():
    run = of_scale({TTL: "fail", ZERO: "pass"})
    run.environment.operator = "jobset"
    cause = matrix.Cause(operator="jobset", cases=[TTL], why="It is slow.")
    [(path, text)] = generate.baselines(matrix.Matrix([], [], [cause], [run])).items()
    baseline = yaml.safe_load(text)
    assert path.name == "jobset-v1-scale.yaml"
    assert ([each["case"] for each in baseline["known"]], baseline["passing"]) == ([TTL], {ZERO: ["job"]})
