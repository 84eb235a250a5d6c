"""Plain pytest: `pytest cases/ttl -n 2 --conformance='--operator reference'`. Idle unless asked."""

import shlex
from collections.abc import Generator

import pytest

from conformance import bundled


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

    import typer
    from rich.console import Console

    from conformance.cli.app import app
    from conformance.cli.running import run_settings
    from conformance.errors import ConformanceError
    from conformance.plugin.conductor import Conductor
    from conformance.plugin.hooks import Hooks
    from conformance.plugin.suite import prepare

    try:
        command = typer.main.get_group(app).commands["run"]
        settings = run_settings(command.make_context("run", shlex.split(flags or "")).params)
    except Exception as error:  # Typer does not export its parser's errors
        raise pytest.UsageError(f"--conformance: {error}") from error
    try:
        suite = prepare(settings)
        suite.everything()  # a broken file is refused now, and not when the results are in
        conductor = Conductor(suite, Console(), live=False)
        with conductor.conduct() as controller:
            config.pluginmanager.register(hooks := Hooks(controller))
            status = yield
    except ConformanceError as error:
        Console(stderr=True).print(f"error: {error}", markup=False, highlight=False)
        return error.exit_code
    return status if controller.only_collects or hooks.others_failed else conductor.exit_code
