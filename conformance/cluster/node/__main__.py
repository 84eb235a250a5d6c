"""The node's process. Its argument is the folder with the local cluster's credentials."""

import asyncio
import json
import ssl
import sys
from pathlib import Path

import aiohttp
from aiohttp import web

from conformance.cluster.credentials import Identity
from conformance.cluster.node.client import Client
from conformance.cluster.node.endpoint import application
from conformance.cluster.node.kubelet import Kubelet
from conformance.cluster.node.nodes import Nodes
from conformance.cluster.process import LOOPBACK

_LONGEST_OBJECT = 4 * 1024 * 1024  # a watch event is one line, which must fit the buffer


async def serve(private: Path) -> None:
    config = json.loads((private / "kubeconfig").read_text())
    trust = ssl.create_default_context(cafile=Identity.at(private, "api").authority)
    session = aiohttp.ClientSession(
        config["clusters"][0]["cluster"]["server"],
        headers={"Authorization": f"Bearer {config['users'][0]['user']['token']}"},
        connector=aiohttp.TCPConnector(ssl=trust, limit=64),
        timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=30),
        read_bufsize=_LONGEST_OBJECT,
    )
    identity = Identity.at(private, "node")
    only_api_server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=identity.authority)
    only_api_server.verify_mode = ssl.CERT_REQUIRED
    only_api_server.load_cert_chain(identity.certificate, identity.key)
    # A fault in a pod's task ends the process, which the run reports; a frozen pod would be blamed on the operator.
    async with session, asyncio.TaskGroup() as tasks:
        nodes = Nodes(client := Client(session), tasks)
        kubelet = Kubelet(client, nodes, tasks)
        runner = web.AppRunner(application(kubelet))
        await runner.setup()
        await web.TCPSite(runner, LOOPBACK, 0, ssl_context=only_api_server).start()
        nodes.port = runner.addresses[0][1]
        await nodes.add()
        tasks.create_task(nodes.follow())
        await kubelet.follow()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
