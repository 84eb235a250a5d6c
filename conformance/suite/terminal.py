"""What a run shows while it goes on: its progress, where the failed jobs are, and the pause to look at them."""

import select
import shlex
import sys
import time
from collections import Counter
from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from conformance.gate.standing import Gate
from conformance.judge.results import Result, label
from conformance.report import your_job
from conformance.report.terminal import say
from conformance.trial.setup import Setup

LOG_SECONDS = 15  # between lines of progress, where output goes to a log
_STYLES = {"pass": "green", "fail": "red", "flaky": "red", "error": "yellow"}


class Live:
    """Shows progress as a bar on a terminal, and as a line now and then in a log."""

    def __init__(self, console: Console, verbose: bool = False) -> None:
        self._console, self._verbose = console, verbose
        columns = SpinnerColumn(), BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._verdicts: Counter[str] = Counter()

    def say(self, text: str) -> None:
        for line in text.splitlines():
            say(self._console, (line, "dim"))

    def start(self, total: int) -> None:
        self._total, self._logged = total, time.monotonic()
        self._task = self._bar.add_task("", total=total)
        if self._console.is_terminal:
            self._bar.start()

    def update(self, done: float, text: str) -> None:
        self._bar.update(self._task, completed=done, description=text)
        if not self._console.is_terminal and time.monotonic() - self._logged >= LOG_SECONDS:
            self._logged = time.monotonic()
            self.say(text)

    def finished(self, result: Result) -> None:
        """Counts a result. It gets a line of its own if it is a failure or an error, or under `--verbose`."""
        self._verdicts[result.verdict] += 1
        done = self._verdicts.total()
        position = f"[{done:>{len(str(self._total))}}/{self._total}] "
        if self._verbose or result.verdict in ("fail", "flaky", "error"):
            verdict = (f"{result.verdict:<5}", _STYLES.get(result.verdict, "dim"))
            line = your_job.with_caveat(f" {label(result)} {result.seconds:.1f}s", result)
            say(self._console, (position, "dim"), verdict, line)
        totals = ", ".join(f"{times} {verdict}" for verdict, times in self._verdicts.most_common())
        self.update(done, f"{position}so far: {totals}")

    def stop(self) -> None:
        if self._console.is_terminal:
            self._bar.stop()


def show_kept(gate: Gate, setup: Setup, console: Console) -> bool:
    """Prints how to look at the jobs of unexpected results. Returns False if none is left."""
    cluster = setup.cluster
    kept = [result for result in gate.to_explain if result.trials and result.trials[0].evidence in setup.kept]
    if not kept:
        return False
    say(console)
    say(console, ("The failed jobs are still there:", "bold"))
    if cluster.kubeconfig:
        say(console, f"  export KUBECONFIG={shlex.quote(cluster.kubeconfig)}")
    context = ["--context", cluster.context] if cluster.context else []
    for result in kept:
        namespace, kind = setup.kept[str(result.trials[0].evidence)]
        command = ["kubectl", *context, "--namespace", namespace, "get", f"{kind},pods,events"]
        say(console, f"  {shlex.join(command)}  ", (f"# {label(result)}", "dim"))
    return True


def await_user(console: Console, is_signalled: Callable[[], object], poll_seconds: float) -> None:
    say(console, ("Paused. Press Enter or Ctrl-C to go on.", "bold"))
    sources = [sys.__stdin__] if sys.__stdin__ else []
    while not is_signalled():
        if select.select(sources, [], [], poll_seconds)[0]:
            if sources[0].readline():
                return
            sources = []  # there is no input, so only a signal can end the pause
