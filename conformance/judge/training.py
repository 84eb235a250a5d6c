"""What a trial of real training adds to its result: each rank's steps against time, and what a fault cost."""

from conformance.judge.observed import Observed
from conformance.judge.results import Trial
from conformance.spec import groups, paths
from conformance.spec.job import MAIN


def add_training(trial: Trial, observed: Observed) -> None:
    generations = observed.progress(MAIN).generations
    reports = sorted((each for generation in generations for each in generation.reports), key=lambda each: each.t)
    if not (steps := [each for each in reports if each.event == "step"]):
        return
    for each in sorted(reports, key=lambda each: each.rank):
        if each.event in ("start", "step"):
            trial.series.setdefault(f"step: rank {each.rank}", []).append((each.t, each.step))
    submitted = next(at for at, effects in enumerate(observed.plan.effects) if effects.submits and effects.job == MAIN)
    trial.measurements["firstStep"] = round(steps[0].t - (trial.steps[submitted].start or 0), 2)
    if observed.acted_at[-1] > steps[0].t and any(each.steps("done") for each in generations):
        done = [step for each in generations for step in each.steps("step")]
        trial.measurements |= {"stepsRedone": len(done) - len(set(done)), "restartsCharged": _charged(observed)}


def _charged(observed: Observed) -> int:
    """Counts restarts of the whole job, or else what a backoff limit counts: failed pods, or restarts within pods."""
    training, job = observed.plan.dialect.training, observed.job(MAIN)
    assert training and job
    family = [job, *observed.owned(MAIN)]
    if training.restarts and (whole := max(paths.read(each.raw, training.restarts) or 0 for each in family)):
        return int(whole)
    failed = [paths.read(each.raw, "status.failed") or 0 for each in family if each.raw["apiVersion"] == "batch/v1"]
    counted = groups.launchers(observed.groups[MAIN]) or groups.ranked(observed.groups[MAIN])
    return max([*failed, sum(pod.restarts for each in counted for pod in observed.pods(MAIN, each.key))])
