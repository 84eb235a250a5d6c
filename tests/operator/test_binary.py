import json
import secrets
import socket
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from conformance.errors import InfrastructureError, InputError
from conformance.kube.rest import ApiError, resource_path
from conformance.kube.waiting import until
from conformance.operator.start import check, open_operator
from conformance.options import ClusterOptions, OperatorOptions
from conformance.spec.workload import RUN_LABEL

pytestmark = pytest.mark.cluster

CRDS = resource_path("apiextensions.k8s.io/v1", "customresourcedefinitions")
WEBHOOKS = resource_path("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations")


class Widgets:
    """Two versions of the made-up operator, of which only the checkout `v2-source` has a webhook."""

    def __init__(self, folder, crd, plane, new_namespace):
        self.folder, self.crd, self.plane, self.api = folder, crd, plane, plane.connect()
        self.run_id, self.group = secrets.token_hex(4), crd["spec"]["group"]
        self.namespace = new_namespace(self.run_id)
        program = Path(__file__).with_name("widget_operator.py").read_text()
        for version in ("v1", "v2"):
            (folder / version).write_text(f"#!{sys.executable}\n{program}")
            (folder / version).chmod(0o755)
            (folder / f"{version}-source").mkdir()
            (folder / f"{version}-source/crd.yaml").write_text(yaml.dump(crd))
        rule = {"apiGroups": [self.group], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["widgets"]}
        webhook = {
            "name": "widgets.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"service": {"name": "webhook", "namespace": "system", "path": "/validate"}},
            "rules": [rule],
        }
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
        (folder / "v2-source/webhook.yaml").write_text(
            yaml.dump({**head, "metadata": {"name": "widgets"}, "webhooks": [webhook]})
        )
        self.process = {
            "name": "widgets",
            "crds": ["crd.yaml"],
            "args": [f"--group={self.group}", "--port=${webhookPort}", "--certs=${certDir}", "--config=${dir}/conf"],
            "optionalArgs": ["--workers=8"],
            "files": {"conf": "image ${workloadImage} costs $$1"},
            "webhooks": {"files": ["webhook.yaml"], "optional": True},
            "defects": {"flag": "--defect", "listFlag": "--list-defects"},
        }

    def options(self, version="v2", **more):
        file = self.folder / "operator.yaml"
        file.write_text(yaml.dump({"name": "widgets", "dialects": ["job"], "processes": [self.process]}))
        binary = str(self.folder / version)
        return OperatorOptions(str(file), (f"{binary}-source",), (binary,), workload_image="tiny:1", **more)

    def give_roles(self, version, verbs, account="widgets"):
        """Through an aggregated role, and beside one that is bound to nobody."""
        head = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
        rules = [
            {"apiGroups": [self.group], "resources": ["widgets"], "verbs": ["watch"]},
            {"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs},
        ]
        selectors = {"clusterRoleSelectors": [{"matchLabels": {"part": "of"}}]}
        objects = [
            {**head, "metadata": {"name": "manager"}, "aggregationRule": selectors},
            {**head, "metadata": {"name": "part", "labels": {"part": "of"}}, "rules": rules},
            {**head, "metadata": {"name": "editor"}, "rules": [{**rules[1], "verbs": ["*"]}]},
            {
                **head,
                "kind": "ClusterRoleBinding",
                "metadata": {"name": "manager"},
                "roleRef": {"kind": "ClusterRole", "name": "manager"},
                "subjects": [{"kind": "ServiceAccount", "name": account}],
            },
        ]
        (self.folder / f"{version}-source/rbac.yaml").write_text(yaml.dump_all(objects))
        self.process["rbac"] = {"files": ["rbac.yaml"], "serviceAccount": "widgets"}

    def run(self, options=None, **cluster):
        return open_operator(
            options or self.options(), replace(self.plane, **cluster), self.run_id, self.folder / "logs", print
        )

    def create(self, name, namespace=None):
        body = {"apiVersion": f"{self.group}/v1", "kind": "Widget", "metadata": {"name": name}}
        self.api.call("POST", resource_path(f"{self.group}/v1", "widgets", namespace or self.namespace), body)

    def child(self, name):
        path = resource_path("v1", "configmaps", self.namespace, name)
        assert until(lambda: self.api.find(path), 30)
        return self.api.get(path)["data"]

    def refuses_invalid(self):
        body = {"apiVersion": f"{self.group}/v1", "kind": "Widget", "metadata": {"name": "invalid"}}
        try:
            self.api.call("POST", resource_path(f"{self.group}/v1", "widgets", self.namespace), body, {"dryRun": "All"})
        except ApiError as error:
            return "denied the request" in error.detail
        return False


@pytest.fixture
def widgets(tmp_path, widget_crd, plane, new_namespace):
    return Widgets(tmp_path, widget_crd, plane, new_namespace)


@pytest.mark.parametrize("owned", [True, False])
def test_a_foreign_kind_is_served_only_in_a_cluster_of_the_runs_own(widgets, owned):
    kinds = [{"apiVersion": f"{widgets.group}/v1", "kind": kind} for kind in ("Widget", "Crate")]
    widgets.process["foreignKinds"] = kinds
    crates = f"{CRDS}/crates.{widgets.group}"
    with widgets.run(owned=owned):
        assert bool(widgets.api.find(crates)) is owned
        if owned:
            path = resource_path(f"{widgets.group}/v1", "crates", widgets.namespace)
            stored = widgets.api.call("POST", path, kinds[1] | {"metadata": {"name": "a"}, "spec": {"size": 2}})
            assert stored["spec"] == {"size": 2}


def test_it_runs_behind_the_proxy_with_its_webhook_and_can_be_restarted(widgets):
    log = widgets.folder / "logs/operator.log"
    with widgets.run(widgets.options(defects=("lazy",))) as operator:
        assert widgets.refuses_invalid()
        widgets.create("first")
        child = widgets.child("first")
        assert child["config"] == "image tiny:1 costs $1"
        assert json.loads(child["flags"])["defect"] == ["lazy"]
        assert operator.proxy.calls(widgets.namespace) == {"POST configmaps": 1}
        assert (operator.cannot_stop, "--upgrade-to" in operator.cannot_upgrade) == (None, True)
        for kill in (True, False):
            operator.stop(kill)
            assert operator.death() is None
            assert ("asked to stop" in log.read_text()) is not kill
            with pytest.raises(ApiError, match="failed calling webhook"):
                widgets.create("meanwhile")
            operator.start()
            assert widgets.refuses_invalid()
    assert list(log.parent.iterdir()) == [log]
    assert not Path(json.loads(child["flags"])["certs"]).exists()


def test_a_death_shows_the_head_of_the_panic_and_start_revives_it(widgets):
    with widgets.run() as operator:
        widgets.create("poison")
        assert until(operator.death, 30)
        assert operator.death().splitlines()[:2] == ["widgets exited with code 1:", "panic: poisoned"]
        widgets.api.delete(resource_path(f"{widgets.group}/v1", "widgets", widgets.namespace, "poison"))
        operator.start()
        widgets.create("after")
        assert widgets.child("after") and operator.death() is None


def test_a_death_at_the_start_is_reported_with_its_log(widgets):
    with (
        pytest.raises(InfrastructureError, match=r"did not start.*code 1:\nnever got going"),
        widgets.run(widgets.options(defects=("stillborn",))),
    ):
        pass


def test_an_upgrade_swaps_the_binary_its_flags_and_its_webhooks(widgets):
    following = str(widgets.folder / "v2")
    options = widgets.options("v1", upgrade_to=(following,), upgrade_sources=(f"{following}-source",))
    with widgets.run(options) as operator:
        for change, version, workers in ((operator.upgrade, "v2", "8"), (operator.downgrade, "v1", None)):
            operator.stop(kill=False)
            change()
            operator.start()
            assert until(lambda version=version: widgets.refuses_invalid() == (version == "v2"), 10)
            widgets.create(version)
            child = widgets.child(version)
            assert (child["version"], json.loads(child["flags"]).get("workers")) == (version, workers)


def test_a_rule_that_the_checkout_lacks_is_refused_and_named_until_the_next_version_adds_it(widgets):
    widgets.give_roles("v1", ["get"])
    widgets.give_roles("v2", ["create"])
    options = widgets.options("v1", upgrade_to=("self",), upgrade_sources=(str(widgets.folder / "v2-source"),))
    with widgets.run(options) as operator:
        assert "roles in its checkout" in operator.rights
        widgets.create("first")
        assert until(operator.warnings, 30)
        assert operator.warnings() == ["The roles of widgets did not let it create configmaps"]
        assert widgets.api.find(resource_path("v1", "configmaps", widgets.namespace, "first")) is None
        operator.stop(kill=True)
        operator.upgrade()
        operator.start()
        assert widgets.child("first")


def test_roles_that_are_bound_to_nobody_are_refused_unless_the_users_rights_are_asked_for(widgets):
    widgets.give_roles("v1", ["get"], account="renamed")
    with pytest.raises(InputError, match=r"none is bound to the service account widgets.*--user-rights"):
        check(widgets.options("v1"), ClusterOptions())
    with widgets.run(widgets.options("v1", user_rights=True)) as operator:
        widgets.create("first")
        assert widgets.child("first") and "not tested" in operator.rights


def test_on_a_shared_cluster_it_guards_only_the_runs_namespaces_and_leaves_nothing(widgets, new_namespace):
    widgets.give_roles("v2", ["create"])
    with widgets.run(kind="existing", owned=False) as operator:
        assert "--allow-disruption" in operator.cannot_stop
        assert widgets.refuses_invalid()
        widgets.create("invalid", new_namespace("somebody-else"))
    for path in (CRDS, WEBHOOKS, resource_path("rbac.authorization.k8s.io/v1", "clusterroles")):
        assert widgets.api.get(path, labelSelector=f"{RUN_LABEL}={widgets.run_id}")["items"] == []
    assert widgets.api.find(f"{CRDS}/widgets.{widgets.group}") is None


def test_somebody_elses_crd_is_neither_overwritten_nor_removed(widgets):
    before = widgets.api.call("POST", CRDS, widgets.crd)["metadata"]
    with pytest.raises(InputError, match="already has CustomResourceDefinition"), widgets.run(owned=False):
        pass
    after = widgets.api.get(f"{CRDS}/{before['name']}")["metadata"]
    assert (after["generation"], after.get("labels"), after.get("deletionTimestamp")) == (1, None, None)


def test_webhooks_that_the_api_server_cannot_reach_are_refused(widgets):
    with pytest.raises(InputError, match="no known way to reach"), widgets.run(owned=False, host_address=None):
        pass


def test_an_unknown_defect_and_a_taken_port_are_refused_before_any_cluster(widgets):
    with pytest.raises(InputError, match="no defect 'lazzy'; did you mean 'lazy'"):
        check(widgets.options(defects=("lazzy",)), ClusterOptions())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        widgets.process["fixedPorts"] = [port := taken.getsockname()[1]]
        with pytest.raises(InfrastructureError, match=f"always listens on port {port}"):
            check(widgets.options(), ClusterOptions())
