"""Failures that share a cause are told together, whether or not anything names it."""

import json

from report.samples import baseline, result, run, terminal
from scripts import UP, Script

from conformance.gate.grouping import by_cause
from conformance.gate.standing import Standing, gate
from conformance.gate.traits import traits_of
from conformance.judge.results import Difference, Environment, SnapshotCheck, StepResult, Trial
from conformance.report.markdown import summary
from conformance.report.wording import answer, facts, headline, rerun

END = {"eventually": {"job": "Failed"}}
PLAIN, TIMED = {"backoffLimit": 1}, {"backoffLimit": 1, "ttlSecondsAfterFinished": 3}


def with_job(folder, case, verdict, policy):
    script = Script(UP, END).object("job", "PyTorchJob", "kubeflow.org/v1", spec={"runPolicy": policy})
    (folder / case).mkdir(parents=True)
    (folder / case / "timeline.jsonl").write_text("".join(json.dumps(each) + "\n" for each in script.entries))
    return result(case, verdict, step=case if verdict == "fail" else "", trials=[trial(verdict, evidence=case)])


def trial(verdict, *done, **more):
    steps = [StepResult(text=text, kind="action", line=1, status="passed") for text in done]
    steps.append(StepResult(text="x", kind="eventually", line=2, status="failed" if done else "passed", window=5))
    return Trial(verdict=verdict, message="m", steps=steps, **more)


def cases_of(judged, results=None):
    return [sorted(each.case for each in group.results) for group in by_cause(judged, results or judged.to_explain)]


def test_failures_whose_jobs_share_a_rare_field_are_one_cause_and_a_common_field_joins_none(tmp_path):
    results = [with_job(tmp_path, f"timed/{name}", "fail", TIMED) for name in "abc"]
    results += [with_job(tmp_path, f"other/{name}", "fail", PLAIN) for name in "ab"]
    results += [with_job(tmp_path, f"fine/{n}", "pass", PLAIN if n else TIMED) for n in range(60)]
    judged = gate(run(*results), baseline(), folder=tmp_path)
    assert cases_of(judged) == [["timed/a", "timed/b", "timed/c"], ["other/a"], ["other/b"]]
    told = "3 behaviours fail where the job has `ttlSecondsAfterFinished`"
    assert headline(by_cause(judged, judged.to_explain)[0]) == told
    assert f"5 failures from 3 causes, 3 not seen before\n\n1. {told}" in terminal(judged)


def test_a_steps_verb_is_a_trait_and_its_times_are_none(tmp_path):
    script = Script({"given": {"job": "Running"}, "within": "60s"}, {"suspend": "main"}, END)
    (tmp_path / "timeline.jsonl").write_text("".join(json.dumps(each) + "\n" for each in script.entries))
    words = {each.words for each in traits_of(trial("pass", evidence="."), tmp_path)}
    assert {each.split("`")[1] for each in words if "a step" in each} - {"submit"} == {"suspend"}


def test_the_same_first_wrong_event_is_one_cause():
    def failure(case, action):
        return result(case, "fail", trials=[trial("fail", action, step="eventually: the job is Suspended")])

    judged = gate(run(failure("a/a", "suspend"), failure("b/b", "suspend"), failure("c/c", "resume")), None)
    assert cases_of(judged) == [["a/a", "b/b"], ["c/c"]]


def test_a_failure_goes_with_the_invariant_that_it_broke_unless_that_is_known():
    breaking = [trial("fail", broken={"invariant/x": "seen"})]
    failures = [result(case, "fail", trials=breaking) for case in ("a/a", "b/b")]
    both = run(*failures, result("invariant/x", "fail", step="invariant", exposed_by=["a/a", "b/b"]))
    assert cases_of(gate(both, None)) == [["a/a", "b/b", "invariant/x"]]
    assert cases_of(gate(both, baseline({"case": "invariant/x", "step": "invariant"}))) == [["a/a"], ["b/b"]]


def test_the_same_difference_from_the_snapshot_is_one_cause():
    about = {"dialect": "job", "subjects": ["Pod"], "moment": "", "field": "spec.x", "was": ["1"], "now": "2"}
    check = SnapshotCheck(
        path="s", compared=3, differences=[Difference(**about, cases=["a/a", "b/b [n=1]"], confirmed=True)]
    )
    judged = gate(run(*(result(case, "fail") for case in ("a/a", "b/b", "c/c")), snapshot=check), None)
    assert cases_of(judged) == [["a/a", "b/b"], ["c/c"]]


def test_a_new_bug_is_not_split_among_the_old_bugs_that_failed_alike():
    step = "eventually: the job is Deleted"
    failures = [
        result(case, "fail", "tfjob", step=step, trials=[trial("fail", "exit", step=step)])
        for case in ("ttl/deleted-after-success", "ttl/newer")
    ]
    made = run(*failures)
    made.environment = Environment(operator="training-operator", operator_version="v1.4.0")
    assert len(cases_of(gate(made, None))) == 2
    assert len(cases_of(gate(made, baseline()))) == 1


def test_known_failures_are_grouped_by_the_baselines_reason():
    reasons = {"a/a": "No timer.", "b/b": "No timer.", "c/c": "No log."}
    known = baseline(*({"case": case, "reason": reason} for case, reason in reasons.items()))
    judged = gate(run(*(result(case, "fail") for case in reasons)), known)
    assert cases_of(judged, judged.having(Standing.KNOWN)) == [["a/a", "b/b"], ["c/c"]]
    assert "3 known failures from 2 causes" in terminal(judged)
    assert "| No timer. | in the baseline | 2 | a/a, b/b |" in summary(judged)


def test_the_answer_follows_the_gate():
    passing = {"ttl/a": ["job"]}
    answers = {
        "You may merge.": gate(run(result(verdict="fail")), baseline({})),
        "Do not merge yet.": gate(run(result(verdict="fail")), baseline(passing=passing)),
        "Check before you merge.": gate(run(result(), result("new/one", "fail")), baseline(passing=passing)),
        "Update the baseline, and you may merge.": gate(run(result()), baseline({})),
        "Run it again before you merge.": gate(run(result(), result("a/a", "error")), baseline({})),
        "With no baseline, every failure counts.": gate(run(result(verdict="fail")), None),
        "Of 2 things that can happen to your job, 1 went badly and 1 well.": gate(
            run(result("your-job/a"), result("your-job/b", "fail")), None
        ),
    }
    assert [answer(judged)[0] for judged in answers.values()] == list(answers)


def test_one_cause_has_one_command_and_a_few_examples_in_the_summary():
    cells = [(f"a/{name}", dialect) for name in "abc" for dialect in ("job", "jobset")]
    command = "conformance run --source 'my dir' --dialect {1} --case {0}"
    failures = [
        result(case, "fail", dialect, trials=[trial("fail", "suspend", step="s")], rerun=command.format(case, dialect))
        for case, dialect in cells
    ]
    judged = gate(run(*failures), None)
    [group] = by_cause(judged, judged.to_explain)
    chosen = "--dialect jobset --dialect job --case a/c --case a/b --case a/a"
    assert rerun(group) == f"conformance run --source 'my dir' {chosen}"
    assert summary(judged).count("### Failure: ") == 3
    assert "More unexpected results (3)" in summary(judged)


def test_the_cause_of_another_release_is_told_as_a_lead_only():
    failure = result("ttl/deleted-after-success", "fail", "tfjob", step="eventually: the job is Deleted")
    told = {}
    for version in ("v1.4.0", "v1.9.4"):
        judged = gate(run(failure), None)
        judged.run.environment = Environment(operator="training-operator", operator_version=version)
        told[version] = facts(judged, failure)["why"]
    assert told["v1.9.4"] == f"v1.4.0 failed at the same step, for a cause that may not be this one: {told['v1.4.0']}"
