"""From run folders to their reports: of one run, of several runs or shards, of a comparison, and of an upgrade."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from conformance import ownfiles
from conformance.cluster.workspace import workspace
from conformance.errors import ExitCode, InputError
from conformance.gate.compare import IN_FLIGHT, Comparison, Decision, Migration, Pair
from conformance.gate.given import given_to_pods
from conformance.gate.snapshot import differences, findings, learn
from conformance.gate.standing import Gate
from conformance.judge.results import LEVELS, Difference, Level, Result, Run
from conformance.report import your_job
from conformance.report.allure import write_allure
from conformance.report.ci import junit
from conformance.report.evidence import Sheet
from conformance.report.html import page, render_page
from conformance.report.markdown import summary
from conformance.report.move import of_migration
from conformance.report.sections import Document, Table, of_comparison, problems
from conformance.report.terminal import VERDICT_STYLES, print_parts, say
from conformance.report.text import count, one_line
from conformance.store.accounts import add_samples, is_whole, trials_of
from conformance.store.archive import pack
from conformance.store.baseline import Baseline
from conformance.store.files import ALLURE, CARRIED, JUNIT, PAGE, RESULTS, SUMMARY, file_of, write_file, writing
from conformance.store.merge import Source, gather, group_shards, merge
from conformance.store.outfolder import clear, hold
from conformance.store.runs import read_run, save, without_secrets
from conformance.store.snapshot import Snapshot, setting_of

_DECISIONS = {ExitCode.OK: "Go", ExitCode.FAILED: "No-go", ExitCode.UNJUDGED: "Undecided"}


def publish(run: Run, out: Path, baseline: Baseline | None, level: Level = "extended") -> Gate:
    with hold(out):
        gate = Gate(save(run, out), baseline, level, out)
        render([Sheet(gate)], out)
    return gate


def render(sheets: Sequence[Sheet], out: Path) -> None:
    with writing(out):
        write_file(ownfiles.claim(out / JUNIT), junit({sheet.name: sheet.gate for sheet in sheets}))
        write_file(ownfiles.claim(out / SUMMARY), "\n".join(summary(sheet.gate) for sheet in sheets))
        write_file(ownfiles.claim(out / PAGE), page(sheets, out))
    with writing(out / ALLURE), workspace("report") as space:  # Allure names its files as it writes them
        write_allure(sheets, space.path / ALLURE)
        ownfiles.remove(out / ALLURE)
        (out / ALLURE).mkdir(exist_ok=True)
        for file in (space.path / ALLURE).iterdir():
            shutil.move(file, ownfiles.claim(out / ALLURE / file.name))


def combine(paths: Sequence[Path], out: Path, baseline: Baseline | None, level: Level) -> list[Gate]:
    """Publish several runs or shards as one report in `out`, and return the gate of each whole run."""
    sources = [Source(path, read_run(path)) for path in paths]
    groups = group_shards(sources)
    runs = [merge(group) for group in groups]  # shards that do not fit are refused before anything is written
    inputs, own = [source.file.resolve() for source in sources], (out / RESULTS).resolve()
    if inputs == [own]:
        return [publish(runs[0], out, baseline, level)]
    for path, file in zip(paths, inputs, strict=True):
        if inputs.count(file) > 1:
            raise InputError(f"{path} is named twice")
        if file == own or file.is_relative_to((out / CARRIED).resolve()):
            raise InputError(f"a report in {out} would overwrite {path}; choose another --out")
    with hold(out, CARRIED, ALLURE):
        clear(out, keep=[file for source in sources for file in source.evidence])
        if len(groups) == 1:
            sheets = [Sheet(Gate(save(gather(groups[0], out), out), baseline, level, out))]
        else:
            sheets = []
            for number, (name, group) in enumerate(zip(_names([each[0] for each in groups]), groups, strict=True), 1):
                folder = out / CARRIED / str(number)
                sheets.append(Sheet(Gate(save(gather(group, folder), folder), baseline, level, folder), name))
        render(sheets, out)
        pack(out)
    return [sheet.gate for sheet in sheets]


def _names(sources: Sequence[Source]) -> list[str]:
    """Give each run the shortest name that tells it from the others."""
    found = [source.run.environment.operator_name for source in sources]
    for detail in ("({0.suite})", "on {0.cluster}", "Kubernetes {0.kubernetes_version}"):
        longer = [f"{name} {detail.format(each.run.environment)}" for name, each in zip(found, sources, strict=True)]
        variety = Counter(name for name, _ in set(zip(found, longer, strict=True)))
        found = [long if variety[name] > 1 else name for name, long in zip(found, longer, strict=True)]
    return [
        f"{name} ({source.path})" if found.count(name) > 1 else name
        for name, source in zip(found, sources, strict=True)
    ]


def compare(base: Path, head: Path, base_dialect: str | None, head_dialect: str | None) -> tuple[Document, ExitCode]:
    """Compare two runs: as a move between APIs if a dialect is named or they share none, or else as a change."""
    before, after = without_secrets(read_run(base)), without_secrets(read_run(head))
    old, new = ({result.dialect for result in run.results} for run in (before, after))
    if base_dialect or head_dialect or (old and new and old.isdisjoint(new)):
        migration = Migration(before, after, base_dialect, head_dialect)
        given = given_to_pods(migration, file_of(base).parent, file_of(head).parent)
        return of_migration(migration, given), migration.exit_code
    comparison = Comparison(before, after)
    return of_comparison(comparison, *_doings(Source(base, before), Source(head, after))), comparison.exit_code


def _doings(base: Source, head: Source) -> tuple[list[Difference], str]:
    """Return what the operator does otherwise in `head`, and a note on what could not be compared."""
    if setting_of(base.run.environment) != setting_of(head.run.environment):
        return [], "the runs differ in node or time scale, so what the operator did is not compared"
    sides = [(each.file.parent, trials_of(each.run.all_results, with_errors=False)) for each in (base, head)]
    whole = all(is_whole(*side) for side in sides)
    try:
        before, after = (add_samples({}, *side, whole=whole) for side in sides)
    except InputError as error:  # the verdicts can still be compared
        return [], f"what the operator did is not compared: {error}"
    if not (before and after):
        return [], ""
    note = "" if whole else "only the watched objects are compared, as made; run both with --account for the rest"
    return differences(findings(learn(Snapshot({}), before), after)), note


@dataclass(frozen=True)
class Finding:
    """One behaviour in an upgrade's decision, on all the dialects for which the same can be said."""

    title: str
    detail: str
    report: str  # the folder of the run that shows it
    results: list[Result]


def _behaviours(pairs: Sequence[Pair]) -> list[Finding]:
    found: dict[tuple[str, str], Finding] = {}
    for pair in sorted(pairs, key=lambda pair: (LEVELS.index(pair.latest.level), pair.latest.case)):
        result, lacking = pair.latest, pair.not_passing
        detail = (your_job.facts(lacking)["outcome"] or lacking.seen or lacking.message) if lacking else ""
        title = your_job.with_caveat(result.title or result.case, result)
        folder = "in-flight" if result.case.startswith(IN_FLIGHT) else "after"
        finding = Finding(title, detail, folder if pair.head else "before", [])
        found.setdefault((result.case, result.verdict), finding).results.append(result)
    return list(found.values())


def decision_words(decision: Decision) -> tuple[str, str]:
    """Return an upgrade's verdict, and its reason."""
    verdict = _DECISIONS[decision.exit_code]
    if decision.did_not_start:
        return verdict, "the new version did not start"
    if decision.breaks:
        return verdict, count(len(_behaviours(decision.breaks)), "behaviour breaks", "behaviours break")
    return verdict, "something could not be tested" if decision.exit_code else "nothing that works today breaks"


def publish_decision(decision: Decision, out: Path, console: Console) -> None:
    old, new = decision.before.environment.operator_name, decision.after.environment.operator_name
    verdict, because = decision_words(decision)
    values = {"decision": decision, "findings": _behaviours, "old": old, "new": new}
    write_file(ownfiles.claim(out / PAGE), render_page("upgrade.html", (), verdict=verdict, because=because, **values))
    tables = []
    for title, pairs in (("Breaks", decision.breaks), ("Fixed", decision.fixed), ("Not tested", decision.not_tested)):
        rows = []
        for each in _behaviours(pairs):
            dialects = ", ".join(result.dialect for result in each.results)
            rows.append((each.title, dialects, "" if pairs is decision.fixed else one_line(each.detail, 200)))
        tables.append(Table(title, ("Behaviour", "Dialects", "Seen"), rows, "{0} [{1}]"))
    print_parts(console, [*tables, *problems(decision.problems)])
    say(console, (f"{verdict}: {because}", VERDICT_STYLES[decision.exit_code]), f" (from {old} to {new})")
    say(console, f"Report: {out / PAGE}")
