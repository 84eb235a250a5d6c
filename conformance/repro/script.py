"""The steps of one trial as a script that needs only kubectl."""

import math
from importlib.resources import files

from conformance.cluster.commands import EXIT
from conformance.errors import NeedsHarnessError
from conformance.spec.describe import step_text
from conformance.spec.shell import Shell, call
from conformance.spec.steps import Step

_HEAD = """#!/bin/sh
# Plays the steps at the end of this file on kubectl's current context, in a namespace of its own. See report.md.
# Exits with 1 if the bug shows, with 0 if it does not, and with 2 if it could not tell.
# KEEP=1 leaves the namespace. GRACE is the seconds added to each time limit for a slow node; the default is 15.
"""


def script(shell: Shell, last: int, unseen: str) -> tuple[str, str]:
    """Up to the step `last`, and what it cannot show, if anything. `unseen` is what no step would."""
    lines, limit = ["# The steps.", "begin"], unseen
    steps = shell.plan.steps[: last + 1]
    if stand_in := shell.plan.dialect.stand_in:
        steps, limit = [], f"the operator needs the harness's {stand_in} to answer for the pods"
    for position, step in enumerate(steps):
        try:
            lines += ["", call("say", step_text(step)), *_lines(shell, step, decides=position == last)]
        except NeedsHarnessError as error:
            limit = f"the step “{step_text(step)}” needs the harness, for {error}"
            break
    lines += ["", call("cannot", limit) if limit else "echo 'NOT REPRODUCED: every step held'"]
    settings = [f"{name}={call(value)}" for name, value in (shell.settings() | {"exit_program": EXIT[-1]}).items()]
    functions = files(__package__).joinpath("repro.sh").read_text("utf-8")
    return "\n".join([_HEAD, *settings, "", functions, *lines, ""]), limit


def _lines(shell: Shell, step: Step, decides: bool) -> list[str]:
    otherwise = "bug" if decides or step.is_expectation else 'cannot "this did not come about: $step"'
    if step.action:
        command = f"act {step.action.by_hand(shell)}"
        command += "; update_refusal=$refusal" if step.effects.is_update else ""
        if step.expect:
            return [command, "refused || bug"]
        return [command] if shell.plan.foresees_refusal(step) else [command, f"! refused || {otherwise}"]
    assert step.condition
    test = shell.test(step.condition, denied=bool(step.never))
    lines = [f"holds() {{ ! {{ {test}; }}; }}" if step.never else f"holds() {{ {test}; }}"]
    lines.append(f"{'stays' if step.for_ else 'comes_true'} {math.ceil(step.window)} || {otherwise}")
    return lines + ([f"not_before {math.floor(step.not_before)} || bug"] if step.not_before else [])
