"""A claim that reads what the harness took out of a user's job has no value."""

from pathlib import Path

import pytest
import yaml
from scripts import Script, plan_for

from conformance import bundled
from conformance.spec import podspec, render
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.expressions import reads_of
from conformance.spec.groups import Documents
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.plan import plans

PRODUCTION = Path(__file__).parents[1] / "jobs" / "pytorchjob.yaml"
TEMPLATE = Template("job.yaml", read_manifest(PRODUCTION))
TRAINJOB = """
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: mine}
spec:
  runtimeRef: {name: plain, kind: TrainingRuntime}
  trainer: {command: [python, mine.py], args: [--fast], resourcesPerNode: {limits: {example.org/gpu: 1}}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: plain}
spec:
  template:
    spec:
      replicatedJobs:
        - name: node
          template:
            spec: {template: {spec: {containers: [{name: node, image: train, env: [{name: PATH, value: /opt}]}]}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: board}}
"""
MAIN = "pod.spec.containers[0]"
ANY_POD = {"tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"}]}
ANY_POD |= {"schedulerName": "default-scheduler", "serviceAccountName": "default"}


def about(folder, text, claim, workload="scripted"):
    (folder / "job.yaml").write_text(text)
    case = {"title": "t", "level": "core", "basis": "b", "manifest": "job.yaml", "workload": workload}
    (folder / "case.yaml").write_text(yaml.dump(case | {"steps": [claim | {"for": "2s"}]}))
    dialect = load_dialect("trainjob" if text == TRAINJOB else "pytorchjob")
    return next(plans(load_case(folder / "case.yaml", "case"), dialect))


def on_top(claim, **role):
    plan = plan_for([claim | {"for": "2s"}], job={"roles": {"leader": role}})
    return type(plan).model_validate(plan.to_json() | {"template": TEMPLATE.objects, "templateName": TEMPLATE.name})


def played(plan, added=None):
    """The operator makes one pod from the submitted template, with what it adds."""
    script, rendered = Script("eventually: {job: Running}"), render.render(plan, "main", "busybox")
    documents = Documents.among([rendered.job, *rendered.supporting], plan.dialect)
    _, first = min(plan.groups("main").items())
    spec = podspec.merged(ANY_POD | documents.read(first.template)["spec"], added or {})
    script.plan, script.entries = plan, []
    script.add("submitted", job="main", manifests=[*rendered.supporting, rendered.job], uid="job")
    script.object("job", plan.dialect.kind, plan.dialect.api_version, spec=rendered.job["spec"])
    script.object("p", "Pod", metadata={"ownerReferences": [{"uid": "job"}]}, spec=spec, status={"phase": "Running"})
    return script.add("landed", step=0).add("log", uid="p", pod="p", text="").at(2).close(1).trial()


def never(where):
    return {"never": {"pod": "all", "where": where}}


@pytest.mark.parametrize(
    ("claim", "named"),
    [
        (never(f"'mine.py' in {MAIN}.command"), "spec.trainer.command"),
        ({"always": {"pod": "all", "where": f"'mine.py' in {MAIN}.command"}}, "spec.trainer.command"),
        (never(f"has({MAIN}.args)"), "spec.trainer.args"),
        (never("pod.spec.containers.exists(c, has(c.resources))"), "spec.trainer.resourcesPerNode"),
        (never("pod.spec.containers.filter(c, c.name == 'node')[0]['image'] == 'train'"), "[name=node].image"),
        (never("(pod.spec.containers + []).exists(c, c.image == 'train')"), "[name=node].image"),
        ({"never": {"cel": "has(job.spec.trainer) && 'command' in job.spec.trainer"}}, "spec.trainer.command"),
        ({"never": {"not": {"pod": "all", "count": 0, "where": "'PATH' in env"}}}, "env[name=PATH]"),
        ({"never": {"pod": "all", "env": {"PATH": "/opt"}}}, "env[name=PATH]"),
        ({"never": {"pod": "all", "log": "Traceback"}}, "the program"),
        ({"never": {"object": "Deployment"}}, "Deployment board"),
    ],
)
def test_a_claim_about_a_file_names_what_it_lost(tmp_path, claim, named):
    trial = played(about(tmp_path, TRAINJOB, claim))
    assert (trial.verdict, named in trial.seen) == ("error", True), trial.message


@pytest.mark.parametrize(
    ("where", "verdict"),
    [
        ("has(pod.spec.nodeSelector)", "error"),
        ("has(pod.spec.nodeSelector) && 'example.org/pool' in pod.spec.nodeSelector", "error"),
        ("pod.spec.tolerations.exists(t, t.key == 'nvidia.com/gpu')", "error"),
        ("pod.spec.volumes.exists(v, has(v.persistentVolumeClaim))", "error"),
        ("pod.spec.serviceAccountName != 'default'", "error"),
        ("'train.py' in pod.spec.containers[0].command", "error"),
        (f"{MAIN}.command[0] != 'sh'", "error"),
        ("pod.spec.initContainers.exists(c, has(c.startupProbe))", "error"),
        ("has(pod.spec.nodeSelector) && 'another' in pod.spec.nodeSelector", "pass"),
        ("env.NCCL_DEBUG != 'INFO' || size(pod.spec.containers) > 1", "pass"),
        ("!pod.spec.volumes.exists(v, v.name == 'checkpoints')", "pass"),
        (f"has({MAIN}.args) || pod.metadata.name == 'command'", "pass"),
        ("env.NCCL_DEBUG == 'INFO'", "fail"),
    ],
)
def test_only_what_was_changed_is_out_of_reach(tmp_path, where, verdict):
    trials = played(about(tmp_path, PRODUCTION.read_text(), never(where))), played(on_top(never(where)))
    assert [each.verdict for each in trials] == [verdict] * 2
    assert all(("removed or replaced" in each.message) == (verdict == "error") for each in trials)


def test_a_job_that_runs_as_it_is_has_lost_nothing(tmp_path):
    plan = about(tmp_path, PRODUCTION.read_text(), never(f"'train.py' in {MAIN}.command"), workload="own")
    assert played(plan).verdict == "fail"


def test_a_case_on_a_template_may_read_what_it_sets():
    claim = {"always": {"pod": "leader", "where": "pod.spec.nodeSelector == {'example.org/pool': 'small'}"}}
    assert played(on_top(claim, pod={"nodeSelector": {"example.org/pool": "small"}})).verdict == "pass"


@pytest.mark.parametrize(("flavor", "verdict"), [({"kubernetes.io/os": "linux"}, "pass"), (None, "fail")])
def test_a_catalogue_case_on_a_template_may_read_what_is_added(flavor, verdict):
    case = load_case(bundled.CASES / "queue" / "flavor-reaches-every-pod.yaml", "case").case
    [where] = [each.where for _, each in case.conditions() if each.where and "nodeSelector" in each.where]
    added = {"nodeSelector": flavor, "tolerations": [{"key": "example.com/spot"}]} if flavor else {}
    assert played(on_top({"always": {"pod": "leader", "where": where}}), added).verdict == verdict


@pytest.mark.parametrize(
    ("source", "chains"),
    [
        ("a.b[0].c == 'd.e' // f.g", ["a.b.c"]),
        ("has(a.b) && a.b['c'].startsWith(d.e)", ["a.b.c", "d.e"]),
        ("has(a.b) && size(a.b) == 1 && 'c' in a.b", ["a.b", "a.b.c"]),
        ("a.b.all(x, x.c.exists(y, y.d == x.e))", ["a.b.c.d", "a.b.e"]),
        ("a.b.map(x, x.c).exists(y, y.d)", ["?.d", "a.b.c"]),
        ("a.?b[?'c'].orValue(1) == f(d).e", ["?.e", "a.b.c", "d"]),
    ],
)
def test_what_an_expression_reads(source, chains):
    assert sorted(".".join(each) for each in reads_of(source).chains) == chains
