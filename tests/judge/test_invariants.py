import pytest
from scripts import Script

DONE = {"completionTime": "1970-01-01T00:00:01Z"}


def script():
    return Script("eventually: {job: Unfinished}")


def broken(timeline):
    return {name.partition("/")[2] for name in timeline.trial().broken}


def churned(times, **pod):
    timeline = script()
    for number in range(times):
        timeline.pod("Pending", f"p{number}", **pod).gone(f"p{number}")
    return timeline


def rewritten(times):
    timeline = script()
    for _ in range(times):
        timeline.job("Running")
    return timeline


@pytest.mark.parametrize(
    ("timeline", "names"),
    [
        (script().pod("Running").at(1).job("Succeeded", **DONE).at(9), set()),
        (script().job("Succeeded", **DONE).job("Running", **DONE), {"terminal-state-is-final"}),
        (script().job("Succeeded", "Failed", **DONE), {"never-both-succeeded-and-failed"}),
        (script().job("Failed").at(3), {"finished-job-has-completion-time"}),
        (script().job("Failed").at(0.5), set()),
        (script().at(1).job("Failed", **DONE).at(4).pod("Pending"), {"no-new-pod-after-the-end"}),
        (script().at(1).job("Failed", **DONE).at(1.2).pod("Pending").at(9), set()),
        (script().pod("Running", "a").pod("Pending", "b"), {"one-live-pod-per-replica"}),
        (script().pod("Running", "a", deletionTimestamp="now").pod("Pending", "b"), set()),
        (churned(8), {"no-hot-loop"}),
        (churned(8, script="137"), set()),
        (rewritten(30), {"no-hot-loop"}),
        (rewritten(8), set()),
        (script().job("Failed").add("gap", reason="cut").at(9), set()),
    ],
)
def test_what_breaks_an_invariant(timeline, names):
    assert broken(timeline) == names


def test_a_broken_invariant_leaves_the_case_green():
    assert script().job("Succeeded", "Failed").verdict() == "pass"


def test_a_job_that_never_ended_says_nothing_about_ending():
    assert "invariant/terminal-state-is-final" not in script().trial().exercised
