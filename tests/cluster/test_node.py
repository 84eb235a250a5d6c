"""The same pods on the scripted node and on a real kubelet, with the same assertions."""

import json
import ssl
import threading
from base64 import b64encode
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from conformance.cluster.disruption import overfill, tell_exit
from conformance.errors import InfrastructureError
from conformance.kube.rest import STRATEGIC_PATCH, ApiError, resource_path
from conformance.kube.waiting import until
from conformance.spec import workload

CLUSTERS = [pytest.param("local", marks=pytest.mark.cluster), pytest.param("kind", marks=pytest.mark.kind)]
pytestmark = pytest.mark.parametrize("plane", CLUSTERS, indirect=True)


def main(status):
    return status["containerStatuses"][0]


def code(container, key="state"):
    return container[key]["terminated"]["exitCode"]


def conditions(status):
    return {entry["type"]: (entry["status"], entry.get("reason")) for entry in status["conditions"]}


def started(stage, on_term=143, **spec):
    """A pod whose workload has set its trap, which it does before it prints."""
    pod = stage.create(stage.container(["wait"], on_term=on_term, text="up"), **spec)
    stage.phase("Running")
    assert until(lambda: stage.log() == "up\n", 30)
    return pod


@pytest.mark.parametrize(
    ("exit_code", "phase", "reason", "unready"),
    [(0, "Succeeded", "Completed", "PodCompleted"), (137, "Failed", "Error", "PodFailed")],
)
def test_a_steered_exit_ends_the_pod(stage, exit_code, phase, reason, unready):
    pod = started(stage)
    running = stage.first(lambda status: conditions(status)["Ready"] == ("True", None))
    assert running["podIP"] and running["startTime"] and main(running)["ready"]
    tell_exit(stage.api, pod, "main", exit_code)
    status = stage.ended()
    assert (status["phase"], code(main(status)), main(status)["restartCount"]) == (phase, exit_code, 0)
    assert main(status)["state"]["terminated"]["reason"] == reason
    assert conditions(status)["Ready"] == ("False", unready)
    assert stage.first(lambda status: code(main(status)) == exit_code)["phase"] == "Running"
    with pytest.raises(InfrastructureError, match=f"has already {phase}"):
        tell_exit(stage.api, pod, "main", 1)


def test_logs_last_as_long_as_the_pod(stage):
    text = "$$ $(HOME) $HOME `id` 'é' %s \\n"
    stage.create(stage.container([1], text=text))
    assert code(main(stage.ended())) == 1
    assert stage.log(container="main") == f"{text}\n"
    assert stage.log(limitBytes=4) == "$$ $"
    with pytest.raises(ApiError, match=r"\(400\): previous terminated container"):
        stage.log(previous="true")
    stage.api.delete(stage.path)
    stage.gone()
    with pytest.raises(ApiError, match="404"):
        stage.log()


def test_on_failure_restarts_in_place_and_backs_off(stage):
    stage.create(stage.container([1, 2, 0], text="try"), policy="OnFailure")
    waiting = stage.first(lambda status: code(main(status), "lastState") == 2 and "waiting" in main(status)["state"])
    assert main(waiting)["state"]["waiting"]["reason"] == "CrashLoopBackOff"
    assert (waiting["phase"], main(waiting)["restartCount"]) == ("Running", 1)
    assert stage.log() == stage.log(previous="true") == "try\n"
    status = stage.ended()
    assert (status["phase"], main(status)["restartCount"]) == ("Succeeded", 2)
    failed = datetime.fromisoformat(main(waiting)["lastState"]["terminated"]["finishedAt"])
    assert (datetime.fromisoformat(main(status)["state"]["terminated"]["startedAt"]) - failed).seconds >= 10


def test_always_restarts_after_success_too(stage):
    tell_exit(stage.api, started(stage, policy="Always"), "main", 0)
    status = stage.first(lambda status: main(status)["restartCount"] == 1 and "running" in main(status)["state"])
    assert (status["phase"], code(main(status), "lastState")) == ("Running", 0)


def test_a_pod_ends_with_its_last_container(stage):
    pod = stage.create(stage.container([1]), stage.container(["wait"], "other"))
    status = stage.first(lambda status: code(main(status)) == 1 and status["containerStatuses"][1]["state"]["running"])
    assert (status["phase"], conditions(status)["Ready"]) == ("Running", ("False", "ContainersNotReady"))
    tell_exit(stage.api, pod, "other", 0)
    assert stage.ended()["phase"] == "Failed"


def test_a_failed_init_container_fails_the_pod(stage):
    stage.create(stage.container([0]), initContainers=[stage.container([3], "init")])
    status = stage.ended()
    assert (status["phase"], code(status["initContainerStatuses"][0])) == ("Failed", 3)
    assert main(status)["state"] == {"waiting": {"reason": "PodInitializing"}}
    with pytest.raises(ApiError, match=r"\(400\).*is waiting to start"):
        stage.log(container="main")


def test_init_containers_retry_while_the_pod_is_pending(stage):
    foreign = stage.container([], "foreign") | {"command": ["true"], "env": []}
    stage.create(stage.container([0]), policy="OnFailure", initContainers=[foreign, stage.container([1, 0], "init")])
    assert stage.first(lambda status: code(status["initContainerStatuses"][1]) == 1)["phase"] == "Pending"
    status = stage.ended()
    assert status["phase"] == "Succeeded"
    assert [(code(entry), entry["restartCount"]) for entry in status["initContainerStatuses"]] == [(0, 0), (0, 1)]


@pytest.mark.parametrize(
    ("on_term", "policy", "phase", "exit_code"),
    [(0, "Always", "Succeeded", 0), (143, "OnFailure", "Failed", 143), ("ignore", "Never", "Failed", 137)],
)
def test_deletion_writes_a_terminal_phase_first(stage, on_term, policy, phase, exit_code):
    started(stage, on_term, policy=policy, terminationGracePeriodSeconds=3)
    stage.api.delete(stage.path)
    status = stage.ended()
    assert (status["phase"], code(main(status)), status.get("reason")) == (phase, exit_code, None)
    assert stage.first(lambda status: code(main(status)) == exit_code) is status
    stage.gone()


def test_eviction_keeps_its_condition(stage):
    started(stage)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "pod"}}
    stage.api.call("POST", f"{stage.path}/eviction", eviction)
    status = stage.ended()
    assert (status["phase"], status.get("reason")) == ("Failed", None)
    assert conditions(status)["DisruptionTarget"] == ("True", "EvictionByEvictionAPI")
    stage.gone()


@pytest.mark.parametrize(("on_term", "exit_code"), [("ignore", 137), (0, 0)])
def test_a_deadline_patched_onto_a_running_pod_fails_it(stage, on_term, exit_code):
    started(stage, on_term, policy="OnFailure", terminationGracePeriodSeconds=2)
    stage.patch({"spec": {"activeDeadlineSeconds": 1}})
    status = stage.ended()
    assert (status["phase"], status["reason"], code(main(status))) == ("Failed", "DeadlineExceeded", exit_code)


def test_an_overfilled_volume_gets_the_pod_evicted_and_its_log_removed(stage):
    overfill(stage.api, started(stage, policy="OnFailure"), "main")
    status = stage.ended()
    assert (status["phase"], status["reason"]) == ("Failed", "Evicted")

    def log_is_gone():
        try:
            return stage.log() != "up\n"
        except ApiError as error:
            return error.status == 400

    assert until(log_is_gone, 15)
    assert "DisruptionTarget" not in conditions(status)
    assert "deletionTimestamp" not in stage.api.get(stage.path)["metadata"]


def needing_a_config_map(stage):
    container = stage.container([0])
    container["volumeMounts"] += [{"name": name, "mountPath": f"/{name}"} for name in ("hosts", "extra")]
    volumes = [
        workload.volume(),
        {"name": "hosts", "configMap": {"name": "hosts"}},
        {"name": "extra", "secret": {"secretName": "extra", "optional": True}},
    ]
    stage.create(container, volumes=volumes)
    stage.first(lambda status: main(status)["state"]["waiting"]["reason"] == "ContainerCreating")


def test_a_pod_waits_for_its_config_map(stage):
    needing_a_config_map(stage)
    assert not until(lambda: stage.history[-1]["status"]["phase"] != "Pending", 2)
    stage.api.call("POST", resource_path("v1", "configmaps", stage.namespace), {"metadata": {"name": "hosts"}})
    assert stage.ended()["phase"] == "Succeeded"


def test_a_pod_deleted_before_it_starts_fails(stage):
    needing_a_config_map(stage)
    stage.api.delete(stage.path)
    status = stage.ended()
    assert (status["phase"], code(main(status))) == ("Failed", 137)
    stage.gone()


def test_steering_never_reaches_a_replacement_of_the_same_name(stage):
    old = started(stage)
    stage.api.delete(stage.path)
    stage.gone()
    started(stage)
    with pytest.raises(InfrastructureError, match="the pod is gone"):
        tell_exit(stage.api, old, "main", 0)


class Refusal(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": False, "status": {"message": "not today"}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())


def test_the_api_server_calls_a_webhook_at_the_host_address(stage):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(stage.cluster.host_address).configure_cert(tls)
    with ThreadingHTTPServer((stage.cluster.host_address, 0), Refusal) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = "https://{}:{}".format(*server.server_address)
        hook = {
            "name": "refuse.own.test",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": url, "caBundle": b64encode(authority.cert_pem.bytes()).decode()},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": stage.namespace}},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["CREATE"]}],
        }
        hooks = resource_path("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations")
        stage.api.call("POST", hooks, {"metadata": {"name": stage.namespace}, "webhooks": [hook]})
        secrets, secret = resource_path("v1", "secrets", stage.namespace), {"metadata": {"generateName": "s"}}
        with pytest.raises(ApiError, match="denied the request: not today"):
            until(lambda: not stage.api.call("POST", secrets, secret), 30)
        server.shutdown()


def sidecar(stage, name, on_term=143):
    return stage.container(["wait"], name, on_term=on_term) | {"restartPolicy": "Always"}


def inits(status):
    return {each["name"]: each for each in status["initContainerStatuses"]}


def test_native_sidecars_start_first_and_do_not_keep_the_pod_alive(stage):
    stage.create(stage.container([0]), initContainers=[sidecar(stage, "one"), stage.container([0], "setup")])
    status = stage.ended()
    assert (status["phase"], code(inits(status)["one"])) == ("Succeeded", 143)
    for each in (pod["status"] for pod in stage.history if "initContainerStatuses" in pod["status"]):
        assert "waiting" in inits(each)["setup"]["state"] or "waiting" not in inits(each)["one"]["state"]


def test_native_sidecars_are_stopped_only_after_the_main_container(stage):
    started(stage, "ignore", initContainers=[sidecar(stage, "one", on_term=7)], terminationGracePeriodSeconds=4)
    stage.api.delete(stage.path)
    status = stage.ended()
    ends = [each["state"]["terminated"]["finishedAt"] for each in (main(status), inits(status)["one"])]
    assert (datetime.fromisoformat(ends[0]) - datetime.fromisoformat(ends[1])).total_seconds() <= 1


def test_a_variable_from_a_missing_secret_holds_the_container_back(stage):
    container = stage.container([0])
    container["env"].append({"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "hub", "key": "key"}}})
    stage.create(container)
    held = stage.first(lambda status: main(status)["state"]["waiting"]["reason"] == "CreateContainerConfigError")
    assert (held["phase"], main(held)["state"]["waiting"]["message"]) == ("Pending", 'secret "hub" not found')
    secret = {"metadata": {"name": "hub"}, "stringData": {"key": "x"}}
    stage.api.call("POST", resource_path("v1", "secrets", stage.namespace), secret)
    assert stage.ended()["phase"] == "Succeeded"


def test_a_readiness_gate_keeps_a_running_pod_unready_until_it_is_met(stage):
    started(stage, readinessGates=[{"conditionType": "example.org/go"}])
    running = stage.first(lambda status: conditions(status)["ContainersReady"] == ("True", None))
    assert conditions(running)["Ready"] == ("False", "ReadinessGatesNotReady")
    met = {"status": {"conditions": [{"type": "example.org/go", "status": "True"}]}}
    stage.api.call("PATCH", f"{stage.path}/status", met, content_type=STRATEGIC_PATCH)
    assert stage.first(lambda status: conditions(status)["Ready"] == ("True", None))["phase"] == "Running"
