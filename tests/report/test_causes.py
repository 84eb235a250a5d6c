"""Failures by cause, the operator's telling line, and `explain`."""

import re

import pytest
from report.samples import command, recorded, result, run, terminal

from conformance.errors import InputError
from conformance.gate.causes import cause_of
from conformance.gate.standing import gate
from conformance.judge.results import Environment
from conformance.report.evidence import telling_line, without_repeats
from conformance.report.publish import publish
from conformance.report.wording import history
from tools.matrix import load_matrix

MATRIX = load_matrix()
TTL = {"case": "ttl/deleted-after-success", "verdict": "fail", "step": "eventually: the job is Deleted"}


def of(operator, version):
    return Environment(operator=operator, operator_version=version)


def test_every_published_failure_gets_its_own_cause():
    for published in MATRIX.runs:
        for each in (each for each in published.results if each.verdict == "fail"):
            cause = cause_of(published.environment, each)
            assert (cause.why, cause.is_in_this_release) == (MATRIX.cause(published, each).why, True)


@pytest.mark.parametrize(
    ("environment", "more", "pointer"),
    [
        (of("training-operator", "v1.4.0"), {}, "known in this release, fixed in v1.5.0, see .*trainer/issues/1533"),
        (of("training-operator", "v1.9.4-3-gabc"), {}, "known in v1.4.0, fixed in v1.5.0, see "),
        (of("mpi-operator", "v0.8.0"), {"dialect": "mpijob-v2beta1"}, "known in this release, see .*mpi-operator/"),
        (of("training-operator", "v1.4.0"), {"step": "another step"}, "not seen before"),
        (of("somebody-elses", "v1.4.0"), {}, "not seen before"),
    ],
)
def test_a_link_belongs_to_the_operator_and_not_to_the_case(environment, more, pointer):
    told = history(cause_of(environment, result(**TTL | {"dialect": "tfjob"} | more)))
    assert re.match(pointer, told), told


def test_the_terminal_leads_with_causes_and_what_is_new_comes_first():
    known = [result(**TTL, dialect=dialect) for dialect in ("tfjob", "pytorchjob")]
    mixed = run(*known, result("new/one", "fail", "tfjob", title="A new promise"))
    mixed.environment = of("training-operator", "v1.4.0")
    text = terminal(gate(mixed, None))
    wanted = ["3 failures from 2 causes, 1 not seen before", "1. A new promise", "2. The TTL's timer", "[tfjob]\n\n"]
    positions = [text.index(each) for each in wanted]
    assert positions == sorted(positions)


@pytest.mark.parametrize(
    ("log", "line"),
    [
        ('2026-01-01T00:00:00Z\tERROR\tReconciler error\t{"name": "a", "error": "time is nil"}', "time is nil"),
        ('{"level":"error","msg":"Reconciler error","error":"no \\"x\\" here"}', 'no "x" here'),
        ('E0101 10:00:00.1  7 a.go:5] "Unhandled Error" err="forbidden" logger="x"', "forbidden"),
        ("E0101 10:00:00.1  7 a.go:5] Failed to sync", "Failed to sync"),
        ('time="t" level=warning msg="odd"\ntime="t" level=warning msg="odd"', "odd (2 times)"),
        ('level=warning msg="odd"\nlevel=error msg="bad"', "bad"),
        (f'level=error msg="bad"\nerror="panic: {"x" * 500} not found [recovered]"', f"panic: {'x' * 500} not found"),
        ('level=error msg="the object has been modified"\nlevel=info msg="no error"', ""),
    ],
)
def test_the_telling_line(log, line):
    assert telling_line(log) == line


def test_a_retried_error_is_shown_once():
    assert without_repeats("10:00:01 bad\n10:00:02 other\n10:00:03 bad") == "10:00:02 other\n10:00:03 bad (2 times)"


@pytest.fixture
def folder(tmp_path):
    real = recorded(out := tmp_path / "out")
    namespace = (next(out.rglob("timeline.jsonl")).read_text().partition('"namespace":"')[2]).partition('"')[0]
    (out / "logs").mkdir(exist_ok=True)
    (out / "logs/operator.log").write_text(
        f'ERROR {namespace} err="time is nil"\nERROR {namespace}9 err="of another"\n'
    )
    return out, publish(real, out, None)


def test_a_red_line_has_the_operators_words_and_the_command_that_explains_it(folder):
    out, judged = folder
    text = terminal(judged)
    assert "operator: time is nil" in text
    explain = text.partition("explain:  conformance ")[2].partition("\n")[0].split()
    shown = command(*explain).output
    for words in (
        "FAIL logs/kept-after",
        "expected:",
        "✕ eventually",
        "leader",
        "time is nil",
        "Events",
        str(out / "evidence"),
    ):
        assert words in shown
    assert "of another" not in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["logs/kept-after-backof-limit"], "did you mean 'logs/kept"), (["logs", "--dialect", "jbo"], "not run on 'jbo'")],
)
def test_explain_names_a_slip(folder, arguments, words):
    with pytest.raises(InputError, match=words):
        command("explain", folder[0], *arguments)
