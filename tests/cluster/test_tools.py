"""Installing, from a channel of our own on loopback."""

import hashlib
import io
import json
import random
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from conformance.cluster import tools
from conformance.cluster.process import LOOPBACK
from conformance.errors import InfrastructureError, InputError

PROGRAM = random.Random(1).randbytes(200_000)


def package(index, program="bin/kind", content=PROGRAM):
    paths = {"paths_version": 1, "paths": [{"_path": program, "path_type": "hardlink"}]}
    files = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as tar:
        for name, data in (files | {program: content}).items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
    return archive.getvalue()


class Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if self.server.cut and self.path.endswith(".tar.bz2") else body)

    do_HEAD = do_GET


@pytest.fixture
def channel(tmp_path, monkeypatch):
    files, listing = {}, {}
    for name, version, *program in [
        ("kubernetes-kind", "1"),
        ("kubernetes-server", "1.34.3", "bin/kube-apiserver", b""),
        *(("etcd", each, "bin/etcd", each.encode()) for each in (tools.ETCD_VERSION, "99.0")),
    ]:
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": "noarch"}
        files[f"/own/noarch/{name}-{version}-0.tar.bz2"] = archive = package(index, *program)
        listing[f"{name}-{version}-0.tar.bz2"] = index | {"sha256": hashlib.sha256(archive).hexdigest()}
    with ThreadingHTTPServer((LOOPBACK, 0), Channel) as server:
        server.files = files | {"/own/noarch/repodata.json": json.dumps({"packages": listing}).encode()}
        server.requests, server.cut = [], False
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setattr(tools, "CHANNEL", f"http://{LOOPBACK}:{server.server_port}/own")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        yield server
        server.shutdown()


def test_a_cut_off_download_leaves_nothing_and_the_next_try_works(channel):
    channel.cut = True
    with pytest.raises(InfrastructureError, match=r"downloading kind from .* failed, and nothing was kept"):
        tools.tool("kind")
    assert {path.name for path in tools.cache_folder().rglob("*")} <= {"programs", "install.lock"}
    channel.cut = False
    assert tools.tool("kind").read_bytes() == PROGRAM


def test_runs_at_once_download_once_and_a_warm_cache_needs_no_network(channel):
    with ThreadPoolExecutor() as pool:
        (path,) = set(pool.map(tools.tool, ["kind"] * 3))
    assert sum(request.endswith(".tar.bz2") for request in channel.requests) == 1
    channel.requests.clear()
    assert (tools.tool("kind"), channel.requests) == (path, [])


def test_etcd_is_the_tested_one_whatever_the_channel_and_an_older_cache_have(channel):
    (unpinned := tools.cache_folder() / "programs/kubernetes-1.34/bin").mkdir(parents=True)
    (unpinned / "etcd").write_text("99.0")
    assert (tools.control_plane("1.34", None, print) / "etcd").read_text() == tools.ETCD_VERSION


def test_a_program_on_the_path_wins(channel, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/kubectl").touch(0o755)
    assert (tools.tool("kubectl"), channel.requests) == (tmp_path / "bin/kubectl", [])


@pytest.mark.parametrize(
    ("version", "message"), [("v1.99", r"has no Kubernetes 1\.99"), ("../1.34", "must look like"), ("1", "must look")]
)
def test_a_bad_version_is_bad_input(channel, version, message):
    with pytest.raises(InputError, match=message):
        tools.control_plane(version, None, print)


def test_an_own_folder_must_hold_every_program(tmp_path):
    (tmp_path / "etcd").touch(0o755)
    (tmp_path / "kube-apiserver").touch(0o644)
    with pytest.raises(InputError, match="no executable kube-apiserver, kube-controller-manager, kube-scheduler"):
        tools.control_plane(None, tmp_path, print)
