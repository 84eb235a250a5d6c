"""Published manifests, from a folder that stands in for the places where they are published."""

import subprocess

import pytest
import yaml

from conformance.errors import InfrastructureError, InputError
from conformance.operator.fetching import split_folder_url
from conformance.operator.install import containers_in, render
from conformance.operator.selection import select
from conformance.options import OperatorOptions

STAGING = "us-central1-docker.pkg.dev/k8s-staging-images/jobset/jobset"
JOBSET_FILE = "github.com/kubernetes-sigs/jobset/releases/download/v0.11.0/manifests.yaml"


def deployment(name, image):
    template = {"spec": {"containers": [{"name": "manager", "image": image}]}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": {"template": template}}


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(yaml.dump(data))
    return folder


def publish(folder, tag, files):
    write(folder, files)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test", f"tag {tag}"):
        subprocess.run(["git", "-C", folder, *command.split()], check=True, capture_output=True)
    return folder


def images(operator, releases, **flags):
    selection = select(OperatorOptions(operator, **flags), "kind", may_be_installed=False)
    manifests = render(selection, selection.build.source, str(releases), print)
    return sorted(each["image"] for each in containers_in(manifests))


@pytest.fixture
def trainer(tmp_path):
    write(tmp_path, {JOBSET_FILE: deployment("jobset-controller-manager", f"{STAGING}:v0.11.0")})
    files = {
        "manifests/base/d.yaml": deployment("kubeflow-trainer-controller-manager", "trainer:v2.2.0"),
        "manifests/base/kustomization.yaml": {"resources": ["d.yaml"]},
        "manifests/jobset/kustomization.yaml": {"resources": [f"https://{JOBSET_FILE}"]},
        "manifests/overlays/manager/kustomization.yaml": {"resources": ["../../base", "../../jobset"]},
    }
    return publish(tmp_path / "github.com/kubeflow/trainer", "v2.2.0", files)


def test_a_release_and_what_it_includes_come_from_the_copy_with_their_published_images(trainer, tmp_path):
    assert images("trainer@v2.2.0", tmp_path) == ["registry.k8s.io/jobset/jobset:v0.11.0", "trainer:v2.2.0"]
    assert images("jobset@v0.11.0", tmp_path) == ["registry.k8s.io/jobset/jobset:v0.11.0"]


def test_a_checkout_that_includes_a_release_is_left_as_it_was(trainer, tmp_path):
    assert len(images("trainer", tmp_path, sources=(str(trainer),))) == 2
    assert subprocess.check_output(["git", "-C", trainer, "status", "--short"]) == b""


def test_a_checkout_may_include_a_folder_of_another_repository(trainer, tmp_path):
    remote = "https://github.com/kubeflow/trainer//manifests/overlays/manager?ref=v2.2.0"
    ours = write(tmp_path / "ours", {"manifests/overlays/manager/kustomization.yaml": {"resources": [remote]}})
    assert images("trainer", tmp_path, sources=(str(ours),)) == images("trainer@v2.2.0", tmp_path)


def test_a_release_whose_manifests_name_a_moving_tag_gets_its_own_image(tmp_path):
    files = {
        "manifests/overlays/standalone/d.yaml": deployment("mpi-operator", "mpioperator/mpi-operator:master"),
        "manifests/overlays/standalone/kustomization.yaml": {"resources": ["d.yaml"]},
    }
    publish(tmp_path / "github.com/kubeflow/mpi-operator", "v0.4.0", files)
    assert images("mpi-operator@v0.4.0", tmp_path) == ["mpioperator/mpi-operator:0.4.0"]


def test_what_cannot_be_fetched_says_why(trainer, tmp_path, monkeypatch):
    with pytest.raises(InfrastructureError, match=r"cannot get release v9 .*--releases.*remote ref v9"):
        images("trainer@v9", tmp_path)
    with pytest.raises(InputError, match=r"--releases: .*absent is neither a folder"):
        images("trainer@v2.2.0", tmp_path / "absent")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InfrastructureError, match="no `git` on PATH"):
        images("trainer@v2.2.0", tmp_path)


@pytest.mark.parametrize(
    ("target", "parts"),
    [
        ("https://example.org/a/b/c//d/e?ref=v1", ("https://example.org/a/b/c", "d/e", "v1")),
        ("https://example.org:8443/a/b/d/e?timeout=90&ref=v1", ("https://example.org:8443/a/b", "d/e", "v1")),
        ("github.com/a/b/d?version=v1", ("https://github.com/a/b", "d", "v1")),
        ("git::ssh://git@example.org/x/a/b.git/d", ("ssh://git@example.org/x/a/b.git", "d", "HEAD")),
        ("git@example.org:a/b/d?ref=v1", ("git@example.org:a/b", "d", "v1")),
        ("file:///srv/git/b//d?ref=v1", ("file:///srv/git/b", "d", "v1")),
    ],
)
def test_the_forms_of_a_kustomize_url(target, parts):
    assert split_folder_url(target) == parts


def test_the_sidecar_of_an_old_jobset_comes_from_where_it_has_moved(tmp_path):
    manifest = deployment("jobset-controller-manager", "registry.k8s.io/jobset/jobset:v0.7.3")
    sidecar = {"name": "kube-rbac-proxy", "image": "gcr.io/kubebuilder/kube-rbac-proxy:v0.13.1"}
    manifest["spec"]["template"]["spec"]["containers"].append(sidecar)
    write(tmp_path, {JOBSET_FILE.replace("v0.11.0", "v0.7.3"): manifest})
    assert images("jobset@v0.7.3", tmp_path) == [
        "registry.k8s.io/jobset/jobset:v0.7.3",
        "registry.k8s.io/kubebuilder/kube-rbac-proxy:v0.13.1",
    ]
