"""Users' own jobs and objects, on Kubernetes' Job controller."""

import json
from pathlib import Path

import pytest
import yaml

from conformance import bundled
from conformance.kube.rest import resource_path

pytestmark = pytest.mark.cluster
JOBS = Path(__file__).parents[1] / "jobs"
RUNS = "steps: [{eventually: {pod: all, phase: Running}}]"
PRIORITY = """
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 7}
  - wait: 1s
  - submit: main
  - eventually: {pod: leader, where: "pod.spec.priority == 7 && pod.spec.priorityClassName == 'urgent'"}
  - patch: {object: PriorityClass, merge: {description: new}}
  - eventually: {object: PriorityClass, name: urgent, where: "object.description == 'new'"}
"""


def leader(**role):
    return json.dumps({"roles": {"leader": role}})


def test_each_awkward_job_gets_its_verdict_and_its_cause(conformance):
    nowhere = leader(pod={"nodeSelector": {"example.org/pool": "none"}})
    conformance.case("never-scheduled", "steps: [{eventually: {job: Failed}, within: 2s}]", nowhere)
    conformance.case("needs-a-node", RUNS, nowhere)
    conformance.case("no-secret", RUNS, leader(container={"envFrom": [{"secretRef": {"name": "hub"}}]}))
    volume = {"volumes": [{"name": "v", "configMap": {"name": "v"}}]}
    conformance.case(
        "no-volume", RUNS, leader(pod=volume, container={"volumeMounts": [{"name": "v", "mountPath": "/v"}]})
    )
    conformance.case("no-account", RUNS, leader(pod={"serviceAccountName": "absent"}))
    apart = {
        "topologyKey": "kubernetes.io/hostname",
        "namespaceSelector": {},
        "labelSelector": {"matchLabels": {"a": "b"}},
    }
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
    lonely = json.dumps({"roles": {"worker": {"replicas": 2, "labels": {"a": "b"}, "pod": {"affinity": affinity}}}})
    for name in ("apart-1", "apart-2"):
        conformance.case(name, "steps: [{given: {pod: all, phase: Running}}, {always: {pod: all}, for: 3s}]", lonely)
    conformance.case("priority", PRIORITY, leader(pod={"priorityClassName": "urgent"}))
    conformance.case(
        "event", """steps: [{eventually: {object: Event, where: "object.reason == 'SuccessfulCreate'"}}]"""
    )
    conformance.case("no-such-kind", "steps: [{eventually: {object: Gizmo}}]")
    conformance.case("pruned-zero", RUNS, "{roles: {leader: {}}, fields: {job: {spec.noSuchField: 0}}}")
    conformance.case("kept-false", RUNS, leader(pod={"hostNetwork": False}))
    conformance.case("refused", "steps: [{patch: {fields: {job: {spec.completions: 9}}}}, {eventually: {job: Failed}}]")
    typo = (JOBS / "job.yaml").read_text().replace("backoffLimitPerIndex: 2", "backofLimit: 0")
    cases = conformance.case("pruned-in-file", f"manifest: ../typo.yaml\nworkload: scripted\n{RUNS}", job=None)
    (conformance.folder / "typo.yaml").write_text(typo)
    done = conformance.run("--cases", cases)
    expected = {
        "never-scheduled": ("fail", "can never be scheduled"),
        "needs-a-node": ("error", "didn't match Pod's node affinity/selector"),
        "no-secret": ("error", 'secret "hub" not found'),
        "no-volume": ("error", 'configmap "v" not found'),
        "no-account": ("error", 'serviceaccount "absent" not found'),
        "no-such-kind": ("unsupported", "Gizmo"),
        "pruned-zero": ("unsupported", "spec.noSuchField"),
        "pruned-in-file": ("unsupported", "spec.backofLimit"),
        "refused": ("fail", "immutable"),
    } | dict.fromkeys(("apart-1", "apart-2", "priority", "event", "kept-false"), ("pass", "held"))
    assert done.verdicts == {name: verdict for name, (verdict, _) in expected.items()}, done.text
    for name, (_, words) in expected.items():
        assert words in done.results[name]["message"]
    judged = json.loads(conformance("judge", conformance.out, "--json").text)["results"]
    assert {each["case"]: each["verdict"] for each in judged}.items() >= done.verdicts.items()


def test_a_cluster_wide_object_needs_leave_on_a_shared_cluster_and_is_removed(conformance, cluster):
    cases = conformance.case("priority", PRIORITY, leader(pod={"priorityClassName": "urgent"}))
    flags = "--cases", cases, "--context", cluster.context, "--kubeconfig", cluster.kubeconfig, "--dialect", "job"
    assert "--allow-disruption" in conformance.run(*flags).results["priority"]["message"]
    assert conformance.run(*flags, "--allow-disruption").verdicts == {"priority": "pass"}, conformance.text
    left = cluster.connect().get(resource_path("scheduling.k8s.io/v1", "priorityclasses"))["items"]
    assert [each for each in left if not each["metadata"]["name"].startswith("system-")] == []


def test_a_template_from_production_gets_the_catalogues_verdicts(conformance):
    done = conformance.run("--template", JOBS / "job.yaml", "--baseline", "kubernetes-job")
    known = yaml.safe_load((bundled.BASELINES / "kubernetes-job.yaml").read_text())["known"]
    red = {case for case, verdict in done.verdicts.items() if verdict not in ("pass", "unsupported")}
    # Its TTL of 0 takes the log along, which a baseline with no your-job/ result does not count.
    assert (done.code, red) == (0, {"your-job/logs-kept", *(each["case"] for each in known)}), done.text
    assert list(done.verdicts.values()).count("pass") > 75
    assert "nvidia.com/gpu" in " ".join(done.results["success/single-replica"]["trials"][0]["changes"])


def test_one_preemption_ends_a_job_with_no_retries_and_the_field_is_named(conformance):
    cases = "--case", "your-job/pod-preempted", "--case", "exit-code/permanent-code-fails-job"
    done = conformance.run("--template", JOBS / "no-retries.yaml", *cases, "--verbose")
    assert (done.code, done.verdicts) == (
        1,
        {"your-job/pod-preempted": "fail", "exit-code/permanent-code-fails-job": "pass"},
    )
    for text in (done.text, conformance("judge", conformance.out, "--verbose").text):
        assert text.index("One preemption ends the job") < text.index("spec.backoffLimit is 0") < text.index("┌ job")
        assert "exit-code/permanent-code-fails-job  overrides the file's backoffLimit" in text


def test_a_sidecar_that_keeps_the_job_alive_is_a_red_cell_that_names_it(conformance):
    job = next(yaml.safe_load_all((JOBS / "job.yaml").read_text()))
    job["spec"]["template"]["spec"]["containers"].insert(0, {"name": "shipper", "image": "example.org/shipper"})
    (conformance.folder / "mine.yaml").write_text(yaml.dump(job))
    done = conformance.run(
        "--template", "mine.yaml", "--case", "success/single-replica", "--case", "ttl/unset-keeps-job"
    )
    assert (done.code, set(done.verdicts.values())) == (1, {"fail"}), done.text
    assert all("the sidecar 'shipper' keeps leader alive" in each["seen"] for each in done.results.values())


def test_a_template_for_another_operator_says_which(conformance):
    done = conformance.run("--template", JOBS / "pytorchjob.yaml")
    assert (done.code, "--operator training-operator" in done.text) == (2, True)


def test_a_killed_rank_is_retried_unless_its_peers_die_with_it(conformance):
    ranks = "{roles: {rank: {replicas: 2, restartPolicy: ExitCode}}}"
    steps = "steps: [{given: {pod: all, phase: Running}}, {exit: {pod: rank-1, code: 137}}, %s]"
    conformance.case("alone", steps % "{always: {job: Unfinished, pod: rank-0, phase: Running}, for: 2s}", ranks)
    cases = conformance.case("together", steps % "{peersExit: rank-1}, {eventually: {job: Failed}}", ranks)
    assert conformance.run("--cases", cases).verdicts == {"alone": "pass", "together": "pass"}, conformance.text
