"""`make parity`: the scripted node earns trust by giving the same verdicts as a real kubelet on kind.

Takes `conformance run`'s flags. With `--compare LOCAL KIND` it compares two finished runs.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from conformance.errors import ExitCode, InputError
from conformance.gate.transition import same_steps
from conformance.judge.results import Result, Run
from conformance.store.runs import read_run
from tools.exits import exit_with


def differences(local: Run, kind: Run) -> list[str]:
    """An `error` on both sides is a difference too, as it shows nothing."""
    if (local.environment.node, kind.environment.node) != ("scripted", "real"):
        raise InputError("parity compares a run on the scripted node with a run on a real one, in that order")
    scripted, real = ({each.cell: each for each in run.results} for run in (local, kind))
    dialects = {each.dialect for each in kind.results}
    found = []
    for case, dialect in sorted(cell for cell in scripted | real if cell[1] in dialects):
        ours, theirs = scripted.get((case, dialect)), real.get((case, dialect))
        if not (ours and theirs and _agree(ours, theirs)):
            found.append(f"{case} [{dialect}]\n  local: {_outcome(ours)}\n  kind:  {_outcome(theirs)}")
    return found


def _agree(ours: Result, theirs: Result) -> bool:
    return ours.verdict == theirs.verdict != "error" and same_steps(ours.failing_steps, theirs.failing_steps)


def _outcome(result: Result | None) -> str:
    if result is None:
        return "absent"
    return f"{result.verdict} at {result.step}" if result.failing_steps else result.verdict


def main() -> int:
    parser = argparse.ArgumentParser(prog="make parity", description=__doc__, allow_abbrev=False)
    parser.add_argument("--compare", nargs=2, type=Path, metavar=("LOCAL", "KIND"))
    parser.add_argument("--node-image")
    parser.add_argument("--nodes", default="3")
    parser.add_argument("--out", type=Path, default=Path("reports/parity"))
    own, shared = parser.parse_known_args()
    folders = own.compare or [own.out / "local", own.out / "kind"]
    on_kind = ["--cluster", "kind", "--nodes", own.nodes, *(["--node-image", own.node_image] if own.node_image else [])]
    for folder, flags in () if own.compare else zip(folders, ([], on_kind), strict=True):
        command = [sys.executable, "-m", "conformance", "run", *shared, *flags, "--out", str(folder)]
        if subprocess.run(command, check=False).returncode == ExitCode.BAD_INPUT:
            return ExitCode.BAD_INPUT
    local, kind = map(read_run, folders)
    if not (local.complete and kind.complete):
        print("A run is incomplete, so there is nothing to compare.")
        return ExitCode.UNJUDGED
    found = differences(local, kind)
    judged = sum(each.verdict != "unsupported" for each in kind.results)
    print(*found, f"{len(found)} difference(s) in {judged} results between local and kind.", sep="\n")
    return ExitCode.FAILED if found else ExitCode.OK


if __name__ == "__main__":
    exit_with(main)
