"""The pytest plugin: `pytest cases/ttl -n 2 --conformance='--operator reference'`.

pytest loads it into every project of an environment, and `conformance` is a name that others use too. So it lies
outside that package, and until it is asked it neither imports the package nor takes the option.
"""

import shlex
from collections.abc import Generator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pytest

if TYPE_CHECKING:
    from conformance.plugin.fixture import Scenario

_OPTION = "--conformance"
_HERE = Path(__file__).resolve().parent
_SHIPPED_CASES = (_HERE / "cases", _HERE / "conformance/data/cases")  # in a checkout, and in the wheel


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    yield  # the project's conftest files and plugins have now added their options
    if {_OPTION, "--help", "-h"} & {each.partition("=")[0] for each in args} and _is_free(parser):
        words = "run conformance cases, with `conformance run`'s flags"
        parser.addoption(_OPTION, dest="training_conformance", metavar="FLAGS", help=words)


def _is_free(parser: pytest.Parser) -> bool:
    try:
        return _OPTION in parser.parse_known_and_unknown_args([_OPTION])[1]
    except pytest.UsageError:  # it is another's, and wants a value
        return False


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    paths = [(config.invocation_params.dir / each.partition("::")[0]).resolve() for each in config.args]
    flags = config.getoption("training_conformance", None)
    asked = flags is not None or any(path.is_relative_to(cases) for path in paths for cases in _SHIPPED_CASES)
    if not asked or config.getoption("help"):
        return (yield)
    if (found := import_module("conformance").__file__) is None or Path(found).resolve().parents[1] != _HERE:
        raise pytest.UsageError(f"{_OPTION}: this project's own `conformance` hides the harness's package")

    config.pluginmanager.import_plugin("conformance.plugin.items")
    if hasattr(config, "workerinput"):
        return (yield)

    from conformance.cli.app import flags_in
    from conformance.errors import ConformanceError
    from conformance.plugin.hooks import around_pytest
    from conformance.suite.selection import options_for_run

    try:
        options = options_for_run(flags_in(shlex.split(flags or "")))
    except (ConformanceError, ValueError) as error:
        raise pytest.UsageError(f"{_OPTION}: {error}") from error
    return (yield from around_pytest(config, options))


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
