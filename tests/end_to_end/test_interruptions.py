import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from conformance.kube.waiting import until

pytestmark = pytest.mark.cluster

QUICK = "steps: [{eventually: {pod: leader}}]"
LONG = "steps: [{given: {pod: leader, phase: Running}}, {never: {job: Finished}, for: 10m}]"


@pytest.fixture
def scratch():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are too long for a socket
        yield Path(folder)


def start(conformance, *more, env=None):
    conformance.case("quick", QUICK)
    conformance.start("run", "--cases", conformance.case("long", LONG), "--out", conformance.out, *more, env=env)
    conformance.await_timeline('"type":"end"', "quick")
    conformance.await_timeline('"phase":"Running","', "long")
    return conformance.children()


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=15)
    return [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_partial_report_and_no_process(conformance, number):
    children = start(conformance, "--", "-n2")
    os.killpg(conformance.process.pid, number)  # as a terminal, `timeout` or a CI runner sends it
    done = conformance.finish(60)
    assert (done.code, done.report["complete"]) == (3, False), done.text
    assert done.verdicts == {"quick": "pass", "long": "error"}
    assert number.name in done.results["long"]["message"]
    assert survivors(children) == []


def test_after_sigkill_nothing_runs_and_finished_results_survive(conformance, another, scratch):
    temporary = {"TMPDIR": str(scratch)}
    children = start(conformance, "--", "-n2", env=temporary)
    assert "another run is writing" in another("run", "--out", conformance.out).text
    conformance.process.kill()
    conformance.finish(60)
    assert survivors(children) == []
    judged = conformance("judge", conformance.out, "--json")
    assert judged.code == 3
    verdicts = {each["case"]: each["verdict"] for each in json.loads(judged.text)["results"]}
    assert verdicts.items() >= {"quick": "pass", "long": "error"}.items()
    assert any(scratch.iterdir())
    assert conformance("cleanup", env=temporary).code == 0
    assert list(scratch.glob("*conformance*")) == []


def test_a_dead_xdist_worker_loses_no_trial(conformance):
    cases = conformance.case("long", LONG.replace("10m", "8s"))
    conformance.start("run", "--cases", cases, "--out", conformance.out, "--", "-n2")
    conformance.await_timeline('"phase":"Running","', "long")
    workers = [
        each for each in conformance.children() if "exec(eval(sys.stdin.readline()))" in " ".join(each.cmdline())
    ]
    for worker in workers:
        worker.kill()
    done = conformance.finish(90)
    assert (len(workers), done.code, done.verdicts) == (2, 0, {"long": "pass"}), done.text


def test_a_dead_control_plane_is_named(conformance):
    next(child for child in start(conformance) if child.name() == "kube-scheduler").kill()
    done = conformance.finish(60)
    assert (done.code, done.verdicts) == (3, {"quick": "pass", "long": "error"}), done.text
    assert "kube-scheduler ended" in done.results["long"]["message"]


def test_a_frozen_operator_cannot_pass_a_never_or_fail_an_eventually(conformance):
    pause = "{given: {pod: leader, phase: Running}}, {wait: 3s}"
    conformance.case("acquitted", f"steps: [{pause}, {{never: {{job: Failed}}, for: 1s}}]")
    ends = "{exit: {pod: leader, code: 0}}, {eventually: {job: Succeeded}, within: 2s}"
    conformance.start(
        "run", "--cases", conformance.case("blamed", f"steps: [{pause}, {ends}]"), "--out", conformance.out
    )
    for case in ("acquitted", "blamed"):
        conformance.await_timeline('"text":"wait 3s"}', case)
    controllers = next(child for child in conformance.children() if child.name().startswith("kube-controller"))
    controllers.suspend()
    done = conformance.finish(120)
    assert (done.code, set(done.verdicts.values())) == (3, {"error"}), done.text
    assert "has not answered" in done.results["blamed"]["message"]


def test_a_pytest_loop_that_hangs_is_broken_off_and_loses_no_result(conformance):
    (conformance.folder / "hang.py").write_text("import time\ndef pytest_runtest_logfinish():\n while 1: time.sleep(1)")
    done = conformance.run("--cases", conformance.case("quick", QUICK), "--", "-phang")
    assert (done.code, done.verdicts) == (0, {"quick": "pass"}), done.text


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "out"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_is_named_and_finished_results_survive(conformance, small_disk):
    conformance.case("quick", QUICK)
    ends = "steps: [{wait: 6s}, {exit: {pod: leader, code: 0}}, {eventually: {job: Succeeded}}]"
    conformance.start("run", "--cases", conformance.case("late", ends), "--out", small_disk, "--verbose")
    assert until(lambda: any(small_disk.glob("evidence/quick/*/job.yaml")), 120)
    conformance.await_timeline("wait 6s", "late")
    with pytest.raises(OSError, match="No space left"):
        (small_disk / "filler").write_bytes(bytes(5_000_000))
    done = conformance.finish(90)
    assert (done.code, "No space left on device" in done.text, "Report:" in done.text) == (3, True, False), done.text
    assert re.search(r"pass +quick\n", done.text) and re.search(r"ERROR +late\n", done.text), done.text
    judged = conformance("judge", small_disk, "--json")
    verdicts = {each["case"]: each["verdict"] for each in json.loads(judged.text)["results"]}
    assert (judged.code, verdicts["quick"], verdicts["late"]) == (3, "pass", "error")
