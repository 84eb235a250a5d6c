import io

import pytest
import yaml
from rich.console import Console

from conformance import bundled
from conformance.cli.linting import lint_files
from conformance.errors import InputError
from conformance.init.command import init
from conformance.spec.dialect import load_dialect
from conformance.spec.operator import load_operator

FLEET = bundled.FIXTURES / "fleet_operator"
POD = {"spec": {"containers": [{"name": "main", "image": "busybox"}]}}
FREE = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
HEAD = {"apiVersion": "box.example/v1", "kind": "Box", "metadata": {"name": "sample"}}


def crd(spec=FREE, status=FREE):
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": status}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "boxes.box.example"},
        "spec": {"group": "box.example", "names": {"kind": "Box"}, "versions": [{"name": "v1", "schema": schema}]},
    }


def write(folder, name, *documents):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(yaml.safe_dump_all(documents))
    return folder / name


def initialised(folder, definition, *sample):
    files = write(folder, "crd.yaml", definition), write(folder, "sample.yaml", *sample)
    assert init(*files, folder / "out", {"source": [str(folder)]}, Console(file=io.StringIO())) == 0
    assert lint_files([folder / "out"], []) == (2, [])
    return load_dialect(str(folder / "out/dialect.yaml"))


def test_roles_in_a_list_with_the_apis_own_words(tmp_path):
    [definition] = load_operator(str(FLEET / "operator.yaml")).processes[0].objects
    spec = {"groups": [{"name": "all", "size": 3, "pod": POD}]}
    found = initialised(
        tmp_path, definition, HEAD | {"apiVersion": "fleet.example/v1", "kind": "FleetJob", "spec": spec}
    )
    ours = load_dialect(str(FLEET / "dialect.yaml"))
    assert found.roles == ours.roles
    assert [found.restart(each)[0] for each in ("Never", "OnFailure")] == ["Abort", "Replace"]
    assert not found.policy  # their names are only alike, so each is left for the user to confirm
    assert "# suspend: spec.paused" in (tmp_path / "out/dialect.yaml").read_text()


def test_roles_in_a_mapping_and_what_the_schema_tells(tmp_path):
    number = {"type": "integer"}
    role = {"properties": {"replicas": number, "template": FREE}}
    spec = {"properties": {"parts": {"additionalProperties": role}, "run": {"properties": {"backoffLimit": number}}}}
    status = {
        "phase": {"type": "string", "enum": ["Running", "Completed", "Failed"]},
        "startedAt": {"format": "date-time"},
    }
    sample = {"parts": {"Worker": {"template": POD}, "Chief": {"template": POD}}, "run": {"backoffLimit": 9}}
    found = initialised(tmp_path, crd(spec, {"properties": status}), HEAD | {"spec": sample})
    assert [(each.name, each.replicas) for each in found.roles.values()] == [
        ("Chief", ["spec.parts.${role}.replicas"]),
        ("Worker", ["spec.parts.${role}.replicas"]),
    ]
    assert (found.policy, found.set) == ({"backoffLimit": "spec.run.backoffLimit"}, {})
    assert (found.states["Succeeded"].is_, found.times) == (["Completed"], {"startTime": ["status.startedAt"]})


def test_a_policy_that_stands_apart_from_the_others_is_only_a_guess(tmp_path):
    number = {"type": "integer"}
    run = {"properties": {"backoffLimit": number, "activeDeadlineSeconds": number}}
    spec = {"properties": {"template": FREE, "run": run, "elastic": {"properties": {"maxRestarts": number}}}}
    found = initialised(tmp_path, crd(spec), HEAD | {"spec": {"template": POD}})
    assert found.policy.keys() == {"backoffLimit", "activeDeadlineSeconds"}
    assert "# maxRestarts: spec.elastic.maxRestarts" in (tmp_path / "out/dialect.yaml").read_text()


def test_a_wrapped_batch_job_gets_a_name_of_its_own_and_no_retries(tmp_path):
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "inner"}, "spec": {"template": POD}}
    found = initialised(tmp_path, crd(), HEAD | {"spec": {"parts": [{"object": job}]}})
    part = "spec.parts[object.metadata.name=${name}-${role}].object"
    assert found.roles["worker"].replicas == [f"{part}.spec.parallelism", f"{part}.spec.completions"]
    assert found.restart("Never")[1] == {f"{part}.spec.backoffLimit": 0}


def test_templates_in_another_object_make_it_a_companion(tmp_path):
    plan = {"apiVersion": "box.example/v1", "kind": "Plan", "metadata": {"name": "usual"}, "spec": {"pod": POD}}
    found = initialised(tmp_path, crd(), plan, HEAD | {"spec": {"planRef": {"name": "usual"}}})
    assert (found.roles["worker"].template, found.set) == ("plan:spec.pod", {"spec.planRef.name": "${name}"})


def test_the_process_is_run_as_its_deployment_would_run_it(tmp_path):
    container = {
        "name": "manager",
        "image": "box",
        "command": ["/box", "serve"],
        "args": ["--leader-elect", "--metrics-bind-address", ":8080", "--price=$5"],
        "env": [{"name": "HOME_NS", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}],
    }
    pod = {"template": {"spec": {"containers": [container]}}}
    write(tmp_path, "deploy/it.yaml", {"kind": "Deployment", "metadata": {"name": "box-operator"}, "spec": pod})
    hooks = [{"clientConfig": {"service": {"path": "/check"}}}]
    write(
        tmp_path, "hooks.yaml", {"kind": "ValidatingWebhookConfiguration", "metadata": {"name": "x"}, "webhooks": hooks}
    )
    initialised(tmp_path, crd(), HEAD | {"spec": {"pod": POD}})
    [process] = load_operator(str(tmp_path / "out/operator.yaml")).processes
    assert process.args == ["serve", "--price=$$5", "--leader-elect=false", "--metrics-bind-address=0"]
    assert (process.env, process.crds, process.webhooks.port) == ({"HOME_NS": "${namespace}"}, ["crd.yaml"], 9443)


@pytest.mark.parametrize(
    ("definition", "sample", "words"),
    [
        (HEAD, HEAD, "holds no CustomResourceDefinition"),
        (crd(), HEAD | {"kind": "Other"}, "has no schema"),
        (crd(), HEAD | {"spec": {"image": "busybox"}}, "has no pod template"),
        (crd(), HEAD | {"spec": {"pod": {"spec": {"containers": ["x"]}}}}, "has no pod template"),
        (crd(), {"a": 1}, "sample.yaml:1"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, definition, sample, words):
    with pytest.raises(InputError, match=words):
        initialised(tmp_path, definition, sample)
    assert not (tmp_path / "out").exists()


def test_it_overwrites_nothing(tmp_path):
    mine = write(tmp_path, "out/operator.yaml", "mine")
    with pytest.raises(InputError, match="already there"):
        initialised(tmp_path, crd(), HEAD | {"spec": {"pod": POD}})
    assert yaml.safe_load(mine.read_text()) == "mine" and not (tmp_path / "out/dialect.yaml").exists()
