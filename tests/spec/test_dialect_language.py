"""Each of these was once accepted, and gave a job that looked like the operator's fault."""

import pytest
import yaml

from conformance import bundled
from conformance.cli.linting import lint_files
from conformance.spec import catalogue, claims, groups, render, support
from conformance.spec.dialect import Dialect, shipped_dialects
from conformance.spec.dialect_checks import against_schema
from conformance.spec.groups import Documents
from conformance.spec.job import Job, Policy

PART = "spec.parts[object.metadata.name=${name}-${role}].object"
ROLE = {"template": f"{PART}.spec.template", "replicas": f"{PART}.spec.size"}
BASE = {
    "name": "box",
    "apiVersion": "box.example/v1",
    "kind": "Box",
    "roles": {"leader": ROLE, "worker": ROLE},
    "states": {"Succeeded": "Done", "Failed": "Broken"},
}


def dialect(**keys):
    return Dialect.model_validate(BASE | keys)


def sent(api, roles=("leader", "worker"), **job):
    return render.render_job(api, Job.model_validate({"roles": dict.fromkeys(roles), **job}), "busybox").job


def lint(tmp_path, data):
    (tmp_path / "it.yaml").write_text(yaml.safe_dump(data, sort_keys=False))
    return "\n".join(lint_files([tmp_path / "it.yaml"], [])[1])


def test_an_entry_is_chosen_by_a_nested_field_and_the_jobs_name():
    parts = sent(dialect(), name="one")["spec"]["parts"]
    assert [(list(each), each["object"]["metadata"]) for each in parts] == [
        (["object"], {"name": "one-leader"}),
        (["object"], {"name": "one-worker"}),
    ]


def test_a_users_job_need_not_name_its_entries_after_itself():
    api, job = dialect(otherRoles="any"), sent(dialect(), ["worker"])
    job["spec"]["parts"][0]["object"]["metadata"]["name"] = "mine"
    assert [each.name for each in groups.of_file(api, Documents({"job": job}), ()).values()] == ["mine"]


@pytest.mark.parametrize("roles", [["worker"], ["leader"], ["leader", "worker"]])
def test_a_role_that_is_left_out_leaves_no_gap_in_a_list(roles):
    places = {
        key: {"template": f"spec.parts[{at}].pod", "set": {f"spec.parts[{at}].id": key}}
        for at, key in enumerate(BASE["roles"])
    }
    parts = sent(dialect(roles=places), roles)["spec"]["parts"]
    assert [(each["id"], each["pod"]["spec"]["containers"][0]["env"][-1]["value"]) for each in parts] == [
        (key, key) for key in roles
    ]


def test_the_jobs_name_is_filled_in_to_a_roles_fields():
    api = dialect(roles={"leader": ROLE | {"set": {f"{PART}.spec.host": "${name}.${role}"}}})
    assert sent(api, ["leader"], name="one")["spec"]["parts"][0]["object"]["spec"]["host"] == "one.leader"


def test_a_policy_is_written_as_the_api_takes_it():
    api = dialect(
        policy={
            "activeDeadlineSeconds": 'metadata.annotations["a.b/limit"]',
            "maxRestarts": 'metadata.annotations["a.b/restarts"]',
            "backoffLimit": "spec.attempts",
            "suspend": "spec.mode",
            "cleanPodPolicy": "spec.tidy",
        },
        policyValues={
            "activeDeadlineSeconds": "${value}s",
            "backoffLimit": "${valuePlusOne}",
            "suspend": {True: "Paused", False: "Active"},
            "cleanPodPolicy": {"All": "Always"},
        },
    )
    job = sent(api, policy={"activeDeadlineSeconds": 5, "maxRestarts": 0, "backoffLimit": 2, "suspend": True})
    assert job["metadata"]["annotations"] == {"a.b/limit": "5s", "a.b/restarts": "0"}
    assert (job["spec"]["attempts"], job["spec"]["mode"]) == (3, "Paused")
    assert list(support.missing_policy(api, Policy(cleanPodPolicy="Running"))) == ["cleanPodPolicy of Running"]
    assert Dialect.model_validate(api.to_json()).written("suspend", False) == "Active"


def test_the_short_form_of_a_state_reads_the_dialects_conditions():
    job = {"status": {"signs": [{"type": "Done", "status": "True"}]}}
    assert dialect(conditions="status.signs").states_of(job) == {"Succeeded"}


def test_a_required_role_needs_no_never_policy():
    api = dialect(roles={"leader": ROLE | {"required": True}, "worker": ROLE}, restartPolicies={"OnFailure": {}})
    parts = sent(api, ["worker"])["spec"]["parts"]
    assert [each["object"]["spec"]["template"]["spec"]["restartPolicy"] for each in parts] == ["OnFailure"] * 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"features": ["scaling", "leader-decide"]}, "it.yaml:14: unknown feature 'leader-decide'; did you mean"),
        ({"policy": {"suspend": "spec.${rol}.paused"}}, "it.yaml:13: ${rol} is not filled in under policy"),
        ({"set": {"spec.id": "${role}"}}, "it.yaml:13: ${role} is not filled in under set"),
        ({"set": {"spec.extras[2].x": 1}}, "it.yaml:13: a job cannot be written: cannot set spec.extras[2].x"),
        ({"roles": {key: {"template": "spec.pod"} for key in BASE["roles"]}}, "write `oneRole: true`"),
        ({"policyValues": {"suspend": "${value}"}}, "which has no path under policy"),
    ],
)
def test_lint_names_the_line(tmp_path, keys, words):
    assert words in lint(tmp_path, BASE | keys)


def test_lint_leaves_a_users_own_feature_and_shell_variables_alone(tmp_path):
    assert not lint(tmp_path, BASE | {"features": ["gpu-sharing"], "set": {"spec.command": "echo ${HOME}"}})


def test_lint_refuses_webhooks_that_no_port_leads_to(tmp_path):
    def operator(**more):
        return {"name": "x", "dialects": ["job"], "processes": [{"name": "x", "webhooks": {"files": ["a"], **more}}]}

    assert "port: 9443" in lint(tmp_path, operator())
    assert not lint(tmp_path, operator(port=9443))


def test_paths_and_values_are_checked_against_the_schema():
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    spec = {"parts": {"type": "array", "items": free}, "ttl": {"type": "string"}, "paused": {"type": "boolean"}}
    status = {"phase": {"type": "string", "enum": ["Done", "Broken"]}}
    schema = {"properties": {"spec": {"properties": spec}, "status": {"properties": status}}}
    api = dialect(
        policy={"suspend": "spec.pause", "ttlSecondsAfterFinished": "spec.ttl"},
        states={"Succeeded": {"path": "status.phase", "is": "Done"}, "Failed": {"path": "status.phase", "is": "Bad"}},
    )
    found = dict(against_schema(api, schema))
    assert list(found) == [("policy", "suspend"), ("states", "Failed"), ("policy", "ttlSecondsAfterFinished")]
    assert "did you mean 'paused'" in found["policy", "suspend"]


def test_the_keys_that_are_named_do_unlock_the_cases():
    files = catalogue.load_matching(bundled.CASES, ["ttl", "scaling"])
    locked = claims.wanted_by(dialect(), files)
    assert locked["ttl/deleted-after-success"] == ["policy.ttlSecondsAfterFinished"]
    assert locked["scaling/services-follow-the-workers"] == [
        "index",
        "features.scaling",
        "features.service-per-replica",
    ]
    assert "ttl/deleted-after-success" not in claims.wanted_by(
        dialect(policy={"ttlSecondsAfterFinished": "spec.ttl"}), files
    )


def test_every_feature_is_a_claim_and_every_claim_has_real_cases():
    features = {f"features.{name}" for each in shipped_dialects() for name in each.features}
    assert features <= claims.claims().keys()
    assert {case for each in claims.claims().values() for case in each.cases} <= {*catalogue.shipped_ids(bundled.CASES)}
