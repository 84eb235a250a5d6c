import json
import os
import signal

import psutil
import pytest

pytestmark = pytest.mark.cluster

QUICK = "steps: [{eventually: {pod: leader}}]"
LONG = "steps: [{given: {pod: leader, phase: Running}}, {never: {job: Finished}, for: 10m}]"


def start(conformance, *more):
    conformance.case("quick", QUICK)
    conformance.start("run", "--cases", conformance.case("long", LONG), "--out", conformance.out, *more)
    conformance.await_timeline('"type":"end"', "quick")
    conformance.await_timeline('"phase":"Running","', "long")
    return conformance.children()


def survivors(processes):
    _, alive = psutil.wait_procs(processes, timeout=15)
    return [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_partial_report_and_no_process(conformance, number):
    children = start(conformance, "--", "-n2")
    os.killpg(conformance.process.pid, number)  # as a terminal, `timeout` or a CI runner sends it
    done = conformance.finish(60)
    assert (done.code, done.report["complete"]) == (3, False), done.text
    assert done.verdicts == {"quick": "pass", "long": "error"}
    assert number.name in done.results["long"]["message"]
    assert survivors(children) == []


def test_after_sigkill_nothing_runs_and_finished_results_survive(conformance, another):
    children = start(conformance, "--", "-n2")
    assert "another run is writing" in another("run", "--out", conformance.out).text
    conformance.process.kill()
    conformance.finish(60)
    assert survivors(children) == []
    judged = conformance("judge", conformance.out, "--json")
    assert judged.code == 3
    verdicts = {each["case"]: each["verdict"] for each in json.loads(judged.text)["results"]}
    assert verdicts.items() >= {"quick": "pass", "long": "error"}.items()


def test_a_dead_xdist_worker_is_named_and_the_run_ends(conformance):
    for child in start(conformance, "--", "-n2"):
        if "exec(eval(sys.stdin.readline()))" in " ".join(child.cmdline()):
            child.kill()
    done = conformance.finish(90)
    assert (done.code, done.verdicts) == (3, {"quick": "pass", "long": "error"}), done.text
    assert "xdist worker" in done.results["long"]["message"]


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
    assert "did not react" in done.results["blamed"]["message"]
