import re

import pytest
import yaml
from report.samples import measured, result, trained

from conformance.errors import InputError
from conformance.judge.results import Environment, Result, Run, Selection, Trial
from conformance.store.runs import read_run
from tools import generate, matrix
from tools.matrix_site import matrix_site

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
    for each in run.results:
        each.trials = [Trial(verdict=each.verdict, message="", variant="pods=9", measurements={"created": 1.5})]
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


def history_of(*verdicts, racy=False):
    runs = [run_of({TTL: verdict}) for verdict in verdicts]
    for number, run in enumerate(runs, 1):
        run.environment.operator_version = f"v{number}"
    cause = matrix.Cause(operator="x", cases=[TTL], why="It is lost.", racy=racy)
    return matrix.Matrix(runs, [], [cause]), cause


@pytest.mark.parametrize(
    ("verdicts", "racy", "words"),
    [
        (("fail", "pass"), False, "Green on v2"),
        (("fail", "pass"), True, "A race that was not seen on v2, which proves no fix"),
        (("pass", "fail"), False, "Still in the newest tested release"),
        (("fail", "unsupported"), False, "The tested releases do not show whether it is fixed"),
        (("fail", "error"), False, "The tested releases do not show whether it is fixed"),
    ],
)
def test_the_page_says_no_more_of_a_fix_than_the_releases_show(verdicts, racy, words):
    published, cause = history_of(*verdicts, racy=racy)
    assert published.fate(cause)[1] == words


def test_an_error_is_not_drawn_as_a_failure_and_a_release_says_what_it_brings_and_mends():
    page = matrix_site(history_of("pass", "fail", "error", "pass")[0])
    row = page.partition(f'<tr id="{TTL}"')[2].partition("</tr>")[0]
    assert re.findall(r'class="cell (\w+)"', row) == ["pass", "fail", "error", "pass"]
    assert "Red on v2 (job). Not judged on v3 (job)." in page
    releases = page.partition('id="releases"')[2].partition("</table>")[0].split("<tr>")[2:]
    assert [["It is lost." in cell for cell in each.split("<td")[2:]] for each in releases] == [
        [False, False],
        [False, True],
        [False, False],
        [True, False],
    ]


def test_a_fault_that_was_only_tried_under_a_policy_that_gives_up_counts_against_no_one():
    run = trained()
    run.results += [result("training/never/drained", trials=[measured(failure=1)]), result("training/x/lost", "fail")]
    page = matrix_site(matrix.Matrix([run_of({TTL: "pass"})], [], [], [run]))
    assert 'href="#surviving-faults" title="lost">1 of 2<' in page
