"""The manual's examples are real, and it names every word of the language."""

import re

import pytest

from conformance import bundled
from conformance.spec.actions import is_shipped
from conformance.spec.case import AsWritten, Case, Outcome, load_case
from conformance.spec.conditions import Condition
from conformance.spec.dialect import Dialect
from conformance.spec.job import Policy, Role
from conformance.spec.steps import Step

ROOT = bundled.CASES.parent


def test_the_first_example_is_a_valid_case(tmp_path):
    (tmp_path / "case.yaml").write_text(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/cases.md").read_text(), re.S)[1])
    assert [step.verb for step in load_case(tmp_path / "case.yaml", "x").case.steps] == ["given", "exit", "eventually"]


@pytest.mark.parametrize(
    ("pages", "models"),
    [(["cases", "your-job"], (Case, Condition, Policy, Role, Step, AsWritten, Outcome)), (["dialects"], (Dialect,))],
)
def test_every_key_is_documented(pages, models):
    words = {word for page in pages for word in re.findall(r"\w+", (ROOT / f"docs/{page}.md").read_text())}
    keys = {field.alias for model in models for field in model.model_fields.values()}
    keys |= {verb for model in models for verb, action in model.other_keys().items() if is_shipped(action)}
    assert keys - words <= {"format"}


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], page
