"""Reading an operator's checkout."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from conformance.errors import InputError
from conformance.spec.model import Json

CRD = "CustomResourceDefinition"
WEBHOOK_KINDS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


class _Loader(yaml.CSafeLoader):
    """Dates and a lone `=` stay text, as they do for kubectl."""


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def parse_manifests(text: bytes, origin: object) -> list[Json]:
    """CRDs run to megabytes, so the limits on case files do not apply."""
    try:
        documents = [each for each in yaml.load_all(text, _Loader) if isinstance(each, dict)]
    except yaml.YAMLError as error:
        raise InputError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from error
    return [each for each in documents if "kind" in each and "name" in (each.get("metadata") or {})]


def files_in(source: Path, globs: Sequence[str]) -> list[Path]:
    return [path for pattern in globs for path in sorted(source.glob(pattern)) if path.is_file()]


def read_file(path: Path) -> list[Json]:
    try:
        return parse_manifests(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_manifests(source: Path, globs: Sequence[str], kinds: Sequence[str]) -> list[Json]:
    return [each for path in files_in(source, globs) for each in read_file(path) if each["kind"] in kinds]


def checkout_version(source: Path) -> str | None:
    if (source / ".git").exists():  # or git would describe a repository further up
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(
                ["git", "-C", source, "describe", "--tags"], stderr=subprocess.DEVNULL, text=True, timeout=10
            ).strip()
    with suppress(OSError, ValueError, IndexError):
        return (source / "VERSION").read_text(encoding="utf-8").split()[0]
    return None
