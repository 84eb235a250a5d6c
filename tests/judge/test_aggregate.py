import pytest

from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.results import FailingStep, Result, Trial

RULE = "invariant/no-hot-loop"


def result(*trials, case="a/b"):
    return with_trials(Result(case=case, dialect="job", level="core", verdict="error", message=""), trials)


def trial(verdict, **fields):
    return Trial(verdict=verdict, message=verdict, **fields)


@pytest.mark.parametrize(
    ("repeats", "verdict"),
    [("pass pass", "pass"), ("fail pass", "flaky"), ("pass error", "error"), ("error fail", "fail")],
)
def test_repeats(repeats, verdict):
    assert result(*map(trial, repeats.split())).verdict == verdict


def test_parameter_values_that_disagree_are_a_failure_and_not_flaky():
    found = result(
        trial("pass", variant="code=1"), trial("fail", variant="code=137", step="eventually: x", step_id="i")
    )
    assert found.failing_steps == [FailingStep(variant="code=137", id="i", words="eventually: x")]
    assert (found.verdict, found.step) == ("fail", "[code=137] eventually: x")


def test_a_broken_invariant_shows_once_with_the_cases_that_exposed_it():
    breaking = trial("pass", exercised=[RULE], broken={RULE: "it looped"})
    cases = [result(breaking, case="a/1"), result(trial("pass", exercised=[RULE]), case="a/2"), result(breaking)]
    [found] = invariant_results(cases)
    assert (found.case, found.verdict, found.exposed_by) == (RULE, "fail", ["a/1", "a/b"])
