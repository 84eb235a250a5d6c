"""Jobs of many pods, many copies of a job, and what a metered trial measures."""

import pytest
from scripts import Script, plan_for

from conformance.errors import InputError
from conformance.judge.costs import MOST_POINTS, thinned
from conformance.judge.history import MOST_LANES, history
from conformance.judge.observed import Observed

ALL_RUN = "eventually: {pod: worker, phase: Running}"
QUIET = "eventually: {quiet: 3s}"


def workers(count):
    return {"roles": {"worker": {"replicas": count}}}


def large(*steps, pods=64, but=()):
    script = Script(*steps, job=workers(pods))
    for index in (each for each in range(pods) if each not in but):
        script.pod("Running", f"p{index}", "worker", index)
    return script


def copies(*steps, count=20):
    """Each has one pod, which runs."""
    script = Script({"submit": {"as": "many", "copies": count}}, *steps).add("action", step=1, text="submit")
    for number in range(1, count + 1):
        script.add("submitted", job="many", number=number, manifests=[], uid=f"job{number}")
        state(script, number).pod("Running", f"p{number}", owner=f"job{number}")
    return script.add("landed", step=1)


def state(script, number, *conditions):
    status = {"conditions": [{"type": each, "status": "True"} for each in conditions]}
    return script.object(f"job{number}", "PyTorchJob", "kubeflow.org/v1", status=status)


def metered(script):
    script.plan = script.plan.model_copy(update={"metered": True})
    return script


def test_a_backlog_does_not_make_a_metered_trial_too_slow_for_its_ttl():
    def verdict(prepare):
        job = {"policy": {"ttlSecondsAfterFinished": 5}, "roles": {"leader": {}}}
        script = prepare(Script("eventually: {job: Deleted}", job=job))
        return script.add("lag", seconds=30).at(200).close(1).verdict()

    assert (verdict(metered), verdict(lambda script: script)) == ("fail", "error")


def test_a_message_names_the_one_replica_that_differs():
    trial = large(ALL_RUN, but=[41]).pod("Failed", "p41", "worker", 41).at(11).close(1).trial()
    assert trial.seen == (
        "the job is unfinished; worker-41 is Failed; each of worker-0, worker-1, worker-2 and 60 more is Running"
    )


def test_a_message_names_a_replica_that_never_had_a_pod():
    assert "; worker-50 has had no pod; each of" in large(ALL_RUN, but=[50]).at(11).close(1).trial().seen


def test_a_message_gives_the_value_of_the_pod_that_does_not_match():
    script = large("eventually: {pod: worker, env: {CONFORMANCE_SCRIPT: wait}}", but=[63])
    seen = script.pod("Running", "p63", "worker", 63, script="1").at(11).close(1).trial().seen
    assert "is Running; worker-63 has CONFORMANCE_SCRIPT=1;" in seen


def test_two_pods_of_one_rank_do_not_make_up_for_a_missing_one():
    trial = large(ALL_RUN, but=[7]).pod("Running", "twin", "worker", 6).at(11).close(1).trial()
    assert trial.verdict == "fail" and "worker-6 had the live pods p6 and twin" in str(trial.broken)


def test_pods_count_once_the_owner_between_them_and_the_job_is_seen():
    script = Script("eventually: {pod: all, created: 1}", dialect="jobset").pod("Running", owner="child").at(1)
    script.object("child", "Job", "batch/v1", {"ownerReferences": [{"uid": "job", "controller": True}]})
    assert script.trial().steps[1].end == 1


@pytest.mark.parametrize(
    "build",
    [
        lambda size: large(ALL_RUN, pods=size),
        lambda size: (
            large("{never: {pod: worker, phase: Failed, where: 'index > 0'}, for: 1s}", pods=size).at(2).close(1)
        ),
        lambda size: copies("{always: {of: many, job: Unfinished, pod: all}, for: 1s}", count=size),
    ],
)
def test_the_work_grows_as_the_pods_do(build, monkeypatch):
    looks, as_pod = [], Observed.as_pod
    monkeypatch.setattr(Observed, "as_pod", lambda *given: looks.append(1) or as_pod(*given))

    def work(size):
        looks.clear()
        script = build(size)
        for number in range(1, size + 1) if script.plan.copies else ():
            state(script, number, "Running")
        assert script.at(2).close(2).verdict() == "pass"
        return len(looks)

    assert 3 < work(80) / work(20) < 4.5


def test_a_condition_speaks_of_each_copy():
    script = copies("eventually: {of: many, job: Succeeded}")
    for number in set(range(1, 21)) - {13}:
        state(script, number, "Succeeded")
    script.at(5)
    assert state(script, 13, "Succeeded").trial().steps[2].end == 5


def test_one_copy_that_can_no_longer_meet_a_condition_fails_it_at_once():
    script = copies("eventually: {of: many, job: Succeeded, pod: leader, created: 1}")
    trial = script.at(2).pod("Running", "again", owner="job13").at(50).trial()
    assert (trial.verdict, trial.steps[2].end) == ("fail", 2)
    assert "job13" in trial.seen and "already too many" in trial.seen


def test_under_never_a_condition_speaks_of_any_copy_and_the_message_names_it():
    script = copies("{never: {of: many, pod: all, phase: Failed}, for: 3s}").at(1).pod("Failed", "p13", owner="job13")
    trial = script.at(4).close(2).trial()
    assert trial.verdict == "fail"
    assert (
        "for job13, job 'many' is unfinished; leader is Failed; for each of job1, job2, job3 and 16 more" in trial.seen
    )


def test_under_never_the_parts_of_a_condition_are_about_one_copy():
    script = copies("{never: {of: many, job: Running, pod: all, phase: Failed}, for: 3s}")
    state(script.pod("Failed", "p13", owner="job13"), 14, "Running").at(4).close(2)
    assert script.verdict() == "pass"


def test_a_copy_that_was_never_seen_is_no_pass():
    script = copies("eventually: {of: many, job: Unfinished}")
    script.entries = [
        each for each in script.entries if each.get("object", {}).get("metadata", {}).get("uid") != "job9"
    ]
    assert script.at(11).close(2).verdict() != "pass"


def test_invariants_hold_for_every_copy():
    script = state(state(copies("eventually: {of: many, pod: all}"), 5, "Succeeded"), 5, "Running")
    assert "invariant/terminal-state-is-final" in script.trial().broken


@pytest.mark.parametrize(
    ("steps", "job", "message"),
    [
        ([{"submit": {"copies": 2}}, {"suspend": "main"}], None, "'main' has several copies"),
        ([{"submit": {"copies": 2}}], {"name": "a", **workers(1)}, "needs a 'job' with no 'name'"),
        ([{"submit": {"copies": 2000}}], workers(4), "8,000 pods, and the limit is 6,000"),
        ([], workers(5001), "5000"),
    ],
)
def test_mistakes_with_many(steps, job, message):
    with pytest.raises(InputError, match=message):
        plan_for([*steps, {"eventually": {"job": "Running"}}], job=job)


def test_the_picture_of_many_pods_keeps_the_one_that_differs():
    past = history(iter(large(ALL_RUN).at(1).pod("Failed", "p60", "worker", 60).entries))
    labels = [lane.label for lane in past.lanes]
    assert (len(labels), past.left_out, labels[0], labels[-1]) == (MOST_LANES, 65 - MOST_LANES, "job", "worker-60")


def test_a_write_that_changes_nothing_still_breaks_the_quiet():
    script = Script(QUIET, "{always: {quiet: 3s}, for: 5s}").at(2).add("sample").at(3).add("sample").at(8)
    assert script.add("sample").close(2).verdict() == "pass"
    script.entries[-2] |= {"wrote_at": 7.5, "wrote": "PUT jobs/status"}
    assert "the last write was PUT jobs/status" in script.trial().seen


def test_quiet_is_not_judged_where_writes_are_not_sampled():
    assert "only with --suite scale" in Script(QUIET).at(11).close(1).trial().message


def sampled(last_step=QUIET, **used):
    script = metered(Script({"eventually": {"pod": "worker"}, "measure": "created"}, last_step, job=workers(2)))
    script.add("sample", calls={}).at(1).pod("Running", "p0", "worker", 0).at(10).pod("Pending", "p1", "worker", 1)
    return script.add("sample", **used).at(14).add("sample", **used).trial()


def test_a_trial_that_ends_at_rest_gives_its_costs():
    calls = {"POST pods": 2, "PUT jobs/status": 5, "POST events": 9, "LIST pods": 1}
    cpu = {"operator": 1, "API server": 2, "harness": 1, "other programs": 7, "idle": 9}
    trial = sampled(calls=calls, sums={"conflicts": 3, "bytes": 4096}, cpu=cpu, memory={"operator": 2**25})
    assert (
        trial.measurements.items()
        >= {
            "created": 10,
            "requests_per_pod": 8.5,
            "writes_per_pod": 2,
            "reads_per_pod": 0.5,
            "conflicts": 3,
            "traffic_kib_per_pod": 2,
            "operator_memory_mib": 32,
            "harness_cpu_share": 0.25,
        }.items()
    )
    assert trial.series["pods: created"] == [(0, 0), (1, 1), (10, 2)] and trial.series["pods: running"][-1] == (1, 1)


def test_a_trial_that_ends_in_the_midst_of_work_gives_no_counts():
    assert "writes_per_pod" not in sampled("eventually: {job: Unfinished}", calls={"POST pods": 2}).measurements


@pytest.mark.parametrize(
    ("used", "bottleneck"),
    [
        ({"calls": {"POST pods": 50}, "rate_limit": 5, "cpu": {"idle": 20}}, "rate limit"),
        ({"calls": {"POST pods": 50}, "rate_limit": 500, "cpu": {"idle": 20}}, "none"),
        ({"cpu": {"operator": 9, "idle": 70}}, "operator"),
        ({"cpu": {"harness": 9, "API server": 20, "idle": 50}}, "harness"),
        ({"cpu": {"operator": 3, "API server": 12, "harness": 4, "idle": 1}}, "API server"),
        ({"cpu": {"operator": 3, "other programs": 17}}, "other programs"),
        ({"sums": {"microseconds": 9_000_000}}, "API server"),
    ],
)
def test_the_bottleneck(used, bottleneck):
    assert sampled(**used).bottlenecks == {"created": bottleneck}


def test_a_thinned_line_keeps_its_ends_and_a_level_that_lasted():
    line = [(n / 100, n) for n in range(1001)] + [(60 + n / 100, 1000 - n) for n in range(1, 1001)]
    thin = thinned(line)
    assert len(thin) <= MOST_POINTS and {line[0], line[1000], line[-1]} <= set(thin)
