"""The controlling process: it feeds the desk, and answers pytest's items wherever they run."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from conformance.judge.results import Result, Run, Trial
from conformance.plugin.link import Briefing
from conformance.plugin.progress import Live
from conformance.plugin.suite import Suite
from conformance.report.gate import Standing, gate
from conformance.run.pool import Pool
from conformance.run.session import Session
from conformance.run.tickets import Cell, Ticket

_HEAD_START_SECONDS = 1


class Controller:
    def __init__(self, suite: Suite, session: Session, live: Live, break_off: Callable[[], None]) -> None:
        self.break_off = break_off
        self._suite, self._session, self._live = suite, session, live
        self.desk = session.desk
        self._tickets = suite.tickets(session.dialects)
        self.chosen: list[Cell] | None = None
        self.filters: list[str] = []
        self.trouble: list[str] = []
        self.address = ""
        self.only_collects = False
        self.most_failures = self._failures = 0
        self._has_pool = False

    @property
    def at_a_time(self) -> int:
        runnable = sum(not self._session.unsupported(each) for cell in self._tickets.values() for each in cell)
        return min(self.desk.parallel, runnable)

    def briefing(self) -> Briefing:
        cases = {Path(os.path.abspath(file.path)): file.id for file in self._suite.selected.values()}
        dialects = [each.name for each in self._session.dialects]
        levels = {file.id: file.case.level for file in self._suite.selected.values()}
        return Briefing(self.desk.venue, 0 if self._has_pool else self.at_a_time, cases, dialects, levels)

    @contextmanager
    def head_start(self) -> Iterator[None]:
        """Runs every trial in this process, without waiting for pytest to load. Its items only take the results."""
        desk = self.desk
        self.begin(list(self._tickets))
        pool, self._has_pool = Pool(desk, desk.venue, self.at_a_time), True
        try:
            with desk.changed:  # loading would take the interpreter from the first trials, which are the longest
                desk.changed.wait_for(lambda: desk.drained, _HEAD_START_SECONDS)
            yield
        except BaseException:
            desk.cancel("pytest stopped early")
            raise
        finally:
            pool.join()

    def begin(self, cells: list[Cell]) -> None:
        """Every worker says what pytest's filters left; they all say the same."""
        with self.desk.changed:
            if self.chosen is not None:
                return
            self.chosen = cells
            if len(cells) < len(self._tickets):
                self.filters.append("a pytest filter")
            runnable = []
            for ticket in (ticket for cell in cells for ticket in self._tickets[cell]):
                if outcome := self._session.unsupported(ticket):
                    self.desk.settle(ticket, outcome)
                else:
                    runnable.append(ticket)
            self._live.start(len({ticket.cell for ticket in runnable}))
            self.desk.on_outcome = self._show
            self.desk.enqueue(runnable, last=True)

    def result(self, cell: Cell) -> tuple[Result, str | None]:
        """Waits for it. With it comes why the gate accepts it, if it does."""
        result = self._suite.result(cell, self.desk.outcomes_of([each.evidence for each in self._tickets[cell]]))
        standing = self._standing(result)
        unjudged = result.verdict == "error" and standing is not Standing.EXCLUDED
        return result, None if standing.unexpected or unjudged else str(standing)

    def _standing(self, result: Result) -> Standing:
        run = Run(environment=self._session.at_start, results=[result])
        return gate(run, self._suite.baseline, self._suite.settings.level).standing(result)

    def trials(self) -> dict[Cell, list[Trial]]:
        outcomes, reason = self.desk.outcomes, f"not run: {self.desk.cancelled or 'pytest stopped early'}"
        return {
            cell: [outcomes.get(each.evidence) or each.unrun("error", reason) for each in self._tickets[cell]]
            for cell in self.chosen or ()
        }

    def _show(self, ticket: Ticket, _: Trial) -> None:
        outcomes = [self.desk.outcomes.get(each.evidence) for each in self._tickets[ticket.cell]]
        if all(outcomes):
            result = self._suite.result(ticket.cell, filter(None, outcomes))
            self._live.finished(result)
            self._failures += result.verdict in ("fail", "flaky") and self._standing(result).unexpected
            if self._failures == self.most_failures > 0 and not self.desk.cancelled:
                self.desk.cancel("pytest's --maxfail was reached")
