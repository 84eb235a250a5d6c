import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripts import UP, Script

from conformance.judge.entries import parse
from conformance.judge.observed import Observed
from conformance.judge.replay import judge, judge_file
from conformance.trial.obstacles import delay
from conformance.trial.recorder import Recorder

SUCCEEDS = "eventually: {job: Succeeded}"
NEVER_FAILS = "{never: {job: Failed}, for: 3s}"
LOG_KEPT = "{always: {pod: leader, log: marker}, for: 3s}"


def test_a_met_expectation_passes():
    assert Script(UP, SUCCEEDS).pod("Running").at(1).job("Succeeded").verdict() == "pass"


def test_a_timeout_fails_and_says_what_was_there_instead():
    trial = Script(UP, SUCCEEDS).pod("Running").job("Restarting").at(10).close(2).trial()
    assert (trial.verdict, trial.step) == ("fail", "eventually: the job is Succeeded")
    assert trial.seen == "the job is Restarting; leader is Running"
    assert [step.status for step in trial.steps] == ["passed", "passed", "failed"]


def test_an_unmet_given_is_an_error():
    assert Script(UP, SUCCEEDS).at(30).close(1).job("Succeeded").verdict() == "error"


def test_the_other_terminal_state_ends_the_wait_at_once():
    trial = Script(SUCCEEDS).at(1).job("Failed").trial()
    assert (trial.verdict, trial.steps[1].end) == ("fail", 1)


def test_a_finished_job_can_still_be_deleted():
    assert Script("eventually: {job: Deleted}").job("Failed").at(2).gone("job").verdict() == "pass"


@pytest.mark.parametrize(("deleted_at", "verdict"), [(3, "fail"), (8, "pass")])
def test_not_before_counts_from_the_last_action(deleted_at, verdict):
    script = Script("touch: main", "{eventually: {job: Deleted}, notBefore: 5s}").at(2).act(1)
    assert script.at(deleted_at).gone("job").verdict() == verdict


def test_a_measurement_counts_from_the_last_action_and_needs_its_step_to_be_met():
    steps = "touch: main", "{eventually: {job: Running}, measure: start}", "{eventually: {job: Failed}, measure: end}"
    assert Script(*steps).at(2).act(1).at(5).job("Running").job("Succeeded").trial().measurements == {"start": 3}


def test_a_window_passes_only_when_it_is_closed_and_has_run_out():
    assert Script(NEVER_FAILS).at(9).job("Running").verdict() == "error"
    assert Script(NEVER_FAILS).at(2).close(1).verdict() == "error"
    assert Script(NEVER_FAILS).at(3).close(1).verdict() == "pass"


def test_a_brief_violation_is_not_missed():
    assert Script(NEVER_FAILS).at(1).job("Failed").job("Running").at(3).close(1).verdict() == "fail"


def test_a_violation_while_waiting_for_a_slow_operator_proves_nothing():
    assert Script(NEVER_FAILS).at(5).job("Failed").close(1).verdict() == "error"


def test_a_timeline_that_was_cut_off_is_an_error():
    script = Script(SUCCEEDS).job("Succeeded")
    assert judge(script.entries, script.plan).verdict == "error"


def test_a_crash_fails_a_case_that_had_passed():
    trial = Script(SUCCEEDS).job("Succeeded").add("crash", log="panic: nil").trial()
    assert (trial.verdict, trial.step) == ("fail", "the operator crashed")


@pytest.mark.parametrize(("landed", "verdict"), [(True, "pass"), (False, "error")])
def test_a_fault_that_never_landed_is_an_error(landed, verdict):
    script = Script("fault: {reject: create, resource: pods}", SUCCEEDS).act(1).job("Succeeded")
    assert (script.add("fault", step=1, text="hit") if landed else script).verdict() == verdict


@pytest.mark.parametrize(
    ("step", "rejected", "verdict"),
    [
        ("{patch: {policy: {backoffLimit: 1}}, expect: rejected}", True, "pass"),
        ("{patch: {policy: {backoffLimit: 1}}, expect: rejected}", False, "fail"),
        ("{patch: {policy: {backoffLimit: 1}}}", True, "fail"),
        ("{resume: main}", True, "fail"),
        ("{apply: {apiVersion: v1, kind: Service, metadata: {name: x}}}", True, "error"),
    ],
)
def test_rejections(step, rejected, verdict):
    script = Script(step, "eventually: {job: Unfinished}")
    assert script.add("landed", step=1, **({"rejected": "immutable"} if rejected else {})).verdict() == verdict


@pytest.mark.parametrize(
    ("read", "verdict"),
    [
        ({"text": "a marker\n"}, "pass"),
        ({"text": "other"}, "fail"),
        ({"text": "other", "truncated": True}, "error"),
        ({"error": "500"}, "error"),
    ],
)
def test_a_log_must_really_have_been_read(read, verdict):
    script = Script(UP, LOG_KEPT).pod("Running").at(1).add("log", uid="p1", pod="p1", **read)
    assert script.at(3).close(2).verdict() == verdict


def test_a_log_read_before_the_step_does_not_count():
    script = Script("given: {job: Failed}", LOG_KEPT).pod("Running").add("log", uid="p1", pod="p1", text="marker")
    assert script.at(1).job("Failed").at(4).close(2).verdict() == "error"


def test_the_log_of_a_pod_that_is_being_deleted_is_lost():
    script = Script(UP, LOG_KEPT).pod("Running").add("log", uid="p1", pod="p1", text="marker")
    assert script.pod("Running", deletionTimestamp="now").verdict() == "fail"


def test_cel_with_no_value_cannot_pass_a_never():
    trial = Script("{never: {cel: job.status.misspelt == 1}, for: 1s}").at(1).close(1).trial()
    assert trial.verdict == "error"
    assert "misspelt" in trial.message


def test_pods_are_found_by_owner_chain_whatever_the_order_of_arrival():
    script = Script("eventually: {pod: leader, phase: Running}", dialect="jobset")
    script.pod("Running", owner="child").pod("Running", uid="stranger", owner=None)
    assert script.verdict() == "error"
    assert script.object("child", "Job", "batch/v1", {"ownerReferences": [{"uid": "job"}]}).verdict() == "pass"


def test_a_role_means_every_replica_of_it():
    script = Script("eventually: {pod: worker, phase: Running}", job={"roles": {"worker": {"replicas": 2}}})
    script.pod("Running", "a", "worker", 0).pod("Running", "b", "worker", 0)
    assert script.verdict() == "error"
    assert script.pod("Running", "c", "worker", 1).verdict() == "pass"


@pytest.mark.parametrize(
    ("phase", "more", "waiting"),
    [
        ("Pending", {"deletionTimestamp": "now"}, True),
        ("Failed", {"deletionTimestamp": "now"}, False),
        ("Running", {}, False),
    ],
)
def test_a_pod_that_the_node_has_yet_to_stop_holds_a_window_open(phase, more, waiting):
    script = Script(SUCCEEDS).pod(phase, **more)
    observed = Observed(script.plan)
    for entry in script.entries:
        observed.apply(parse(entry))
    assert (delay(observed, 0) is not None) == waiting


_EVENTS = st.lists(st.sampled_from(["Running", "Failed", "Succeeded", "pod", "gap", "close", "tick"]), max_size=12)
_WINDOWS = st.sampled_from([NEVER_FAILS, "{always: {job: Unfinished}, for: 3s}"])


def _played(steps, events):
    script = Script(*steps)
    for event in events:
        if event == "tick":
            script.at(script.t + 2)
        elif event == "close":
            for step in range(1, len(steps) + 1):
                script.close(step)
        elif event == "gap":
            script.add("gap", reason="cut")
        else:
            script.pod("Running") if event == "pod" else script.job(event)
    return script


@settings(derandomize=True, deadline=None, max_examples=150)
@given(_WINDOWS, _EVENTS, _EVENTS)
def test_a_gap_in_a_window_never_yields_pass(window, before, after):
    events = [*(each for each in before if each != "close"), "gap", *after, "tick", "tick", "close"]
    assert _played([window], events).verdict() != "pass"


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.one_of(_WINDOWS, st.just(SUCCEEDS)), min_size=1, max_size=3), _EVENTS)
def test_live_and_offline_verdicts_agree(tmp_path_factory, steps, events):
    script = _played(steps, events)
    path = tmp_path_factory.mktemp("timeline") / "timeline.jsonl"
    recorder = Recorder(path, script.plan, "ns")
    for position, entry in enumerate(json.loads(json.dumps(script.entries[1:]))):
        t = entry.pop("t")
        recorder.now = lambda t=t: t
        if "object" in entry:
            entry["object"]["metadata"]["resourceVersion"] = str(position)
        recorder.add(parse(entry))
    recorder.close()
    assert judge_file(path)[1] == recorder.referee.trial()
    assert recorder.referee.trial().verdict == script.verdict()
