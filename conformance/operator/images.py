"""Which images a release runs, and what an image's name says of its version."""

import re
from collections.abc import Iterator, Mapping

from conformance.spec.model import Json

_COMMIT = re.compile(r"(.*\W)?[0-9a-f]{7,40}")


def image_tag(image: str) -> str | None:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2] or None


def repository(image: str) -> str:
    return image.partition("@")[0].removesuffix(f":{image_tag(image)}")


def digest_of(image_id: str) -> str:
    """From a container status's `imageID`, whose prefix varies with the runtime."""
    return "".join(re.findall(r"sha256:[0-9a-f]{64}$", image_id))


def names_version(image: str, version: str) -> bool:
    return (image_tag(image) or "").removeprefix("v") == version.removeprefix("v")


def is_pinned(image: str) -> bool:
    """By a digest or a commit, which cannot move but names no version."""
    return "@" in image or bool(_COMMIT.fullmatch(image_tag(image) or ""))


def containers_in(manifests: list[Json]) -> Iterator[Json]:
    for manifest in manifests:
        if manifest["kind"] in ("Deployment", "StatefulSet", "DaemonSet", "Job"):
            pod = manifest["spec"]["template"]["spec"]
            yield from (*(pod.get("initContainers") or []), *pod["containers"])


def move_images(manifests: list[Json], moved: Mapping[str, str]) -> None:
    """Changes repositories, and keeps tags and digests."""
    for container in containers_in(manifests):
        if (old := repository(container.get("image", ""))) in moved:
            container["image"] = moved[old] + container["image"].removeprefix(old)
