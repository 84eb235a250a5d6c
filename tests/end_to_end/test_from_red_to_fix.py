"""`--failed`, `--pause-on-failure`, `--keep`, `--debugger`, `repro` and `upgrade`, as their users run them."""

import os
import shlex
import signal
import subprocess
import time

import pytest

from conformance import api
from conformance.cluster.tools import tool

pytestmark = pytest.mark.cluster

GREEN = "steps: [{eventually: {pod: leader, phase: Running}}]"
RED = "steps: [{given: {pod: leader, phase: Running}}, {never: {pod: leader, phase: Running}, for: 1s}]"
REFERENCE = ("--operator=reference", "--dialect=tfjob")


def with_kubectl(command, kubeconfig):
    env = os.environ | {"KUBECONFIG": kubeconfig, "PATH": f"{tool('kubectl').parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, env=env | {"GRACE": "3"}, capture_output=True, text=True, timeout=120)


def test_a_pause_keeps_the_failed_job_and_failed_runs_only_that_again(conformance):
    conformance.case("green", GREEN)
    cases, full = conformance.case("red", RED), conformance.folder / "reports/latest"
    conformance.start("run", "--cases", cases, "--pause-on-failure")
    kubeconfig = conformance.await_pause()
    assert (full / "index.html").exists()
    assert "Running" in with_kubectl(conformance.hints[0], kubeconfig).stdout
    conformance.process.send_signal(signal.SIGINT)
    assert conformance.finish(60).code == 1
    report = (full / "results.json").read_text()

    assert conformance("run", "--cases", cases, "--failed", "reports/latest").code == 1
    conformance.out = conformance.folder / "reports/latest-failed"
    assert (conformance.verdicts, (full / "results.json").read_text()) == ({"red": "fail"}, report)
    assert "overwrite the full report" in conformance("run", "--cases", cases, "--failed", full, "--out", full).text
    assert "is a run of kubernetes-job" in conformance("run", *REFERENCE, "--failed", full).text


def test_keep_leaves_only_failed_jobs_and_their_reproductions_need_only_kubectl(conformance, cluster):
    existing = ("--context", cluster.context, "--kubeconfig", cluster.kubeconfig)
    ends = '{policy: {backoffLimit: 0}, roles: {worker: {script: 1, print: "it\'s $(over)"}}}'
    steps = '[{eventually: {job: Failed, pod: worker-0, created: 1, log: "it\'s $(over)"}}, '
    steps += "{never: {was: Succeeded}, for: 1s}]"
    conformance.case("holds", f"steps: {steps}", ends)
    refused = "{patch: {policy: {backoffLimit: -1}}}, {suspend: main}"
    conformance.case("suspends", f"steps: [{refused}, {{eventually: {{job: Suspended, patch: rejected}}}}]")
    conformance.case("accepted", "steps: [{submit: main, expect: rejected}]")
    conformance.case("cel", "steps: [{always: {cel: 'size(pods) > 9'}, for: 1s}]")
    conformance.run("--cases", conformance.case("red", RED), *existing, "--dialect=job", "--keep")
    assert conformance.verdicts == {
        "holds": "pass",
        "suspends": "pass",
        "accepted": "fail",
        "cel": "fail",
        "red": "fail",
    }
    kept = with_kubectl("kubectl get namespaces --output name --selector training-conformance/kept", cluster.kubeconfig)
    assert len(kept.stdout.split()) == 3
    removed = conformance("cleanup", *existing).text
    assert all(name.removeprefix("namespace/") in removed for name in kept.stdout.split()), removed

    for case, code in {"red": 1, "accepted": 1, "holds": 0, "suspends": 0, "cel": 2}.items():
        written = conformance("repro", conformance.out, case, "--out", case)
        assert (written.code, "needs the harness, for CEL" in written.text) == ((3, True) if code == 2 else (0, False))
        played = with_kubectl(f"sh {conformance.folder / case / 'repro.sh'}", cluster.kubeconfig)
        assert played.returncode == code, (case, played.stdout, played.stderr)
    assert "(this fails)" in (conformance.folder / "red/report.md").read_text()
    assert "is already there" in conformance("repro", conformance.out, "red", "--out", "holds").text


def test_a_breakpoint_does_not_fail_a_window(conformance):
    ends = "{exit: {pod: leader, code: 0}}, {eventually: {job: Succeeded}, within: 1s}"
    cases = conformance.case("waits", f"steps: [{{given: {{pod: leader, phase: Running}}}}, {{wait: 2s}}, {ends}]")
    conformance.start("run", "--cases", cases, *REFERENCE, "--debugger", "--out", conformance.out)
    conformance.read_until("in your debugger")
    with subprocess.Popen(shlex.split(conformance.process.stdout.readline()), stderr=subprocess.DEVNULL) as operator:
        try:
            conformance.await_timeline('"text":"wait 2s"')
            operator.send_signal(signal.SIGSTOP)
            time.sleep(52)  # past the 45s for which a window waits for an operator that is not being debugged
            operator.send_signal(signal.SIGCONT)
            assert (conformance.finish(90).code, conformance.verdicts) == (0, {"waits": "pass"}), conformance.text
        finally:
            operator.kill()


def build(folder, name, line):
    (folder / name).write_text(f"#!/bin/sh\n{line}\n")
    (folder / name).chmod(0o755)
    return folder / name


def test_an_upgrade_to_a_build_that_does_not_start_is_a_no_go(conformance):
    new = build(conformance.folder, "new", "echo no such flag; exit 2")
    cases = conformance.case("green", GREEN)
    done = conformance("upgrade", *REFERENCE, "--cases", cases, "--upgrade-to", new, "--upgrade-version=v2", "--out=up")
    assert (done.code, "No-go: the new version did not start" in done.text) == (1, True), done.text
    page = (conformance.folder / "up/index.html").read_text()
    assert "<dd>reference v2</dd>" in page and "no such flag" in page
    rerun = api.load(conformance.folder / "up/before").result("green").rerun
    assert "--operator reference --upgrade-to self" in rerun and str(new) not in rerun
