from dataclasses import replace

import pytest
import yaml

from conformance.errors import InputError
from conformance.explore import findings
from conformance.explore.casefile import known_causes, script
from conformance.explore.model import TTL, Group, Move, Scenario
from conformance.explore.profile import profile_of
from conformance.explore.rules import cause_of
from conformance.explore.search import PATIENCE_SECONDS, Finding
from conformance.judge.results import Trial
from conformance.spec.catalogue import load_cases
from conformance.spec.dialect import load_dialect
from conformance.store.baseline import Baseline

PROFILES = {name: profile_of(load_dialect(name)) for name in ("tfjob", "pytorchjob", "job")}
STUCK = Scenario(
    "tfjob", (Group("leader", restart="ExitCode"),), (Move("submit"), Move("exit", "leader", 1)), rule="job-ends"
)
LARGER = Scenario(
    "tfjob",
    (Group("leader"), Group("worker", 2, "ExitCode")),
    (Move("submit"), Move("touch"), Move("exit", "worker-1", 1)),
    ((TTL, 6),),
)


@pytest.mark.parametrize("rule", ["pods-match-spec", "ttl-deletes-job", "finished-job-has-completion-time"])
def test_a_job_that_leaves_its_course_explains_what_else_a_larger_scenario_breaks(rule):
    assert cause_of(STUCK).explains(LARGER, rule)


def test_any_end_will_do_for_a_cause_about_what_follows_the_end_and_for_no_other_rule():
    kept = Scenario("tfjob", (Group("leader"),), (Move("submit"), Move("exit", "leader")), ((TTL, 6),))
    cause = cause_of(replace(kept, rule="ttl-deletes-job"))
    assert (cause.explains(LARGER, "ttl-deletes-job"), cause.explains(LARGER, "job-ends")) == (True, False)


@pytest.mark.parametrize(
    ("scenario", "rule"),
    [
        (LARGER, "operator-survives"),
        (replace(LARGER, moves=(Move("submit"), Move("exit", "worker-1", 137))), "job-ends"),
        (replace(LARGER, dialect="pytorchjob"), "job-ends"),
        (replace(LARGER, moves=(Move("submit"), Move("exit", "worker-1", 0))), "job-ends"),
        (replace(LARGER, moves=(Move("submit"), Move("exit", "leader", 1))), "job-ends"),  # the leader has Never
    ],
)
def test_a_cause_explains_no_other_rule_dialect_or_ingredient(scenario, rule):
    assert not cause_of(STUCK).explains(scenario, rule)


def found(scenario, seen="the job is Restarting"):
    return Finding(scenario, [Trial(verdict="fail", message="", seen=seen)], 2, True)


def baseline(*entries):
    return Baseline.model_validate({"format": 1, "known": list(entries)})


def test_files_hold_the_case_that_was_run_and_a_baseline_of_them_gives_back_their_causes(tmp_path):
    group = [found(replace(STUCK, dialect=name), "a line\nsteps: [] \x1b") for name in PROFILES]
    findings.write(tmp_path, group, PROFILES, seed=1)
    files = load_cases(tmp_path)
    assert {file.id: file.case.dialects for file in files} == {
        "job-ends+exit-1+ExitCode": ["pytorchjob", "tfjob"],
        "job-ends+exit-1+ExitCode.job": ["job"],  # its window allows for a back-off
    }
    ran = script(STUCK, PROFILES["tfjob"], patience=PATIENCE_SECONDS).data
    assert next(file for file in files if "tfjob" in file.case.dialects).document.data["steps"] == ran["steps"]
    known = baseline(*({"case": file.id, "dialect": name} for file in files for name in file.case.dialects))
    assert set(known_causes(known, [])) == {each.cause for each in group}


def test_earlier_findings_are_cleared_but_never_a_file_of_the_user(tmp_path):
    findings.write(tmp_path, [found(STUCK)], PROFILES, seed=1)
    (tmp_path / "mine.yaml").write_text("title: mine")
    with pytest.raises(InputError, match=r"mine\.yaml is not a finding"):
        findings.clear(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    (tmp_path / "mine.yaml").unlink()
    findings.clear(tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_invariant_in_the_baseline_is_known_whatever_breaks_it():
    [cause] = known_causes(baseline({"case": "invariant/no-hot-loop", "dialect": "tfjob"}), [])
    assert cause.explains(LARGER, "no-hot-loop")


@pytest.mark.parametrize(
    ("role", "step", "known"),
    [
        ({}, "eventually: the job is Failed", True),
        ({}, "eventually: the job has a completionTime", False),
        ({}, None, False),
        ({"init": [1]}, "eventually: the job is Failed", False),  # no scenario has an init container
    ],
)
def test_a_catalogue_case_is_a_known_cause_only_if_it_fails_as_a_rule_would(tmp_path, role, step, known):
    steps = [
        {"exit": {"pod": "leader", "code": 2}},
        {"eventually": {"job": "Failed"}},
        {"eventually": {"has": "completionTime"}},
    ]
    job = {"roles": {"leader": {"restartPolicy": "ExitCode", **role}}}
    (tmp_path / "stuck.yaml").write_text(
        yaml.dump({"title": "t", "level": "core", "basis": "b", "job": job, "steps": steps})
    )
    causes = known_causes(baseline({"case": "stuck", "dialect": "tfjob", "step": step}), load_cases(tmp_path))
    assert causes == ([cause_of(STUCK)] if known else [])


@pytest.mark.parametrize(
    ("pin", "rules"),
    [
        ({"id": "eventually: {job: [Failed]}"}, ["job-ends"]),
        ({"id": "crash"}, ["operator-survives"]),
        ({"id": "eventually: {job: [Failed]}", "variant": "code=3"}, []),
    ],
)
def test_a_pin_is_known_by_its_id_whatever_its_words(tmp_path, pin, rules):
    steps = [{"exit": {"pod": "leader", "code": 2}}, {"eventually": {"job": "Failed"}}]
    case = {"title": "t", "level": "core", "basis": "b", "job": {"roles": {"leader": {}}}, "steps": steps}
    (tmp_path / "stuck.yaml").write_text(yaml.dump(case))
    known = baseline({"case": "stuck", "dialect": "tfjob", "failsAt": [pin | {"words": "reworded"}]})
    assert [each.rule for each in known_causes(known, load_cases(tmp_path))] == rules
