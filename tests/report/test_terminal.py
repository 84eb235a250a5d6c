import pytest
from report.samples import baseline, command, result, run, saved, terminal

from conformance.gate.standing import gate
from conformance.store.baseline import load_baseline

RERUN = "conformance run --operator training-operator@v1.9.4 --dialect pytorchjob --case ttl/deleted-after-success"


@pytest.mark.parametrize("columns", [1, 6, 11])
def test_the_table_fits_80_columns_without_cutting_a_name(columns):
    cases = [f"restart/on-failure-replaces-failed-pod-{n:02}" for n in range(80)]
    dialects = [f"mpijob-v2beta{n:02}" for n in range(columns)]
    everything = run(*(result(case, dialect=dialect) for case in cases for dialect in dialects))
    text = terminal(gate(everything, None), verbose=True)
    assert max(map(len, text.splitlines())) <= 80
    assert all(text.count(name) == 1 for name in cases + dialects)


def test_the_table_and_each_limit_of_the_set_up_are_shown_only_on_request(tmp_path):
    limits = [result(f"node/{why}", "unsupported", untestable=True, message=f"needs {why}") for why in ("kind", "gpus")]
    folder = saved(tmp_path / "run", run(result(), result("ttl/lacking", "unsupported"), *limits))
    short, full = (command("report", folder, "--out", folder, *flags).output for flags in ([], ["--verbose"]))
    assert list(filter(None, short.splitlines()))[1:] == [
        "Not checked: 2 results, which this set-up cannot test; --verbose and the report say why",
        "Gate passed: nothing unexpected (1 pass, 1 unsupported, 2 not checked)",
        f"Report: {folder / 'index.html'}",
    ]
    assert all(words in full for words in ("pass  ttl/a", "ttl/lacking", "needs kind", "needs gpus"))


def test_only_what_is_unexpected_is_explained():
    new = result("ttl/b", "fail", expected="deleted", seen="still there", file="cases/b.yaml", line=12, rerun=RERUN)
    error = result("ttl/c", "error", message="the image cannot be pulled")
    text = terminal(gate(run(result(verdict="fail", message="old news"), new, error), baseline({})))
    for line in (
        "NEW FAILURE ttl/b [job]",
        "  expected: deleted",
        "  seen:     still there",
        "  at:       cases/b.yaml:12",
        f"  rerun:    {RERUN}",
        "  cause:    the image cannot be pulled",
        "1 known failure: ttl/a",
        "Gate failed: 1 new failure, 1 error (2 fail, 1 error)",
        "Report: out/index.html",
    ):
        assert line in text.splitlines()
    assert "old news" not in text


def test_a_stale_entry_is_annotated_on_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    (tmp_path / "a,b.yaml").write_text("format: 1\nknown:\n  - {case: ttl/a, dialect: job}\n")
    lines = terminal(gate(run(result()), load_baseline("a,b.yaml"))).splitlines()
    advice = "ttl/a [job] now passes; remove its entry from a,b.yaml, or run: conformance baseline RUN --out a,b.yaml"
    assert f"Stale baseline: {advice}" in lines
    assert lines[-1] == f"::error title=Stale baseline,file=a%2Cb.yaml,line=3::{advice}"
