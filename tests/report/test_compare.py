import pytest
from report.samples import command, result, run, saved

from conformance.gate.compare import Comparison

OTHER = result("ttl/other")


@pytest.mark.parametrize(
    ("before", "after", "change", "code"),
    [
        ("pass", "fail", "broken", 1),
        ("pass", "flaky", "broken", 1),
        ("pass", "unsupported", "broken", 1),
        ("fail", "pass", "fixed", 0),
        ("fail", "flaky", "unchanged", 0),
        ("unsupported", "unsupported", "unchanged", 0),
        ("pass", "error", "not judged", 3),
        ("error", "fail", "not judged", 3),
        (None, "fail", "added", 0),
        ("unsupported", "pass", "added", 0),
        ("pass", None, "removed", 0),
        ("fail", "unsupported", "removed", 0),
    ],
)
def test_changes(before, after, change, code):
    comparison = Comparison(*(run(OTHER, *([result(verdict=each)] if each else [])) for each in (before, after)))
    assert "ttl/a" in [pair.latest.case for pair in comparison.groups[change]]
    assert comparison.exit_code == code


def test_runs_that_cannot_be_compared_do_not_pass():
    assert Comparison(run(result()), run(result(dialect="tfjob"))).exit_code == 3
    assert Comparison(run(result()), run(result(), complete=False)).exit_code == 3


def test_the_command_prints_text_or_markdown(tmp_path):
    base = saved(tmp_path / "base", run(OTHER, result(), result("ttl/b", "fail", step="one")))
    head = saved(tmp_path / "head", run(OTHER, result(verdict="fail"), result("ttl/b", "fail", step="two")))
    text, markdown = command("compare", base, head), command("compare", base, head, "--markdown")
    assert (text.exit_code, markdown.exit_code) == (1, 1)
    assert "ttl/a [job]: pass → fail" in text.output
    assert "1 broken, 0 fixed, 1 changed step, 1 unchanged" in text.output
    assert "| ttl/a | job | core | pass | fail | m |" in markdown.output
    assert "failed at “one”, now at “two”" in markdown.output
