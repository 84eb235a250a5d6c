import pytest

from conformance.errors import InputError
from conformance.operator.component import listed_in
from conformance.operator.selection import select
from conformance.operator.start import check
from conformance.options import ClusterOptions, OperatorOptions
from conformance.suite.selection import options_for_run

TO = "training-operator"
BINARY = {"binaries": ("bin",), "sources": ("src",)}


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = ("manifests/base/crds/a.yaml", "manifests/base/webhook/manifests.yaml", "manifests/overlays/standalone/k")
    for name in (*(f"src/{file}" for file in files), "bin", "a=b", "text", "empty/file"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o644 if name == "text" else 0o755)
    (tmp_path / "src/VERSION").write_text("v9.9\n")


@pytest.mark.parametrize(
    ("cluster", "operator", "flags", "message"),
    [
        ("local", "trainig-operator", {}, "did you mean 'training-operator'"),
        ("local", "absent.yaml", {}, "absent.yaml: No such file"),
        ("local", f"{TO}@", {}, "not a version"),
        ("kind", f"{TO}@v1&x=y", {}, "not a version"),
        ("local", None, BINARY, "--source needs --operator"),
        ("local", "kubernetes-job", {"image": "x"}, "takes no --image"),
        ("local", "kubernetes-job@1.30", {}, "--kubernetes-version"),
        ("local", TO, {}, "needs --binary"),
        ("local", TO, {"image": "x", "sources": ("src",)}, "cannot run images"),
        ("local", TO, {"binaries": ("bin",)}, "reads manifests/base/crds.* from its checkout; name that with --source"),
        ("local", TO, BINARY | {"binaries": ("absent",)}, "absent is not a file"),
        ("local", TO, BINARY | {"binaries": ("text",)}, "not executable"),
        ("local", TO, BINARY | {"binaries": ("bin", "bin")}, "given twice"),
        ("local", TO, BINARY | {"sources": ("absent",)}, "not a folder"),
        ("local", TO, BINARY | {"sources": ("empty",)}, "has no manifests/base/crds"),
        ("local", TO, BINARY | {"defects": ("x",)}, "has no defects"),
        ("local", TO, BINARY | {"upgrade_sources": ("src",)}, "needs --upgrade-to"),
        ("local", TO, BINARY | {"upgrade_to": ("absent",)}, "--upgrade-to: .* not a file"),
        ("kind", TO, BINARY | {"image": "x"}, "give only one"),
        ("local", "trainer", BINARY, "add --binary jobset=FILE"),
        ("local", "trainer", BINARY | {"binaries": ("bin", "jobst=bin")}, "did you mean 'jobset'"),
        ("local", "trainer", BINARY | {"binaries": ("bin", "jobset=bin")}, "give --source jobset=DIR"),
        ("kind", TO, {}, "@VERSION or --source"),
        ("kind", TO, {"image": "x"}, "needs its manifests"),
        ("kind", f"{TO}@v1", {"image": "--help"}, "not an image"),
        ("kind", TO, {"sources": ("empty",)}, "has no manifests/overlays"),
        ("kind", "reference", {"image": "x"}, "has no 'install'"),
        ("existing", TO, {"upgrade_to": ("x",)}, "did not install"),
        ("kind", f"{TO}@v1", {"user_rights": True}, "--user-rights needs --binary"),
        ("kind", f"{TO}@v1", {"releases": "absent"}, "neither a folder nor"),
    ],
)
def test_refusals(cluster, operator, flags, message):
    with pytest.raises(InputError, match=message):
        check(OperatorOptions(operator, **flags), ClusterOptions(cluster))


@pytest.mark.parametrize(
    ("cluster", "operator", "flags", "way", "version"),
    [
        ("existing", f"{TO}@v1.9.4", {}, "installed", "v1.9.4"),
        ("existing", TO, {"sources": ("src",)}, "manifests", "v9.9"),
        ("kind", f"{TO}@v1.9.4", {}, "manifests", "v1.9.4"),
        ("local", f"{TO}@mine", BINARY, "binary", "mine"),
        ("local", TO, BINARY | {"binaries": ("a=b",)}, "binary", "v9.9"),
        ("local", "reference", {}, "binary", "unknown"),
    ],
)
def test_ways_and_versions(cluster, operator, flags, way, version):
    selection = select(OperatorOptions(operator, **flags), cluster, may_be_installed=cluster == "existing")
    assert (selection.way, selection.version()) == (way, version)


@pytest.mark.parametrize(
    ("cluster", "release", "flags", "running", "version", "warning"),
    [
        ("kind", "@v0.8.0", {}, "op:0.8.0", "v0.8.0", None),
        ("kind", "@v1.9.4", {}, "op:v1-93c5489", "v1.9.4", None),
        ("kind", "@v0.4.0", {}, "op:master", "master", "v0.4.0 was asked for"),
        ("kind", "@v1.9.4", {"image": "op:pr-1"}, "op:pr-1", "pr-1", "v1.9.4 was asked for"),
        ("kind", "", {"sources": ("src",)}, "op:latest", "latest", "checkout's code is not under test"),
        ("kind", "", {"sources": ("src",), "image": "h:5/op:pr-1@sha256:0"}, "h:5/op:pr-1@sha256:0", "pr-1", None),
        ("kind", "", {"sources": ("src",), "image": "h:5/op"}, "h:5/op", "v9.9", None),
        ("existing", "@v1.9.4", {}, "op:v1-855e096", "v1-855e096", "v1.9.4 was asked for"),
        ("existing", "", {}, "op:v2", "v2", None),
    ],
)
def test_the_version_is_that_of_the_image_that_runs(cluster, release, flags, running, version, warning):
    selection = select(OperatorOptions(TO + release, **flags), cluster, may_be_installed=cluster == "existing")
    told, warned = selection.version_of(running)
    assert told == version
    assert warning in warned and running in warned if warning else warned is None


@pytest.mark.parametrize(
    ("flags", "baseline"),
    [
        ({}, "kubernetes-job"),
        ({"cluster": "kind", "operator": "jobset@v0.12.0"}, "jobset-v0.12.0"),
        ({"cluster": "kind", "operator": "jobset@v0.12.0", "baseline": "ours.yaml"}, "ours.yaml"),
        ({"cluster": "kind", "operator": "jobset@v0.12.0", "image": "jobset:pr"}, None),
        ({"cluster": "kind", "operator": "jobset@v99"}, None),
        ({"context": "staging", "operator": "jobset@v0.12.0"}, None),
    ],
)
def test_only_what_a_shipped_baseline_describes_is_gated_by_it_unasked(flags, baseline):
    assert options_for_run({"out": "out", **flags}).baseline == baseline


@pytest.mark.parametrize(
    ("operator", "flags"), [("reference", {}), (TO, BINARY), (TO, {"sources": ("src",), "image": "to:pr"})]
)
def test_a_build_upgrades_to_itself_only_when_asked(operator, flags):
    assert select(OperatorOptions(operator, **flags), "kind", may_be_installed=False).next_build is None
    selection = select(OperatorOptions(operator, upgrade_to=("self",), **flags), "kind", may_be_installed=False)
    assert (selection.next_build.commands, selection.next_build.image) == (
        selection.build.commands,
        selection.build.image,
    )


def test_an_optional_flag_must_be_listed_whole():
    text = "Usage:\n  -kube-api-qps int\n      --threads-max int   like not-a-flag\n"
    args = ["--kube-api-qps=5", "--kube-api=1", "--threads=2", "--threads-max", "--a-flag"]
    assert listed_in(text, args) == ["--kube-api-qps=5", "--threads-max"]
