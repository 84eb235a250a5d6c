"""What is submitted for real training, and what a run needs for it."""

import subprocess
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from scripts import plan_for

from conformance import bundled
from conformance.cluster import training
from conformance.cluster.nodes import NodePool
from conformance.errors import InfrastructureError, InputError
from conformance.options import Options
from conformance.spec import groups, paths, render, support
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.groups import Documents
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.plan import plans
from conformance.spec.training import Provision, why_untestable
from conformance.steps.rank import PeersExit

JOBS = Path(__file__).parents[1] / "jobs"
ON_KIND = Provision("torch:1", None)


def three_ranks(dialect, workload="training"):
    job = {"roles": {"rank": {"replicas": 3, "restartPolicy": "OnFailure"}}}
    return plan_for([{"eventually": {"heldAt": 15}}], dialect, job, workload=workload)


def as_written(case, name, dialect, **fields):
    objects = read_manifest(JOBS / f"{name}.yaml")
    for path, value in fields.items():
        paths.write(objects[0], "spec." + path.replace("__", "."), value)
    file = load_case(bundled.AS_WRITTEN / f"your-job/{case}.yaml", f"your-job/{case}")
    return next(plans(file, load_dialect(dialect), template=Template("mine.yaml", objects)))


def submitted(plan, provision=ON_KIND):
    edit = partial(provision.install, plan, "main", "ns")
    return provision.complete(plan, render.render(plan, "main", "busybox", edit=edit))


@pytest.mark.parametrize(
    ("dialect", "holders"),
    [
        ("pytorchjob", [("leader", 0), ("worker", 0), ("worker", 1)]),
        ("trainjob", [("worker", 0), ("worker", 1), ("worker", 2)]),
        ("mpijob-v2beta1", [("worker", 0), ("worker", 1), ("worker", 2)]),
    ],
)
def test_a_rank_is_found_in_whichever_role_holds_it(dialect, holders):
    roles = three_ranks(dialect).groups("main")
    found = (groups.select(roles, f"rank-{rank}") for rank in range(groups.world_size(roles)))
    assert [(group.key, index) for [group], index in found] == holders


def test_each_pod_of_a_jobset_works_out_a_rank_of_its_own():
    fields = {"jobset": {"spec.replicatedJobs[name=worker].replicas": 2}}
    job = {"roles": {"leader": {}, "worker": {"replicas": 2}}, "fields": fields}
    plan = plan_for([{"eventually": {"heldAt": 15}}], "jobset", job, workload="torch")
    documents, found = Documents({"job": submitted(plan).job}), []
    for group in groups.ranked(plan.groups("main")):
        exports = documents.read(f"{group.template}.spec.containers[0].command[2]").partition("; exec")[0]
        script = exports.replace("$$", "$") + "; echo $PET_NODE_RANK $PET_NNODES $PET_MASTER_ADDR"
        for copy, index in ((copy, index) for copy in range(group.copies) for index in range(group.width)):
            env = {"JOB_INDEX": str(copy), "JOB_COMPLETION_INDEX": str(index)}
            found.append(subprocess.check_output(["/bin/sh", "-c", script], env=env, text=True).strip())
    assert found == [f"{rank} 5 train-leader-0-0.train" for rank in range(5)]


def test_a_users_job_keeps_its_policies_and_gets_a_claim_of_the_class():
    rendered = submitted(as_written("training/drained", "pytorchjob", "pytorchjob"), Provision("torch:1", "nfs"))
    spec, kinds = rendered.job["spec"], {each["kind"]: each for each in rendered.supporting}
    pod = spec["pytorchReplicaSpecs"]["Worker"]["template"]["spec"]
    assert (spec["runPolicy"]["backoffLimit"], spec["nprocPerNode"]) == (4, "1")
    assert [each["image"] for each in pod["containers"] + pod["initContainers"]] == ["torch:1", "busybox", "busybox"]
    assert kinds["PersistentVolumeClaim"]["spec"]["storageClassName"] == "nfs" and "hostPath" not in str(pod)
    assert "training program in torch:1" in rendered.changes[-1]


def test_what_cannot_train_is_not_checked():
    assert support.unsupported(three_ranks("tfjob")) == "tfjob has no way to run the training workload"
    assert "torch workload" in support.unsupported(three_ranks("mpijob-v2beta1", "torch"))
    assert "--suite training" in next(why_untestable(three_ranks("job"), None))
    assert list(why_untestable(three_ranks("job"), ON_KIND)) == []
    one_pod = as_written("training/preempted", "no-retries", "job")
    assert list(why_untestable(one_pod, ON_KIND)) == ["mine.yaml has no rank-1"]


@pytest.mark.parametrize(
    ("name", "dialect", "fields", "roles"),
    [
        ("pytorchjob", "pytorchjob", {}, ["leader", "worker"]),
        ("pytorchjob", "pytorchjob", {"elasticPolicy__maxRestarts": 3}, []),
        ("no-retries", "job", {}, []),
        ("no-retries", "job", {"template__spec__subdomain": "peers"}, ["worker"]),
    ],
)
def test_the_ranks_of_a_file_die_together_only_if_they_depend_on_each_other(name, dialect, fields, roles):
    assert PeersExit(pod="worker-0")._doomed_roles(as_written("pod-crashes", name, dialect, **fields)) == roles


@pytest.mark.parametrize(
    ("flags", "dialect", "words"),
    [
        ({"cluster": "local"}, "job", "needs real nodes"),
        ({"suite": "lifecycle", "training_image": "x"}, "job", "--training-image needs --suite training"),
        ({"context": "prod"}, "job", "--storage-class"),
        ({}, "tfjob", "tfjob has none"),
        ({"training_image": "slim"}, "job", "needs python3 with PyTorch, unlike slim; name another"),
        ({"training_image": "torch"}, "mpijob-v2beta1", "needs Open MPI"),
        ({"training_image": "absent"}, "job", "no such image; name another with --training-image"),
    ],
)
def test_a_run_says_what_it_lacks_before_it_makes_a_cluster(flags, dialect, words, tmp_path, monkeypatch):
    script = "case $* in *absent*) echo no such image; exit 1;; run*' -- torch '*) echo usable-torch;; *) echo 1;; esac"
    (tmp_path / "docker").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises((InputError, InfrastructureError), match=words):
        training.check_ahead(Options.from_flags({"suite": "training"} | flags).cluster, [load_dialect(dialect)], print)


def nodes_api(*cpus):
    items = [{"metadata": {"name": "n"}, "status": {"allocatable": {"cpu": each}}} for each in cpus]
    return SimpleNamespace(get=lambda *_, **__: {"items": items})


def test_the_nodes_of_kind_share_their_cpus():
    assert training.cpus(nodes_api("2", "2", "2"), SimpleNamespace(kind_name="k")) == 2
    assert training.cpus(nodes_api("3900m", "4"), SimpleNamespace(kind_name=None)) == 7


@pytest.mark.parametrize(("kind_name", "allowed", "size"), [("k", True, 2), ("k", False, 0), (None, True, 0)])
def test_only_a_kind_cluster_lends_its_workers_again_and_only_with_leave(kind_name, allowed, size):
    cluster = SimpleNamespace(owned=False, scripted_node=False, kind_name=kind_name)
    assert NodePool(nodes_api("2", "2"), cluster, allowed).size == size
