"""`make demo`: the four founding bugs, red with the reference operator's defects on, then green with them off.

Other flags, such as --time-scale, go to `conformance run`.
"""

import argparse
from pathlib import Path

from conformance.errors import ExitCode
from conformance.store.files import PAGE
from tools.exits import exit_with
from tools.mutants import load_mutants, run

FOUNDING = ("ttl-not-requeued", "exit-code-stuck-restarting", "mpi-restart-mismatch", "launcher-logs-lost")


def main() -> ExitCode:
    parser = argparse.ArgumentParser(prog="make demo", description=__doc__, allow_abbrev=False)
    parser.add_argument("--out", type=Path, default=Path("reports/demo"))
    own, flags = parser.parse_known_args()
    mutants = load_mutants()
    cells = {(case, mutants[name].dialect): name for name in FOUNDING for case in mutants[name].cases}
    flags += ["--operator=reference", *sorted({f"--dialect={dialect}" for _, dialect in cells})]
    wrong = 0
    for switch, defects, wanted in (("on", FOUNDING, "fail"), ("off", (), "pass")):
        print(f"With the defects {switch}, each of these should {wanted}.")
        out = own.out / f"defects-{switch}"
        results = run(out, [case for case, _ in cells], [*flags, *(f"--defect={name}" for name in defects)])
        for cell, name in cells.items():
            result = results[cell]
            wrong += result.verdict != wanted
            print(f"  {result.verdict}  {result.case} [{result.dialect}]")
            if result.verdict != "pass":
                print(f"        {name + ': ' if defects else ''}{result.message}")
        print(f"Report: {out / PAGE}\n")
    print(f"{wrong} result(s) were not as they should be." if wrong else "All four bugs were red, then green.")
    return ExitCode.FAILED if wrong else ExitCode.OK


if __name__ == "__main__":
    exit_with(main)
