"""`make regressions`: how many seeded regressions of an operator the gate catches. See docs/scores.md.

The operator's binary switches on the regression that the environment variable SEED names.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic import RootModel

from conformance.errors import ExitCode, InfrastructureError, InputError
from conformance.gate.accept import update_baseline, update_snapshot
from conformance.gate.standing import Gate, Standing, gate
from conformance.judge.results import LEVELS, label
from conformance.report.sections import sentence, where
from conformance.report.text import inert, one_line
from conformance.spec import catalogue
from conformance.spec.dialect import load_dialect
from conformance.spec.model import Json, Model, load
from conformance.spec.operator import load_operator
from conformance.store.baseline import load_baseline
from conformance.store.files import write_file
from conformance.store.runs import read_run
from conformance.store.snapshot import read_snapshot
from tools.exits import exit_with
from tools.likely_cases import likely_cases

_LIKELY = 20  # cases that are tried first; most regressions need no more
_MOST_NAMED = 5


class Regression(Model):
    id: str
    kind: str
    what: str
    needs: str = ""
    cases: list[str] = []  # to try first
    source: str = ""  # a checkout with its change to the manifests, in place of the operator's own


class Scoring:
    def __init__(self, flags: Sequence[str], work: Path, results: Path) -> None:
        self._flags, self._work, self._file = list(flags), work, results
        self._baseline, self._snapshot = work / "baseline.yaml", work / "snapshot.yaml"
        self._lock = threading.Lock()
        self._run_flags = given = _run_flags(flags)
        operator = load_operator(given.operator if Path(given.operator).is_file() else given.operator.partition("@")[0])
        self.has_fixed_ports = any(each.fixed_ports for each in operator.processes)  # then two cannot run at once
        self._processes = [each.name for each in operator.processes]
        self._dialects = {each.kind: each for each in map(load_dialect, operator.dialects)}
        self.dialect_names = [each.name for each in self._dialects.values()]
        self._cases = catalogue.load_cases(*catalogue.roots(given.cases))
        self.results = _read_results(results)

    def dialect_of(self, regression: Regression) -> str:
        if regression.kind in self._dialects:
            return self._dialects[regression.kind].name
        served = ", ".join(self._dialects)
        raise InputError(f"{regression.id} is about {regression.kind}, and this operator has only {served}")

    def learn(self, dialect: str, repeats: int) -> None:
        """Makes the unchanged build's baseline and snapshot, unless the folder has them."""
        with self._lock:
            if self._snapshot.exists() and any(name == dialect for name, _ in read_snapshot(self._snapshot).cases):
                return
        flags = "--account", f"--repeat={repeats}"
        folders = [self._run(f"learn-{dialect}", dialect, None, *flags)]
        if errors := [f"--case={each.case}" for each in read_run(folders[0]).results if each.verdict == "error"]:
            folders.append(self._run(f"learn-{dialect}-errors", dialect, None, *flags, *errors))
        with self._lock:
            for run in map(read_run, folders):
                update_baseline(run, self._baseline)
            update_snapshot(folders, self._snapshot)
        print(f"learnt {dialect}", flush=True)

    def score(self, regression: Regression) -> None:
        """A new failure among some cases is one among all, so the likeliest go first."""
        began, dialect, name = time.monotonic(), self.dialect_of(regression), regression.id
        judged = None
        if not self._run_flags.case:
            text = f"{regression.what} {regression.needs}"
            likely = regression.cases or likely_cases(text, self._cases, self._dialects[regression.kind])[:_LIKELY]
            chosen = (f"--case={each}" for each in likely)
            judged = self._gate(f"{name}-likely", dialect, regression, "--fail-fast", *chosen)
        if not (judged and _new_failures(judged)):
            judged = self._gate(name, dialect, regression, "--fail-fast", f"--snapshot={self._snapshot}")
        self._record("regressions", name, regression.model_dump(exclude={"cases", "source"}), judged, began)

    def look_for_false_alarm(self, name: str, dialect: str) -> None:
        began, judged = time.monotonic(), self._gate(name, dialect, None, f"--snapshot={self._snapshot}")
        self._record("unchanged", name, {"dialect": dialect}, judged, began)

    def _gate(self, name: str, dialect: str, seed: Regression | None, *more: str) -> Gate:
        folder = self._run(name, dialect, seed, f"--baseline={self._baseline}", *more)
        return gate(read_run(folder), load_baseline(str(self._baseline)), self._run_flags.level)

    def _run(self, name: str, dialect: str, seed: Regression | None, *more: str) -> Path:
        folder = self._work / "runs" / name
        folder.parent.mkdir(parents=True, exist_ok=True)
        flags = _with_source(self._flags, seed.source, self._processes[1:]) if seed and seed.source else self._flags
        command = [sys.executable, "-m", "conformance", "run", *flags, f"--dialect={dialect}", f"--out={folder}"]
        env = {key: value for key, value in os.environ.items() if key != "SEED"} | ({"SEED": seed.id} if seed else {})
        with (path := folder.parent / f"{name}.log").open("w") as log:
            code = subprocess.run([*command, *more], env=env, stdout=log, stderr=log, check=False).returncode
        if code not in (ExitCode.OK, ExitCode.FAILED, ExitCode.UNJUDGED):
            raise InfrastructureError(f"the run {name} ended with {code}; see {path}")
        return folder

    def _record(self, section: str, name: str, about: Json, judged: Gate, began: float) -> None:
        entry: Json = about | outcome(judged) | {"seconds": round(time.monotonic() - began)}
        if judged.obstacles and not entry["gate"]:  # no miss either; it runs again next time
            return print(inert(f"{name}: not scored: {one_line(judged.obstacles[0])}"), flush=True)
        if section == "unchanged":  # a stale baseline is a false alarm too
            entry["gate"] = judged.exit_code is ExitCode.FAILED
            entry["by"] += [f"{label(each)} passed" for each in judged.having(Standing.FIXED)]
        with self._lock:
            self.results[section] = dict(sorted((self.results[section] | {name: entry}).items()))
            write_file(self._file, json.dumps(self.results, indent=1) + "\n")
        word = "cases" if entry["cases"] else "gate" if entry["gate"] else "nothing"
        print(inert(f"{name}: {word} ({entry['seconds']}s) {one_line(' '.join(entry['by'][:1]), 200)}"), flush=True)


def _with_source(flags: Sequence[str], source: str, others: Sequence[str]) -> list[str]:
    """Replaces the `--source` of the process under test, and keeps those that name one of the `others`."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--source", action="append", default=[])
    given, rest = parser.parse_known_args(flags)
    kept = (each for each in given.source if each.startswith(tuple(f"{name}=" for name in others)))
    return [*rest, *(f"--source={each}" for each in (source, *kept))]


def _new_failures(judged: Gate) -> list[str]:
    found = judged.having(Standing.NEW_FAILURE, Standing.CHANGED_STEP)
    return [f"{label(each)}: {one_line(each.message, 300)}" for each in found]


def outcome(judged: Gate) -> Json:
    """No catch: an error, a known failure that passes, or a case that the unchanged build was never seen to pass."""
    failures = _new_failures(judged)
    others = [f"{label(each)}: no longer supported" for each in judged.having(Standing.LOST_SUPPORT)]
    others += [f"{sentence(each)} ({where(each)})" for each in judged.differences]
    errors = len(judged.having(Standing.ERROR)) if judged.run.complete else 0
    return {
        "cases": bool(failures),
        "gate": bool(failures or others),
        "by": (failures + others)[:_MOST_NAMED],
        "errors": errors,
    }


def totals(results: dict[str, dict[str, Json]]) -> str:
    seeded, unchanged = results["regressions"].values(), results["unchanged"].values()
    return (
        f"Of {len(seeded)} regressions, the cases alone caught {sum(each['cases'] for each in seeded)} "
        f"and the whole gate {sum(each['gate'] for each in seeded)}. "
        f"False alarms: {sum(each['gate'] for each in unchanged)} in {len(unchanged)} runs."
    )


def _read_list(path: Path) -> list[Regression]:
    listed = load(RootModel[list[Regression]], path).root
    ids = [each.id for each in listed]
    if not ids or len(set(ids)) < len(ids) or any(Path(each).name != each or not each.strip(".") for each in ids):
        raise InputError(f"{path}: list at least one regression, each with an id of its own that can name a file")
    return listed


def _read_results(path: Path) -> dict[str, dict[str, Json]]:
    try:
        data = json.loads(path.read_text("utf-8")) if path.exists() else {"regressions": {}, "unchanged": {}}
        totals(data)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not this tool's results ({error!r})") from error
    return dict(data)


def _arguments(arguments: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        "make regressions", description="Any other flag goes to `conformance run`.", allow_abbrev=False
    )
    parser.add_argument("--list", type=Path, help="a YAML list of {id, kind, what}; see docs/scores.md")
    parser.add_argument("--work", type=Path, default=Path("reports/regressions"), help="for the runs and the snapshot")
    parser.add_argument("--results", type=Path, help="default: WORK/results.json; what it has is not run again")
    parser.add_argument("--only", action="append", metavar="ID", help="score this regression, even if it has been")
    parser.add_argument("--unchanged", type=int, default=0, metavar="N", help="runs with no SEED, for false alarms")
    parser.add_argument("--learn", type=int, default=3, metavar="N", help="repeats from which the snapshot is learnt")
    parser.add_argument("--learn-only", action="store_true", help="score no regression")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="runs at a time")
    return parser.parse_known_args(arguments)


def _run_flags(flags: Sequence[str]) -> argparse.Namespace:
    """Those of `conformance run` that matter here too."""
    parser = argparse.ArgumentParser("make regressions", allow_abbrev=False)
    parser.add_argument("--operator", required=True)
    parser.add_argument("--level", choices=LEVELS, default="extended")
    parser.add_argument("--cases", action="append", default=[])
    parser.add_argument("--case", action="append")
    return parser.parse_known_args(flags)[0]


def main(arguments: Sequence[str]) -> int:
    given, flags = _arguments(arguments)
    if not (given.list or given.unchanged):
        raise InputError("give the regressions with --list, or count false alarms with --unchanged")
    listed = _read_list(given.list) if given.list else []
    ids = [each.id for each in listed]
    if unknown := set(given.only or ()) - set(ids):
        raise InputError(f"--only: {given.list or '--list'} has no {', '.join(sorted(unknown))}")
    scoring = Scoring(flags, given.work, given.results or given.work / "results.json")
    chosen = [each for each in listed if each.id in (given.only or ids)]
    dialects = list(dict.fromkeys(map(scoring.dialect_of, chosen))) or scoring.dialect_names
    todo = [
        each
        for each in chosen
        if not given.learn_only and (given.only or each.id not in scoring.results["regressions"])
    ]
    unchanged = {f"unchanged-{number + 1:02}": dialects[number % len(dialects)] for number in range(given.unchanged)}
    names = [name for name in unchanged if name not in scoring.results["unchanged"]]
    with ThreadPoolExecutor(1 if scoring.has_fixed_ports else max(given.jobs, 1)) as pool:
        list(pool.map(lambda dialect: scoring.learn(dialect, given.learn), dialects))
        list(pool.map(scoring.score, todo))
        list(pool.map(lambda name: scoring.look_for_false_alarm(name, unchanged[name]), names))
    print(totals(scoring.results))
    is_done = all(each.id in scoring.results["regressions"] for each in todo) and {*names} <= {
        *scoring.results["unchanged"]
    }
    return ExitCode.OK if is_done else ExitCode.UNJUDGED


if __name__ == "__main__":
    exit_with(lambda: main(sys.argv[1:]))
