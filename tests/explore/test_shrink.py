from dataclasses import replace
from itertools import pairwise
from random import Random

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from conformance.explore.casefile import applies, script
from conformance.explore.generate import draw, shrink, size
from conformance.explore.model import TTL, Group, Move, Scenario
from conformance.explore.moves import is_playable
from conformance.explore.profile import profile_of
from conformance.explore.rules import RULES, cause_of
from conformance.spec.dialect import load_dialect, shipped_names

PROFILE = profile_of(load_dialect("pytorchjob"))
BUSY = Scenario(
    "pytorchjob",
    (Group("leader", restart="ExitCode", slow=True), Group("worker", 3, "ExitCode")),
    (
        Move("submit", amid="quota"),
        Move("suspend"),
        Move("resume"),
        Move("scale", number=2),
        Move("evict", "worker-0"),
        Move("exit", "worker-1", 1),
    ),
    (("cleanPodPolicy", "All"), (TTL, 6)),
    ("elastic",),
    "job-ends",
)


def smallest(scenario, fails, profile=PROFILE):
    assert is_playable(scenario, profile)
    return [scenario, *shrink(scenario, profile, lambda candidates: [*filter(fails, candidates)])][-1]


def test_a_bug_of_one_move_shrinks_to_three_steps():
    def fails(scenario):
        return any(
            move.number == 1 and scenario.group(move.role).restart == "ExitCode" for move in scenario.moves if move.pod
        )

    found = smallest(BUSY, fails)
    assert cause_of(found).id == "job-ends+exit-1+ExitCode"
    assert len(script(found, PROFILE).data["steps"]) == 3


def test_two_ways_to_a_pod_that_is_not_replaced_shrink_to_one_cause():
    def fails(scenario):
        ways = {(scenario.group(move.role).restart, move.verb, move.number) for move in scenario.moves if move.pod}
        return ways & {("OnFailure", "overrun", 0), ("ExitCode", "exit", 137)}

    leads = [
        Scenario("pytorchjob", (Group("worker", 2, restart),), (Move("submit"), move), rule="pods-match-spec")
        for restart, move in [("OnFailure", Move("overrun", "worker-1")), ("ExitCode", Move("exit", "worker-0", 137))]
    ]
    assert {cause_of(smallest(each, fails)).id for each in leads} == {"pods-match-spec+exit-137+ExitCode"}


def test_all_that_a_bug_needs_is_kept_and_nothing_else():
    def fails(scenario):
        verbs = [move.verb for move in scenario.moves]
        return "resume" in verbs and "evict" in verbs and scenario.setting("cleanPodPolicy") and scenario.options

    found = smallest(replace(BUSY, rule="no-extra-attempts"), fails)
    assert cause_of(found).needs - {"OnFailure", "ExitCode"} == {
        "suspend",
        "resume",
        "evict",
        "clean-Running",
        "elastic",
        "worker",
    }
    assert [group.replicas for group in found.groups] == [1]


def test_edits_that_work_apart_but_not_together_are_not_both_taken():
    found = smallest(BUSY, lambda scenario: bool(scenario.options or scenario.policy) and len(scenario.moves) > 2)
    assert len(found.options) + len(found.policy) == 1


def test_a_scenario_that_needs_everything_is_left_alone():
    assert smallest(BUSY, lambda _: False) == BUSY


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(shipped_names()), st.sampled_from(sorted(RULES)), st.integers(0, 10**6))
def test_whatever_fails_every_candidate_is_a_valid_case_and_each_step_is_smaller(name, rule, seed):
    profile, random = profile_of(load_dialect(name)), Random(seed)
    lead = replace(draw(profile, random), rule=rule)
    assume(applies(lead, profile))

    def failing(candidates):
        for each in candidates:
            assert script(each, profile).plan(profile).case.title.startswith(RULES[each.rule].title)
        return [each for each in candidates if random.random() < 0.4]

    sizes = [size(each) for each in (lead, *shrink(lead, profile, failing))]
    assert all(larger > smaller for larger, smaller in pairwise(sizes))
