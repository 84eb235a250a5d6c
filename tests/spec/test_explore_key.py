"""The `explore` key of a dialect."""

from scripts import plan_for

from conformance.explore.profile import profile_of
from conformance.spec.dialect import load_dialect


def hints_of(tmp_path, text):
    (tmp_path / "dialect.yaml").write_text(text)
    return profile_of(load_dialect(str(tmp_path / "dialect.yaml"))).hints


def test_a_users_dialect_can_have_it(tmp_path):
    hints = hints_of(tmp_path, "name: mine\nextends: tfjob\nexplore: {options: {big: {fields: {spec.big: true}}}}")
    assert (list(hints.options), hints.other_roles) == (["big"], [])


def test_it_is_not_inherited(tmp_path):
    assert hints_of(tmp_path, "name: mine\nextends: tfjob").options == {}


def test_a_copy_of_a_shipped_dialect_under_its_name_has_the_shipped_one(tmp_path):
    assert hints_of(tmp_path, "name: tfjob\nextends: tfjob") == load_dialect("tfjob").explore


def test_a_timeline_does_not_store_it():
    plan = plan_for([{"eventually": {"job": "Failed"}}], "tfjob")
    assert plan.dialect.explore
    assert "explore" not in plan.to_json()["dialect"]
