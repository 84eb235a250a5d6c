"""The Node objects that the scripted node plays: their status, their heartbeats, and their silence when lost."""

import asyncio
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from conformance.cluster.node import BEAT_SECONDS, LOST, NODE_NAME
from conformance.cluster.node.client import Client
from conformance.cluster.node.container import timestamp
from conformance.cluster.process import LOOPBACK
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.workload import OWN_NODE

CAPACITY = {"cpu": "1000", "memory": "4Ti", "ephemeral-storage": "4Ti", "pods": "10000"}
_NODES = "/api/v1/nodes"
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"


@dataclass
class Node:
    manifest: Json
    heard: asyncio.Event = field(default_factory=asyncio.Event)  # set unless it is lost
    gone: bool = False


class Nodes:
    def __init__(self, client: Client, tasks: asyncio.TaskGroup) -> None:
        self._client, self._tasks = client, tasks
        self.played: dict[str, Node] = {}  # a deleted one stays, to see its last pods off
        self._shared = self.port = 0

    async def add(self) -> None:
        """One more for any pod."""
        self._shared += 1
        name = NODE_NAME if self._shared == 1 else f"{NODE_NAME}-{self._shared}"
        node = {"metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}}}
        await self._client.request("POST", _NODES, node)

    async def follow(self) -> None:
        await self._client.follow(_NODES, self._keep_only, self._notice, self._forget)

    def _keep_only(self, manifests: list[Json]) -> None:
        for name in self.played.keys() - {each["metadata"]["name"] for each in manifests}:
            self._forget(self.played[name].manifest)

    def _forget(self, manifest: Json) -> None:
        if node := self.played.get(manifest["metadata"]["name"]):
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
        lease: Json | None = None
        while await node.heard.wait() and not node.gone:
            if paths.read(node.manifest, "status.conditions[type=Ready].status") != "True":
                await self._client.request("PATCH", f"{_NODES}/{name}/status", self._ready())
            spec = {"holderIdentity": name, "renewTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
            body = {"metadata": {"name": name, "ownerReferences": [owner]}, "spec": spec}
            lease = await self._client.request(*(("PATCH", f"{_LEASES}/{name}") if lease else ("POST", _LEASES)), body)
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
