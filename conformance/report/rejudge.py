"""A run's verdicts again, from its timelines alone. This also recovers what a killed run had finished."""

from collections import defaultdict
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.referee import judge_file
from conformance.judge.results import INVARIANT_PREFIX, Environment, Result, Run, Selection, Trial
from conformance.report.store import RESULTS, read_run


def rejudge(path: Path) -> Run:
    folder = path.parent if path.name == RESULTS else path
    timelines = sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")]) if folder.is_dir() else [folder]
    # A full disk, or a kill, can leave a timeline with nothing in it.
    timelines = [each for each in timelines if each == folder or each.stat().st_size]
    if not timelines:
        raise InputError(f"{folder}: no timelines here")
    saved = read_run(folder) if (folder / RESULTS).is_file() else None
    results = {(each.case, each.dialect): each for each in saved.results} if saved else {}
    results = {cell: each for cell, each in results.items() if not each.case.startswith(INVARIANT_PREFIX)}
    recorded = {trial.evidence: trial for each in results.values() for trial in each.trials if trial.evidence}
    trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for timeline in timelines:
        plan, trial = judge_file(timeline)
        trial.evidence = timeline.parent.relative_to(folder).as_posix() if folder.is_dir() else None
        trial.repeat = recorded.pop(trial.evidence or "", trial).repeat
        cell = (plan.id, plan.dialect.name)
        about = plan.case.model_dump(include={"level", "title", "basis", "reproduces"})
        results.setdefault(cell, Result(case=cell[0], dialect=cell[1], verdict="error", message="", **about))
        trials[cell].append(trial)
    for cell, result in results.items():
        trials[cell] += [trial for trial in result.trials if trial.evidence is None]
        lost = [trial for trial in result.trials if trial.evidence in recorded]
        trials[cell] += [Trial(verdict="error", message=f"no timeline in {trial.evidence}") for trial in lost]
    judged = [with_trials(each, trials[cell]) if trials[cell] else each for cell, each in sorted(results.items())]
    run = saved or Run(environment=Environment(operator="unknown"), results=[], selection=Selection(cases=[str(path)]))
    return run.model_copy(update={"results": judged + invariant_results(judged)})
