"""JSON in, JSON out, with the configuration and credentials that the `kubernetes` client reads."""

import json
import ssl
import time
from collections.abc import Mapping
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import urllib3

from conformance.kube.kubeconfig import Access, Context
from conformance.kube.login import Login
from conformance.kube.rest import APPLY_PATCH, ApiError, resource_path, status_message
from conformance.spec.model import Json
from conformance.spec.timing import USUAL, Timing

FIELD_MANAGER = "training-conformance"

CONNECT_SECONDS = 5
READ_SECONDS = 30
RETRY_SECONDS = 10
_CONNECTIONS = 512  # every watch holds one

Query = Mapping[str, object]


class Api:
    """Safe to share between threads. With no kubeconfig it uses the pod's service account.

    The client copies the kubeconfig's keys to files; in `private`, they go with the run even if it is killed.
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
        content_type: str = "application/json",
        read_seconds: float = READ_SECONDS,
    ) -> urllib3.BaseHTTPResponse:
        """One attempt, with the body left unread."""
        access = self.login.access()
        try:
            return self._send(access, method, path, body, query, content_type, read_seconds)
        except ApiError as error:
            if error.status != 401 or not self.login.outlived(access):
                raise
        return self._send(self.login.latest, method, path, body, query, content_type, read_seconds)

    def _send(
        self,
        access: Access,
        method: str,
        path: str,
        body: object,
        query: Query | None,
        content_type: str,
        read_seconds: float,
    ) -> urllib3.BaseHTTPResponse:
        terms = {key: str(value).lower() if isinstance(value, bool) else value for key, value in (query or {}).items()}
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

    def raw(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Query | None = None,
        content_type: str = "application/json",
    ) -> bytes:
        """Retries what is safe to repeat: any 429, and a read that met a 5xx or no answer."""
        deadline, pause = time.monotonic() + RETRY_SECONDS, 0.1
        while True:
            try:
                try:
                    return self.open(method, path, body, query, content_type).data
                except urllib3.exceptions.HTTPError as error:
                    raise ApiError(f"{method} {path}", 0, str(error)) from error
            except ApiError as error:
                repeatable = error.status == 429 or (method == "GET" and not 0 < error.status < 500)
                pause = max(min(pause * 2, 2), error.retry_after)
                if not repeatable or time.monotonic() + pause > deadline:
                    raise
                time.sleep(pause)

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Query | None = None,
        content_type: str = "application/json",
    ) -> Json:
        reply: Json = json.loads(self.raw(method, path, body, query, content_type))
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
        """Already gone is fine. `options` are DeleteOptions fields."""
        try:
            self.raw("DELETE", path, {"propagationPolicy": "Background", **options})
        except ApiError as error:
            if error.status != 404:
                raise

    def resource(self, api_version: str, kind: str) -> Json | None:
        """The discovery entry of a kind, or None if the cluster does not serve it."""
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
        """Server-side apply."""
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
    """YAML reads an unquoted date or time as one."""
    return value.isoformat()
