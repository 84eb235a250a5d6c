"""Which pod a step acts on."""

from types import SimpleNamespace

import pytest
from scripts import UP, Script

from conformance.judge.entries import parse
from conformance.judge.observed import Observed
from conformance.spec.timing import USUAL
from conformance.trial.targets import find_pods


@pytest.mark.parametrize(("phases", "chosen"), [(["Failed", "Running"], "pod1"), (["Failed"], "pod0")])
def test_a_replica_means_its_live_pod_while_an_ended_one_is_still_there(phases, chosen):
    script = Script(UP, "eventually: {job: Failed}", job={"roles": {"leader": {}, "worker": {}}})
    for number, phase in enumerate(phases):
        script.pod(phase, uid=f"pod{number}", role="worker", index=0)
    observed = Observed(script.plan, 0)
    for entry in script.entries:
        observed.apply(parse(entry))
    trial = SimpleNamespace(observed=observed, timing=USUAL, require=lambda is_ready, *_: is_ready())
    assert [pod.name for pod in find_pods(trial, "main", "worker-0", lambda pod: pod.present)] == [chosen]
