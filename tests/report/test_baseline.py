import pytest
from report.samples import command, result, run, saved

from conformance import bundled
from conformance.errors import InputError
from conformance.gate.accept import update_baseline
from conformance.gate.standing import gate
from conformance.report.wording import stale_advice
from conformance.store.baseline import load_baseline

EDITED = """\
# Ours.
format: 1
known:
  # about a
  - case: ttl/a
    dialect: job
    step: the job is deleted
    reason: |
      Two
      lines.
  # about b
  - case: ttl/b
    dialect: job
    step: the job is deleted   # since v1
    reason: 'lost timer'
    link: https://example.org/1

  # about tfjob
  - {case: ttl/a, dialect: tfjob}
passing:
  ttl/c: [job, tfjob]  # keep it so
"""
CATALOGUE = {"catalogue": ["ttl/a", "ttl/b", "ttl/c", "ttl/d"]}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "b.yaml").write_text(EDITED)
    return tmp_path / "b.yaml"


def entries(file):
    return {(entry.case, entry.dialect): entry for entry in load_baseline(str(file)).known or []}


def test_a_new_file_records_failures_and_passes_but_no_error(tmp_path):
    results = [
        result("ttl/a", "fail", reproduces=["https://example.org/1"]),
        result("ttl/b", "flaky", reproduces=["https://example.org/1", "https://example.org/2"]),
        result("ttl/c", "error"),
        result("ttl/d"),
    ]
    done = command("baseline", saved(tmp_path, run(*results)), "--out", tmp_path / "new" / "b.yaml")
    assert "error, so not recorded: ttl/c [job]" in done.output
    written = load_baseline(str(tmp_path / "new" / "b.yaml"))
    assert [(each.case, each.flaky, each.link) for each in written.known] == [
        ("ttl/a", False, "https://example.org/1"),
        ("ttl/b", True, ""),
    ]
    assert written.passing == {"ttl/d": ["job"]}


def test_an_update_that_changes_nothing_leaves_every_byte(file):
    update_baseline(run(result("ttl/a", "error"), result("ttl/b", "fail"), result("ttl/c"), selection=CATALOGUE), file)
    assert file.read_text() == EDITED


def test_an_update_keeps_comments_reasons_and_other_dialects(file):
    latest = run(result("ttl/a"), result("ttl/b", "fail", step="new"), result("ttl/c", "fail"), selection=CATALOGUE)
    edits, _ = update_baseline(latest, file)
    assert ([*edits.added], [*edits.updated]) == ([("ttl/c", "job")], [("ttl/b", "job")])
    assert list(entries(file)) == [("ttl/b", "job"), ("ttl/a", "tfjob"), ("ttl/c", "job")]
    assert [pin.words for pin in entries(file)["ttl/b", "job"].pins] == ["new"]
    assert load_baseline(str(file)).passing == {"ttl/a": ["job"], "ttl/c": ["tfjob"]}
    text = file.read_text()
    for kept in ("# Ours.", "# about b\n  - case: ttl/b", "# since v1", "'lost timer'", "# about tfjob", "# keep it"):
        assert text.count(kept) == 1


def test_removing_every_entry_leaves_a_file_that_can_grow_again(file):
    update_baseline(run(result("new/one")), file)
    assert entries(file) == {}
    update_baseline(run(result("new/one", "fail")), file)
    assert list(entries(file)) == [("new/one", "job")]
    assert file.read_text().count("# about b") == 1


@pytest.mark.parametrize(("case", "dialect"), [("ttl/a", "job"), ("ttl/b", "job"), ("ttl/a", "tfjob")])
def test_the_advised_command_mends_a_stale_baseline(file, case, dialect):
    fixed = run(result(case, dialect=dialect), selection=CATALOGUE)
    judged = gate(fixed, load_baseline(str(file)))
    (stale,) = judged.stale
    assert stale_advice(judged, stale).endswith(f"conformance baseline RUN --out {file}")
    others = {key: entry.to_json() for key, entry in entries(file).items() if key != (case, dialect)}
    update_baseline(fixed, file)
    assert {key: entry.to_json() for key, entry in entries(file).items()} == others
    assert gate(fixed, load_baseline(str(file))).exit_code == 0


@pytest.mark.parametrize("trouble", [{"complete": False}, {"problems": ["a crash"]}])
def test_an_unsound_run_is_refused(file, trouble):
    with pytest.raises(InputError, match="cannot make a baseline"):
        update_baseline(run(result(), **trouble), file)
    assert file.read_text() == EDITED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\nnew: 1\n", r"b.yaml:1: baseline format 2 is unknown"),
        ("format: 1\nknown:\n- case: a\n  dialect: j\n  reasn: x\n", r"b.yaml:5: .*did you mean 'reason'"),
        ("format: 1\nknown:\n- {case: a, dialect: j}\n- {case: a, dialect: j}\n", r"b.yaml:4: .*already on line 3"),
        ("format: 1\nknown:\n- {case: a, dialect: j, step: s, failsAt: []}\n", r"b.yaml:3: .*keep only one"),
        ("format: 1\nknown:\n- {case: a, dialect: j, failsAt: [{word: s}]}\n", r"b.yaml:3: .*did you mean 'words'"),
        ("kind: Deployment\n", r"b.yaml:1: unknown key 'kind'"),
    ],
)
def test_a_bad_file_is_explained_and_never_overwritten(file, text, message):
    file.write_text(text)
    with pytest.raises(InputError, match=message):
        update_baseline(run(result()), file)
    assert file.read_text() == text


def test_shipped_baselines_load_by_name(file, monkeypatch):
    monkeypatch.setattr(bundled, "BASELINES", file.parent)
    file.rename(file.with_name("operator-v1.9.4.yaml"))
    assert len(load_baseline("operator-v1.9.4").known) == 3
    with pytest.raises(InputError, match=r"did you mean 'operator-v1\.9\.4'"):
        load_baseline("operator-1.9.4")
