import json

import pytest

from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import until
from conformance.operator.proxy import FaultProxy

pytestmark = pytest.mark.cluster


def test_events_that_were_answered_at_once_reach_the_cluster_in_order(api, new_namespace, tmp_path):
    path = resource_path("v1", "events", namespace := new_namespace())
    event = {"metadata": {"name": "e"}, "involvedObject": {"kind": "Pod", "name": "p", "namespace": namespace}}
    with FaultProxy(api) as proxy:
        (tmp_path / "kubeconfig").write_text(json.dumps(proxy.kubeconfig("client")))
        client = Api(tmp_path / "kubeconfig")
        assert client.call("POST", path, event) == event
        for count in range(2, 10):
            assert client.call("PATCH", f"{path}/e", {"count": count}, content_type=MERGE_PATCH)["kind"] == "Event"
        assert until(lambda: (api.find(f"{path}/e") or {}).get("count") == 9, 30)
