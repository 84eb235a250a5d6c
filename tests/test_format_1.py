"""Files that earlier releases wrote. The expected standings and exit codes are what those releases gave.

`release.tar.xz` is from commit 9a9e8b9: its cases, dialects, operator files and baselines, and a run of its catalogue.
`1e62f1b.tar.xz` has a small run with the baseline and snapshot made from it, a shipped baseline, and two compact runs.
"""

import json
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pytest
from scripts import Script

from conformance import api
from conformance.cli.linting import lint_files
from conformance.gate.accept import update_baseline, update_snapshot
from conformance.gate.standing import gate
from conformance.judge.replay import judge_file, replay
from conformance.judge.results import Reason
from conformance.report.explain import choose
from conformance.report.publish import compare
from conformance.repro import write_repro
from conformance.spec import catalogue
from conformance.store.baseline import load_baseline
from conformance.store.runs import read_run, rejudge

STORED = Path(__file__).with_name("format-1")


def unpacked(name, folder):
    with tarfile.open(STORED / name) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpacked("release.tar.xz", tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return unpacked("1e62f1b.tar.xz", tmp_path_factory.mktemp("later"))


def standings(run, baseline):
    judged = gate(run, load_baseline(str(baseline)))
    return judged.exit_code, Counter(str(judged.standing(each)) for each in run.results)


def test_its_files_are_still_valid(released):
    checked, errors = lint_files([released / "cases", released / "fixtures"], [])
    assert (checked > 160, errors) == (True, [])


def test_its_case_ids_are_still_in_the_catalogue(released):
    then, now = (
        {file.id for file in catalogue.load_cases(*catalogue.roots(n))} for n in ([str(released / "cases")], [])
    )
    assert (len(then), then - now) == (134, set())


def test_its_run_is_judged_the_same(released):
    then, now = api.load(released / "run").results, rejudge(released / "run").results
    assert [(each.case, each.verdict, each.step) for each in now] == [(e.case, e.verdict, e.step) for e in then]
    assert {each.verdict for each in then} == {"pass", "fail", "unsupported"}


@pytest.mark.parametrize("reader", [read_run, rejudge], ids=["as it was written", "with identities"])
def test_its_run_stands_against_its_baseline_as_it_did(released, reader):
    code, found = standings(reader(released / "run"), released / "fixtures/baselines/training-operator-v1.9.4.yaml")
    found["new failure"] += found.pop("not in the baseline", 0)  # that release did not tell the two apart
    then = {"ok": 111, "fixed": 11, "new failure": 6, "unsupported": 6, "below level": 4, "changed step": 1, "known": 1}
    assert (code, found) == (1, then)


def test_its_run_gives_a_reproduction(released, tmp_path):
    assert write_repro(choose(released / "run", "ttl/deleted-after-success", None), tmp_path) == ""
    assert "not_before 7" in (tmp_path / "repro.sh").read_text()


@pytest.mark.parametrize(("release", "verdict"), [("volcano-v1.13.0", "fail"), ("volcano-v1.15.1", "pass")])
def test_a_timeline_of_a_case_that_has_changed_since_keeps_its_verdict(release, verdict):
    assert judge_file(STORED / "timelines" / release / "volcano-job.jsonl.gz")[1].verdict == verdict


def test_a_timeline_opens_though_its_case_has_a_function_that_lint_now_refuses():
    script = Script("{never: {cel: \"job.kind.startsWith('a')\"}, for: 1s}").at(1).close(1).add("end")
    entries = json.loads(json.dumps(script.entries).replace("startsWith", "beginsWith"))
    assert replay(entries).verdict == "error"


def test_the_later_run_and_its_baseline_gate_alike_before_and_after_each_gets_identities(later, tmp_path):
    old, new = read_run(later / "run"), rejudge(later / "run")
    assert [(each.case, each.verdict, each.step) for each in sorted(new.results, key=lambda each: each.case)] == [
        (each.case, each.verdict, each.step) for each in sorted(old.results, key=lambda each: each.case)
    ]
    assert {each.reason for each in old.results} == {None, Reason.OTHER_API, Reason.SET_UP}
    update_baseline(new, updated := Path(shutil.copy(later / "baseline.yaml", tmp_path)))
    assert [pin.id for pin in load_baseline(str(updated)).known[0].pins] == [
        "always: {log: 'Traceback: out of memory', pod: leader}"
    ]
    for run in (old, new):
        for baseline in (later / "baseline.yaml", updated):
            assert standings(run, baseline) == (0, {"ok": 10, "known": 1, "unsupported": 1, "not checked": 1})


def test_the_later_snapshot_is_still_what_its_run_gives(later, tmp_path):
    assert update_snapshot([later / "run"], Path(shutil.copy(later / "snapshot.yaml", tmp_path)))[1] == []
    update_snapshot([later / "run"], tmp_path / "new.yaml")
    assert (tmp_path / "new.yaml").read_text() == (later / "snapshot.yaml").read_text()


def test_the_later_compact_runs_gate_and_compare_as_they_did(later):
    old, new = (later / f"training-operator-{version}.json" for version in ("v1.4.0", "v1.9.3"))
    then = {"ok": 398, "unsupported": 140, "fixed": 77, "known": 68, "not checked": 24, "not in the baseline": 15}
    then |= {"below level": 8, "new failure": 6, "changed step": 2}
    assert standings(read_run(new), old.with_suffix(".yaml")) == (1, then)
    content, code = compare(old, new, None, None)
    totals = "9 broken, 88 fixed, 3 changed step, 13 not judged, 88 added, 2 removed, 537 unchanged"
    assert (code, content.totals) == (1, totals)
