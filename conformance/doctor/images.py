"""Whether an image can be had, without pulling it."""

import subprocess
import urllib.error
import urllib.request
from http.client import HTTPException

from conformance.cluster import docker
from conformance.cluster.mirrors import api_root, mirror_for, registry_and_path
from conformance.doctor.checkup import CannotTellError
from conformance.errors import InfrastructureError
from conformance.operator.images import image_tag, repository

_ANSWER_SECONDS = 10
_MANIFEST_TYPES = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
)


def find_image(image: str, mirrors: dict[str, str], from_docker: bool) -> str:
    """In the order that a run looks. `from_docker`: the run would take Docker's own copy."""
    if from_docker and docker.has_image(image):
        return f"{image} is in Docker"
    if (mirror := mirror_for(image, mirrors)) and _mirror_has(mirror, image):
        return f"{image} is on {mirror}"
    purpose = f"find {image} " + (f"on {mirror} or " if mirror else "") + "in its registry"
    try:
        docker.command(["docker", "manifest", "inspect", "--", image], purpose, _ANSWER_SECONDS)
    except InfrastructureError as error:
        if isinstance(error.__cause__, subprocess.TimeoutExpired):  # Docker asks about each platform in turn
            raise CannotTellError(f"the registry of {image} did not answer in {_ANSWER_SECONDS:g} s") from error
        raise
    return f"{image} is in its registry"


def _mirror_has(mirror: str, image: str) -> bool:
    reference = image.partition("@")[2] or image_tag(image) or "latest"
    url = f"{api_root(mirror)}/{registry_and_path(repository(image))[1]}/manifests/{reference}"
    request = urllib.request.Request(url, headers={"Accept": ", ".join(_MANIFEST_TYPES)}, method="HEAD")
    try:
        with urllib.request.urlopen(request, timeout=_ANSWER_SECONDS):
            return True
    except (OSError, ValueError, HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return False
        # A node may reach what this machine cannot, and fetches a token where one is asked for.
        raise CannotTellError(f"cannot tell from this machine whether {mirror} has {image}: {error}") from error
