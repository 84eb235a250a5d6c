"""Jobs of any shape: their roles, how they are adapted, and a case on top of them."""

import json
from pathlib import Path

import pytest
import yaml
from scripts import plan_for

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import catalogue, checks, groups, paths, podspec, render, support
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.groups import Documents
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.model import read_documents
from conformance.spec.plan import plans

JOBS = Path(__file__).parents[1] / "jobs"
CASES = {file.id: file for file in catalogue.load_cases(bundled.CASES)}
ENDS = [{"eventually": {"job": "Succeeded"}}]
STEERS = "[{exit: {pod: all, code: 0}}, {eventually: {job: Succeeded}}]"
POD = {"spec": {"containers": [{"name": "node", "image": "train"}]}}


def about(folder, *objects, steps=STEERS, dialect=None):
    (folder / "job.yaml").write_text(objects[0] if isinstance(objects[0], str) else yaml.dump_all(objects))
    (folder / "case.yaml").write_text(f"title: t\nlevel: core\nbasis: b\nmanifest: job.yaml\nsteps: {steps}")
    file = load_case(folder / "case.yaml", "case")
    checks.check_case(file, catalogue.known_dialects())
    return next(plans(file, checks.dialects_of(file.manifest, catalogue.known_dialects(), "")[0]))


def job_of(dialect, **spec):
    kind = load_dialect(dialect)
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": {"name": "mine"}, "spec": spec}


def replicated(name, replicas=1, pods=1, **more):
    spec = {"parallelism": pods, "completions": pods, "template": POD}
    return {"name": name, "replicas": replicas, "template": {"spec": spec}, **more}


def on_top(case, name):
    template = Template(f"{name}.yaml", read_manifest(JOBS / f"{name}.yaml"))
    return next(plans(CASES[case], load_dialect(name), template=template))


def shape(plan):
    return {key: (each.name, each.replicas) for key, each in plan.groups("main").items()}


@pytest.mark.parametrize(
    ("job", "roles"),
    [
        (
            job_of("tfjob", tfReplicaSpecs={name: {"replicas": 2, "template": POD} for name in ("PS", "Master")}),
            {"leader": ("Master", 2), "PS": ("PS", 2)},
        ),
        (job_of("pytorchjob", pytorchReplicaSpecs={"worker": {"template": POD}}), {"worker": ("worker", 1)}),
        (job_of("jobset", replicatedJobs=[replicated("trainers", 2, 3)]), {"worker": ("trainers", 6)}),
        (
            job_of("jobset", replicatedJobs=[replicated("eval"), replicated("big", 4), replicated("mpi-launcher")]),
            {"eval": ("eval", 1), "worker": ("big", 4), "leader": ("mpi-launcher", 1)},
        ),
        (
            job_of("volcano-job", tasks=[{"name": n, "replicas": 2, "template": POD} for n in ("ps", "worker")]),
            {"ps": ("ps", 2), "worker": ("worker", 2)},
        ),
        (job_of("job", completions=5, template=POD), {"worker": ("worker", 1)}),
    ],
)
def test_roles_are_found_in_the_job(tmp_path, job, roles):
    assert shape(about(tmp_path, job)) == roles


def runtime(*jobs, **policy):
    spec = {"mlPolicy": policy, "template": {"spec": {"replicatedJobs": list(jobs)}}}
    return job_of("trainjob", **spec) | {"kind": "ClusterTrainingRuntime", "metadata": {"name": "rt"}}


@pytest.mark.parametrize(
    ("names", "nodes", "workers"), [(["node", "launcher"], 1, 0), (["node", "launcher"], 2, 1), (["node"], 1, 1)]
)
def test_a_launcher_that_runs_as_a_node_takes_the_place_of_one(tmp_path, names, nodes, workers):
    job = job_of("trainjob", runtimeRef={"name": "rt"}, trainer={"numNodes": nodes})
    plan = about(tmp_path, job, runtime(*map(replicated, names), mpi={"runLauncherAsNode": True}))
    assert dict(shape(plan).values())["node"] == workers


def test_a_trainjob_takes_its_roles_from_its_runtime(tmp_path):
    job = job_of("trainjob", runtimeRef={"name": "rt"}, trainer={"numNodes": 3, "image": "mine"})
    node = replicated("node", dependsOn=[{"name": "model-initializer", "status": "Complete"}])
    jobs = replicated("model-initializer"), node, replicated("launcher")
    plan = about(tmp_path, job, runtime(*jobs, mpi={"runLauncherAsNode": True}))
    assert shape(plan) == {
        "model-initializer": ("model-initializer", 1),
        "worker": ("node", 2),
        "leader": ("launcher", 1),
    }
    rendered = render.render(plan, "main", "workload")
    scripts = [
        paths.read(each, "template.spec.template.spec.containers[0].env[name=CONFORMANCE_SCRIPT].value")
        for each in paths.read(rendered.supporting[0], "spec.template.spec.replicatedJobs")
    ]
    assert (scripts, rendered.job["spec"]["trainer"]) == (["0", "wait", "wait"], {"numNodes": 3})


@pytest.mark.parametrize(
    ("job", "steps", "words"),
    [
        (job_of("trainjob", runtimeRef={"name": "torch"}), STEERS, "names the runtime 'torch'"),
        (job_of("job"), STEERS, "no pod template"),
        (job_of("job", template={"spec": {"containers": {"name": "x"}}}), STEERS, "'containers' must be a list"),
        (job_of("job", parallelism=5001, template=POD), STEERS, "the limit is 5000"),
        (
            job_of("jobset", replicatedJobs=[replicated("trainers")]),
            STEERS.replace("pod: all", "pod: trainer"),
            "'trainers'",
        ),
        (
            job_of("jobset", replicatedJobs=[replicated("a", 2, 2)]),
            STEERS.replace("pod: all", "pod: a-4"),
            "there is no a-4",
        ),
        (job_of("job", template=POD), STEERS.replace("pod: all", "pod: all, container: nod"), "did you mean 'node'"),
    ],
)
def test_a_job_that_cannot_be_run_is_refused_with_the_cause(tmp_path, job, steps, words):
    with pytest.raises(InputError, match=words):
        about(tmp_path, job, steps=steps)


def test_a_name_that_ends_in_a_number_is_first_a_role(tmp_path):
    roles = about(tmp_path, job_of("jobset", replicatedJobs=[replicated("a", 3), replicated("a-1")])).groups("main")
    assert [(found[0].name, index) for found, index in (groups.select(roles, n) for n in ("a-1", "a-2", "a-1-0"))] == [
        ("a-1", None),
        ("a", 2),
        ("a-1", 0),
    ]


def test_what_needs_a_production_cluster_goes_from_every_role_and_is_listed(tmp_path):
    rendered = render.render(about(tmp_path, (JOBS / "pytorchjob.yaml").read_text()), "main", "workload")
    taken_out = "nodeSelector tolerations affinity serviceAccountName priorityClassName runtimeClassName hostNetwork"
    for role in ("Master", "Worker"):
        spec = paths.read(rendered.job, f"spec.pytorchReplicaSpecs.{role}.template.spec")
        assert not spec.keys() & taken_out.split()
        assert {each["image"] for each in podspec.containers(spec)} == {"workload"}
        assert paths.read(spec, "volumes[name=checkpoints]") == {"name": "checkpoints", "emptyDir": {}}
        assert paths.read(spec, "volumes[name=settings].configMap") == {
            "name": "settings",
            "defaultMode": 292,
            "optional": True,
        }
        assert paths.read(spec, "initContainers[name=download].envFrom[0].secretRef.optional") is True
        for change in (*taken_out.split(), "nvidia.com/gpu", "persistentVolumeClaim", "optional", "startupProbe"):
            assert any(each.startswith(role) and change in each for each in rendered.changes), change
    assert "nvidia.com/gpu" not in json.dumps(rendered.job)
    assert rendered.job["spec"]["runPolicy"]["backoffLimit"] == 4


def test_what_the_file_holds_is_used_and_an_exported_service_loses_its_addresses(tmp_path):
    pod = {"serviceAccountName": "mine", "volumes": [{"name": "s", "secret": {"secretName": "mine"}}], **POD["spec"]}
    service = {"clusterIP": "10.0.0.9", "clusterIPs": ["10.0.0.9"], "ports": [{"port": 80, "nodePort": 30080}]}
    others = [
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": "mine"}}
        for kind in ("ServiceAccount", "Secret", "Service")
    ]
    others[2]["spec"] = service
    rendered = render.render(about(tmp_path, *others, job_of("job", template={"spec": pod})), "main", "workload")
    spec = rendered.job["spec"]["template"]["spec"]
    assert (spec["serviceAccountName"], spec["volumes"][0]) == ("mine", pod["volumes"][0])
    assert rendered.supporting[2]["spec"] == {"ports": [{"port": 80}]}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0755", 493),
        ("0o17", 15),
        ("0x1F", 31),
        ("1_000", 1000),
        ("1e3", 1000),
        ("yes", True),
        ("off", False),
        ("089", 89),
        ("1:30", "1:30"),
        ("2024-01-01", "2024-01-01"),
        ("'0755'", "0755"),
        ("1\na: 2", 2),
    ],
)
def test_a_job_file_is_read_as_kubectl_reads_it(tmp_path, text, value):
    (tmp_path / "job.yaml").write_text(f"a: {text}")
    assert read_documents(tmp_path / "job.yaml", as_kubectl=True)[0].data == {"a": value}


def test_a_mode_is_octal_in_a_case_too(tmp_path):
    (tmp_path / "case.yaml").write_text("{defaultMode: 0400, other: 0400}")
    assert read_documents(tmp_path / "case.yaml")[0].data == {"defaultMode": 256, "other": 400}


def test_lists_merge_by_their_keys_and_keep_the_workloads_entries():
    role = {
        "env": {"A": "1"},
        "pod": {"volumes": [{"name": "shm", "emptyDir": {}}], "containers": [{"name": "proxy"}]},
        "container": {"env": [{"name": "A", "valueFrom": {"fieldRef": {}}}], "volumeMounts": None},
    }
    spec = render.render(plan_for(ENDS, "job", {"roles": {"leader": role}}), "main", "i").job["spec"]["template"][
        "spec"
    ]
    main, proxy = spec["containers"]
    assert [each["name"] for each in spec["volumes"]] == ["conformance", "shm"]
    assert paths.read(main, "env[name=A]") == {"name": "A", "valueFrom": {"fieldRef": {}}}
    assert paths.read(main, "env[name=CONFORMANCE_ROLE].value") == "leader"
    assert main["volumeMounts"] == proxy["volumeMounts"] and proxy["image"] == "i"


@pytest.mark.parametrize(
    ("role", "words"),
    [
        ("{pod: {nodeSelecter: {}}}", "unknown field 'nodeSelecter' of a PodSpec; did you mean 'nodeSelector'"),
        ("{container: {resources: {limit: {}}}}", "did you mean 'limits'"),
        ("{pod: {volumes: [{name: a, emptydir: {}}]}}", "did you mean 'emptyDir'"),
        ("{container: {env: [{value: a}]}}", "needs its 'name'"),
    ],
)
def test_a_misspelt_field_is_refused_by_name(tmp_path, role, words):
    (tmp_path / "c.yaml").write_text(
        f"title: t\nlevel: core\nbasis: b\nsteps: {ENDS}\njob: {{roles: {{leader: {role}}}}}"
    )
    with pytest.raises(InputError, match=f"c.yaml:5: .*{words}"):
        checks.check_case(load_case(tmp_path / "c.yaml", "c"), catalogue.known_dialects())


@pytest.mark.parametrize(
    "container", [{"readinessProbe": {"tcpSocket": {"port": 1}}}, {"command": ["false"]}, {"restartPolicy": "Never"}]
)
def test_what_the_scripted_node_cannot_play_is_not_checked_there(container):
    plan = plan_for(ENDS, "job", {"roles": {"leader": {"container": container}}})
    assert "cannot play" in support.untestable(plan, scripted_node=True)
    assert support.untestable(plan, scripted_node=False) is None


def test_a_case_goes_on_top_of_the_template():
    rendered = render.render(on_top("ttl/deleted-after-success", "pytorchjob"), "main", "workload", 7)
    roles = rendered.job["spec"]["pytorchReplicaSpecs"]
    assert {name: (each["replicas"], each["restartPolicy"]) for name, each in roles.items()} == {
        "Master": (1, "Never"),
        "Worker": (2, "OnFailure"),
    }
    assert rendered.job["spec"]["runPolicy"] == {"ttlSecondsAfterFinished": 8, "cleanPodPolicy": "None"}
    assert (rendered.job["metadata"]["name"], rendered.job["metadata"]["labels"]) == (
        "finetune-7",
        {"team": "language"},
    )
    assert paths.read(roles, "Master.template.spec.initContainers[name=metrics].restartPolicy") == "Always"
    assert "set spec.pytorchReplicaSpecs.Worker.replicas to 2 (was 8)" in rendered.changes


def test_raw_fields_reach_a_templates_roles_under_their_own_names():
    job = render.render(on_top("groups/success-policy-names-who-decides", "jobset"), "main", "workload").job
    assert job["spec"]["successPolicy"]["targetReplicatedJobs"] == ["main-driver"]
    assert [each["name"] for each in job["spec"]["replicatedJobs"]] == ["download", "main-driver", "slices"]


def test_a_case_that_the_template_cannot_show_says_why():
    reason = support.untestable(on_top("success/waits-for-every-worker", "pytorchjob"), scripted_node=True)
    assert reason == "the case is about a job with no leader, and pytorchjob.yaml has Master"


@pytest.mark.parametrize("name", ["job", "jobset", "pytorchjob"])
def test_every_case_renders_on_a_template_and_leaves_the_file_as_it_was(name):
    for case in CASES:
        plan = on_top(case, name)
        if not (support.unsupported(plan) or support.untestable(plan, scripted_node=True)):
            for alias in plan.case.jobs():
                assert render.render(plan, alias, "workload").changes, case
            assert plan.template == read_manifest(JOBS / f"{name}.yaml")


def test_a_trainjobs_pods_are_patched_through_a_runtime_patch():
    steps = [{"patch": {"roles": {"leader": {"pod": {"nodeSelector": {"a": "b"}}}}}}, *ENDS]
    plan, documents = plan_for(steps, "trainjob"), Documents({"job": {"spec": {}}})
    render.change(plan, "main", plan.steps[1].action, documents)
    patched = (
        "spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs[name=node].template.spec.template"
    )
    assert documents.read(f"{patched}.spec") == {"nodeSelector": {"a": "b"}}


def test_a_ray_job_gets_the_submitter_that_its_operator_would_have_made_up():
    plan = on_top("success/leader-decides", "rayjob")
    assert shape(plan) == {
        "leader": ("submitter", 1),
        "head": ("head", 1),
        "loaders": ("loaders", 1),
        "worker": ("slices", 1),
    }
    rendered = render.render(plan, "main", "workload")
    assert paths.read(rendered.job, "spec.submitterPodTemplate.spec.containers[0].image") == "workload"
    assert not {"submissionMode", "ttlSecondsAfterFinished", "backoffLimit"} & rendered.job["spec"].keys()
    assert "submitter: added spec.submitterPodTemplate, in place of the operator's own" in rendered.changes
