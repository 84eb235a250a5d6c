import os
import secrets
import signal
import socket
import sys
import tempfile
from dataclasses import replace

import pytest

from conformance.cluster import docker
from conformance.cluster.kind import load_image, load_into
from conformance.cluster.leftovers import cleanup
from conformance.cluster.model import Cluster
from conformance.cluster.namespaces import NAMESPACES, create_namespace
from conformance.cluster.process import Child, run_command
from conformance.cluster.start import open_cluster
from conformance.cluster.tools import tool
from conformance.errors import InfrastructureError, InputError
from conformance.kube.waiting import until
from conformance.options import ClusterOptions

RUN = """
import sys
from pathlib import Path
from conformance.options import ClusterOptions
from conformance.cluster.start import open_cluster

with open_cluster({options!r}, "cut-short", Path(sys.argv[1]), print):
    pass
"""


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "no `docker` on PATH"), ("#!/bin/sh\necho is it running? >&2; exit 1", "reach Docker.*is it running")],
)
def test_missing_or_stopped_docker(tmp_path, monkeypatch, script, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "docker").write_text(script)
        (tmp_path / "docker").chmod(0o755)
    with pytest.raises(InfrastructureError, match=f"{message}.*--cluster local needs no Docker"):
        open_cluster(ClusterOptions("kind"), "run", tmp_path, print).__enter__()


def test_a_bad_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="--kind-name"):
        open_cluster(ClusterOptions("kind", name="../Mine"), "run", tmp_path, print).__enter__()


@pytest.fixture
def named(kind_options, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "users-own"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    options = replace(kind_options, name=f"conformance-test-{secrets.token_hex(3)}")
    yield options
    assert not (tmp_path / "users-own").exists()
    run_command([tool("kind"), "delete", "cluster", f"--name={options.name}"], "tidy up", 120)


@pytest.mark.kind
def test_a_kept_cluster_is_reused_and_left_clean(named, tmp_path):
    said = []
    with open_cluster(replace(named, keep=True), "first", tmp_path, said.append) as cluster:
        assert (cluster.owned, cluster.scripted_node) == (True, False)
        assert cluster.connect().get("/api/v1/nodes")["items"][0]["status"]["capacity"]["pods"] == "250"
        socket.create_server((cluster.host_address, 0)).close()
        create_namespace(cluster.connect(), "first", "of-first")
    assert f"--kind-name {named.name}" in said[-1]
    assert cleanup(ClusterOptions(), print) == []
    nodes = docker.node_ids(named.name)
    with open_cluster(named, "second", tmp_path, print) as cluster:
        assert not cluster.owned
        assert cluster.connect().find(f"{NAMESPACES}/of-first") is None
    assert docker.node_ids(named.name) == nodes != []


@pytest.mark.kind
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_ended_during_creation_leaves_no_cluster(named, tmp_path, ending):
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + RUN.format(options=named)
    run = Child("run", [sys.executable, "-c", program, str(tmp_path)], tmp_path / "run.log")
    assert until(lambda: docker.node_ids(named.name), 600), run.tail()
    os.kill(run.pid, ending)
    assert run.wait(120) is not None
    assert (f"kind cluster {named.name}" in cleanup(ClusterOptions(), print)) == (ending == signal.SIGKILL)
    assert docker.node_ids(named.name) == []


@pytest.mark.parametrize(("image", "is_loaded"), [("op:1", True), ("op@sha256:00", False), ("op:1@sha256:00", False)])
def test_an_image_named_by_digest_is_left_to_the_nodes(tmp_path, monkeypatch, image, is_loaded):
    for name in ("kind", "docker"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$*" | tee -a {tmp_path}/calls')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    cluster = Cluster("kind", None, None, "v1.34.3", scripted_node=False, owned=True, kind_name="mine")
    assert (load_image(cluster, image), (tmp_path / "calls").exists()) == (is_loaded, is_loaded)


def test_an_image_that_lacks_its_other_platforms_is_loaded_from_an_archive(tmp_path, monkeypatch):
    scripts = {
        "kind": '[ "$2" = image-archive ] || { echo "ctr: content digest sha256:1: not found" >&2; exit 1; }',
        "docker": "echo linux/arm64",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$KIND_EXPERIMENTAL_PROVIDER $*" >> {tmp_path}/calls\n{script}')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
    load_into("mine", "busybox")
    *_, saved, loaded = (tmp_path / "calls").read_text().splitlines()
    assert "image save --platform=linux/arm64" in saved
    assert loaded.startswith("docker load image-archive --name=mine")
