from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.explore.casefile import script
from conformance.explore.generate import draw, scenarios
from conformance.explore.model import DOWN, NODE_VERBS
from conformance.explore.moves import FAULTS, is_playable
from conformance.explore.profile import profile_of, shipped_hints
from conformance.explore.rules import ingredients
from conformance.spec import render, support
from conformance.spec.dialect import load_dialect, shipped_names


def stream(names, seed, length, **abilities):
    return list(islice(scenarios([profile_of(load_dialect(name), **abilities) for name in names], seed), length))


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(shipped_names()), st.integers(0, 10**6))
def test_every_scenario_is_a_case_that_its_dialect_can_run(name, seed):
    profile = profile_of(load_dialect(name), queue=True)
    scenario = draw(profile, Random(seed))
    plan = script(scenario, profile).plan(profile)
    assert is_playable(scenario, profile)
    assert support.unsupported(plan) is None
    assert render.render(plan, "main", "busybox").job["kind"] == profile.dialect.kind
    assert plan.operator_actions in ((), ("kill", "start"))  # so that all of them can run in lockstep


def test_the_seed_decides_the_scenarios():
    assert stream(["tfjob", "jobset"], 7, 30) == stream(["tfjob", "jobset"], 7, 30)
    assert stream(["tfjob", "jobset"], 7, 30) != stream(["tfjob", "jobset"], 8, 30)


def test_a_dialect_gets_the_same_scenarios_alone_as_in_company():
    assert stream(["job", "tfjob"], 7, 20)[1::2] == stream(["tfjob"], 7, 10)


def test_a_few_hundred_scenarios_use_every_kind_of_ingredient():
    used = set().union(*map(ingredients, stream(["tfjob"], 1, 300)))
    moves = {"exit-0", "exit-1", "exit-137", "delete", "evict", "overrun", "suspend", "resume", "scale", "expire"}
    moves |= {"oom", "crash", "collect", "preempt", "drain", "lose", "sidecar", "PS"}
    assert used >= moves | {"quota", DOWN, "status-conflict", "ttl", "ExitCode", "clean-All", "all-workers"}


def test_no_move_that_the_set_up_cannot_make():
    used = set().union(*map(ingredients, stream(["tfjob"], 1, 150, faults=False, kills=False, nodes=False)))
    assert used.isdisjoint({DOWN, "queued", *FAULTS, *NODE_VERBS})


@pytest.mark.parametrize("name", shipped_hints())
def test_hints_name_real_dialects_roles_and_options(name):
    hints, roles = shipped_hints()[name], load_dialect(name).roles
    for option in hints.options.values():
        assert set(option.roles) <= roles.keys()
        assert set(option.excludes) <= hints.options.keys()
    assert set(hints.batch_job) <= roles.keys()
