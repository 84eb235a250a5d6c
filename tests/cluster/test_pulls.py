"""A pull that fails, as a kubelet reports it, wherever the harness waits for a pod."""

from unittest.mock import Mock

import pytest
from scripts import Script

from conformance.cluster import pods
from conformance.errors import InfrastructureError
from conformance.judge.entries import parse
from conformance.judge.observed import Observed
from conformance.kube import waiting
from conformance.operator import pods as operator_pods
from conformance.spec.timing import USUAL
from conformance.spec.workload import UNPULLABLE_IMAGE
from conformance.trial import obstacles

FAILURE = ["ErrImagePull"] * 3 + ["ImagePullBackOff"] * 5
TWO_FAILURES = ["ContainerCreating", *FAILURE, *FAILURE]


def status(reason, image="op:1", phase="Pending"):
    state = {"waiting": {"reason": reason, "message": "503"}} if reason else {"running": {}}
    container = {"name": "main", "image": image, "state": state, "restartCount": 0, "ready": not reason}
    return {"phase": phase if reason else "Succeeded", "containerStatuses": [container]}


def run_a_pod(looks, monkeypatch):
    api = Mock(timing=USUAL, get=Mock(side_effect=looks), call=Mock(return_value=looks[0]))
    pods.run_to_end(api, "ns", {"spec": {"containers": [{"name": "main", "image": "op:1"}]}}, 60)
    return api.get.call_count - 1  # the last is for its log


def roll_out(looks, monkeypatch):
    monkeypatch.setattr(operator_pods, "pods_of", seen := Mock(side_effect=[[each] for each in looks]))
    deployment = {"metadata": {"name": "op"}, "spec": {"replicas": 1}, "status": {}}
    operator_pods.await_rollout(Mock(timing=USUAL, get=lambda _: deployment), "path")
    return seen.call_count


@pytest.fixture(params=[run_a_pod, roll_out])
def wait(request, monkeypatch):
    monkeypatch.setattr(waiting, "time", Mock(monotonic=lambda: 0))
    metadata = {"uid": "u", "name": "p", "namespace": "ns"}
    return lambda states: request.param([{"metadata": metadata, "status": each} for each in states], monkeypatch)


def test_a_pull_that_works_at_the_third_attempt_is_waited_for(wait):
    assert wait(map(status, [*TWO_FAILURES, None, None])) == len(TWO_FAILURES) + 1


@pytest.mark.parametrize(
    "states",
    [
        list(map(status, [*TWO_FAILURES, "ErrImagePull"])),
        [status("InvalidImageName")],
        [status("ErrImageNeverPull")],
        [status("ImagePullBackOff", UNPULLABLE_IMAGE)],
    ],
)
def test_an_image_that_cannot_be_had_is_named(wait, states):
    with pytest.raises(InfrastructureError, match=r"cannot get the image .*: 503"):
        wait(states)


def obstacles_at_each_look(reasons, job=None, phase="Pending"):
    script = Script("eventually: {pod: leader}", job=job).pod(phase)
    observed = Observed(script.plan)
    for entry in script.entries:
        observed.apply(parse(entry))
    lookout, pod, sorts = obstacles.Obstacles(Mock(), observed, fixed_cluster=True), script.entries[-1], []
    for reason in reasons:
        observed.apply(parse(pod | {"object": pod["object"] | {"status": status(reason, phase=phase)}}))
        sorts.append([each.sort for each in lookout.lasting()])
    return sorts


def test_a_trial_waits_for_another_pull_while_its_clock_stands_still():
    assert obstacles_at_each_look([*TWO_FAILURES, "ErrImagePull"]) == [[]] * len(TWO_FAILURES) + [["image"]]


def test_a_trial_does_not_wait_on_the_operators_time():
    assert obstacles_at_each_look(["ErrImagePull"], phase="Running") == [["image"]]


def test_a_case_that_names_its_own_image_is_told_at_once():
    job = {"roles": {"leader": {"container": {"image": "no-such-image"}}}}
    assert obstacles_at_each_look(["ErrImagePull"], job) == [["image"]]
