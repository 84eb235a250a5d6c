import json
import os
import secrets
import threading
from contextlib import suppress

import pytest
import urllib3

from conformance.cluster.namespaces import create_namespace, delete_namespace
from conformance.cluster.start import open_cluster
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec import workload

IMAGE = os.environ.get("CONFORMANCE_WORKLOAD_IMAGE", workload.DEFAULT_IMAGE)


@pytest.fixture(scope="session")
def kind_options():
    return ClusterOptions("kind", node_image=os.environ.get("CONFORMANCE_NODE_IMAGE"), workload_image=IMAGE)


@pytest.fixture(scope="module")
def plane(request, tmp_path_factory, kind_options):
    """A local cluster, or kind where a test's parameter says so."""
    options = kind_options if getattr(request, "param", "local") == "kind" else ClusterOptions()
    with open_cluster(options, secrets.token_hex(4), tmp_path_factory.mktemp("logs"), print) as cluster:
        yield cluster


class Stage:
    """One pod in a namespace of its own, and every version of it that a watch saw."""

    def __init__(self, cluster):
        self.cluster, self.api = cluster, cluster.connect()
        self.namespace = f"stage-{secrets.token_hex(4)}"
        create_namespace(self.api, cluster.run_id, self.namespace)
        self.pods = resource_path("v1", "pods", self.namespace)
        self.path = f"{self.pods}/pod"
        self.history = []

    def container(self, script, name="main", **options):
        return workload.container(name, IMAGE, script, **options)

    def create(self, *containers, policy="Never", **spec):
        defaults = {"restartPolicy": policy, "securityContext": workload.pod_security(), "volumes": [workload.volume()]}
        manifest = {"metadata": {"name": "pod"}, "spec": defaults | {"containers": containers} | spec}
        self.history = [self.api.call("POST", self.pods, manifest)]
        query = {"watch": "true", "resourceVersion": self.history[0]["metadata"]["resourceVersion"]}
        stream = self.api.open("GET", self.pods, query=query, read_seconds=120)
        threading.Thread(target=self._record, args=(stream, self.history), daemon=True).start()
        return self.history[0]

    @staticmethod
    def _record(stream, history):
        with suppress(urllib3.exceptions.HTTPError):
            for line in stream:
                history.append(json.loads(line)["object"])

    def first(self, wanted):
        """The first status of which `wanted` is true."""

        def search():
            return next((pod["status"] for pod in self.history if _holds(wanted, pod["status"])), None)

        assert until(search, 90, longest_pause=0.1), self.history[-1]["status"]
        return search()

    def phase(self, *phases):
        return self.first(lambda status: status["phase"] in phases)

    def ended(self):
        return self.phase("Succeeded", "Failed")

    def gone(self):
        assert until(lambda: self.api.find(self.path) is None, 60)

    def patch(self, body):
        self.api.call("PATCH", self.path, body, content_type=MERGE_PATCH)

    def log(self, **query):
        return self.api.open("GET", f"{self.path}/log", query=query).data.decode()


def _holds(wanted, status):
    with suppress(KeyError):
        return wanted(status)


@pytest.fixture
def stage(plane):
    stage = Stage(plane)
    yield stage
    delete_namespace(stage.api, stage.namespace)
