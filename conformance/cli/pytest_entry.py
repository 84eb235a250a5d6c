"""A run that plain pytest starts, through `pytest_training_conformance`."""

import shlex
from collections.abc import Generator

import pytest


def around_pytest(config: pytest.Config, flags: str) -> Generator[None, int, int]:
    """Yields while pytest runs, and turns its exit code into the run's."""
    config.pluginmanager.import_plugin("conformance.plugin.items")
    if hasattr(config, "workerinput"):
        return (yield)

    from rich.console import Console

    from conformance.cli.running import parse_flags
    from conformance.errors import ConformanceError
    from conformance.plugin.hooks import Hooks
    from conformance.suite.lifecycle import Runner
    from conformance.suite.selection import prepare

    try:
        settings = parse_flags(shlex.split(flags))
    except (ConformanceError, ValueError) as error:
        raise pytest.UsageError(f"--conformance: {error}") from error
    try:
        runner = Runner(prepare(settings), Console(), live=False)
        with runner.running() as service:
            config.pluginmanager.register(hooks := Hooks(service))
            status = yield
    except ConformanceError as error:
        Console(stderr=True).print(f"error: {error}", markup=False, highlight=False)
        return error.exit_code
    return status if runner.gate is None or hooks.others_failed else runner.gate.exit_code
