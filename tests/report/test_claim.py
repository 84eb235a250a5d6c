from xml.etree import ElementTree

import pytest

from conformance import bundled
from conformance.errors import InputError
from conformance.gate.provisional import is_provisional
from conformance.gate.standing import Standing, gate
from conformance.judge.results import Environment, Result, Run, Selection
from conformance.report.claim import badge, claim_of, profiles
from conformance.spec import catalogue
from conformance.store.baseline import Baseline

OLD, NEW = "success/single-replica", "jobset/negative-priority-gets-pods"
WIDENED = "ttl/counts-from-the-end"  # the last release had it for a few APIs only
SCALING = [each for each in catalogue.shipped_ids(bundled.CASES) if each.startswith("scaling/")]


def result(case, verdict="pass", **more):
    return Result(case=case, dialect="own", level="core", verdict=verdict, message="", **more)


def run(*results, **more):
    return Run(environment=Environment(operator="own"), results=list(results), **more)


def passing(*cases):
    return Baseline(format=1, passing={case: ["own"] for case in cases})


@pytest.mark.parametrize("case", [NEW, WIDENED])
def test_a_provisional_case_counts_once_a_baseline_or_the_user_names_it(case):
    results = result(OLD), result(case, "fail")
    assert gate(run(*results), None).exit_code == gate(run(*results), passing(OLD)).exit_code == 0
    assert gate(run(*results), passing(OLD, case)).standing(results[1]) is Standing.NEW_FAILURE
    assert gate(run(*results, selection=Selection(cases=[case])), None).exit_code == 1


def test_only_what_the_last_release_could_not_run_is_provisional():
    assert not any(is_provisional(*each) for each in [(OLD, "own"), (WIDENED, "tfjob"), ("my/own-case", "own")])


@pytest.mark.parametrize(
    ("invariant", "cases", "known", "code"),
    [
        ("no-hot-loop", [NEW], [OLD], 0),
        ("no-hot-loop", [NEW, OLD], [OLD], 1),
        ("no-hot-loop", [NEW], [OLD, NEW], 1),
        ("no-panic", [OLD], [OLD], 0),
        ("no-panic", [OLD], [OLD, NEW], 1),
    ],
)
def test_an_invariant_counts_unless_it_or_all_that_broke_it_is_provisional(invariant, cases, known, code):
    results = result(OLD), result(NEW), result(f"invariant/{invariant}", "fail", exposed_by=cases)
    assert gate(run(*results), passing(*known)).exit_code == code


def scaling(*results, **more):
    by_case = {each.case: each for each in (*map(result, SCALING), *results)}
    return claim_of(run(*by_case.values(), **more))


def test_a_profile_passes_only_if_nothing_in_it_failed_or_went_unchecked():
    def standing(*results, **more):
        return scaling(*results, **more)["apis"]["own"]["scaling"]

    other = "scaling/down-removes-highest-index"
    assert standing()["result"] == standing(result(other, "unsupported"))["result"] == "passed"
    assert standing(result("scaling/down-is-not-a-failure", "fail"))["result"] == "passed"  # it is advisory
    assert standing(result(other, "flaky"))["failed"] == [other]
    assert standing(result(other, "unsupported", untestable=True))["notChecked"] == [other]
    assert standing(sources={other: "an edited copy"})["result"] == "partial"
    assert standing(result("scaling/up-adds-pods", "unsupported")) == {"result": "not claimed"}
    assert claim_of(run(result("scaling/up-adds-pods")))["apis"]["own"]["scaling"]["result"] == "partial"


def test_the_badge_counts_the_profiles():
    assert ElementTree.fromstring(badge(scaling())).get("aria-label").endswith(f": 1 of {len(profiles())} profiles")


def test_an_interrupted_run_gives_no_claim():
    with pytest.raises(InputError, match="interrupted"):
        scaling(complete=False)


def test_each_profile_can_be_claimed():
    entries = [case for each in profiles().values() for case in each.entry]
    assert {*entries} <= {*catalogue.shipped_ids(bundled.CASES)}
    assert not any(is_provisional(case, "own") for case in entries)
