import io

import pytest
from rich.console import Console

from conformance.judge.results import Result
from conformance.suite import terminal


def log_of(verdicts, verbose=False):
    console = Console(file=io.StringIO(), force_terminal=False)
    live = terminal.Live(console, verbose)
    live.start(len(verdicts))
    for verdict in verdicts:
        live.finished(Result(case="it", dialect="job", level="core", verdict=verdict, message=""))
    live.stop()
    return console.file.getvalue().splitlines()


@pytest.mark.parametrize(("verbose", "shown"), [(False, [1, 3, 4]), (True, [0, 1, 2, 3, 4])])
def test_a_log_has_a_line_for_each_failure_and_error_and_when_verbose_for_every_result(verbose, shown):
    verdicts = ["pass", "fail", "unsupported", "error", "flaky"]
    assert log_of(verdicts, verbose) == [f"[{n + 1}/5] {verdicts[n]:<5} it [job] 0.0s" for n in shown]


def test_a_log_gets_the_totals_now_and_then(monkeypatch):
    monkeypatch.setattr(terminal, "LOG_SECONDS", 0)
    assert log_of(["pass", "pass"]) == ["[1/2] so far: 1 pass", "[2/2] so far: 2 pass"]
