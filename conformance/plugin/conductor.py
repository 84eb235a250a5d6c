"""One run from set-up to report, around a pytest session."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from conformance.cluster.process import allow_open_files
from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.judge.results import Environment, Run
from conformance.plugin import interrupts, link
from conformance.plugin.controller import Controller
from conformance.plugin.progress import Live
from conformance.plugin.suite import Suite
from conformance.redaction.places import credentials_in
from conformance.redaction.redactor import SHARED
from conformance.report import outfolder
from conformance.report.gate import gate
from conformance.report.publish import publish, warm_up
from conformance.report.terminal import print_summary
from conformance.run.session import Session, open_session
from conformance.spec import catalogue

_WARM_UP_AFTER_SECONDS = 6  # not while the first trials start, as they are the longest


class Conductor:
    """`exit_code` is set when `conduct` is left."""

    def __init__(self, suite: Suite, console: Console, live: bool = True) -> None:
        self._suite, self._console = suite, console
        self._live = Live(console if live else Console(quiet=True))  # pytest's own terminal shows progress too
        self._began = time.monotonic()
        self._run = Run(
            environment=Environment(operator=suite.settings.operator.operator or "unknown"),
            results=[],
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            complete=False,
        )
        self._filters: list[str] = []
        self._report: Path | None = None
        self.exit_code = ExitCode.UNJUDGED

    @contextmanager
    def conduct(self) -> Iterator[Controller]:
        suite, live = self._suite, self._live
        allow_open_files()
        with interrupts.handled() as signals, outfolder.take(suite.settings.out):
            try:
                with ExitStack() as stack:
                    session = stack.enter_context(open_session(suite.settings, suite.candidates, live.say))
                    signals.wind_down = session.desk.cancel
                    controller = Controller(suite, session, live, signals.break_off)
                    calls = {name: getattr(controller, name) for name in ("briefing", "begin", "result")}
                    controller.address = stack.enter_context(link.serve(session.desk, calls))
                    stack.callback(live.stop)
                    warming = threading.Timer(_WARM_UP_AFTER_SECONDS, warm_up)
                    warming.start()
                    stack.callback(warming.cancel)
                    yield controller
                    self._conclude(session, controller)
            except KeyboardInterrupt:
                self._run.problems.append(f"{signals.received} before any case ran")
                self._publish()
                raise InfrastructureError(self._run.problems[-1]) from None
            except InfrastructureError as error:
                self._run.problems.append(str(error))
                self._publish()
                if not self._run.results:
                    raise
            else:
                if controller.only_collects:
                    return
                if not (self._run.results or self._run.problems or signals.received):
                    raise InputError("nothing was selected: pytest's options left no case")
                self._publish()
            print_summary(self._console, self._gate.run, self._gate, self._report)
            self.exit_code = self._gate.exit_code

    def _conclude(self, session: Session, controller: Controller) -> None:
        suite, run = self._suite, self._run
        run.environment = session.environment
        run.environment.catalogue_version = catalogue.digest(suite.everything())
        run.results = suite.results(controller.trials())
        self._filters = controller.filters
        run.complete = session.desk.drained and not session.desk.cancelled
        run.problems = session.supervisor.problems + controller.trouble
        run.sources = {case: suite.selected[case].document.text for case, _ in controller.chosen or ()}
        for file in map(suite.selected.__getitem__, run.sources):  # also of a case that had no trial
            SHARED.learn(credentials_in([case.to_json() for case in file.variants.values()], in_text=True))

    def _publish(self) -> None:
        suite = self._suite
        self._run.selection = suite.selection(self._filters)
        self._run.seconds = round(time.monotonic() - self._began, 1)
        try:
            self._gate = publish(self._run, suite.settings.out, suite.baseline, suite.settings.level)
            self._report = suite.settings.out
        except InfrastructureError as error:
            if not self._run.results:
                raise
            self._run.problems.append(str(error))  # the terminal still gets the results
            self._gate = gate(self._run, suite.baseline, suite.settings.level)
