"""Claims that are false, or not known to be true, and timelines on which they could slip through."""

import pytest
from scripts import UP, Script

TWO = {"job": {"roles": {"worker": {"replicas": 2}}}}


def test_time_in_which_an_expression_has_no_value_is_not_skipped():
    script = Script("{always: {cel: job.status.failed == 1}, for: 9s}").at(4).job(failed=1).at(9).close(1)
    assert (script.verdict(), "no field 'failed'" in script.trial().message) == ("error", True)
    assert Script("{always: {cel: job.status.failed == 1}, for: 9s}").at(4).job(failed=2).verdict() == "fail"


@pytest.mark.parametrize(
    ("pod", "gone", "verdict"), [(False, False, "error"), (True, False, "fail"), (True, True, "pass")]
)
def test_a_pod_is_gone_only_after_it_was_there(pod, gone, verdict):
    script = Script("eventually: {pod: leader, phase: Gone}").at(1)
    script = script.pod("Running") if pod else script
    assert (script.gone("p1") if gone else script).at(10).close(1).verdict() == verdict


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("never: {pod: worker, phase: Succeeded}", "fail"),
        ("always: {not: {pod: worker, phase: Succeeded}}", "fail"),
        ("never: {not: {pod: worker, phase: Running}}", "fail"),
        ("never: {pod: worker, phase: Succeeded, count: 2}", "pass"),
        ("never: {pod: worker-0, phase: Succeeded}", "pass"),
    ],
)
def test_a_denial_is_about_any_replica(step, verdict):
    script = Script("given: {pod: all}", f"{{{step}, for: 3s}}", **TWO)
    script.pod("Running", "a", "worker", 0).pod("Running", "b", "worker", 1).at(1).pod("Succeeded", "b", "worker", 1)
    assert script.at(3).close(2).verdict() == verdict


@pytest.mark.parametrize(
    "claim", ["never: {pod: leader, phase: Running}", "always: {pod: all, count: 0}", "always: {cel: size(pods) == 0}"]
)
@pytest.mark.parametrize(
    ("owner", "verdict", "words"), [(None, "fail", "it has no owner"), ("unwatched", "error", "`owners`")]
)
def test_a_pod_that_belongs_to_no_job_is_noticed_and_named(claim, owner, verdict, words):
    trial = Script(f"{{{claim}, for: 5s}}").at(1).pod("Running", owner=owner).at(5).close(1).trial()
    assert trial.verdict == verdict
    assert "Pod p1 belongs to no job" in trial.message and words in trial.message


def test_a_service_with_no_owner_is_named_and_an_unrelated_one_is_not():
    script = Script("eventually: {object: Service}").object("job-master-0", "Service").object("mesh", "Service")
    trial = script.at(10).close(1).trial()
    assert trial.verdict == "fail"
    assert "Service job-master-0 belongs to no job" in trial.seen and "mesh" not in trial.seen


@pytest.mark.parametrize(("hit", "verdict"), [({"at": 1.9}, "pass"), ({"at": 2.1}, "error"), ({}, "error")])
def test_a_fault_must_land_before_the_last_expectation_ends(hit, verdict):
    script = Script("fault: {reject: update, resource: job}", "{never: {job: Failed}, for: 2s}", "touch: main")
    assert script.act(1).at(2).close(2).at(2.2).act(3).add("fault", step=1, text="hit", **hit).verdict() == verdict


ENDED = "given: {job: Succeeded}", "{always: {pod: leader, phase: Succeeded}, for: 5s}"


@pytest.mark.parametrize(("lag", "verdict"), [(0.3, "pass"), (2.5, "fail")])
def test_a_watch_that_lags_does_not_fail_a_window(lag, verdict):
    script = Script(*ENDED).pod("Running").at(1).job("Succeeded").at(1 + lag).pod("Succeeded")
    assert script.at(6).close(2).verdict() == verdict


def test_once_the_watches_have_caught_up_nothing_later_is_an_excuse():
    script = Script(*ENDED).pod("Running").at(1).job("Succeeded").at(1.1).add("synced", until=1.05)
    assert script.at(1.3).pod("Succeeded").at(6).close(2).verdict() == "fail"


def test_a_given_that_the_operator_overshoots_is_a_failure():
    steps = "given: {pod: leader, phase: Running, created: 1}", "eventually: {job: Failed}"
    assert Script(*steps).pod("Pending").gone("p1").pod("Pending", "p2").verdict() == "fail"
    steps = "given: {job: Running}", "eventually: {job: Failed}"
    assert Script(*steps).pod("Running").job("Succeeded").verdict() == "fail"
    assert Script(*steps).pod("Succeeded").job("Succeeded").verdict() == "error"


def test_a_count_of_pods_that_is_overshot_says_so():
    script = Script("eventually: {pod: leader, phase: Running, created: 1}").pod("Pending").gone("p1")
    assert "2 pod(s) created in all, which is already too many" in script.pod("Pending", "p2").trial().seen


def test_the_copies_of_a_replicated_job_are_different_replicas():
    job = {"roles": {"worker": {"replicas": 2}}, "fields": {"jobset": {"spec.replicatedJobs[name=worker].replicas": 2}}}
    script = Script("eventually: {pod: worker-3, phase: Running}", "eventually: {pod: all}", dialect="jobset", job=job)
    for copy, index in ((0, 0), (0, 1), (1, 1), (1, 0)):
        assert script.verdict() == "error"
        labels = {"jobset.sigs.k8s.io/job-index": str(copy), "batch.kubernetes.io/job-completion-index": str(index)}
        script.pod("Running", f"p{copy}{index}", "worker", labels=labels)
    assert (script.verdict(), script.trial().broken) == ("pass", {})


def test_copies_that_have_grown_share_no_replica():
    job = {"roles": {"worker": {"replicas": 2}}, "fields": {"jobset": {"spec.replicatedJobs[name=worker].replicas": 2}}}
    script = Script("eventually: {pod: worker, count: 6}", dialect="jobset", job=job)
    for copy, index in ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (1, 2)):
        labels = {"jobset.sigs.k8s.io/job-index": str(copy), "batch.kubernetes.io/job-completion-index": str(index)}
        script.pod("Running", f"p{copy}{index}", "worker", labels=labels)
    assert (script.verdict(), script.at(30).job().trial().broken) == ("pass", {})


def test_workers_are_numbered_from_0_when_the_launcher_is_one_too():
    job = TWO["job"] | {"fields": {"mpijob-v2beta1": {"spec.runLauncherAsWorker": True}}}
    script = Script("eventually: {pod: worker, phase: Running}", dialect="mpijob-v2beta1", job=job)
    assert script.pod("Running", "a", "worker", 1).pod("Running", "b", "worker", 2).verdict() == "pass"


@pytest.mark.parametrize(("most", "verdict"), [(4, "pass"), (3, "fail")])
def test_a_condition_can_speak_of_any_kind(most, verdict):
    script = Script(UP, "eventually: {object: HorizontalPodAutoscaler, where: object.spec.maxReplicas == 4}")
    owned = {"ownerReferences": [{"uid": "job"}]}
    script.pod("Running").object("h", "HorizontalPodAutoscaler", "autoscaling/v2", owned, spec={"maxReplicas": most})
    assert script.at(10).close(2).verdict() == verdict


def test_an_event_belongs_to_the_job_whose_pod_it_is_about():
    script = Script("{never: {object: Event, where: object.type == 'Warning'}, for: 3s}").pod("Running")
    script.object("other", "Event", type="Warning", involvedObject={"uid": "stranger"})
    assert script.verdict() == "error"
    assert script.object("own", "Event", type="Warning", involvedObject={"uid": "p1"}).verdict() == "fail"


@pytest.mark.parametrize("claim", ["cel: \"'Running' in states\"", "counters: {leader: {active: 1}}"])
def test_a_deleted_jobs_last_status_does_not_hold_for_ever(claim):
    script = Script(UP, f"{{always: {{{claim}}}, for: 9s}}").job("Running", replicaStatuses={"Master": {"active": 1}})
    assert script.pod("Running").at(1).gone("job").at(10).close(2).verdict() == "error"


def test_gone_is_decided_only_once_there_has_been_a_pod():
    never = "{never: {pod: leader, phase: Gone}, for: 9s}"
    assert Script(never).at(10).close(1).verdict() == "error"
    assert Script(never).at(5).pod("Running").at(10).close(1).verdict() == "pass"


def test_a_watch_that_is_two_changes_behind_fails_no_window():
    script = Script("given: {job: Suspended}", "{never: {job: Restarting, pod: leader}, for: 9s}").job("Suspended")
    script.at(5).pod("Running").at(5.1).job("Restarting")
    assert script.at(5.2).job("Running").at(10).close(2).verdict() == "pass"
