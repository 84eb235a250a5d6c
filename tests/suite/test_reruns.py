"""The one way to run something again, and what `upgrade` and `explore` make of it."""

from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.console import Console

from conformance import upgrade
from conformance.errors import InfrastructureError
from conformance.explore.model import Group, Move, Scenario
from conformance.explore.runner import Outcome
from conformance.explore.search import Finding, Investigator
from conformance.judge.results import Environment, Result, Run, StepResult, Trial
from conformance.options import Options
from conformance.suite.rechecks import Reruns

SHOWS = {"fail": True, "pass": False, "error": None}


def scripted(times, further=0, **outcomes):
    """Reruns that give each subject's outcomes in turn, and the rounds that they were asked for."""
    rounds = []

    def run(due):
        rounds.append({subject: list(numbers) for subject, numbers in due.items()})
        return [(subject, outcomes[subject].split()[number - 1]) for subject in due for number in due[subject]]

    return Reruns(run, times, further), rounds


def tell(reruns, subjects, rounds=1):
    answers = reruns.tell(subjects, lambda _, outcome: SHOWS[outcome], rounds)
    return {subject: (len(answer.showed), len(answer.judged)) for subject, answer in answers.items()}


def test_a_change_a_race_and_no_answer_are_told_apart():
    reruns, _ = scripted(2, change="fail fail", race="pass fail", gone="pass error", unknown="error error")
    answers = tell(reruns, ["change", "race", "gone", "unknown"])
    assert answers == {"change": (2, 2), "race": (1, 2), "gone": (0, 1), "unknown": (0, 0)}


def test_only_what_was_not_judged_gets_a_further_round():
    reruns, rounds = scripted(1, a="pass", b="error pass", c="error error")
    assert tell(reruns, "abc", rounds=2) == {"a": (0, 1), "b": (0, 1), "c": (0, 0)}
    assert rounds == [{"a": [1], "b": [1], "c": [1]}, {"b": [2], "c": [2]}]


def test_no_further_round_follows_once_the_fault_has_shown():
    reruns, rounds = scripted(1, a="fail", b="error")
    assert (tell(reruns, "ab", rounds=3), len(rounds)) == ({"a": (1, 1), "b": (0, 0)}, 1)


def test_a_subject_runs_fewer_times_after_its_own_first_round_and_no_number_comes_twice():
    reruns, rounds = scripted(3, 1, a="pass " * 4, b="pass " * 3)
    reruns.in_rounds(iter(["aa", "ab", "", "a"]).__next__, rounds=4)
    assert rounds == [{"a": [1, 2, 3]}, {"a": [4], "b": [1, 2, 3]}]


def run_of(complete=True, **verdicts):
    results = [Result(case=case, dialect="job", level="core", verdict=it, message="") for case, it in verdicts.items()]
    return Run(environment=Environment(operator="it"), results=results, complete=complete)


@pytest.mark.parametrize("complete", [True, False])
def test_an_upgrade_takes_a_repeat_that_was_judged_in_place_of_a_doubted_result(monkeypatch, complete):
    asked = []
    repeated = run_of(racy="flaky", lost="error", hiccup="pass", sure="pass")
    monkeypatch.setattr(upgrade, "_run", lambda _, options, console: asked.append(options) or repeated)
    run = run_of(complete, racy="pass", lost="pass", hiccup="error", sure="fail")
    upgrade._look_again("old", run, run.results[:2], Options(out=Path("before")), Console())
    verdicts = [each.verdict for each in run.results]
    if complete:
        [again] = asked
        assert (again.out.name, again.repeat, len(again.cells)) == ("before-again", 3, 3)
        assert verdicts == ["flaky", "pass", "pass", "fail"]
    else:
        assert (asked, verdicts) == ([], ["pass", "pass", "error", "fail"])


@pytest.mark.parametrize("before_any_case", [True, False])
def test_a_signal_ends_an_upgrade(monkeypatch, before_any_case):
    def launch(runner):
        runner.signals.received = "a signal, in any words"
        if before_any_case:
            raise InfrastructureError(runner.signals.received)

    monkeypatch.setattr(upgrade, "launch", launch)
    monkeypatch.setattr(upgrade, "prepare", lambda options: SimpleNamespace(options=options))
    with pytest.raises(InfrastructureError, match="in any words"):
        upgrade._run("The new version", Options(), Console(quiet=True))


LEAD = Scenario("job", (Group("leader"),), (Move("submit"), Move("exit", "leader")), rule="job-ends")


@pytest.mark.parametrize(
    ("verdicts", "failed", "cleared"),
    [
        ("pass fail", 1, False),
        ("error error fail fail", 2, False),
        ("error pass", 0, True),
        ("unmet error", 0, True),
        ("error error error error", 0, False),
    ],
)
def test_an_exploration_confirms_a_lead_that_fails_again(verdicts, failed, cleared):
    left = verdicts.split()

    def run(scenario, patience, keep):
        assert patience and keep
        verdict, future = left.pop(0), Future()
        steps = [StepResult(text="", kind="given", line=1, status="error")] * (verdict == "unmet")
        trial = Trial(verdict="error" if steps else verdict, message="", steps=steps)
        future.set_result(Outcome(trial, {scenario.rule: scenario} if verdict == "fail" else {}))
        return future

    investigator = Investigator(SimpleNamespace(run=run), lambda _: False, shrink_until=0)
    result = investigator.examine(LEAD, is_twin=True)
    assert (len(result.trials) if isinstance(result, Finding) else 0) == failed
    assert (investigator.is_cleared(LEAD), left) == (cleared, [])
