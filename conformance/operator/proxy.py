"""A loopback proxy between an operator and the API server, which counts calls and injects faults."""

import asyncio
import re
import secrets
import ssl
import threading
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, Self, TypeVar

import aiohttp
import trustme
from aiohttp import web
from yarl import URL

from conformance.cluster.process import LOOPBACK
from conformance.kube.client import CONNECT_SECONDS, Api
from conformance.kube.kubeconfig import token_kubeconfig
from conformance.kube.rest import denials_in
from conformance.operator.faults import FaultBook, WatchFilter, is_streaming_list
from conformance.operator.ledger import Ledger
from conformance.spec.actions import Write
from conformance.spec.model import Json

T = TypeVar("T")
_Reply = AbstractAsyncContextManager[aiohttp.ClientResponse]

_RESOURCE_PATH = re.compile(
    r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/(?P<namespace>[^/]+))?/(?P<plural>[^/]+)"
    r"(?:/(?P<name>[^/]+)(?P<sub>/[^/]+)?)?/?"
)
_BINARY_TYPES = re.compile(r"application/(?:vnd\.kubernetes\.protobuf|cbor(?:-seq)?)")
_NOT_FORWARDED = {"host", "authorization", "connection", "content-length", "transfer-encoding", "accept-encoding"}
_REASONS = {401: "Unauthorized", 409: "Conflict", 410: "Expired", 429: "TooManyRequests", 504: "Timeout"}
_WRITES: dict[str, Write] = {"POST": "create", "PUT": "update", "PATCH": "update", "DELETE": "delete"}
_RELEASE_POLL_SECONDS = 0.02


class FaultProxy(FaultBook, Ledger):
    """The proxy serves, from a thread of its own, while it is entered."""

    def __init__(self, api: Api) -> None:
        super().__init__()
        self.watches: Counter[str] = Counter()  # opened so far, by client
        self.acting_as: dict[str, str] = {}  # the user whose rights a client has in place of ours
        self.denied: frozenset[str] = frozenset()  # what RBAC refused those
        self._login, self._upstream = api.login, api.login.latest.configuration
        self._authority = trustme.CA()
        self._clients: dict[str, tuple[str, bool]] = {}
        self._incomplete: set[str] = set()  # paths of watches that the client left while events were held
        self._passing: set[asyncio.Task[None]] = set()  # Events on their way to the API server
        self._event_order: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # by namespace

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fault-proxy", daemon=True)
        self._thread.start()
        self._await(self._open())
        return self

    def __exit__(self, *_: object) -> None:
        self._await(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def kubeconfig(self, client: str, under_test: bool = True) -> Json:
        """Returns a kubeconfig for a new client. Only those under test are counted and meet faults."""
        token = secrets.token_urlsafe(32)
        self._clients = {**self._clients, f"Bearer {token}": (client, under_test)}
        return token_kubeconfig(client, self.url, self._authority.cert_pem.bytes(), token)

    def _await(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS * 6),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept-Encoding", "Content-Type"),
            proxy=self._upstream.proxy,
        )
        inward = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert(LOOPBACK).configure_cert(inward)
        server = web.Server(self._serve, handler_cancellation=True, access_log=None, auto_decompress=False)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, 0, ssl_context=inward, backlog=1024).start()
        self.url = f"https://{LOOPBACK}:{self._runner.addresses[0][1]}"

    async def _close(self) -> None:
        await self._runner.cleanup()
        for each in self._passing:
            each.cancel()
        await asyncio.gather(*self._passing, return_exceptions=True)
        await self._session.close()

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        if (caller := self._clients.get(request.headers.get("Authorization", ""))) is None:
            return _refusal(401, "this proxy serves only the operator under test")
        client, under_test = caller
        parts = _RESOURCE_PATH.fullmatch(request.path) if under_test else None
        namespace = (parts["namespace"] or "") if parts else ""
        resource = parts["plural"] + (parts["sub"] or "") if parts else ""
        watch = request.method == "GET" and request.query.get("watch", "").lower() in ("true", "1")
        body = await request.content.read() if request.body_exists else None  # the API server limits its size
        if parts:
            is_list = request.method == "GET" and not parts["name"]
            self.count(namespace, "WATCH" if watch else "LIST" if is_list else request.method, resource)
        if under_test and request.method == "GET" and request.path in self._incomplete:
            self._incomplete.remove(request.path)
            if watch and not is_streaming_list(request.query):
                return _refusal(410, "too old resource version: events were held when the last watch ended")
        user, began = self.acting_as.get(client), time.monotonic()
        try:
            write = await self._write_of(request) if self.is_armed(namespace) else None
            if write and (status := self.rejection(namespace, write, request.method, resource)):
                return _refusal(status, "the conformance harness rejected this write")
            if resource == "events" and body and request.method in ("POST", "PATCH") and not write:
                return self._take_event(request, body, user, namespace)
            async with self._forward(request, body, user, as_json=watch) as reply:
                if watch and reply.status == 200:
                    self.watches[client] += 1
                    return await self._relay(request, reply, resource)
                content = await reply.read()
        except (aiohttp.ClientError, OSError) as error:
            return _refusal(503, f"the API server did not answer: {error}")
        if parts:
            self.count_reply(namespace, reply.status, time.monotonic() - began, len(body or b"") + len(content))
        if user and reply.status == 403:
            self.denied |= denials_in(content.decode(errors="replace"))
        if write and reply.status < 300 and self.loses_reply(namespace, write, request.method, resource):
            return _refusal(504, "the conformance harness lost the reply to this write")
        return web.Response(status=reply.status, headers=_forwarded(reply.headers), body=content)

    def _take_event(self, request: web.BaseRequest, body: bytes, user: str | None, namespace: str) -> web.Response:
        """Answers at once. client-go sends Events one by one, so beside many jobs they would come far too late."""
        passing = asyncio.create_task(self._pass_on(self._forward(request, body, user, False), namespace, user))
        self._passing.add(passing)
        passing.add_done_callback(self._passing.discard)
        if request.method == "POST":
            return web.Response(status=201, body=body, content_type=request.content_type)
        version = request.path.partition("/namespaces/")[0].split("/", 2)[2]
        metadata = {"namespace": namespace, "name": request.path.rpartition("/")[2]}
        return web.json_response({"apiVersion": version, "kind": "Event", "metadata": metadata})

    async def _pass_on(self, sending: _Reply, namespace: str, user: str | None) -> None:
        with suppress(aiohttp.ClientError, OSError):
            async with self._event_order[namespace], sending as reply:
                content = await reply.read()
            if user and reply.status == 403:
                self.denied |= denials_in(content.decode(errors="replace"))

    async def _write_of(self, request: web.BaseRequest) -> Write | None:
        if "dryRun" in request.query:
            return None
        if request.content_type.startswith("application/apply-patch"):  # which creates whatever is missing
            async with self._send("GET", request.rel_url.raw_path, [], None) as reply:
                return "create" if reply.status == 404 else "update"
        return _WRITES.get(request.method)

    def _forward(self, request: web.BaseRequest, body: bytes | None, user: str | None, as_json: bool) -> _Reply:
        headers = _forwarded(request.headers)
        if user:
            headers = [each for each in headers if not each[0].lower().startswith("impersonate-")]
            headers.append(("Impersonate-User", user))
        if as_json:
            headers = [
                (name, _BINARY_TYPES.sub("application/json", value) if name.lower() == "accept" else value)
                for name, value in headers
            ]
        return self._send(request.method, request.rel_url.raw_path_qs, headers, body)

    @asynccontextmanager
    async def _send(
        self, method: str, target: str, headers: list[tuple[str, str]], body: bytes | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        login = self._login  # renewed off the loop, or every watch would stand still while a plugin runs
        for is_last in (False, True):  # the end of our credentials must not reach the operator as a fault
            access = await asyncio.to_thread(login.access) if login.is_due else login.latest
            async with self._session.request(
                method,
                URL(self._upstream.host.rstrip("/") + target, encoded=True),
                headers=[*headers, *access.headers.items()],
                ssl=access.tls,
                data=body,
                allow_redirects=False,
                server_hostname=self._upstream.tls_server_name,
            ) as reply:
                if reply.status != 401 or is_last or not await asyncio.to_thread(login.outlived, access):
                    yield reply
                    return

    async def _relay(
        self, request: web.BaseRequest, reply: aiohttp.ClientResponse, resource: str
    ) -> web.StreamResponse:
        events = WatchFilter(self, resource, request.query)
        response = web.StreamResponse(headers=_forwarded(reply.headers))
        try:
            with suppress(ConnectionError):  # the client has gone
                await response.prepare(request)
                while not events.cut and (chunk := await _next_chunk(reply, bool(events.held))) is not None:
                    await response.write(events.feed(chunk))
                await response.write(events.flush())
        finally:
            if events.held:
                self._incomplete.add(request.path)
        if events.cut and request.transport:
            request.transport.close()
        return response


async def _next_chunk(reply: aiohttp.ClientResponse, impatient: bool) -> bytes | None:
    """Returns None at the end of the stream, and no bytes if it is `impatient` and nothing came."""
    try:
        async with asyncio.timeout(_RELEASE_POLL_SECONDS if impatient else None):
            return await reply.content.readany() or None
    except aiohttp.ClientError:
        return None
    except TimeoutError:
        return b""


def _forwarded(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_FORWARDED]


def _refusal(status: int, message: str) -> web.Response:
    """Returns a Status with no Retry-After, on which client-go would retry without the operator knowing."""
    reason = _REASONS.get(status, "InternalError")
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status, "reason": reason}
    return web.json_response({**body, "metadata": {}, "message": message}, status=status)
