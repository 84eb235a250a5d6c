"""The pytest side of every process: one item for each case and dialect, and the threads that run their trials.

An item waits for its own result while the pool works ahead, so two workers keep a hundred cases going.
"""

import math
import signal
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from conformance.judge.results import Result
from conformance.plugin.interrupts import SIGNALS
from conformance.plugin.link import Briefing, Remote
from conformance.run.pool import Pool

ADDRESS = "conformance_desk"
_SEVERITY = {"core": "critical", "extended": "normal", "advisory": "minor"}


class UnexpectedVerdict(Exception):
    pass


class FailedBehaviour(UnexpectedVerdict, AssertionError):
    """Allure shows any other exception as a broken test."""


class CaseItem(pytest.Item):
    def __init__(self, *, case: str, desk: Remote, **node: Any) -> None:
        super().__init__(**node)
        self.cell, self._desk = (case, self.name), desk
        self.extra_keyword_matches.add(case)

    def runtest(self) -> None:
        result, accepted = self._desk.result(self.cell)
        if self.config.pluginmanager.hasplugin("allure_listener"):
            _tell_allure(result)
        if result.verdict == "unsupported":
            pytest.skip(result.message)
        if result.verdict != "pass":
            if accepted:
                pytest.xfail(f"{accepted}: {result.message}")
            where = f"{result.file}:{result.line}" if result.line else result.file
            complaint = UnexpectedVerdict if result.verdict == "error" else FailedBehaviour
            raise complaint(f"{result.verdict}: {result.message}\n{where}\nrerun: {result.rerun}")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(UnexpectedVerdict) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "{} [{}]".format(*self.cell)


def _tell_allure(result: Result) -> None:
    import allure

    allure.dynamic.title(f"{result.title} [{result.dialect}]")
    for link in result.reproduces:
        allure.dynamic.issue(link)


class CaseCollector(pytest.File):
    def __init__(self, *, plugin: "Items", **node: Any) -> None:
        super().__init__(**node)
        self._plugin = plugin

    def collect(self) -> Iterator[CaseItem]:
        briefing, desk = self._plugin.briefing, self._plugin.desk
        case = briefing.cases[self.path]
        for dialect in briefing.dialects:
            item = CaseItem.from_parent(self, name=dialect, case=case, desk=desk)
            if self.config.pluginmanager.hasplugin("allure_listener"):  # marks, so that its filters see them
                item.add_marker(pytest.mark.allure_label(case.partition("/")[0], label_type="feature"))
                item.add_marker(pytest.mark.allure_label(_SEVERITY[briefing.levels[case]], label_type="severity"))
            yield item


class Items:
    def __init__(self, address: str, processes: int = 1) -> None:
        self.desk = Remote(address)
        self.briefing: Briefing = self.desk.briefing()
        self._folders = {folder for path in self.briefing.cases for folder in path.parents}
        self._processes = processes
        self._pool: Pool | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        """pytest passes over folders such as `build` or `dist`, and a case there must not silently go unrun."""
        ignored = yield
        by_choice = config.getoption("ignore") or config.getoption("ignore_glob")
        return ignored if by_choice or collection_path not in self._folders else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseCollector | None:
        if file_path not in self.briefing.cases:
            return None
        return CaseCollector.from_parent(parent, path=file_path, plugin=self)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not session.config.getoption("collectonly"):
            self.desk.begin([item.cell for item in session.items if isinstance(item, CaseItem)])
            if threads := math.ceil(self.briefing.parallel / self._processes):
                self._pool = Pool(self.desk, self.briefing.venue, threads)  # type: ignore[arg-type]

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        # Its threads may be running trials whose items went to another worker.
        if self._pool:
            self._pool.join()


def pytest_configure(config: pytest.Config) -> None:
    """In an xdist worker."""
    worker = getattr(config, "workerinput", {})
    if ADDRESS in worker and not config.pluginmanager.hasplugin(ADDRESS):
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # the controller winds the run down in order
        config.pluginmanager.register(Items(worker[ADDRESS], worker["workercount"]), ADDRESS)
