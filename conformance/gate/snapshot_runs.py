"""The differential gate on finished runs: `conformance snapshot`, and its part of `conformance compare`."""

from collections.abc import Sequence
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.differences import differences, findings
from conformance.gate.samples import Samples, add_samples, case_of, is_whole, judged, trials_of
from conformance.gate.snapshot import Snapshot, learn, setting_of
from conformance.gate.snapshot_file import read_snapshot, require_setting, write_snapshot
from conformance.gate.standing import gate
from conformance.judge.results import Difference, Run
from conformance.store.runs import file_of, read_run


def accept(paths: Sequence[Path], out: Path, as_races: bool = False) -> tuple[Snapshot, list[Difference]]:
    """Writes the runs into the snapshot at `out`, and returns it with what that changed."""
    runs = [(file_of(path).parent, read_run(path)) for path in paths]
    snapshot = read_snapshot(out) if out.exists() else Snapshot(setting_of(runs[0][1].environment))
    samples: Samples = {}
    for folder, run in runs:
        if obstacles := gate(run, None).obstacles:
            raise InputError(f"cannot make a snapshot from {folder}; run it again. {' '.join(obstacles)}")
        if not is_whole(folder, trials_of(run.results)):
            raise InputError(f"{folder} has no accounts; run it again with --account")
        require_setting(snapshot, setting_of(run.environment), out)
        add_samples(samples, folder, judged(trials_of(run.results)))
    changed = differences(findings(snapshot, samples))
    learn(snapshot, samples, as_races)
    if catalogue := {case for _, run in runs for case in run.selection.catalogue}:
        snapshot.cases = {key: each for key, each in snapshot.cases.items() if case_of(key) in catalogue}
    write_snapshot(snapshot, out)
    return snapshot, changed


def between(base: tuple[Path, Run], head: tuple[Path, Run]) -> tuple[list[Difference], str]:
    """What the operator does otherwise in `head`, and a note on what could not be compared."""
    if setting_of(base[1].environment) != setting_of(head[1].environment):
        return [], "the runs differ in node or time scale, so what the operator did is not compared"
    sides = [(file_of(path).parent, judged(trials_of(run.results))) for path, run in (base, head)]
    whole = all(is_whole(*side) for side in sides)
    try:
        before, after = (add_samples({}, *side, whole=whole) for side in sides)
    except InputError as error:  # the verdicts can still be compared
        return [], f"what the operator did is not compared: {error}"
    if not (before and after):
        return [], ""
    note = "" if whole else "only the watched objects are compared, as made; run both with --account for the rest"
    return differences(findings(learn(Snapshot({}), before), after)), note
