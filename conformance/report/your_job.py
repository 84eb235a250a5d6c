"""The words about a user's job file: what happens to it as written, and which of its policies a result overrode."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from conformance.judge.results import FAILING, Override, Result, Run, Trial, is_about_your_job

_LONGEST_VALUE = 160
CATALOGUE = (
    "The catalogue tests the operator, under policies of each case's own. "
    "A result that overrides those of the job file is no promise about that file."
)


@dataclass(frozen=True)
class Line:
    """One outcome of a result, for all the roles that had it."""

    text: str
    fields: str


def notes(results: Sequence[Result]) -> list[str]:
    """Say how the job that ran for these results differed from its file."""
    found = ["Its policies are the file's; the harness's workload stands in for its program."]
    found += filter(None, [shrunk(trial for each in results for trial in each.trials)])
    if overrides := list({each.path: each for result in results for each in result.overrides}.values()):
        found.append(f"Not as written, so that it can run here: {_changes(overrides)}.")
    return found


def answer(results: Sequence[Result]) -> str:
    """Sum up these results, which are all about the job as written."""
    good, bad = (sum(each.verdict in verdicts for each in results) for verdicts in (("pass",), FAILING))
    rest = f", and {untold} could not be told" if (untold := len(results) - good - bad) else ""
    return f"Of {len(results)} things that can happen to your job, {bad or 'none'} went badly and {good} well{rest}."


def common_changes(run: Run) -> list[str]:
    """List what the harness changed in the user's job file in every trial that changed it at all."""
    lists = [trial.changes for result in run.results for trial in result.trials if trial.changes]
    first = dict.fromkeys(lists[0] if lists and run.environment.template else [])
    return [change for change in first if all(change in others for others in lists)]


def lines(result: Result) -> list[Line]:
    roles: dict[Line, dict[str, None]] = {}
    for trial in result.trials:
        role = trial.outcome.role if trial.outcome else trial.variant if len(result.trials) > 1 else ""
        roles.setdefault(_line(trial), {})[role] = None
    named = [(", ".join(filter(None, names)), line) for line, names in roles.items()]
    return [Line(f"[{who}] {line.text}" if who else line.text, line.fields) for who, line in named]


def _line(trial: Trial) -> Line:
    if not (outcome := trial.outcome):
        return Line(trial.message, "")
    fields = sorted(outcome.decided_by, key=lambda each: each.value is None)
    text = "; ".join(f"{each.path} is {_value(each.value)}" for each in fields)
    if trial.verdict in FAILING:
        text = f"Decided by: {text}" if text else "No field of the file is known to change this."
    return Line(outcome.text, text)


def shrunk(trials: Iterable[Trial]) -> str:
    sizes = dict.fromkeys(f"{each.role} from {each.written} pods to {each.ran}" for t in trials for each in t.shrunk)
    return f"Shrunk for the test: {', '.join(sizes)}." if sizes else ""


def facts(result: Result) -> dict[str, str]:
    told = lines(result) if any(trial.outcome for trial in result.trials) else []
    promise = "" if is_about_your_job(result.case) else ". So this is no promise about the job file."
    return {
        "outcome": "\n".join(text for line in told for text in (line.text, line.fields) if text),
        "size": shrunk(result.trials),
        "overrides": _changes(result.overrides) + promise if result.overrides else "",
    }


def caveat(*results: Result) -> str:
    """Name the file's policies that the results overrode, for the line on which they are named."""
    names = dict.fromkeys(re.split(r"[.:]", each.path)[-1] for result in results for each in result.overrides)
    return f"overrides the file's {', '.join(names)}" if names else ""


def with_caveat(text: str, *results: Result) -> str:
    return f"{text} ({words})" if (words := caveat(*results)) else text


def _changes(overrides: Sequence[Override]) -> str:
    return "; ".join(
        f"{each.path} was {'taken out' if each.ran is None else _value(each.ran)} (the file: {_value(each.written)})"
        for each in overrides
    )


def _value(value: Any) -> str:
    text = "not set" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
