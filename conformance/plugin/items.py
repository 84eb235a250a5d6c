"""Cases as pytest items, one for each case and dialect. An item only waits for its result."""

import json
import os
import signal
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from conformance.cluster.workspace import SIDE_PREFIX, Workspace
from conformance.errors import InfrastructureError, InputError
from conformance.judge.results import Result
from conformance.report.your_job import with_caveat
from conformance.spec.model import Json
from conformance.suite.interrupts import SIGNALS

NAME = "conformance_items"
_SEVERITY = {"core": "critical", "extended": "normal", "advisory": "minor"}


class UnexpectedVerdict(Exception):
    pass


class FailedBehaviour(UnexpectedVerdict, AssertionError):
    """Allure shows any other exception as a broken test."""


def raise_unless_passed(reply: Json) -> None:
    __tracebackhide__ = True
    result, accepted = Result.model_validate(reply["result"]), reply["accepted"]
    if result.verdict == "unsupported":
        pytest.skip(result.message)
    if result.verdict != "pass":
        message = with_caveat(result.message, result)
        if accepted:
            pytest.xfail(f"{accepted}: {message}")
        where = f"{result.file}:{result.line}" if result.line else result.file
        complaint = UnexpectedVerdict if result.verdict == "error" else FailedBehaviour
        raise complaint(f"{result.verdict}: {message}\n{where}\nrerun: {result.rerun}")


class CaseItem(pytest.Item):
    def __init__(self, *, case: str, plugin: "Items", **node: Any) -> None:
        super().__init__(**node)
        self.cell, self._plugin = (case, self.name), plugin
        self.extra_keyword_matches.add(case)

    def runtest(self) -> None:
        reply = self._plugin.call("result", *self.cell)
        if self.config.pluginmanager.hasplugin("allure_listener"):
            import allure  # slow, and only needed with --alluredir

            allure.dynamic.title("{title} [{dialect}]".format_map(reply["result"]))
            for origin in reply["result"]["reproduces"]:
                allure.dynamic.link(origin, name="The case comes from")
        raise_unless_passed(reply)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        is_verdict = excinfo.errisinstance((UnexpectedVerdict, pytest.xfail.Exception))
        return str(excinfo.value) if is_verdict else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "{} [{}]".format(*self.cell)


class CaseCollector(pytest.File):
    def __init__(self, *, plugin: "Items", **node: Any) -> None:
        super().__init__(**node)
        self._plugin = plugin

    def collect(self) -> Iterator[CaseItem]:
        case, level, dialects = self._plugin.cases[self.path]
        for dialect in dialects:
            item = CaseItem.from_parent(self, name=dialect, case=case, plugin=self._plugin)
            if self.config.pluginmanager.hasplugin("allure_listener"):  # marks, so that its filters see them
                item.add_marker(pytest.mark.allure_label(case.partition("/")[0], label_type="feature"))
                item.add_marker(pytest.mark.allure_label(_SEVERITY[level], label_type="severity"))
            yield item


class Items:
    def __init__(self, call: Callable[..., Any]) -> None:
        self.call, briefing = call, call("briefing")
        self.cases = {Path(path): about for path, about in briefing["cases"].items()}
        self.dialects: list[str] = briefing["dialects"]
        self._folders = {folder for path in self.cases for folder in path.parents}

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        """pytest passes over folders such as `build` or `dist`, and a case there must not silently go unrun."""
        ignored = yield
        by_choice = config.getoption("ignore") or config.getoption("ignore_glob")
        return ignored if by_choice or collection_path not in self._folders else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseCollector | None:
        return CaseCollector.from_parent(parent, path=file_path, plugin=self) if file_path in self.cases else None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "conformance_dialect" in metafunc.fixturenames:
            metafunc.parametrize("conformance_dialect", self.dialects)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """A scenario ends with its test's body, so that its verdict is the test's."""
        __tracebackhide__ = True
        scenario = getattr(item, "funcargs", {}).get("conformance_scenario")
        try:
            yield
        except BaseException as error:
            if scenario:
                scenario.abandon(error)
            raise
        if scenario:
            scenario.finish()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not session.config.getoption("collectonly"):
            self.call("begin", [item.cell for item in session.items if isinstance(item, CaseItem)])


def pytest_configure(config: pytest.Config) -> None:
    """In an xdist worker, connects the items to the process that owns the cluster."""
    if address := getattr(config, "workerinput", {}).get(NAME):
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # the owning process winds the run down in order
        config.pluginmanager.register(Items(partial(_call_owner, address)), NAME)


@contextmanager
def serve_workers(answer: Callable[..., Any], private: Path) -> Iterator[str]:
    """Answers xdist workers on a socket, and yields its address. Only this user can enter the folder that holds it."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            try:
                reply = {"value": answer(*json.loads(self.rfile.readline()))}
            except Exception as error:
                reply = {"error": str(error) if isinstance(error, InputError) else repr(error)}
            with suppress(OSError):  # the worker has died
                self.wfile.write(json.dumps(reply).encode() + b"\n")

    # Not in the run's own folder, whose name is too long: a socket's path has at most 103 bytes on macOS.
    with tempfile.TemporaryDirectory(prefix=SIDE_PREFIX) as folder:
        Workspace(private).note(side=os.path.basename(folder))
        address = os.path.join(folder, "link")
        try:
            server = socketserver.ThreadingUnixStreamServer(address, Handler)
        except OSError as error:
            raise InfrastructureError(f"cannot listen on {address}: {error}; set TMPDIR to a short path") from error
        server.daemon_threads = True
        server.socket.listen(socket.SOMAXCONN)
        with server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield address
            finally:
                server.shutdown()


def _call_owner(address: str, *message: Any) -> Any:
    """Sends a line of JSON to the process that owns the cluster, and reads one back."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(message).encode() + b"\n")
        with connection.makefile("rb") as lines:
            reply = json.loads(lines.readline())
    if "error" in reply:
        raise InputError(reply["error"])
    return reply["value"]
