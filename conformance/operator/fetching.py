"""Getting published manifests: a file by its URL, or a folder of a git repository."""

import re
import shutil
import tempfile
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import parse_qs

from conformance.cluster.docker import command
from conformance.cluster.tools import Say
from conformance.errors import InfrastructureError, InputError

FETCH_SECONDS = 600  # kustomize would give a repository 27 s
_REMOTE = re.compile(r"(?:git::)?(?:\w+://|git@|github\.com/)")
# As kustomize reads one: the repository ends at `//` or `.git`, or else after OWNER/NAME.
_FOLDER_FORMS = (
    re.compile(r"((?:\w+://)?.+?)(?<!:)(?<!:/)//(.*)"),
    re.compile(r"(.+?\.git)(?:/(.*))?"),
    re.compile(r"((?:\w+://)?[^/:]+(?::\d+)?[/:][^/]+/[^/]+)(?:/(.*))?"),
)


def is_remote(target: str) -> bool:
    return bool(_REMOTE.match(target))


def is_file_url(target: str) -> bool:
    return target.partition("?")[0].endswith((".yaml", ".yml", ".json"))


def releases_url(place: str) -> str:
    """What `--releases` names, as a URL."""
    if re.match(r"(https?|file)://", place):
        return place.rstrip("/")
    if not (folder := Path(place).expanduser()).is_dir():
        raise InputError(f"--releases: {place} is neither a folder nor an http, https or file URL")
    return folder.resolve().as_uri()


def split_folder_url(target: str) -> tuple[str, str, str]:
    """The repository, the folder in it, and the ref."""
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
        """A new file or folder within `scratch`."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        if is_file_url(target):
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
            command(["git", "-C", folder, *arguments], f"fetch {repository} at {ref}", FETCH_SECONDS)
