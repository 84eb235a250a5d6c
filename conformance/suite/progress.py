"""Live progress: a bar on a terminal, and a line for each result where output goes to a log."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from conformance.judge.results import Result
from conformance.report import your_job
from conformance.report.terminal import say

_STYLES = {"pass": "green", "fail": "red", "flaky": "red", "error": "yellow"}


class Live:
    def __init__(self, console: Console) -> None:
        self._console = console
        columns = (
            SpinnerColumn(),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
        )
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._total = self._done = 0

    def say(self, text: str) -> None:
        for line in text.splitlines():
            say(self._console, (line, "dim"))

    def start(self, total: int) -> None:
        self._total = total
        self._task = self._bar.add_task("", total=total)
        if self._console.is_terminal:
            self._bar.start()

    def finished(self, result: Result) -> None:
        self._done += 1
        self._bar.advance(self._task)
        if not (self._console.is_terminal and result.verdict == "pass") and not result.message.startswith("not run:"):
            count = f"[{self._done:>{len(str(self._total))}}/{self._total}] "
            verdict = (f"{result.verdict:<5}", _STYLES.get(result.verdict, "dim"))
            line = your_job.with_caveat(f" {result.case} [{result.dialect}] {result.seconds:.1f}s", result)
            say(self._console, (count, "dim"), verdict, line)

    def stop(self) -> None:
        if self._console.is_terminal:
            self._bar.stop()
