"""The scheduler, with stand-ins for the operator and the trials."""

import math
import threading
from dataclasses import replace

import pytest
from scripts import UP, plan_for

from conformance.errors import ConformanceError
from conformance.judge.results import Trial
from conformance.kube.waiting import until
from conformance.spec.timing import USUAL
from conformance.suite.scheduler import FEWEST_RUNNING, INTERRUPTED, MOST_CRASHES, Scheduler, in_halves
from conformance.trial.requests import Slot, TrialRequest

PASSED = Trial(verdict="pass", message="")
FAILS = {"eventually": {"job": "Failed"}}
PLAIN = plan_for([UP, FAILS])
RESTARTS = plan_for([UP, {"operator": "kill"}, {"operator": "start"}, FAILS])


class Operator:
    cooling = 0

    def __init__(self):
        self.log = self.trouble = None
        self.disturbed = self.behind = False
        self.history = []

    def death(self):
        if self.trouble:
            raise ConformanceError(self.trouble)
        return self.log

    def is_behind(self):
        return self.behind

    def untied_panics(self):
        return []

    def do(self, action):
        self.history.append(action)
        self.disturbed = action != "start"

    def restore(self):
        self.do("start")

    def release_jobs(self, namespaces):
        pass

    def restart(self):
        self.log = None


@pytest.fixture
def operator():
    return Operator()


@pytest.fixture
def schedule(operator):
    made = []

    def schedule(run, plans, parallel=8, nodes=math.inf, **callbacks):
        timing = replace(USUAL, tick=0.001)
        made.append(scheduler := Scheduler(run, operator, "ns", parallel, timing, lambda _: None, nodes))
        vars(scheduler).update(callbacks)
        scheduler.add(requests := [TrialRequest(plan, str(number)) for number, plan in enumerate(plans)])
        return scheduler, requests

    yield schedule
    for scheduler in made:
        scheduler.close("the test is over")


def outcomes(requests):
    return [each.outcome.result(30) for each in requests]


def until_aborted(slot):
    assert until(lambda: slot.abort or slot.crash, 30)
    return Trial(verdict="fail" if slot.crash else "error", message=slot.crash or slot.abort)


def started(count, slots):
    """Exactly so many, after the scheduler has had many more rounds."""
    return until(lambda: len(slots) >= count, 30) and not until(lambda: len(slots) > count, 0.1)


@pytest.mark.parametrize(
    ("parallel", "under_way", "behind", "count"),
    [
        *((parallel, False, False, count) for parallel, count in [(1, 1), (16, 3), (24, 4), (96, 6)]),
        (12, True, False, 12),
        (12, True, True, FEWEST_RUNNING),
    ],
)
def test_how_many_run_at_once(schedule, operator, parallel, under_way, behind, count):
    slots, operator.behind = [], behind

    def run(slot):
        slot.under_way = under_way
        slots.append(slot)
        return until_aborted(slot)

    schedule(run, [PLAIN] * 20, parallel)
    assert started(count, slots)
    assert len({slot.namespace for slot in slots}) == count


def test_trials_share_one_stop_of_the_operator_and_then_run_beside_the_others(schedule, operator):
    everyone = threading.Barrier(10, timeout=30)

    def run(slot):
        for action in slot.request.plan.operator_actions:
            slot.ask(action)
        operator.history += [] if slot.request.plan.operator_actions else ["plain"]
        slot.under_way = True
        everyone.wait()
        return PASSED

    _, requests = schedule(run, [RESTARTS, PLAIN] * 5, parallel=10)
    assert outcomes(requests) == [PASSED] * 10
    assert operator.history == ["kill", "start", *["plain"] * 5]


def test_a_lull_comes_once_none_is_starting_or_queued_and_holds_the_others_back(schedule, operator):
    slots = []

    def run(slot):
        slots.append(slot)
        return until_aborted(slot)

    schedule(run, [PLAIN] * 5, parallel=16)
    assert started(3, slots)
    asking = slots[0]
    asking.wants_lull = asking.under_way = slots[1].under_way = True
    assert not until(lambda: asking.lull_at, 0.1)
    operator.behind = slots[2].under_way = True
    assert not until(lambda: asking.lull_at, 0.3)
    operator.behind = False
    assert until(lambda: asking.lull_at, 30)
    assert started(3, slots)
    asking.wants_lull = False
    assert started(5, slots)


def test_no_other_trial_meets_an_upgraded_operator(schedule, operator):
    def run(slot):
        for action in slot.request.plan.operator_actions:
            slot.ask(action)
            until(lambda: "plain" in operator.history, 0.1)
        operator.history += [] if slot.request.plan.operator_actions else ["plain"]
        return PASSED

    outcomes(schedule(run, [PLAIN, plan_for([UP, {"operator": "upgrade"}, FAILS])])[1])
    assert operator.history == ["upgrade", "start", "plain"]


def test_suspects_that_stop_the_operator_run_again_apart_from_those_that_do_not():
    slots = [Slot(TrialRequest(plan, ""), 0, "ns", False, None) for plan in [PLAIN, RESTARTS] * 4]
    groups = in_halves(slots, "panic")
    assert sum(map(len, groups)) == 8
    assert [len({each.plan.operator_actions for each in group}) for group in groups] == [1] * 4


def test_an_operator_that_a_trial_left_stopped_is_started_before_the_next(schedule, operator):
    def run(slot):
        slot.ask("kill")
        return PASSED

    scheduler, requests = schedule(run, [RESTARTS] * 2, parallel=1)
    outcomes(requests)
    scheduler.close("")
    assert operator.history == ["kill", "start"] * 2


def test_a_later_trial_joins_those_that_run(schedule):
    meeting = threading.Barrier(2, timeout=30)
    scheduler, requests = schedule(lambda _: (meeting.wait(), PASSED)[1], [PLAIN])
    assert until(lambda: meeting.n_waiting, 30)
    scheduler.add([late := TrialRequest(PLAIN, "late")])
    assert outcomes([*requests, late]) == [PASSED] * 2


def test_a_crash_is_put_down_to_the_one_trial_that_causes_it(schedule, operator):
    def run(slot):
        slot.under_way = True
        if slot.request.evidence == "3":
            operator.log = "panic"
        elif not until(lambda: slot.abort, 0.05):
            return PASSED
        return until_aborted(slot)

    scheduler, requests = schedule(run, [PLAIN] * 6)
    assert [each.verdict for each in outcomes(requests)] == ["pass"] * 3 + ["fail"] + ["pass"] * 2
    assert scheduler.problems == []


@pytest.mark.parametrize("first", ["error", "fail"])
def test_a_retry_turns_nothing_green(schedule, operator, first):
    def run(slot):
        if slot.request.interrupted:
            return PASSED
        operator.log = "panic"
        return until_aborted(slot).model_copy(update={"verdict": first, "broken": {"invariant/x": "two pods"}})

    scheduler, requests = schedule(run, [PLAIN])
    [outcome] = outcomes(requests)
    assert (outcome.verdict, list(outcome.broken)) == ("pass" if first == "error" else "fail", ["invariant/x"])
    assert scheduler.problems == ["the operator died, and no case made it die again alone: panic"]


def test_a_suspect_that_is_not_to_run_again_is_an_error(schedule, operator):
    def run(slot):
        operator.log = "panic"
        return until_aborted(slot)

    _, requests = schedule(run, [PLAIN], after_crash=lambda *_: [])
    assert [(each.verdict, each.message) for each in outcomes(requests)] == [("error", INTERRUPTED)]


def test_an_operator_that_keeps_dying_ends_the_run(schedule, operator):
    operator.log, operator.restart = "panic", lambda: None
    scheduler, requests = schedule(until_aborted, [PLAIN] * (MOST_CRASHES + 5), parallel=1)
    assert outcomes(requests)[-1].message.startswith("not run: the operator died")
    assert f"died {MOST_CRASHES + 1} times" in scheduler.problems[0]


@pytest.mark.parametrize("by_cluster", [True, False])
def test_a_cancelled_run_gives_every_trial_an_outcome(schedule, operator, by_cluster):
    slots = []
    scheduler, requests = schedule(lambda slot: slots.append(slot) or until_aborted(slot), [PLAIN] * 2, parallel=1)
    assert started(1, slots)
    if by_cluster:
        operator.trouble = "why"
    else:
        scheduler.cancel("why")
    assert [each.message for each in outcomes(requests)] == ["why", "not run: why"]
    assert scheduler.problems == ["why"] * by_cluster
    scheduler.add([late := TrialRequest(PLAIN, "late")])
    assert late.outcome.result(0).message == "not run: why"


def test_a_trial_that_raises_is_an_error_and_the_rest_go_on(schedule):
    _, requests = schedule(lambda slot: PASSED if 1 / (slot.number - 1) else None, [PLAIN] * 2, parallel=1)
    first, second = outcomes(requests)
    assert (first.verdict, "ZeroDivisionError" in first.message, second) == ("error", True, PASSED)


@pytest.mark.parametrize("error", [BrokenPipeError(), SystemExit(1)])
def test_a_failing_progress_callback_ends_the_run_and_loses_no_outcome(schedule, error):
    def show(*_):
        raise error

    scheduler, requests = schedule(lambda _: PASSED, [PLAIN] * 5, parallel=1, on_outcome=show)
    assert outcomes(requests)[0] == PASSED
    assert repr(error) in scheduler.problems[0]


def test_trials_take_turns_at_the_nodes_even_if_they_stop_the_operator(schedule):
    lose, holders, most = {"node": {"pod": "leader", "do": "lose"}}, set(), []

    def run(slot):
        if slot.request.nodes:
            holders.add(slot)
            most.append(len(holders))
        for action in slot.request.plan.operator_actions:
            slot.ask(action)
        until(lambda: len(holders) > 1, 0.05)
        holders.discard(slot)
        return PASSED

    stopping = plan_for([UP, {"operator": "kill"}, lose, {"operator": "start"}, FAILS])
    _, requests = schedule(run, [plan_for([UP, lose, FAILS]), stopping, PLAIN] * 2, nodes=3)
    assert outcomes(requests) == [PASSED] * 6
    assert most == [1] * 4


def test_trials_that_were_too_slow_run_again_slower_and_share_one_stop_of_the_operator(schedule, operator):
    def run(slot):
        for action in slot.request.plan.operator_actions:
            slot.ask(action)
        if (slowed := slot.request.plan.slowed) == 1:
            return Trial(verdict="error", message="", reason="too-slow", lag=4)
        return Trial(verdict="pass", message="", slowed=slowed)

    _, requests = schedule(run, [RESTARTS, RESTARTS, RESTARTS, PLAIN, PLAIN])
    assert [(each.verdict, each.slowed) for each in outcomes(requests)] == [("pass", 3)] * 5
    assert operator.history == ["kill", "start"] * 2
