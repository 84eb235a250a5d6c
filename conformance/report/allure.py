"""`allure-results/`, made from the results so that merged shards have it too."""

import hashlib
import html
import time
import uuid
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from allure_commons.logger import AllureFileLogger
from allure_commons.model2 import Attachment, Label, Link, StatusDetails, TestResult, TestStepResult

from conformance.gate.causes import cause_of
from conformance.judge.results import Result, Trial
from conformance.report import your_job
from conformance.report.ci import one_sentence, outcome, properties, run_findings
from conformance.report.evidence import Sheet, telling_trials
from conformance.report.text import is_web_link, one_line, printable, tail
from conformance.report.wording import chronicle, explanation, trial_name
from conformance.store.files import write_file

MAX_ATTACHMENT = 64 * 1024

_SEVERITIES = {"core": "critical", "extended": "normal", "advisory": "minor"}
_STATUSES = {"passed": "passed", "failure": "failed", "error": "broken", "skipped": "skipped"}
_STEP_STATUSES = _STATUSES | {"failed": "failed", "pass": "passed", "fail": "failed", "unsupported": "skipped"}


def write_allure(sheets: Sequence[Sheet], folder: Path) -> None:
    """Write the runs into a new folder."""
    logger, lines = AllureFileLogger(folder), []
    for number, sheet in enumerate(sheets, 1):
        writer = _Writer(logger, sheet, among_others=len(sheets) > 1)
        for result in sheet.gate.run.results:
            logger.report_result(writer.result(result))
        for name, tag, text in run_findings(sheet.gate):
            logger.report_result(writer.test(name, "gate", tag, StatusDetails(message=printable(text))))
        prefix = f"run{number}." if len(sheets) > 1 else ""
        for key, value in properties(sheet.gate.run.environment).items():
            if text := one_line(value):
                lines.append(f"{prefix}{key}={text}\n".replace("\\", "\\\\"))
    write_file(folder / "environment.properties", "".join(lines))


class _Writer:
    def __init__(self, logger: AllureFileLogger, sheet: Sheet, among_others: bool) -> None:
        self._logger, self._sheet = logger, sheet
        # Alone, a run's name stays out of the history id, so that history follows a case from release to release.
        self._run = [printable(sheet.name)] if among_others else []
        try:
            self._epoch = datetime.fromisoformat(sheet.gate.run.started).timestamp()
        except ValueError:
            self._epoch = time.time()

    def test(self, case: str, dialect: str, tag: str, details: StatusDetails) -> TestResult:
        case, dialect = printable(case), printable(dialect)
        suites = [*self._run, dialect, case.partition("/")[0]]
        full_name = " ".join([*self._run, case, f"[{dialect}]"])
        identity = hashlib.sha256(full_name.encode()).hexdigest()[:32]
        return TestResult(
            uuid=str(uuid.uuid4()),
            historyId=identity,
            testCaseId=identity,
            name=case,
            fullName=full_name,
            titlePath=suites,
            status=_STATUSES[tag],
            statusDetails=details,
            labels=[Label(*each) for each in zip(("parentSuite", "suite", "subSuite"), suites, strict=False)],
            start=self._at(0),
            stop=self._at(0),
        )

    def result(self, result: Result) -> TestResult:
        gate = self._sheet.gate
        tag, entry = outcome(gate, result), gate.entry(result)
        details = StatusDetails(flaky=result.verdict == "flaky")
        if tag != "passed":
            details.message, details.trace = one_sentence(gate, result), printable(explanation(gate, result))
        test = self.test(result.case, result.dialect, tag, details)
        test.stop = self._at(result.seconds)
        test.name = printable(your_job.with_caveat(result.title or result.case, result))
        if result.rerun:
            test.descriptionHtml = f"<p>Rerun: <code>{html.escape(printable(result.rerun))}</code></p>"
        test.labels.append(Label("severity", _SEVERITIES[result.level]))
        test.labels += [Label("tag", each) for each in (result.level, str(gate.standing(result)))]
        cause = cause_of(gate.run.environment, result)
        issues = dict.fromkeys([*(cause.links if cause else ()), (entry and entry.link) or ""])
        links = [("link", result.basis, "Basis"), *(("issue", url, url) for url in issues)]
        links += [("link", url, "The case comes from") for url in result.reproduces if url not in issues]
        test.links = [Link(kind, printable(url), printable(name)) for kind, url, name in links if is_web_link(url)]
        trials = [self._trial(result, trial) for trial in result.trials]
        test.steps, test.attachments = (trials[0].steps, trials[0].attachments) if len(trials) == 1 else (trials, [])
        test.attachments += self._attach(
            {"case": gate.run.sources.get(result.case, "")} if self._is_news(result) else {}
        )
        return test

    def _trial(self, result: Result, trial: Trial) -> TestStepResult:
        whole = TestStepResult(name=printable(trial_name(result, trial)), status=_STEP_STATUSES.get(trial.verdict))
        whole.start, whole.stop = self._at(0), self._at(trial.seconds)
        for step in trial.steps:
            part = TestStepResult(name=printable(step.text), status=_STEP_STATUSES[step.status])
            if step.start is not None and step.end is not None:
                part.start, part.stop = self._at(step.start), self._at(step.end)
            if step.status in ("failed", "error"):
                part.statusDetails = StatusDetails(message=printable(trial.message))
            whole.steps.append(part)
        if self._is_news(result) and trial in telling_trials(result):
            evidence = self._sheet.evidence(result, trial)
            texts = {"job.yaml": evidence.manifest, "operator log": evidence.operator_log}
            if past := evidence.history:
                texts |= {"timeline": chronicle(past)} | {f"log of {pod}": log for pod, log in past.logs.items()}
            whole.attachments = self._attach(texts)
        return whole

    def _is_news(self, result: Result) -> bool:
        """Only such a result gets copies of its evidence, which for all would outweigh the evidence itself."""
        return self._sheet.gate.standing_at_any_level(result).unexpected

    def _attach(self, texts: dict[str, str]) -> list[Attachment]:
        attachments = []
        for name, text in texts.items():
            if text:
                source = f"{uuid.uuid4()}-attachment.txt"
                self._logger.report_attached_data(printable(tail(text, MAX_ATTACHMENT)), source)
                attachments.append(Attachment(printable(name), source, "text/plain"))
        return attachments

    def _at(self, seconds: float) -> int:
        return round((self._epoch + seconds) * 1000)
