"""A made-up operator: it makes a ConfigMap for each Widget, and its webhook refuses one named `invalid`."""

import argparse
import json
import os
import signal
import ssl
import sys
import threading
import time
import urllib.error
import urllib.request
from base64 import b64decode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

VERSION = Path(sys.argv[0]).name

parser = argparse.ArgumentParser()
for flag in ("--group", "--port", "--certs", "--config", *(["--workers"] if VERSION == "v2" else [])):
    parser.add_argument(flag)
parser.add_argument("--defect", action="append", default=[])
parser.add_argument("--list-defects", action="store_true")
flags = parser.parse_args()
if flags.list_defects:
    print("lazy\nstillborn")
    sys.exit()
if "stillborn" in flags.defect:
    sys.exit("never got going")
signal.signal(signal.SIGTERM, lambda *_: sys.exit("asked to stop"))


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["request"]
        response = {"uid": request["uid"], "allowed": request["name"] != "invalid"}
        body = json.dumps({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


server = ThreadingHTTPServer(("127.0.0.1", int(flags.port)), Webhook)
serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
serving.load_cert_chain(f"{flags.certs}/tls.crt", f"{flags.certs}/tls.key")
server.socket = serving.wrap_socket(server.socket, server_side=True)
threading.Thread(target=server.serve_forever, daemon=True).start()

kubeconfig = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
cluster, token = kubeconfig["clusters"][0]["cluster"], kubeconfig["users"][0]["user"]["token"]
trust = ssl.create_default_context(cadata=b64decode(cluster["certificate-authority-data"]).decode())
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))


def call(path, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    return opener.open(urllib.request.Request(cluster["server"] + path, body and json.dumps(body).encode(), headers))


def watch():
    while True:
        with suppress(urllib.error.HTTPError):  # a new kind answers 429 until its cache is ready
            return call(f"/apis/{flags.group}/v1/widgets?watch=true&resourceVersion=0")
        time.sleep(0.1)


for line in watch():
    metadata = json.loads(line)["object"]["metadata"]
    if metadata["name"] == "poison":
        sys.exit("panic: poisoned\n" + "another goroutine\n" * 100)
    data = {"version": VERSION, "flags": json.dumps(vars(flags)), "config": Path(flags.config).read_text()}
    with suppress(urllib.error.HTTPError):
        child = {"metadata": {"name": metadata["name"]}, "data": data}
        call(f"/api/v1/namespaces/{metadata['namespace']}/configmaps", child)
