"""Running a suite under pytest, shut off from any pytest configuration that lies around it."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from unittest.mock import patch

from rich.console import Console

from conformance.errors import InputError
from conformance.suite.lifecycle import Runner
from conformance.suite.selection import Suite, options_for_run, prepare
from conformance.suite.service import Service


def run_with_flags(flags: Mapping[str, object], pytest_args: Sequence[str], console: Console) -> Runner:
    runner = Runner(prepare(options_for_run(flags)), console)
    launch(runner, pytest_args)
    return runner


def launch(runner: Runner, pytest_args: Sequence[str] = ()) -> None:
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(import_module, "conformance.plugin.hooks")  # pytest loads while the cluster starts
        with runner.running() as service:
            _run_pytest(runner.suite, service, pytest_args)


def _run_pytest(suite: Suite, service: Service, options: Sequence[str]) -> None:
    import pytest  # see `launch`

    from conformance.plugin.hooks import Hooks

    root = os.path.commonpath([each if each.is_dir() else each.parent for each in suite.roots])
    arguments = [*map(str, suite.roots), f"--rootdir={root}", "-c", os.devnull, "--noconftest", "--capture=no"]
    arguments += ["-o", f"cache_dir={suite.options.out.absolute() / '.pytest_cache'}"]
    arguments += ["-o", "python_files=", "-o", "norecursedirs=.*", "--assert=plain"]
    plugins = ["no:terminal", "no:faulthandler", "no:unraisableexception", "conformance.plugin.items"]
    plugins += ["xdist.plugin"] if options else []
    plugins += ["allure_pytest.plugin"] if any("allure" in each for each in options) else []
    arguments += [f"-p{name}" for name in plugins]
    with patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS=""):
        status = pytest.main([*arguments, *options], plugins=[Hooks(service)])
    if status == pytest.ExitCode.USAGE_ERROR:
        raise InputError("pytest refused the options after '--'")
