import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.errors import InputError
from conformance.spec import catalogue, checks
from conformance.spec.case import load_case

CLEAN = """\
title: A job ends
level: core
basis: https://example.org
job:
  policy: {ttlSecondsAfterFinished: 90, cleanPodPolicy: None}
  roles:
    leader: {restartPolicy: Never, print: no}
steps:
  - given: {pod: leader, phase: Running}
  - exit: {pod: leader, code: 0}
  - eventually: {job: Succeeded}
    within: 90s
"""


def load(folder, text, name="case.yaml"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    file = load_case(path, "case")
    checks.check_case(file, catalogue.known_dialects())
    return file


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "---\n" + CLEAN + "---\n",
        CLEAN.rstrip(),
        CLEAN.replace("code: 0", 'code: "0"').replace("Finished: 90", "Finished: '90'"),
        CLEAN.replace("Finished: 90", "Finished: 1m30s").replace("90s", "1m30s"),
        CLEAN.replace("90s", "90"),
        CLEAN.replace("90s", "090"),
        CLEAN.replace("given: {pod: leader,", "given: {<<: &who {pod: leader},").replace(
            "exit: {pod: leader", "exit: {<<: *who"
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    case = load(tmp_path, text, "mes données/cas 1.yml").case
    assert case == load(tmp_path, CLEAN).case
    assert (case.steps[2].within, case.job.roles["leader"].print) == (90, "no")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("within:", "witin:", 12, "did you mean 'within'"),
        ("restartPolicy", "restartpolicy", 7, "did you mean 'restartPolicy'"),
        ("job: Succeeded", "job: Succeded", 11, "did you mean 'Succeeded'"),
        ("    leader: {r", "    master: {r", 7, "did you mean 'Master'"),
        ("exit: {pod: leader", "exit: {pod: worker", 10, "no role 'worker'"),
        ("exit: {pod: leader", "exit: {pod: leader-1", 10, "numbered from 0"),
        ("given: {pod: leader", "given: {pod: laeder", 9, "did you mean 'leader'"),
        ("level: core", "level: core\nlevel: extended", 3, "duplicate key 'level', first on line 2"),
        ("  roles:", "\troles:", 6, "tab"),
        ("eventually", "given", 8, "no expectation"),
        ("eventually", "never", 11, "'within' goes with"),
        ("90s", "1:30", 12, "not a duration"),
        ("  - exit", "    exit", 9, "share a step"),
        ("{job: Succeeded}", "{}", 11, "empty"),
        ("{job: Succeeded}", "{anyof: [{job: Failed}]}", 11, "did you mean 'anyOf'"),
        ("{job: Succeeded}", "{not: {allOf: [{pod: leader, phse: Gone}]}}", 11, "did you mean 'phase'"),
        ("{job: Succeeded}", "{allOf: [{not: {alOf: []}}]}", 11, "did you mean 'allOf'"),
        ("{job: Succeeded}", "{object: Jobset}", 11, "did you mean 'JobSet'"),
        ("{job: Succeeded}", "{object: PodGroups}", 11, "did you mean 'PodGroup'"),
        ("{job: Succeeded}", "{phase: Running}", 11, "needs 'pod'"),
        ("{job: Succeeded}", "{cel: 'job.status =='}", 11, "not valid CEL"),
        ("{job: Succeeded}", "{cel: 'size(pod) > 0'}", 11, "did you mean 'pods'"),
        ("{job: Succeeded}", "{of: twin, job: Failed}", 11, "unknown job 'twin'"),
        ("{job: Succeeded}", "{object: Servce}", 11, "did you mean 'Service'"),
        ("level: core", "level: core\ndialects: [pytorch]", 3, "did you mean 'pytorchjob'"),
        ("level: core", "level: core\nneeds: [scalng]", 3, "did you mean 'scaling'"),
        ("level: core", "level: core\nparameters: [{code: 1}]", 3, "never used"),
        ("job:\n", "parameters: [{}]\njob:\n  fields: {job: {'spec.${key}': 1}}\n", 6, "has no 'key'"),
        ("  roles:", "  fields: {job: {spec.template.spec.containers.image: x}}\n  roles:", 6, "another shape"),
        ("print: no", "replicas: 5001", 7, "5000"),
        ("  - exit: {pod: leader, code: 0}", "  - operator: stop", 11, "left stopped"),
        ("steps:", "---\nsteps:", 9, "second YAML document"),
    ],
)
def test_a_mistake_gives_the_file_the_line_and_advice(tmp_path, old, new, line, words):
    with pytest.raises(InputError, match=rf"case\.yaml:{line}: .*{re.escape(words)}"):
        load(tmp_path, CLEAN.replace(old, new))


_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (_BOMB, "aliases are expanded"),
        ("a: &a [*a]", "refers to itself"),
        ("[" * 100_000, "nested deeper|nesting depth"),
        ("#" * 2_000_000, "larger than the limit"),
        (CLEAN.encode("utf-16"), "save the file as UTF-8"),
        ("title: !!python/name:os.system", "not supported"),
        ("", "empty"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_past_a_limit_comes_a_refusal(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, text)


def test_parameters_make_variants_and_keep_their_types(tmp_path):
    text = CLEAN.replace("code: 0", 'code: "${code}"') + "parameters: [{code: 1}, {code: 137}]"
    variants = load(tmp_path, text).variants
    assert {name: case.steps[1].exit.code for name, case in variants.items()} == {"code=1": 1, "code=137": 137}


def test_two_files_with_one_id_are_refused(tmp_path):
    load(tmp_path, CLEAN), load(tmp_path, CLEAN, "case.yml")
    with pytest.raises(InputError, match="same id"):
        catalogue.load_cases(tmp_path)


@pytest.mark.parametrize(
    ("patterns", "read"),
    [(["b", "a*"], ["a1", "a2", "b"]), (["a1", "a*"], ["a1", "a2"]), (["b", "misspelt"], []), ([], [])],
)
def test_only_the_files_that_every_pattern_names_are_read(tmp_path, patterns, read):
    for name in ("a1", "a2", "b"):
        load(tmp_path, CLEAN, f"{name}.yaml")
    (tmp_path / "broken.yaml").write_text("title: [")
    assert [file.id for file in catalogue.load_matching(tmp_path, patterns)] == read


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "leader", "5s", "${x}", "é"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["job", "pod", "min", 1]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.data())
def test_any_value_anywhere_loads_or_is_refused_with_a_line(tmp_path_factory, data):
    case = yaml.safe_load(CLEAN) | {"parameters": [], "needs": []}
    case["steps"].append({"apply": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}}})
    node = case
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 3))):
            break
        node = node[key]
    node[key] = data.draw(_VALUES)
    try:
        assert load(tmp_path_factory.getbasetemp(), yaml.safe_dump(case, sort_keys=False)).case.steps
    except InputError as error:
        assert re.search(r"case\.yaml:\d+: \S", str(error))
