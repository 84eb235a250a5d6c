import pytest
import scripts

DONE = {"completionTime": "1970-01-01T00:00:01Z"}


class Script(scripts.Script):
    """With the fields that a conventional operator fills in."""

    def object(self, uid, kind, api_version="v1", metadata=None, **body):
        for owner in (metadata or {}).get("ownerReferences", []):
            owner.setdefault("controller", True)
        for condition in body["status"].get("conditions", []):
            condition.setdefault("lastTransitionTime", DONE["completionTime"])
        return super().object(uid, kind, api_version, metadata, **body)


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
        (script().job("Succeeded", **DONE).job("Running"), {"terminal-state-is-final"}),
        (script().job("Succeeded", **DONE).job("Running").at(9).job("Running"), {"terminal-state-is-final"}),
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


@pytest.mark.parametrize(("metadata", "is_broken"), [({}, True), ({"deletionTimestamp": "now"}, False)])
def test_a_job_that_is_being_deleted_need_not_go_on_saying_how_it_ended(metadata, is_broken):
    timeline = script().job("Failed", **DONE).object("job", "PyTorchJob", "kubeflow.org/v1", metadata, status={})
    assert ("invariant/terminal-state-is-final" in timeline.trial().broken) is is_broken


def test_a_job_that_never_ended_says_nothing_about_ending():
    assert "invariant/terminal-state-is-final" not in script().trial().exercised


def timed(name, status="True", at="1970-01-01T00:00:01Z"):
    return {"type": name, "status": status, "lastTransitionTime": at}


def with_conditions(*writes, **options):
    timeline = Script("eventually: {job: Unfinished}", **options)
    for conditions in writes:
        timeline.object("job", "PyTorchJob", "kubeflow.org/v1", status={"conditions": conditions})
    return timeline


LATER = "1970-01-01T00:00:05Z"
RETRIED = {"roles": {"leader": {"restartPolicy": "OnFailure"}}}


@pytest.mark.parametrize(
    ("timeline", "names"),
    [
        (script().job("Running", "Failed", **DONE), {"running-excludes-other-states"}),
        (script().job("Running", "Suspended"), {"running-excludes-other-states"}),
        (script().job("Running").job("Restarting").job("Running"), set()),
        (with_conditions([timed("Created"), timed("Created")]), {"conditions-are-well-formed"}),
        (with_conditions([timed("Created", at=None)]), {"conditions-are-well-formed"}),
        (with_conditions([timed("Running")], [timed("Running", at=LATER)]), {"conditions-are-well-formed"}),
        (with_conditions([timed("Running")], [timed("Running", at=LATER)], job=RETRIED), set()),
        (with_conditions([timed("Running")], [timed("Running", "False", LATER)]), set()),
        (script().job(startTime=DONE["completionTime"]).job(startTime=LATER), {"times-are-steady"}),
        (script().job(startTime=DONE["completionTime"]).job("Suspended").job(startTime=LATER), set()),
        (script().job("Running", **DONE), {"times-are-steady"}),
        (script().job("Succeeded", startTime=LATER, **DONE), {"times-are-steady"}),
        (script().pod("Running", owner=None), {"children-have-a-controller"}),
        (
            script().pod("Running", ownerReferences=[{"uid": "job", "controller": False}]),
            {"children-have-a-controller"},
        ),
        (script().pod("Running").pod("Running", owner=None), set()),
    ],
)
def test_what_a_status_and_a_child_must_say(timeline, names):
    assert broken(timeline) == names


def watched(active, phases=("Running",), last_change=0, steps=(), then=None):
    job = {"roles": {"worker": {}}}
    timeline = Script({"never": {"job": "Deleted"}, "for": 5}, *steps, job=job).at(last_change)
    for index, phase in enumerate(phases):
        timeline.pod(phase, f"p{index}", role="worker", index=index)
    timeline.job("Running", replicaStatuses={"Worker": {"active": active}})
    if then:
        timeline.pod(then, "p0", role="worker", index=0)
    return timeline.at(5).close(1)


@pytest.mark.parametrize(
    ("timeline", "names"),
    [
        (watched(1), set()),
        (watched(0), {"counters-match-pods"}),
        (watched(2), {"counters-match-pods"}),
        (watched(0, ["Succeeded"]), {"counters-match-pods"}),
        (watched(1, ["Running", "Succeeded"]), set()),  # a batch Job forgets an index that was scaled away
        (watched(0, ["Pending"]), set()),
        (watched(1, ["Pending"]), set()),
        (watched(2, ["Running", "Running"]), {"no-surplus-pods"}),
        (watched(0, last_change=1), set()),
        (watched(0, ["Pending"], then="Running"), set()),
        (watched(0, then="Running"), {"counters-match-pods"}),
        (watched(0, steps=["operator: kill", "operator: start"]), set()),
    ],
)
def test_counters_and_pods_are_compared_only_once_the_operator_has_had_its_turn(timeline, names):
    assert broken(timeline) == names


def warned(timeline, message="the policy is overridden", about="PyTorchJob/job"):
    return timeline.add("events", items=[{"type": "Warning", "reason": "Odd", "message": message, "object": about}])


@pytest.mark.parametrize(
    ("timeline", "is_false"),
    [
        (warned(script().pod("Running")), True),
        (warned(script().pod("Running"), about="Pod/p1"), False),
        (warned(script().pod("Running"), message='pods "p1" already exists'), False),
        (warned(script().pod("Running", restarts=1)), False),
        (warned(script().pod("Running").gone("p1")), False),
        (warned(Script("eventually: {job: Unfinished}", job={"roles": {"leader": {"pod": {"hostname": "a"}}}})), False),
    ],
)
def test_a_warning_is_false_only_if_nothing_can_have_caused_it(timeline, is_false):
    assert broken(timeline) == ({"no-warning-without-cause"} if is_false else set())


def test_an_api_is_held_only_to_what_its_dialect_promises():
    timeline = script().job("Running", "Suspended")
    timeline.plan = timeline.plan.model_copy(
        update={"dialect": timeline.plan.dialect.model_copy(update={"features": []})}
    )
    assert timeline.trial().exercised == ["invariant/no-hot-loop"]
