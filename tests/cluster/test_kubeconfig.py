"""Contexts as kubectl reads them, against a stand-in API server and a stand-in proxy on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

from conformance.cluster.api import Api
from conformance.cluster.existing import reach
from conformance.cluster.handle import ClusterOptions
from conformance.errors import InputError
from conformance.operator.proxy import FaultProxy

pytestmark = pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        body = b'{"gitVersion": "v1"}'
        self.send_response(401 if self.headers["Authorization"] == "Bearer expired" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


server, corporate = pytest.fixture(serve, name="server"), pytest.fixture(serve, name="corporate")


@pytest.fixture
def kubeconfig(tmp_path, server, monkeypatch):
    for name in {"no_proxy", "NO_PROXY", *(each for each in os.environ if each.lower().endswith("_proxy"))}:
        monkeypatch.setenv(name, "")

    def write(user=None, **cluster):
        content = {
            "clusters": [{"name": "c", "cluster": {"server": server.url, **cluster}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "users": [{"name": "u", "user": user or {"token": "t"}}],
        }
        (tmp_path / "config").write_text(json.dumps(content))
        return tmp_path / "config"

    return write


def directly(api):
    return api.open("GET", "/version").status


def as_an_operator(api):
    with FaultProxy(api) as proxy:
        headers = {"Authorization": "Bearer " + proxy.kubeconfig("o")["users"][0]["user"]["token"]}
        return urllib3.PoolManager(cert_reqs="CERT_NONE").request("GET", proxy.url + "/version", headers=headers).status


def plugin(command, *args):
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": command, "args": list(args)}}


@pytest.mark.parametrize("ask", [directly, as_an_operator])
def test_loopback_is_not_sent_to_the_environments_proxy(kubeconfig, server, corporate, monkeypatch, ask):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, corporate.url)
    assert (ask(Api(kubeconfig(), "c")), len(server.requests), corporate.requests) == (200, 1, [])


@pytest.mark.parametrize("ask", [directly, as_an_operator])
def test_a_contexts_own_proxy_is_used_with_its_password(kubeconfig, corporate, ask):
    assert ask(Api(kubeconfig(**{"proxy-url": corporate.url.replace("//", "//me:p%40ss@")}), "c")) == 200
    assert [each["Proxy-Authorization"] for each in corporate.requests] == ["Basic bWU6cEBzcw=="]


@pytest.mark.parametrize("ask", [directly, as_an_operator])
def test_a_token_that_has_just_expired_is_replaced(kubeconfig, server, tmp_path, ask):
    def issue(token):
        status = {"token": token, "expirationTimestamp": "2000-01-01T00:00:00Z"}
        reply = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
        (tmp_path / "issued").write_text(json.dumps(reply))

    issue("expired")
    api = Api(kubeconfig(plugin("cat", str(tmp_path / "issued"))), "c")
    issue("fresh")
    assert (ask(api), server.requests[-1]["Authorization"]) == (200, "Bearer fresh")


@pytest.mark.parametrize(
    ("user", "cluster", "words"),
    [
        ({"token": "t", "as": "limited"}, {}, "impersonates"),
        (plugin("false"), {}, "plugin, false, gave no credentials"),
        (None, {"proxy-url": "socks5://127.0.0.1:1"}, "socks5"),
    ],
)
def test_what_the_client_would_drop_is_refused(kubeconfig, user, cluster, words):
    with pytest.raises(InputError, match=words):
        Api(kubeconfig(user, **cluster), "c")


def test_an_empty_file_among_the_kubeconfigs_is_passed_over(kubeconfig, tmp_path, monkeypatch):
    (tmp_path / "empty").touch()
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path / 'empty'}:{kubeconfig()}")
    assert reach(ClusterOptions("existing", "c"))[1].kubernetes_version == "v1"
