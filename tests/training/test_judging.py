"""Verdicts and measurements of real training, on timelines that are written here."""

import pytest
from scripts import Script, plan_for

from conformance.errors import InputError

RANKS = {"roles": {"rank": {"replicas": 2, "restartPolicy": "OnFailure"}}}
STEPS = (
    "given: {heldAt: 15}",
    "delete: {pod: rank-1}",
    "{eventually: {training: resumed}, measure: recovery}",
    "eventually: {job: Succeeded, training: finished}",
)


class Trained(Script):
    def __init__(self, **more):
        super().__init__(*STEPS, job=RANKS, workload="torch", **more)
        self.pod("Running", "p0").pod("Running", "p1", "worker", 0)

    def says(self, event, generation, step, ranks=(0, 1), **other):
        for rank in ranks:
            usual = {"uid": f"p{rank}", "world": 2, "host": f"p{rank}", "weights": f"w{step}", "detail": "w40"}
            self.add("report", event=event, generation=generation, step=step, rank=rank, **usual | other)
        return self

    def trains(self, generation, first, last, **other):
        self.says("start", generation, first, **other)
        for step in range(first + 1, last + 1):
            self.says("step", generation, step, **other)
            self.says("saved", generation, step, ranks=[0] * (step % 10 == 0))
        return self

    def hit(self):
        return self.at(4).trains(1, 0, 15).says("held", 1, 15).at(5).act(2).at(12)

    def ends(self, **other):
        return self.says("done", 2, 40, **other).job("Succeeded")


def test_a_job_that_resumes_passes_with_what_the_fault_cost():
    trial = Trained().hit().pod("Running", "p0", restarts=1).trains(2, 10, 40).ends().trial()
    assert trial.verdict == "pass"
    assert trial.measurements == {"firstStep": 4, "recovery": 7, "stepsRedone": 5, "restartsCharged": 1}
    assert list(trial.series) == ["step: rank 0", "step: rank 1"]
    assert trial.series["step: rank 1"][15:18] == [(4, 15), (12, 10), (12, 11)]


@pytest.mark.parametrize(
    ("then", "words"),
    [
        (lambda s: s.trains(2, 0, 40).ends(), "not from the checkpoint of step 10"),
        (lambda s: s.trains(2, 10, 40).ends(detail="other"), "an undisturbed run ends with other"),
        (lambda s: s.trains(2, 10, 20).says("step", 2, 20, [1], weights="x").ends(), "disagree"),
        (lambda s: s.trains(2, 10, 20).says("superseded", 1, 15, [0]).ends(), "still training after another"),
        (lambda s: s.trains(2, 10, 40, host="one").ends(), "several ranks in one pod"),
        (lambda s: s.trains(2, 10, 40, ranks=[0], world=1).at(30).close(3), "of 1 rank(s)"),
        (lambda s: s.says("step", 1, 16).at(30).close(3), "generation 1, of 2 rank(s), trained from step 0 to 16"),
        (lambda s: s.trains(2, 10, 30).job("Succeeded").at(30).close(4), "trained from step 10 to 30"),
        (lambda s: s.job("Failed"), "the job is Failed"),
    ],
)
def test_each_way_not_to_survive_fails(then, words):
    trial = then(Trained(instead="set another policy").hit()).trial()
    assert trial.verdict == "fail"
    assert words in trial.message and trial.message.endswith("; instead, set another policy")


def test_ranks_that_never_meet_or_cannot_write_test_nothing():
    alone = Trained().trains(1, 0, 15, ranks=[0], world=1).says("held", 1, 15, [0], world=1)
    assert alone.at(30).close(1).verdict() == "error"
    trial = Trained().hit().says("trouble", 2, 0, [0], detail="the disk is full").job("Failed").at(30).close(3).trial()
    assert (trial.verdict, trial.seen) == ("error", "the disk is full")


@pytest.mark.parametrize(
    ("step", "more", "words"),
    [
        ({"given": {"heldAt": 15}}, {}, "add workload: training"),
        ({"rank": {"pod": "leader", "do": "hang"}}, {}, "add workload: training"),
        ({"exit": {"pod": "leader", "code": 1}}, {"workload": "torch"}, "use the step 'rank'"),
        ({"given": {"heldAt": 41}}, {"workload": "torch"}, "40"),
    ],
)
def test_a_step_that_does_not_suit_the_workload_is_refused(step, more, words):
    with pytest.raises(InputError, match=words):
        plan_for([step, {"eventually": {"job": "Failed"}}], **more)
