"""What pytest's items ask of the process that owns the cluster. They may be in a worker, so all of it is JSON."""

import os
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

from conformance.errors import InputError
from conformance.gate.causes import likely_failures
from conformance.gate.standing import Gate, Standing, gate
from conformance.judge.aggregate import invariant_results
from conformance.judge.results import Result, Run, SnapshotCheck, Trial
from conformance.spec.model import Json
from conformance.suite.progress import Live
from conformance.suite.rechecks import Rechecks
from conformance.suite.scenarios import OpenScenario
from conformance.suite.selection import Suite
from conformance.suite.session import Session
from conformance.trial.all_kinds import Onlooker
from conformance.trial.requests import Cell, TrialRequest

Call = Callable[..., Any]  # takes the name of a method, then its arguments


class Service:
    def __init__(
        self,
        suite: Suite,
        session: Session,
        live: Live,
        break_off: Callable[[], None],
        onlooker: Onlooker | None = None,
    ) -> None:
        self.session, self.break_off = session, break_off
        self._suite, self._live, self._scheduler = suite, live, session.scheduler
        self._requests = suite.requests(session.dialects, onlooker, likely_failures(session.at_start))
        self._chosen: list[Cell] | None = None
        self._scenarios: dict[Cell, OpenScenario] = {}
        self.trouble: list[str] = []
        self.snapshot: SnapshotCheck | None = None
        self.only_collects = self.pytest_ran_all = False
        self.most_failures = self._failures = 0

    def call(self, name: str, *arguments: Any) -> Any:
        methods: list[Call] = [self.briefing, self.begin, self.result, self.open, self.step, self.access, self.close]
        return {each.__name__: each for each in methods}[name](*arguments)

    def briefing(self) -> Json:
        dialects = [each.name for each in self.session.dialects]
        cases = {
            os.path.abspath(file.path): (case, file.case.level, [d for d in dialects if (case, d) in self._requests])
            for case, file in self._suite.selected.items()
        }
        return {"cases": cases, "dialects": dialects}

    def begin(self, cells: list[Cell]) -> None:
        """Every worker says what pytest's filters left; they all say the same."""
        with self._scheduler.lock:
            if self._chosen is not None:
                return
            self._chosen, runnable = [(case, dialect) for case, dialect in cells], []
            for request in (request for cell in self._chosen for request in self._requests[cell]):
                if lack := self.session.setup.lacks(request.plan):
                    request.outcome.set_result(request.unrun("unsupported", *lack))
                else:
                    runnable.append(request)
            self._live.start(len({request.cell for request in runnable}))
            self._scheduler.on_outcome = self._show
            self._scheduler.add(runnable)
        self._suite.everything()  # read now, while the trials wait

    def result(self, case: str, dialect: str) -> Json:
        """Waits for it."""
        return self._gated(self._result((case, dialect)))

    def open(self, about: Json) -> None:
        scenario = OpenScenario(about, self._suite.settings, self.session)
        self._scenarios[about["id"], about["dialect"]] = scenario

    def step(self, case: str, dialect: str, data: Json) -> Json | None:
        """None while the scenario goes on."""
        scenario = self._scenarios[case, dialect]
        return None if scenario.take(data) else self._gated(scenario.result())

    def access(self, case: str, dialect: str) -> Json:
        cluster, namespace = self.session.setup.cluster, self._scenarios[case, dialect].namespace
        return {"kubeconfig": cluster.kubeconfig, "context": cluster.context, "namespace": namespace}

    def close(self, case: str, dialect: str, trouble: str) -> Json:
        return self._gated(self._scenarios[case, dialect].result(trouble))

    def test_is_over(self, test: str) -> None:
        """Its scenario would otherwise hold up the trials behind it, if its worker died or a fixture failed."""
        for scenario in list(self._scenarios.values()):
            if scenario.test == test:
                scenario.end("the test ended without closing its scenario")

    @property
    def has_begun(self) -> bool:
        return self._chosen is not None

    @property
    def is_filtered(self) -> bool:
        return len(self._chosen or ()) < len(self._requests)

    def finish(self) -> list[Result]:
        """Once pytest is through. It does not wait for the case whose worker died."""
        if self.pytest_ran_all:
            wait(request.outcome for cell in self._chosen or () for request in self._requests[cell])
        else:
            self._scheduler.close("pytest stopped early")
        results = [self._result(cell) for cell in self._chosen or ()]
        self._recheck(results)
        self._scheduler.close("pytest stopped early")
        results += [each.result() for each in self._scenarios.values()]
        results.sort(key=lambda each: (each.case, each.dialect))
        return results + invariant_results(results)

    def _recheck(self, results: list[Result]) -> None:
        if self.pytest_ran_all and not self._scheduler.cancelled:
            requests = [each for cell in self._chosen or () for each in self._requests[cell] if each.repeat == 1]
            rechecks = Rechecks(self._suite, self.session, requests, results, self._live.say)
            rechecks.new_ways_to_break_invariants()
            rechecks.failures_beside_a_known_race()
            try:
                self.snapshot = rechecks.against(self._suite.snapshot) if self._suite.snapshot else None
            except InputError as error:  # the verdicts are still wanted
                self.trouble.append(str(error))

    def _result(self, cell: Cell) -> Result:
        return self._suite.result(cell, [each.outcome.result() for each in self._requests[cell]])

    def _gated(self, result: Result) -> Json:
        """With why the gate accepts it, if it does."""
        standing = self._standing(result)
        unjudged = result.verdict == "error" and standing is not Standing.EXCLUDED
        accepted = None if standing.unexpected or unjudged else str(standing)
        return {"result": result.model_dump(exclude={"trials"}), "accepted": accepted}

    def _standing(self, result: Result) -> Standing:
        return self._gate(result).standing(result)

    def _gate(self, *results: Result) -> Gate:
        run = Run(environment=self.session.at_start, results=list(results))
        return gate(run, self._suite.baseline, self._suite.settings.level)

    def _show(self, request: TrialRequest, _: Trial) -> None:
        if not request.feed and all(each.outcome.done() for each in self._requests[request.cell]):
            self._live.finished(result := self._result(request.cell))
            is_new = self._standing(result).unexpected and not self._gate(result).race_behind(result)
            self._failures += result.verdict in ("fail", "flaky") and is_new
            if self._failures == self.most_failures > 0 and not self._scheduler.cancelled:
                self._scheduler.cancel("pytest's --maxfail was reached")
            if self._suite.settings.fail_fast and (self._failures or self._breaks_a_sound_invariant(result)):
                self._scheduler.cancel("--fail-fast stopped the run")

    def _breaks_a_sound_invariant(self, result: Result) -> bool:
        """A new way to break a known-broken one counts only once the case has run again."""
        judged = self._gate(*invariant_results([result]))
        return any(not judged.entry(each) for each in judged.having(Standing.NEW_FAILURE, Standing.UNSEEN))
