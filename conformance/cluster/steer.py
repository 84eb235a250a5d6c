"""Telling a running workload what to do, by exec: no API object is written, so no operator is woken."""

import threading
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from conformance.cluster import commands
from conformance.errors import InfrastructureError
from conformance.kube.rest import resource_path, status_message
from conformance.spec.model import Json

if TYPE_CHECKING:
    from conformance.kube.client import Api

EXEC_SECONDS = 30
RETRY_SECONDS = 5


class _RefusedError(InfrastructureError):
    """The command never started, so it is safe to send again."""


def tell_exit(api: "Api", pod: Json, container: str, code: int | str) -> None:
    _deliver(api, pod, container, [*commands.EXIT, container, str(code)], f"exit with {code}")


def overfill(api: "Api", pod: Json, container: str) -> None:
    """The kubelet evicts the pod when it next measures the volume; the scripted node does so at once."""
    _deliver(api, pod, container, commands.OVERFILL, "overfill its volume")


def _deliver(api: "Api", pod: Json, container: str, command: list[str], purpose: str) -> None:
    metadata = pod["metadata"]
    path = resource_path("v1", "pods", metadata["namespace"], metadata["name"])
    query = urlencode({"container": container, "stdout": "true", "stderr": "true", "command": command}, doseq=True)
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            current = api.find(path)  # exec goes by name, and a replacement may have taken it
            if current is None or current["metadata"]["uid"] != metadata["uid"]:
                raise InfrastructureError("the pod is gone")
            if current["status"]["phase"] in ("Succeeded", "Failed"):
                raise InfrastructureError(f"the pod has already {current['status']['phase']}")
            return _execute(api, f"{path}/exec?{query}")
        except InfrastructureError as error:
            if not isinstance(error, _RefusedError) or time.monotonic() > deadline:
                raise InfrastructureError(
                    f"cannot tell {metadata['name']}/{container} to {purpose}: {error}"
                ) from error
        time.sleep(0.5)


def _execute(api: "Api", target: str) -> None:
    """In a thread, because the client's WebSocket handshake takes no time limit."""
    outcome: Future[None] = Future()

    def attempt() -> None:
        try:
            _converse(api, target)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        outcome.result(EXEC_SECONDS)
    except TimeoutError as error:
        raise InfrastructureError(f"no answer in {EXEC_SECONDS} s") from error


def _converse(api: "Api", target: str) -> None:
    from kubernetes.stream import ws_client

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
    if commands.DELIVERED not in output.split():
        raise InfrastructureError(" ".join(filter(None, (output.strip(), status, problem))) or "the connection closed")
