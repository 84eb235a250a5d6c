"""A condition is made of claims, each of one class."""

import inspect
import pickle

import pytest
from pydantic import ValidationError
from scripts import plan_for

from conformance.spec import support
from conformance.spec.conditions import SORTS, Condition
from conformance.spec.conditions.claim import Claim, Named, Reads

condition = Condition.model_validate


def test_every_sort_of_claim_is_part_of_a_condition():
    assert set(Claim.__subclasses__()) == set(SORTS)
    for sort in SORTS:
        assert set(sort.leading_keys) <= sort.model_fields.keys()
        assert {"words", "truths"} <= vars(sort).keys()


def test_a_condition_asks_all_of_its_claims_and_inherits_the_answer_of_none():
    asked = {name for name, _ in inspect.getmembers(Claim, inspect.isfunction) if name in vars(Claim)}
    assert {"reads", *asked} - vars(Condition).keys() == {"validate_in"}


def test_an_inner_condition_is_about_the_outer_ones_job_unless_it_names_another():
    data = {"of": "b", "anyOf": [{"not": {"job": ["Failed"]}}, {"of": "main", "pod": "leader"}]}
    parsed = condition(data)
    assert [alias for alias, _ in parsed.walk()] == ["b", "b", "b", "main"]
    assert parsed.text() == "either not (job 'b' is Failed), or the leader has a pod"
    assert parsed.to_json() == data
    assert parsed == condition(data) == pickle.loads(pickle.dumps(parsed))


def test_the_reads_of_its_claims_add_up():
    parsed = condition({"job": "Rejected", "pod": "worker", "log": "x", "where": "index == 0", "cel": "true"})
    assert parsed.reads == Reads(
        kinds=("job", "Pod"),
        states=("Rejected",),
        pods=("worker",),
        logs=(("worker", "x"),),
        expressions=("index == 0", "true"),
        refusals=("submit",),
    )
    assert condition({"object": "Service", "name": "a"}).reads.objects == (Named("Service", None, "a"),)


@pytest.mark.parametrize(
    ("data", "several"),
    [
        ({"job": "Failed", "has": "startTime"}, False),
        ({"job": "Failed", "not": {"pod": "leader"}}, True),
        ({"pod": "leader", "where": "index == 0"}, False),
        ({"pod": "leader", "where": "size(services) == 0"}, True),
        ({"cel": "size(children) == 0"}, True),
        ({"check": "mine"}, True),
    ],
)
def test_it_knows_whether_it_reads_several_kinds(data, several):
    assert condition(data).reads_several_kinds is several


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"of": "main"}, "is empty"),
        ({"object": ""}, "is empty"),
        ({"job": "Failed", "restartPolicy": "Never"}, "'restartPolicy' needs 'pod' beside it, as in pod: leader"),
        ({"job": "Failed", "count": 1}, "'count' needs 'pod' or 'object' beside it"),
        ({"pod": "all", "name": "a"}, "'name' needs 'object' beside it"),
        ({"pod": "all", "object": "Service"}, "cannot share a condition"),
        ({"pod": "all", "where": "object.kind == 'a'"}, "unknown variable 'object'"),
        ({"object": "Service", "where": "index == 0"}, "unknown variable 'index'"),
        ({"pod": "all", "phase": "Gone", "count": 1}, "nothing else to check"),
        ({"job": "Failed", "refusal": "a"}, "'refusal' needs job: Rejected"),
    ],
)
def test_keys_that_make_no_sense_together_are_refused(data, words):
    with pytest.raises(ValidationError, match=words):
        condition(data)


@pytest.mark.parametrize(
    ("data", "dialect", "lacks"),
    [
        ({"not": {"was": "Running"}}, "job", "Running state"),
        ({"job": "Finished"}, "job", None),
        ({"pod": "leader", "where": "firstStartTime != null"}, "jobset", "startTime"),
        ({"counters": {"leader": {"active": 1}}}, "jobset", "active counter for the leader"),
        ({"pod": "leader", "selectedBy": "primary"}, "volcano-job", "label selector for the primary pods"),
        ({"object": "JobSet"}, "pytorchjob", "JobSet objects"),
        ({"object": "RayCluster"}, "pytorchjob", "RayCluster objects"),
        ({"object": "JobSet"}, "trainjob", None),
        ({"object": "Secret"}, "pytorchjob", None),
    ],
)
def test_what_a_dialect_lacks_for_it(data, dialect, lacks):
    assert support.unsupported(plan_for([{"eventually": data}], dialect)) == (lacks and f"{dialect} has no {lacks}")
