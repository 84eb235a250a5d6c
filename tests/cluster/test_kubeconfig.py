"""Contexts as kubectl reads them, against a stand-in API server and a stand-in proxy on loopback."""

import json
import os
import ssl
import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
import urllib3

from conformance.cluster.start import reach
from conformance.errors import ConformanceError, InputError
from conformance.kube.client import Api
from conformance.kube.kubeconfig import Context
from conformance.operator.proxy import FaultProxy
from conformance.options import ClusterOptions

pytestmark = pytest.mark.filterwarnings("ignore::urllib3.exceptions.InsecureRequestWarning")

AUTHORITY = trustme.CA()
SECRET = "s3cr3t"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # so that connections are kept, each with its certificate

    def do_GET(self):
        self.server.requests.append(self.headers)
        peer = self.connection.getpeercert() if isinstance(self.connection, ssl.SSLSocket) else None
        who = peer["subjectAltName"][0][1] if peer else self.headers["Authorization"].removeprefix("Bearer ")
        self.server.callers.append(who)
        body = f"{who} is refused".encode() if who in self.server.refused else b'{"gitVersion": "v1"}'
        self.send_response(401 if who in self.server.refused else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        running.callers, running.refused = [], {"expired"}
        if tls:
            running.socket = tls.wrap_socket(running.socket, server_side=True)
            running.url = running.url.replace("http", "https")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


server, corporate = pytest.fixture(serve, name="server"), pytest.fixture(serve, name="corporate")


@pytest.fixture
def secure():
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.verify_mode = ssl.CERT_OPTIONAL
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(tls)
    AUTHORITY.configure_trust(tls)
    yield from serve(tls)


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


@pytest.mark.parametrize(
    ("server_url", "exempt", "is_proxied"),
    [
        ("https://api.example.test:6443", "ample.test,example.test:443,10.0.0.0/8", True),
        ("https://api.example.test:6443", "a, .example.test", False),
        ("https://api.example.test:6443", "example.test:6443", False),
        ("https://api.example.test", "*", False),
        ("https://10.96.0.1", "10.96.0.0/12", False),
        ("https://[fd00::1]:443", "fd00::/8", False),
    ],
)
def test_no_proxy_is_read_as_go_reads_it(kubeconfig, corporate, monkeypatch, server_url, exempt, is_proxied):
    monkeypatch.setenv("HTTPS_PROXY", corporate.url)
    monkeypatch.setenv("NO_PROXY", exempt)
    access = Context(kubeconfig(server=server_url), "c", None).load()  # which sends nothing
    assert access.configuration.proxy == (corporate.url if is_proxied else None)


def by_plugin(folder, status, seconds=None):
    if seconds is not None:
        status["expirationTimestamp"] = f"{datetime.now(UTC) + timedelta(seconds=seconds):%FT%TZ}"
    reply = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}
    (folder / "issued").write_text(json.dumps(reply))
    return plugin("cat", str(folder / "issued"))


def plugin_token(folder, name, seconds=None):
    return by_plugin(folder, {"token": name}, seconds)


def plugin_certificate(folder, name, seconds=None):
    leaf = AUTHORITY.issue_cert(name)
    certificate, key = (pem.bytes().decode() for pem in (leaf.cert_chain_pems[0], leaf.private_key_pem))
    return by_plugin(folder, {"clientCertificateData": certificate, "clientKeyData": key}, seconds)


def token_file(folder, name, seconds=None):
    (folder / "token").write_text(f"{name}\n")
    return {"tokenFile": "token", "token": "first"}


def certificate_files(folder, name, seconds=None):
    AUTHORITY.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(folder / "me.pem")
    return {"client-certificate": "me.pem", "client-key": "me.pem"}


SOURCES = [plugin_token, plugin_certificate, token_file, certificate_files]


@pytest.fixture
def connect(kubeconfig, secure, tmp_path):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    return lambda user: Api(kubeconfig(user, server=secure.url, **{"certificate-authority": "ca.pem"}), "c", tmp_path)


@pytest.fixture
def pass_time(monkeypatch):
    clock = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: clock() + seconds)


@pytest.mark.parametrize("issue", SOURCES)
def test_credentials_are_replaced_when_they_are_refused(connect, secure, tmp_path, issue):
    api = connect(issue(tmp_path, "first"))
    assert api.get("/version")
    issue(tmp_path, "second")
    secure.refused.add("first")
    assert api.get("/version")
    assert secure.callers == ["first", "first", "second"]


@pytest.mark.parametrize("issue", SOURCES)
def test_an_operator_does_not_meet_the_end_of_our_credentials(connect, secure, tmp_path, issue):
    api = connect(issue(tmp_path, "expired"))
    issue(tmp_path, "second")
    assert (as_an_operator(api), secure.callers) == (200, ["expired", "second"])


@pytest.mark.parametrize("ask", [directly, as_an_operator])
@pytest.mark.parametrize("issue", SOURCES)
def test_credentials_are_replaced_before_they_expire(connect, secure, tmp_path, pass_time, issue, ask):
    api = connect(issue(tmp_path, "first", 3600))
    issue(tmp_path, "second", 7200)
    pass_time(3570)
    assert (ask(api), secure.callers) == (200, ["second"])


def test_a_plugin_is_not_run_while_its_token_is_accepted(connect, secure, tmp_path, pass_time):
    api = connect(plugin_token(tmp_path, "first"))
    plugin_token(tmp_path, "second")
    pass_time(3600)
    assert (directly(api), secure.callers) == (200, ["first"])


def test_a_token_file_that_is_being_replaced_costs_nothing(connect, secure, tmp_path, pass_time):
    api = connect(token_file(tmp_path, "first"))
    (tmp_path / "token").write_text("")
    pass_time(100)
    assert (directly(api), secure.callers) == (200, ["first"])


def test_a_server_of_another_authority_gets_no_token(kubeconfig, secure):
    with pytest.raises(ConformanceError, match="CERTIFICATE_VERIFY_FAILED"):
        directly(Api(kubeconfig(server=secure.url), "c"))
    assert directly(Api(kubeconfig(server=secure.url, **{"insecure-skip-tls-verify": True}), "c")) == 200
    assert secure.callers == ["t"]


@pytest.mark.parametrize(
    ("user", "words"),
    [
        (f'user: {{token: "{SECRET}\\nmore"}}', "not one line"),
        (f"user: {{token: {SECRET}…}}", "not one line of ASCII"),
        (f"token: {SECRET}", "Expected key user in the user u"),
        (f"user: {{auth-provider: {{name: oidc, config: {{refresh-token: {SECRET}}}}}}}", "Expected key id-token"),
        (f"user: {{token: *{SECRET}}}", "invalid YAML at line 5"),
        (f"user: {{token: {SECRET}}}", "<token> is refused"),
    ],
)
def test_no_error_has_the_token(kubeconfig, server, user, words):
    server.refused.add(SECRET)
    path = kubeconfig()
    content = json.loads(path.read_text())
    path.write_text(f"clusters: {content['clusters']}\ncontexts: {content['contexts']}\nusers:\n- name: u\n  {user}\n")
    with pytest.raises(ConformanceError, match=words) as raised:
        reach(ClusterOptions("existing", "c", path))
    assert SECRET not in "".join(traceback.format_exception(raised.value))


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
