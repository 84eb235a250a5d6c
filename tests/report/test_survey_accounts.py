"""How generated submissions are chosen, and how their accounts go into a snapshot."""

import json

import pytest
from report.samples import result, run, saved, terminal

from conformance.errors import InputError
from conformance.gate.accept import update_snapshot
from conformance.gate.standing import gate
from conformance.judge.results import Trial
from conformance.store.merge import Source, gather
from conformance.store.runs import read_run
from conformance.suite.selection import options_for_run, prepare


def surveyed(folder, *names, answer="admitted", field="spec", **selection):
    results = []
    for name in names:
        (folder / "evidence" / name).mkdir(parents=True)
        sections = {"admission": {"Toy": answer}, f"schema of {field}": {"rules": '[{"rule": "self > 0"}]'}}
        (folder / "evidence" / name / "account.json").write_text(json.dumps({"digest": "d", "sections": sections}))
        trial = Trial(verdict="pass", message=answer, evidence=f"evidence/{name}")
        results.append(result(f"survey/{name}", message=answer, trials=[trial]))
    return saved(folder, run(survey=results, selection={"catalogue": ["ttl/a"]} | selection))


def names_in(snapshot):
    return sorted(case.removeprefix("survey/") for _, case in snapshot.cases)


@pytest.mark.parametrize(
    ("flags", "patterns", "has_cases"),
    [
        ({}, (), True),
        ({"account": True}, ("survey",), True),
        ({"account": True, "case": ["ttl"]}, (), True),
        ({"account": True, "case": ["ttl", "survey/plain"]}, ("survey/plain",), True),
        ({"account": True, "case": ["survey"]}, ("survey",), False),
    ],
)
def test_the_survey_goes_with_the_accounts_of_the_whole_catalogue_or_is_named(flags, patterns, has_cases):
    suite = prepare(options_for_run(flags))
    assert (suite.survey, bool(suite.selected)) == (patterns, has_cases)


def test_naming_the_survey_needs_accounts():
    with pytest.raises(InputError, match="give it with --account or --snapshot"):
        prepare(options_for_run({"case": ["survey"]}))


def test_a_changed_answer_is_a_difference_and_a_new_submission_is_none(tmp_path):
    file = tmp_path / "snapshot.yaml"
    update_snapshot([surveyed(tmp_path / "first", "a")], file)
    assert update_snapshot([surveyed(tmp_path / "second", "a", "b")], file)[1] == []
    [changed] = update_snapshot([surveyed(tmp_path / "third", "a", answer="422 no")], file)[1]
    assert (changed.cases, changed.was, changed.now) == (["survey/a"], ["admitted"], "422 no")


def test_a_field_that_the_schema_loses_is_a_difference_until_it_is_accepted(tmp_path):
    file = tmp_path / "snapshot.yaml"
    update_snapshot([surveyed(tmp_path / "first", "a", field="spec.old")], file)
    renamed = surveyed(tmp_path / "second", "a", field="spec.new")
    [lost] = update_snapshot([renamed], file)[1]
    assert (lost.subjects, lost.now) == (["schema of spec.old"], None)
    assert update_snapshot([renamed], file)[1] == []


def test_only_a_whole_survey_drops_the_submissions_that_it_lacks(tmp_path):
    file = tmp_path / "snapshot.yaml"
    update_snapshot([surveyed(tmp_path / "first", "a", "b")], file)
    assert names_in(update_snapshot([surveyed(tmp_path / "some", "c", cases=["survey/c"])], file)[0]) == ["a", "b", "c"]
    assert names_in(update_snapshot([surveyed(tmp_path / "whole", "a")], file)[0]) == ["a"]


def test_joined_shards_keep_their_accounts(tmp_path):
    shards = [surveyed(tmp_path / name, name, shard=(number, 2)) for number, name in enumerate("ab", 1)]
    joined = saved(tmp_path / "all", gather([Source(each, read_run(each)) for each in shards], tmp_path / "all"))
    assert names_in(update_snapshot([joined], tmp_path / "snapshot.yaml")[0]) == ["a", "b"]


def test_the_terminal_has_one_line_for_the_survey(tmp_path):
    text = terminal(gate(read_run(surveyed(tmp_path, "a", "b")), None, "extended"))
    assert "Survey: 2 generated submissions: 2 admitted." in text
    assert "survey/a" not in text
