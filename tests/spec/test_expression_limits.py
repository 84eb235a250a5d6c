from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.spec.expressions import MAX_DEPTH, MAX_OPERATORS, EvaluationError, checked, evaluate


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (" + ".join(["1"] * 20_000) + " > 0", "10,000 characters"),
        ("1" + "+1" * MAX_OPERATORS + ">0", "1,000 operators"),
        ("job" + ".a" * 2000, "1,000 operators"),
        ("(" * 33 + "true" + ")" * 33, "limit of 32"),
        ("1" + "+1" * 40 + ">0", "limit of 32"),
    ],
    ids=lambda value: value[:16],
)
def test_past_a_limit_an_expression_is_refused(source, words):
    with pytest.raises(ValueError, match=words):
        checked(source, ("job",))


@pytest.mark.parametrize(
    "source",
    ["||".join(["true"] * MAX_OPERATORS), "(" * MAX_DEPTH + "true" + ")" * MAX_DEPTH, f"'{'(.' * 2000}' != ''"],
    ids=["operators", "brackets", "text"],
)
def test_up_to_the_limits_it_is_evaluated_on_a_trials_thread(source):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(evaluate, checked(source, ()), {}).result()


def test_too_many_iterations_give_no_value():
    source = "pods.all(a, pods.all(b, a + b >= 0))"
    assert evaluate(source, {"pods": list(range(90))})
    with pytest.raises(EvaluationError, match="10,000 items"):
        evaluate(source, {"pods": list(range(110))})
