"""The API client: JSON in and JSON out, with the configuration and credentials that the `kubernetes` library reads."""

import json
import ssl
from collections.abc import Mapping
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import urllib3
from pydantic_core import from_json

from conformance.kube.kubeconfig import Access, Context, Login
from conformance.kube.rest import APPLY_PATCH, JSON, ApiError, is_throttled, is_transient, resource_path, status_message
from conformance.kube.waiting import retry
from conformance.spec.model import Json
from conformance.spec.timing import USUAL, Timing

FIELD_MANAGER = "training-conformance"

CONNECT_SECONDS = 5
READ_SECONDS = 30
RETRY_SECONDS = 10
_CONNECTIONS = 512  # every watch holds one

Query = Mapping[str, object]


class Api:
    """A client of one cluster, safe to share between threads. With no kubeconfig it uses the pod's service account.

    The library copies the kubeconfig's keys to files; in `private`, they go with the run even if it is killed.
    """

    def __init__(
        self,
        kubeconfig: Path | str | None,
        context: str | None = None,
        private: Path | None = None,
        timing: Timing = USUAL,
    ) -> None:
        self.timing = timing  # for whoever waits on this cluster
        self.login = Login(Context(kubeconfig, context, private))
        self.host: str = self.login.latest.configuration.host
        # A connection keeps the certificate that it was made with, so a new certificate needs new connections.
        self._connections = lru_cache(maxsize=1)(partial(_connections, self.login.latest.configuration))
        self._served: dict[str, list[Json]] = {}

    def open(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Query | None = None,
        content_type: str = JSON,
        read_seconds: float = READ_SECONDS,
    ) -> urllib3.BaseHTTPResponse:
        """Makes one attempt, and leaves the reply's body unread."""
        terms = {key: str(value).lower() if isinstance(value, bool) else value for key, value in (query or {}).items()}

        def send(access: Access) -> urllib3.BaseHTTPResponse:
            try:
                response = self._connections(access.tls).urlopen(
                    method,
                    self.host + path + (f"?{urlencode(terms, quote_via=quote)}" if terms else ""),
                    body=None if body is None else json.dumps(body, default=_as_text),
                    headers={"Accept": "application/json, */*", "Content-Type": content_type, **access.headers},
                    timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=read_seconds),
                    preload_content=False,
                    redirect=False,
                )
                if response.status < 300:
                    return response
                detail = access.concealed(status_message(response.data))
            except urllib3.exceptions.HTTPError as error:
                raise ApiError(f"{method} {path}", 0, str(error)) from error
            wait = response.headers.get("Retry-After", "")
            raise ApiError(f"{method} {path}", response.status, detail, int(wait) if wait.isdigit() else 0)

        access = self.login.access()
        try:
            return send(access)
        except ApiError as error:
            if error.status != 401 or not self.login.outlived(access):
                raise
        return send(self.login.latest)

    def reply(
        self, method: str, path: str, body: object = None, query: Query | None = None, content_type: str = JSON
    ) -> tuple[bytes, list[str]]:
        """Returns the body and the warnings. It repeats any 429, and a read that met a 5xx or no answer."""

        def attempt() -> tuple[bytes, list[str]]:
            try:
                response = self.open(method, path, body, query, content_type)
                return response.data, response.headers.getlist("Warning")
            except urllib3.exceptions.HTTPError as error:
                raise ApiError(f"{method} {path}", 0, str(error)) from error

        return retry(attempt, is_transient if method == "GET" else is_throttled, RETRY_SECONDS)

    def raw(
        self, method: str, path: str, body: object = None, query: Query | None = None, content_type: str = JSON
    ) -> bytes:
        return self.reply(method, path, body, query, content_type)[0]

    def call(
        self, method: str, path: str, body: object = None, query: Query | None = None, content_type: str = JSON
    ) -> Json:
        reply: Json = from_json(self.raw(method, path, body, query, content_type))  # twice as quick as `json`
        return reply

    def get(self, path: str, **query: object) -> Json:
        return self.call("GET", path, query=query)

    def find(self, path: str) -> Json | None:
        try:
            return self.get(path)
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def delete(self, path: str, **options: Any) -> None:
        """Deletes an object, unless it is already gone. `options` are fields of DeleteOptions."""
        try:
            self.raw("DELETE", path, {"propagationPolicy": "Background", **options})
        except ApiError as error:
            if error.status != 404:
                raise

    def resource(self, api_version: str, kind: str) -> Json | None:
        """Returns the discovery entry of a kind, or None if the cluster does not serve it."""
        for refresh in (api_version not in self._served, True):
            if refresh:
                listing = self.find(resource_path(api_version, "").rstrip("/")) or {}
                self._served[api_version] = listing.get("resources", [])
            for entry in self._served[api_version]:
                if entry["kind"] == kind and "/" not in entry["name"]:
                    return entry
        return None

    def path_of(self, api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
        if (entry := self.resource(api_version, kind)) is None:
            raise ApiError(f"finding {kind}", 404, f"the cluster does not serve {kind} in {api_version}")
        return resource_path(api_version, entry["name"], namespace if entry["namespaced"] else None, name)

    def apply(self, manifest: Json, namespace: str = "default") -> Json:
        """Applies a manifest on the server's side."""
        metadata = manifest["metadata"]
        path = self.path_of(
            manifest["apiVersion"], manifest["kind"], metadata.get("namespace", namespace), metadata["name"]
        )
        return self.call("PATCH", path, manifest, {"fieldManager": FIELD_MANAGER, "force": "true"}, APPLY_PATCH)


def _connections(configuration: Any, tls: ssl.SSLContext) -> urllib3.PoolManager:
    options: dict[str, Any] = {"maxsize": _CONNECTIONS, "retries": False}
    options |= {"ssl_context": tls, "cert_reqs": tls.verify_mode, "server_hostname": configuration.tls_server_name}
    if configuration.proxy:
        return urllib3.ProxyManager(configuration.proxy, proxy_headers=configuration.proxy_headers, **options)
    return urllib3.PoolManager(**options)


def _as_text(value: date) -> str:
    """Writes a date or a time, which is how YAML reads an unquoted one."""
    return value.isoformat()
