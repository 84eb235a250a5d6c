"""The scripted dashboard's answers, given the history of a head and its submitter."""

import json
import sys

import pytest

from conformance import bundled
from conformance.spec import workload

sys.path.append(str(bundled.FIXTURES))

from ray_dashboard.ray import Ray
from ray_dashboard.server import answer

RUNNING = {"running": {}}
SELECTOR = {"ray.io/node-type": "head", "ray.io/cluster": "one"}
SUBMITS = {"RAY_JOB_SUBMISSION_ID": "job-1", "RAY_DASHBOARD_ADDRESS": "one-head-svc.team.svc.cluster.local:8265"}


def exited(code):
    return {"terminated": {"exitCode": code}}


def pod(uid, states, labels=None, env=None, restarts=0, namespace="team"):
    variables = [{"name": name, "value": value} for name, value in ({workload.SCRIPT: "wait"} | (env or {})).items()]
    statuses = [{"name": name, "state": state, "restartCount": restarts} for name, state in states.items()]
    return {
        "metadata": {"uid": uid, "namespace": namespace, "labels": labels or {}},
        "spec": {"containers": [{"name": name, "env": variables} for name in states]},
        "status": {"containerStatuses": statuses},
    }


def head(state=RUNNING, uid="head", driver=None, **more):
    return pod(uid, {"ray": state} | ({"driver": driver} if driver else {}), SELECTOR, **more)


def submitter(state=RUNNING, uid="submitter"):
    return pod(uid, {"ray": state}, env=SUBMITS)


def leaving(item):
    return item | {"metadata": item["metadata"] | {"deletionTimestamp": "2026-01-01T00:00:00Z"}}


def on_lost_node(item):
    conditions = [{"type": "Ready", "status": "False"}, {"type": "ContainersReady", "status": "True"}]
    return item | {"status": item["status"] | {"conditions": conditions}}


def after(*history):
    """The head that would answer, and the submitters that were failed."""
    failed = []
    ray = Ray(lambda address: SELECTOR, lambda item: failed.append(item["metadata"]["uid"]))
    for each in history:
        ray.observe(each)
    return ray.head("team", SELECTOR), failed


def status(found):
    code, reply = answer(found, "GET", "/api/jobs/job-1", b"")
    return reply["status"] if code == 200 else code


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([head()], 404),
        ([head(), submitter({"waiting": {}})], 404),
        ([head(), submitter()], "RUNNING"),
        ([submitter(), head()], "RUNNING"),
        ([head(), submitter(exited(0))], "SUCCEEDED"),
        ([head(), submitter(), submitter(exited(3))], "FAILED"),
        ([head(), submitter(), submitter(exited(137))], "RUNNING"),
        ([head(), submitter(), leaving(submitter(exited(0)))], "RUNNING"),
        ([head(), submitter(exited(1)), submitter(exited(0), uid="second")], "FAILED"),
        ([head(), submitter(), head(restarts=1), submitter()], 404),
        ([head(), submitter(exited(0)), leaving(head()), head(uid="new"), submitter(exited(0))], 404),
        ([head(), submitter(), leaving(head()), head(uid="new"), submitter(uid="second")], "RUNNING"),
        ([head(driver=RUNNING), submitter(exited(0))], "RUNNING"),
        ([head(driver=RUNNING), submitter(), head(driver=exited(1)), submitter(exited(0))], "FAILED"),
    ],
)
def test_a_job_follows_its_driver_and_is_forgotten_with_its_head(history, expected):
    assert status(after(*history)[0]) == expected


@pytest.mark.parametrize("last", [head(exited(1)), leaving(head()), head(uid="other", namespace="elsewhere")])
def test_only_a_running_head_of_the_namespace_answers(last):
    earlier = [head()] if last["metadata"]["uid"] == "head" else []
    assert after(*earlier, last)[0] is None


@pytest.mark.parametrize(
    ("history", "failed"),
    [
        ([head(), submitter(), head()], []),
        ([head(), submitter(), leaving(head()), leaving(head(exited(143)))], ["submitter"]),
        ([head(), submitter(), on_lost_node(head()), leaving(head())], ["submitter"]),
        ([head(), submitter(exited(0)), leaving(head())], []),
        ([head(driver=RUNNING), submitter(), leaving(head(driver=RUNNING))], []),
    ],
)
def test_a_submitter_that_stands_for_the_driver_fails_with_its_head(history, failed):
    assert after(*history)[1] == failed


def test_a_job_is_submitted_once_and_stopped_once():
    found, body = after(head())[0], json.dumps({"submission_id": "job-1"}).encode()
    assert [answer(found, "POST", "/api/jobs/", body)[0] for _ in range(2)] == [200, 500]
    assert [answer(found, "POST", "/api/jobs/job-1/stop", b"")[1]["stopped"] for _ in range(2)] == [True, False]
    assert status(found) == "STOPPED"
