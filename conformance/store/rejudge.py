"""A run's verdicts again, from its timelines alone. This also recovers what a killed run had finished."""

import re
from collections import defaultdict
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.attempts import with_earlier
from conformance.judge.redacted import replay
from conformance.judge.results import INVARIANT_PREFIX, Environment, Result, Run, Selection, Trial
from conformance.judge.timeline import ATTEMPT, OBJECTS_NAME, read_timeline
from conformance.store.runs import RESULTS, read_run

_RECHECK = rf"_recheck\d+(/{ATTEMPT}\d+)?$"


def rejudge(path: Path) -> Run:
    folder = path.parent if path.name == RESULTS else path
    found = [*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")]
    found = [each for each in found if each.name != OBJECTS_NAME and not re.search(_RECHECK, each.parent.as_posix())]
    timelines = sorted(ownfiles.listed(folder, found)) if folder.is_dir() else [folder]
    # A full disk, or a kill, can leave a timeline with nothing in it.
    timelines = [each for each in timelines if each == folder or each.stat().st_size]
    if not timelines:
        raise InputError(f"{folder}: no timelines here")
    saved = read_run(folder) if (folder / RESULTS).is_file() else None
    results = {(each.case, each.dialect): each for each in saved.results} if saved else {}
    results = {cell: each for cell, each in results.items() if not each.case.startswith(INVARIANT_PREFIX)}
    recorded = {trial.evidence: trial for each in results.values() for trial in each.trials if trial.evidence}
    trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for timeline, earlier in _with_attempts(timelines).items():
        blank, trial = _judged(timeline)
        trial = with_earlier(trial, [_judged(each)[1] for each in earlier])
        trial.evidence = timeline.parent.relative_to(folder).as_posix() if folder.is_dir() else None
        trial.repeat = recorded.pop(trial.evidence or "", trial).repeat
        results.setdefault(cell := (blank.case, blank.dialect), blank)
        trials[cell].append(trial)
    for cell, result in results.items():
        trials[cell] += [trial for trial in result.trials if trial.evidence is None]
        lost = [trial for trial in result.trials if trial.evidence in recorded]
        trials[cell] += [Trial(verdict="error", message=f"no timeline in {trial.evidence}") for trial in lost]
    judged = [with_trials(each, trials[cell]) if trials[cell] else each for cell, each in sorted(results.items())]
    run = saved or Run(environment=Environment(operator="unknown"), results=[], selection=Selection(cases=[str(path)]))
    return run.model_copy(update={"results": judged + invariant_results(judged)})


def _with_attempts(timelines: list[Path]) -> dict[Path, list[Path]]:
    """Each trial's last timeline, and those of the attempts before it."""
    trials: dict[Path, list[Path]] = {each: [] for each in timelines}
    attempts = [each for each in timelines if re.fullmatch(rf"{ATTEMPT}\d+", each.parent.name)]
    for attempt in sorted(attempts, key=lambda each: int(each.parent.name.removeprefix(ATTEMPT))):
        if (last := attempt.parent.parent / attempt.name) in trials:
            trials[last].append(attempt)
            del trials[attempt]
    return trials


def _judged(timeline: Path) -> tuple[Result, Trial]:
    """The trial, and a result that says only what it is about."""
    entries = read_timeline(timeline)
    try:
        plan = entries[0]["plan"]
        about = {key: value for key, value in plan["case"].items() if key in ("level", "title", "basis", "reproduces")}
        blank = Result(case=plan["id"], dialect=plan["dialect"]["name"], verdict="error", message="", **about)
        return blank, replay(entries)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{timeline}: a damaged timeline ({str(error).splitlines()[0]})") from error
