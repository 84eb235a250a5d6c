"""The pytest plugin of the process that owns the cluster."""

import threading
from collections.abc import Generator
from contextlib import ExitStack
from typing import Any

import pytest
from rich.console import Console

from conformance.errors import ConformanceError
from conformance.options import Options
from conformance.plugin.items import NAME, Items, serve_workers
from conformance.spec.catalogue import SUFFIXES
from conformance.suite.lifecycle import Runner
from conformance.suite.selection import prepare
from conformance.suite.service import Service


def around_pytest(config: pytest.Config, options: Options) -> Generator[None, int, int]:
    """For a run that plain pytest starts: yields while pytest runs, and turns its exit code into the run's."""
    try:
        runner = Runner(prepare(options), Console(), live=False)  # pytest's own terminal shows the progress
        with runner.running() as service:
            config.pluginmanager.register(hooks := Hooks(service))
            status = yield
    except ConformanceError as error:
        Console(stderr=True).print(f"error: {error}", markup=False, highlight=False)
        return error.exit_code
    return status if runner.gate is None or hooks.others_failed else runner.gate.exit_code


class Hooks:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._loop_ended = threading.Event()
        self._stack = ExitStack()
        self._address = ""
        self._under_way: set[str] = set()  # tests other than cases
        self.others_failed = False

    def pytest_configure(self, config: pytest.Config) -> None:
        service = self._service
        service.most_failures = config.getoption("maxfail") or 0
        service.only_collects = config.getoption("collectonly")
        config.add_cleanup(self._stack.close)
        if config.getoption("dist", "no") == "no" or not config.getoption("tx") or service.only_collects:
            config.pluginmanager.register(Items(service.call), NAME)
        elif private := service.session.setup.cluster.private:
            self._address = self._stack.enter_context(serve_workers(service.call, private))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[NAME] = self._address

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        threading.Thread(target=self._end_a_stuck_loop, daemon=True).start()
        try:
            result = yield
            self._service.pytest_ran_all = True
            return result
        finally:
            self._loop_ended.set()

    def _end_a_stuck_loop(self) -> None:
        """After workers have died, xdist can wait for ever, though every result is in."""
        timing, quiet = self._service.session.setup.timing, 0.0
        while not self._loop_ended.wait(timing.probe):
            is_done = self._service.has_begun and self._service.session.scheduler.idle and not self._under_way
            if (quiet := quiet + timing.probe if is_done else 0) > timing.stuck_pytest:
                return self._service.break_off()

    def pytest_runtest_logstart(self, nodeid: str, location: tuple[str, int | None, str]) -> None:
        if not _is_case(location[0]):
            self._under_way.add(nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when not in ("setup", "call"):  # teardown, or its worker has died
            self._under_way.discard(report.nodeid)
            self._service.test_is_over(report.nodeid)
        is_gated = _is_case(report.location[0]) or (NAME, "gated") in map(tuple, report.user_properties)
        self.others_failed |= report.failed and not is_gated

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.others_failed |= report.failed

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self._service.trouble.append(f"pytest failed: {excinfo.exconly()}")
        self._service.session.scheduler.cancel(self._service.trouble[-1])
        return True


def _is_case(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)
