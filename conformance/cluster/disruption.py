"""The ways to end a pod: telling its workload to exit, evicting it, and preempting it on a trial's own nodes.

The workload is told by exec, so no API object is written and no operator is woken.
"""

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from conformance.errors import InfrastructureError
from conformance.kube.rest import has_ended, pod_path, status_message
from conformance.kube.waiting import retry
from conformance.spec import podspec, workload
from conformance.spec.job import PodChanges
from conformance.spec.model import Json

if TYPE_CHECKING:  # `list` and `lint` import this module
    from conformance.kube.client import Api

# A real node runs the two commands, and the scripted node recognises them.
DELIVERED = "delivered"
# The container's name and the code follow. It answers before the last write, which may end the container and it too.
EXIT = ["sh", "-c", f'exec 3> "{workload.MOUNT}/$0.exit" && echo {DELIVERED} && echo "$1" >&3']
OVERFILL = ["sh", "-c", f"head -c 4194304 /dev/urandom > {workload.MOUNT}/ballast && echo {DELIVERED}"]
EXEC_SECONDS = 30
RETRY_SECONDS = 5
TAINT = {"key": workload.OWN_NODE, "effect": "NoSchedule"}
UNREACHABLE = "node.kubernetes.io/unreachable"


class _RefusedError(InfrastructureError):
    """The command never started, so it is safe to send again."""


def tell_exit(api: "Api", pod: Json, container: str, code: int | str) -> None:
    _deliver(api, pod, container, [*EXIT, container, str(code)], f"exit with {code}" if isinstance(code, int) else code)


def overfill(api: "Api", pod: Json, container: str) -> None:
    """Overfills a pod's volume. A kubelet evicts the pod when it next measures that; the scripted node, at once."""
    _deliver(api, pod, container, OVERFILL, "overfill its volume")


def _deliver(api: "Api", pod: Json, container: str, command: list[str], purpose: str) -> None:
    metadata = pod["metadata"]
    query = urlencode({"container": container, "stdout": "true", "stderr": "true", "command": command}, doseq=True)

    def attempt() -> None:
        current = api.find(pod_path(pod))  # exec goes by name, and a replacement may have taken it
        if current is None or current["metadata"]["uid"] != metadata["uid"]:
            raise InfrastructureError("the pod is gone")
        if has_ended(current):
            raise InfrastructureError(f"the pod has already {current['status']['phase']}")
        _execute_in_time(api, f"{pod_path(pod)}/exec?{query}")

    try:
        retry(attempt, lambda error: isinstance(error, _RefusedError), RETRY_SECONDS)
    except InfrastructureError as error:
        raise InfrastructureError(f"cannot tell {metadata['name']}/{container} to {purpose}: {error}") from error


def _execute_in_time(api: "Api", target: str) -> None:
    """Executes in a thread, because the library's WebSocket handshake takes no time limit."""
    outcome: Future[None] = Future()

    def attempt() -> None:
        try:
            _execute(api, target)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        outcome.result(EXEC_SECONDS)
    except TimeoutError as error:
        raise InfrastructureError(f"no answer in {EXEC_SECONDS} s") from error


def _execute(api: "Api", target: str) -> None:
    from kubernetes.stream import ws_client  # too slow for `list` and `lint`

    access = api.login.access()
    # Version 4 passes through the API server as it is; version 5 would be translated to SPDY.
    headers = {"sec-websocket-protocol": "v4.channel.k8s.io"}
    headers |= {"authorization": access.authorization} if access.authorization else {}
    try:
        socket = ws_client.WSClient(access.configuration, "ws" + api.host.removeprefix("http") + target, headers, True)
    except Exception as error:  # of the socket, TLS or WebSocket libraries
        body = getattr(error, "resp_body", None)
        raise _RefusedError(access.concealed(status_message(body) if body else str(error))) from None
    problem = ""
    try:
        socket.run_forever(EXEC_SECONDS)
    except Exception as error:
        problem = str(error)
    status, output = socket.read_channel(ws_client.ERROR_CHANNEL), socket.read_all()
    socket.close()
    if DELIVERED not in output.split():
        raise InfrastructureError(" ".join(filter(None, (output.strip(), status, problem))) or "the connection closed")


def slot_of(trial: str) -> str:
    """Names a trial's slots. Each trial has a resource of its own, so that no scheduler sets two against each other."""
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
    """Makes one attempt, as a PodDisruptionBudget refuses with the 429 that other requests wait out."""
    metadata = pod["metadata"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": metadata["name"]}}
    options = {"deleteOptions": {"preconditions": {"uid": metadata["uid"]}}}
    api.open("POST", f"{pod_path(pod)}/eviction", eviction | options).drain_conn()


def preemptor(trial: str, node: str, slots: int, image: str) -> Json:
    """Returns a pod that outranks any job's, and needs all of the node's slots."""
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
