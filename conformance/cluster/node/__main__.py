"""The scripted node's process, with the part of a kubelet's own API that serves `pods/log` and `pods/exec`.

Its arguments are the files of the kubeconfig, and of the node's authority, certificate and key.
"""

import asyncio
import gc
import json
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aiohttp import web

from conformance.cluster.disruption import DELIVERED, EXIT, OVERFILL
from conformance.cluster.node.container import Container
from conformance.cluster.node.kubelet import Kubelet, Nodes, PlayedPod
from conformance.cluster.process import LOOPBACK
from conformance.kube.client import Api
from conformance.spec import workload

_STDOUT, _STATUS = b"\x01", b"\x03"  # channels of the exec protocol
_REQUESTS_AT_A_TIME = 64  # so that a heartbeat does not wait behind the pods' statuses


def application(kubelet: Kubelet) -> web.Application:
    def find(request: web.Request) -> tuple[PlayedPod, Container]:
        namespace, pod, name = (request.match_info[key] for key in ("namespace", "pod", "container"))
        played = kubelet.pods.get((namespace, pod))
        if played is None or name not in played.pod.containers:
            raise web.HTTPNotFound(text=f'pod "{pod}" does not exist')
        return played, played.pod.containers[name]

    async def logs(request: web.Request) -> web.Response:
        played, container = find(request)
        subject = f'container "{container.name}" in pod "{request.match_info["pod"]}"'
        if played.pod.evicted:  # a kubelet removes its containers at once, to win the space back
            raise web.HTTPBadRequest(text=f"{subject} is terminated")
        previous = request.query.get("previous") == "true"
        if (text := container.log(previous)) is None:
            message = f"previous terminated {subject} not found" if previous else f"{subject} is waiting to start"
            raise web.HTTPBadRequest(text=message)
        return web.Response(body=text[: int(request.query.get("limitBytes", len(text)))], content_type="text/plain")

    async def execute(request: web.Request) -> web.WebSocketResponse:
        played, container = find(request)
        if not container.running:
            raise web.HTTPInternalServerError(text=f'container not found ("{container.name}")')
        command = request.query.getall("command", [])
        socket = web.WebSocketResponse(protocols=["v4.channel.k8s.io"])
        await socket.prepare(request)
        status = {"status": "Success"}
        if container.takes_commands and command[:-1] == [*EXIT, container.name] and command[-1].isdecimal():
            container.exit_at(time.time(), int(command[-1]))
        elif container.takes_commands and command == [*EXIT, container.name, workload.OOM]:
            container.run_out_of_memory(time.time())
        elif container.takes_commands and command == OVERFILL:
            played.pod.overfill(time.time())
        else:
            status = {"status": "Failure", "message": "the scripted node runs only the workload's own commands"}
        played.wake.set()
        if status["status"] == "Success":
            await socket.send_bytes(_STDOUT + f"{DELIVERED}\n".encode())
        await socket.send_bytes(_STATUS + json.dumps(status).encode())
        await socket.close()
        return socket

    app = web.Application()
    app.router.add_get("/containerLogs/{namespace}/{pod}/{container}", logs)
    app.router.add_route("*", "/exec/{namespace}/{pod}/{container}", execute)
    return app


async def serve(kubeconfig: Path, authority: Path, certificate: Path, key: Path) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_REQUESTS_AT_A_TIME))
    api = Api(kubeconfig, private=kubeconfig.parent)
    only_api_server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority)
    only_api_server.verify_mode = ssl.CERT_REQUIRED
    only_api_server.load_cert_chain(certificate, key)
    # A fault in a pod's task ends the process, which the run reports; a frozen pod would be blamed on the operator.
    async with asyncio.TaskGroup() as tasks:
        nodes = Nodes(api, tasks)
        kubelet = Kubelet(api, nodes, tasks)
        runner = web.AppRunner(application(kubelet), access_log=None)
        await runner.setup()
        await web.TCPSite(runner, LOOPBACK, 0, ssl_context=only_api_server).start()
        nodes.port = runner.addresses[0][1]
        await nodes.add()
        tasks.create_task(nodes.follow())
        await kubelet.follow()


if __name__ == "__main__":
    gc.set_threshold(50_000)  # every event is hundreds of new objects, and hardly any is in a cycle
    asyncio.run(serve(*map(Path, sys.argv[1:])))
