"""What pytest's items ask of the process that owns the cluster. They may be in a worker, so all of it is JSON."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.gate.causes import likely_failures
from conformance.gate.standing import Gate, Standing, gate
from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.results import Result, Run, SnapshotCheck, Trial
from conformance.report.text import count
from conformance.spec import catalogue, checks
from conformance.spec.case import NO_EXPECTATION, CaseFile, parse_variant
from conformance.spec.manifest import read_manifest
from conformance.spec.model import Document, Json
from conformance.spec.plan import Plan, plans
from conformance.suite import survey
from conformance.suite.rechecks import Rechecks
from conformance.suite.scheduler import Batch
from conformance.suite.selection import Suite
from conformance.suite.session import Session
from conformance.suite.submission import SurveyRequest, namespace_prefix
from conformance.suite.terminal import Live
from conformance.trial.all_kinds import AllKindsWatch
from conformance.trial.requests import Cell, StepFeed, TrialRequest


class Service:
    def __init__(
        self, suite: Suite, session: Session, live: Live, break_off: Callable[[], None], all_kinds: AllKindsWatch | None
    ) -> None:
        self.session, self.break_off = session, break_off
        self._suite, self._live, self._scheduler = suite, live, session.scheduler
        self._requests = suite.requests(session.dialects, all_kinds, likely_failures(session.at_start))
        self._chosen: list[Cell] | None = None
        self._scenarios: dict[Cell, _OpenScenario] = {}
        self.trouble: list[str] = []
        self.snapshot: SnapshotCheck | None = None
        self.survey: list[Result] = []
        self._generated: list[SurveyRequest] = []
        if all_kinds and suite.survey:
            self._generated = survey.chosen(session.setup, suite.survey, suite.options, all_kinds, live.say)
        self.only_collects = self.pytest_ran_all = False
        self.most_failures = self._failures = 0

    def call(self, name: str, *arguments: Any) -> Any:
        methods: list[Any] = [self.briefing, self.begin, self.result, self.open, self.step, self.access, self.close]
        return {each.__name__: each for each in methods}[name](*arguments)

    def briefing(self) -> Json:
        dialects = [each.name for each in self.session.dialects]
        cases = {
            os.path.abspath(file.path): (case, file.case.level, [d for d in dialects if (case, d) in self._requests])
            for case, file in self._suite.selected.items()
        }
        return {"cases": cases, "dialects": dialects}

    def begin(self, cells: list[Cell]) -> None:
        """Starts the cases that pytest's filters left. Every worker calls this, with the same list."""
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
        """Waits for the result."""
        return self._gated(self._result((case, dialect)))

    def open(self, about: Json) -> None:
        scenario = _OpenScenario(about, self._suite, self.session)
        self._scenarios[about["id"], about["dialect"]] = scenario

    def step(self, case: str, dialect: str, data: Json) -> Json | None:
        """Takes a step of a scenario, and returns its result if that was the last."""
        scenario = self._scenarios[case, dialect]
        return None if scenario.take(data) else self._gated(scenario.result())

    def access(self, case: str, dialect: str) -> Json:
        cluster, namespace = self.session.setup.cluster, self._scenarios[case, dialect].namespace
        return {"kubeconfig": cluster.kubeconfig, "context": cluster.context, "namespace": namespace}

    def close(self, case: str, dialect: str, trouble: str) -> Json:
        return self._gated(self._scenarios[case, dialect].result(trouble))

    def test_is_over(self, test: str) -> None:
        """Ends the test's scenario, which would hold up other trials if its worker died or a fixture failed."""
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
        """Returns all results, once pytest is through. That includes a case whose worker died before it ended."""
        if self.pytest_ran_all:
            wait(request.outcome for cell in self._chosen or () for request in self._requests[cell])
        else:
            self._scheduler.close("pytest stopped early")
        results = [self._result(cell) for cell in self._chosen or ()]
        if self.is_filtered and not self._suite.options.patterns:
            self._generated = []
        panics = self.session.setup.operator.panics
        with panics.probing() if self._generated else nullcontext():
            self._take_survey()
            self._recheck(results)
        if self.survey:  # a job that is being deleted may panic once more
            panics.take(namespace_prefix(self.session.setup), 0)
        self._scheduler.close("pytest stopped early")
        results += [each.result() for each in self._scenarios.values()]
        results.sort(key=lambda each: (each.case, each.dialect))
        return results + invariant_results(results)

    def _take_survey(self) -> None:
        """It comes after the cases, as its load would slow the operator under their timers."""
        if self._generated and self.pytest_ran_all and not (self._scheduler.cancelled or self.only_collects):
            self._live.say(f"Making {count(len(self._generated), 'generated submission')}.")
            self._scheduler.on_outcome = lambda *_: None
            self._scheduler.add(self._generated)
            self.survey = survey.results_of(self._generated)
            known = self._suite.snapshot.cases if self._suite.snapshot else {}
            lost = [each for each in self.survey if each.verdict == "error" and (each.dialect, each.case) in known]
            if lost and not self._scheduler.cancelled:
                first = f"{lost[0].case}: {lost[0].message}"
                self.trouble.append(f"{count(len(lost), 'submission')} of the snapshot left no account; {first}")

    def _recheck(self, results: list[Result]) -> None:
        if self.pytest_ran_all and not self._scheduler.cancelled:
            requests = [each for cell in self._chosen or () for each in self._requests[cell] if each.repeat == 1]
            requests += [each for each in self._generated if each.repeat == 1 and each.outcome.done()]
            rechecks = Rechecks(self._suite, self.session, requests, results, self._live.say, self.survey)
            rechecks.new_ways_to_break_invariants()
            rechecks.failures_beside_a_known_race()
            try:
                self.snapshot = rechecks.against(self._suite.snapshot) if self._suite.snapshot else None
            except InputError as error:  # the verdicts are still wanted
                self.trouble.append(str(error))

    def _result(self, cell: Cell) -> Result:
        return self._suite.result(cell, [each.outcome.result() for each in self._requests[cell]])

    def _gated(self, result: Result) -> Json:
        """Returns the result, and why the gate accepts it if it does."""
        standing = self._gate(result).standing(result)
        unjudged = result.verdict == "error" and standing is not Standing.EXCLUDED
        accepted = None if standing.unexpected or unjudged else str(standing)
        return {"result": result.model_dump(exclude={"trials"}), "accepted": accepted}

    def _gate(self, *results: Result) -> Gate:
        run = Run(environment=self.session.at_start, results=list(results))
        return gate(run, self._suite.baseline, self._suite.options.level)

    def _show(self, request: TrialRequest, _: Trial) -> None:
        if not request.feed and all(each.outcome.done() for each in self._requests[request.cell]):
            result = self._result(request.cell)
            if result.trials[0].steps or not self._scheduler.cancelled:  # else it never started
                self._live.finished(result)
            judged = self._gate(result)
            is_new = judged.standing(result).unexpected and not judged.race_behind(result)
            self._failures += result.verdict in ("fail", "flaky") and is_new
            if self._failures == self.most_failures > 0 and not self._scheduler.cancelled:
                self._scheduler.cancel("pytest's --maxfail was reached")
            if self._suite.options.fail_fast and (self._failures or self._breaks_a_sound_invariant(result)):
                self._scheduler.cancel("--fail-fast stopped the run")

    def _breaks_a_sound_invariant(self, result: Result) -> bool:
        """A new way to break a known-broken one counts only once the case has run again."""
        judged = self._gate(*invariant_results([result]))
        return any(not judged.entry(each) for each in judged.having(Standing.NEW_FAILURE, Standing.UNSEEN))


class _OpenScenario:
    """The case that a Python test writes step by step. `about` comes from `plugin.fixture.Scenario`."""

    def __init__(self, about: Json, suite: Suite, session: Session) -> None:
        self._about, self._suite, self._session = about, suite, session
        self._dialect = next(each for each in session.dialects if each.name == about["dialect"])
        self._case: Json = about["case"] | {"steps": []}
        self._lines = [about["line"]]
        self._request: TrialRequest | None = None
        self._expects = False
        self.test: str = about["test"]

    @property
    def namespace(self) -> str:
        if not (self._request and self._request.feed):
            raise InputError("the scenario has no namespace until submit()")
        return self._request.feed.namespace

    def take(self, data: Json) -> bool:
        """`data` has a `step`, its `line`, and for the first step the job under `case`. False if the trial is over."""
        plan = self._plan(case := self._case | data["case"] | {"steps": [*self._case["steps"], data["step"]]}, data)
        if plan.operator_actions and not self._about["stopsOperator"]:
            raise InputError("a test that stops the operator needs @pytest.mark.conformance(stops_operator=True)")
        self._case, self._lines = case, plan.lines
        self._expects = any(step.is_expectation for step in plan.steps)
        if self._request is None:
            self._request = self._start(plan)
        assert self._request.feed
        return self._request.feed.give(plan, self._request.outcome)

    def end(self, trouble: str) -> None:
        if self._request and self._request.feed:
            self._request.feed.end(trouble)

    def result(self, trouble: str = "") -> Result:
        """Ends the trial if it still runs, and returns its result."""
        self.end(trouble := trouble or ("" if self._expects else NO_EXPECTATION))
        trial = self._request.outcome.result() if self._request else Trial(verdict="error", message=trouble)
        about = self._about
        names = {"case": about["id"], "dialect": about["dialect"], "file": about["file"], "rerun": about["rerun"]}
        return with_trials(Result(verdict="error", message="", **names, **about["case"]), [trial])

    def _plan(self, case: Json, data: Json) -> Plan:
        document = Document(Path(self._about["file"]), case, {(): data["line"]})
        variant = parse_variant(document, case)
        manifest = read_manifest(Path(variant.manifest)) if variant.manifest else []
        file = CaseFile(self._about["id"], document, {"": variant}, manifest)
        checks.check_case(file, catalogue.known_dialects(self._session.dialects))
        [plan] = plans(file, self._dialect, self._suite.options.timing.scale, self._suite.template)
        return self._suite.as_run(plan).model_copy(update={"stepwise": True, "lines": [*self._lines, data["line"]]})

    def _start(self, plan: Plan) -> TrialRequest:
        digest = hashlib.sha256(plan.id.encode()).hexdigest()[:6]
        name = re.sub(r"[^\w-]+", "-", plan.id.rpartition("/")[2])[:80]
        request = TrialRequest(plan, f"evidence/tests/{name}-{digest}/{plan.dialect.name}", feed=StepFeed())
        if lack := self._session.setup.lacks(plan):
            request.outcome.set_result(request.unrun("unsupported", *lack))
        else:
            batch = Batch(deque([request]), "lockstep" if self._about["stopsOperator"] else "shared")
            self._session.scheduler.add_batches([batch])
        return request
