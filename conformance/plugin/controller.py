"""The pytest plugin of the controlling process: it feeds the desk, and answers the workers."""

import os
import threading
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from conformance.judge.results import Result, Run, Trial
from conformance.plugin.items import ADDRESS, Briefing, Items
from conformance.plugin.progress import Live
from conformance.plugin.suite import Suite
from conformance.report.gate import Standing, gate
from conformance.run.session import Session
from conformance.run.tickets import Cell, Ticket
from conformance.spec.catalogue import SUFFIXES

_STUCK_SECONDS = 30


class Controller:
    def __init__(self, suite: Suite, session: Session, live: Live, break_off: Callable[[], None]) -> None:
        self._break_off, self._loop_ended = break_off, threading.Event()
        self._suite, self._session, self._live = suite, session, live
        self._desk = session.desk
        self._tickets = suite.tickets(session.dialects)
        self.chosen: list[Cell] | None = None
        self.filters: list[str] = []
        self.trouble: list[str] = []
        self.address = ""
        self.only_collects = False
        self.others_failed = False  # tests that plain pytest ran beside the cases
        self._failures = self._most_failures = 0

    @property
    def runnable(self) -> int:
        return sum(not self._session.unsupported(each.plan) for cell in self._tickets.values() for each in cell)

    def briefing(self) -> Briefing:
        cases = {Path(os.path.abspath(file.path)): file.id for file in self._suite.selected.values()}
        dialects = [each.name for each in self._session.dialects]
        levels = {file.id: file.case.level for file in self._suite.selected.values()}
        return Briefing(self._desk.venue, min(self._desk.parallel, self.runnable), cases, dialects, levels)

    def begin(self, cells: list[Cell]) -> None:
        """Every worker says what pytest's filters left; they all say the same."""
        with self._desk.changed:
            if self.chosen is not None:
                return
            self.chosen = cells
            if len(cells) < len(self._tickets):
                self.filters.append("a pytest filter")
            runnable = []
            for ticket in (ticket for cell in cells for ticket in self._tickets[cell]):
                if reason := self._session.unsupported(ticket.plan):
                    self._desk.settle(ticket, ticket.unrun("unsupported", reason))
                else:
                    runnable.append(ticket)
            self._live.start(len({ticket.cell for ticket in runnable}))
            self._desk.on_outcome = self._show
            self._desk.enqueue(runnable, last=True)

    def result(self, cell: Cell) -> tuple[Result, str | None]:
        """Waits for it. With it comes why the gate accepts it, if it does."""
        result = self._suite.result(cell, self._desk.outcomes_of([each.evidence for each in self._tickets[cell]]))
        standing = self._standing(result)
        return result, None if standing.unexpected or result.verdict == "error" else str(standing)

    def _standing(self, result: Result) -> Standing:
        run = Run(environment=self._session.environment, results=[result])
        return gate(run, self._suite.baseline, self._suite.settings.level).standing(result)

    def trials(self) -> dict[Cell, list[Trial]]:
        outcomes, reason = self._desk.outcomes, f"not run: {self._desk.cancelled or 'pytest stopped early'}"
        return {
            cell: [outcomes.get(each.evidence) or each.unrun("error", reason) for each in self._tickets[cell]]
            for cell in self.chosen or ()
        }

    def _show(self, ticket: Ticket, _: Trial) -> None:
        outcomes = [self._desk.outcomes.get(each.evidence) for each in self._tickets[ticket.cell]]
        if all(outcomes):
            result = self._suite.result(ticket.cell, filter(None, outcomes))
            self._live.finished(result)
            self._failures += result.verdict in ("fail", "flaky") and self._standing(result).unexpected
            if self._failures == self._most_failures > 0 and not self._desk.cancelled:
                self._desk.cancel("pytest's --maxfail was reached")

    def pytest_configure(self, config: pytest.Config) -> None:
        self._most_failures = config.getoption("maxfail") or 0
        self.only_collects = config.getoption("collectonly")
        if config.getoption("dist", "no") == "no" or not config.getoption("tx") or self.only_collects:
            config.pluginmanager.register(Items(self.address), ADDRESS)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        threading.Thread(target=self._end_a_stuck_loop, daemon=True).start()
        try:
            return (yield)
        finally:
            self._loop_ended.set()

    def _end_a_stuck_loop(self) -> None:
        """After workers have died, xdist can wait for ever, though the desk has every result."""
        desk = self._desk
        with desk.changed:
            desk.changed.wait_for(lambda: (desk.closed or desk.cancelled) and desk.drained)
        if not self._loop_ended.wait(_STUCK_SECONDS):
            self._break_off()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_ours = report.location[0].lower().endswith(SUFFIXES)
        self.others_failed |= report.failed and not is_ours

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.others_failed |= report.failed

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[ADDRESS] = self.address

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.trouble.append(f"pytest failed: {excinfo.exconly()}")
        self._desk.cancel(self.trouble[-1])
        return True
