import pytest

from conformance.errors import InputError
from conformance.judge.results import Environment, Result, Run, Selection
from conformance.store.runs import read_run
from tools import matrix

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
