"""`--context`: sharing a cluster, and every way in which one can let a run down."""

import itertools
import os
import re
import signal

import pytest
from meddler import Meddler

from conformance.cluster.local import restart
from conformance.cluster.namespaces import NAMESPACES, create_namespace, delete_namespace
from conformance.spec import render
from conformance.spec.case import load_case
from conformance.spec.catalogue import known_dialects
from conformance.spec.dialect import load_dialect
from conformance.spec.job import Job
from conformance.spec.plan import CORE_KINDS, plans
from conformance.spec.workload import RUN_LABEL
from conformance.trial.recorder import Recorder
from conformance.trial.watch import RecordedWatch

pytestmark = pytest.mark.cluster

STARTS = "steps: [{eventually: {pod: leader, phase: Running}}]"
# The job does fail, so a watch that misses it would pass this.
TRAP = "steps: [{given: {pod: leader, phase: Failed}}, {never: {job: Failed}, for: 4s}]"
FAILING = "{roles: {leader: {script: 1}}}"
IN_A_CASE = re.compile(r"/namespaces/conformance-\w+-\d{4}/")


def flags(cluster):
    return ["--context", cluster.context, "--kubeconfig", cluster.kubeconfig]


def namespaces(cluster):
    found = cluster.connect().get(NAMESPACES, labelSelector=RUN_LABEL, fieldSelector="status.phase=Active")
    return {each["metadata"]["name"] for each in found["items"]}


def meddled(conformance, cluster, body=STARTS, job="{roles: {leader: {}}}", **hooks):
    with Meddler(cluster.connect(), conformance.folder, **hooks) as meddler:
        done = conformance.run(*meddler.flags, "--cases", conformance.case("it", body, job))
    return done.code, done.results["it"]["message"]


def test_two_runs_share_a_cluster_and_one_is_interrupted(conformance, another, cluster):
    before = namespaces(cluster)
    cases = another.case("long", "steps: [{never: {job: Finished}, for: 10m}]")
    another.start("run", *flags(cluster), "--cases", cases, "--out", another.out)
    another.await_timeline('"landed"')
    done = conformance.run(*flags(cluster), "--case", "isolation/*name*", "--case", "isolation/n*")
    assert (done.code, set(done.verdicts.values())) == (0, {"pass"}), done.text
    assert {each["dialect"] for each in done.report["results"]} == {"job"}
    os.killpg(another.process.pid, signal.SIGINT)
    assert "SIGINT" in another.finish().results["long"]["message"]
    assert namespaces(cluster) == before


def test_a_namespace_stuck_on_a_finalizer_is_named_and_changes_no_verdict(conformance, cluster):
    held = "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [own.test/hold]}}"
    cases = conformance.case("it", f"steps: [{{apply: {held}}}, {{eventually: {{pod: leader}}}}]")
    done = conformance.run(*flags(cluster), "--cases", cases)
    assert (done.code, done.verdicts) == (0, {"it": "pass"}), done.text
    assert re.search(r"Namespace conformance-\S+ is held up: .*own\.test/hold", done.text), done.text


def test_a_refused_exec_is_told_in_the_api_servers_words(conformance, cluster):
    def refuse(method, path):
        return 403 if path.endswith("/exec") else None

    steps = "steps: [{exit: {pod: leader, code: 0}}, {eventually: {job: Succeeded}}]"
    code, message = meddled(conformance, cluster, steps, refuse=refuse)
    assert (code, message.endswith("to exit with 0: meddled with 403")) == (3, True), message


def test_the_workload_satisfies_the_restricted_level(cluster):
    api = cluster.connect()
    create_namespace(api, "test", "restricted")
    dialect = next(each for each in known_dialects() if each.name == "job")
    job = render.render_job(dialect, Job.model_validate({"roles": {"leader": {"init": 0}}}), "image").job
    pod = {"metadata": {"name": "p"}, **job["spec"]["template"]}
    assert api.call("POST", "/api/v1/namespaces/restricted/pods", pod, {"dryRun": "All"})["kind"] == "Pod"
    delete_namespace(api, "restricted")


def test_a_renewed_watch_tells_of_what_was_deleted_meanwhile(conformance, cluster):
    api, maps = cluster.connect(), "/api/v1/namespaces/default/configmaps"
    uid = api.call("POST", maps, {"metadata": {"name": "doomed"}})["metadata"]["uid"]
    plan = next(plans(load_case(conformance.case("it", STARTS) / "it.yaml", "it"), load_dialect("job")))
    recorder = Recorder(conformance.folder / "timeline.jsonl", plan, "default")
    RecordedWatch(api, recorder, CORE_KINDS["ConfigMap"], "default").stop()
    api.delete(f"{maps}/doomed")
    assert not recorder.observed.objects[uid].deleted
    RecordedWatch(api, recorder, CORE_KINDS["ConfigMap"], "default").stop()
    assert recorder.observed.objects[uid].deleted


def test_a_stalled_watch_cannot_pass_a_never(conformance, cluster):
    def stall(path, event):
        return None if IN_A_CASE.search(path) and path.endswith("jobs") and event["type"] == "MODIFIED" else event

    code, message = meddled(conformance, cluster, TRAP, FAILING, on_event=stall)
    assert (code, "has stalled" in message) == (3, True), message


def test_an_expired_watch_is_a_gap(conformance, cluster):
    def expire(path, event):
        expired = IN_A_CASE.search(path) and event["type"] == "MODIFIED"
        return {"type": "ERROR", "object": {"code": 410, "message": "too old"}} if expired else event

    code, message = meddled(conformance, cluster, TRAP, FAILING, on_event=expire)
    assert (code, "410" in message) == (3, True), message


def test_passing_429s_and_5xx_on_reads_change_nothing(conformance, cluster):
    turns = itertools.cycle([429, None, 503, None])

    def refuse(method, path):
        status = next(turns) if IN_A_CASE.search(path) else None
        return status if method == "GET" or status == 429 else None

    assert meddled(conformance, cluster, refuse=refuse)[0] == 0


@pytest.mark.parametrize(("status", "words"), [(500, "(500)"), (401, "expired"), (403, "(403)")])
def test_a_refused_write_is_an_error_that_names_the_cause(conformance, cluster, status, words):
    def refuse(method, path):
        return status if method == "POST" and IN_A_CASE.search(path) else None

    code, message = meddled(conformance, cluster, "steps: [{submit: main, expect: rejected}]", refuse=refuse)
    assert (code, words in message, "/jobs" in message) == (3, True, True), message


def test_an_image_that_cannot_be_pulled_is_an_error_at_once(conformance, cluster):
    def unpullable(path, event):
        for status in event["object"].get("status", {}).get("containerStatuses", []):
            status["state"] = {"waiting": {"reason": "InvalidImageName", "message": "no such image"}}
            event["object"]["status"]["phase"] = "Pending"
        return event

    code, message = meddled(conformance, cluster, on_event=unpullable)
    assert (code, "cannot be pulled: no such image" in message) == (3, True), message


def test_a_pod_that_cannot_be_scheduled_is_not_the_operators_fault(conformance, cluster):
    job = "{roles: {leader: {pod: {nodeSelector: {gpu: huge}}}}}"
    code, message = meddled(conformance, cluster, "steps: [{eventually: {job: Succeeded}, within: 1s}]", job)
    assert (code, "can never be scheduled" in message) == (3, True), message


def test_an_api_server_restart_is_a_gap(conformance, cluster):
    cases = conformance.case("it", "steps: [{never: {job: Failed}, for: 1m}]")
    conformance.start("run", *flags(cluster), "--cases", cases, "--out", conformance.out).await_timeline('"landed"')
    restart(cluster)
    done = conformance.finish()
    assert (done.code, "a gap in the watch" in done.results["it"]["message"]) == (3, True), done.text
