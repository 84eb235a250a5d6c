"""The node's side of the API: it watches its pods and reports on them."""

import asyncio
import ipaddress
import itertools
import math
import re
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote

from conformance.cluster.node import references
from conformance.cluster.node.client import Client
from conformance.cluster.node.container import timestamp
from conformance.cluster.node.nodes import Nodes
from conformance.cluster.node.pod import FINISHED, Pod
from conformance.spec import paths
from conformance.spec.model import Json

LOOK_UP_SECONDS = 0.5
TEARDOWN_SECONDS = 1.0  # a real kubelet shows a deleted pod in its final phase for about this long
_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")  # reserved, so a pod's address is never a real host's
_NEEDS_OWN_NODE = re.compile("anti-affinity rules|topology spread constraints(?! \\(missing)|free ports")
_MOST_NODES_FOR_A_POD = 3  # another pod may take the first


@dataclass
class Playing:
    pod: Pod
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    gone: bool = False
    complaint: str = ""


class Kubelet:
    def __init__(self, client: Client, nodes: Nodes, tasks: asyncio.TaskGroup) -> None:
        self.pods: dict[tuple[str, str], Playing] = {}  # by namespace and name
        self._client, self._nodes = client, nodes
        self._tasks = tasks
        self._serial = itertools.count(2)
        self._nodes_added: Counter[str] = Counter()  # by pod
        self._complaints: dict[str, str] = {}

    async def follow(self) -> None:
        await self._client.follow("/api/v1/pods", self._keep_only, self._notice, lambda pod: self._forget(_key(pod)))

    def _keep_only(self, manifests: list[Json]) -> None:
        for key in self.pods.keys() - set(map(_key, manifests)):
            self._forget(key)

    def _forget(self, key: tuple[str, str]) -> None:
        if playing := self.pods.pop(key, None):
            playing.gone = True
            playing.wake.set()

    def _notice(self, manifest: Json) -> None:
        if manifest["spec"].get("nodeName") not in self._nodes.played:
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
            self._tasks.create_task(self._nodes.add())

    async def _play(self, playing: Playing) -> None:
        pod, reported = playing.pod, None
        namespace, name = _key(pod.manifest)
        path, identity = f"/api/v1/namespaces/{namespace}/pods/{name}", {"uid": pod.manifest["metadata"]["uid"]}
        heard = self._nodes.played[pod.manifest["spec"]["nodeName"]].heard
        while await heard.wait() and not playing.gone:
            playing.wake.clear()
            if pod.finished or pod.manifest["status"]["phase"] in FINISHED:
                if pod.deleted:
                    await asyncio.sleep(TEARDOWN_SECONDS)
                    await self._client.request("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": identity})
                    return
                await playing.wake.wait()
                continue
            await self._look_up(playing)
            pod.advance(time.time())
            if (status := pod.status(time.time())) != reported or _is_overruled(pod.manifest, status):
                await self._client.request("PATCH", f"{path}/status", {"metadata": identity, "status": status})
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
            await self._client.request("POST", f"/api/v1/namespaces/{namespace}/events", event)

    async def _problem(self, namespace: str, needed: Iterable[references.Reference]) -> str | None:
        for each in needed:
            source = await self._client.request(
                "GET", f"/api/v1/namespaces/{namespace}/{each.plural}/{quote(each.name, safe='')}"
            )
            if problem := each.problem(source):
                return problem
        return None


def _is_overruled(manifest: Json, status: Json) -> bool:
    """The control plane marks the pods of a silent node as not ready, and a kubelet that is back puts that right."""
    stored, own = (paths.read(each, "conditions[type=Ready]") or {} for each in (manifest["status"], status))
    return (stored.get("status"), stored.get("reason"), own["status"]) == ("False", None, "True")


def _key(manifest: Json) -> tuple[str, str]:
    return manifest["metadata"]["namespace"], manifest["metadata"]["name"]
