"""deploy/job.yaml keeps up with the shipped dialects, presets and cases, and grants no more than they use."""

import re
from pathlib import Path

import pytest
import yaml

from conformance import bundled
from conformance.cli.app import flags_in
from conformance.spec import catalogue, support
from conformance.spec.operator import load_operator
from conformance.spec.plan import plans
from conformance.suite.selection import options_for_run, prepare

ROOT = Path(__file__).parents[2]
OBJECTS = {each["kind"]: each for each in yaml.safe_load_all((ROOT / "deploy/job.yaml").read_text())}
RULES = OBJECTS["ClusterRole"]["rules"]
POD = OBJECTS["Job"]["spec"]["template"]["spec"]
GRANTED = {
    (group, resource, verb)
    for rule in RULES
    for group in rule["apiGroups"]
    for resource in rule["resources"]
    for verb in rule["verbs"]
}


def rights(api_version, kind, verbs):
    return {(api_version.rpartition("/")[0], kind.lower() + "s", verb) for verb in verbs.split()}


def test_the_job_apis_are_exactly_those_of_the_shipped_dialects():
    needed = set()
    for dialect in catalogue.known_dialects():
        needed |= rights(dialect.api_version, dialect.kind, "create get list watch patch delete")
        for owner in dialect.owners:
            needed |= rights(owner.api_version, owner.kind, "list watch")
        for companion in dialect.companions.values():
            needed |= rights(companion["apiVersion"], companion["kind"], "create patch delete")
    assert {right for right in GRANTED if right[0] not in ("", "apps")} == needed


def test_every_case_may_watch_its_job_and_what_is_between_that_and_its_pods():
    """A case that lacks a right to any other object is reported as not checked."""
    needed = set()
    dialects = catalogue.known_dialects()
    for file in catalogue.load_cases(bundled.CASES):
        for plan in (plan for each in dialects for plan in plans(file, each) if not support.unsupported(plan)):
            for kind in plan.watched_kinds():
                if kind.kind not in plan.named_kinds() - {"Service", "ConfigMap", "Event", "ResourceQuota"}:
                    needed |= rights(kind.api_version, kind.kind, "list watch")
    assert ("", "resourcequotas", "watch") in needed
    assert needed - GRANTED == set()


def test_only_the_presets_deployments_can_be_read():
    [rule] = [rule for rule in RULES if "apps" in rule["apiGroups"]]
    specs = [load_operator(path.stem) for path in bundled.OPERATORS.glob("*.yaml")]
    presets = {each.deployment for spec in specs for each in (spec, spec.chart) if each} - {None}
    assert (set(rule["resourceNames"]), set(rule["verbs"])) == (presets, {"get", "list"})


def test_no_wildcard_and_no_secret():
    assert [right for right in GRANTED if "*" in "".join(right) or right[1] == "secrets"] == []


@pytest.mark.parametrize("container", POD["containers"], ids=lambda each: each["name"])
def test_the_pod_is_restricted(container):
    context = POD["securityContext"] | container["securityContext"]
    assert context["runAsNonRoot"] and context["seccompProfile"] == {"type": "RuntimeDefault"}
    assert context["allowPrivilegeEscalation"] is False and context["capabilities"] == {"drop": ["ALL"]}
    assert all("emptyDir" in volume for volume in POD["volumes"])
    assert re.search(r"^USER [1-9]\d*\b", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_arguments_make_a_run_whose_report_the_other_container_holds():
    run, report = POD["containers"]
    name, *flags = run["args"]
    assert name == "run"
    settings = prepare(options_for_run(flags_in(flags))).options
    [shared] = [mount for mount in report["volumeMounts"] if mount in run["volumeMounts"]]
    assert settings.cluster.context == "in-cluster"
    assert settings.out.is_relative_to(shared["mountPath"])
