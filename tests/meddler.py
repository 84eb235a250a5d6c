"""A loopback stand-in for a bad day between the harness and the API server."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from conformance.kube.rest import ApiError
from conformance.kube.watch import watch_events


class Meddler(ThreadingHTTPServer):
    """`refuse(method, path)` may give a status; `on_event(path, event)` gives the event to send, or None."""

    daemon_threads = True

    def __init__(self, api, folder, refuse=lambda *_: None, on_event=lambda _, event: event):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api, self.refuse, self.on_event = api, refuse, on_event
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}],
            "contexts": [{"name": "meddled", "context": {"cluster": "c", "user": "u"}}],
            "users": [{"name": "u", "user": {"token": "t"}}],
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        self.flags = ["--context", "meddled", "--kubeconfig", folder / "kubeconfig", "--operator", "kubernetes-job"]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def handle_error(self, *_):
        """The harness hangs up on its watches."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if status := server.refuse(self.command, url.path):
            return self._reply(status, json.dumps({"message": f"meddled with {status}"}).encode())
        if self.headers.get("Upgrade"):
            return self._tunnel()
        query, kind = dict(parse_qsl(url.query)), self.headers["Content-Type"]
        try:
            reply = server.api.open(self.command, url.path, json.loads(body) if body else None, query, kind, 600)
        except ApiError as error:
            return self._reply(error.status or 502, json.dumps({"message": error.detail}).encode())
        if "watch" not in query:
            return self._reply(reply.status, reply.data)
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in watch_events(reply):
            if sent := server.on_event(url.path, event):
                line = json.dumps(sent).encode() + b"\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        self.wfile.write(b"0\r\n\r\n")

    do_POST = do_PATCH = do_DELETE = do_GET

    def _tunnel(self):
        """Passes an exec through, as sentinel jobs need it."""
        access, host = self.server.api.login.access(), urlsplit(self.server.api.host)
        headers = {key: value for key, value in self.headers.items() if key.lower() != "authorization"} | access.headers
        head = "".join(f"{key}: {value}\r\n" for key, value in headers.items())
        plain = socket.create_connection((host.hostname, host.port))
        with access.tls.wrap_socket(plain, server_hostname=host.hostname) as upstream:
            upstream.sendall(f"{self.requestline}\r\n{head}\r\n".encode())
            while data := upstream.recv(65536):
                self.wfile.write(data)
        self.close_connection = True

    def _reply(self, status, data):
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
