from unittest.mock import Mock

import pytest

from conformance.errors import InfrastructureError
from conformance.kube.rest import ApiError
from conformance.operator import pods
from conformance.spec.timing import USUAL

REFUSED = 'Internal error occurred: failed calling webhook "w": dial tcp: connection refused'
UNFIT = 'Internal error occurred: add operation does not apply: doc is missing path: "/spec/queue"'


def test_a_webhook_whose_patch_does_not_fit_the_probe_has_answered():
    api = Mock(timing=USUAL)
    api.find.return_value = {"resources": [{"name": "widgets", "kind": "Widget", "namespaced": True}]}
    api.raw.side_effect = [ApiError("POST", 500, REFUSED), ApiError("POST", 500, UNFIT)]
    pods._await_webhook(api, "home", "example.org/v1", "widgets")
    assert api.raw.call_count == 2


def test_a_deployment_whose_pod_is_refused_says_so_at_once():
    api, words = Mock(timing=USUAL), "pods is forbidden: unable to validate against any security context constraint"
    conditions = [{"type": "ReplicaFailure", "message": words}]
    api.get.return_value = {"metadata": {"name": "op"}, "status": {"conditions": conditions}}
    with pytest.raises(InfrastructureError, match=f"op gets no pod: {words}"):
        pods.await_rollout(api, "path")
