"""The submissions that the survey generates from a schema and from examples."""

import pytest

from conformance.spec import paths
from conformance.spec.dialect import load_dialect, shipped_names
from conformance.spec.operator import Survey
from conformance.spec.survey import submissions

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def of(required=(), /, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def listed(item):
    return {"type": "array", "items": item}


POD = of(containers=listed(of(name=TEXT, image=TEXT, stdin={"type": "boolean"})), dnsPolicy=TEXT, nodeSelector=of())
JOBS = listed(of(name=TEXT, template=of(spec=of(template=of(metadata=of(namespace=TEXT), spec=POD)))))
POLICY = of(numNodes=NUMBER, torch=of(), mpi=of(slots=NUMBER))
RUNTIME = of(spec=of(mlPolicy=POLICY, template=of(spec=of(replicatedJobs=JOBS))))
OWN = {
    "runtimeRef": of(name=TEXT, kind=TEXT),
    "suspend": {"type": "boolean", "default": False},
    "trainer": of(numNodes=NUMBER | {"maximum": 9}),
    "waitSeconds": NUMBER,
    "rules": listed(of(["action"], action=TEXT | {"enum": ["Fail", "Retry"]}, note=TEXT)),
}


def generated(files=(), values=None, combinations=None, **more):
    schemas = {"job": of(spec=of(**OWN, **more), status=of(phase=TEXT)), "runtime": RUNTIME}
    found = submissions(
        load_dialect("trainjob"), schemas, files, Survey(values=values or {}, combinations=combinations or {})
    )
    return {each.id.removeprefix("survey/"): each for each in found}


def values_of(found, field):
    alone = (each for name, each in found.items() if name.startswith(f"plain/{field}=") and "," not in name)
    return [paths.read(each.documents["job"], field) for each in alone]


def runtime(**pod):
    template = {"metadata": {"namespace": "kube-system"}, "spec": {"containers": [{"name": "node"}], **pod}}
    jobs = [{"name": "node", "template": {"spec": {"template": template}}}]
    return {
        "apiVersion": "trainer.kubeflow.org/v1alpha1",
        "kind": "ClusterTrainingRuntime",
        "metadata": {"name": "shipped", "namespace": "kube-system", "finalizers": ["for/ever"]},
        "spec": {"mlPolicy": {"numNodes": 4}, "template": {"spec": {"replicatedJobs": jobs}}},
    }


def test_a_field_gets_an_ordinary_value_its_boundaries_and_its_absence():
    found = generated()
    assert values_of(found, "spec.trainer.numNodes") == [2, 1, 0, -1, 10, None]
    assert values_of(found, "spec.waitSeconds") == [3600, 0, -1]
    assert found["plain/spec.rules.note=node"].documents["job"]["spec"]["rules"] == [{"action": "Fail", "note": "node"}]
    assert "plain/spec.rules.action=Retry" in found


def test_an_operators_own_value_is_the_ordinary_one():
    found = generated(values={"rules.note": ["a/b"]})
    assert found["plain/spec.rules=all"].documents["job"]["spec"]["rules"] == [{"action": "Fail", "note": "a/b"}]


def test_neighbouring_fields_are_paired_and_so_are_a_runtimes_choices_with_the_job():
    assert {
        "plain/spec.suspend=true,spec.waitSeconds=3600",
        "plain/runtime:spec.mlPolicy.mpi=all,runtime:spec.mlPolicy.torch=all",
        "plain/runtime:spec.mlPolicy.mpi=all,spec.trainer=all",
    } <= generated().keys()


def test_given_values_are_combined_in_every_way_unless_the_version_lacks_the_field():
    given = {"spec.waitSeconds": [5, 6], "runtime:spec.mlPolicy.numNodes": [7, 8], "spec.later": [1]}
    files = [("torch", [runtime()])]
    added = generated(files, combinations={"torch": given}).keys() - generated(files).keys()
    assert added == {f"torch/runtime:spec.mlPolicy.numNodes={b},spec.waitSeconds={a}" for a in (5, 6) for b in (7, 8)}


def test_a_pod_spec_is_not_expanded_and_status_is_left_alone():
    names = " ".join(generated())
    assert "template.spec.nodeSelector=" in names
    assert [word for word in ("dnsPolicy", "stdin", "status", "metadata.namespace") if word in names] == []


def test_a_new_field_adds_submissions_and_changes_no_others():
    before, after = generated(), generated(fresh={"type": "boolean"})
    assert {name: after[name].digest for name in before} == {name: each.digest for name, each in before.items()}
    assert "plain/spec.fresh=true" in after.keys() - before.keys()


def test_only_the_plain_job_and_the_suspended_one_are_updated():
    found = generated()
    assert [name for name, each in found.items() if each.updates] == ["plain", "plain/spec.suspend=true"]
    assert found["plain"].rules["spec.trainer.numNodes"] == {"type": '"integer"', "maximum": "9"}


def test_an_example_stays_in_its_namespace_and_off_every_node():
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "all"}}
    found = generated([("torch", [role, runtime(nodeName="worker-1", schedulerName="default-scheduler")])])
    assert {"torch", "torch/spec.trainer.numNodes=2", "torch/runtime:spec.mlPolicy.numNodes=null"} <= found.keys()
    companion, job = found["torch"].manifests
    assert job["spec"] == {"runtimeRef": {"name": "shipped", "kind": "TrainingRuntime"}}
    assert (companion["kind"], companion["metadata"]) == ("TrainingRuntime", {"name": "shipped"})
    assert found["torch"].is_example and not found["plain"].is_example
    for each in found.values():
        assert [item["kind"] for item in each.manifests] == ["TrainingRuntime", "TrainJob"]
        assert "kube-system" not in str(each.manifests)
        specs = [spec for _, spec in paths.mappings(each.manifests) if "containers" in spec]
        assert all(spec["schedulerName"] == "nobody" and "nodeName" not in spec for spec in specs)


@pytest.mark.parametrize("spec", [None, "text", [1], {"mlPolicy": 3, "template": [], "runtimeRef": "x"}])
@pytest.mark.parametrize("kind", ["TrainJob", "TrainingRuntime"])
def test_a_misshapen_example_is_left_for_admission_to_refuse(kind, spec):
    assert "odd" in generated([("odd", [runtime() | {"kind": kind, "spec": spec}])])


@pytest.mark.parametrize("name", shipped_names())
def test_every_dialect_has_a_plain_job_whose_pods_cannot_run(name):
    [plain] = [each for each in submissions(load_dialect(name), {"job": {}}, [], Survey()) if each.id == "survey/plain"]
    specs = [spec for _, spec in paths.mappings(plain.manifests) if "containers" in spec]
    assert {(spec["schedulerName"], each["image"]) for spec in specs for each in spec["containers"]} == {
        ("nobody", "registry.invalid/survey")
    }
