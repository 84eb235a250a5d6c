"""Timelines that hold `[redacted]` in place of credentials, and still give the verdict of the live run."""

from contextlib import suppress

from conformance.judge.referee import judge, plan_of
from conformance.judge.results import Trial
from conformance.judge.timeline import Entry
from conformance.redaction.redactor import Redactor


def replay(entries: list[Entry]) -> Trial:
    if "trial" in entries[-1]:
        return Trial.model_validate(entries[-1]["trial"])
    return judge(entries, plan_of(entries), entries[0]["started"])


def reconcile(live: Trial, redacted: list[Entry], redactor: Redactor) -> Trial:
    """`live` without credentials. If `redacted` would be judged otherwise, its last entry gets that trial."""
    with suppress(Exception):  # whatever the redaction did to the plan or an object, the live verdict stands
        if _findings(replayed := replay(redacted)) == _findings(live):
            return replayed
    trial = Trial.model_validate(redactor.json(live.model_dump()))
    trial.variant = redacted[0]["plan"].get("variant", "")
    if quoted := trial.seen:
        trial.seen = redactor.excerpt(quoted)
        trial.message = trial.message.replace(quoted, trial.seen)
    redacted[-1]["trial"] = trial.model_dump()
    return trial


def _findings(trial: Trial) -> object:
    return trial.verdict, [step.status for step in trial.steps], sorted(trial.broken), trial.exercised
