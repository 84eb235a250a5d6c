"""Accepting what a run did, into a baseline or into a snapshot. The store reads and writes the files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.costs import learnt
from conformance.gate.snapshot import differences, findings, learn
from conformance.gate.standing import Gate, Standing, signatures_in, testable
from conformance.gate.transition import obstacles_of, same_steps
from conformance.judge.results import FAILING, Cell, Difference, FailingStep, Result, Run
from conformance.spec.model import Json
from conformance.spec.survey import is_in_survey
from conformance.store.accounts import Samples, add_samples, case_of, is_whole, trials_of
from conformance.store.baseline import (
    Edits,
    KnownFailure,
    edit_baseline,
    is_blank,
    load_baseline,
    shipped_baselines,
    shipped_name,
)
from conformance.store.files import file_of
from conformance.store.runs import read_run
from conformance.store.snapshot import Snapshot, read_snapshot, require_setting, setting_of, write_snapshot


def update_baseline(run: Run, path: Path) -> tuple[Edits, list[Result]]:
    """Write a run into a baseline. Return the edits, and the errors, for which the file keeps whatever it had."""
    gate = Gate(run, None if is_blank(path) else load_baseline(str(path.absolute())), "advisory")
    if gate.obstacles:
        raise InputError(f"cannot make a baseline from this run; run it again. {' '.join(gate.obstacles)}")
    if races := _published_races(run) if is_blank(path) else {}:
        edit_baseline(path, Edits(added=races))
        gate = Gate(run, load_baseline(str(path.absolute())), "advisory")
    edits = Edits(passing=_passing(gate))
    for cell, entry in gate.entries.items():
        result = gate.results.get(cell)
        is_gone = result and gate.standing(result) in (Standing.FIXED, Standing.LOST_SUPPORT)
        if is_gone or not gate.in_catalogue(entry.case):
            edits.removed[cell] = entry
        elif result and (keys := _amended_keys(gate, entry, result)):
            edits.updated[cell] = keys
    for result in gate.having(Standing.NEW_FAILURE, Standing.UNSEEN, Standing.UNGATED):
        if result.verdict in FAILING and not gate.entry(result):
            edits.added[result.cell] = _new_keys(gate, result)
    for result in run.results:
        if (costs := learnt(result, gate.known_costs(result))) != gate.known_costs(result):
            edits.costs[result.cell] = costs
    edit_baseline(path, edits)
    return replace(edits, added=races | edits.added), gate.having(Standing.ERROR)


def _published_races(run: Run) -> dict[Cell, Json]:
    """Find the races of the run's release in its shipped baseline, since a few runs do not meet them all."""
    where = run.environment
    name = shipped_name(f"{where.operator}-{where.operator_version}", where.suite)
    if name not in (shipped := shipped_baselines()):
        return {}
    dialects = {each.dialect for each in run.results}
    races = (each for each in load_baseline(str(shipped[name])).known or [] if each.flaky and each.dialect in dialects)
    return {(each.case, each.dialect): each.to_json() for each in races}


def as_pins(steps: Sequence[FailingStep]) -> list[Json]:
    return [step.model_dump(exclude_defaults=True) for step in sorted(steps, key=lambda step: step.label)]


def _new_keys(gate: Gate, result: Result) -> Json:
    keys: Json = {"flaky": True} if _is_racy(gate, result) else {}
    keys["failsAt"] = as_pins(result.failing_steps)
    if result.exposed_by:
        keys["exposedBy"] = sorted(result.exposed_by)
    return keys | {"reason": "", "link": result.reproduces[0] if len(result.reproduces) == 1 else ""}


def _amended_keys(gate: Gate, entry: KnownFailure, result: Result) -> Json:
    keys: Json = {}
    pins, steps = entry.pins or [], result.failing_steps
    tested, is_flaky = testable(pins, result), entry.flaky or _is_racy(gate, result)
    if gate.standing(result) is Standing.CHANGED_STEP:
        keys["failsAt"] = as_pins(steps)
    elif result.verdict in FAILING and pins and same_steps(tested, steps) and all(step.id for step in steps):
        # The same failure gets its identity, if it was pinned by words, and its present words.
        renewed = as_pins([*steps, *(pin for pin in pins if pin not in tested)])
        if renewed != as_pins(pins):
            keys["failsAt"] = renewed
    if result.exposed_by and (entry.exposed_by is not None or (not is_flaky and gate.is_conclusive(result))):
        # A case that did not break the invariant may have been lucky, so it stays until it leaves the catalogue.
        cases = {*result.exposed_by, *filter(gate.in_catalogue, entry.exposed_by or [])}
        if cases != set(entry.exposed_by or []):
            keys["exposedBy"] = sorted(cases)
    if entry.signatures is not None and (new := signatures_in(result.trials, result.case) - set(entry.signatures)):
        keys["signatures"] = sorted({*new, *entry.signatures})
    if is_flaky and not entry.flaky:
        keys["flaky"] = True
    return keys


def _is_racy(gate: Gate, result: Result) -> bool:
    """An invariant is racy if every trial that broke it has a repeat that did not, as then a whole run may hold it."""
    if not result.exposed_by:
        return result.verdict == "flaky"
    return all(gate.is_a_race(result, case) for case in result.exposed_by)


def _passing(gate: Gate) -> dict[str, set[str]]:
    passing = {case: set(dialects) for case, dialects in gate.passing.items() if gate.in_catalogue(case)}
    for result in gate.run.results:
        standing = gate.standing(result)
        only_met_a_race = standing is Standing.KNOWN and not gate.entry(result)
        if standing in (Standing.UNTESTABLE, Standing.EXCLUDED) or only_met_a_race:
            continue
        # An invariant is never `unsupported`, so a record of its passes would guard nothing.
        if result.verdict == "pass" and not result.is_invariant:
            passing.setdefault(result.case, set()).add(result.dialect)
        elif result.verdict in (*FAILING, "unsupported"):
            passing.get(result.case, set()).discard(result.dialect)
    return passing


def update_snapshot(paths: Sequence[Path], out: Path, as_races: bool = False) -> tuple[Snapshot, list[Difference]]:
    """Write the runs into the snapshot at `out`, and return it with what that changed."""
    runs = [(file_of(path).parent, read_run(path)) for path in paths]
    snapshot = read_snapshot(out) if out.exists() else Snapshot(setting_of(runs[0][1].environment))
    samples: Samples = {}
    for folder, run in runs:
        if obstacles := obstacles_of(run):
            raise InputError(f"cannot make a snapshot from {folder}; run it again. {' '.join(obstacles)}")
        if not is_whole(folder, trials_of(run.all_results)):
            raise InputError(f"{folder} has no accounts; run it again with --account")
        require_setting(snapshot, setting_of(run.environment), out)
        add_samples(samples, folder, trials_of(run.all_results, with_errors=False))
    changed = differences(findings(snapshot, samples))
    learn(snapshot, samples, as_races)
    if catalogue := {case for _, run in runs for case in run.selection.catalogue}:
        # Only a run of the whole survey can tell which submissions are no longer generated.
        whole = (run for _, run in runs if not (run.selection.cases or run.selection.shard))
        generated = {(each.dialect, each.case) for run in whole for each in run.survey}
        surveyed = {dialect for dialect, _ in generated}
        snapshot.cases = {
            key: each
            for key, each in snapshot.cases.items()
            if case_of(key) in catalogue or key in generated or (is_in_survey(key[1]) and key[0] not in surveyed)
        }
    write_snapshot(snapshot, out)
    return snapshot, changed
