from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from report.samples import HOSTILE, hostile, result, run, terminal

from conformance.gate.compare import Comparison
from conformance.report.markdown import document
from conformance.report.publish import publish
from conformance.report.sections import of_comparison
from conformance.store.runs import read_run


@pytest.fixture
def published(tmp_path):
    return publish(hostile(tmp_path / "out"), tmp_path / "out", None)


def test_the_results_keep_it(published, tmp_path):
    assert read_run(tmp_path / "out").results[0].seen == HOSTILE


def test_junit(published, tmp_path):
    text = ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure").text
    assert all(part in text for part in ("<script>", "]]>", r"\x1b[31m", r"\x00", r"\udcff"))


def test_markdown(published, tmp_path):
    comparison = document(of_comparison(Comparison(run(result(published.run.results[0].case)), published.run)))
    for markdown in ((tmp_path / "out/summary.md").read_text(), comparison):
        page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
        assert [tag for tag in ("<script", "<img", "<a ", "<h1", "<em", "\x1b") if tag in page] == []
        assert "&lt;script&gt;" in page
        assert "a | b" in page
        assert page.count("<td>") % page.count("<th>") == 0
    assert "@someone" not in comparison


def test_the_terminal(published):
    text = terminal(published, verbose=True, force_terminal=True, color_system=None)
    assert "\x1b" not in text
    assert "\r" not in text
    assert "[bold]x[/nope]" in text


def test_workflow_commands(published, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    lines = terminal(published).splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == len(published.run.results) + len(published.run.problems)
    assert all(line.startswith("::error title=") for line in commands)
    assert "%0A::error::injected" in commands[-1]
    assert "100%250A" in commands[-1]
    assert [line for line in lines if "##[" in line and line not in commands] == []
