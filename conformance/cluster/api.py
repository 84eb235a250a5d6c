"""JSON in, JSON out, over the `kubernetes` client's configuration, credentials and connection pool."""

import json
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import urllib3
from kubernetes import client

from conformance.cluster.kubeconfig import load_context, tls_context
from conformance.cluster.rest import APPLY_PATCH, ApiError, resource_path, status_message
from conformance.spec.model import Json
from conformance.spec.timing import USUAL, Timing

FIELD_MANAGER = "training-conformance"

CONNECT_SECONDS = 5
READ_SECONDS = 30
RETRY_SECONDS = 10
REFRESH_SECONDS = 10  # the client renews a token five minutes before it expires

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
        self.configuration = load_context(kubeconfig, context, private)
        self.configuration.retries = False
        self.configuration.connection_pool_maxsize = 512  # every watch holds a connection
        # The client would run this on every request: it sets the whole configuration anew, which is slow and not
        # safe between threads.
        self._refresh, self.configuration.refresh_api_key_hook = self.configuration.refresh_api_key_hook, None
        self._refreshed, self._refreshing = time.monotonic(), threading.Lock()
        self._client = client.ApiClient(self.configuration)
        # One context for all connections, in place of files that would be read again for each.
        options = self._client.rest_client.pool_manager.connection_pool_kw
        options.update(ssl_context=tls_context(self.configuration), ca_certs=None, cert_file=None, key_file=None)
        self._served: dict[str, list[Json]] = {}

    @property
    def token(self) -> str | None:
        return next((each["value"] for each in self.configuration.auth_settings().values()), None)

    def outlived(self, token: str | None) -> bool:
        """After a 401: is there a newer token? A plugin may give the old one until the moment that it expires."""
        self.renew_credentials(now=self.token == token)
        return self.token != token

    def renew_credentials(self, now: bool = False) -> None:
        with self._refreshing:
            if self._refresh and (now or time.monotonic() - self._refreshed > REFRESH_SECONDS):
                with suppress(KeyError):  # it walks os.environ, which pytest changes; the next request tries again
                    self._refresh(self.configuration)
                    self._refreshed = time.monotonic()
                self.configuration.refresh_api_key_hook = None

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
        self.renew_credentials()
        token = self.token
        try:
            return self._send(method, path, body, query, content_type, read_seconds)
        except ApiError as error:
            if error.status != 401 or not self.outlived(token):
                raise
        return self._send(method, path, body, query, content_type, read_seconds)

    def _send(
        self, method: str, path: str, body: object, query: Query | None, content_type: str, read_seconds: float
    ) -> urllib3.BaseHTTPResponse:
        request = self._client.param_serialize(
            method,
            path,
            query_params=list((query or {}).items()),
            header_params={"Accept": "application/json, */*", "Content-Type": content_type},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            reply = self._client.call_api(*request, _request_timeout=(CONNECT_SECONDS, read_seconds))
            response: urllib3.BaseHTTPResponse = reply.response
            if response.status < 300:
                return response
            detail = status_message(response.data)
        except (urllib3.exceptions.HTTPError, client.ApiException) as error:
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
