"""Judging a timeline that has been written, also one that holds `[redacted]` in place of credentials."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.entries import parse
from conformance.judge.referee import Referee
from conformance.judge.results import Trial
from conformance.judge.timeline import stream_timeline
from conformance.redaction.redactor import Redactor
from conformance.spec.model import RECORDED, Json
from conformance.spec.plan import Plan


def plan_of(lines: list[Json]) -> Plan:
    return Plan.model_validate(lines[0]["plan"], context=RECORDED)


def judge(lines: Iterable[Json], plan: Plan, started: float = 0) -> Trial:
    referee = Referee(plan, started)
    for line in lines:
        referee.feed(parse(line))
    return referee.trial()


def judge_file(path: Path) -> tuple[Plan, Trial]:
    header = next(lines := stream_timeline(path))
    try:
        plan = plan_of([header])
        return plan, judge(chain([header], lines), plan, header["started"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: a damaged timeline ({str(error).splitlines()[0]})") from error


def replay(lines: list[Json]) -> Trial:
    """The verdict that the live run gave."""
    if "trial" in lines[-1]:
        return Trial.model_validate(lines[-1]["trial"])
    return judge(lines, plan_of(lines), lines[0]["started"])


def reconcile(live: Trial, redacted: Iterable[Json], last: Json, redactor: Redactor) -> Trial:
    """Returns `live` without credentials. The `last` line gets that trial if the lines would be judged otherwise."""
    header = next(lines := chain(redacted, [last]))
    with suppress(Exception):  # whatever the redaction did to the plan or an object, the live verdict stands
        replayed = judge(chain([header], lines), plan_of([header]), header["started"])
        if _findings(replayed) == _findings(live):
            return replayed
    trial = Trial.model_validate(redactor.json(live.model_dump()))
    trial.variant = header["plan"].get("variant", "")
    if quoted := trial.seen:
        trial.seen = redactor.excerpt(quoted)
        trial.message = trial.message.replace(quoted, trial.seen)
    last["trial"] = trial.model_dump()
    return trial


def _findings(trial: Trial) -> object:
    return trial.verdict, [step.status for step in trial.steps], sorted(trial.broken), trial.exercised
