import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from report.samples import baseline, result, run

from conformance.gate.accept import update_baseline
from conformance.gate.standing import gate, worst
from conformance.judge.results import LEVELS, Trial
from conformance.report.ci import junit
from conformance.report.wording import note
from conformance.store.baseline import load_baseline

OTHER = result("ttl/other")
INVARIANT = "invariant/no-hot-loop"


@pytest.mark.parametrize(
    ("subject", "known", "standing", "code"),
    [
        (result(), None, "ok", 0),
        (result(verdict="fail"), None, "new failure", 1),
        (result(verdict="flaky"), None, "new failure", 1),
        (result(verdict="unsupported"), None, "unsupported", 0),
        (result(verdict="error"), None, "error", 3),
        (result(verdict="fail"), baseline({}), "known", 0),
        (result(verdict="fail"), baseline({"dialect": "tfjob"}), "new failure", 1),
        (result(verdict="fail", step="another"), baseline({}), "changed step", 1),
        (result(verdict="fail", step="another"), baseline({"step": None}), "known", 0),
        (result(verdict="fail", step="[a=1] s | [a=2] s"), baseline({"step": "[a=1] s"}), "changed step", 1),
        (result(), baseline({}), "fixed", 1),
        (result(verdict="error", step="the job is deleted"), baseline({}), "error", 3),
        (result(verdict="unsupported"), baseline({}), "lost support", 1),
        (result(verdict="unsupported"), baseline(passing={"ttl/a": ["job"]}), "lost support", 1),
        (result(verdict="unsupported"), baseline(passing={"ttl/a": ["tfjob"]}), "unsupported", 0),
        (result(), baseline({"flaky": True}), "ok", 0),
        (result(verdict="fail", step="another"), baseline({"flaky": True}), "known", 0),
        (result(verdict="flaky"), baseline({"flaky": True}), "known", 0),
        (result(verdict="error"), baseline({"flaky": True}), "error", 3),
        (result(verdict="fail", level="advisory"), None, "below level", 0),
        (result(verdict="error", level="advisory"), None, "below level", 0),
        (result(level="advisory"), baseline({}), "below level", 0),
    ],
)
def test_standing_and_exit_code(subject, known, standing, code):
    judged = gate(run(subject, OTHER), known)
    assert (judged.standing(subject), judged.exit_code) == (standing, code)


@pytest.mark.parametrize(("level", "codes"), [("core", [1, 0, 0]), ("extended", [1, 1, 0]), ("advisory", [1, 1, 1])])
def test_the_level_is_selectable(level, codes):
    assert [gate(run(result(verdict="fail", level=each)), None, level).exit_code for each in LEVELS] == codes


@pytest.mark.parametrize("pinned", ["[a=1] s", "[a=1] s | [a=2] s"])
def test_a_known_failure_does_not_hide_a_trial_that_was_not_judged(pinned):
    trials = [Trial(verdict="fail", message="m"), Trial(verdict="error", message="no image")]
    subject = result(verdict="fail", step="[a=1] s", trials=trials)
    judged = gate(run(subject), baseline({"step": pinned}))
    assert judged.exit_code == 3
    assert "no image" in note(judged, subject)


@pytest.mark.parametrize(
    ("selection", "code"),
    [
        ({"catalogue": ["ttl/other"], "cases": ["ttl/other"]}, 1),
        ({"catalogue": ["ttl/a", "ttl/other"], "cases": ["ttl/other"]}, 0),
        ({"catalogue": ["ttl/a", "ttl/other"], "shard": (1, 2)}, 0),
        ({}, 1),
        ({"cases": ["ttl/other"]}, 0),
    ],
)
def test_an_entry_is_stale_only_if_its_case_is_gone(selection, code):
    assert gate(run(OTHER, selection=selection), baseline({})).exit_code == code


@pytest.mark.parametrize(
    ("more", "selection", "code"),
    [([], {}, 1), ([], {"cases": ["ttl/*"]}, 0), ([], {"shard": (1, 2)}, 0), ([result(verdict="error")], {}, 3)],
)
def test_an_invariant_is_fixed_only_if_every_case_was_judged(more, selection, code):
    whole = run(OTHER, result(INVARIANT), *more, selection=selection)
    assert gate(whole, baseline({"case": INVARIANT})).exit_code == code


@pytest.mark.parametrize(
    "results",
    [[], [result(verdict="unsupported")], [result(verdict="error", level="advisory"), result(INVARIANT)]],
)
def test_a_run_that_judged_nothing_does_not_pass(results):
    assert gate(run(*results), None).exit_code == 3


def test_a_failure_outranks_an_error_across_runs():
    gates = [gate(run(result(verdict=verdict)), None) for verdict in ("pass", "error", "fail")]
    assert [worst(gates[:n]).exit_code for n in (1, 2, 3)] == [0, 3, 1]


CASES = ["ttl/a", "ttl/b", "logs/c", INVARIANT]
results = st.builds(
    result,
    case=st.sampled_from(CASES),
    dialect=st.sampled_from(["job", "tfjob"]),
    verdict=st.sampled_from(["pass", "fail", "flaky", "error", "unsupported"]),
    level=st.sampled_from(LEVELS),
    step=st.sampled_from(["", "no", "1.10", "a: b # c", "[code=1] x | [code=2] y", 'it\'s "é"']),
)
runs = st.lists(results, unique_by=lambda each: (each.case, each.dialect)).map(
    lambda found: run(OTHER, *found, selection={"catalogue": [OTHER.case, *CASES]})
)
levels = st.sampled_from(LEVELS)
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def baseline_after(*history):
    with tempfile.TemporaryDirectory() as folder:
        for each in history:
            update_baseline(each, Path(folder, "b.yaml"))
        return load_baseline(f"{folder}/b.yaml")


@seeded
@given(runs, runs)
def test_a_run_passes_its_own_baseline_unless_it_has_errors(earlier, latest):
    has_errors = any(each.verdict == "error" for each in latest.results)
    assert gate(latest, baseline_after(earlier, latest), "advisory").exit_code == (3 if has_errors else 0)


@seeded
@given(runs, runs, levels, st.sampled_from([{"complete": False}, {"problems": ["a crash"]}]))
def test_no_baseline_excuses_an_interrupted_or_troubled_run(earlier, latest, level, trouble):
    assert gate(latest.model_copy(update=trouble), baseline_after(earlier), level).exit_code in (1, 3)


@seeded
@given(runs, st.data())
def test_any_pass_that_is_lost_fails_the_gate(earlier, data):
    latest = earlier.model_copy(deep=True)
    victim = data.draw(st.sampled_from([each for each in latest.results if each.verdict == "pass"]))
    victim.verdict = data.draw(st.sampled_from(["fail", "flaky", "unsupported"]))
    assume((victim.case, victim.verdict) != (INVARIANT, "unsupported"))
    assert gate(latest, baseline_after(earlier), victim.level).exit_code == 1


@seeded
@given(runs, runs)
def test_a_wider_level_is_never_more_lenient_and_junit_agrees(earlier, latest):
    known = baseline_after(earlier)
    gates = [gate(latest, known, level) for level in LEVELS]
    strictness = [[0, 3, 1].index(each.exit_code) for each in gates]
    assert strictness == sorted(strictness)
    for each in gates:
        xml = junit({"op": each})
        assert each.exit_code == (1 if "<failure" in xml else 3 if "<error" in xml else 0)
