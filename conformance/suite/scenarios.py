"""The case that a Python test writes step by step, in the process that owns the cluster."""

import hashlib
import re
from collections import deque
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.aggregate import with_trials
from conformance.judge.results import Result, Trial
from conformance.spec import catalogue, checks
from conformance.spec.case import NO_EXPECTATION, CaseFile, parse_variant
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.model import Json
from conformance.spec.plan import Plan, plans
from conformance.spec.yamlfile import Document
from conformance.suite.batches import Batch
from conformance.suite.session import Session
from conformance.suite.settings import Settings
from conformance.trial.requests import TrialRequest
from conformance.trial.stepwise import StepFeed


class OpenScenario:
    """`about` has id, dialect, test, file, line, rerun, stopsOperator, and under `case` the title, level and basis."""

    def __init__(self, about: Json, settings: Settings, session: Session) -> None:
        self._about, self._settings, self._session = about, settings, session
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
        """Ends the trial, if it still runs."""
        self.end(trouble := trouble or ("" if self._expects else NO_EXPECTATION))
        trial = self._request.outcome.result() if self._request else Trial(verdict="error", message=trouble)
        about = self._about
        blank = Result(
            case=about["id"], dialect=about["dialect"], verdict="error", message="", file=about["file"], **about["case"]
        )
        blank.rerun = about["rerun"]
        return with_trials(blank, [trial])

    def _plan(self, case: Json, data: Json) -> Plan:
        document = Document(Path(self._about["file"]), case, {(): data["line"]})
        variant = parse_variant(document, case)
        manifest = read_manifest(Path(variant.manifest)) if variant.manifest else []
        file = CaseFile(self._about["id"], document, {"": variant}, manifest)
        checks.check_case(file, catalogue.known_dialects(self._session.dialects))
        path = self._settings.template
        template = Template(str(path), read_manifest(path)) if path else None
        [plan] = plans(file, self._dialect, self._settings.time_scale, template)
        return plan.model_copy(update={"stepwise": True, "lines": [*self._lines, data["line"]]})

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
