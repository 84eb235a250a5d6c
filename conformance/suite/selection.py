"""What a run will try, checked before any cluster starts; and its results, once the trials are in."""

import os
import shlex
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.snapshot import Snapshot, setting
from conformance.gate.snapshot_file import read_snapshot, require_setting
from conformance.judge.aggregate import invariant_results, with_trials
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import Result, Selection, Trial
from conformance.spec import catalogue, checks
from conformance.spec.case import CaseFile
from conformance.spec.dialect import Dialect, load_dialect, shipped_names
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.operator import load_operator, presets
from conformance.spec.plan import plans
from conformance.store.baseline import Baseline, load_baseline
from conformance.suite.session import candidate_dialects
from conformance.suite.settings import Settings
from conformance.trial.all_kinds import Onlooker, WatchedRequest
from conformance.trial.requests import Cell, TrialRequest


@dataclass(frozen=True)
class Suite:
    settings: Settings
    roots: list[Path]
    everything: Callable[[], list[CaseFile]]  # selected or not
    selected: dict[str, CaseFile]
    candidates: list[Dialect]
    baseline: Baseline | None
    template: Template | None = None
    snapshot: Snapshot | None = None

    def requests(
        self, dialects: Iterable[Dialect], onlooker: Onlooker | None = None, likely_failures: Container[Cell] = ()
    ) -> dict[Cell, list[TrialRequest]]:
        cells: dict[Cell, list[TrialRequest]] = {}
        for dialect in dialects:
            for file in (each for each in self.selected.values() if self.settings.wants(each.id, dialect.name)):
                for position, plan in enumerate(plans(file, dialect, self.settings.time_scale, self.template), 1):
                    for repeat in range(1, self.settings.repeat + 1):
                        folder = dialect.name + (f"_variant{position}" if plan.variant else "")
                        folder += f"_repeat{repeat}" if repeat > 1 else ""
                        request = WatchedRequest(
                            plan,
                            f"evidence/{file.id}/{folder}",
                            repeat,
                            likely_fails=(file.id, dialect.name) in likely_failures,
                            onlooker=onlooker,
                        )
                        cells.setdefault(request.cell, []).append(request)
        return cells

    def result(self, cell: Cell, trials: Iterable[Trial]) -> Result:
        file = self.selected[cell[0]]
        case = file.case
        result = Result(
            case=file.id,
            dialect=cell[1],
            level=case.level,
            verdict="error",
            message="",
            title=case.title,
            basis=case.basis,
            reproduces=case.reproduces,
            file=shown_path(file.path),
        )
        result.rerun = self._rerun(result)
        return with_trials(result, trials)

    def results(self, trials: Mapping[Cell, list[Trial]]) -> list[Result]:
        results = [self.result(cell, trials[cell]) for cell in sorted(trials)]
        return results + invariant_results(results)

    def selection(self, filters: Iterable[str] = ()) -> Selection:
        named = [each.name for each in self.candidates] if self.settings.dialects or self.template else []
        return Selection(
            # A baseline's entries about a job file are not stale just because this run has no such file.
            catalogue=list(
                dict.fromkeys([*(f.id for f in self.everything()), *catalogue.ids_as_written(), *INVARIANTS])
            ),
            cases=[*self.settings.patterns, *filters, *(["what failed before"] if self.settings.cells else [])],
            dialects=named,
            shard=self.settings.shard,
        )

    def _rerun(self, result: Result) -> str:
        named = {load_dialect(each).name: each for each in self.settings.dialects}
        if result.dialect not in (*named, *shipped_names()):  # it came with the operator file
            return shlex.join(["conformance", "run", *self.settings.flags, "--case", result.case])
        dialect = named.get(result.dialect, result.dialect)
        return shlex.join(["conformance", "run", *self.settings.flags, "--dialect", dialect, "--case", result.case])


def shown_path(path: Path) -> str:
    """Relative to the working directory where it is within it, as annotations on a pull request need."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def _dialect_of(template: Template, candidates: list[Dialect], known: list[Dialect]) -> Dialect:
    dialect = checks.check_template(template, [*candidates, *known])
    if dialect not in candidates:
        serving = [name for name in presets() if dialect.name in load_operator(name).dialects and name != "reference"]
        raise InputError(
            f"{template.name} is a {dialect.kind} ({dialect.name}), and this run is on "
            f"{', '.join(each.name for each in candidates)}; name a cluster that serves it with --context, "
            f"or its operator with --operator {' or '.join(serving) or 'FILE'}"
        )
    return dialect


def prepare(settings: Settings) -> Suite:
    given = catalogue.roots(settings.cases)
    roots = catalogue.for_template(given) if settings.template else given
    everything = cache(partial(catalogue.load_cases, *roots))
    # A user's folder is checked whole before a cluster starts. The rest of our own can be read while trials wait.
    loaded = [] if settings.cases else catalogue.load_matching(roots[0], settings.patterns, *roots[1:])
    loaded = loaded or everything()
    absolute = [Path(os.path.abspath(root)) for root in roots]  # without `..`, as pytest has it
    for root, whole in zip(roots, absolute, strict=True):
        if settings.cases and not any(file.path.is_relative_to(root) for file in loaded):
            raise InputError(f"{root}: no cases here; a case is a .yaml file with a title and steps")
        if "[" in str(whole) or "::" in str(whole):
            raise InputError(f"{whole}: pytest cannot take a path with '[' or '::' in it; rename the folder")
    candidates = candidate_dialects(settings)
    known = catalogue.known_dialects(candidates)
    template = Template(str(settings.template), read_manifest(settings.template)) if settings.template else None
    if template:
        candidates = [_dialect_of(template, candidates, known)]
    # Invariants are checked on every timeline, so asking for one asks for every case.
    wants_invariant = any(
        each.startswith("invariant") and catalogue.matches(name, each)
        for name in INVARIANTS
        for each in settings.patterns
    )
    selected = everything() if wants_invariant else catalogue.select(loaded, settings.patterns)
    if settings.cells:
        selected = [file for file in selected if any(settings.wants(file.id, each.name) for each in candidates)]
        if not selected:
            raise InputError("none of the cases that failed is selected; give --cases and --dialect as in that run")
    for file in selected:
        checks.check_case(file, known)
    if settings.shard:
        index, count = settings.shard
        # Dealt longest first, so that the shards take about as long as each other.
        by_length = sorted(selected, key=lambda file: (-next(plans(file, known[0])).waiting_seconds, file.id))
        if not (selected := by_length[index - 1 :: count]):
            raise InputError(f"shard {index}/{count} is empty: only {len(by_length)} case(s) are selected")
    baseline = load_baseline(settings.baseline) if settings.baseline else None
    by_id = {file.id: file for file in selected}
    return Suite(settings, absolute, everything, by_id, candidates, baseline, template, _snapshot(settings))


def _snapshot(settings: Settings) -> Snapshot | None:
    if not settings.snapshot:
        return None
    snapshot = read_snapshot(settings.snapshot)
    require_setting(snapshot, setting(settings.cluster.kind == "local", settings.time_scale), settings.snapshot)
    return snapshot
