"""The one classification, and what each of the four that ask it makes of the answer."""

import pytest
from report.samples import baseline, result, run

from conformance.gate.compare import Comparison, Decision, Migration
from conformance.gate.standing import gate
from conformance.gate.transition import Transition, classify, seen_in

OTHER, IN_FLIGHT = result("ttl/other"), result("upgrade/kept")
RESULTS = {verdict: result(verdict=verdict) for verdict in ("pass", "fail", "flaky", "unsupported", "error")} | {
    "elsewhere": result(verdict="fail", step="another"),
    "not checked": result(verdict="unsupported", untestable=True),
    "absent": None,
}
BASELINES = {"pass": baseline(passing={"ttl/a": ["job"]}), "fail": baseline({}), "absent": baseline()}


@pytest.mark.parametrize(
    ("before", "now", "transition", "gate_code", "compare_code", "move", "upgrade_code"),
    [
        ("pass", "pass", "STILL_PASSES", 0, 0, "kept", 0),
        ("pass", "flaky", "BROKEN", 1, 1, "lost", 1),
        ("pass", "unsupported", "LOST", 1, 1, "lost", 1),
        ("fail", "pass", "FIXED", 1, 0, "gained", 0),
        ("fail", "flaky", "STILL_FAILS", 0, 0, "on neither", 0),
        ("fail", "elsewhere", "MOVED", 1, 0, "on neither", 0),
        ("fail", "unsupported", "LOST_FAILING", 1, 0, "on neither", 0),
        ("unsupported", "pass", "GAINED", None, 0, "gained", 0),
        ("unsupported", "fail", "GAINED_FAILING", None, 0, "on neither", 0),
        ("unsupported", "unsupported", "STILL_UNSUPPORTED", None, 0, "on neither", 0),
        ("absent", "pass", "ADDED", 0, 0, "not known", 0),
        ("absent", "fail", "ADDED_FAILING", 1, 0, "not known", 1),
        ("pass", "absent", "REMOVED", 0, 0, "not known", 0),
        ("pass", "not checked", "NOT_CHECKED", 0, 0, "not known", 0),
        ("unsupported", "not checked", "NEVER_CHECKED", None, 0, "not known", 0),
        ("pass", "error", "NOT_JUDGED", 3, 3, "not known", 3),
        ("fail", "error", "NOT_JUDGED", 3, 3, "not known", 0),
    ],
)
def test_each_policy(before, now, transition, gate_code, compare_code, move, upgrade_code):
    assert classify(seen_in(RESULTS[before]), seen_in(RESULTS[now])) is Transition[transition]
    base, head = (run(OTHER, *filter(None, [RESULTS[each]])) for each in (before, now))
    assert (gate(head, BASELINES[before]).exit_code if before in BASELINES else None) == gate_code
    assert Comparison(base, head).exit_code == compare_code
    assert "ttl/a" in [pair.latest.case for pair in Migration(base, head, "job", "job").groups[move]]
    assert Decision(base, head, run(IN_FLIGHT), "extended").exit_code == upgrade_code
