from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.spec.expressions import MAX_DEPTH, MAX_OPERATORS, checked, evaluate


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (" + ".join(["1"] * 20_000) + " > 0", "10,000 characters"),
        ("1" + "+1" * MAX_OPERATORS + ">0", "1,000 operators"),
        ("job" + ".a" * 2000, "1,000 operators"),
        ("(" * 33 + "true" + ")" * 33, "limit of 32"),
    ],
    ids=lambda value: value[:16],
)
def test_past_a_limit_an_expression_is_refused(source, words):
    with pytest.raises(ValueError, match=words):
        checked(source, ("job",))


@pytest.mark.parametrize(
    "source",
    ["1" + "+1" * (MAX_OPERATORS - 1) + ">0", "(" * MAX_DEPTH + "true" + ")" * MAX_DEPTH, f"'{'(.' * 2000}' != ''"],
    ids=["operators", "brackets", "text"],
)
def test_up_to_the_limits_it_is_evaluated_on_a_trials_thread(source):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(evaluate, checked(source, ()), {}).result()
