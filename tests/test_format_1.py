"""Files of commit 9a9e8b9: its cases, dialects, operator files and baselines, and a run of its whole catalogue."""

import json
import tarfile
from pathlib import Path

import pytest
from scripts import Script

from conformance import api
from conformance.cli.linting import lint_files
from conformance.judge.redacted import replay
from conformance.judge.referee import judge_file
from conformance.report.explain import choose
from conformance.repro.bundle import write_repro
from conformance.spec import catalogue
from conformance.store.runs import rejudge

STORED = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with tarfile.open(STORED / "release.tar.xz") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return folder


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
