"""Invariants that are pinned by case, and what the gate says beside a new failure."""

import pytest
from report.samples import baseline, result, run, terminal

from conformance.gate.accept import update_baseline
from conformance.gate.standing import Standing, gate
from conformance.judge.aggregate import invariant_results
from conformance.judge.invariants import NO_LOOP
from conformance.judge.results import Trial
from conformance.report.wording import because
from conformance.spec.expressions import readings
from conformance.store.baseline import load_baseline
from tools.regressions import outcome

BREAKS = Trial(verdict="pass", message="", broken={NO_LOOP.id: "it looped"}, exercised=[NO_LOOP.id])
HOLDS = Trial(verdict="pass", message="", exercised=[NO_LOOP.id])
PASSING = {"ttl/a": ["job"], "ttl/b": ["job"]}
KNOWN = {"case": NO_LOOP.id, "step": "invariant"}


def looping(*cases, rechecks=()):
    results = [result(each, trials=[BREAKS if each in cases else HOLDS], rechecks=list(rechecks)) for each in PASSING]
    return run(*results, *invariant_results(results))


@pytest.mark.parametrize(
    ("entry", "a_run", "standing"),
    [
        ({}, looping("ttl/a", "ttl/b"), Standing.KNOWN),
        ({"exposedBy": ["ttl/a", "ttl/b"]}, looping("ttl/a"), Standing.KNOWN),
        ({"exposedBy": ["ttl/a"]}, looping("ttl/a", "ttl/b"), Standing.NEW_FAILURE),
        ({"exposedBy": ["ttl/a"]}, looping("ttl/b", rechecks=[BREAKS, BREAKS]), Standing.NEW_FAILURE),
        ({"exposedBy": ["ttl/a"]}, looping("ttl/b", rechecks=[BREAKS, HOLDS]), Standing.KNOWN),
        ({"exposedBy": ["ttl/a"], "flaky": True}, looping("ttl/b"), Standing.NEW_FAILURE),
        ({"flaky": True}, looping("ttl/b"), Standing.KNOWN),
    ],
)
def test_an_invariant_is_known_only_for_its_cases(entry, a_run, standing):
    assert gate(a_run, baseline(KNOWN | entry, passing=PASSING)).standing(a_run.results[-1]) is standing


def test_the_baseline_pins_and_adds_cases(tmp_path):
    path = tmp_path / "baseline.yaml"
    update_baseline(looping("ttl/a"), path)
    judged = gate(looping("ttl/b"), load_baseline(str(path)))
    assert "The baseline expects only ttl/a to break this; now ttl/b too." in terminal(judged)
    assert list(update_baseline(judged.run, path)[0].updated) == [(NO_LOOP.id, "job")]
    assert [each.exposed_by for each in load_baseline(str(path)).known] == [["ttl/a", "ttl/b"]]


@pytest.mark.parametrize(("trials", "standing"), [([BREAKS, HOLDS], Standing.OK), ([BREAKS, BREAKS], Standing.FIXED)])
def test_an_invariant_that_only_a_race_broke_may_hold(tmp_path, trials, standing):
    path, results = tmp_path / "baseline.yaml", [result("ttl/a", trials=trials), result("ttl/b", trials=[HOLDS])]
    update_baseline(run(*results, *invariant_results(results)), path)
    for a_run, expected in ((looping(), standing), (looping("ttl/b"), Standing.NEW_FAILURE)):
        assert gate(a_run, load_baseline(str(path))).standing(a_run.results[-1]) is expected


def test_a_known_failure_that_passes_beside_a_new_one_is_to_be_kept():
    known = baseline({}, passing={"ttl/b": ["job"]})
    assert "remove its entry" in terminal(gate(looping(), known))
    said = terminal(judged := gate(looping("ttl/b"), known))
    assert ("remove" in said, "keep their entries" in said, because(judged)) == (False, True, "1 new failure")


def test_neither_an_error_nor_a_fix_catches_a_regression():
    known = baseline({}, passing={"ttl/b": ["job"]})
    assert outcome(gate(run(result(), result("ttl/b", "error")), known))["gate"] is False
    assert outcome(gate(run(result("ttl/b", "fail")), known))["cases"] is True
    assert outcome(gate(run(result("ttl/never-judged", "fail")), known))["cases"] is False


PODS = [{"kind": "Pod", "metadata": {"name": f"p{n}"}, "spec": {"containers": [{"image": f"i{n}"}]}} for n in (1, 2)]


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ("job.spec.size == 2 && has(job.status.x)", ["job.spec.size is 1", "job.status.x is not set"]),
        ("job.labels['a/b'].startsWith('job.spec')", ["job.labels['a/b'] is \"c\""]),
        ("size(pods) == 3", ['pods is ["p1", "p2"]']),
        ("pods.all(p, p.spec.containers.exists(c, c.image == 'x'))", ['c.image is "i1" or "i2"']),
        ("pods.filter(p, true).all(q, q.metadata.name == '')", ['q.metadata.name is "p1" or "p2"']),
        ("services.exists(s, s.spec.x)", ["services is []"]),
        ("object.data.pin == 'x'", ['object.data.pin is "[redacted]"']),
    ],
)
def test_an_expression_tells_what_it_read(source, values):
    job, secret = {"spec": {"size": 1}, "labels": {"a/b": "c"}}, {"kind": "Secret", "data": {"pin": "12"}}
    assert list(readings(source, {"job": job, "pods": PODS, "services": [], "object": secret})) == values
