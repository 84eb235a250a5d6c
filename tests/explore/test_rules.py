"""Each rule on a state that breaks it, and on the legal states that look most like that one."""

import pytest

from conformance.explore import rules
from conformance.explore.casefile import script
from conformance.explore.model import TTL, Group, Move, Scenario
from conformance.explore.moves import forecast
from conformance.explore.profile import profile_of
from conformance.judge.entries import parse
from conformance.judge.evaluate import Evaluation
from conformance.judge.observed import Observed
from conformance.spec.conditions import Condition
from conformance.spec.dialect import load_dialect
from conformance.spec.workload import ROLE

FAIL, SUCCEED = Move("exit", "worker-1", 1), Move("exit", "worker-1")
DELETE, END, CLEAN = Move("delete", "worker-1"), Move("exit", "all"), (("cleanPodPolicy", "Running"),)


def state(name, *moves, policy=(), restart="Never"):
    scenario = Scenario(name, (Group("worker", 2, restart),), (Move("submit"), *moves), policy)
    return forecast(scenario, profile_of(load_dialect(name)))


def holds(rule, state, condition, phases, **counters):
    dialect = state.profile.dialect
    observed = Observed(script(state.scenario, state.profile).plan(state.profile))
    status = {"conditions": [{"type": condition, "status": "True"}], "replicaStatuses": {"Worker": counters}}
    metadata = {"uid": "job", "name": "job"}
    objects = [{"apiVersion": dialect.api_version, "kind": dialect.kind, "metadata": metadata, "status": status}]
    for index, phase in enumerate(phases):
        metadata = {"uid": str(index), "name": "p", "ownerReferences": [{"uid": "job"}]}
        metadata["labels"] = {dialect.index.keys[0]: str(min(index, 1))}  # a third pod is another of worker-1
        spec = {"containers": [{"name": "main", "env": [{"name": ROLE, "value": "worker"}]}]}
        objects.append(
            {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": phase}}
        )
    observed.apply(parse({"t": 0, "type": "submitted", "job": "main", "uid": "job", "manifests": []}))
    for each in objects:
        observed.apply(parse({"t": 0, "type": "object", "event": "ADDED", "object": each}))
    wanted = rule.condition(state)
    return wanted is None or Evaluation(observed, 0).holds(Condition.model_validate(wanted)) != rule.forbids


@pytest.mark.parametrize(
    ("rule", "moves", "policy", "condition", "phases", "counters", "expected"),
    [
        (rules.JOB_ENDS, [FAIL], (), "Restarting", ["Running", "Failed"], {}, False),
        (rules.JOB_ENDS, [FAIL], (), "Succeeded", ["Running", "Failed"], {}, False),
        (rules.JOB_ENDS, [FAIL], (), "Failed", ["Running", "Failed"], {}, True),
        (rules.JOB_ENDS, [FAIL], ((TTL, 6),), "Succeeded", ["Running", "Failed"], {}, False),
        (rules.GOES_ON, [SUCCEED], (), "Succeeded", ["Running", "Succeeded"], {}, False),
        (rules.GOES_ON, [SUCCEED], (), "Running", ["Running", "Succeeded"], {}, True),
        (rules.GOES_ON, [DELETE], (), "Failed", ["Running"], {}, True),
        (rules.GOES_ON, [DELETE], (), "Succeeded", ["Running"], {}, False),
        (rules.ATTEMPTS, [FAIL], (), "Failed", ["Running", "Failed", "Running"], {}, False),
        (rules.ATTEMPTS, [DELETE], (), "Running", ["Running", "Failed", "Running"], {}, True),
        (rules.PODS_MATCH, [DELETE], (), "Running", ["Running", "Running"], {}, False),  # still the old pod
        (rules.PODS_MATCH, [DELETE], (), "Running", ["Running", "Failed", "Running"], {}, True),
        (rules.PODS_MATCH, [Move("scale", number=1)], (), "Running", ["Running", "Running"], {}, False),
        (rules.PODS_MATCH, [SUCCEED, Move("collect", "worker-1")], (), "Running", ["Running"], {}, True),
        (rules.PODS_MATCH, [Move("suspend")], (), "Suspended", [], {}, True),
        (rules.JOB_ENDS, [END], (), "Running", ["Succeeded", "Succeeded"], {}, False),
        (rules.JOB_ENDS, [END], (), "Succeeded", ["Succeeded", "Succeeded"], {}, True),
        (rules.SUSPENDS, [Move("suspend")], (), "Suspended", ["Pending"], {}, False),
        (rules.SUSPENDS, [FAIL, Move("suspend")], (), "Failed", ["Running", "Failed"], {}, True),
        (rules.END_STOPS, [FAIL], CLEAN, "Failed", ["Running", "Failed"], {}, False),
        (rules.END_STOPS, [FAIL], (), "Failed", ["Running", "Failed"], {}, True),
        (rules.TTL_DELETES, [END], ((TTL, 6),), "Succeeded", [], {}, False),
        (rules.TTL_DELETES, [DELETE], ((TTL, 6),), "Running", ["Running", "Running"], {}, True),
        (rules.ACTIVE, [Move("suspend")], (), "Suspended", [], {"active": 2}, False),
        (rules.ACTIVE, [SUCCEED], (), "Running", ["Running", "Succeeded"], {"active": 1}, True),
        (rules.ACTIVE, [FAIL], (), "Failed", ["Running", "Failed"], {"active": 0}, True),
        (rules.SUCCESSES, [SUCCEED], (), "Running", ["Running", "Succeeded"], {}, False),
        (rules.SUCCESSES, [SUCCEED], (), "Running", ["Running", "Succeeded"], {"succeeded": 1}, True),
    ],
)
def test_rule(rule, moves, policy, condition, phases, counters, expected):
    assert holds(rule, state("tfjob", *moves, policy=policy), condition, phases, **counters) is expected


def test_a_failed_worker_may_stay_where_the_api_does_not_say_that_it_fails_the_job():
    assert holds(rules.PODS_MATCH, state("mpijob-v2beta1", FAIL), "Running", ["Running", "Failed"])


def test_a_job_must_outlast_most_of_its_ttl_if_the_last_move_ended_it():
    assert rules.step(rules.TTL_DELETES, state("tfjob", END, policy=((TTL, 6),)))["notBefore"] == "4s"
    assert "notBefore" not in rules.step(rules.TTL_DELETES, state("tfjob", END, Move("touch"), policy=((TTL, 6),)))


def test_a_window_outlasts_the_back_off_of_a_batch_job():
    twice = state("job", Move("delete", "worker-0"), Move("delete", "worker-1"), restart="OnFailure")
    assert rules.window(rules.PODS_MATCH, twice) >= 20 + rules.PROMPT_SECONDS


def test_the_case_of_a_broken_invariant_ends_with_a_window():
    scenario = Scenario("job", (Group("worker"),), (Move("submit"),), rule="counters-match-pods")
    last = script(scenario, profile_of(load_dialect("job"))).plan(profile_of(load_dialect("job"))).steps[-1]
    assert (last.verb, last.for_) == ("always", 1)
