"""CEL as its specification defines it, on values as the judge gives them."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from conformance.cli.linting import lint_files
from conformance.spec.expressions import POD_VARIABLES, EvaluationError, checked, evaluate, variables

VALUES = {
    "job": {"spec": {"replicas": 2, "share": 0.5, "deadline": None}},
    "env": {"CONFIG": '{"workers": ["a", "b"], "chief": null}', "HOSTS": "a,b"},
    "now": datetime(2030, 1, 1, 12, tzinfo=UTC),
    "pods": [],
}


@pytest.mark.parametrize("pods", list(permutations([{"name": "a"}, {"value": "marker"}, {"name": "b"}])))
def test_an_item_with_no_value_matters_only_if_no_other_decides(pods):
    values = {"pods": list(pods)}
    assert evaluate("pods.exists(e, e.value == 'marker')", values) is True
    assert evaluate("pods.all(e, e.value != 'marker')", values) is False
    for undecided in ("pods.exists(e, e.value == 'other')", "pods.all(e, e.value == 'marker')"):
        with pytest.raises(EvaluationError, match="no field 'value'"):
            evaluate(undecided, values)


@pytest.mark.parametrize(
    "source",
    [
        "job.missing || true",
        "!(job.missing && false)",
        "size('é') == 1",
        "job.spec.replicas == 2.0 && job.spec.share < 1 && size(pods) < 0.5",
        "job.spec.deadline == null",
        "bool('true') && int('7') == 7 && string(duration('90s')) == '90s'",
        "now - timestamp('2030-01-01T11:00:00Z') == duration('1h') && now.getHours('+02:00') == 14",
        "json(env.CONFIG) == {'workers': ['a', 'b'], 'chief': null}",
        "split(env.HOSTS, ',') == ['a', 'b'] && env.HOSTS.split(',') == ['a', 'b']",
        "'A '.lowerAscii().trim() == 'a' && ['b', 'a'].sort().join('-') == 'a-b'",
        "job.?status.?failed.orValue(0) == 0",
        "sets.contains([1, 2], [2]) && math.greatest(1, 2) == 2 && base64.decode('YQ==') == b'a'",
        "cel.bind(n, job.spec.replicas, n * n == 4)",
        r"json('\"\\\\u0000\"').size() == 6",
    ],
)
def test_it_holds(source):
    assert evaluate(checked(source, POD_VARIABLES), VALUES) is True


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("job.status.failed == 0", "no field 'status'; test for it with has"),
        ("has(job.spec.deadline.seconds)", "such as null"),
        ("job.spec.replicas", "the result is 2, not true or false"),
        ("json(env.HOSTS) == 1", "Expecting value"),
        ("9223372036854775807 + job.spec.replicas > 0", "overflow"),
        (r"""json(r'"a\u0000b"') == 'a'""", "NUL"),
        (r"""json(r'"\ud800"') == 'a'""", "not valid Unicode"),
    ],
)
def test_it_has_no_value(source, words):
    with pytest.raises(EvaluationError, match=words):
        evaluate(checked(source, POD_VARIABLES), VALUES)


@pytest.mark.parametrize("text", ["a\0b", "a\ud800"], ids=["NUL", "surrogate"])
def test_a_text_that_the_engine_would_damage_has_no_value(text):
    with pytest.raises(EvaluationError, match="it reads a text"):
        evaluate("env.A == 'a'", {"env": {"A": text}})


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("lenght(pods) == 1", "unknown function 'lenght'"),
        ("math.biggest(1, 2) == 2", "unknown function 'biggest'"),
        ("false && pods.any(p, true)", "unknown function 'any'"),
        ("jobb.status.failed == 1", "unknown variable 'jobb' in CEL; did you mean 'job'"),
        ("pods.all(p, true) && has(p.spec)", "unknown variable 'p'"),
        ("pod.metadata.name.startsWith()", "'startsWith' in CEL, or not with these arguments"),
        ("size(pods) == '2'", "no matching overload"),
    ],
)
def test_it_is_refused(source, words):
    with pytest.raises(ValueError, match=words):
        checked(source, POD_VARIABLES)


def test_lint_names_an_unknown_function_and_its_line(tmp_path):
    (tmp_path / "case.yaml").write_text(
        "title: A misspelt function\nlevel: core\nbasis: https://example.com\njob: {roles: {leader: {}}}\n"
        "steps:\n  - eventually: {pod: leader, where: \"pod.metadata.name.beginsWith('a')\"}\n"
    )
    _, (error,) = lint_files([tmp_path / "case.yaml"], [])
    assert "case.yaml:6: unknown function 'beginsWith'" in str(error)


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("job.pods.env == 'now' // role's", {"job"}),
        ("size(pods) > 0 ? [job][0].env : {'a': role}.index", {"pods", "job", "role"}),
        (r"""r'\' + role + '''it's env''' + "\"now" in .pods""", {"role", "pods"}),
        ("job.?pod\n  .env", {"job"}),
    ],
)
def test_fields_texts_and_comments_are_not_variables(source, read):
    assert variables(source) & set(POD_VARIABLES) == read
