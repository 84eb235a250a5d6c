"""A local cluster stands in for somebody's existing one."""

import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from conformance.cluster import leftovers
from conformance.cluster.leftovers import cleanup
from conformance.cluster.namespaces import NAMESPACES, create_namespace, heartbeat
from conformance.cluster.process import LOOPBACK, Child, free_port
from conformance.cluster.start import open_cluster
from conformance.errors import InfrastructureError, InputError
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec.workload import RUN_LABEL

RUN = """
import sys, time
from pathlib import Path
from conformance.options import ClusterOptions
from conformance.cluster.start import open_cluster

options = ClusterOptions("existing", "local", Path(sys.argv[2])) if sys.argv[2:] else ClusterOptions()
with open_cluster(options, sys.argv[1], Path(sys.argv[0]).parent / "logs", print):
    print("up", flush=True)
    time.sleep(600)
"""


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A temporary folder of our own, so that cleanup sees no other run on this machine."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


@pytest.fixture
def start_run(tmp_path):
    children = []

    def start(temporary, run_id, *kubeconfig):
        (tmp_path / "run.py").write_text(RUN)
        argv = [sys.executable, str(tmp_path / "run.py"), run_id, *kubeconfig]
        child = Child(run_id, argv, tmp_path / f"{run_id}.log", os.environ | {"TMPDIR": str(temporary)})
        children.append(child)
        assert until(lambda: child.tail(1) == "up" or not child.running, 300) and child.running, child.tail()
        return child

    yield start
    for child in children:
        child.kill()


@pytest.fixture
def options(plane):
    return ClusterOptions("existing", plane.context, Path(plane.kubeconfig))


def namespaces(api, run_id):
    return [entry["metadata"]["name"] for entry in api.get(NAMESPACES, labelSelector=f"{RUN_LABEL}={run_id}")["items"]]


@pytest.mark.cluster
def test_no_process_outlives_sigkill_and_cleanup_takes_the_folder(machine, start_run):
    run = start_run(machine, "killed")
    (folder,) = machine.iterdir()
    (machine / f"{folder.name}-of-the-user").mkdir()
    assert cleanup(ClusterOptions(), print) == []
    children = psutil.Process(run.pid).children()
    assert len(children) == 10  # five programs, each with the guard that ends it
    run.kill()
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 10)[1])
    assert cleanup(ClusterOptions(), print) == [f"folder {folder}"]
    assert [path.name for path in machine.iterdir()] == [f"{folder.name}-of-the-user"]


@pytest.mark.cluster
def test_a_run_leaves_without_waiting_and_cleanup_names_a_stuck_namespace(plane, options, tmp_path, monkeypatch):
    monkeypatch.setattr(leftovers, "LEAVE_SECONDS", 1)
    api, said = plane.connect(), []
    create_namespace(api, "another", "theirs")
    maps = resource_path("v1", "configmaps", "stuck")
    with open_cluster(options, "visitor", tmp_path, said.append) as cluster:
        assert (cluster.scripted_node, cluster.owned, cluster.host_address) == (False, False, None)
        create_namespace(api, "visitor", "stuck")
        api.call("POST", maps, {"metadata": {"name": "held", "finalizers": ["own.test/hold"]}})
    assert said[-1] == "The cluster is deleting the run's last 2 namespace(s)"
    assert until(lambda: namespaces(api, "visitor") == ["stuck"], 60)
    assert api.get(f"{NAMESPACES}/theirs")["status"]["phase"] == "Active"
    assert until(lambda: api.get(f"{NAMESPACES}/stuck")["status"].get("conditions"), 60)
    with pytest.raises(InfrastructureError, match=r"namespace stuck: .*own\.test/hold"):
        cleanup(options, print)
    api.call("PATCH", f"{maps}/held", {"metadata": {"finalizers": None}}, content_type=MERGE_PATCH)
    assert until(lambda: not namespaces(api, "visitor"), 120)  # the next test shares this cluster


@pytest.mark.cluster
def test_cleanup_takes_only_what_dead_runs_left(plane, options, machine, start_run, tmp_path):
    api = plane.connect()
    start_run(tmp_path, "elsewhere", plane.kubeconfig)
    start_run(machine, "dead", plane.kubeconfig).kill()
    hooks = resource_path("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations")
    for name in ("dead", "elsewhere"):
        api.call("POST", hooks, {"metadata": {"name": name, "labels": {RUN_LABEL: name}}})
    api.call("POST", hooks, {"metadata": {"name": "users"}})
    (home,), (folder,) = namespaces(api, "dead"), machine.iterdir()
    assert cleanup(options, print) == ["validatingwebhookconfigurations/dead", f"namespaces/{home}", f"folder {folder}"]
    assert [entry["metadata"]["name"] for entry in api.get(hooks)["items"]] == ["elsewhere", "users"]


@pytest.mark.cluster
def test_a_run_on_another_machine_lives_by_its_heartbeat(plane, machine, monkeypatch):
    monkeypatch.setattr("conformance.cluster.namespaces.BEAT_SECONDS", 0.2)
    monkeypatch.setattr(leftovers, "SILENT_SECONDS", 4)
    api = plane.connect()
    with heartbeat(api, "remote", print, outlived=False):
        assert not until(lambda: "remote" in leftovers._dead_runs(api, set(), print), 5)
    assert until(lambda: "remote" in leftovers._dead_runs(api, set(), print), 60)


def test_bad_contexts_each_get_one_message(tmp_path, monkeypatch):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    config = {
        "contexts": [{"name": name, "context": {"cluster": "off"}} for name in ("staging", "test")],
        "clusters": [{"name": "off", "cluster": {"server": f"https://{LOOPBACK}:{free_port()}"}}],
    }
    (tmp_path / "config").write_text(json.dumps(config))
    (tmp_path / "prose").write_text("not a kubeconfig")
    options = ClusterOptions("existing", "test", tmp_path / "config")
    for change, error, message in [
        ({}, InfrastructureError, "cannot reach the cluster of context test at https://127"),
        ({"context": "prod"}, InputError, "no context 'prod'; it has staging, test"),
        ({"context": None}, InputError, "never used unless it is named"),
        ({"kubeconfig": tmp_path / "absent"}, InputError, "there is no kubeconfig at"),
        ({"kubeconfig": tmp_path / "prose"}, InputError, "is not a kubeconfig"),
        ({"context": "in-cluster", "kubeconfig": None}, InputError, "cannot use the service account"),
    ]:
        with pytest.raises(error, match=message):
            open_cluster(replace(options, **change), "lost", tmp_path, print).__enter__()
