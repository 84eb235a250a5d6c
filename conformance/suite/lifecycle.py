"""One run from set-up to report, around a pytest session."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from conformance.errors import InfrastructureError, InputError
from conformance.gate.standing import Gate, gate
from conformance.judge.results import Environment, Run
from conformance.redaction.redactor import SHARED
from conformance.redaction.shapes import credentials_in
from conformance.report.html import compile_templates
from conformance.report.publish import publish
from conformance.report.terminal import print_summary
from conformance.spec import catalogue, claims
from conformance.spec.dialect import shipped_names
from conformance.store import archive, outfolder
from conformance.suite.interrupts import Interrupts
from conformance.suite.selection import Suite
from conformance.suite.service import Service
from conformance.suite.session import open_session
from conformance.suite.terminal import Live, await_user, show_kept
from conformance.trial.all_kinds import AllKindsWatch
from conformance.trial.setup import Setup

_WARM_UP_AFTER_SECONDS = 6  # not while the first trials start, as they are the longest


class Runner:
    """Carries out one run, and keeps its gate and any signal that interrupted it."""

    gate: Gate | None = None  # set when `running` is left, unless pytest only collected

    def __init__(self, suite: Suite, console: Console, live: bool = True, summarise: bool = True) -> None:
        self.suite, self._console, self._summarise = suite, console, summarise
        self._live = Live(console if live else Console(quiet=True), suite.options.verbose)
        self.signals = Interrupts()
        self._began = time.monotonic()
        self._run = Run(
            environment=Environment(operator=suite.options.operator.operator or "unknown"),
            results=[],
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            complete=False,
        )
        self._report: Path | None = None
        self._all_kinds: AllKindsWatch | None = None

    @contextmanager
    def running(self) -> Iterator[Service]:
        """Sets the run up, and yields to pytest. On the way out it publishes whatever results there are."""
        suite, live, run, signals = self.suite, self._live, self._run, self.signals
        with signals.handled(), outfolder.take(suite.options.out):
            try:
                with ExitStack() as stack:
                    session = stack.enter_context(
                        open_session(suite.options, suite.candidates, live.say, suite.unproven)
                    )
                    signals.wind_down = session.scheduler.cancel
                    if suite.options.account or suite.snapshot:
                        cluster = session.setup.cluster
                        watch = AllKindsWatch(cluster.connect(), f"conformance-{cluster.run_id}-", session.setup.timing)
                        self._all_kinds = stack.enter_context(closing(watch))
                    service = Service(suite, session, live, signals.break_off, self._all_kinds)
                    stack.callback(live.stop)
                    warming = threading.Timer(_WARM_UP_AFTER_SECONDS, compile_templates)
                    warming.start()
                    stack.callback(warming.cancel)
                    yield service
                    self._conclude(service)
                    if session.setup.kept:  # the report is wanted while the jobs are still there
                        self._look_at_failures(session.setup)
            except KeyboardInterrupt:
                run.problems.append(f"{signals.received} before any case ran")
                self._publish()
                raise InfrastructureError(run.problems[-1]) from None
            except InfrastructureError as error:
                run.problems.append(str(error))
                if not run.results:
                    self._publish()
                    raise
                self._finish()
            else:
                if not (service.only_collects or run.all_results or run.problems or signals.received):
                    raise InputError("nothing was selected: pytest's options left no case")
                if not (service.only_collects or self.gate):
                    self._finish()
            archive.pack(suite.options.out)  # only now, as nothing writes to a log any more

    def _finish(self) -> Gate:
        self.gate = self._publish()
        if self._summarise:
            print_summary(self._console, self.gate.run, self.gate, self._report, verbose=self.suite.options.verbose)
        return self.gate

    def _look_at_failures(self, setup: Setup) -> None:
        self._live.stop()
        if show_kept(self._finish(), setup, self._console) and self.suite.options.pause_on_failure:
            await_user(self._console, lambda: self.signals.received, setup.timing.poll)

    def _conclude(self, service: Service) -> None:
        suite, run, scheduler = self.suite, self._run, service.session.scheduler
        run.results, run.snapshot, run.survey = service.finish(), service.snapshot, service.survey
        run.environment = service.session.environment
        if self._all_kinds and self._all_kinds.refused:
            refused = ", ".join(self._all_kinds.refused)
            run.environment.warnings.append(f"The accounts leave out kinds that could not be listed: {refused}")
        run.environment.suite = suite.options.suite
        run.environment.catalogue_version = catalogue.digest(suite.everything())
        run.selection = suite.selection(["a pytest filter"] if service.is_filtered else [])
        run.selection.catalogue += sorted({each.case for each in run.results} - {*run.selection.catalogue})
        run.command = suite.options.command(dialect=suite.options.dialects)
        own = (each for each in service.session.dialects if each.name not in shipped_names() and not suite.template)
        run.locked = {each.name: claims.wanted_by(each, suite.selected.values()) for each in own}
        run.complete = not scheduler.cancelled
        run.problems = scheduler.problems + service.trouble
        if suite.snapshot and run.complete and not run.snapshot:
            run.problems.append("the run did not get as far as comparing with the snapshot")
        if run.snapshot and not run.snapshot.compared:
            run.problems.append(f"{run.snapshot.path} has none of the cases that ran, so nothing was compared with it")
        for case_id in sorted({each.case for each in run.results} & suite.selected.keys()):  # with a trial or not
            file = suite.selected[case_id]
            run.sources[file.id] = file.document.text
            SHARED.learn(credentials_in([case.to_json() for case in file.variants.values()], in_text=True))

    def _publish(self) -> Gate:
        suite, run = self.suite, self._run
        run.selection = run.selection if run.all_results else suite.selection()
        run.seconds = round(time.monotonic() - self._began, 1)
        try:
            judged = publish(run, suite.options.out, suite.baseline, suite.options.level)
        except InfrastructureError as error:
            if not run.results:
                raise
            run.problems.append(str(error))  # the terminal still gets the results
            return gate(run, suite.baseline, suite.options.level)
        self._report = suite.options.out
        return judged
