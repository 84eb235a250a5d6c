import os
import subprocess

import pytest

pytestmark = pytest.mark.kind


def test_the_founding_cases_on_a_real_kubelet(conformance):
    images = {"--node-image": "CONFORMANCE_NODE_IMAGE", "--workload-image": "CONFORMANCE_WORKLOAD_IMAGE"}
    flags = [f"{flag}={os.environ[name]}" for flag, name in images.items() if name in os.environ]
    containers = ["docker", "ps", "--all", "--quiet"]
    before = subprocess.check_output(containers)
    cases = ["--case=ttl/deleted-after-success", "--case=logs", "--case=discovery/primary-pod-logs"]
    done = conformance.start("run", "--cluster=kind", *flags, *cases, "--out", conformance.out).finish(600)
    assert done.verdicts == {
        "ttl/deleted-after-success": "pass",
        "discovery/primary-pod-logs": "pass",
        "logs/kept-after-backoff-limit": "fail",
        "logs/kept-after-deadline": "fail",
    }, done.text
    assert (done.code, done.report["environment"]["node"]) == (1, "real")
    assert subprocess.check_output(containers) == before
