"""Telling a dead operator from a dead control plane."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.cluster.readiness import Readiness
from conformance.errors import ConformanceError
from conformance.kube.rest import ApiError
from conformance.kube.waiting import until
from conformance.spec.timing import USUAL
from conformance.suite.control import OperatorControl

QUICK = replace(USUAL, frozen_control_plane=0.05, probe=0.01)
ETCD_IS_DOWN = ApiError("GET /readyz", 500, "[+]ping ok\n[-]etcd failed: reason withheld")


def refusing(refusal):
    def answer(*_, **__):
        raise refusal

    return SimpleNamespace(open=answer)


@pytest.mark.parametrize("log", [None, "leader election lost"])
@pytest.mark.parametrize(
    ("refusal", "words"), [(ETCD_IS_DOWN, "etcd has not"), (ApiError("", 0, ""), "API server has")]
)
def test_a_frozen_control_plane_is_named_and_the_operator_is_not(refusal, words, log):
    cluster = SimpleNamespace(kubeconfig="none", private=None, kept=False, connect=lambda: refusing(refusal))
    operator = SimpleNamespace(watched=False, death=lambda: log)
    with closing(OperatorControl(operator, cluster, {}, QUICK)) as control, pytest.raises(ConformanceError) as raised:
        until(control.death, 30)
    assert words in str(raised.value) and "operator" not in str(raised.value)


@pytest.mark.parametrize("refusal", [ApiError("", 403, "forbidden"), ApiError("", 500, "[-]shutdown failed")])
def test_a_refused_probe_is_no_trouble(refusal):
    with closing(Readiness(refusing(refusal), QUICK)) as readiness:
        assert readiness.await_answer() is None
