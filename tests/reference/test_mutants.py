import gzip
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from scripts import Script

from conformance import bundled
from conformance.errors import ExitCode, InputError
from conformance.judge.invariants import FINAL, INVARIANTS
from conformance.judge.results import Result, Trial
from conformance.spec import catalogue, support
from conformance.spec.dialect import load_dialect
from conformance.spec.operator import load_operator
from conformance.spec.plan import plans
from tools import mutants
from tools.mutants import Evidence, Mutant

MUTANTS = mutants.load_mutants()


@pytest.fixture(scope="module")
def runnable():
    """The cases and dialects that the reference operator can run."""
    dialects = [load_dialect(name) for name in load_operator("reference").dialects]
    return {
        (file.id, dialect.name)
        for file in catalogue.load_cases(bundled.CASES)
        for dialect in dialects
        if any(support.unsupported(plan) is None for plan in plans(file, dialect))
    }


def test_the_map_names_every_defect_and_no_other():
    command = [sys.executable, bundled.FIXTURES / "reference_operator", "--list-defects"]
    assert subprocess.check_output(command, text=True).splitlines() == sorted(MUTANTS)
    assert [name for name, mutant in MUTANTS.items() if not mutant.shown_by] == []


def test_the_map_names_only_cases_that_run_on_their_dialect(runnable):
    named = {(case, mutant.dialect) for mutant in MUTANTS.values() for case in mutant.shown_by.values()}
    assert named - runnable == set()


def test_the_map_and_the_recorded_timelines_leave_out_no_case_or_invariant():
    shown = {target for mutant in MUTANTS.values() for target in mutant.shown_by}
    evidence = Evidence()
    mutants.add_timelines(evidence, cases := mutants.cases_to_show(), mutants.TIMELINES)
    recorded = {case for case in evidence.red if evidence.green[case]}
    assert {*(file.id for file in cases), *INVARIANTS} - shown - recorded == set()


def test_no_job_meets_two_defects_and_none_shares_a_process_that_it_would_disturb():
    rounds = mutants.in_rounds(
        {
            "first": Mutant(cases=["a", "b"]),
            "same-case": Mutant(breaks={FINAL.id: "b"}),
            "wide": Mutant(cases=["c"], alone=True),
            "other-dialect": Mutant(cases=["d"], dialect="tfjob"),
            "last": Mutant(cases=["e"]),
        }
    )
    assert [each.defects for each in rounds] == [
        {"a": "first", "b": "first", "e": "last"},
        {"b": "same-case"},
        {"c": "wide"},
        {"d": "other-dialect"},
    ]


@pytest.mark.parametrize("verdict", ["fail", "error", "flaky", "unsupported", "pass"])
def test_only_fail_is_red(verdict):
    evidence = Evidence(green={"a": ["reference"]})
    result = Result(case="a", dialect="pytorchjob", level="core", verdict=verdict, message="")
    mutants.add_red(evidence, "defect", Mutant(cases=["a"]), {("a", "pytorchjob"): result})
    assert mutants.report(evidence, ["a"]) == (ExitCode.OK if verdict == "fail" else ExitCode.FAILED)


@pytest.mark.parametrize("broken", [{FINAL.id: "it was undone"}, {}])
def test_an_invariant_is_red_only_if_a_timeline_broke_it(broken):
    evidence, trials = Evidence(), [Trial(verdict="fail", message="", broken=broken)]
    result = Result(case="a", dialect="pytorchjob", level="core", verdict="fail", message="", trials=trials)
    mutants.add_red(evidence, "defect", Mutant(breaks={FINAL.id: "a"}), {("a", "pytorchjob"): result})
    assert bool(evidence.red[FINAL.id]) == bool(broken)


def test_a_case_that_was_never_green_is_listed(capsys):
    assert mutants.report(Evidence(red={"a": ["defect"]}), ["a"]) == ExitCode.FAILED
    assert "Not shown both red and green: a" in capsys.readouterr().out


def recorded(root, release, wanted, reached):
    script = Script({"eventually": {"job": wanted}}).at(1).job(reached).add("end")
    path = root / release / "local" / f"{wanted}.jsonl.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(entry) + "\n" for entry in script.entries).encode()))
    return script.plan.case


def judged(root, *variants):
    evidence = Evidence()
    mutants.add_timelines(evidence, [SimpleNamespace(id="area/case", variants=dict(enumerate(variants)))], root)
    return evidence.red["area/case"], evidence.green["area/case"], [path.name for path in evidence.stale]


def test_recorded_timelines_count_only_for_the_case_as_it_is_today(tmp_path):
    today = recorded(tmp_path, "old", "Succeeded", reached="Failed")
    recorded(tmp_path, "new", "Succeeded", reached="Succeeded")
    recorded(tmp_path, "edited", "Failed", reached="Failed")
    assert judged(tmp_path, today) == (
        ["old on local [pytorchjob]"],
        ["new on local [pytorchjob]"],
        ["Failed.jsonl.gz"],
    )


def test_recorded_timelines_are_green_only_with_every_variant(tmp_path):
    first = recorded(tmp_path, "partial", "Succeeded", reached="Succeeded")
    second = recorded(tmp_path, "whole", "Failed", reached="Failed")
    recorded(tmp_path, "whole", "Succeeded", reached="Succeeded")
    assert judged(tmp_path, first, second) == ([], ["whole on local [pytorchjob]"], [])


def test_a_selection_runs_only_what_it_names():
    known = {"one": Mutant(cases=["ttl/a", "logs/b"]), "two": Mutant(cases=["ttl/c"])}
    chosen, targets = mutants.choose(known, ["ttl/a", "logs/b", "ttl/c"], ["one"], ["ttl/*"])
    assert ({name: each.cases for name, each in chosen.items()}, targets) == ({"one": ["ttl/a"]}, ["ttl/a"])


@pytest.mark.parametrize(("defects", "patterns"), [(["ttl-not-requed"], []), ([], ["nothing/*"])])
def test_an_empty_selection_is_refused(defects, patterns):
    with pytest.raises(InputError, match=(defects + patterns)[0].rstrip("*")):
        mutants.choose(MUTANTS, ["ttl/deleted-after-success"], defects, patterns)
