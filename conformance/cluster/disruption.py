"""Putting pods on a trial's own nodes, and the ways in which a cluster takes a pod off its node."""

from typing import TYPE_CHECKING

from conformance.kube.rest import resource_path
from conformance.spec import podspec, workload
from conformance.spec.job import PodChanges
from conformance.spec.model import Json

if TYPE_CHECKING:
    from conformance.kube.client import Api

TAINT = {"key": workload.OWN_NODE, "effect": "NoSchedule"}
UNREACHABLE = "node.kubernetes.io/unreachable"


def slot_of(trial: str) -> str:
    """Each trial's slots are a resource of their own, so that no scheduler sets one trial's against another's."""
    return f"{workload.DOMAIN}/{trial}"


def placement(trial: str, slots: int = 1) -> PodChanges:
    amount = {slot_of(trial): str(slots)}
    tolerations: list[Json] = [
        TAINT | {"operator": "Exists"},
        # The default is to wait five minutes for a lost node.
        {"key": UNREACHABLE, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 0},
    ]
    return PodChanges(pod={"tolerations": tolerations}, container={"resources": {"requests": amount, "limits": amount}})


def evict(api: "Api", pod: Json) -> None:
    """One attempt, as a PodDisruptionBudget refuses with the 429 that other requests wait out."""
    metadata = pod["metadata"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": metadata["name"]}}
    path = resource_path("v1", "pods", metadata["namespace"], metadata["name"])
    options = {"deleteOptions": {"preconditions": {"uid": metadata["uid"]}}}
    api.open("POST", f"{path}/eviction", eviction | options).drain_conn()


def preemptor(trial: str, node: str, slots: int, image: str) -> Json:
    """A pod that outranks any job's, and needs all of the node's slots."""
    placed = placement(trial, slots)
    spec = placed.pod | {
        "containers": [podspec.merged(workload.container("main", image, [0]), placed.container)],
        "volumes": [workload.volume()],
        "securityContext": workload.pod_security(),
        "restartPolicy": "Never",
        "priorityClassName": "system-cluster-critical",
        "nodeSelector": {"kubernetes.io/hostname": node},
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "preemptor-"}, "spec": spec}
