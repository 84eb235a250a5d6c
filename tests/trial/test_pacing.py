import pytest
from scripts import UP, Script, plan_for

from conformance.gate.causes import likely_failures
from conformance.judge.entries import parse
from conformance.judge.results import Environment
from conformance.spec.timing import USUAL
from conformance.suite.scheduler import MOST_IN_LOCKSTEP, MOST_TIMERS_IN_LOCKSTEP, in_batches
from conformance.trial.active import is_under_way
from conformance.trial.recorder import Recorder
from conformance.trial.requests import TrialRequest

FAILS = {"eventually": {"job": "Failed"}}


@pytest.mark.parametrize(
    ("pod", "quiet_for", "under_way"),
    [("Running", USUAL.rest, True), ("Running", 0, False), ("Pending", 30, False), (None, 30, False)],
)
def test_a_long_first_step_lets_another_start_once_the_job_is_answered_and_at_rest(tmp_path, pod, quiet_for, under_way):
    script = Script(FAILS)
    if pod:
        script.pod(pod)
        status = script.entries[-1]["object"]["status"]["containerStatuses"][0]
        status["state"] = {"running": {}} if pod == "Running" else {"waiting": {"reason": "ContainerCreating"}}
    recorder = Recorder(tmp_path / "timeline", script.plan, "ns")
    recorder.now = lambda: 0
    for entry in script.entries[1:]:
        entry.get("object", {}).get("metadata", {})["resourceVersion"] = "1"
        recorder.add(parse(entry))
    recorder.now = lambda: quiet_for
    assert is_under_way(recorder) is under_way
    recorder.close()


def test_trials_that_wait_longest_for_a_clock_or_the_node_start_first():
    ends = {"exit": {"pod": "leader", "code": 1}}
    cases = {"looks": [UP, UP, FAILS], "ends a pod": [ends, FAILS], "waits": [{"wait": 9}, FAILS]}
    cases |= {"may wait": [FAILS | {"within": 20}], "must wait": [FAILS | {"within": 16, "notBefore": 12}]}
    [batch] = in_batches([TrialRequest(plan_for(steps), name) for name, steps in cases.items()], 4)
    assert [each.evidence for each in batch.waiting] == ["must wait", "waits", "may wait", "ends a pod", "looks"]


def test_a_trial_that_is_known_to_fail_starts_before_one_that_waits_less_than_its_window():
    old, new = (
        likely_failures(Environment(operator="kubernetes-job", operator_version=each)) for each in ("v1.34.0", "v9")
    )
    assert old - new == {("suspend/resets-start-time", "job")} and ("logs/kept-after-deadline", "job") in new
    requests = [TrialRequest(plan_for([{"wait": 5}, FAILS]), "waits")]
    [batch] = in_batches([*requests, TrialRequest(plan_for([FAILS]), "fails", likely_fails=True)], 4)
    assert [each.evidence for each in batch.waiting] == ["fails", "waits"]


@pytest.mark.parametrize("parallel", [1, 10, 96])
def test_jobs_with_a_timer_wait_for_few_others_before_the_operator_is_stopped(parallel):
    steps = [UP, {"operator": "kill"}, {"operator": "start"}, FAILS]
    policies = [{"ttlSecondsAfterFinished": 20}, {"activeDeadlineSeconds": 20}, {}, {}, {}] * 15
    jobs = [{"roles": {"leader": {}}, "policy": policy} for policy in policies]
    requests = [TrialRequest(plan_for(steps, job=job), str(number)) for number, job in enumerate(jobs)]
    batches = in_batches(requests, parallel)
    assert sorted(int(each.evidence) for batch in batches for each in batch.waiting) == list(range(len(requests)))
    for batch in batches:
        timed = [bool(policies[int(each.evidence)]) for each in batch.waiting]
        assert timed == sorted(timed)
        assert sum(timed) <= MOST_TIMERS_IN_LOCKSTEP
        assert len(batch.waiting) <= min(parallel, MOST_IN_LOCKSTEP)


@pytest.mark.parametrize(
    ("job", "steps", "timed"),
    [
        ({}, [], False),
        ({"policy": {"backoffLimit": 1}}, [], False),
        ({"fields": {"pytorchjob": {"spec.runPolicy.activeDeadlineSeconds": 9}}}, [], True),
        ({"fields": {"tfjob": {"spec.runPolicy.activeDeadlineSeconds": 9}}}, [], False),
        ({"roles": {"leader": {"pod": {"activeDeadlineSeconds": 9}}}}, [], True),
        ({}, [{"patch": {"policy": {"ttlSecondsAfterFinished": 9}}}], True),
    ],
)
def test_a_timer_counts_however_the_case_sets_it(job, steps, timed):
    assert plan_for([UP, *steps, FAILS], job={"roles": {"leader": {}}} | job).has_timer is timed


def test_a_manifest_may_hold_a_timer():
    plan = plan_for([UP, FAILS])
    from_file = plan.case.model_copy(update={"job": None, "manifest": "job.yaml"})
    assert plan.model_copy(update={"case": from_file}).has_timer
