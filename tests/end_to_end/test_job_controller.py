import json
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.cluster
ROOT = Path(__file__).parents[2]

MANIFEST = """\
apiVersion: v1
kind: Secret
metadata: {name: token}
stringData: {key: hunter2-hunter2}
---
apiVersion: batch/v1
kind: Job
metadata: {name: mine, namespace: prod}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: mine, image: mine, command: [train]}]
"""


def test_the_default_run_matches_its_baseline_and_is_judged_the_same_offline(conformance):
    done = conformance.run()
    assert done.code == 0, done.text
    assert done.verdicts["ttl/deleted-after-success"] == done.verdicts["discovery/primary-pod-logs"] == "pass"
    assert done.verdicts["logs/kept-after-backoff-limit"] == done.verdicts["logs/kept-after-deadline"] == "fail"
    assert done.report["environment"].items() >= {"cluster": "local", "node": "scripted"}.items()
    assert len(list(ElementTree.parse(done.out / "junit.xml").iter("testcase"))) >= len(done.results)
    assert list((done.out / "allure-results").glob("*-result.json"))
    [log] = (done.out / "evidence/discovery/primary-pod-logs/job_variant1/logs").iterdir()
    assert "accuracy=0.97" in log.read_text()

    live = [(each["case"], each["verdict"], each["message"]) for each in done.report["results"]]
    offline = conformance("judge", done.out, "--json")
    assert offline.code == 1  # with no baseline
    assert [(each["case"], each["verdict"], each["message"]) for each in json.loads(offline.text)["results"]] == live


def test_a_users_own_cases(conformance):
    ends = "steps:\n  - exit: {pod: leader, code: 0}\n  - eventually: {job: Succeeded}\n"
    cases = conformance.case("wrong", ends.replace("code: 0", "code: 1"))
    conformance.case("steered", "manifest: job.yml\n" + ends, job=None)
    conformance.case("as-written", "manifest: job.yml\nsteps: [{eventually: {job: Succeeded}}]", job=None)
    conformance.case("pruned", ends, job="{roles: {leader: {}}, fields: {job: {spec.noSuchField: 1}}}")
    conformance.case("unmet", "steps:\n  - {given: {job: Failed}, within: 1s}\n  - eventually: {job: Failed}")
    (cases / "job.yml").write_text(MANIFEST)

    done = conformance.run("--cases", "cases", "--repeat", 2)
    assert done.code == 1
    assert done.verdicts == {
        "wrong": "fail",
        "steered": "pass",
        "as-written": "unsupported",
        "pruned": "unsupported",
        "unmet": "error",
    }
    assert "spec.noSuchField" in done.results["pruned"]["message"]
    assert len(done.results["steered"]["trials"]) == 2
    for words in ("the job is Succeeded", "leader is Failed (exit 1)", "cases/wrong.yaml:7"):
        assert words in done.text
    assert not [path for path in done.out.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]

    rerun = shlex.split(done.results["wrong"]["rerun"])[1:]
    assert conformance(*rerun, "--out", done.out).verdicts == {"wrong": "fail"}


def test_trials_that_start_before_pytest_give_the_same_report(conformance, another):
    chosen = ("--case", "success/single-replica*", "--case", "logs/kept-after-backoff-limit")
    early, collected_first = conformance.run(*chosen), another.run(*chosen, "--", "--strict-markers")
    assert early.code == collected_first.code == 1, early.text + collected_first.text
    assert early.verdicts == collected_first.verdicts
    assert early.verdicts["logs/kept-after-backoff-limit"] == "fail"
    assert early.report["selection"] == collected_first.report["selection"]
    assert "ttl/deleted-after-success" in early.report["selection"]["catalogue"]


def test_plain_pytest_runs_cases_under_xdist(conformance):
    junit, allure = conformance.folder / "pytest.xml", conformance.folder / "allure"
    options = ["-n2", "-k", "single-replica or leader-decides", f"--junitxml={junit}", f"--alluredir={allure}"]
    command = [sys.executable, "-m", "pytest", "cases/success", "-pno:cacheprovider", *options]
    done = subprocess.run(
        [*command, f"--conformance=--out {conformance.out}"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert conformance.verdicts == {"success/single-replica": "pass", "success/leader-decides": "unsupported"}
    assert len(list(ElementTree.parse(junit).iter("testcase"))) == len(list(allure.glob("*-result.json"))) == 2


def test_a_pytest_filter_that_leaves_nothing_exits_2(conformance):
    done = conformance.run("--case", "ttl", "--", "-k", "nothing_is_called_this")
    assert (done.code, "nothing was selected" in done.text) == (2, True), done.text


STARTS, NEVER_STARTS = "steps: [{eventually: {pod: leader}}]", "steps: [{never: {pod: leader}, for: 5s}]"


def test_plain_pytest_keeps_its_own_failures_and_skips_no_folder(conformance):
    cases = conformance.case("it", STARTS)
    (cases / "build").mkdir()
    (cases / "build" / "it.yaml").write_text((cases / "it.yaml").read_text())
    (cases / "test_own.py").write_text("def test_own(): assert False")
    flags = f"--conformance=--cases cases --out {conformance.out}"
    command = [sys.executable, "-m", "pytest", "cases", "--dist=loadfile", flags]
    done = subprocess.run(command, cwd=conformance.folder, capture_output=True, text=True)
    assert (done.returncode, conformance.verdicts) == (1, {"it": "pass", "build/it": "pass"}), done.stdout


def test_a_known_failure_does_not_count_towards_maxfail(conformance):
    conformance.case("known", NEVER_STARTS)
    conformance.case("slow", "steps: [{never: {job: Failed}, for: 4s}]")
    (conformance.folder / "known.yaml").write_text("format: 1\nknown: [{case: known, dialect: job}]")
    done = conformance.run("--cases", f"../{conformance.folder.name}/cases", "--baseline", "known.yaml", "--", "-x")
    assert (done.code, done.verdicts) == (0, {"known": "fail", "slow": "pass"}), done.text


def test_allure_selects_by_severity_and_tells_a_failure_from_a_broken_test(conformance):
    cases = conformance.case("core", NEVER_STARTS)
    (cases / "minor.yaml").write_text((cases / "core.yaml").read_text().replace("level: core", "level: advisory"))
    done = conformance.run("--cases", cases, "--", "--alluredir=allure", "--allure-severities=critical")
    assert done.verdicts == {"core": "fail"}, done.text
    [result] = (conformance.folder / "allure").glob("*-result.json")
    assert json.loads(result.read_text())["status"] == "failed"


def test_a_folder_that_pytest_cannot_name_is_refused_before_a_cluster_starts(conformance):
    done = conformance.run("--cases", conformance.case("it", STARTS).rename(conformance.folder / "cases [old]"))
    assert (done.code, "rename the folder" in done.text, "Starting" in done.text) == (2, True, False), done.text
