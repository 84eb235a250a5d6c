import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import bake_operator
import pytest

pytestmark = pytest.mark.cluster
PAGE = (Path(__file__).parents[2] / "docs/dialects.md").read_text()
DIALECT, COMMANDS = (re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1] for language in ("yaml", "sh"))


def test_following_the_page_that_adds_an_operator(conformance, cluster):
    cluster.connect().apply(bake_operator.CRD)
    (conformance.folder / "bakejob.yaml").write_text(DIALECT)
    with subprocess.Popen([sys.executable, bake_operator.__file__, cluster.kubeconfig]) as operator:
        try:
            for command in COMMANDS.replace("--context dev", f"--context {cluster.context}").splitlines():
                done = conformance(*shlex.split(command)[1:], env={"KUBECONFIG": cluster.kubeconfig})
                assert done.code == 0, done.text
        finally:
            operator.kill()
    done.out = done.folder / "reports/latest"
    assert done.verdicts["success/waits-for-every-worker"] == done.verdicts["success/single-replica"] == "pass"
    assert done.results["success/leader-decides"]["message"] == "bakejob has no feature 'leader-decides'"


def test_a_crash_fails_the_case_that_caused_it_and_no_other(conformance):
    process = {"name": "bake", "command": ["${python}", bake_operator.__file__], "args": ["${kubeconfig}"]}
    operator = {
        "name": "bake",
        "dialects": ["./bakejob.yaml"],
        "processes": [process | {"objects": [bake_operator.CRD]}],
    }
    (conformance.folder / "bakejob.yaml").write_text(DIALECT)
    (conformance.folder / "bake.yaml").write_text(json.dumps(operator))
    steps = "steps: [{eventually: {job: Running}}, {never: {job: Failed}, for: 2s}]"
    conformance.case("innocent", steps)
    cases = conformance.case("guilty", steps, "{name: poison, roles: {leader: {}}}")
    done = conformance.run("--operator", "bake.yaml", "--cases", cases)
    assert (done.code, done.verdicts) == (1, {"guilty": "fail", "innocent": "pass"}), done.text
    assert "the oven exploded" in done.results["guilty"]["message"]
    assert done.report["problems"] == []
