import tempfile
from pathlib import Path

import psutil
import pytest

from conformance.kube.client import Api

pytestmark = pytest.mark.cluster


def processes_in(folder):
    return [each for each in psutil.process_iter(["cmdline"]) if folder in " ".join(each.info["cmdline"] or [])]


def test_a_kept_local_cluster_serves_the_next_run_until_cleanup(conformance):
    cases = conformance.case("quick", "steps: [{eventually: {pod: leader, phase: Running}}]")
    with tempfile.TemporaryDirectory() as folder:
        env = {"TMPDIR": folder}
        try:
            first = conformance.run("--cases", cases, "--keep", env=env)
            assert (first.code, "Starting the local cluster" in first.text) == (0, True), first.text
            [kubeconfig] = Path(folder).glob("*/kubeconfig")
            assert str(kubeconfig) in first.text
            second = conformance.run("--cases", cases, "--keep", "--operator=reference", "--dialect=tfjob", env=env)
            assert (second.code, "Using the kept local cluster" in second.text) == (0, True), second.text
            namespaces = Api(kubeconfig).get("/api/v1/namespaces", fieldSelector="status.phase=Active")["items"]
            assert [each["metadata"]["name"] for each in namespaces if "conformance" in each["metadata"]["name"]] == []
            assert processes_in(folder)
        finally:
            cleaned = conformance("cleanup", env=env)
        assert "Removed the kept local cluster" in cleaned.text
        assert (processes_in(folder), list(Path(folder).glob("*conformance*"))) == ([], [])
