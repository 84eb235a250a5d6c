"""From flags to a suite: what a run will try, all checked before any cluster starts."""

import os
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from conformance import bundled
from conformance.cluster.docker import parse_mirrors
from conformance.errors import InputError
from conformance.judge.aggregate import with_trials
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import Result, Selection, Trial
from conformance.operator import start as operators
from conformance.operator.selection import with_neighbours
from conformance.options import DEFAULT_OPERATOR, Options
from conformance.spec import catalogue, checks
from conformance.spec.case import CaseFile, resized
from conformance.spec.dialect import Dialect, DialectFile, load_dialect, shipped_names
from conformance.spec.dialect_checks import require_sound
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.operator import load_operator, presets
from conformance.spec.plan import Plan, plans
from conformance.spec.survey import AREA, is_in_survey
from conformance.store.baseline import Baseline, load_baseline, shipped_baselines, shipped_name
from conformance.store.files import file_of
from conformance.store.runs import read_run
from conformance.store.snapshot import Snapshot, read_snapshot, require_setting, setting
from conformance.suite.session import candidate_dialects, own_dialects
from conformance.trial.all_kinds import AllKindsWatch, WatchedRequest
from conformance.trial.requests import Cell, TrialRequest


@dataclass(frozen=True)
class Suite:
    options: Options
    roots: list[Path]
    everything: Callable[[], list[CaseFile]]  # selected or not
    selected: dict[str, CaseFile]
    candidates: list[Dialect]
    baseline: Baseline | None
    template: Template | None = None
    snapshot: Snapshot | None = None
    survey: tuple[str, ...] = ()  # the patterns of the generated submissions to make
    unproven: tuple[DialectFile, ...] = ()  # the dialects to try before any case

    def requests(
        self, dialects: Iterable[Dialect], all_kinds: AllKindsWatch | None = None, likely_failures: Container[Cell] = ()
    ) -> dict[Cell, list[TrialRequest]]:
        cells: dict[Cell, list[TrialRequest]] = {}
        for dialect in dialects:
            for file in (each for each in self.selected.values() if self.options.wants(each.id, dialect.name)):
                for position, plan in enumerate(plans(file, dialect, self.options.timing.scale, self.template), 1):
                    for repeat in range(1, self.options.repeat + 1):
                        folder = dialect.name + (f"_variant{position}" if plan.variant else "")
                        folder += f"_repeat{repeat}" if repeat > 1 else ""
                        request = WatchedRequest(
                            self.as_run(plan),
                            f"evidence/{file.id}/{folder}",
                            repeat,
                            likely_fails=(file.id, dialect.name) in likely_failures,
                            all_kinds=all_kinds,
                        )
                        cells.setdefault(request.cell, []).append(request)
        return cells

    def as_run(self, plan: Plan) -> Plan:
        return plan.model_copy(update={"metered": True}) if self.options.suite == "scale" else plan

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
            file=_shown_path(file.path),
            rerun=self._rerun(*cell),
        )
        return with_trials(result, trials)

    def selection(self, filters: Iterable[str] = ()) -> Selection:
        named = [each.name for each in self.candidates] if self.options.dialects or self.template else []
        # A baseline's entries about a job file or another suite are not stale just because this run has neither.
        suite, shipped = self.options.suite, catalogue.shipped_ids(bundled.CASES) if bundled.CASES in self.roots else []
        ids = [
            *(file.id for file in self.everything()),
            *shipped,
            *catalogue.shipped_ids(bundled.AS_WRITTEN),
            *INVARIANTS,
        ]
        cases = [*self.options.patterns, *filters, *(["what failed before"] if self.options.cells else [])]
        cases += [f"the {suite} suite"] if suite != catalogue.LIFECYCLE else []
        return Selection(catalogue=list(dict.fromkeys(ids)), cases=cases, dialects=named, shard=self.options.shard)

    def _rerun(self, case: str, dialect: str) -> str:
        """A dialect that came with the operator file has no name that `--dialect` would know."""
        names = {name: name for name in shipped_names()}
        names |= {load_dialect(each).name: each for each in self.options.dialects}
        return self.options.command(dialect=names.get(dialect), case=case)


def _shown_path(path: Path) -> str:
    """Annotations on a pull request need the path relative to the working directory, if it is within that."""
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("..") else relative


def _dialect_of(template: Template, candidates: list[Dialect], known: list[Dialect]) -> Dialect:
    dialect = checks.check_template(template, [*candidates, *known])
    if dialect not in candidates:
        # An operator with defects to switch on is a fixture of ours, and no place for a user's job.
        real = [spec for spec in map(load_operator, presets()) if not any(each.defects for each in spec.processes)]
        serving = dict.fromkeys(spec.name for spec in real if dialect.name in spec.dialects)
        raise InputError(
            f"{template.name} is a {dialect.kind} ({dialect.name}), and this run is on "
            f"{', '.join(each.name for each in candidates)}; name a cluster that serves it with --context, "
            f"or its operator with --operator {' or '.join(serving) or 'FILE'}"
        )
    return dialect


def complete_options(flags: Mapping[str, object]) -> Options:
    """Builds the options, with the parts that need more than the flags' own text: mirrors and neighbours."""
    options = Options.from_flags(flags)
    cluster = replace(options.cluster, mirrors=parse_mirrors(options.registry_mirrors))
    operator = with_neighbours(options.operator, options.with_)
    # A cluster that is already there may have any operator, and the other flags describe one that needs naming.
    hints = (cluster.context, cluster.name, operator.sources, operator.binaries, operator.image, operator.defects)
    if not (operator.operator or any(hints)):
        operator = replace(operator, operator=DEFAULT_OPERATOR)
    return replace(options, cluster=cluster, operator=operator)


def options_for_run(flags: Mapping[str, object]) -> Options:
    """Builds the options of `run`, which also has `--failed` and may be gated by a shipped baseline."""
    options = complete_options(flags)
    if options.failed:
        options = _only_failed(options, options.failed)
    return replace(options, baseline=options.baseline or _shipped_baseline(options))


def _shipped_baseline(options: Options) -> str | None:
    """A run of just what a shipped baseline describes is gated by it: the default operator, or a release on kind."""
    given = options.given.keys()
    if given & {"context", "kind_name", "cases", "case", "dialect", "template"}:
        return None
    name, _, release = str(options.operator.operator).partition("@")
    is_published = release and options.cluster.kind == "kind" and not given & {"source", "binary", "image"}
    if "operator" in given and not is_published:
        return None
    baseline = shipped_name(f"{name}-{release}" if is_published else DEFAULT_OPERATOR, options.suite)
    return baseline if baseline in shipped_baselines() else None


def _only_failed(options: Options, path: Path) -> Options:
    """Narrows the options to what was red or not judged in an earlier run of the same operator."""
    run, folder = read_run(path), file_of(path).parent
    red = [each for each in run.results if each.verdict in ("fail", "flaky", "error")]
    cells = frozenset((case, each.dialect) for each in red for case in each.exposed_by or [each.case])
    if not cells:
        raise InputError(f"nothing was red or left unjudged in {path}")
    operator, earlier = operators.check(options.operator, options.cluster).spec.name, run.environment
    if operator not in (earlier.operator, "installed") or bool(options.template) != bool(earlier.template):
        what = earlier.operator + (f" and {earlier.template}" if earlier.template else "")
        example = f", as in: {red[0].rerun}" if red[0].rerun else ""
        raise InputError(f"{path} is a run of {what}; give the same flags again{example}")
    if options.out.resolve() == folder.resolve():
        if "out" in options.given:
            raise InputError(f"this would overwrite the full report in {folder}; choose another --out")
        options = replace(options, out=options.out.with_name(f"{options.out.name}-failed"))
    return replace(options, cells=cells)


def _survey_patterns(options: Options, roots: list[Path], cases: list[CaseFile]) -> tuple[str, ...]:
    """The survey goes with the accounts of the whole shipped catalogue, and is otherwise made only if it is named."""
    named = [each for each in options.patterns if is_in_survey(each)]
    named = [each for each in named if not any(catalogue.matches(file.id, each) for file in cases)]
    if not (options.account or options.snapshot):
        if named:
            raise InputError(f"'{named[0]}' has no verdicts of its own; give it with --account or --snapshot")
        return ()
    is_narrowed = options.patterns or options.template or options.cells or options.suite != catalogue.LIFECYCLE
    is_whole = bundled.CASES in roots and not is_narrowed
    return (AREA,) if is_whole else tuple(named)


def prepare(options: Options) -> Suite:
    """Reads and checks every file that the run needs, and selects its cases."""
    given = catalogue.roots(options.cases)
    roots = catalogue.for_template(given) if options.template else given
    everything = cache(partial(catalogue.load_cases, *roots, suite=options.suite))
    # A user's folder is checked whole before a cluster starts. The rest of our own can be read while trials wait.
    loaded = (
        [] if options.cases else catalogue.load_matching(roots[0], options.patterns, *roots[1:], suite=options.suite)
    )
    loaded = loaded or everything()
    absolute = [Path(os.path.abspath(root)) for root in roots]  # without `..`, as pytest has it
    for root, whole in zip(roots, absolute, strict=True):
        if options.cases and not any(file.path.is_relative_to(root) for file in loaded):
            raise InputError(f"{root}: no cases here; a case is a .yaml file with a title and steps")
        if "[" in str(whole) or "::" in str(whole):
            raise InputError(f"{whole}: pytest cannot take a path with '[' or '::' in it; rename the folder")
    candidates = candidate_dialects(options)
    known = catalogue.known_dialects(candidates)
    template = Template(str(options.template), read_manifest(options.template)) if options.template else None
    if template:
        candidates = [_dialect_of(template, candidates, known)]
    # Invariants are checked on every timeline, so asking for one asks for every case.
    wants_invariant = any(
        each.startswith("invariant") and catalogue.matches(name, each)
        for name in INVARIANTS
        for each in options.patterns
    )
    survey = _survey_patterns(options, given, loaded)
    patterns = [each for each in options.patterns if each not in survey]
    selected = everything() if wants_invariant else catalogue.select(loaded, patterns)
    selected = [] if options.patterns and not patterns else selected
    if options.cells:
        selected = [file for file in selected if any(options.wants(file.id, each.name) for each in candidates)]
        if not selected:
            raise InputError("none of the cases that failed is selected; give --cases and --dialect as in that run")
    selected = [resized(file, options.size) for file in selected]
    for file in selected:
        checks.check_case(file, known)
    if options.shard and selected:
        index, count = options.shard
        # Dealt longest first, so that the shards take about as long as each other.
        by_length = sorted(selected, key=lambda file: (-next(plans(file, known[0])).waiting_seconds, file.id))
        if not (selected := by_length[index - 1 :: count]):
            raise InputError(f"shard {index}/{count} is empty: only {len(by_length)} case(s) are selected")
    baseline = load_baseline(options.baseline) if options.baseline else None
    by_id = {file.id: file for file in selected}
    snapshot = None
    if options.snapshot:
        snapshot = read_snapshot(options.snapshot)
        require_setting(snapshot, setting(options.cluster.kind == "local", options.timing.scale), options.snapshot)
    unproven = _unproven(options, baseline)
    return Suite(options, absolute, everything, by_id, candidates, baseline, template, snapshot, survey, unproven)


def _unproven(options: Options, baseline: Baseline | None) -> tuple[DialectFile, ...]:
    """Once a dialect is known to have worked, a job that goes wrong is the operator's doing, and cases must say so."""
    proven = {name for names in ((baseline and baseline.passing) or {}).values() for name in names}
    files = [each for each in own_dialects(options) if not (each.dialect.verified_on or each.dialect.name in proven)]
    for file in files:
        require_sound(file)
    return () if options.operator.defects or options.operator.debugger else tuple(files)
