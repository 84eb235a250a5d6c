import ssl
import stat
from pathlib import Path

import psutil
import pytest
import urllib3

from conformance.cluster import local, readiness
from conformance.cluster.disruption import tell_exit
from conformance.cluster.local import Identity, health
from conformance.cluster.process import LOOPBACK
from conformance.cluster.readiness import await_garbage_collection
from conformance.cluster.start import open_cluster
from conformance.cluster.tools import CONTROL_PLANE
from conformance.errors import InfrastructureError
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec import workload
from conformance.spec.dialect import load_dialect
from conformance.spec.timing import USUAL
from conformance.trial.canary import Canary

pytestmark = pytest.mark.cluster


def processes(cluster):
    folder = str(Path(cluster.kubeconfig).parent)
    children = [child for child in psutil.Process().children() if folder in " ".join(child.cmdline())]
    return {Path(child.cmdline()[0]).name: child for child in children}


def listeners(process):
    return [entry.laddr for entry in process.net_connections() if entry.status == psutil.CONN_LISTEN]


def test_every_port_is_on_loopback_and_refuses_strangers(plane):
    private = Path(plane.kubeconfig).parent
    assert stat.S_IMODE(private.stat().st_mode) == 0o700
    ports = [(name, address) for name, child in processes(plane).items() for address in listeners(child)]
    assert len(ports) == 2 and "etcd" not in dict(ports)  # the API server's and the node's
    assert sum(path.is_socket() for path in private.iterdir()) == 2  # etcd's

    def answer(address, identity):
        tls = ssl.create_default_context()
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        if identity:
            tls.load_cert_chain(identity.certificate, identity.key)
        with urllib3.HTTPSConnectionPool(*address, ssl_context=tls, cert_reqs="NONE", retries=False) as pool:
            try:
                return pool.request("GET", "/version", timeout=30).status
            except (urllib3.exceptions.SSLError, urllib3.exceptions.ProtocolError):
                return "refused"

    for name, address in ports:
        assert address.ip == LOOPBACK
        with pytest.warns(urllib3.exceptions.InsecureRequestWarning):
            strangers = {answer(address, None), answer(address, Identity.at(private, "api"))}
            friend = answer(address, Identity.at(private, "node"))
        if name == "kube-apiserver":
            assert strangers == {401}
        else:
            assert strangers == {"refused"} and friend != "refused"


def test_pod_security_and_quota_are_enforced(stage):
    with pytest.raises(ApiError, match='violates PodSecurity "restricted'):
        stage.create(stage.container([0]), securityContext={})
    quotas = resource_path("v1", "resourcequotas", stage.namespace)
    stage.api.call("POST", quotas, {"metadata": {"name": "none"}, "spec": {"hard": {"pods": "0"}}})
    assert until(lambda: stage.api.get(f"{quotas}/none")["status"].get("used"), 60)
    with pytest.raises(ApiError, match="exceeded quota"):
        stage.create(stage.container([0]))


def add_kind_unknown_to_the_collector(stage, group, kind):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version, plural = {"name": "v1", "served": True, "storage": True, "schema": schema}, f"{kind.lower()}s"
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": [version]}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    # A fresh controller manager, so that its next look for new kinds is 30 s away.
    local.restart(stage.cluster, local.CONTROLLERS)
    assert until(lambda: readiness._collects(stage.api, stage.namespace, [("batch/v1", "Job")]), 60)
    stage.api.apply(crd | {"metadata": {"name": f"{plural}.{group}"}, "spec": spec})
    assert until(lambda: stage.api.resource(f"{group}/v1", kind), 60)


def test_a_canary_tells_whether_the_collector_watches_its_kind(stage):
    add_kind_unknown_to_the_collector(stage, "kubeflow.org", "PyTorchJob")
    canary = Canary(stage.api, load_dialect("pytorchjob"), stage.namespace, "busybox", None, USUAL)
    assert not canary.is_collected(1)
    local.restart(stage.cluster, local.CONTROLLERS)
    assert canary.is_collected(60)


def test_deleting_an_object_of_a_new_kind_cascades(stage):
    add_kind_unknown_to_the_collector(stage, "own.test", "Toy")
    assert not readiness._collects(stage.api, stage.namespace, [("own.test/v1", "Toy")])
    await_garbage_collection(stage.api, stage.cluster, [("own.test/v1", "Toy"), ("batch/v1", "Job")])
    toy = {"apiVersion": "own.test/v1", "kind": "Toy"}
    uid = stage.api.apply(toy | {"metadata": {"name": "toy"}}, stage.namespace)["metadata"]["uid"]
    stage.create(stage.container(["wait"]))
    stage.patch({"metadata": {"ownerReferences": [toy | {"name": "toy", "uid": uid}]}})
    stage.phase("Running")
    stage.api.delete(resource_path("own.test/v1", "toys", stage.namespace, "toy"))
    stage.gone()


def test_the_node_carries_on_after_the_api_server_restarts(stage):
    pod = stage.create(stage.container(["wait"], text="before"))
    stage.phase("Running")
    local.restart(stage.cluster, local.API_SERVER)
    tell_exit(stage.api, pod, "main", 0)
    assert until(lambda: stage.api.get(stage.path)["status"]["phase"] == "Succeeded", 60)
    assert stage.log() == "before\n"
    stage.api.delete(stage.path)
    stage.create(stage.container([1]))
    assert stage.ended()["phase"] == "Failed"


def test_a_second_cluster_is_separate_reports_a_death_and_leaves_nothing(plane, tmp_path):
    with open_cluster(ClusterOptions(), "second", tmp_path, print) as second:
        token = second.connect().login.latest.authorization.split()[-1]
        assert token not in Path(plane.kubeconfig).read_text()
        assert health(second) is None
        children = processes(second)
        children["kube-scheduler"].kill()
        assert until(lambda: health(second), 30)
        assert health(second).startswith("kube-scheduler ended with code -9")
        assert health(plane) is None
    assert not any(child.is_running() for child in children.values())
    assert not Path(second.kubeconfig).parent.exists()
    assert not any(token in log.read_text() for log in tmp_path.iterdir())


def test_a_program_that_will_not_start_is_quoted(tmp_path):
    for name in CONTROL_PLANE:
        (tmp_path / name).write_text("#!/bin/sh\n" + ("echo out of tea; exit 4" if name == "etcd" else "sleep 60"))
        (tmp_path / name).chmod(0o755)
    with pytest.raises(InfrastructureError, match=r"etcd ended with code 4.*\nout of tea"):
        open_cluster(ClusterOptions(control_plane=tmp_path), "broken", tmp_path / "logs", print).__enter__()


def test_an_older_kubernetes_runs_a_job(tmp_path):
    with open_cluster(ClusterOptions(kubernetes_version="1.29"), "older", tmp_path, print) as cluster:
        assert cluster.kubernetes_version.startswith("v1.29.")
        api, path = cluster.connect(), resource_path("batch/v1", "jobs", "default")
        pod = {"restartPolicy": "Never", "containers": [workload.container("main", "any", [0])]}
        spec = {"template": {"spec": pod | {"volumes": [workload.volume()]}}}
        api.call("POST", path, {"metadata": {"name": "job"}, "spec": spec})
        assert until(lambda: api.get(f"{path}/job")["status"].get("succeeded"), 60)
