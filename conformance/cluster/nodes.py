"""Nodes that one trial has to itself, and may lose: new scripted ones, or the workers of a kind cluster."""

import math
import threading
from functools import partial

from conformance.cluster.disruption import TAINT, UNREACHABLE, slot_of
from conformance.cluster.model import Cluster
from conformance.cluster.node import LOST
from conformance.cluster.process import run_command
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import until
from conformance.spec import paths
from conformance.spec.case import Nodes
from conformance.spec.model import Json
from conformance.spec.workload import DOMAIN, OWN_NODE

NODES = resource_path("v1", "nodes")
RACK = f"{DOMAIN}/rack"
# The kernel would go on accepting connections for the pods of a paused node, which a dead machine does not.
_NO_WAY_IN = ["FORWARD", "-j", "REJECT", "--reject-with", "icmp-host-unreachable"]


class NodePool:
    def __init__(self, api: Api, cluster: Cluster, may_disrupt: bool = False) -> None:
        self._api, self._cluster, self._lock = api, cluster, threading.Lock()
        self._free: list[str] = []
        # On a kind cluster that an earlier run has kept, only the workers that it labelled for this are touched.
        self._may_lend = cluster.owned or bool(may_disrupt and cluster.kind_name)
        if self._may_lend and not cluster.scripted_node:
            self._free = [each["metadata"]["name"] for each in api.get(NODES, labelSelector=OWN_NODE)["items"]]
        self.size = math.inf if cluster.scripted_node else len(self._free)
        self.lost: set[str] = set()

    def cannot_lend(self, wanted: Nodes | None) -> str | None:
        if wanted and not self._may_lend:
            rule = "a run never touches a node of a cluster that it did not create"
            return f"it needs nodes of its own, and {rule}, but for those of --nodes with --allow-disruption"
        if wanted and wanted.count > self.size:
            return f"it needs {wanted.count} node(s) of its own; give --nodes {wanted.count}"
        return None

    def lend(self, trial: str, wanted: Nodes, names: list[str]) -> None:
        """Takes nodes for a trial. Each is added to `names` at once, so that all can be given back whatever happens."""
        for number in range(wanted.count):
            if self._cluster.scripted_node:
                names.append(name := f"{trial}-node-{number}")
                metadata = {"name": name, "labels": {OWN_NODE: "", "kubernetes.io/hostname": name}}
                self._api.call("POST", NODES, {"metadata": metadata, "spec": {"taints": [TAINT]}})
                continue
            with self._lock:
                if not self._free:
                    raise InfrastructureError("every worker is taken; try a larger --nodes")
                names.append(self._free.pop())
        for number, name in enumerate(names):
            if not until(partial(self.is_usable, name), self._api.timing.node_change):
                raise InfrastructureError(f"the node {name} did not become ready")
            if wanted.racks:  # named for the trial, so that no other trial's pod is ever in one
                self._set_rack(name, f"{trial}-{number % wanted.racks}")
            self._offer(name, trial, str(wanted.slots))

    def give_back(self, trial: str, names: list[str]) -> None:
        for name in names:
            if self._cluster.scripted_node:
                self.lost.discard(name)
                self._api.delete(f"{NODES}/{name}")
                continue
            try:
                self.restore(name)
                self._offer(name, trial, None)
                self._set_rack(name, None)
            finally:
                with self._lock:
                    self._free.append(name)

    def lose(self, name: str) -> None:
        self.lost.add(name)
        self._set_lost(name, True)

    def cordon(self, name: str) -> None:
        self._patch(name, {"spec": {"unschedulable": True}})

    def restore(self, name: str) -> None:
        if name in self.lost:
            self._set_lost(name, False)
            self.lost.discard(name)
        self._patch(name, {"spec": {"unschedulable": None}})

    def is_unreachable(self, name: str) -> bool:
        taints = self._api.get(f"{NODES}/{name}")["spec"].get("taints", [])
        return any(each["key"] == UNREACHABLE and each["effect"] == "NoExecute" for each in taints)

    def is_usable(self, name: str) -> bool:
        node = self._api.get(f"{NODES}/{name}")
        is_ready = paths.read(node, "status.conditions[type=Ready].status") == "True"
        return is_ready and all(each["key"] == OWN_NODE for each in node["spec"].get("taints", []))

    def _set_lost(self, name: str, lost: bool) -> None:
        if self._cluster.scripted_node:
            self._patch(name, {"metadata": {"annotations": {LOST: "true" if lost else None}}})
        elif lost:  # as in a partition, its pods live on unheard
            run_command(["docker", "exec", name, "iptables", "-I", *_NO_WAY_IN], f"cut off the node {name}")
            run_command(["docker", "pause", name], f"pause the node {name}")
        else:
            run_command(["docker", "unpause", name], f"unpause the node {name}")
            run_command(["docker", "exec", name, "iptables", "-D", *_NO_WAY_IN], f"connect the node {name} again")

    def _set_rack(self, name: str, rack: str | None) -> None:
        self._patch(name, {"metadata": {"labels": {RACK: rack}}})

    def _offer(self, name: str, trial: str, slots: str | None) -> None:
        self._patch(f"{name}/status", {"status": {key: {slot_of(trial): slots} for key in ("capacity", "allocatable")}})

    def _patch(self, name: str, patch: Json) -> None:
        self._api.raw("PATCH", f"{NODES}/{name}", patch, content_type=MERGE_PATCH)
