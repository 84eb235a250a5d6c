"""All that Python programs may use. Everything outside this module is internal. See docs/python.md."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from pydantic import create_model
from rich.console import Console

from conformance.errors import ConformanceError, InfrastructureError, InputError
from conformance.gate.standing import Gate, gate
from conformance.judge.results import Difference, Environment, Level, Result, Run, Trial
from conformance.plugin.fixture import Access, Scenario
from conformance.spec.actions import CHECKS, Check, JobView, UsersAction, actions, is_shipped, register
from conformance.spec.steps import Step
from conformance.store.baseline import load_baseline
from conformance.store.runs import read_run
from conformance.trial.custom import StepContext

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

__all__ = [
    "Access",
    "ConformanceError",
    "Environment",
    "InfrastructureError",
    "InputError",
    "JobView",
    "Result",
    "Results",
    "Scenario",
    "StepContext",
    "Trial",
    "check",
    "load",
    "run",
    "step",
]

StepFunction = TypeVar("StepFunction", bound=Callable[..., object])
CheckFunction = TypeVar("CheckFunction", bound=Callable[[JobView], bool])


@dataclass(frozen=True)
class Results:
    results: list[Result]
    environment: Environment
    problems: list[str]
    """Trouble that belongs to no one case."""
    exit_code: int
    """What `conformance run` exits with."""
    folder: Path
    differences: Sequence[Difference] = ()
    """The differences from the snapshot, if they fail the gate."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def result(self, case: str, dialect: str | None = None) -> Result:
        found = [each for each in self.results if each.case == case and dialect in (None, each.dialect)]
        if len(found) != 1:
            raise KeyError(f"{case} has {len(found)} results here" + ("; name the dialect" if found else ""))
        return found[0]


def run(*, pytest_args: Sequence[str] = (), quiet: bool = False, **flags: object) -> Results:
    """Does `conformance run`, with its flags as keywords: `time_scale=2`, `case=["ttl", "logs"]`, `keep=True`."""
    from conformance.plugin.launch import run_with_flags  # slow, and `lint` imports this module through conftest.py

    runner = run_with_flags(flags, pytest_args, Console(quiet=quiet))
    if runner.gate is None:
        raise InputError("pytest only collected, so there are no results")
    return _results(runner.gate, runner.suite.options.out)


def load(folder: str | os.PathLike[str], baseline: str | None = None, level: Level = "extended") -> Results:
    """Reads a saved run, and gates it again. `folder` may also be its `results.json`."""
    path = Path(folder).expanduser()
    saved: Run = read_run(path)
    path = path if path.is_dir() else path.parent
    return _results(gate(saved, load_baseline(str(baseline)) if baseline else None, level, path), path)


def _results(judged: Gate, folder: Path) -> Results:
    done = judged.run
    return Results(done.results, done.environment, done.problems, int(judged.exit_code), folder, judged.differences)


def step(verb: str) -> Callable[[StepFunction], StepFunction]:
    """Makes `verb: VALUE` an action of any case. The function takes a `StepContext` and the value.

    The value is checked against that parameter's annotation when the case is read.
    """
    taken = {field.alias for field in Step.model_fields.values()}
    if verb in taken or (verb in actions() and is_shipped(actions()[verb])):
        raise ValueError(f"'{verb}' is a word of the case language; choose another verb")

    def decorate(function: StepFunction) -> StepFunction:
        if len(names := list(inspect.signature(function).parameters)) != 2:
            raise TypeError(f"{function.__name__} must take two parameters: a StepContext, and the step's value")

        class Custom(UsersAction):
            def perform(self, trial: "ActiveTrial") -> None:
                StepContext(trial).carry_out(verb, function, self.root)

        register(verb)(create_model(verb, __base__=Custom, root=(get_type_hints(function).get(names[1], Any), ...)))
        return function

    return decorate


def check(name: str, kinds: Iterable[str] = ()) -> Callable[[CheckFunction], CheckFunction]:
    """Makes `check: name` a condition of any case. `kinds` are watched for it, beside the job and its pods."""

    def decorate(function: CheckFunction) -> CheckFunction:
        CHECKS[name] = Check(function, (kinds,) if isinstance(kinds, str) else tuple(kinds))
        return function

    return decorate
