"""Getting manifests: a file by its URL, a folder of a git repository, and what kustomize makes of a folder.

We fetch a kustomization's remote parts ourselves, as kustomize can neither be redirected nor made to wait.
"""

import os
import re
import shutil
import tempfile
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import parse_qs

import yaml

from conformance.cluster.model import Say
from conformance.cluster.process import run_command
from conformance.cluster.tools import tool
from conformance.errors import InfrastructureError, InputError
from conformance.operator.source import parse_manifests, read_file
from conformance.spec.model import Json

FETCH_SECONDS = 600  # kustomize would give a repository 27 s
_REMOTE = re.compile(r"(?:git::)?(?:\w+://|git@|github\.com/)")
# As kustomize reads one: the repository ends at `//` or `.git`, or else after OWNER/NAME.
_FOLDER_FORMS = (
    re.compile(r"((?:\w+://)?.+?)(?<!:)(?<!:/)//(.*)"),
    re.compile(r"(.+?\.git)(?:/(.*))?"),
    re.compile(r"((?:\w+://)?[^/:]+(?::\d+)?[/:][^/]+/[^/]+)(?:/(.*))?"),
)
_FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_LISTS = ("resources", "bases", "components")


def is_remote(target: str) -> bool:
    return bool(_REMOTE.match(target))


def releases_url(place: str) -> str:
    """Returns what `--releases` names, as a URL."""
    if re.match(r"(https?|file)://", place):
        return place.rstrip("/")
    if not (folder := Path(place).expanduser()).is_dir():
        raise InputError(f"--releases: {place} is neither a folder nor an http, https or file URL")
    return folder.resolve().as_uri()


def split_folder_url(target: str) -> tuple[str, str, str]:
    """Returns the repository, the folder in it, and the ref."""
    address, _, query = target.removeprefix("git::").partition("?")
    if not (match := next(filter(None, (form.fullmatch(address) for form in _FOLDER_FORMS)), None)):
        raise InputError(f"{target} is neither a YAML file nor a folder of a git repository, as REPOSITORY//FOLDER")
    repository = f"https://{match[1]}" if match[1].startswith("github.com/") else match[1]
    options = parse_qs(query)
    return repository, match[2] or "", (options.get("ref") or options.get("version") or ["HEAD"])[0]


@dataclass(frozen=True)
class Fetcher:
    scratch: Path
    releases: str | None  # a URL under which `https://HOST/PATH` is found as `HOST/PATH`
    say: Say

    def fetch(self, target: str) -> Path:
        """Returns a new file or folder within `scratch`."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        if target.partition("?")[0].endswith((".yaml", ".yml", ".json")):
            return self._download(self._redirected(target), folder / "manifests.yaml")
        repository, inner, ref = split_folder_url(target)
        self._check_out(self._redirected(repository), ref, folder)
        if not (folder / inner).is_dir():
            raise InfrastructureError(f"{repository} has no folder {inner} at {ref}")
        return folder / inner

    def _redirected(self, url: str) -> str:
        return re.sub(r"^https?://", lambda _: f"{self.releases}/", url) if self.releases else url

    def _download(self, url: str, file: Path) -> Path:
        self.say(f"Fetching {url}")
        try:
            with urllib.request.urlopen(url, timeout=FETCH_SECONDS) as reply:
                file.write_bytes(reply.read())
        except (OSError, ValueError, HTTPException) as error:
            raise InfrastructureError(f"cannot fetch {url}: {error}") from error
        return file

    def _check_out(self, repository: str, ref: str, folder: Path) -> None:
        if not shutil.which("git"):
            raise InfrastructureError(f"cannot fetch {repository}: there is no `git` on PATH; install it")
        self.say(f"Fetching {repository} at {ref}")
        for arguments in (
            ["init"],
            ["remote", "add", "--", "origin", repository],
            ["fetch", "--depth=1", "--", "origin", ref],
            ["checkout", "FETCH_HEAD"],
            ["submodule", "update", "--init", "--recursive"],
        ):
            run_command(["git", "-C", folder, *arguments], f"fetch {repository} at {ref}", FETCH_SECONDS)


def kustomize(path: Path, fetcher: Fetcher) -> list[Json]:
    """Returns the objects of a YAML file or a kustomize folder, neither of which is changed."""
    if path.is_file():
        return read_file(path)
    local = _without_remote_parts(path.resolve(), fetcher)
    text = run_command([tool("kubectl", fetcher.say), "kustomize", "--", local], f"kustomize {path}", FETCH_SECONDS)
    return parse_manifests(text.encode(), path)


def _without_remote_parts(top: Path, fetcher: Fetcher) -> Path:
    """Returns the folder if it has no remote parts, or else a copy with all that it uses and with those parts."""
    files = _kustomizations(top, {})
    if not any(is_remote(entry) for data in files.values() for entry in _entries(data)):
        return top
    root = Path(tempfile.mkdtemp(dir=fetcher.scratch))
    git = shutil.ignore_patterns(".git")
    for folder in (file.parent for file in files):
        shutil.copytree(folder, _copy_of(folder, root), ignore=git, dirs_exist_ok=True, ignore_dangling_symlinks=True)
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
    """Fetches a remote part and returns its path from `folder`, within which a plain file has to be."""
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
