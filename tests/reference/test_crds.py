import secrets
import subprocess
import sys

import pytest

from conformance import bundled
from conformance.cluster.start import open_cluster
from conformance.options import ClusterOptions

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
FOREIGN = {
    "metadata": {"name": "mpijobs.kubeflow.org"},
    "spec": {
        "group": "kubeflow.org",
        "scope": "Namespaced",
        "names": {"kind": "MPIJob", "plural": "mpijobs"},
        "versions": [
            {"name": "v2beta1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        ],
    },
}


@pytest.mark.cluster
def test_another_operators_crd_stops_it_before_it_writes_anything(tmp_path):
    with open_cluster(ClusterOptions(), secrets.token_hex(4), tmp_path, print) as cluster:
        api = cluster.connect()
        before = api.call("POST", CRDS, FOREIGN)
        command = [sys.executable, bundled.FIXTURES / "reference_operator", "--kubeconfig", cluster.kubeconfig]
        process = subprocess.run(command, capture_output=True, text=True, timeout=60)
        after = api.get(CRDS)["items"]
    assert process.returncode == 1
    assert "mpijobs.kubeflow.org belongs to another operator" in process.stderr
    assert "Traceback" not in process.stderr
    assert [each["spec"] for each in after] == [before["spec"]]
