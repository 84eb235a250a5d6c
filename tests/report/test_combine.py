import json

import pytest
from report.samples import command, result, run, saved

from conformance.errors import InputError
from conformance.judge.results import Trial
from conformance.store.runs import read_run

INVARIANT = "invariant/no-hot-loop"
MINIMAL = {
    "format": 1,
    "environment": {"operator": "op"},
    "results": [{"case": "a", "dialect": "job", "level": "core", "verdict": "fail", "message": "m", "seconds": 1}],
}


def shard(folder, index, total=2, case=None, version="v1", invariant="pass", **selection):
    case = case or f"ttl/{index}"
    trials = [Trial(verdict="pass", message="", evidence="evidence/one")]
    broken = {"exposed_by": [case], "trials": trials} if invariant == "fail" else {}
    results = [result(case, trials=trials), result(INVARIANT, invariant, **broken)]
    (folder / "evidence/one").mkdir(parents=True)
    (folder / "evidence/one/job.yaml").write_text(case)
    return saved(folder, run(*results, version=version, selection={"shard": (index, total)} | selection))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_shards_merge_with_their_evidence(tmp_path):
    verdicts = {3: "fail", 1: "pass", 2: "fail"}
    shards = [shard(tmp_path / f"in/{n}", n, 3, invariant=verdict) for n, verdict in verdicts.items()]
    before = contents(tmp_path / "in")
    assert command("report", *shards, "--out", tmp_path / "out").exit_code == 1
    invariant, *cases = (merged := read_run(tmp_path / "out")).results
    assert merged.selection.shard is None
    assert (invariant.verdict, invariant.exposed_by) == ("fail", ["ttl/2", "ttl/3"])
    manifests = [(tmp_path / "out" / each.trials[0].evidence / "job.yaml").read_text() for each in cases]
    assert manifests == ["ttl/1", "ttl/2", "ttl/3"]
    assert contents(tmp_path / "in") == before


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (None, "missing shard 2/2"),
        ({"index": 1}, "shard 1/2 is repeated"),
        ({"index": 2, "total": 3}, "mismatched.*number of shards: 2 against 3"),
        ({"index": 2, "version": "v2"}, "mismatched.*operator version: v1 against v2"),
        ({"index": 2, "dialects": ["tfjob"]}, "mismatched.*dialects"),
        ({"index": 2, "catalogue": ["x"]}, "mismatched.*catalogue"),
        ({"index": 2, "case": "ttl/1"}, r"mismatched.*ttl/1 \[job\]"),
    ],
)
def test_a_wrong_set_of_shards_is_refused(tmp_path, second, message):
    shards = [shard(tmp_path / "a", 1), *([shard(tmp_path / "b", **second)] if second else [])]
    with pytest.raises(InputError, match=message):
        command("report", *shards, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_one_interrupted_shard_stops_the_gate(tmp_path):
    cut = saved(tmp_path / "b", run(selection={"shard": (2, 2)}, complete=False))
    assert command("report", shard(tmp_path / "a", 1), cut, "--out", tmp_path / "out").exit_code == 3


def test_versions_stand_side_by_side(tmp_path):
    out = saved(tmp_path / "out", run(result()))
    shards = [shard(tmp_path / f"{n}", n) for n in (1, 2)]
    newer = saved(tmp_path / "v2", run(result("ttl/1", "fail"), version="v2"))
    for _ in range(2):
        assert command("report", *shards, newer, "--out", out).exit_code == 1
    page = (out / "index.html").read_text()
    assert all(text in page for text in ("op v1", "op v2", 'href="#ttl/1@job@1"', 'href="#ttl/1@job@2"'))
    assert not (out / "results.json").exists()
    assert [len(read_run(out / "runs" / n).results) for n in "12"] == [3, 1]
    assert len(list(out.glob("allure-results/*-result.json"))) == 4


@pytest.mark.parametrize("out", ["a", "."])
def test_no_input_is_overwritten(tmp_path, out):
    shards = [shard(tmp_path / "a", 1), shard(tmp_path / "runs/1", 2)]
    before = contents(tmp_path)
    with pytest.raises(InputError, match="would overwrite"):
        command("report", *shards, "--out", tmp_path / out)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["index.html", "results.json", "summary.md"])
def test_a_users_own_file_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not part of a conformance report"):
        command("report", saved(tmp_path / "a", run(result())), "--out", tmp_path)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("evidence", ["../private", "link"])
def test_evidence_cannot_point_outside_its_run(tmp_path, evidence):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/job.yaml").write_text("not for the report")
    folder = saved(tmp_path / "a", run(result(trials=[Trial(verdict="pass", message="", evidence=evidence)])))
    (folder / "link").symlink_to(tmp_path / "private")
    assert command("report", folder, "--out", tmp_path / "out").exit_code == 0
    assert not any(b"not for the report" in data for data in contents(tmp_path / "out").values())


def test_a_minimal_results_file_works_everywhere(tmp_path):
    (file := tmp_path / "results.json").write_text(json.dumps(MINIMAL))
    known = tmp_path / "known.yaml"
    assert command("compare", file, file).exit_code == 0
    assert command("report", file, "--out", tmp_path / "out").exit_code == 1
    assert command("baseline", file, "--out", known).exit_code == 0
    assert command("report", tmp_path, "--out", tmp_path, "--baseline", known).exit_code == 0
    assert "Gate passed" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "No such file"),
        ("{", "not valid JSON"),
        ("[]", "no 'format'"),
        ('{"format": 2}', "format 2 is unknown"),
        (json.dumps(MINIMAL | {"results": [{}]}), "results.0.case: Field required"),
        (json.dumps(MINIMAL | {"results": MINIMAL["results"] * 2}), "2 results for a on job"),
    ],
)
def test_a_bad_results_file_is_explained(tmp_path, text, message):
    if text:
        (tmp_path / "results.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_run(tmp_path)
