"""Set-up limits, exclusions, and cases that a baseline never saw."""

import shutil
from pathlib import Path

import pytest
from report.samples import HOSTILE, baseline, result, run, terminal, unpacked

from conformance.errors import InputError
from conformance.gate.accept import update_baseline
from conformance.gate.compare import Comparison
from conformance.gate.standing import gate
from conformance.judge.aggregate import with_trials
from conformance.judge.results import Trial
from conformance.report.publish import publish
from conformance.report.sections import of_comparison
from conformance.report.wording import stale_advice, totals, update_command
from conformance.store.baseline import load_baseline
from conformance.store.merge import Source, group_shards, merge
from conformance.store.runs import read_run

RELEASED = Path(__file__).parent / "release-0.1.0"
OTHER = result("ttl/other")
INVARIANT = "invariant/no-hot-loop"
UNTESTABLE = result(verdict="unsupported", untestable=True, message="needs a binary")
PASSING = {"ttl/a": ["job"], "ttl/other": ["job"]}


def written(folder, text):
    (folder / "b.yaml").write_text(text)
    return load_baseline(str(folder / "b.yaml"))


def renderings(folder, a_run, known):
    judged = publish(a_run, folder, known)
    allure = "".join(path.read_text() for path in folder.glob("allure-results/*-result.json"))
    return [terminal(judged), allure, *((folder / n).read_text() for n in ("summary.md", "index.html", "junit.xml"))]


@pytest.mark.parametrize("known", [baseline({}), baseline(passing=PASSING)], ids=["failing", "passing"])
def test_what_the_set_up_cannot_test_is_not_lost_and_every_report_says_so(tmp_path, known):
    judged = gate(run(UNTESTABLE, OTHER), known)
    assert (judged.standing(UNTESTABLE), judged.exit_code) == ("not checked", 0)
    assert totals(judged.run.results) == "1 pass, 1 not checked"
    texts = renderings(tmp_path, judged.run, known)
    assert "Not checked: ttl/a (1 result, 1 in the baseline): needs a binary" in texts[0]
    assert all("not checked" in text.lower() and "needs a binary" in text for text in texts)


def test_an_update_keeps_what_the_set_up_could_not_test(tmp_path):
    file = tmp_path / "b.yaml"
    update_baseline(run(result(), result("ttl/b", "fail"), OTHER), file)
    before = file.read_text()
    update_baseline(run(UNTESTABLE, UNTESTABLE.model_copy(update={"case": "ttl/b"}), OTHER), file)
    assert file.read_text() == before


@pytest.mark.parametrize(
    ("pinned", "other", "standing"),
    [
        ("[by=oom] s", "pass", "ok"),
        ("[by=exit] s", "pass", "fixed"),
        ("[by=exit] s | [by=oom] s", "fail", "known"),
        ("[by=oom] s", "fail", "changed step"),
        ("[by=oom] s", "unsupported", "not checked"),
    ],
)
def test_a_parameter_value_that_cannot_be_tested_is_neither_fixed_nor_moved(pinned, other, standing):
    trials = [
        Trial(verdict=other, message="m", variant="by=exit", step="s" if other == "fail" else ""),
        Trial(verdict="unsupported", message="m", variant="by=oom", untestable=True),
    ]
    subject = with_trials(result(), trials)
    assert gate(run(subject), baseline({"step": pinned})).standing(subject) == standing


@pytest.mark.parametrize(("passing", "code"), [(PASSING, 0), ({"ttl/other": ["job"]}, 1)])
def test_an_invariant_is_not_fixed_by_leaving_out_a_case_that_the_baseline_ran(passing, code):
    known = baseline({"case": INVARIANT}, passing=passing)
    assert gate(run(OTHER, UNTESTABLE, result(INVARIANT)), known).exit_code == code


def test_a_comparison_does_not_call_it_broken():
    comparison = Comparison(run(OTHER, result()), run(OTHER, UNTESTABLE))
    assert (comparison.exit_code, of_comparison(comparison).totals) == (
        0,
        "0 broken, 0 fixed, 1 not checked, 1 unchanged",
    )


def test_files_of_the_first_release_tell_the_two_kinds_of_unsupported_apart(tmp_path):
    old, file = read_run(RELEASED), Path(shutil.copy(RELEASED / "baseline.yaml", tmp_path))
    assert gate(old, load_baseline(str(file))).exit_code == 0
    update_baseline(old, file)
    assert file.read_text() == (RELEASED / "baseline.yaml").read_text()
    cases = ("cleanup/all-removes-every-pod", "resilience/lost-create-reply", "upgrade/running-job-finishes")
    judged = gate(old, baseline(passing={case: ["job"] for case in cases}))
    standings = {each.case: judged.standing(each) for each in old.results}
    assert [standings[case] for case in cases] == ["lost support", "not checked", "not checked"]


@pytest.mark.parametrize(
    ("subject", "passing", "standing"),
    [
        (result("ttl/new", "fail"), PASSING, "not in the baseline"),
        (result("ttl/a", "fail", dialect="tfjob"), PASSING, "not in the baseline"),
        (result("ttl/a", "fail"), PASSING, "new failure"),
        (result("ttl/new", "fail"), None, "new failure"),
        (result(INVARIANT, "fail", exposed_by=["ttl/new"]), PASSING, "not in the baseline"),
        (result(INVARIANT, "fail", exposed_by=["ttl/new", "ttl/a"]), PASSING, "new failure"),
    ],
)
def test_a_failure_that_the_baseline_never_saw_still_fails_the_gate(subject, passing, standing):
    judged = gate(run(subject, OTHER), baseline(passing=passing))
    assert (judged.standing(subject), judged.exit_code) == (standing, 1)


def test_it_comes_with_the_command_that_records_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    update_baseline(run(OTHER), Path("our baseline.yaml"))
    newer = run(OTHER, result("ttl/new", "fail"))
    text = terminal(publish(newer, Path("pr"), load_baseline("our baseline.yaml")))
    assert "Gate failed: 1 failure that the baseline never saw" in text
    assert "To record it: conformance baseline pr --out 'our baseline.yaml'" in text
    update_baseline(read_run(Path("pr")), Path("our baseline.yaml"))
    assert gate(newer, load_baseline("our baseline.yaml")).exit_code == 0
    assert update_command(gate(newer, load_baseline("jobset-v0.12.0"))).endswith("--out baseline.yaml")


EXCLUDED = "format: 1\nexcluded:\n  - case: ttl/a\n    reason: we retry by replacing\n"


@pytest.mark.parametrize("verdict", ["error", "fail", "pass", "unsupported"])
def test_an_excluded_case_does_not_count_and_every_report_gives_the_reason(tmp_path, verdict):
    known, latest = written(tmp_path, EXCLUDED), run(result(verdict=verdict), OTHER)
    assert gate(latest, known).exit_code == 0
    assert all("we retry by replacing" in text for text in renderings(tmp_path / "out", latest, known))
    update_baseline(latest, tmp_path / "b.yaml")
    assert "ttl/a" not in (tmp_path / "b.yaml").read_text().removeprefix(EXCLUDED)


def test_an_exclusion_covers_no_more_than_it_names(tmp_path):
    known = written(tmp_path, EXCLUDED + "    dialect: tfjob\n")
    assert gate(run(result(verdict="error"), OTHER), known).exit_code == 3
    assert gate(run(result(dialect="tfjob")), known).obstacles == ["Nothing was judged: no case passed or failed."]
    (stale,) = (judged := gate(run(OTHER), known)).stale
    assert stale_advice(judged, stale).startswith("ttl/a is not in the catalogue; remove its entry from")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("[{case: a}]", "'reason' is missing"),
        ("[{case: a, reason: ' '}]", "needs a reason"),
        ("[{case: a, reason: r}, {case: a, reason: s}]", "a on every dialect is already on line 2"),
    ],
)
def test_a_bad_exclusion_is_refused(tmp_path, entries, message):
    with pytest.raises(InputError, match=f"b.yaml:2: .*{message}"):
        written(tmp_path, f"format: 1\nexcluded: {entries}\n")


@pytest.mark.parametrize(("before", "after"), [("", "---\n"), ("---\n", "---\n# end\n"), ("---\n---\n", "...\n")])
def test_a_stray_document_marker_is_harmless(tmp_path, before, after):
    known = written(tmp_path, f"{before}format: 1\nknown:\n  - {{case: ttl/a, dialect: job}}\n{after}")
    assert known.known[0].line == 3 + before.count("\n")
    update_baseline(run(result(verdict="fail"), OTHER), tmp_path / "b.yaml")
    updated = load_baseline(str(tmp_path / "b.yaml"))
    assert ([each.case for each in updated.known], updated.passing) == (["ttl/a"], {"ttl/other": ["job"]})


def test_the_image_that_ran_and_its_warnings_are_reported_and_survive_a_merge(tmp_path):
    shards = [run(each, selection={"shard": (number, 2)}) for number, each in enumerate((result(), OTHER), 1)]
    for shard, digest in zip(shards, ("sha256:aa", "sha256:bb"), strict=True):
        shard.environment.operator_image, shard.environment.operator_digest = "op:master", digest
    shards[1].environment.warnings = ["v1 was asked for"]
    (group,) = group_shards([Source(tmp_path, shard) for shard in shards])
    text, _, summary, page, junit = renderings(tmp_path, merge(group), None)
    for each in (text, summary, page, junit):
        assert all(words in each for words in ("op:master", "sha256:aa", "v1 was asked for", "different builds"))


def test_a_users_job_file_is_named_with_what_was_changed_in_it(tmp_path):
    def changed(case, *changes):
        return result(case, trials=[Trial(verdict="pass", message="m", changes=list(changes))])

    latest = run(changed("ttl/a", "no GPUs", "TTL of 3", HOSTILE), changed("ttl/b", HOSTILE, "no GPUs"), OTHER)
    latest.environment.template = "ourjob.yaml"
    text, _, summary, page, _ = renderings(tmp_path, latest, None)
    assert all("ourjob.yaml" in each for each in (text, summary, page))
    assert [(each.count("no GPUs"), "TTL of 3" in each) for each in (text, page)] == [(1, False)] * 2
    panels = unpacked(tmp_path / "index.html")
    assert (panels.count("no GPUs"), panels.count("TTL of 3")) == (2, 1)
    assert "<img" not in page + panels
