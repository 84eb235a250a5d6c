import pytest

from conformance.cluster.docker import api_root, mirror_for, parse_mirrors, registry_and_path
from conformance.errors import InputError


def test_an_image_takes_its_registrys_mirror_or_else_the_general_one():
    mirrors = parse_mirrors(["docker.io=https://hub.example/v2/proxy/", "http://all.example:5000"])
    found = [api_root(mirror_for(image, mirrors)) for image in ("busybox:1", "team/x", "example.org/team/x:1")]
    assert found == ["https://hub.example/v2/proxy"] * 2 + ["http://all.example:5000/v2"]
    assert mirror_for("busybox", parse_mirrors(["example.org=https://one.example"])) is None
    assert registry_and_path("busybox:1") == ("docker.io", "library/busybox:1")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["mirror.example"], "write URL or REGISTRY=URL"),
        (['https://a.example/"]'], "write URL or REGISTRY=URL"),
        (["../x=https://a.example"], "write URL or REGISTRY=URL"),
        (["http://localhost:5000"], "is the node itself"),
        (["https://a.example", "https://b.example"], "twice for every registry"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(InputError, match=message):
        parse_mirrors(values)
