"""What the judge makes of a timeline on which the operator, the node or a watch was slow."""

import pytest
import yaml
from scripts import UP, Script, plan_for

from conformance.judge.results import Trial
from conformance.trial.requests import TrialRequest

BOTH = "eventually: {job: Running, pod: leader, phase: Succeeded}"
FAILS = "{eventually: {job: Failed}, within: 20s}"
DEADLINE = yaml.safe_load("{policy: {activeDeadlineSeconds: 8}, roles: {leader: {}}}")
TTL = yaml.safe_load("{policy: {ttlSecondsAfterFinished: 5}, roles: {leader: {}}}")


def script(*steps, **options):
    made = Script(*steps, **options)
    made.entries[0]["format"] = 2
    return made


def version(made, number):
    made.entries[-1]["object"]["metadata"]["resourceVersion"] = str(number)
    return made


@pytest.mark.parametrize(("job_ended_at", "verdict"), [(11, "fail"), (13, "pass")], ids=["before the pod", "after it"])
def test_an_eventually_is_met_only_by_a_state_that_the_cluster_really_had(job_ended_at, verdict):
    made = version(script(BOTH).job("Running"), 10)
    version(made.at(1).pod("Succeeded"), 12)
    version(made.job("Succeeded"), job_ended_at)
    assert made.add("synced", until=1).verdict() == verdict


def test_an_eventually_on_two_kinds_waits_for_the_watches_and_one_on_one_kind_does_not():
    assert script(BOTH).job("Running").pod("Succeeded").verdict() == "error"
    assert script("eventually: {job: Running}").job("Running").verdict() == "pass"


@pytest.mark.parametrize(("started_at", "verdict"), [(1, "pass"), (7.5, "error"), (9, "error")])
def test_a_late_pod_may_have_woken_an_operator_that_lost_its_deadline(started_at, verdict):
    trial = script(FAILS, job=DEADLINE).pod("Pending").at(started_at).pod("Running").at(9).job("Failed").trial()
    assert (trial.verdict, trial.reason == "too-slow") == (verdict, verdict == "error")


def test_the_pods_that_a_deadline_stops_did_not_wake_the_operator():
    made = script(FAILS, job=DEADLINE).pod("Running").at(8).pod("Running", deletionTimestamp="now").gone("p1")
    assert made.job("Failed").verdict() == "pass"


def test_a_case_may_wake_the_operator_itself():
    made = script("touch: main", FAILS, job=DEADLINE).at(9).pod("Running").act(1)
    assert made.job("Failed").verdict() == "pass"


@pytest.mark.parametrize(("stopped_at", "verdict"), [(2, "pass"), (6.5, "error")])
def test_a_pod_that_is_slow_to_stop_may_have_woken_an_operator_that_lost_its_ttl(stopped_at, verdict):
    made = script("eventually: {job: Deleted}", job=TTL).at(1).job("Succeeded").pod("Running", deletionTimestamp="now")
    assert made.at(stopped_at).gone("p1").at(6.5).gone("job").verdict() == verdict


@pytest.mark.parametrize(("lag", "verdict"), [(0.1, "pass"), (6, "error")])
def test_a_late_event_may_have_woken_an_operator_that_lost_its_ttl(lag, verdict):
    made = script("eventually: {job: Deleted}", job=TTL).job("Succeeded").at(6).gone("job")
    assert made.add("lag", seconds=lag).verdict() == verdict


def test_a_failure_that_a_deadline_caused_while_the_operator_lagged_is_no_failure():
    made = script(UP, "eventually: {job: Succeeded}", job=DEADLINE).at(10).pod("Running").job("Failed")
    assert (made.verdict(), made.add("lag", seconds=2.5).verdict()) == ("fail", "error")


@pytest.mark.parametrize(
    ("job", "at", "verdict"), [(None, 7, "fail"), (None, 10, "error"), (DEADLINE, 4, "error")], ids=str
)
def test_a_breach_after_the_window_fails_only_as_far_as_the_lag_explains_it(job, at, verdict):
    made = script("{never: {job: Failed}, for: 3s}", job=job).at(at).job("Failed")
    assert made.add("lag", seconds=2 if job else 4).verdict() == verdict


@pytest.mark.parametrize(("at", "verdict"), [(0.5, "fail"), (10, "error")])
def test_a_restart_that_the_node_makes_while_a_window_waits_is_not_the_operators(at, verdict):
    made = script("{always: {pod: leader, attempts: {max: 1}}, for: 1s}").add("lag", seconds=10).pod("Running")
    assert made.at(at).pod("Running", restarts=1).verdict() == verdict


def test_a_timer_that_never_fires_fails_though_the_operator_lags():
    made = script(FAILS, job=DEADLINE).pod("Running").add("lag", seconds=2.5)
    assert made.at(30).close(1).verdict() == "fail"


def test_a_trial_that_was_too_slow_runs_again_with_longer_times_and_then_no_more():
    job = DEADLINE | {"roles": {"leader": {"onTerm": "ignore", "gracePeriod": 2}, "worker": {}}}
    attempt = Trial(verdict="error", message="", reason="too-slow", lag=4)
    first = TrialRequest(plan_for([yaml.safe_load(FAILS)], job=job), "evidence")
    second = first.slower(attempt)
    case = second.plan.case
    assert (case.job.policy.active_deadline_seconds, case.steps[0].window, second.plan.shortest_wait) == (24, 60, 6)
    assert case.job.roles["worker"].grace_period == 3 and second.outcome is first.outcome
    last = second.slower(attempt).slower(attempt).slower(attempt)
    assert last.plan.slowed == 16 and last.slower(attempt) is None
    assert second.slower(attempt.model_copy(update={"lag": 0.1})) is None
