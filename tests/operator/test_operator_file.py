import re
from pathlib import Path

import pytest

from conformance.errors import InputError
from conformance.spec.model import load, read_document
from conformance.spec.operator import OperatorSpec, load_operator, presets

HEAD = "name: mine\ndialects: [job, dialects/mine.yaml]\n"


@pytest.mark.parametrize("name", presets())
def test_a_preset_is_named_after_its_file_and_can_be_run(name):
    spec = load_operator(name)
    assert name in (spec.name, *spec.provides)
    assert spec.built_in or spec.processes


def test_dialect_paths_are_relative_to_the_file_and_needs_add_processes(tmp_path):
    (tmp_path / "mine.yaml").write_text(HEAD + "needs: [trainer]\nprocesses: [{name: mine}]")
    spec = load_operator(str(tmp_path / "mine.yaml"))
    assert spec.dialects == ["job", str(tmp_path / "dialects/mine.yaml")]
    assert [process.name for process in spec.processes] == ["mine", "trainer", "jobset"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("processes:\n- name: a\n  arg: []", ":5: unknown key 'arg'; did you mean 'args'"),
        ("processes:\n- name: a\n  args: ['${certdir}']", ":5: unknown variable 'certdir'; did you mean 'certDir'"),
        ("processes:\n- name: a\n  args: ['5$']", ":5: a variable is written"),
        ("processes:\n- name: a\n  files: {../x: y}", ":5: .*should match"),
        ("processes:\n- name: a\n  crds: [/etc/crd.yaml]", ":5: .*relative to --source"),
        ("processes:\n- name: a\n  objects: [{kind: Secret}]", ":5: an object needs"),
        ("processes: [{name: a}, {name: a}]", "same name"),
        ("processes: [{name: a}]\nneeds: [jobsets]", ":4: unknown preset 'jobsets'; did you mean 'jobset'"),
        ("install: {manifests: config}", "needs 'deployment'"),
    ],
)
def test_mistakes(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(HEAD + text)
    with pytest.raises(InputError, match=message):
        load_operator(str(tmp_path / "mine.yaml"))


def test_the_manuals_example_loads(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/operators.md").read_text()
    (tmp_path / "widgets.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert load_operator(str(tmp_path / "widgets.yaml")).processes[0].webhooks.files


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("release-0.1.0").iterdir()), ids=lambda path: path.stem
)
def test_a_file_of_the_first_release_opens_whole(path):
    assert load(OperatorSpec, path).to_json() == read_document(path).data
