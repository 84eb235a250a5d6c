import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import bake_operator
import pytest

from conformance.spec.dialect import load_dialect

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
    bake_files(conformance.folder)
    steps = "steps: [{eventually: {job: Running}}, {never: {job: Failed}, for: 2s}]"
    conformance.case("innocent", steps)
    cases = conformance.case("guilty", steps, "{name: poison, roles: {leader: {}}}")
    done = conformance.run("--operator", "bake.yaml", "--cases", cases)
    assert (done.code, done.verdicts) == (1, {"guilty": "fail", "innocent": "pass"}), done.text
    assert "the oven exploded" in done.results["guilty"]["message"]
    assert done.report["problems"] == []


def bake_files(folder, dialect=DIALECT):
    process = {"name": "bake", "command": ["${python}", bake_operator.__file__], "args": ["${kubeconfig}"]}
    processes = [process | {"objects": [bake_operator.CRD]}]
    (folder / "bakejob.yaml").write_text(dialect)
    (folder / "bake.yaml").write_text(
        json.dumps({"name": "bake", "dialects": ["./bakejob.yaml"], "processes": processes})
    )


def test_a_wrong_dialect_is_named_with_its_line_and_no_case_runs(conformance):
    bake_files(conformance.folder, DIALECT.replace("is: Done", "is: Baking").replace("is: Burnt", "is: Done"))
    done = conformance.run("--operator", "bake.yaml", "--case", "success")
    assert done.code == 2 and not done.results, done.text
    assert "bakejob.yaml:12: Succeeded holds of a job that is still running" in done.text


def test_init_learns_words_that_it_could_not_guess(conformance):
    bake_files(conformance.folder)
    spec = {"ovens": 3, "recipe": {"spec": {"containers": [{"name": "main", "image": "busybox"}]}}}
    sample = {"apiVersion": "kitchen.example/v1", "kind": "BakeJob", "metadata": {"name": "bread"}, "spec": spec}
    (conformance.folder / "sample.yaml").write_text(json.dumps(sample))
    (conformance.folder / "crd.yaml").write_text(json.dumps(bake_operator.CRD))
    done = conformance(
        "init", "--crd", "crd.yaml", "--sample", "sample.yaml", "--out", "new", "--operator", "bake.yaml"
    )
    assert done.code == 0, done.text
    learnt, written = (load_dialect(str(conformance.folder / each)) for each in ("new/dialect.yaml", "bakejob.yaml"))
    assert (learnt.roles, learnt.states, learnt.index) == (written.roles, written.states, written.index)
    assert "worker-failure-fails-job" in learnt.features and "service-per-replica" not in learnt.features
