"""Running a suite under pytest, shut off from any pytest configuration that lies around it."""

import math
import os
from collections.abc import Sequence

import pytest
from rich.console import Console

from conformance.errors import ExitCode, InputError
from conformance.plugin.conductor import Conductor
from conformance.plugin.suite import Suite

# Trials mostly wait, and a worker costs a second of CPU to start: one is added only for this many trials at a time.
TRIALS_PER_WORKER = 16
MOST_WORKERS = 4


def launch(suite: Suite, pytest_args: Sequence[str], console: Console) -> ExitCode:
    conductor = Conductor(suite, console)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    with conductor.conduct() as controller:
        wanted = math.ceil(min(suite.settings.at_a_time, controller.runnable) / TRIALS_PER_WORKER)
        workers = min(wanted, len(os.sched_getaffinity(0)), MOST_WORKERS)
        root = suite.root if suite.root.is_dir() else suite.root.parent
        arguments = [str(suite.root), f"--rootdir={root}", "-c", os.devnull, "--noconftest", "--capture=no"]
        arguments += ["-o", f"cache_dir={suite.settings.out.absolute() / '.pytest_cache'}"]
        arguments += ["-o", "python_files=", "-o", "norecursedirs=.*", "--assert=plain"]
        plugins = ["no:terminal", "no:faulthandler", "no:unraisableexception"]
        plugins += ["xdist.plugin", "conformance.plugin.items"]
        plugins += ["allure_pytest.plugin"] if any("allure" in each for each in pytest_args) else []
        arguments += [f"-p{name}" for name in plugins]
        status = pytest.main([*arguments, f"-n{workers if workers > 1 else 0}", *pytest_args], plugins=[controller])
        if status == pytest.ExitCode.USAGE_ERROR:
            raise InputError("pytest refused the options after '--'")
    return conductor.exit_code
