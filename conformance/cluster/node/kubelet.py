"""The node's side of the API: it registers, watches its pods and reports on them."""

import asyncio
import ipaddress
import itertools
import json
import logging
import math
import re
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

import aiohttp

from conformance.cluster.node import NODE_NAME, references
from conformance.cluster.node.container import timestamp
from conformance.cluster.node.pod import FINISHED, Pod
from conformance.cluster.process import LOOPBACK
from conformance.spec import paths
from conformance.spec.model import Json

CAPACITY = {"cpu": "1000", "memory": "4Ti", "ephemeral-storage": "4Ti", "pods": "10000"}
RETRY_SECONDS = 0.25
LOOK_UP_SECONDS = 0.5
TEARDOWN_SECONDS = 1.0  # a real kubelet shows a deleted pod in its final phase for about this long
_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")  # reserved, so a pod's address is never a real host's
_NEEDS_OWN_NODE = re.compile("anti-affinity rules|topology spread constraints(?! \\(missing)|free ports")
_MOST_NODES_FOR_A_POD = 3  # another pod may take the first
_LOST = (aiohttp.ClientError, TimeoutError)

log = logging.getLogger(NODE_NAME)


@dataclass
class Playing:
    pod: Pod
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    gone: bool = False
    complaint: str = ""


class Kubelet:
    def __init__(self, session: aiohttp.ClientSession, tasks: asyncio.TaskGroup) -> None:
        self.pods: dict[tuple[str, str], Playing] = {}  # by namespace and name
        self._session = session
        self._tasks = tasks
        self._serial = itertools.count(2)
        self._nodes = {NODE_NAME}
        self._port = 0
        self._nodes_added: Counter[str] = Counter()  # by pod
        self._complaints: dict[str, str] = {}

    async def _request(self, method: str, path: str, body: Json | None = None) -> Json | None:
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

    async def register(self, port: int, name: str = NODE_NAME) -> None:
        self._port = port
        now = timestamp(time.time())
        ready = {"type": "Ready", "status": "True", "reason": "KubeletReady", "lastTransitionTime": now}
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}
        status = {
            "capacity": CAPACITY,
            "allocatable": CAPACITY,
            "conditions": [ready],
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        node = {"metadata": {"name": name, "labels": labels}, "status": status}
        await self._request("POST", "/api/v1/nodes", node)

    async def follow(self) -> None:
        """However a watch ends (a restart, a 410, its time limit), list again."""
        while True:
            with suppress(*_LOST):
                await self._list_and_watch()
            await asyncio.sleep(RETRY_SECONDS)

    async def _list_and_watch(self) -> None:
        async with self._session.get("/api/v1/pods", raise_for_status=True) as reply:
            listing = await reply.json()
        for key in self.pods.keys() - {_key(manifest) for manifest in listing["items"]}:
            self._forget(key)
        for manifest in listing["items"]:
            self._notice(manifest)
        query = {"watch": "true", "resourceVersion": listing["metadata"]["resourceVersion"]}
        limit = aiohttp.ClientTimeout(sock_read=60)
        async with self._session.get("/api/v1/pods", params=query, timeout=limit, raise_for_status=True) as reply:
            async for line in reply.content:
                if not line.endswith(b"\n") or (event := json.loads(line))["type"] == "ERROR":
                    return
                if event["type"] == "DELETED":
                    self._forget(_key(event["object"]))
                else:
                    self._notice(event["object"])

    def _forget(self, key: tuple[str, str]) -> None:
        if playing := self.pods.pop(key, None):
            playing.gone = True
            playing.wake.set()

    def _notice(self, manifest: Json) -> None:
        if manifest["spec"].get("nodeName") not in self._nodes:
            return self._make_room(manifest)
        key = _key(manifest)
        if (playing := self.pods.get(key)) and playing.pod.manifest["metadata"]["uid"] == manifest["metadata"]["uid"]:
            playing.pod.manifest = manifest
            playing.wake.set()
            return
        self._forget(key)
        address = str(_ADDRESSES[next(self._serial) % _ADDRESSES.num_addresses])
        self.pods[key] = Playing(Pod(manifest, address, time.time()))
        self._tasks.create_task(self._play(self.pods[key]))

    def _make_room(self, manifest: Json) -> None:
        """A pod that only other pods keep off every node gets a new one, as it would from an autoscaler."""
        uid, why = (
            manifest["metadata"]["uid"],
            paths.read(manifest, "status.conditions[type=PodScheduled].message") or "",
        )
        is_news = self._complaints.get(uid) != why and self._nodes_added[uid] < _MOST_NODES_FOR_A_POD
        if (
            _NEEDS_OWN_NODE.search(why)
            and is_news
            and not manifest["spec"].get("nodeSelector", {}).get("kubernetes.io/hostname")
        ):
            self._complaints[uid] = why
            self._nodes_added[uid] += 1
            self._nodes.add(name := f"{NODE_NAME}-{len(self._nodes) + 1}")
            self._tasks.create_task(self.register(self._port, name))

    async def _play(self, playing: Playing) -> None:
        pod, reported = playing.pod, None
        namespace, name = _key(pod.manifest)
        path, identity = f"/api/v1/namespaces/{namespace}/pods/{name}", {"uid": pod.manifest["metadata"]["uid"]}
        while not playing.gone:
            playing.wake.clear()
            if pod.finished or pod.manifest["status"]["phase"] in FINISHED:
                if pod.deleted:
                    await asyncio.sleep(TEARDOWN_SECONDS)
                    await self._request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": identity})
                    return
                await playing.wake.wait()
                continue
            await self._look_up(playing)
            pod.advance(time.time())
            if (status := pod.status(time.time())) != reported:
                await self._request("PATCH", f"{path}/status", {"metadata": identity, "status": status})
                reported = status
            pause = min(pod.due - time.time(), LOOK_UP_SECONDS if pod.needs_volumes or pod.next_up else math.inf)
            with suppress(TimeoutError):
                await asyncio.wait_for(playing.wake.wait(), None if pause == math.inf else pause)

    async def _look_up(self, playing: Playing) -> None:
        pod, namespace = playing.pod, _key(playing.pod.manifest)[0]
        for container in pod.next_up:
            container.unresolved = await self._problem(namespace, container.references)
        if not pod.needs_volumes:
            return
        if (problem := await self._problem(namespace, references.of_volumes(pod.manifest["spec"]))) is None:
            pod.volumes_ready(time.time())
        elif problem != playing.complaint:
            playing.complaint = problem
            subject = {key: pod.manifest["metadata"][key] for key in ("name", "namespace", "uid")}
            event: Json = {
                "type": "Warning",
                "reason": "FailedMount",
                "message": problem,
                "lastTimestamp": timestamp(time.time()),
            }
            event |= {"metadata": {"generateName": "mount-"}, "involvedObject": {"kind": "Pod", **subject}}
            await self._request("POST", f"/api/v1/namespaces/{namespace}/events", event)

    async def _problem(self, namespace: str, needed: Iterable[references.Reference]) -> str | None:
        for each in needed:
            source = await self._request(
                "GET", f"/api/v1/namespaces/{namespace}/{each.plural}/{quote(each.name, safe='')}"
            )
            if problem := each.problem(source):
                return problem
        return None


def _key(manifest: Json) -> tuple[str, str]:
    return manifest["metadata"]["namespace"], manifest["metadata"]["name"]
