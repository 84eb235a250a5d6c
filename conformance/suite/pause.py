"""Saying where the failed jobs are, and under `--pause-on-failure`, waiting while the user looks at them."""

import select
import shlex
import sys
from collections.abc import Callable

from rich.console import Console

from conformance.gate.standing import Gate, label
from conformance.report.terminal import say
from conformance.trial.setup import Setup


def show_kept(gate: Gate, setup: Setup, console: Console) -> bool:
    """False if no unexpected result has a job left."""
    cluster = setup.cluster
    kept = [(r, setup.kept[t.evidence]) for r in gate.to_explain for t in r.trials[:1] if t.evidence in setup.kept]
    if kept:
        say(console)
        say(console, ("The failed jobs are still there:", "bold"))
        if cluster.kubeconfig:
            say(console, f"  export KUBECONFIG={shlex.quote(cluster.kubeconfig)}")
        context = ["--context", cluster.context] if cluster.context else []
        for result, (namespace, kind) in kept:
            command = ["kubectl", *context, "--namespace", namespace, "get", f"{kind},pods,events"]
            say(console, f"  {shlex.join(command)}  ", (f"# {label(result)}", "dim"))
    return bool(kept)


def await_user(console: Console, is_signalled: Callable[[], object], seconds: float) -> None:
    say(console, ("Paused. Press Enter or Ctrl-C to go on.", "bold"))
    sources = [sys.__stdin__] if sys.__stdin__ else []
    while not is_signalled():
        if select.select(sources, [], [], seconds)[0]:
            if sources[0].readline():
                return
            sources = []  # there is no input, so only a signal can end the pause
