"""The catalogue on an operator that has groups and a phase, and that retries by replacing the pod."""

import pytest

from conformance import bundled

pytestmark = pytest.mark.cluster
FLEET = bundled.FIXTURES / "fleet_operator/operator.yaml"


def test_the_catalogue_assumes_no_operators_shape(conformance):
    done = conformance.run("--operator", FLEET)
    red = {
        each["case"]: each["verdict"]
        for each in done.report["results"]
        if each["verdict"] not in ("pass", "unsupported")
    }
    assert red == {
        "logs/kept-after-deadline": "fail",  # like a batch Job, it deletes the pods that still run
        "image/failed-pull-is-in-the-status": "fail",  # it reads only a pod's phase
        "node/lost-node-does-not-hang-job": "fail",  # it waits for a pod to end before it replaces it
    }, done.text
    for case in (
        "resilience/retries-stay-bounded",
        "backoff/retry-within-limit-is-allowed",
        "suspend/resets-start-time",
    ):
        assert done.verdicts[case] == "pass"


def test_a_retry_count_that_is_kept_in_memory_is_caught(conformance):
    case = "resilience/retries-stay-bounded"
    done = conformance.run("--operator", FLEET, "--defect", "retries-kept-in-memory", "--case", case)
    assert (done.code, done.verdicts) == (1, {case: "fail"}), done.text
    assert "pod 4 of this replica" in done.results[case]["seen"]
