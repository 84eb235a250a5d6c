"""Following the logs of real programs, against a stand-in for the kubelet."""

import json
from types import SimpleNamespace

import pytest
from scripts import Script

from conformance.judge.entries import parse
from conformance.kube.rest import ApiError
from conformance.spec.timing import Timing
from conformance.spec.training import REPORT
from conformance.trial.following import LogFollower
from conformance.trial.recorder import Recorder

FACTS = {"event": "step", "generation": 1, "rank": 0, "world": 1, "host": "h", "weights": "w"}
ONE, TWO = (f"{REPORT}{json.dumps(FACTS | {'step': step})}\n".encode() for step in (1, 2))


@pytest.fixture
def trial(tmp_path):
    script, replies = Script("eventually: {training: finished}", workload="torch"), []
    recorder = Recorder(tmp_path / "timeline.jsonl", script.plan, "ns")

    def stream(chunks):
        for chunk in chunks:
            if isinstance(chunk, Exception):
                raise chunk
            yield chunk

    def open_log(*_, **__):
        if not replies:
            raise ApiError("GET", 403, "forbidden")
        chunks = replies.pop(0)
        return SimpleNamespace(stream=lambda amt: stream(chunks), close=lambda: None, shutdown=lambda: None)

    def start(container, *answers):
        replies.extend(answers)
        pod = script.pod("Running").entries[-1]
        pod["object"]["metadata"]["resourceVersion"] = container
        pod["object"]["status"]["containerStatuses"][0]["containerID"] = container
        recorder.add(parse(pod))

    return SimpleNamespace(
        plan=script.plan,
        recorder=recorder,
        observed=recorder.observed,
        namespace="ns",
        timing=Timing(watch=0.05, poll=0.01),
        api=SimpleNamespace(open=open_log),
        setup=SimpleNamespace(nodes=SimpleNamespace(lost=set())),
        start=start,
    )


def test_every_attempt_is_kept_and_a_broken_stream_repeats_nothing(trial):
    follower = LogFollower(trial)
    trial.start("a", [b"Traceback\n", ONE[:9], ONE[9:], OSError("reset")], [b"Traceback\n" + ONE + TWO])
    assert trial.recorder.wait(lambda: len(trial.observed.reports) == 2, 30)
    trial.start("b", [REPORT.encode() + b'{"eve\n', TWO])
    assert trial.recorder.wait(lambda: len(trial.observed.reports) == 3, 30)
    follower.finish()
    assert [each.step for each in trial.observed.reports] == [1, 2, 2]
    assert trial.observed.logs["p1"].text.encode() == b"Traceback\n" + ONE + TWO + REPORT.encode() + b'{"eve\n' + TWO


def test_a_log_that_cannot_be_read_is_an_error_and_no_failure(trial):
    follower = LogFollower(trial)
    trial.start("a")
    assert trial.recorder.wait(lambda: trial.recorder.referee.decided, 30)
    follower.finish()
    result = trial.recorder.referee.trial()
    assert result.verdict == "error" and "could not be followed" in result.message
