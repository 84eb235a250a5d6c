"""The part of a kubelet's own API that the API server calls for `pods/log` and `pods/exec`."""

import json
import time

from aiohttp import web

from conformance.cluster import commands
from conformance.cluster.node.container import Container
from conformance.cluster.node.kubelet import Kubelet, Playing
from conformance.spec import workload

_STDOUT, _STATUS = b"\x01", b"\x03"  # channels of the exec protocol


def application(kubelet: Kubelet) -> web.Application:
    def find(request: web.Request) -> tuple[Playing, Container]:
        namespace, pod, name = (request.match_info[key] for key in ("namespace", "pod", "container"))
        playing = kubelet.pods.get((namespace, pod))
        if playing is None or name not in playing.pod.containers:
            raise web.HTTPNotFound(text=f'pod "{pod}" does not exist')
        return playing, playing.pod.containers[name]

    async def logs(request: web.Request) -> web.Response:
        playing, container = find(request)
        subject = f'container "{container.name}" in pod "{request.match_info["pod"]}"'
        if playing.pod.evicted:  # a kubelet removes its containers at once, to win the space back
            raise web.HTTPBadRequest(text=f"{subject} is terminated")
        previous = request.query.get("previous") == "true"
        if (text := container.log(previous)) is None:
            message = f"previous terminated {subject} not found" if previous else f"{subject} is waiting to start"
            raise web.HTTPBadRequest(text=message)
        return web.Response(body=text[: int(request.query.get("limitBytes", len(text)))], content_type="text/plain")

    async def execute(request: web.Request) -> web.WebSocketResponse:
        playing, container = find(request)
        if not container.running:
            raise web.HTTPInternalServerError(text=f'container not found ("{container.name}")')
        command = request.query.getall("command", [])
        socket = web.WebSocketResponse(protocols=["v4.channel.k8s.io"])
        await socket.prepare(request)
        status = {"status": "Success"}
        if container.steerable and command[:-1] == [*commands.EXIT, container.name] and command[-1].isdecimal():
            container.exit_at(time.time(), int(command[-1]))
        elif container.steerable and command == [*commands.EXIT, container.name, workload.OOM]:
            container.run_out_of_memory(time.time())
        elif container.steerable and command == commands.OVERFILL:
            playing.pod.overfill(time.time())
        else:
            status = {"status": "Failure", "message": "the scripted node runs only the workload's own commands"}
        playing.wake.set()
        if status["status"] == "Success":
            await socket.send_bytes(_STDOUT + f"{commands.DELIVERED}\n".encode())
        await socket.send_bytes(_STATUS + json.dumps(status).encode())
        await socket.close()
        return socket

    app = web.Application()
    app.router.add_get("/containerLogs/{namespace}/{pod}/{container}", logs)
    app.router.add_route("*", "/exec/{namespace}/{pod}/{container}", execute)
    return app
