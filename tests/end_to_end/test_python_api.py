"""`conformance.api`, used as docs/python.md shows it."""

import json
import re
import subprocess
import sys

import pytest

from conformance import api, bundled

EXAMPLES = re.findall(r"```(?:python|yaml)\n(.*?)```", (bundled.CASES.parent / "docs/python.md").read_text(), re.S)
_, SCENARIO, CONFTEST, STEPS = EXAMPLES

MORE_CONFTEST = """
@api.check("is-labelled")
def is_labelled(view):
    return view.job["metadata"].get("labels", {}).get("team") == "vision"

@api.check("forgets")
def forgets(view):
    view.pods

@api.step("breaks")
def breaks(context, value):
    raise KeyError(value)
"""
MORE_TESTS = """
import pytest

JOB = {"roles": {"leader": {}}}

def test_false(conformance_scenario):
    conformance_scenario.submit(JOB)
    conformance_scenario.given(pod="leader", phase="Running")
    conformance_scenario.never(1, pod="leader", phase="Running")  # the failing line
    raise SystemError

def test_a_step_starts_when_it_is_called(conformance_scenario):
    from conformance.kube.client import Api

    scenario = conformance_scenario
    scenario.submit(JOB)
    scenario.given(pod="leader", phase="Running")
    access = scenario.access()
    own = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "own"}}
    Api(access.kubeconfig, access.context).apply(own, access.namespace)
    scenario.always(1, object="ConfigMap", name="own")
    scenario.step(label={"team": "vision"})
    scenario.eventually(check="is-labelled")

def test_own_mistake(conformance_scenario):
    conformance_scenario.submit(JOB)
    conformance_scenario.eventually(pod="leader")
    assert 1 == 2

def test_expects_nothing(conformance_scenario):
    conformance_scenario.submit(JOB)

def test_typo(conformance_scenario):
    conformance_scenario.submit(JOB)
    conformance_scenario.eventually(job="Sucseeded")

def test_unsupported(conformance_scenario):
    conformance_scenario.submit(JOB)
    conformance_scenario.eventually(object="JobSet")

@pytest.mark.conformance(stops_operator=True, level="extended")
def test_restart(conformance_scenario):
    conformance_scenario.submit(JOB)
    conformance_scenario.given(pod="leader", phase="Running")
    conformance_scenario.step(operator="kill")
    conformance_scenario.step(exit={"pod": "leader", "code": 0})
    conformance_scenario.step(operator="start")
    conformance_scenario.eventually(job="Succeeded")
"""


def verdicts(results):
    return {each.case.rpartition("/")[2]: each.verdict for each in results if not each.case.startswith("invariant/")}


def judged_again(conformance, out):
    return {each["case"]: each["verdict"] for each in json.loads(conformance("judge", out, "--json").text)["results"]}


@pytest.mark.cluster
def test_a_program_runs_cases_with_its_own_steps_and_checks(conformance):
    cases = conformance.case("documented", STEPS)
    (cases / "conftest.py").write_text(CONFTEST + MORE_CONFTEST)
    conformance.case("labelled", "steps: [{label: {team: vision}}, {eventually: {check: is-labelled}}]")
    conformance.case("unlabelled", "steps: [{given: {pod: leader}}, {always: {check: is-labelled}, for: 1s}]")
    conformance.case("forgets", "steps: [{eventually: {check: forgets}, within: 1s}]")
    conformance.case("breaks", "steps: [{breaks: x}, {eventually: {pod: leader}}]")
    results = api.run(cases=cases, out=conformance.out, time_scale=1.5, parallel=8, keep=False, quiet=True)
    expected = {"documented": "pass", "labelled": "pass", "unlabelled": "fail", "forgets": "error", "breaks": "error"}
    assert (verdicts(results.results), results.exit_code, results.environment.time_scale) == (expected, 1, 1.5)
    assert "returned a NoneType" in results.result("forgets").message
    assert "the step 'breaks' raised KeyError('x')" in results.result("breaks", "job").message
    assert api.load(conformance.out).results == results.results
    assert judged_again(conformance, conformance.out).items() >= expected.items()  # in a process without the code
    assert conformance("report", conformance.out, "--out", "page").code == 1


@pytest.mark.cluster
@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_pytest_test_has_the_timeline_and_report_of_a_case(conformance, workers):
    (conformance.folder / "conftest.py").write_text(CONFTEST + MORE_CONFTEST)
    (conformance.folder / "test_own.py").write_text(source := SCENARIO + MORE_TESTS)
    flags = "--conformance=--operator reference --dialect tfjob --out out"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-n", workers, flags], cwd=conformance.folder, capture_output=True, text=True
    )
    results = api.load(conformance.out)
    assert verdicts(results.results) == {
        "test_ttl": "pass",
        "test_false": "fail",
        "test_a_step_starts_when_it_is_called": "pass",
        "test_own_mistake": "error",
        "test_expects_nothing": "error",
        "test_typo": "error",
        "test_unsupported": "unsupported",
        "test_restart": "pass",
    }, done.stdout
    assert (done.returncode, "4 failed, 3 passed, 1 skipped" in done.stdout) == (1, True), done.stdout
    assert "did you mean 'Succeeded'" in done.stdout
    failure = results.result("test_own/test_false")
    assert (failure.file, source.splitlines()[failure.line - 1].endswith("the failing line")) == ("test_own.py", True)
    assert judged_again(conformance, conformance.out) == {each.case: each.verdict for each in results.results}
    assert "A finished job is deleted after its TTL" in (conformance.out / "index.html").read_text()


@pytest.mark.parametrize(
    ("conftest", "steps", "words"),
    [
        (CONFTEST, "[{label: [a]}, {eventually: {job: Failed}}]", "bad.yaml:5: label must be a mapping"),
        (CONFTEST, "[{lable: {a: b}}, {eventually: {job: Failed}}]", "did you mean 'label'"),
        (CONFTEST, "[{eventually: {check: pods-owned}}]", "did you mean 'pods-are-owned'"),
        ("from conformance import api\n1 / 0", "[{eventually: {job: Failed}}]", "conftest.py:2: ZeroDivisionError"),
        ("from conformance import api\napi.step('exit')", "[{eventually: {job: Failed}}]", "word of the case language"),
        ("import not_installed", "[{eventually: {job: Faild}}]", "did you mean 'Failed'"),  # somebody else's conftest
    ],
)
def test_a_mistake_is_named_before_any_cluster_starts(conformance, conftest, steps, words):
    (conformance.case("bad", f"steps: {steps}") / "conftest.py").write_text(conftest)
    done = conformance("lint", "cases")
    assert (done.code, words in done.text) == (2, True), done.text


@pytest.mark.parametrize("flags", [{"time_scael": 2}, {"repeat": 0}, {"case": "no/such"}])
def test_a_bad_flag_is_an_input_error(flags):
    with pytest.raises(api.InputError):
        api.run(**flags)


def test_every_public_name_is_documented():
    words = set(re.findall(r"\w+", (bundled.CASES.parent / "docs/python.md").read_text()))
    assert set(api.__all__) <= words
