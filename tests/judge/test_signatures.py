"""A breach of an invariant says what sort it is, in words that are the same wherever it strikes."""

import io
from pathlib import Path

import pytest
from rich.console import Console
from scripts import Script

from conformance.judge.entries import parse
from conformance.judge.history import history
from conformance.judge.referee import Referee
from conformance.judge.replay import plan_of
from conformance.judge.timeline import read_timeline
from conformance.report import explain

TIMELINES = Path(__file__).parents[1] / "timelines"
PANIC = {"text": 'index out of range [3] in "train-7"', "site": "plugins.build.func2", "stack": ["build at a.go:1"]}


def signatures(entries):
    referee = Referee(plan_of(entries))
    for entry in entries:
        referee.feed(parse(entry))
    return {name.partition("/")[2]: sorts for name, sorts in referee.findings().signatures.items()}


def script(**options):
    return Script("eventually: {job: Unfinished}", **options)


def test_a_state_that_is_set_again_is_not_one_that_was_never_cleared():
    again, left = (
        script().job("Running").job(*states) for states in (["Succeeded", "Running"], ["Running", "Succeeded"])
    )
    assert signatures(again.entries)["running-excludes-other-states"] == ["Succeeded, then Running"]
    assert signatures(left.entries)["running-excludes-other-states"] == ["Running, then Succeeded"]


def test_a_real_race_has_the_signature_of_a_state_that_is_set_again():
    """The operator's watch of pods was held back, so that it saw the launcher's Job end before its pod."""
    entries = read_timeline(Path(__file__).parent / "recorded" / "mpi-operator-v0.8.0-stale-launcher.jsonl.gz")
    assert signatures(entries) == {"running-excludes-other-states": ["Succeeded, then Running"]}


def test_a_known_sort_does_not_hide_another_on_the_same_timeline():
    timeline = script().job("Running", "Restarting").job("Failed", "Running")
    sorts = signatures(timeline.entries)["running-excludes-other-states"]
    assert sorts == ["Failed, then Running", "Running, then Restarting"]


@pytest.mark.parametrize(
    ("gone_at", "signature"),
    [(6, "Failed undone, once its JobSet had gone"), (9, "Failed undone"), (None, "Failed undone")],
)
@pytest.mark.parametrize("last", ["end", "gap"])
def test_an_end_that_is_lost_with_a_child_is_told_from_others(gone_at, signature, last):
    timeline = script(dialect="trainjob")
    timeline.object("child", "JobSet", "jobset.x-k8s.io/v1alpha2", {"ownerReferences": [{"uid": "job"}]})
    timeline.at(1).job("Failed").at(5).job()
    if gone_at:
        timeline.at(gone_at).gone("child")
    timeline.at(10).add(last, reason="lost")
    assert signatures(timeline.entries)["terminal-state-is-final"] == [signature]
    assert timeline.trial().broken["invariant/terminal-state-is-final"] == "at 5.0s the job was no longer Failed"


def test_the_reruns_of_two_real_releases_differ():
    old = TIMELINES / "trainer-v2.1.0/local/ttl/expired-child-is-not-rerun/trainjob.jsonl.gz"
    new = TIMELINES / "trainer-v2.3.0/local/ttl/expired-child-of-failed-job-is-not-rerun/trainjob.jsonl.gz"
    assert signatures(read_timeline(old)) == {
        "no-new-pod-after-the-end": ["a pod after Succeeded (AllJobsCompleted), once its JobSet had gone"]
    }
    assert signatures(read_timeline(new)) == {
        "no-new-pod-after-the-end": ["a pod after Failed (FailedJobs), once its JobSet had gone"],
        "terminal-state-is-final": ["Failed (FailedJobs) undone, once its JobSet had gone"],
    }


def test_a_panic_breaks_an_invariant_even_after_a_gap():
    timeline = script().add("gap", reason="lost").add("panics", items=[PANIC])
    assert PANIC["text"] in timeline.trial().broken["invariant/no-panic"]
    assert signatures(timeline.entries)["no-panic"] == ["index out of range [_] in _ in plugins.build"]


def test_only_a_log_that_was_read_shows_that_there_was_no_panic():
    assert "invariant/no-panic" not in script().trial().exercised
    trial = script().add("panics", items=[]).trial()
    assert ("invariant/no-panic" in trial.exercised, trial.broken) == (True, {})


def test_explain_cuts_no_panic():
    text, screen = "long " * 200 + "end", io.StringIO()
    explain._print_panics(Console(file=screen), history(script().add("panics", items=[PANIC | {"text": text}]).entries))
    assert f"{text}\n    build at a.go:1" in screen.getvalue()
