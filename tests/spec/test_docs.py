"""The manual's examples are real, and it names every word of the language."""

import re
import textwrap

import pytest
import yaml

from conformance import bundled
from conformance.options import FLAGS
from conformance.spec.actions import is_shipped
from conformance.spec.case import AsWritten, Case, Outcome, load_case
from conformance.spec.conditions import Condition
from conformance.spec.dialect import Dialect, Goal, Hints, Option, Reaction
from conformance.spec.job import Policy, Role
from conformance.spec.steps import Step
from conformance.store.baseline import load_baseline

ROOT = bundled.CASES.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return [textwrap.dedent(text) for text in re.findall(r"```yaml\n(.*?)```", (ROOT / page).read_text(), re.S)]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/cases.md", "docs/nodes.md"])
def test_the_first_example_is_a_valid_case(page, tmp_path):
    (tmp_path / "case.yaml").write_text(examples(page)[0])
    assert load_case(tmp_path / "case.yaml", "x").case.steps[-1].verb == "eventually"


def test_the_example_steps_are_valid():
    steps = [step for text in examples("docs/cases.md") if text.startswith("- ") for step in yaml.safe_load(text)]
    assert {Step.model_validate(step).verb for step in steps} >= {"never", "settle", "submit"}


def test_the_example_baseline_pins_a_real_step(tmp_path):
    (tmp_path / "baseline.yaml").write_text(examples("docs/gate.md")[0])
    [entry] = load_baseline(str(tmp_path / "baseline.yaml")).known
    case = load_case(bundled.CASES / f"{entry.case}.yaml", entry.case).case
    assert entry.fails_at[0].id in [step.identity for step in case.steps]


@pytest.mark.parametrize(
    ("pages", "models"),
    [
        (["cases", "your-job"], (Case, Condition, Policy, Role, Step, AsWritten, Outcome)),
        (["dialects"], (Dialect,)),
        (["explore-model"], (Hints, Option, Goal, Reaction)),
    ],
)
def test_every_key_is_documented(pages, models):
    words = {word for page in pages for word in re.findall(r"\w+", (ROOT / f"docs/{page}.md").read_text())}
    keys = {field.alias for model in models for field in model.model_fields.values()}
    keys |= {verb for model in models for verb, action in model.other_keys().items() if is_shipped(action)}
    assert keys - words <= {"format"}


def test_every_flag_of_a_run_is_documented():
    words = {word for page in PAGES for word in re.findall(r"-[\w-]+", page.read_text())}
    assert {flag.name for flag in FLAGS.values()} <= words


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")} - {"README.md"}


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings], page
