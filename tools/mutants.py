"""`make mutants`: shows each case and invariant red and green, by a defect or by a recorded timeline.

Other flags, such as --time-scale, go to `conformance run`.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from conformance import bundled
from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.judge.invariants import INVARIANTS
from conformance.judge.replay import judge_file
from conformance.judge.results import Result
from conformance.spec import catalogue
from conformance.spec.case import CaseFile
from conformance.spec.model import Json, Model, read_document, suggestion, validate
from conformance.spec.operator import load_operator
from conformance.spec.plan import scaled
from conformance.spec.workload import CASE_ANNOTATION
from conformance.store.files import RESULTS, write_file
from conformance.store.runs import read_run
from tools.exits import exit_with

MUTANTS = bundled.FIXTURES / "mutants.yaml"
TIMELINES = bundled.CASES.parent / "tests" / "timelines"

Results = dict[tuple[str, str], Result]  # by case and dialect


class Mutant(Model):
    cases: list[str] = []
    breaks: dict[str, str] = {}
    """Invariants, each with the case whose timeline breaks it."""
    dialect: str = "pytorchjob"
    alone: bool = False
    """The defect reaches beyond its own jobs, so it needs a process to itself."""

    @property
    def shown_by(self) -> dict[str, str]:
        """Each thing that must turn red, and the case to run for it."""
        return {case: case for case in self.cases} | self.breaks


@dataclass
class Round:
    """One run with defects."""

    dialect: str
    alone: str | None
    defects: dict[str, str] = field(default_factory=dict)  # by case


@dataclass
class Evidence:
    red: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    green: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    surprises: list[str] = field(default_factory=list)
    verdicts: Counter[str] = field(default_factory=Counter)  # of the cases that ran with no defect, and with theirs
    stale: list[Path] = field(default_factory=list)


def load_mutants() -> dict[str, Mutant]:
    document = read_document(MUTANTS)
    return {name: validate(Mutant, document, entry) for name, entry in document.data.items()}


def in_rounds(mutants: dict[str, Mutant]) -> list[Round]:
    rounds: list[Round] = []
    for name, mutant in mutants.items():
        fresh = Round(mutant.dialect, name if mutant.alone else None)
        defects = dict.fromkeys(mutant.shown_by.values(), name)
        fits = (each for each in rounds if (each.dialect, each.alone) == (fresh.dialect, fresh.alone))
        chosen = next((each for each in fits if each.defects.keys().isdisjoint(defects)), fresh)
        chosen.defects |= defects
        rounds += [fresh] if chosen is fresh else []
    return rounds


def run(out: Path, cases: Iterable[str], flags: Sequence[str]) -> Results:
    """A real `conformance run`, with its output kept beside its folder."""
    log, selection = out.with_name(f"{out.name}.log"), [f"--case={case}" for case in cases]
    print(f"Running {len(selection)} case(s) into {out}", flush=True)
    out.parent.mkdir(parents=True, exist_ok=True)
    (out / RESULTS).unlink(missing_ok=True)  # an earlier run's must not pass for this one's
    with log.open("wb") as output:
        command = [sys.executable, "-m", "conformance", "run", "--upgrade-to=self", *flags, *selection, f"--out={out}"]
        code = subprocess.run(command, stdout=output, stderr=output, check=False).returncode
    if not (out / RESULTS).exists() or not (outcome := read_run(out)).complete or outcome.problems:
        last = "\n".join(log.read_text(errors="replace").splitlines()[-5:])
        raise (InputError if code == ExitCode.BAD_INPUT else InfrastructureError)(f"see {log}, which ends:\n{last}")
    return {(each.case, each.dialect): each for each in outcome.results}


def operator_flags(round_: Round, out: Path, lag: str | None) -> list[str]:
    spec, operator = load_operator("reference").to_json(), out.with_name(f"{out.name}.yaml")
    args = spec["processes"][0]["args"]
    args += [f"--lag={lag}"] if lag else []
    if round_.defects and not round_.alone:
        assignment = out.with_name(f"{out.name}.json").resolve()
        write_file(assignment, json.dumps({"annotation": CASE_ANNOTATION, "defects": round_.defects}, indent=1))
        spec["name"] = "reference-with-defects"
        args.append(f"--assign=${{here}}/{assignment.name}")
    write_file(operator, yaml.safe_dump(spec))
    return [
        f"--operator={operator}",
        f"--dialect={round_.dialect}",
        *([f"--defect={round_.alone}"] if round_.alone else []),
    ]


def add_runs(
    evidence: Evidence, mutants: dict[str, Mutant], out: Path, flags: Sequence[str], lag: str | None = None
) -> None:
    rounds = in_rounds(mutants)
    for dialect in dict.fromkeys(each.dialect for each in rounds):
        cases = {case for each in rounds if each.dialect == dialect for case in each.defects}
        folder = out / f"green-{dialect}"
        add_green(evidence, run(folder, sorted(cases), [*operator_flags(Round(dialect, None), folder, lag), *flags]))
    for number, round_ in enumerate(rounds, 1):
        folder = out / f"red-{number}-{round_.alone or round_.dialect}"
        results = run(folder, round_.defects, [*operator_flags(round_, folder, lag), *flags])
        for name in dict.fromkeys(round_.defects.values()):
            add_red(evidence, name, mutants[name], results)


def add_green(evidence: Evidence, results: Results) -> None:
    for (case, dialect), result in results.items():
        evidence.verdicts[f"{result.verdict} with no defect"] += 1
        if result.verdict == "pass":
            evidence.green[case].append(f"reference [{dialect}]")
        else:
            evidence.surprises.append(f"with no defect, {case} [{dialect}] is {result.verdict}: {result.message}")


def add_red(evidence: Evidence, name: str, mutant: Mutant, results: Results) -> None:
    for target, case in mutant.shown_by.items():
        result = results[case, mutant.dialect]
        broken = any(target in trial.broken for trial in result.trials)
        verdict = result.verdict if target not in INVARIANTS else "fail" if broken else "pass"
        evidence.verdicts[f"{verdict} with a defect"] += 1
        if verdict == "fail":
            evidence.red[target].append(f"{name} [{mutant.dialect}]")
        else:
            evidence.surprises.append(f"{name} did not turn {target} red: {case} is {result.verdict}: {result.message}")


def cases_to_show() -> list[CaseFile]:
    return [*catalogue.load_cases(bundled.CASES), *catalogue.load_cases(bundled.CASES, suite="training")]


def as_played(case: Json) -> Json:
    """Leave out what a case is called, what it advises and where it runs, on which no timeline depends."""
    return {key: value for key, value in case.items() if key not in ("title", "instead", "dialects", "needs")}


def add_timelines(evidence: Evidence, cases: Sequence[CaseFile], root: Path) -> None:
    variants = {file.id: list(file.variants.values()) for file in cases}
    passed: dict[tuple[str, str], set[int]] = defaultdict(set)
    for path in sorted(root.rglob("*.jsonl.gz")):
        plan, trial = judge_file(path)
        today = [as_played(scaled(each, plan.time_scale).to_json()) for each in variants.get(plan.id, [])]
        if (played := as_played(plan.case.to_json())) not in today:
            evidence.stale.append(path)
            continue
        source = f"{' on '.join(path.relative_to(root).parts[:2])} [{plan.dialect.name}]"
        for target in [*trial.broken, *([plan.id] if trial.verdict == "fail" else [])]:
            evidence.red[target].append(source)
        for target in set(trial.exercised) - set(trial.broken):
            evidence.green[target].append(source)
        if trial.verdict == "pass":
            passed[plan.id, source].add(today.index(played))
    for (case, source), numbers in passed.items():
        if len(numbers) == len(variants[case]):  # a case is green only if all of its variants are
            evidence.green[case].append(source)


def report(evidence: Evidence, targets: Sequence[str]) -> ExitCode:
    for target in targets:
        print(target)
        for colour, found in (("red:  ", evidence.red), ("green:", evidence.green)):
            sources = list(dict.fromkeys(found[target])) or ["NONE"]
            print(f"  {colour} {', '.join(sources[:2])}" + (f" and {len(sources) - 2} more" if sources[2:] else ""))
    lacking = [target for target in targets if not (evidence.red[target] and evidence.green[target])]
    notes = [f"Stale, as its case has changed or gone: {path}" for path in evidence.stale]
    notes += [f"Unexpected: {each}" for each in evidence.surprises]
    notes += [f"Not shown both red and green: {target}" for target in lacking]
    notes += [", ".join(f"{number} {what}" for what, number in evidence.verdicts.items())] if evidence.verdicts else []
    print("", *notes, f"{len(targets) - len(lacking)} of {len(targets)} shown both red and green.", sep="\n")
    return ExitCode.FAILED if lacking or evidence.surprises else ExitCode.OK


def choose(
    mutants: dict[str, Mutant], targets: list[str], defects: Sequence[str], patterns: Sequence[str]
) -> tuple[dict[str, Mutant], list[str]]:
    for name in set(defects) - mutants.keys():
        raise InputError(f"--defect: {MUTANTS.name} has no '{name}'; {suggestion(name, mutants)}")
    if defects:
        mutants = {name: mutants[name] for name in defects}
        targets = [each for each in targets if any(each in mutant.shown_by for mutant in mutants.values())]
    for pattern in patterns:
        if not any(catalogue.matches(each, pattern) for each in targets):
            raise InputError(f"--case: nothing {'of those defects ' if defects else ''}matches '{pattern}'")
    targets = [each for each in targets if any(catalogue.matches(each, pattern) for pattern in patterns or ["*"])]
    narrowed = {}
    for name, mutant in mutants.items():
        cases = [case for case in mutant.cases if case in targets]
        breaks = {invariant: case for invariant, case in mutant.breaks.items() if invariant in targets}
        if cases or breaks:
            narrowed[name] = mutant.model_copy(update={"cases": cases, "breaks": breaks})
    return narrowed, targets


def main() -> ExitCode:
    parser = argparse.ArgumentParser(prog="make mutants", description=__doc__, allow_abbrev=False)
    parser.add_argument("--defect", action="append", default=[], metavar="NAME")
    parser.add_argument("--case", action="append", default=[], metavar="GLOB")
    parser.add_argument("--lag", metavar="SHAPE=SECONDS", help="make the reference operator slow; see docs/mutants.md")
    parser.add_argument("--out", type=Path, default=Path("reports/mutants"))
    own, flags = parser.parse_known_args()
    cases, evidence = cases_to_show(), Evidence()
    mutants, targets = choose(load_mutants(), [*(file.id for file in cases), *INVARIANTS], own.defect, own.case)
    add_runs(evidence, mutants, own.out, flags, own.lag)
    add_timelines(evidence, cases, TIMELINES)
    return report(evidence, targets)


if __name__ == "__main__":
    exit_with(main)
