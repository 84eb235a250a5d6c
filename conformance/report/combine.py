"""`conformance report`: one report from several run folders."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.gate.standing import Gate, gate
from conformance.judge.results import Level, Run
from conformance.report.publish import publish, render, save
from conformance.store.baseline import Baseline
from conformance.store.evidence import Sheet, evidence_files
from conformance.store.merge import Source, group_shards, merge, names
from conformance.store.outfolder import clear, hold
from conformance.store.runs import ALLURE, CARRIED, RESULTS, file_of, read_run, writing


def combine(paths: Sequence[Path], out: Path, baseline: Baseline | None, level: Level) -> list[Gate]:
    """Publish to `out`, and return the gate of each whole run."""
    groups = group_shards([Source(path, read_run(path)) for path in paths])
    runs = [merge(group) for group in groups]
    inputs = [file_of(path).resolve() for path in paths]
    if inputs == [(out / RESULTS).resolve()]:
        return [publish(runs[0], out, baseline, level)]
    for path, file in zip(paths, inputs, strict=True):
        if inputs.count(file) > 1:
            raise InputError(f"{path} is named twice")
        if file == (out / RESULTS).resolve() or file.is_relative_to((out / CARRIED).resolve()):
            raise InputError(f"a report in {out} would overwrite {path}; choose another --out")
    with hold(out, CARRIED, ALLURE):
        sources = [source for group in groups for source in group]
        clear(out, keep=[file for each in sources for file in evidence_files(each.run, file_of(each.path).parent)])
        return _publish_groups(groups, out, baseline, level)


def _publish_groups(groups: list[list[Source]], out: Path, baseline: Baseline | None, level: Level) -> list[Gate]:
    if len(groups) == 1:
        return [publish(_gather(groups[0], out), out, baseline, level)]
    sheets = []
    for number, (name, group) in enumerate(zip(names([group[0] for group in groups]), groups, strict=True), 1):
        folder = out / CARRIED / str(number)
        sheets.append(Sheet(name, folder, gate(save(_gather(group, folder), folder), baseline, level, folder)))
    render(sheets, out)
    return [sheet.gate for sheet in sheets]


def _gather(shards: Sequence[Source], out: Path) -> Run:
    """Copy each shard's evidence under `out`, and merge their results."""
    moved = []
    for number, shard in enumerate(shards, 1):
        prefix, folder = f"{CARRIED}/{number}", file_of(shard.path).parent
        for file in evidence_files(shard.run, folder):
            with writing(copy := out / prefix / file.relative_to(folder)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, ownfiles.claim(copy))
        run = shard.run.model_copy(deep=True)
        for trial in (trial for each in run.results for trial in (*each.trials, *each.rechecks) if trial.evidence):
            trial.evidence = f"{prefix}/{trial.evidence}"
        moved.append(replace(shard, run=run))
    return merge(moved)
