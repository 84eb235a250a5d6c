import os
import subprocess

import pytest

pytestmark = pytest.mark.kind


def test_the_founding_cases_on_a_real_kubelet_and_their_reproductions(conformance, another):
    images = {"--node-image": "CONFORMANCE_NODE_IMAGE", "--workload-image": "CONFORMANCE_WORKLOAD_IMAGE"}
    flags = [f"{flag}={os.environ[name]}" for flag, name in images.items() if name in os.environ]
    containers = ["docker", "ps", "--all", "--quiet"]
    before = subprocess.check_output(containers)
    cases = ["--case=ttl/deleted-after-success", "--case=logs", "--case=discovery/primary-pod-logs"]
    conformance.start("run", "--cluster=kind", *flags, *cases, "--pause-on-failure", "--out", conformance.out)
    kubeconfig = conformance.await_pause()
    scripts = {}
    for case, code in {"ttl/deleted-after-success": 0, "logs/kept-after-deadline": 1}.items():
        folder = another.folder / case
        assert another("repro", conformance.out, case, "--out", folder).code == 0
        scripts[subprocess.Popen(["sh", folder / "repro.sh"], env=os.environ | {"KUBECONFIG": kubeconfig})] = code
    codes = [script.wait(120) for script in scripts]
    conformance.process.terminate()
    done = conformance.finish(600)
    assert codes == list(scripts.values())
    assert done.verdicts == {
        "ttl/deleted-after-success": "pass",
        "discovery/primary-pod-logs": "pass",
        "logs/kept-after-backoff-limit": "fail",
        "logs/kept-after-deadline": "fail",
    }, done.text
    assert (done.code, done.report["environment"]["node"]) == (1, "real")
    assert subprocess.check_output(containers) == before
