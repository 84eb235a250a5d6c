"""Timelines recorded from real releases, judged again. They also stand for what users have stored."""

from pathlib import Path

import pytest

from conformance import bundled
from conformance.judge.replay import judge_file

TIMELINES = Path(__file__).parents[1] / "timelines"

TTL, EXIT_CODE = "ttl/deleted-after-success", "exit-code/permanent-code-fails-job"
PROGRESS, REPLACES = "restart/restarting-makes-progress", "restart/on-failure-replaces-failed-pod"
LOGS, PRIMARY = "logs/kept-after-backoff-limit", "discovery/primary-pod-logs"

FOUNDING = [
    (TTL, "training-operator-v1.4.0", "tfjob", "fail", "the job is Succeeded"),
    (TTL, "training-operator-v1.5.0", "tfjob", "pass", ""),
    (TTL, "kubernetes-job-v1.34.3", "job", "pass", ""),
    (EXIT_CODE, "training-operator-v1.7.0", "pytorchjob", "fail", "the job is Restarting; leader is Failed (exit 1)"),
    (EXIT_CODE, "training-operator-v1.8.0", "pytorchjob", "pass", ""),
    (PROGRESS, "training-operator-v1.9.4", "mpijob-v1", "fail", "the job is Restarting; leader is Failed"),
    (PROGRESS, "training-operator-v1.8.0", "pytorchjob", "pass", ""),
    (REPLACES, "training-operator-v1.9.4", "mpijob-v1", "fail", "the job is Failed"),
    (REPLACES, "training-operator-v1.5.0", "pytorchjob", "pass", ""),
    (LOGS, "kubernetes-job-v1.34.3", "job", "fail", "deleted"),
    (LOGS, "mpi-operator-v0.8.0", "mpijob-v2beta1", "fail", "deleted"),
    (LOGS, "training-operator-v1.9.3", "mpijob-v1", "fail", "deleted"),
    (LOGS, "training-operator-v1.9.4", "mpijob-v1", "pass", ""),
    (PRIMARY, "training-operator-v1.4.0", "mpijob-v1", "fail", "leader has no training.kubeflow.org/job-role"),
    (PRIMARY, "training-operator-v1.9.4", "pytorchjob", "pass", ""),
]
OTHERS = [
    ("ttl/expired-child-is-not-rerun", "trainer-v2.1.0", "trainjob", "fail", "pod 2 of this replica"),
    ("ttl/expired-child-is-not-rerun", "trainer-v2.3.0", "trainjob", "pass", ""),
    ("status/rests-beside-a-stopping-pod", "training-operator-v1.9.4", "pytorchjob", "fail", "the job is Restarting"),
    ("status/rests-beside-a-stopping-pod", "training-operator-v1.9.4", "tfjob", "pass", ""),
    ("restart/eviction-restarts-task-once", "volcano-v1.13.0", "volcano-job", "fail", ""),
    ("restart/eviction-restarts-task-once", "volcano-v1.15.1", "volcano-job", "pass", ""),
]
GROUPS = [f"groups/{path.stem}" for path in sorted((bundled.CASES / "groups").iterdir())]
OTHERS += [(case, "jobset-v0.12.0", "jobset", "pass", "") for case in GROUPS]
OTHERS += [(case, "jobset-v0.12.0-with-defects", "jobset", "fail", "") for case in GROUPS]
OTHER_KINDS = {
    "rendezvous/xgboost-environment": "xgboostjob",
    "rendezvous/paddle-environment": "paddlejob",
    "rendezvous/jax-environment": "jaxjob",
    "validation/missing-master-is-refused": "xgboostjob",
}
OTHERS += [(case, "training-operator-v1.9.4", kind, "pass", "") for case, kind in OTHER_KINDS.items()]
OTHERS += [(case, "training-operator-v1.9.4-with-defects", kind, "fail", "") for case, kind in OTHER_KINDS.items()]


@pytest.mark.parametrize(
    ("cluster", "case", "release", "dialect", "verdict", "seen"),
    [("local", *row) for row in FOUNDING + OTHERS] + [("kind", *row) for row in FOUNDING],
)
def test_a_real_release_gets_its_verdict(cluster, case, release, dialect, verdict, seen):
    paths = list((TIMELINES / release / cluster / case).glob(f"{dialect}*.jsonl.gz"))
    assert paths
    for path in paths:
        plan, trial = judge_file(path)
        assert (plan.id, plan.dialect.name, trial.verdict) == (case, dialect, verdict)
        assert seen in trial.seen
