"""The scripted node's side of the API: it watches its nodes and their pods, and reports on them."""

import asyncio
import ipaddress
import itertools
import json
import logging
import math
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

from conformance.cluster.node import BEAT_SECONDS, LOST, NODE_NAME
from conformance.cluster.node.container import Reference, timestamp, volume_references
from conformance.cluster.node.pod import Pod
from conformance.cluster.process import LOOPBACK
from conformance.kube.client import Api
from conformance.kube.rest import JSON, LEASE_TIME, STRATEGIC_PATCH, ApiError, has_ended, pod_path
from conformance.kube.watch import Watch
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.workload import OWN_NODE

RETRY_SECONDS = 0.25
CAPACITY = {"cpu": "1000", "memory": "4Ti", "ephemeral-storage": "4Ti", "pods": "10000"}
LOOK_UP_SECONDS = 0.5
_NODES = "/api/v1/nodes"
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")  # reserved, so a pod's address is never a real host's
_NEEDS_OWN_NODE = re.compile("anti-affinity rules|topology spread constraints(?! \\(missing)|free ports")
_MOST_NODES_FOR_A_POD = 3  # another pod may take the first


async def _request(api: Api, method: str, path: str, body: Json | None = None) -> bytes | None:
    """Keeps trying until the API server decides. It returns the reply, or None for a refusal."""
    content_type = STRATEGIC_PATCH if method == "PATCH" else JSON
    while True:
        try:
            return await asyncio.to_thread(api.raw, method, path, body, content_type=content_type)
        except ApiError as error:
            if error.status in (400, 404, 409, 422) or (error.status == 403 and method == "POST"):
                if error.status != 404:
                    logging.warning("%s", error)
                return None
        await asyncio.sleep(RETRY_SECONDS)


async def _changes(api: Api, path: str) -> AsyncIterator[tuple[Json, bool]]:
    """Yields each object as it changes, and whether it is gone. After a gap, a new list shows what was missed."""
    loop = asyncio.get_running_loop()
    known: dict[str, Json] = {}
    queue: asyncio.Queue[tuple[Json, bool]] = asyncio.Queue()

    def on_event(event: str, item: Json) -> None:
        item["metadata"].pop("managedFields", None)  # half of a pod's size
        known[item["metadata"]["uid"]] = item
        if event == "DELETED":
            del known[item["metadata"]["uid"]]
        loop.call_soon_threadsafe(queue.put_nowait, (item, event == "DELETED"))

    def on_list(items: list[Json]) -> None:
        for uid in known.keys() - {item["metadata"]["uid"] for item in items}:
            on_event("DELETED", known[uid])
        for item in items:
            on_event("ADDED", item)

    Watch(api, path, on_list, on_event, relist=True).start(wait=False)
    while True:
        yield await queue.get()


@dataclass
class Node:
    manifest: Json
    heard: asyncio.Event = field(default_factory=asyncio.Event)  # set unless it is lost
    gone: bool = False


class Nodes:
    """Plays Node objects: their status, their heartbeats, and their silence when they are lost."""

    def __init__(self, api: Api, tasks: asyncio.TaskGroup) -> None:
        self._api, self._tasks = api, tasks
        self.played: dict[str, Node] = {}  # a deleted one stays, to see its last pods off
        self._shared = self.port = 0

    async def add(self) -> None:
        """Adds a node that any pod may use."""
        self._shared += 1
        name = NODE_NAME if self._shared == 1 else f"{NODE_NAME}-{self._shared}"
        node = {"metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}}}
        await _request(self._api, "POST", _NODES, node)

    async def follow(self) -> None:
        async for manifest, is_gone in _changes(self._api, _NODES):
            if not is_gone:
                self._notice(manifest)
            elif node := self.played.get(manifest["metadata"]["name"]):
                node.gone = True
                node.heard.set()

    def _notice(self, manifest: Json) -> None:
        metadata = manifest["metadata"]
        if not (metadata["name"].startswith(NODE_NAME) or OWN_NODE in metadata.get("labels", {})):
            return
        if (node := self.played.get(metadata["name"])) is None:
            node = self.played[metadata["name"]] = Node(manifest)
            self._tasks.create_task(self._play(node))
        node.manifest = manifest
        if LOST in metadata.get("annotations", {}):
            node.heard.clear()
        else:
            node.heard.set()

    async def _play(self, node: Node) -> None:
        name, uid = (node.manifest["metadata"][key] for key in ("name", "uid"))
        owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": uid}
        lease: bytes | None = None
        while await node.heard.wait() and not node.gone:
            if paths.read(node.manifest, "status.conditions[type=Ready].status") != "True":
                await _request(self._api, "PATCH", f"{_NODES}/{name}/status", self._ready())
            spec = {"holderIdentity": name, "renewTime": datetime.now(UTC).strftime(LEASE_TIME)}
            body = {"metadata": {"name": name, "ownerReferences": [owner]}, "spec": spec}
            method, path = ("PATCH", f"{_LEASES}/{name}") if lease else ("POST", _LEASES)
            lease = await _request(self._api, method, path, body)
            await asyncio.sleep(BEAT_SECONDS)

    def _ready(self) -> Json:
        now = timestamp(time.time())
        truths = {"Ready": "True", "MemoryPressure": "False", "DiskPressure": "False", "PIDPressure": "False"}
        about = {"reason": "KubeletReady", "message": "", "lastTransitionTime": now, "lastHeartbeatTime": now}
        status = {
            "capacity": CAPACITY,
            "allocatable": CAPACITY,
            "conditions": [{"type": name, "status": truth, **about} for name, truth in truths.items()],
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.port}},
        }
        return {"metadata": {"labels": {"kubernetes.io/os": "linux"}}, "status": status}


@dataclass
class PlayedPod:
    pod: Pod
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    gone: bool = False
    complaint: str = ""


class Kubelet:
    def __init__(self, api: Api, nodes: Nodes, tasks: asyncio.TaskGroup) -> None:
        self.pods: dict[tuple[str, str], PlayedPod] = {}  # by namespace and name
        self._api, self._nodes, self._tasks = api, nodes, tasks
        self._serial = itertools.count(2)
        self._nodes_added: Counter[str] = Counter()  # by pod
        self._complaints: dict[str, str] = {}

    async def follow(self) -> None:
        async for manifest, is_gone in _changes(self._api, "/api/v1/pods"):
            if is_gone:
                self._forget(_key(manifest))
            else:
                self._notice(manifest)

    def _forget(self, key: tuple[str, str]) -> None:
        if played := self.pods.pop(key, None):
            played.gone = True
            played.wake.set()

    def _notice(self, manifest: Json) -> None:
        if manifest["spec"].get("nodeName") not in self._nodes.played:
            return self._make_room(manifest)
        key = _key(manifest)
        if (played := self.pods.get(key)) and played.pod.manifest["metadata"]["uid"] == manifest["metadata"]["uid"]:
            played.pod.manifest = manifest
            played.wake.set()
            return
        self._forget(key)
        address = str(_ADDRESSES[next(self._serial) % _ADDRESSES.num_addresses])
        self.pods[key] = PlayedPod(Pod(manifest, address, time.time()))
        self._tasks.create_task(self._play(self.pods[key]))

    def _make_room(self, manifest: Json) -> None:
        """Adds a node for a pod that only other pods keep off every node, as an autoscaler would."""
        uid = manifest["metadata"]["uid"]
        why = paths.read(manifest, "status.conditions[type=PodScheduled].message") or ""
        is_news = self._complaints.get(uid) != why and self._nodes_added[uid] < _MOST_NODES_FOR_A_POD
        is_pinned = manifest["spec"].get("nodeSelector", {}).get("kubernetes.io/hostname")
        if _NEEDS_OWN_NODE.search(why) and is_news and not is_pinned:
            self._complaints[uid] = why
            self._nodes_added[uid] += 1
            self._tasks.create_task(self._nodes.add())

    async def _play(self, played: PlayedPod) -> None:
        pod, reported = played.pod, None
        path, identity = pod_path(pod.manifest), {"uid": pod.manifest["metadata"]["uid"]}
        heard = self._nodes.played[pod.manifest["spec"]["nodeName"]].heard
        while await heard.wait() and not played.gone:
            played.wake.clear()
            if pod.finished or has_ended(pod.manifest):
                if pod.deleted:
                    await asyncio.sleep(pod.teardown_seconds)
                    await _request(self._api, "DELETE", path, {"gracePeriodSeconds": 0, "preconditions": identity})
                    return
                await played.wake.wait()
                continue
            await self._look_up(played)
            pod.advance(time.time())
            if (status := pod.status(time.time())) != reported or _is_overruled(pod.manifest, status):
                await _request(self._api, "PATCH", f"{path}/status", {"metadata": identity, "status": status})
                reported = status
            pause = min(pod.due - time.time(), LOOK_UP_SECONDS if pod.needs_volumes or pod.next_up else math.inf)
            with suppress(TimeoutError):
                await asyncio.wait_for(played.wake.wait(), None if pause == math.inf else pause)

    async def _look_up(self, played: PlayedPod) -> None:
        pod, namespace = played.pod, _key(played.pod.manifest)[0]
        for container in pod.next_up:
            container.unresolved = await self._problem(namespace, container.references)
        if not pod.needs_volumes:
            return
        if (problem := await self._problem(namespace, volume_references(pod.manifest["spec"]))) is None:
            pod.volumes_ready(time.time())
        elif problem != played.complaint:
            played.complaint = problem
            subject = {key: pod.manifest["metadata"][key] for key in ("name", "namespace", "uid")}
            event: Json = {"metadata": {"generateName": "mount-"}, "involvedObject": {"kind": "Pod", **subject}}
            event |= {"type": "Warning", "reason": "FailedMount", "message": problem}
            event["lastTimestamp"] = timestamp(time.time())
            await _request(self._api, "POST", f"/api/v1/namespaces/{namespace}/events", event)

    async def _problem(self, namespace: str, needed: Iterable[Reference]) -> str | None:
        for each in needed:
            path = f"/api/v1/namespaces/{namespace}/{each.plural}/{quote(each.name, safe='')}"
            source = await _request(self._api, "GET", path)
            if problem := each.problem(json.loads(source) if source else None):
                return problem
        return None


def _is_overruled(manifest: Json, status: Json) -> bool:
    """Tells whether the control plane marked the pod as not ready while its node was silent, which we put right."""
    stored, own = (paths.read(each, "conditions[type=Ready]") or {} for each in (manifest["status"], status))
    return (stored.get("status"), stored.get("reason"), own["status"]) == ("False", None, "True")


def _key(manifest: Json) -> tuple[str, str]:
    return manifest["metadata"]["namespace"], manifest["metadata"]["name"]
