"""`conformance coverage`, on a small CRD and cases of its own."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from conformance.cli.app import app
from conformance.errors import InputError

VALUE = {"type": "string"}


def holding(**properties):
    return {"type": "object", "properties": properties}


ROLE = holding(replicas=VALUE, restartPolicy=VALUE, template=holding(spec=holding(containers=VALUE, hostname=VALUE)))
SCHEMA = holding(
    spec=holding(
        mpiReplicaSpecs={"additionalProperties": ROLE},
        slotsPerWorker=VALUE,
        runPolicy=holding(suspend=VALUE, managedBy=VALUE),
    ),
    status=holding(
        conditions={"items": holding(type=VALUE, status=VALUE, reason=VALUE)},
        replicaStatuses={"additionalProperties": holding(active=VALUE, failed=VALUE)},
        startTime=VALUE,
    ),
)
ALWAYS_SET = [f"spec.mpiReplicaSpecs.*.{name}" for name in ("replicas", "restartPolicy", "template")]
PODS = {"eventually": {"pod": "worker"}}


@pytest.fixture
def coverage(tmp_path):
    versions = [{"name": "v2beta1", "schema": {"openAPIV3Schema": SCHEMA}}]
    spec = {"group": "kubeflow.org", "names": {"kind": "MPIJob"}, "versions": versions}
    crd = tmp_path / "checkout/manifests/base/kubeflow.org_mpijobs.yaml"
    crd.parent.mkdir(parents=True)
    crd.write_text(yaml.safe_dump({"kind": "CustomResourceDefinition", "metadata": {"name": "mpijobs"}, "spec": spec}))

    def run(steps, *flags, **more):
        case = {"title": "t", "level": "core", "basis": "b", "job": {"roles": {"worker": {}}}, "steps": steps}
        (tmp_path / "case.yaml").write_text(json.dumps(case | more))
        own = ["--operator=mpi-operator@v1", f"--source={tmp_path / 'checkout'}", f"--cases={tmp_path / 'case.yaml'}"]
        return CliRunner().invoke(app, ["coverage", *own, *flags], catch_exceptions=False).stdout

    return run


def covered(output, part):
    [api] = json.loads(output)
    return api[part]["covered"]


def test_it_prints_totals_and_what_is_left(coverage):
    assert coverage([{"eventually": {"job": "Finished", "has": "startTime"}}]).splitlines() == [
        "mpijob-v2beta1: 1 case(s)",
        "  3 of 6 spec field(s) set",
        "    not set: spec.runPolicy.managedBy",
        "    not set: spec.runPolicy.suspend",
        "    not set: spec.slotsPerWorker",
        "  3 of 6 status field(s) read",
        "    not read: status.conditions.reason",
        "    not read: status.replicaStatuses.*.active",
        "    not read: status.replicaStatuses.*.failed",
    ]


SLOTS = {"fields": {"mpijob-v2beta1": {"spec.slotsPerWorker": 0}}}


@pytest.mark.parametrize(
    ("step", "fields"),
    [
        ({"patch": SLOTS}, ["spec.slotsPerWorker"]),
        ({"submit": {"as": "twin", "job": {"roles": {"worker": {}}, **SLOTS}}}, ["spec.slotsPerWorker"]),
        ({"patch": {"policy": {"suspend": False}}}, ["spec.runPolicy.suspend"]),
        ({"patch": SLOTS, "expect": "rejected"}, []),
        ({"patch": {"fields": {"mpijob-v2beta1": {"spec.slotsPerWorker": None}}}}, []),
    ],
)
def test_a_field_is_set_by_any_write_that_is_not_meant_to_be_refused(coverage, step, fields):
    assert covered(coverage([step, PODS], "--json"), "spec") == ALWAYS_SET + fields


@pytest.mark.parametrize(
    ("condition", "fields"),
    [
        ({"pod": "worker", "where": "pod.status.conditions.exists(c, c.reason == 'x')"}, []),
        ({"cel": "conditions.exists(c, c.reason == 'x')"}, ["status.conditions.reason"]),
        ({"cel": "job.status.replicaStatuses['Worker'].failed == 1"}, ["status.replicaStatuses.*.failed"]),
        ({"cel": "job.?status.?replicaStatuses.?Worker.?failed.hasValue()"}, ["status.replicaStatuses.*.failed"]),
        ({"not": {"counters": {"worker": {"active": 1}}}}, ["status.replicaStatuses.*.active"]),
        ({"cel": "firstStartTime != null"}, ["status.startTime"]),
        ({"job": "Deleted"}, []),
    ],
)
def test_a_field_is_read_through_the_dialect_or_by_name(coverage, condition, fields):
    assert covered(coverage([{"eventually": condition}], "--json", dialects="mpijob-v2beta1"), "status") == fields


def test_a_case_that_the_api_cannot_run_covers_nothing(coverage):
    assert covered(coverage([PODS], "--json", dialects="tfjob"), "spec") == []


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--source=nowhere", "has no CRD in manifests/base"),
        ("--dialect=tfjob", "no CRD with a schema for TFJob of kubeflow.org/v1"),
        ("--operator=kubernetes-job", "names no CRDs"),
    ],
)
def test_a_missing_schema_is_named(coverage, flag, cause):
    with pytest.raises(InputError, match=cause):
        coverage([PODS], flag)
