"""The scripted node's requests and watches."""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from conformance.cluster.node import NODE_NAME
from conformance.spec.model import Json

RETRY_SECONDS = 0.25
_LOST = (aiohttp.ClientError, TimeoutError)

log = logging.getLogger(NODE_NAME)


class Client:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session

    async def request(self, method: str, path: str, body: Json | None = None) -> Json | None:
        """Keeps trying until the API server decides. None if it refused."""
        content = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        while True:
            with suppress(*_LOST):
                async with self._session.request(method, path, json=body, headers={"Content-Type": content}) as reply:
                    if reply.ok:
                        answer: Json = await reply.json()
                        return answer
                    if reply.status in (400, 404, 409, 422) or (reply.status == 403 and method == "POST"):
                        if reply.status != 404:
                            log.warning("%s %s: %s", method, path, await reply.text())
                        return None
            await asyncio.sleep(RETRY_SECONDS)

    async def follow(
        self,
        path: str,
        keep_only: Callable[[list[Json]], None],
        notice: Callable[[Json], None],
        forget: Callable[[Json], None],
    ) -> None:
        """However a watch ends (a restart, a 410, its time limit), list again."""
        while True:
            with suppress(*_LOST):
                async with self._session.get(path, raise_for_status=True) as reply:
                    listing = await reply.json()
                keep_only(listing["items"])
                for item in listing["items"]:
                    notice(item)
                query = {"watch": "true", "resourceVersion": listing["metadata"]["resourceVersion"]}
                limit = aiohttp.ClientTimeout(sock_read=60)
                async with self._session.get(path, params=query, timeout=limit, raise_for_status=True) as reply:
                    async for line in reply.content:
                        if not line.endswith(b"\n") or (event := json.loads(line))["type"] == "ERROR":
                            break
                        (forget if event["type"] == "DELETED" else notice)(event["object"])
            await asyncio.sleep(RETRY_SECONDS)
