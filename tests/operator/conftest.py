import secrets

import pytest

from conformance.cluster.namespaces import create_namespace
from conformance.cluster.start import open_cluster
from conformance.options import ClusterOptions


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with open_cluster(ClusterOptions(), secrets.token_hex(4), tmp_path_factory.mktemp("logs"), print) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def api(plane):
    return plane.connect()


@pytest.fixture
def new_namespace(plane, api):
    def create(run_id=plane.run_id):
        name = f"case-{secrets.token_hex(4)}"
        create_namespace(api, run_id, name)
        return name

    return create


@pytest.fixture
def widget_crd():
    """Of a group of its own, so that tests can share a cluster."""
    group = f"g{secrets.token_hex(4)}.example.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
