"""`doctor` for a new kind cluster, with stand-ins for Docker and kind."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import typer
import yaml
from typer.testing import CliRunner

from conformance.cli.app import app
from conformance.cluster.docker import EVERY_REGISTRY
from conformance.cluster.kind import NODE_IMAGE
from conformance.doctor import examine
from conformance.doctor.checkup import CannotTellError
from conformance.doctor.examine import find_image
from conformance.errors import InfrastructureError

# It has the node image, and its registry has busybox.
DOCKER = """case "$*" in
  version*) echo 28.0 ;; "image inspect -- kindest/"*) echo found ;; "manifest inspect -- busybox"*) echo found ;;
  *) echo no such manifest >&2; exit 1 ;;
esac"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    write("docker", DOCKER)
    write("kind", "echo kind v0.31.0 go1.25 linux/amd64")
    return write


def doctor(*flags):
    done = CliRunner().invoke(app, ["doctor", "--cluster=kind", "--case=ttl/*", *flags], catch_exceptions=False)
    return done.exit_code, done.output


def test_it_takes_every_flag_of_run():
    commands = typer.main.get_group(app).commands
    assert [each.opts for each in commands["doctor"].params] == [each.opts for each in commands["run"].params]


def test_the_node_image_is_pinned_unless_kind_is_too_old_for_it(program):
    code, text = doctor()
    assert (code, f"Node image: {NODE_IMAGE} is in Docker" in text) == (0, True)
    program("kind", "echo kind v0.26.0 go1.23 linux/amd64")
    code, text = doctor()
    assert (code, "warning Node image: this kind is too old" in text) == (0, True)


def test_every_problem_is_named_with_its_remedy(program, tmp_path):
    program("docker", "echo is the daemon running? >&2; exit 1")
    code, text = doctor("--operator=jobset@v0.12.0", f"--releases={tmp_path}", "--out=docker/out")
    assert code == 2
    for words in ("is the daemon running?", "install Docker and start it", "--releases", "another --out", "3 problems"):
        assert words in text


def test_an_image_of_the_manifests_that_cannot_be_had(program, tmp_path):
    template = {"spec": {"containers": [{"name": "manager", "image": "example.org/op:master"}]}}
    manifest = {"kind": "Deployment", "metadata": {"name": "op"}, "spec": {"template": template}}
    (tmp_path / "all.yaml").write_text(yaml.dump(manifest))
    operator = {"name": "op", "dialects": ["job"], "deployment": "op", "install": {"manifests": "all.yaml"}}
    (tmp_path / "op.yaml").write_text(yaml.dump(operator))
    code, text = doctor("--operator=op.yaml", "--source=.")
    assert code == 3
    assert "warning Manifests: With no --image, the checkout's code is not under test" in text
    assert "PROBLEM Image: cannot find example.org/op:master in its registry: no such manifest" in text


def test_a_slow_registry_is_no_reason_to_condemn_a_run(program, monkeypatch):
    monkeypatch.setattr(examine, "_ANSWER_SECONDS", 0.05)
    program("docker", f'[ "$1" != manifest ] || exec sleep 600\n{DOCKER}')
    code, text = doctor()
    assert (code, "warning Image: the registry of busybox" in text) == (0, True)


def test_dockers_copy_of_an_image_named_by_digest_does_not_count(program):
    program("docker", f'[ "$1" != image ] || exec echo found\n{DOCKER}')
    assert doctor("--workload-image=own:1")[0] == 0
    code, text = doctor(f"--workload-image=own@sha256:{'0' * 64}")
    assert (code, "no such manifest" in text) == (3, True)


def test_a_mirror_is_asked_before_the_registry(program):
    class Mirror(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(
                {"/v2/team/op/manifests/1": 200, "/v2/library/own/manifests/latest": 401}.get(self.path, 404)
            )
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirrors = {EVERY_REGISTRY: (url := f"http://127.0.0.1:{server.server_port}")}
        assert find_image("example.org/team/op:1", mirrors, from_docker=False).endswith(f"is on {url}")
        assert find_image("busybox:1", mirrors, from_docker=False).endswith("is in its registry")
        with pytest.raises(CannotTellError, match="401"):
            find_image("own", mirrors, from_docker=False)
        with pytest.raises(InfrastructureError, match=f"on {url} or in its registry"):
            find_image("example.org/team/op:2", mirrors, from_docker=False)
        server.shutdown()
