"""The pytest plugin of the controlling process."""

import threading
from collections.abc import Generator
from typing import Any

import pytest

from conformance.plugin.controller import Controller
from conformance.plugin.items import ADDRESS, Items
from conformance.spec.catalogue import SUFFIXES

_STUCK_SECONDS = 30


class Hooks:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._loop_ended = threading.Event()
        self.others_failed = False  # tests that plain pytest ran beside the cases

    def pytest_configure(self, config: pytest.Config) -> None:
        self._controller.most_failures = config.getoption("maxfail") or 0
        self._controller.only_collects = config.getoption("collectonly")
        if config.getoption("dist", "no") == "no" or not config.getoption("tx") or self._controller.only_collects:
            config.pluginmanager.register(Items(self._controller.address), ADDRESS)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        threading.Thread(target=self._end_a_stuck_loop, daemon=True).start()
        try:
            return (yield)
        finally:
            self._loop_ended.set()

    def _end_a_stuck_loop(self) -> None:
        """After workers have died, xdist can wait for ever, though the desk has every result."""
        desk = self._controller.desk
        with desk.changed:
            desk.changed.wait_for(lambda: (desk.closed or desk.cancelled) and desk.drained)
        if not self._loop_ended.wait(_STUCK_SECONDS):
            self._controller.break_off()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_ours = report.location[0].lower().endswith(SUFFIXES)
        self.others_failed |= report.failed and not is_ours

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.others_failed |= report.failed

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[ADDRESS] = self._controller.address

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self._controller.trouble.append(f"pytest failed: {excinfo.exconly()}")
        self._controller.desk.cancel(self._controller.trouble[-1])
        return True
