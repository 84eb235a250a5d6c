"""Timelines of real training on kind, judged again. A folder's name says which release ran, and whether it was broken."""

from functools import cache
from pathlib import Path

from conformance import bundled
from conformance.judge.replay import judge_file
from conformance.spec import catalogue

TIMELINES = Path(__file__).with_name("timelines")
NEVER_RUN = {"training/on-failure/queue-evicts"}  # it needs Kueue


@cache
def judged():
    return {path: judge_file(path) for path in sorted(TIMELINES.rglob("*.jsonl.gz"))}


def cases_with(verdict):
    return {plan.id for plan, trial in judged().values() if trial.verdict == verdict}


def test_each_timeline_keeps_its_verdict_and_is_of_todays_case():
    cases = {file.id: file for file in catalogue.load_cases(bundled.CASES, bundled.AS_WRITTEN, suite="training")}
    for path, (plan, trial) in judged().items():
        assert path.name.endswith(f"-{trial.verdict}.jsonl.gz"), path
        assert plan.case.steps == cases[plan.id].variants[plan.variant].steps, path


def test_every_case_has_been_red_and_all_but_the_traps_green():
    cases = [file for file in catalogue.load_cases(bundled.CASES, suite="training") if file.id not in NEVER_RUN]
    assert {file.id for file in cases} <= cases_with("fail")
    assert {file.id for file in cases if not file.case.instead} <= cases_with("pass")


def test_a_survived_fault_has_all_of_its_measurements():
    survived = [trial for _, trial in judged().values() if trial.verdict == "pass" and "recovery" in trial.measurements]
    assert survived
    for trial in survived:
        assert trial.measurements.keys() == {"firstStep", "recovery", "stepsRedone", "restartsCharged"}
        assert trial.measurements["stepsRedone"] == 5  # from the checkpoint at 10 to the hold at 15
