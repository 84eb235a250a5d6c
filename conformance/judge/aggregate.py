"""From trials to results: attempts, repeats, parameter values, and the invariants across cases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import WORST_FIRST, FailingStep, Reason, Result, Trial, Verdict
from conformance.judge.timeline import ATTEMPT


def with_earlier(last: Trial, earlier: Sequence[Trial]) -> Trial:
    """Join the attempts of a trial that ran again: the verdict is the last one's, and any broken invariant counts."""
    broken: dict[str, str] = {}
    for number, attempt in enumerate(earlier, 1):
        for invariant, what in attempt.broken.items():
            when = "in a first attempt" if attempt.reason is Reason.TOO_SLOW else "before the operator died"
            broken.setdefault(invariant, f"{what} ({when}; the timeline is in {ATTEMPT}{number}/)")
    exercised = sorted({*last.exercised, *broken}) if broken else last.exercised
    signatures = {
        invariant: sorted({each for trial in (*earlier, last) for each in trial.signatures.get(invariant, ())})
        for invariant in broken
    }
    found = {"broken": broken | last.broken, "signatures": last.signatures | signatures, "exercised": exercised}
    return last.model_copy(update=found)


def _over_repeats(trials: Sequence[Trial]) -> Verdict:
    verdicts = {trial.verdict for trial in trials}
    return "flaky" if {"pass", "fail"} <= verdicts else min(verdicts, key=WORST_FIRST.index)


def with_trials(result: Result, trials: Iterable[Trial]) -> Result:
    """Return `result`, which names a case and a dialect, with the verdict that its trials give."""
    ordered = sorted(trials, key=lambda trial: (WORST_FIRST.index(trial.verdict), not trial.untestable))
    variants: dict[str, list[Trial]] = defaultdict(list)
    for trial in ordered:
        variants[trial.variant].append(trial)
    verdicts = {name: _over_repeats(repeats) for name, repeats in variants.items()}
    name = min(verdicts, key=lambda each: WORST_FIRST.index(verdicts[each]))
    verdict, deciding = verdicts[name], variants[name][0]
    message = deciding.message
    if verdict == "flaky":
        failures = sum(trial.verdict == "fail" for trial in variants[name])
        message = f"failed {failures} of {len(variants[name])} repeats: {message}"
    if name and verdict not in ("pass", "unsupported"):
        message = f"with {name}: {message}"
    lacking = [each for each, outcome in verdicts.items() if outcome == "unsupported"]
    if verdict == "pass" and lacking:
        message += f"; not run with {' or '.join(lacking)}: {variants[lacking[0]][0].message}"
    steps = {
        (trial.variant, trial.step): FailingStep(variant=trial.variant, id=trial.step_id, words=trial.step)
        for trial in ordered
        if trial.step and trial.verdict == deciding.verdict
    }
    return result.model_copy(
        update={
            "verdict": verdict,
            "message": message,
            "reason": deciding.reason,
            "untestable": deciding.untestable,
            "seconds": max(trial.seconds for trial in ordered),
            "line": deciding.line,
            "failing_steps": sorted(steps.values(), key=lambda step: step.label),
            "expected": deciding.expected,
            "seen": deciding.seen,
            "overrides": list({each.path: each for trial in reversed(ordered) for each in trial.overrides}.values()),
            "trials": [deciding, *(trial for trial in ordered if trial is not deciding)],
        }
    )


def invariant_results(results: Sequence[Result]) -> list[Result]:
    """One result for each dialect and invariant that some timeline exercised."""
    found = []
    for dialect in dict.fromkeys(result.dialect for result in results):
        trials = [(result, trial) for result in results if result.dialect == dialect for trial in result.trials]
        for invariant in INVARIANTS.values():
            if not (exercised := sum(invariant.id in trial.exercised for _, trial in trials)):
                continue
            result = Result(
                case=invariant.id,
                dialect=dialect,
                level=invariant.level,
                title=invariant.title,
                basis=invariant.basis,
                verdict="pass",
                message=f"held on {exercised} timeline(s)",
            )
            if breaks := [(each, trial) for each, trial in trials if invariant.id in trial.broken]:
                result.verdict, result.expected = "fail", invariant.title
                result.failing_steps = [FailingStep(id="invariant", words="invariant")]
                result.exposed_by = list(dict.fromkeys(each.case for each, _ in breaks))
                result.trials = [trial for _, trial in breaks]
                result.seen, result.rerun = result.trials[0].broken[invariant.id], breaks[0][0].rerun
                result.message = f"{result.seen}; exposed by {', '.join(result.exposed_by)}"
            found.append(result)
    return found
