"""Building a kustomize folder. We fetch its remote parts, as kustomize can neither be redirected nor made to wait."""

import os
import shutil
import tempfile
from pathlib import Path

import yaml

from conformance.cluster.docker import command
from conformance.cluster.tools import tool
from conformance.errors import InputError
from conformance.operator.fetching import FETCH_SECONDS, Fetcher, is_remote
from conformance.operator.source import parse_manifests, read_file
from conformance.spec.model import Json

_FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_LISTS = ("resources", "bases", "components")


def build(path: Path, fetcher: Fetcher) -> list[Json]:
    """The objects of a YAML file or a kustomize folder, neither of which is changed."""
    if path.is_file():
        return read_file(path)
    local = _without_remote_parts(path.resolve(), fetcher)
    text = command([tool("kubectl", fetcher.say), "kustomize", "--", local], f"kustomize {path}", FETCH_SECONDS)
    return parse_manifests(text.encode(), path)


def _without_remote_parts(top: Path, fetcher: Fetcher) -> Path:
    """The folder itself if it has none; or else a copy, with every folder that it uses and the fetched parts."""
    files = _kustomizations(top, {})
    if not any(is_remote(entry) for data in files.values() for entry in _entries(data)):
        return top
    root = Path(tempfile.mkdtemp(dir=fetcher.scratch))
    for file in files:
        unwanted = shutil.ignore_patterns(".git")
        shutil.copytree(
            file.parent, _copy_of(file.parent, root), ignore=unwanted, dirs_exist_ok=True, ignore_dangling_symlinks=True
        )
    for file, data in files.items():
        copy = _copy_of(file, root)
        lists = {
            key: [_fetched(each, copy.parent, fetcher) if is_remote(str(each)) else each for each in data[key]]
            for key in _LISTS
            if data.get(key)
        }
        copy.unlink()  # it may be read-only
        copy.write_text(yaml.safe_dump(data | lists), encoding="utf-8")
    return _copy_of(top, root)


def _copy_of(path: Path, root: Path) -> Path:
    return root / path.relative_to(path.anchor)


def _fetched(target: str, folder: Path, fetcher: Fetcher) -> str:
    """Its path from `folder`. Kustomize reads a plain file only from within that."""
    path = fetcher.fetch(target)
    if path.is_file():
        return path.rename(folder / f"{path.parent.name}.yaml").name
    return os.path.relpath(_without_remote_parts(path.resolve(), fetcher), folder.resolve())


def _kustomizations(folder: Path, found: dict[Path, Json]) -> dict[Path, Json]:
    file = next((folder / name for name in _FILE_NAMES if (folder / name).is_file()), None)
    if file and file not in found:
        try:
            data = yaml.safe_load(file.read_bytes())
        except (OSError, yaml.YAMLError) as error:
            raise InputError(f"cannot read {file}: {' '.join(str(error).split())}") from error
        found[file] = data if isinstance(data, dict) else {}  # kustomize will say what is wrong with it
        for entry in _entries(found[file]):
            _kustomizations((folder / entry).resolve(), found)
    return found


def _entries(kustomization: Json) -> list[str]:
    return [str(entry) for key in _LISTS for entry in kustomization.get(key) or []]
