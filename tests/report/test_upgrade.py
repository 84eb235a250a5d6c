"""The decision on an upgrade, and the comparison of two APIs."""

import io

import pytest
from report.samples import command, result, run, saved
from rich.console import Console

from conformance.errors import InputError
from conformance.gate.compare import Decision
from conformance.judge.results import Reason
from conformance.report.publish import decision_words, publish_decision

STEADY, KEPT = result("ttl/b"), result("upgrade/kept")


def decide(before, after, in_flight=("pass", "pass"), **more):
    restarted, upgraded = (result("upgrade/a", verdict) for verdict in in_flight)
    old = run(STEADY, KEPT, restarted, result(verdict=before, **more))
    return Decision(old, run(STEADY, result(verdict=after, **more)), run(KEPT, upgraded), "extended")


@pytest.mark.parametrize(
    ("before", "after", "verdict", "section"),
    [
        ("pass", "pass", "Go", None),
        ("fail", "pass", "Go", "fixed"),
        ("unsupported", "pass", "Go", "fixed"),
        ("fail", "fail", "Go", "still_failing"),
        ("flaky", "fail", "Go", "still_failing"),
        ("pass", "fail", "No-go", "breaks"),
        ("pass", "flaky", "No-go", "breaks"),
        ("pass", "unsupported", "No-go", "breaks"),
        ("pass", "error", "Undecided", "not_tested"),
        ("error", "fail", "Undecided", "not_tested"),
        ("error", "pass", "Go", "not_tested"),
    ],
)
def test_the_catalogue_on_both_versions(before, after, verdict, section):
    decision = decide(before, after)
    filled = [name for name in ("breaks", "fixed", "still_failing", "not_tested", "lesser") if getattr(decision, name)]
    assert (decision_words(decision)[0], filled) == (verdict, [section] if section else [])


def test_an_advisory_break_is_shown_and_does_not_decide():
    decision = decide("pass", "fail", level="advisory")
    assert (decision_words(decision)[0], len(decision.lesser)) == ("Go", 1)


@pytest.mark.parametrize(
    ("restarted", "upgraded", "verdict"),
    [("pass", "fail", "No-go"), ("fail", "fail", "Go"), ("pass", "error", "Undecided")],
)
def test_a_job_in_flight_counts_against_the_upgrade_only_if_it_survives_a_restart(restarted, upgraded, verdict):
    assert decision_words(decide("pass", "pass", (restarted, upgraded)))[0] == verdict


def test_a_new_version_that_never_ran_is_no_go():
    crashed = result("upgrade/a", "fail", step="in any words", reason=Reason.DID_NOT_START)
    for restarted in ("pass", "fail"):
        old = run(STEADY, result("upgrade/a", restarted))
        decision = Decision(old, run(complete=False), run(crashed), "extended")
        assert decision_words(decision) == ("No-go", "the new version did not start")


def test_the_decision_is_printed_and_links_each_behaviour_to_the_run_that_shows_it(tmp_path):
    console = Console(file=io.StringIO())
    publish_decision(decide("fail", "pass", ("pass", "fail"), title="A timer"), tmp_path, console)
    printed, page = console.file.getvalue(), (tmp_path / "index.html").read_text()
    assert "Breaks (1)\n  upgrade/a [job]\n    m\n\nFixed (1)\n  A timer [job]\n\n" in printed
    assert "No-go: 1 behaviour breaks" in printed
    assert all(each in page for each in ("in-flight/index.html#upgrade/a@job", "after/index.html#ttl/a@job"))


def test_two_apis_are_compared_by_what_is_lost_and_gained(tmp_path):
    moves = {
        "a/lost": ("pass", "unsupported"),
        "a/broken": ("pass", "fail"),
        "a/gained": ("fail", "pass"),
        "a/kept": ("pass", "pass"),
        "a/neither": ("unsupported", "fail"),
        "a/unknown": ("pass", "error"),
    }
    old = [result(case, pair[0], "pytorchjob") for case, pair in moves.items()] + [
        result("a/own", dialect="pytorchjob")
    ]
    new = [result(case, pair[1], "trainjob") for case, pair in moves.items()]
    new += [result("a/own", "unsupported", "trainjob", reason=Reason.OTHER_API)]
    base, head = saved(tmp_path / "a", run(*old, result(dialect="tfjob"))), saved(tmp_path / "b", run(*new))
    with pytest.raises(InputError, match="choose one of pytorchjob, tfjob with --base-dialect"):
        command("compare", base, head)
    done = command("compare", base, head, "--base-dialect", "pytorchjob")
    assert done.exit_code == 1
    assert "2 lost, 1 gained, 1 not known, 1 about one API, 1 kept, 1 on neither" in done.output
    assert done.output.index("a/lost") < done.output.index("You gain") < done.output.index("a/gained")


def test_a_report_of_several_runs_ends_with_the_verdict_that_it_exits_by(tmp_path):
    runs = saved(tmp_path / "a", run(result(verdict="fail"))), saved(tmp_path / "b", run(result(), version="v2"))
    done = command("report", *runs, "--out", tmp_path / "out")
    assert (done.exit_code, done.output.splitlines()[-1]) == (1, "Over all 2 runs: Gate failed (1 failed, 1 passed)")
