"""`doctor` and `run` on a cluster with the admission rules of OpenShift and GKE Autopilot, and with few rights."""

import io
import json
import secrets
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from rich.console import Console

from conformance import bundled
from conformance.cluster.pods import refusal, workload_pod, workload_user
from conformance.cluster.start import open_cluster
from conformance.doctor.examine import examine
from conformance.errors import InfrastructureError
from conformance.kube.rest import resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec.workload import RUN_LABEL, USER
from conformance.suite import session
from conformance.suite.selection import options_for_run, prepare

pytestmark = pytest.mark.cluster

MANAGED = {
    "runAsUser must be in the namespace's range": "object.spec.securityContext.?runAsUser.orValue(1000700000) > 1e9",
    "that key is not allowed in a node selector": (
        "object.spec.?nodeSelector.orValue({}).all(key, key in ['topology.kubernetes.io/zone', 'kubernetes.io/os'])"
    ),
}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with open_cluster(ClusterOptions(), secrets.token_hex(4), tmp_path_factory.mktemp("logs"), print) as cluster:
        yield cluster


@contextmanager
def policy(plane, rules):
    api, name = plane.connect(), f"rules-{secrets.token_hex(4)}"
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    pods = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    validations = [{"expression": expression, "message": words} for words, expression in rules.items()]
    spec = {"matchConstraints": {"resourceRules": [pods]}, "validations": validations}
    api.apply({**head, "kind": "ValidatingAdmissionPolicy", "spec": spec})
    binding = {"policyName": name, "validationActions": ["Deny"]}
    api.apply({**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding})

    def refuses():
        return name in (refusal(api, "default", workload_pod("tiny:1", USER)) or "")

    assert until(refuses, 30)
    yield
    api.delete(api.path_of(head["apiVersion"], "ValidatingAdmissionPolicyBinding", name=name))
    assert until(lambda: not refuses(), 30)


@pytest.fixture
def settings(plane, tmp_path):
    def made(**flags):
        reaching = {"context": plane.context, "kubeconfig": plane.kubeconfig, "operator": "kubernetes-job"}
        return options_for_run({**reaching, "case": ["success/single-replica"], "out": tmp_path / "out", **flags})

    return made


def doctor(settings):
    console = Console(file=io.StringIO())
    return examine(settings, console), console.file.getvalue()


def open_session(settings):
    return session.open_session(settings, prepare(settings).candidates, print)


def test_the_pods_are_acceptable_where_the_user_is_assigned_and_selectors_are_limited(plane, settings):
    shared, api = replace(plane, owned=False), plane.connect()
    assert workload_user(api, shared, ClusterOptions()) == USER
    with policy(plane, MANAGED):
        with open_session(settings()) as opened:  # so the canary got its pod
            assert opened.setup.workload_user is None
        assert workload_user(api, shared, ClusterOptions(workload_user=1000700001)) == 1000700001
        code, text = doctor(settings())
    assert code == 0, text
    assert "with a user that the cluster chooses" in text and "a new job got its pod: job" in text
    active = api.get("/api/v1/namespaces", labelSelector=RUN_LABEL, fieldSelector="status.phase=Active")["items"]
    assert {each["metadata"]["labels"][RUN_LABEL] for each in active} == {plane.run_id}


def test_a_refusal_is_given_in_its_own_words(plane, settings):
    usual = settings()
    hasty = replace(usual, cluster=replace(usual.cluster, timing=replace(usual.timing, ready=0, eventually=1)))
    with policy(plane, {"only signed images": "false"}):
        with (
            pytest.raises(InfrastructureError, match=r"got no pod.*\nFailedCreate: .*only signed images"),
            open_session(hasty),
        ):
            pass
        code, text = doctor(hasty)
    assert code == 3
    assert "PROBLEM Admission: the workload's pod is refused" in text and "only signed images" in text
    assert "Remedy: exempt the namespaces" in text


def test_the_shipped_role_is_enough_and_a_missing_right_is_named(plane, settings, tmp_path):
    api = plane.connect()
    shipped = {
        each["kind"]: each for each in yaml.safe_load_all((bundled.CASES.parent / "deploy/job.yaml").read_text())
    }
    for kind in ("Namespace", "ServiceAccount", "ClusterRole", "ClusterRoleBinding"):
        api.apply(shipped[kind])
    account = shipped["ServiceAccount"]["metadata"]
    path = resource_path("v1", "serviceaccounts", account["namespace"], account["name"])
    config = yaml.safe_load(Path(plane.kubeconfig).read_text())
    config["users"][0]["user"] = {"token": api.call("POST", f"{path}/token", {"spec": {}})["status"]["token"]}
    (file := tmp_path / "kubeconfig").write_text(json.dumps(config))
    code, text = doctor(settings(kubeconfig=file))
    assert (code, "warning Admission: not tried" in text) == (0, True), text
    role = shipped["ClusterRole"]
    api.apply({**role, "rules": [rule for rule in role["rules"] if "pods/exec" not in rule["resources"]]})
    code, text = doctor(settings(kubeconfig=file))
    assert (code, "PROBLEM Rights: you may not create, get pods/exec\n" in text) == (3, True), text


def test_an_operator_that_is_not_there_is_a_problem(settings):
    code, text = doctor(settings(operator="jobset"))
    assert code == 3
    assert "no Deployments named jobset-controller-manager or named jobset-controller or labelled" in text
    assert "PROBLEM Jobs: the cluster serves none of jobset" in text
