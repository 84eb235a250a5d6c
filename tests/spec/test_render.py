import pytest
from scripts import plan_for

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import catalogue, checks, paths, render, support
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.groups import Documents
from conformance.spec.job import Job
from conformance.spec.plan import plans

ENDS = [{"eventually": {"job": "Succeeded"}}]
CASES = catalogue.load_cases(bundled.CASES)

SAVED_BY_KUBECTL = """\
apiVersion: v1
kind: Namespace
metadata: {name: prod}
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: prod}, data: {on: "1"}}
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: pi
      namespace: prod
      uid: abc
      resourceVersion: "7"
      creationTimestamp: 2024-01-01T00:00:00Z
      labels: {controller-uid: abc, team: maths}
    spec:
      selector: {matchLabels: {batch.kubernetes.io/controller-uid: abc}}
      template:
        metadata: {creationTimestamp: null, labels: {batch.kubernetes.io/controller-uid: abc, job-name: pi}}
        spec:
          restartPolicy: Never
          containers: [{name: pi, image: perl, args: [-e, "1"], env: [{name: DIGITS, value: "9"}]}]
    status: {succeeded: 1}
"""


def test_the_catalogue_is_large_and_every_case_renders_on_some_dialect():
    assert len(CASES) >= 60
    for file in CASES:
        runnable = [p for d in catalogue.known_dialects() for p in plans(file, d) if not support.unsupported(p)]
        assert runnable, file.id
        for plan in runnable:
            assert render.render(plan, "main", "image").job["kind"] == plan.dialect.kind


def test_a_dialect_adds_the_roles_that_its_api_requires():
    job = {"roles": {"worker": {"replicas": 2, "restartPolicy": "ExitCode"}}}
    specs = render.render(plan_for(ENDS, "mpijob-v1", job), "main", "image").job["spec"]["mpiReplicaSpecs"]
    assert {name: (each["replicas"], each["restartPolicy"]) for name, each in specs.items()} == {
        "Launcher": (1, "Never"),
        "Worker": (2, "ExitCode"),
    }


@pytest.mark.parametrize(("policy", "limit"), [({}, 0), ({"backoffLimit": 3}, 3)])
def test_a_policy_overrides_what_the_restart_policy_implies(policy, limit):
    plan = plan_for(ENDS, "job", {"policy": policy, "roles": {"leader": {}}})
    assert render.render(plan, "main", "image").job["spec"]["backoffLimit"] == limit


@pytest.mark.parametrize(
    ("dialect", "job", "missing"),
    [
        ("job", {"roles": {"leader": {}, "worker": {}}}, "second role"),
        ("trainjob", {"roles": {"leader": {}, "worker": {}}}, "second role"),
        ("job", {"policy": {"cleanPodPolicy": "All"}, "roles": {"leader": {}}}, "cleanPodPolicy"),
        ("mpijob-v2beta1", {"roles": {"leader": {"restartPolicy": "ExitCode"}}}, "restart policy ExitCode"),
        ("trainjob", {"policy": {"ttlSecondsAfterFinished": 1}, "roles": {"leader": {}}}, "ttlSecondsAfterFinished"),
    ],
)
def test_unsupported_names_the_feature(dialect, job, missing):
    assert support.unsupported(plan_for(ENDS, dialect, job)) == f"{dialect} has no {missing}"


def test_jobs_of_different_trials_differ_in_name_unless_the_case_chose_one():
    def names(job):
        return {render.render(plan_for(ENDS, job=job), "main", "image", n).job["metadata"]["name"] for n in (1, 2)}

    assert names({"roles": {"leader": {}}}) == {"train-1", "train-2"}
    assert names({"name": "mine", "roles": {"leader": {}}}) == {"mine"}


def test_a_field_that_the_schema_pruned_is_noticed():
    plan = plan_for(ENDS, job={"policy": {"suspend": True, "backoffLimit": 1}, "roles": {"leader": {}}})
    stored = {"spec": {"runPolicy": {"backoffLimit": 1}}}
    assert render.dropped(render.render(plan, "main", "image").asked, stored) == ["spec.runPolicy.suspend"]


def test_a_time_scale_stretches_timers_and_windows_together():
    file = next(each for each in CASES if each.id == "ttl/deleted-after-success")
    plain, slow = (next(plans(file, load_dialect("job"), scale)) for scale in (1, 2))
    assert slow.case.job.policy.ttl_seconds_after_finished == 2 * plain.case.job.policy.ttl_seconds_after_finished
    assert [s.window for s in slow.steps if s.condition] == [2 * s.window for s in plain.steps if s.condition]
    assert slow.steps[-1].not_before == 2 * plain.steps[-1].not_before


def _manifest_case(folder, manifest, steps):
    (folder / "job.yaml").write_text(manifest)
    (folder / "case.yaml").write_text(f"title: t\nlevel: core\nbasis: b\nmanifest: job.yaml\nsteps: {steps}")
    return load_case(folder / "case.yaml", "case")


def test_a_job_saved_by_kubectl_can_be_submitted_again(tmp_path):
    file = _manifest_case(tmp_path, SAVED_BY_KUBECTL, "[{eventually: {job: Succeeded}}]")
    rendered = render.render(next(plans(file, load_dialect("job"))), "main", "workload")
    assert rendered.job["metadata"] == {"name": "pi", "labels": {"team": "maths"}}
    assert "status" not in rendered.job
    assert "selector" not in rendered.job["spec"]
    assert paths.read(rendered.job, "spec.template.metadata.labels") == {}
    assert paths.read(rendered.job, "spec.template.spec.containers[0].image") == "perl"
    assert [(each["kind"], each["data"]) for each in rendered.supporting] == [("ConfigMap", {"true": "1"})]


def test_a_manifest_that_is_steered_runs_the_workload_and_keeps_its_variables(tmp_path):
    file = _manifest_case(
        tmp_path, SAVED_BY_KUBECTL, "[{exit: {pod: leader, code: 0}}, {eventually: {job: Succeeded}}]"
    )
    job = render.render(next(plans(file, load_dialect("job"))), "main", "workload").job
    container = paths.read(job, "spec.template.spec.containers[name=pi]")
    assert (container["image"], container.get("args")) == ("workload", None)
    assert paths.read(container, "env[name=DIGITS].value") == "9"


def test_a_manifest_that_no_dialect_knows_is_refused(tmp_path):
    manifest = "{apiVersion: kitchen.example/v1, kind: BakeJob, metadata: {name: x}}"
    with pytest.raises(InputError, match="no dialect knows BakeJob"):
        checks.check_case(_manifest_case(tmp_path, manifest, ENDS), catalogue.known_dialects())


def test_base_roles_are_added_with_their_own_layout_and_come_first():
    spec = render.render(plan_for(ENDS, "rayjob", {"roles": {"worker": {"replicas": 2}}}), "main", "image").job["spec"]
    head, [workers] = spec["rayClusterSpec"]["headGroupSpec"], spec["rayClusterSpec"]["workerGroupSpecs"]
    templates = head["template"], workers["template"], spec["submitterPodTemplate"]
    containers = [paths.read(each, "spec.containers[0]") for each in templates]
    assert [paths.read(each, "env[name=CONFORMANCE_ROLE].value") for each in containers] == ["head", "worker", "leader"]
    assert list(load_dialect("rayjob").layouts) == ["head", "leader", "worker"]


def test_a_role_with_its_own_arguments_and_annotations_still_keeps_its_command():
    worker = {"container": {"args": ["--epochs", "9"]}, "annotations": {"note": "mine"}}
    job = render.render(plan_for(ENDS, "rayjob", {"roles": {"worker": worker}}), "main", "image").job
    template = job["spec"]["rayClusterSpec"]["workerGroupSpecs"][0]["template"]
    assert template["metadata"]["annotations"] == {"note": "mine", "ray.io/overwrite-container-cmd": "true"}
    assert template["spec"]["containers"][0]["args"] == ["--epochs", "9"]


def test_a_usual_feature_is_missing_only_where_a_dialect_says_so():
    file = next(each for each in CASES if each.id == "deletion/orphan-keeps-pods")
    reasons = [support.unsupported(next(plans(file, load_dialect(name)))) for name in ("job", "rayjob")]
    assert reasons == [None, "rayjob has no feature 'pods-outlive-the-job'"]


def test_nothing_is_judged_without_the_dialects_stand_in():
    plan = plan_for(ENDS, "rayjob")
    assert support.unanswered(plan, ["kuberay", "ray-dashboard"]) is None
    assert "ray-dashboard" in support.unanswered(plan, ["kuberay"])


def test_scaling_a_job_leaves_its_success_policy_which_cannot_be_changed():
    rules = {"spec.successPolicy.rules": [{"succeededCount": 1}]}
    plan = plan_for(ENDS, "job", job={"roles": {"worker": {}}, "fields": {"job": rules}})
    documents = Documents({paths.JOB: render.render(plan, "main", "image").job})
    render.resize(plan, "main", "worker", 3, documents)
    assert [documents.read(path) for path in ("spec.parallelism", *rules)] == [3, *rules.values()]


def test_places_that_share_a_value_are_changed_apart():
    shared = {"image": "a"}
    documents = Documents({paths.JOB: {"one": shared, "two": shared}})
    documents.write({"one.image": "b"})
    assert (documents.job, shared) == ({"one": {"image": "b"}, "two": {"image": "a"}}, {"image": "a"})


@pytest.mark.parametrize(("workers", "nodes"), [(0, 1), (2, 3), (-1, -1)])
def test_an_mpi_trainjob_counts_its_launcher_as_a_node(workers, nodes):
    job = Job(roles={"worker": {"replicas": workers}})
    assert render.render_job(load_dialect("trainjob-mpi"), job, "workload").job["spec"]["trainer"] == {
        "numNodes": nodes
    }


@pytest.mark.parametrize(
    ("dialect", "path"),
    [
        ("job", "spec.podReplacementPolicy"),
        ("jobset", "spec.replicatedJobs[0].template.spec.podReplacementPolicy"),
        ("mpijob-v2beta1", None),  # its operator writes the Job
        ("pytorchjob", None),
    ],
)
def test_a_batch_jobs_fields_go_where_a_user_writes_that_job(dialect, path):
    job = Job.model_validate({"roles": {"leader": {"batchJob": {"podReplacementPolicy": "Failed"}}}})
    rendered = render.render_job(load_dialect(dialect), job, "workload").job
    assert paths.read(rendered, path) == "Failed" if path else "podReplacementPolicy" not in str(rendered)
