"""The scripted node plays the operator's pod, so the local cluster stands in for somebody's own."""

import secrets
from dataclasses import replace
from functools import partial

import pytest
import yaml

from conformance.cluster.disruption import tell_exit
from conformance.cluster.process import free_port
from conformance.errors import InfrastructureError, InputError
from conformance.kube.rest import MERGE_PATCH, pod_path, resource_path
from conformance.kube.waiting import until
from conformance.operator.start import open_operator
from conformance.options import OperatorOptions
from conformance.spec import workload

pytestmark = pytest.mark.cluster


class Product:
    def __init__(self, folder, crd, plane):
        self.folder, self.api = folder, plane.connect()
        self.cluster = replace(plane, kind="existing", owned=False)
        self.name = name = f"product-{secrets.token_hex(4)}"
        container = workload.container("manager", "widgets:v1", ["wait"], text="reconciling")
        container["resources"] = {"limits": {"memory": "30Mi"}}
        template = {
            "metadata": {"labels": {"app": name}},
            "spec": {"containers": [container], "volumes": [workload.volume()]},
        }
        self.manifests = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}},
            crd,
            {
                "apiVersion": "apps/v1",
                "kind": "Deployment",
                "metadata": {"name": name, "namespace": name},
                "spec": {"selector": {"matchLabels": {"app": name}}, "template": template},
            },
        ]
        self.path = resource_path("apps/v1", "deployments", name, name)
        self.crd_path = self.api.path_of(crd["apiVersion"], crd["kind"], name=crd["metadata"]["name"])
        (folder / "all.yaml").write_text(yaml.dump_all(reversed(self.manifests)))
        install = {
            "manifests": "all.yaml",
            "release": f"http://127.0.0.1:{free_port()}/${{version}}/all.yaml",
            "args": ["--init-image=${workloadImage}"],
            "files": {"init": "${workloadImage} in ${dir}"},
        }
        self.file = folder / "operator.yaml"
        self.file.write_text(
            yaml.dump({"name": "widgets", "dialects": ["job"], "deployment": name, "install": install})
        )

    def run(self, version="", **options):
        options = OperatorOptions(f"{self.file}{version}", workload_image="tiny:1", **options)
        return open_operator(options, self.cluster, secrets.token_hex(4), self.folder / "logs", print)

    def install(self):
        for manifest in self.manifests:
            self.api.apply(manifest)
        self.await_ready()

    def await_ready(self):
        assert until(lambda: [pod["status"]["phase"] for pod in self.pods()] == ["Running"], 60)

    def pods(self):
        live = "status.phase!=Failed,status.phase!=Succeeded"
        return self.api.get(resource_path("v1", "pods", self.name), fieldSelector=live)["items"]

    def container(self):
        (pod,) = self.pods()
        return pod["spec"]["containers"][0]


@pytest.fixture
def product(tmp_path, widget_crd, plane):
    return Product(tmp_path, widget_crd, plane)


def test_it_is_installed_with_the_image_upgraded_revived_and_removed(product):
    flags = {"sources": (str(product.folder),), "image": "widgets:pr-7", "upgrade_to": ("widgets:v2",)}
    with product.run(allow_disruption=True, **flags) as operator:
        container = product.container()
        assert (operator.version, container["image"], container["args"]) == (
            "pr-7",
            "widgets:pr-7",
            ["--init-image=tiny:1"],
        )
        assert "limits" not in container["resources"]
        files = product.pods()[0]["spec"]["volumes"][1]["configMap"]["name"]
        data = product.api.get(resource_path("v1", "configmaps", product.name, files))["data"]
        assert data == {"init": f"tiny:1 in {container['volumeMounts'][1]['mountPath']}"}
        for change, image in ((operator.upgrade, "widgets:v2"), (operator.downgrade, "widgets:pr-7")):
            operator.stop(kill=change == operator.upgrade)
            change()
            assert (product.pods(), operator.death()) == ([], None)
            operator.start()
            assert product.container()["image"] == image
        tell_exit(product.api, product.pods()[0], "manager", 2)
        assert until(operator.death, 30)
        assert "exited with code 2" in operator.death() and "reconciling" in operator.death()
        operator.start()
        assert operator.death() is None
    assert "reconciling" in (product.folder / "logs/operator.log").read_text()
    assert (product.api.find(product.path), product.api.find(product.crd_path)) == (None, None)


def test_a_namespace_that_was_there_stays(product):
    product.api.apply(product.manifests[0])
    with product.run(sources=(str(product.folder),)):
        assert product.pods()
    assert product.api.get(f"/api/v1/namespaces/{product.name}")["status"]["phase"] == "Active"


def test_an_installed_operator_is_watched_and_never_changed(product):
    product.install()
    with pytest.raises(InputError, match="will not be overwritten"), product.run(sources=(str(product.folder),)):
        pass
    with product.run() as operator:
        assert (operator.version, operator.image, operator.death()) == ("v1", "widgets:v1", None)
        with pytest.raises(InfrastructureError, match="--allow-disruption"):
            operator.stop(kill=True)
        product.api.delete(resource_path("v1", "pods", product.name, product.pods()[0]["metadata"]["name"]))
        assert until(operator.death, 30) and "deleted or evicted" in operator.death()
        operator.start()
        assert operator.death() is None
    assert product.api.get(product.path)["metadata"]["generation"] == 1
    assert "deletionTimestamp" not in product.api.get(product.crd_path)["metadata"]


def test_an_installed_operator_left_stopped_loses_its_lease_and_is_scaled_back(product):
    product.install()
    leases = resource_path("coordination.k8s.io/v1", "leases", product.name)
    for name, holder in (("own", product.pods()[0]["metadata"]["name"]), ("foreign", "another-pod")):
        product.api.call("POST", leases, {"metadata": {"name": name}, "spec": {"holderIdentity": f"{holder}_1"}})
    with pytest.raises(KeyboardInterrupt), product.run(allow_disruption=True) as operator:
        operator.stop(kill=False)
        assert product.pods() == []
        assert [lease["metadata"]["name"] for lease in product.api.get(leases)["items"]] == ["foreign"]
        raise KeyboardInterrupt
    product.await_ready()


def test_a_death_is_not_hidden_by_a_stop_that_follows_before_anyone_asks(product):
    product.install()
    with product.run(allow_disruption=True) as operator:
        assert operator.death() is None
        tell_exit(product.api, product.pods()[0], "manager", 2)
        assert until(lambda: product.pods()[0]["status"]["containerStatuses"][0]["restartCount"], 30)
        operator.stop(kill=True)
        operator.start()
        assert "exited with code 2" in operator.death()
        operator.start()
        assert operator.death() is None


def test_the_death_of_a_pod_that_came_and_went_between_two_questions_is_seen(product):
    product.install()
    with product.run() as operator:
        (first,) = product.pods()
        scale = partial(product.api.call, "PATCH", f"{product.path}/scale", content_type=MERGE_PATCH)
        scale({"spec": {"replicas": 2}})
        assert until(lambda: [pod["status"]["phase"] for pod in product.pods()] == ["Running"] * 2, 30)
        (second,) = (pod for pod in product.pods() if pod["metadata"]["uid"] != first["metadata"]["uid"])
        tell_exit(product.api, second, "manager", 2)
        assert until(lambda: product.api.get(pod_path(second))["status"]["containerStatuses"][0]["restartCount"], 30)
        product.api.delete(pod_path(second), gracePeriodSeconds=0)
        assert until(operator.death, 5) and f"{second['metadata']['name']} exited with code 2" in operator.death()


@pytest.mark.parametrize("key", ["deployment", "labels"])
def test_an_operator_is_found_as_its_chart_installs_it(product, key):
    product.manifests[2]["metadata"]["labels"] = labels = {"chart": product.name}
    product.install()
    chart = {key: {"deployment": product.name, "labels": labels}[key]}
    product.file.write_text(yaml.dump({"name": "w", "dialects": ["job"], "deployment": "other", "chart": chart}))
    with product.run("@v3") as operator:
        assert (operator.watched, operator.version) == (True, "v1")
        assert operator.warnings() == ["v3 was asked for, but the image that runs is widgets:v1"]


def test_an_unknown_deployment_cannot_be_stopped(product):
    with product.run("@v3", allow_disruption=True) as operator:
        assert (operator.version, operator.death()) == ("v3", None)
        assert f"no Deployments named {product.name}" in operator.cannot_stop


def test_a_release_that_cannot_be_fetched_names_its_address(product):
    with pytest.raises(InfrastructureError, match=r"release v3 from http://127.*/v3/all.yaml.*--source"):  # noqa: SIM117
        with product.run("@v3", image="widgets:pr-7"):
            pass


def test_the_built_in_controller_has_the_clusters_version(plane, tmp_path):
    with open_operator(OperatorOptions("kubernetes-job"), plane, plane.run_id, tmp_path, print) as operator:
        assert (operator.version, operator.proxy) == (plane.kubernetes_version, None)
        assert "control plane" in operator.cannot_stop


def test_panics_since_the_run_began_are_read_and_its_webhooks_are_known(product):
    line = "Reconciler error for trial-1: panic: boom [recovered]"
    pod = product.manifests[-1]["spec"]["template"]["spec"]
    pod["containers"] = [workload.container("manager", "widgets:v1", ["wait"], text=line)]
    product.install()
    hook = {"sideEffects": "None", "admissionReviewVersions": ["v1"]}  # with no rules, it is never called
    hooks = [
        hook | {"name": f"{name}.{product.name}.example", "clientConfig": {"service": {"name": "s", "namespace": at}}}
        for name, at in (("own", product.name), ("other", "default"))
    ]
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    product.api.apply(kind | {"metadata": {"name": product.name}, "webhooks": hooks})
    with product.run() as operator:
        assert [operator.owns_webhook(each["name"]) for each in hooks] == [True, False]
        assert operator.panics.take("trial-1", 0) == []
        product.api.delete(pod_path(product.pods()[0]), gracePeriodSeconds=0)
        assert until(operator.panics.untied, 30)
        assert [each["text"] for each in operator.panics.take("trial-1", 0)] == ["boom"]
    product.api.delete(product.api.path_of(*kind.values(), name=product.name))
