"""A baseline knows a failure by the identity of its step, and files that have only words gate as they did."""

import json

import pytest
from report.samples import baseline, result, run
from scripts import Script

from conformance.gate.accept import update_baseline
from conformance.gate.compare import Comparison
from conformance.gate.standing import gate
from conformance.judge.aggregate import with_trials
from conformance.judge.results import Reason, Trial
from conformance.store.baseline import load_baseline
from conformance.store.runs import read_run

SUCCEEDS = "eventually: {job: [Succeeded]}"


def failing(*steps, untestable=()):
    """Each step is a variant, an identity and words."""
    trials = [Trial(verdict="fail", message="m", variant=v, step_id=i, step=words) for v, i, words in steps]
    trials += [Trial(verdict="unsupported", message="m", variant=each, untestable=True) for each in untestable]
    return run(with_trials(result(), trials))


def as_an_earlier_release_wrote(a_run, folder):
    def without_new_keys(record):
        return {key: value for key, value in record.items() if key not in ("failing_steps", "step_id", "reason")}

    data = json.loads(a_run.model_dump_json(), object_hook=without_new_keys)
    (folder / "results.json").write_text(json.dumps(data))
    return read_run(folder)


def learnt(a_run, folder):
    update_baseline(a_run, folder / "b.yaml")
    return load_baseline(str(folder / "b.yaml"))


def standing(a_run, known):
    return gate(a_run, known).standing(a_run.results[0])


def test_rewording_every_message_breaks_no_gate(tmp_path):
    trial = Script(SUCCEEDS).at(60).close(1).trial()
    reworded = trial.model_copy(update=dict.fromkeys(("step", "message", "expected", "seen"), "in better words"))
    before, after = (run(with_trials(result(), [each])) for each in (trial, reworded))
    known = learnt(before, tmp_path)
    assert [pin.id for pin in known.known[0].pins] == [SUCCEEDS]
    assert (standing(after, known), gate(after, known).exit_code) == ("known", 0)
    assert len(Comparison(before, after).groups["unchanged"]) == 1
    assert standing(after, baseline({"step": trial.step})) == "changed step"


def test_a_shipped_baseline_knows_a_failure_whatever_its_words():
    known = load_baseline("training-operator-v1.4.0")
    for identity, expected in (("eventually: {job: [Deleted]}", "known"), (SUCCEEDS, "changed step")):
        trial = Trial(verdict="fail", message="m", step="in better words", step_id=identity)
        a_run = run(with_trials(result("ttl/deleted-after-success", dialect="tfjob"), [trial]))
        assert standing(a_run, known) == expected


def test_a_step_that_was_rewritten_and_kept_its_words_is_still_known(tmp_path):
    known = learnt(failing(("", "always: x", "the old words")), tmp_path)
    assert standing(failing(("", "eventually: x", "the old words")), known) == "known"


ONE, TWO, PIPED = ("code=1", "a", "the  job ends"), ("code=2", "a", "the job ends"), ("", "p", "a log with 'a | b'")


@pytest.mark.parametrize("old_results", [False, True])
@pytest.mark.parametrize("old_baseline", [False, True])
@pytest.mark.parametrize(
    ("pinned", "now", "expected"),
    [
        (failing(ONE, TWO), failing(TWO, ONE), "known"),
        (failing(PIPED), failing(PIPED), "known"),
        (failing(ONE, TWO), failing(ONE, untestable=["code=2"]), "known"),
        (failing(ONE, TWO), failing(ONE), "changed step"),
        (failing(ONE), failing(ONE, TWO), "changed step"),
        (failing(ONE), failing(TWO), "changed step"),
        (failing(ONE), failing(("code=1", "b", "another step")), "changed step"),
        (failing(ONE), run(result()), "fixed"),
    ],
)
def test_old_and_new_files_gate_alike(tmp_path, pinned, now, expected, old_baseline, old_results):
    known = baseline({"step": " ".join(pinned.results[0].step.split())}) if old_baseline else learnt(pinned, tmp_path)
    assert standing(as_an_earlier_release_wrote(now, tmp_path) if old_results else now, known) == expected


BY_WORDS = """\
# Ours.
format: 1
known:
  # about a
  - case: ttl/a
    dialect: job
    reason: 'lost timer'
    step: "[code=1] the job ends | [code=2] the job ends"  # since v1
  # about tfjob
  - {case: ttl/a, dialect: tfjob, step: not run}
passing:
"""
BY_IDENTITY = """\
# Ours.
format: 1
known:
  # about a
  - case: ttl/a
    dialect: job
    failsAt:  # since v1
      - variant: code=1
        id: a
        words: the  job ends
      - variant: code=2
        words: the job ends
    reason: 'lost timer'
  # about tfjob
  - {case: ttl/a, dialect: tfjob, step: not run}
passing:
"""


def test_an_update_gives_each_failure_that_it_sees_its_identity_and_keeps_the_comments(tmp_path):
    (file := tmp_path / "b.yaml").write_text(BY_WORDS)
    latest = failing(ONE, untestable=["code=2"])
    learnt(as_an_earlier_release_wrote(latest, tmp_path), tmp_path)
    assert file.read_text() == BY_WORDS
    for _ in range(2):
        assert standing(latest, learnt(latest, tmp_path)) == "known"
        assert file.read_text() == BY_IDENTITY


@pytest.mark.parametrize(
    ("trial", "reason"),
    [
        ({"verdict": "unsupported", "message": "the case is about pytorchjob only"}, Reason.OTHER_API),
        ({"verdict": "unsupported", "message": "a patch of the case sets raw fields, and ..."}, Reason.OTHER_API),
        ({"verdict": "unsupported", "message": "job has no suspend"}, Reason.NOT_IN_API),
        ({"verdict": "unsupported", "untestable": True}, Reason.SET_UP),
        ({"step": "the operator crashed", "seen": "a panic"}, Reason.CRASH),
        ({"step": "the operator crashed", "seen": "the next version did not start: x"}, Reason.DID_NOT_START),
        ({"step": "eventually: the job is Running", "seen": "the pod did not start"}, None),
    ],
)
def test_results_of_an_earlier_release_get_their_reasons(tmp_path, trial, reason):
    judged = with_trials(result(), [Trial(**{"verdict": "fail", "message": "m"} | trial)])
    [old] = as_an_earlier_release_wrote(run(judged), tmp_path).results
    assert (old.reason, old.trials[0].reason, old.step) == (reason, reason, judged.step)
