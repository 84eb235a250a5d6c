"""Joining the shards of one run."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.aggregate import invariant_results
from conformance.judge.results import FAILING, Cell, Difference, Result, Run, SnapshotCheck, label
from conformance.store.archive import unpacked
from conformance.store.files import CARRIED, evidence_files, file_of, writing


@dataclass(frozen=True)
class Source:
    path: Path
    run: Run

    @property
    def file(self) -> Path:
        return file_of(self.path)

    @property
    def evidence(self) -> list[Path]:
        return evidence_files(self.run, unpacked(self.file.parent))


def group_shards(sources: Sequence[Source]) -> list[list[Source]]:
    """Return one list for each whole run: an unsharded run alone, or a full set of matching shards in order."""
    groups: dict[object, list[Source]] = {}
    for index, source in enumerate(sources):
        key = source.run.environment.operator_name if source.run.selection.shard else index
        groups.setdefault(key, []).append(source)
    sharded = [group for group in groups.values() if group[0].run.selection.shard]
    for group in sharded:
        group.sort(key=lambda source: _shard(source)[0])
        _check_shards(group, strangers=[other[0] for other in sharded if other is not group])
    return list(groups.values())


def gather(shards: Sequence[Source], out: Path) -> Run:
    """Copy each shard's evidence under `out`, and merge their results."""
    moved = []
    for number, shard in enumerate(shards, 1):
        prefix = f"{CARRIED}/{number}"
        root = unpacked(shard.file.parent)
        for file in shard.evidence:
            with writing(copy := out / prefix / file.relative_to(root)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, ownfiles.claim(copy))
        run = shard.run.model_copy(deep=True)
        for trial in (trial for each in run.all_results for trial in each.all_trials if trial.evidence):
            trial.evidence = f"{prefix}/{trial.evidence}"
        moved.append(Source(shard.path, run))
    return merge(moved)


def merge(shards: Sequence[Source]) -> Run:
    runs = [shard.run for shard in shards]
    same: dict[Cell, list[Result]] = {}
    for shard in shards:
        for result in shard.run.results:
            if result.cell in same and not result.is_invariant:
                raise InputError(f"mismatched shards: {label(result)} is in {shard.path} and in an earlier shard")
            same.setdefault(result.cell, []).append(result)
    results = {key: _merge_results(same[key]) for key in sorted(same)}
    cases = [result for result in results.values() if not result.is_invariant]
    for whole in invariant_results(cases):
        # A shard's message counts and names only its own timelines.
        if (merged := results.get(whole.cell)) and merged.verdict == whole.verdict:
            merged.message = whole.message
    warnings = [warning for run in runs for warning in run.environment.warnings]
    digests = dict.fromkeys(run.environment.operator_digest for run in runs)
    if len(digests) > 1:  # as when each shard builds the image
        warnings.append(f"The shards ran different builds of the image: {', '.join(digests)}")
    return Run(
        environment=runs[0].environment.model_copy(update={"warnings": list(dict.fromkeys(warnings))}),
        results=list(results.values()),
        selection=runs[0].selection.model_copy(update={"shard": None}),
        started=min(run.started for run in runs),
        seconds=max(run.seconds for run in runs),
        complete=all(run.complete for run in runs),
        problems=list(dict.fromkeys(problem for run in runs for problem in run.problems)),
        sources={case: text for run in runs for case, text in run.sources.items()},
        command=runs[0].command,
        survey=[each for run in runs for each in run.survey],
        snapshot=_merge_checks([run.snapshot for run in runs if run.snapshot]),
    )


def _merge_checks(checks: list[SnapshotCheck]) -> SnapshotCheck | None:
    if not checks:
        return None
    same: dict[str, Difference] = {}
    for each in (each for check in checks for each in check.differences):
        change = each.model_dump_json(exclude={"cases", "confirmed", "moment", "subjects"})
        first = same.setdefault(change, each.model_copy())
        first.cases = list(dict.fromkeys(first.cases + each.cases))
        first.confirmed |= each.confirmed
    compared = sum(each.compared for each in checks)
    unknown = sorted({case for each in checks for case in each.unknown})
    return SnapshotCheck(path=checks[0].path, compared=compared, unknown=unknown, differences=list(same.values()))


def _shard(source: Source) -> tuple[int, int]:
    assert source.run.selection.shard
    return source.run.selection.shard


def _check_shards(group: Sequence[Source], strangers: Sequence[Source]) -> None:
    first, total = group[0], _shard(group[0])[1]
    seen: dict[int, Source] = {}
    for source in group:
        index = _shard(source)[0]
        _check_match(first, source)
        if not 1 <= index <= total:
            raise InputError(f"{source.path}: there is no shard {index}/{total}")
        if index in seen:
            raise InputError(f"shard {index}/{total} is repeated: {seen[index].path} and {source.path}")
        seen[index] = source
    if len(seen) < total:
        for stranger in strangers:
            if _shard(stranger)[0] not in seen:
                _check_match(first, stranger)
        missing = ", ".join(f"{index}/{total}" for index in range(1, total + 1) if index not in seen)
        raise InputError(f"missing shard {missing} of {first.run.environment.operator_name}; name every shard's folder")


def _check_match(first: Source, other: Source) -> None:
    ours, theirs = (
        source.run.environment.model_dump(exclude={"warnings", "operator_digest"})
        | {f"choice of {key}": sorted(value) for key, value in source.run.selection if key != "shard"}
        | {"number of shards": _shard(source)[1]}
        for source in (first, other)
    )
    for key, value in ours.items():
        if theirs[key] != value:
            values = "" if key == "choice of catalogue" else f": {value} against {theirs[key]}"
            what = key.replace("_", " ")
            raise InputError(f"mismatched shards: {first.path} and {other.path} differ in {what}{values}")


def _merge_results(results: list[Result]) -> Result:
    """Each shard reports an invariant for its own timelines; the worst report stands for all."""
    results = sorted(results, key=lambda each: (each.verdict not in FAILING, each.verdict != "error", each.exposed_by))
    trials = [trial for result in results for trial in result.trials]
    exposed_by = sorted({case for result in results for case in result.exposed_by})
    return results[0].model_copy(update={"trials": trials, "exposed_by": exposed_by})
