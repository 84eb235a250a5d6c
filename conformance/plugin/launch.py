"""Running a suite under pytest, shut off from any pytest configuration that lies around it."""

import math
import os
from collections.abc import Sequence
from contextlib import nullcontext

from rich.console import Console

from conformance.errors import ExitCode, InputError
from conformance.plugin.conductor import Conductor
from conformance.plugin.controller import Controller
from conformance.plugin.suite import Suite

# Trials mostly wait, and a worker costs a second of CPU to start: one is added only for this many trials at a time.
TRIALS_PER_WORKER = 16
MOST_WORKERS = 4


def launch(suite: Suite, pytest_args: Sequence[str], console: Console) -> ExitCode:
    conductor = Conductor(suite, console)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    with conductor.conduct() as controller:
        wanted = math.ceil(controller.at_a_time / TRIALS_PER_WORKER)
        workers = min(wanted, os.cpu_count() or 1, MOST_WORKERS)
        # pytest's options may deselect cases, so with any of them no trial starts before it has collected.
        with nullcontext() if pytest_args or workers > 1 else controller.head_start():
            suite.everything()  # a broken file is refused now, and not when the results are in
            _run_pytest(suite, controller, [f"-n{workers if workers > 1 else 0}", *pytest_args])
    return conductor.exit_code


def _run_pytest(suite: Suite, controller: Controller, options: Sequence[str]) -> None:
    import pytest

    from conformance.plugin.hooks import Hooks

    root = os.path.commonpath([each if each.is_dir() else each.parent for each in suite.roots])
    arguments = [*map(str, suite.roots), f"--rootdir={root}", "-c", os.devnull, "--noconftest", "--capture=no"]
    arguments += ["-o", f"cache_dir={suite.settings.out.absolute() / '.pytest_cache'}"]
    arguments += ["-o", "python_files=", "-o", "norecursedirs=.*", "--assert=plain"]
    plugins = ["no:terminal", "no:faulthandler", "no:unraisableexception"]
    plugins += ["xdist.plugin", "conformance.plugin.items"]
    plugins += ["allure_pytest.plugin"] if any("allure" in each for each in options) else []
    arguments += [f"-p{name}" for name in plugins]
    if pytest.main([*arguments, *options], plugins=[Hooks(controller)]) == pytest.ExitCode.USAGE_ERROR:
        raise InputError("pytest refused the options after '--'")
