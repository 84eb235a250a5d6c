"""Plain pytest: `pytest cases/ttl -n 2 --conformance='--operator reference'`. Idle unless asked."""

import shlex
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, cast

import pytest

from conformance import bundled

if TYPE_CHECKING:
    from conformance.plugin.fixture import Scenario


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--conformance", metavar="FLAGS", help="run conformance cases, with `conformance run`'s flags")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    paths = [(config.invocation_params.dir / each.partition("::")[0]).resolve() for each in config.args]
    flags = config.getoption("conformance")
    asked = flags is not None or any(path.is_relative_to(bundled.CASES) for path in paths)
    if not asked or config.getoption("help"):
        return (yield)
    config.pluginmanager.import_plugin("conformance.plugin.items")
    if hasattr(config, "workerinput"):
        return (yield)

    from rich.console import Console

    from conformance.cli.running import parse_flags
    from conformance.errors import ConformanceError
    from conformance.plugin.hooks import Hooks
    from conformance.runner.lifecycle import Runner
    from conformance.runner.suite import prepare

    try:
        settings = parse_flags(shlex.split(flags or ""))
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


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "conformance(level, basis, stops_operator): about a conformance_scenario")


@pytest.fixture
def conformance_dialect() -> str:
    """The job API of this test, which runs once for each of the run's."""
    pytest.fail("this test needs a cluster: add --conformance=FLAGS, with the flags of `conformance run`", False)


@pytest.fixture
def conformance_scenario(request: pytest.FixtureRequest, conformance_dialect: str) -> "Scenario":
    """Submits a job, acts and expects, with the timeline and the report of a YAML case."""
    from conformance.plugin.fixture import Scenario
    from conformance.plugin.items import NAME

    return Scenario(request.node, conformance_dialect, cast(Any, request.config.pluginmanager.get_plugin(NAME)))
