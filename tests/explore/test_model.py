"""What the model allows, on the shipped data of each API."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.explore.generate import draw
from conformance.explore.model import DOWN, HASTE, Group, Move, Scenario
from conformance.explore.moves import Forecast, forecast, is_playable
from conformance.explore.profile import profile_of
from conformance.spec.dialect import load_dialect, shipped_names

GOES_ON, SUCCEEDED, FAILED = {None}, {"Succeeded"}, {"Failed"}
LEADER, WORKERS = Group("leader"), Group("worker", 2)
RETRYING, BY_CODE = Group("worker", 3, "OnFailure"), Group("worker", 3, "ExitCode")
SUSPEND, RESUME = Move("suspend"), Move("resume")


def done(pod, amid=""):
    return Move("exit", pod, 0, amid)


def fails(pod, code=1, amid=""):
    return Move("exit", pod, code, amid)


def played(name, groups, moves, options=(), **policy):
    scenario = Scenario(name, tuple(groups), (Move("submit"), *moves), tuple(policy.items()), tuple(options))
    profile = profile_of(load_dialect(name))
    assert is_playable(scenario, profile)
    return forecast(scenario, profile)


def ends(*scenario, **policy):
    return {world.end for world in played(*scenario, **policy).worlds}


def runs(state):
    return {tuple(each.runs for each in world.replicas) for world in state.worlds}


def test_a_worker_that_is_added_just_as_all_succeed_may_keep_the_job_going():
    assert ends("volcano-job", [WORKERS], [done("all"), Move("scale", number=3, amid=HASTE)]) == SUCCEEDED | GOES_ON


def test_a_removed_pod_may_be_replaced_before_its_policy_ends_the_job():
    state = played("volcano-job", [LEADER], [Move("delete", "leader")], ["terminate-on-eviction"])
    assert (state.ends, runs(state)) == (["Failed"], {(1,), (2,)})


def test_a_deadline_is_not_raced_by_a_suspension_which_would_stop_its_clock():
    assert Move("suspend", amid=HASTE) not in played("rayjob", [LEADER], [Move("expire")]).moves()


@pytest.mark.parametrize(
    ("name", "groups", "options", "moves", "expected"),
    [
        ("pytorchjob", [LEADER, WORKERS], [], [done("leader")], SUCCEEDED),
        ("jobset", [LEADER, WORKERS], [], [done("leader")], GOES_ON),
        ("jobset", [LEADER, WORKERS], ["leader-succeeds"], [done("leader")], SUCCEEDED),
        ("pytorchjob", [LEADER, WORKERS], [], [done("worker-0"), done("worker-1")], GOES_ON),
        ("pytorchjob", [WORKERS], [], [done("worker-0")], GOES_ON),
        ("pytorchjob", [WORKERS], ["elastic"], [done("worker-1")], SUCCEEDED),
        ("tfjob", [WORKERS], [], [done("worker-0")], SUCCEEDED),
        ("tfjob", [WORKERS], [], [done("worker-1")], GOES_ON),
        ("tfjob", [WORKERS], ["all-workers"], [done("worker-0")], GOES_ON),
        ("tfjob", [LEADER, Group("Evaluator")], [], [done("Evaluator-0")], GOES_ON),
        ("jobset", [WORKERS], ["any-succeeds", "two-copies"], [done("worker-1"), done("worker-2")], GOES_ON),
        ("jobset", [WORKERS], ["any-succeeds", "two-copies"], [done("worker-3"), done("worker-2")], SUCCEEDED),
        ("pytorchjob", [WORKERS], [], [done("worker-0"), Move("scale", number=1)], SUCCEEDED),
        ("pytorchjob", [WORKERS], [], [done("worker-0"), Move("collect", "worker-0"), done("worker-1")], SUCCEEDED),
        ("volcano-job", [LEADER, Group("worker")], ["one-available"], [done("leader")], GOES_ON),
        ("volcano-job", [LEADER, Group("worker")], ["one-available"], [done("leader"), fails("worker-0")], SUCCEEDED),
    ],
)
def test_whose_success_is_the_jobs(name, groups, options, moves, expected):
    assert ends(name, groups, moves, options) == expected


@pytest.mark.parametrize(
    ("name", "groups", "options", "moves", "expected"),
    [
        ("tfjob", [WORKERS], [], [fails("worker-1")], FAILED),
        ("tfjob", [BY_CODE], [], [fails("worker-1")], FAILED),
        ("tfjob", [BY_CODE], [], [fails("worker-1", 137)], GOES_ON),
        ("tfjob", [RETRYING], [], [Move("overrun", "worker-1")], GOES_ON),
        ("tfjob", [RETRYING], [], [Move("delete", "worker-1")], GOES_ON),
        ("tfjob", [WORKERS], [], [Move("delete", "worker-1")], GOES_ON | FAILED),
        ("job", [WORKERS], [], [Move("evict", "worker-1")], FAILED),
        ("job", [WORKERS], ["ignore-disruptions"], [Move("evict", "worker-1")], GOES_ON),
        ("job", [WORKERS], ["ignore-disruptions"], [Move("delete", "worker-1")], FAILED),
        ("mpijob-v2beta1", [LEADER, WORKERS], [], [fails("worker-1")], GOES_ON | FAILED),
        ("volcano-job", [WORKERS], [], [fails("worker-1")], GOES_ON),
        ("volcano-job", [WORKERS], [], [fails("worker-1"), done("worker-0")], FAILED),
        ("volcano-job", [LEADER], ["restart-on-code"], [fails("leader")], GOES_ON),
        ("volcano-job", [LEADER], ["restart-on-code"], [fails("leader", 137)], FAILED),
        ("jobset", [WORKERS], ["restarts"], [fails("worker-1")], GOES_ON),
        ("jobset", [WORKERS], ["restarts"], [fails("worker-1")] * 2, FAILED),
        ("jobset", [BY_CODE], ["free-restarts"], [fails("worker-1")] * 2, GOES_ON),
        ("jobset", [LEADER, WORKERS], ["leader-is-fatal"], [fails("leader")], FAILED),
        ("tfjob", [WORKERS], [], [SUSPEND, RESUME, Move("scale", number=1)], GOES_ON),
        ("tfjob", [WORKERS], [], [Move("expire"), SUSPEND], FAILED),
    ],
)
def test_what_fails_a_job(name, groups, options, moves, expected):
    assert ends(name, groups, moves, options) == expected


@pytest.mark.parametrize(
    ("group", "code", "limit", "times", "expected"),
    [
        (RETRYING, 1, 2, 1, GOES_ON),
        (RETRYING, 1, 2, 2, GOES_ON | FAILED),  # a batch Job fails when restarts reach its limit
        (RETRYING, 1, 2, 3, FAILED),
        (RETRYING, 1, 0, 1, FAILED),
        (BY_CODE, 137, 1, 1, GOES_ON),
        (BY_CODE, 137, 1, 2, FAILED),
    ],
)
@pytest.mark.parametrize("name", ["pytorchjob", "job"])
def test_the_backoff_limit_is_neither_early_nor_late(name, group, code, limit, times, expected):
    assert ends(name, [group], [fails(f"worker-{n}", code) for n in range(times)], backoffLimit=limit) == expected


def test_each_job_of_a_jobset_has_its_own_limit():
    groups, moves = [Group("leader", 1, "ExitCode"), BY_CODE], [fails("leader", 137), fails("worker-0", 137)]
    assert (ends("jobset", groups, moves, backoffLimit=1), ends("tfjob", groups, moves, backoffLimit=1)) == (
        GOES_ON,
        FAILED,
    )


def test_moves_that_the_operator_sees_together_may_count_in_either_order():
    both = [done("leader", DOWN), fails("worker-0", amid=DOWN)]
    assert ends("tfjob", [LEADER, WORKERS], both) == SUCCEEDED | FAILED
    assert ends("tfjob", [LEADER], [fails("leader"), Move("suspend", amid=HASTE)]) == GOES_ON | FAILED


@pytest.mark.parametrize(
    ("option", "expected"), [("restart-pod", (1, 1, 2)), ("restart-task", (1, 2, 2)), ("restart-on-failure", (2, 2, 2))]
)
def test_a_restart_runs_just_its_own_pods_again(option, expected):
    assert runs(played("volcano-job", [LEADER, WORKERS], [fails("worker-1")], [option])) == {expected}


def test_a_deleted_pod_may_be_replaced_before_the_restart_that_it_causes():
    state = played("volcano-job", [LEADER, WORKERS], [Move("delete", "leader")], ["restart-on-eviction"])
    assert runs(state) == {(2, 2, 2), (3, 2, 2)}
    assert {move.pod for move in state.moves()} == {"", "worker-0", "worker-1"}


def test_a_role_waits_for_its_turn_again_after_a_restart():
    moves, options = [done("leader"), fails("worker-0")], ["after-leader", "restarts"]
    assert runs(played("jobset", [LEADER, WORKERS], [], options)) == {(1, 0, 0)}
    assert runs(played("jobset", [LEADER, WORKERS], moves, options)) == {(2, 1, 1)}


def test_only_a_batch_job_must_remember_a_success_over_a_suspension():
    moves = [done("worker-1"), SUSPEND, RESUME]
    assert runs(played("job", [WORKERS], moves)) == {(2, 1)}
    assert runs(played("pytorchjob", [WORKERS], moves)) == {(2, 1), (2, 2)}


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(shipped_names()), st.integers(0, 10**6))
def test_some_outcome_is_always_allowed_and_none_leaves_a_job_with_nothing_to_do(name, seed):
    profile = profile_of(load_dialect(name))
    scenario = draw(profile, Random(seed))
    state = Forecast(scenario, profile)
    for move in scenario.moves:
        ended = set(state.ends)
        state.advance(move)
        assert state.worlds
        assert ended <= set(state.ends)
        assert all(any(each.phase == "running" for each in world.replicas) != state.suspended for world in state.going)


def test_an_api_with_no_entry_may_answer_a_failed_pod_in_any_way():
    profile = profile_of(load_dialect("tfjob").model_copy(update={"name": "new", "explore": None}))
    state = forecast(Scenario("new", (WORKERS,), (Move("submit"), fails("worker-1"))), profile)
    assert ({world.end for world in state.worlds}, runs(state)) == (GOES_ON | FAILED, {(1, 1), (1, 2), (2, 2)})
