"""A folder of cases: finding, loading and selecting them, with the `conftest.py` files that hold users' steps."""

import hashlib
import importlib.util
import json
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from conformance import bundled
from conformance.errors import InputError
from conformance.spec.case import CaseFile, parse_case
from conformance.spec.dialect import Dialect, shipped_dialects
from conformance.spec.model import Document, only_document, read_documents, suggestion

SUFFIXES = (".yaml", ".yml")
SHIPPED = "catalogue"
LIFECYCLE = "lifecycle"
_OTHER_SUITES = ("training", "scale")  # each is an area of the shipped catalogue
_IMPORTS_API = re.compile(rb"conformance\.api\b|from conformance import [^#]*?\bapi\b")


def yaml_files(root: Path) -> list[Path]:
    if not root.exists():
        raise InputError(f"{root}: no such file or folder")
    if root.is_file():
        return [root]
    return sorted(_files_under(root, ()))


def _files_under(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Follows links to folders, but not back into one that it is in."""
    if folder.resolve() in above:
        return
    try:
        entries = [path for path in folder.iterdir() if path.name[0] != "."]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for path in entries:
        if not path.exists():
            raise InputError(f"{path}: a link to {path.readlink()}, which does not exist")
        if path.is_dir():
            yield from _files_under(path, (*above, folder.resolve()))
        elif path.suffix.lower() in SUFFIXES:
            yield path


def read_any(path: Path) -> list[Document]:
    """A job file is read by kubectl's rules, which allow more than ours do."""
    try:
        return read_documents(path)
    except InputError:
        if file_type(documents := read_documents(path, as_kubectl=True)) == "manifest":
            return documents
        raise


def file_type(documents: list[Document]) -> str:
    """Returns `case`, `dialect`, `operator`, `baseline` or `manifest`. A case anywhere in the file makes it a case."""
    types = [_type_of(set(each.data) if isinstance(each.data, dict) else set()) for each in documents]
    return "case" if "case" in types else next(filter(None, types[:1]), "case")


def _type_of(keys: set[str]) -> str | None:
    if keys & {"steps", "title", "job"}:
        return "case"
    if keys & {"states", "roles", "extends"}:
        return "dialect"
    if keys >= {"apiVersion", "kind"}:
        return "manifest"
    if keys >= {"name", "dialects"}:
        return "operator"
    return "baseline" if keys & {"known", "passing", "excluded"} else None


def case_id(path: Path, root: Path) -> str:
    return path.stem if path == root else path.relative_to(root).with_suffix("").as_posix()


def roots(names: Sequence[str]) -> list[Path]:
    """Returns the folders and files that `--cases` names."""
    given = (Path(name).expanduser() for name in names)
    found = [bundled.CASES if str(path) == SHIPPED and not path.exists() else path for path in given]
    return list({path.resolve(): path for path in found}.values()) or [bundled.CASES]


def for_template(given: list[Path]) -> list[Path]:
    """With `--template`, the shipped catalogue brings the cases about the file as written."""
    return [*given, bundled.AS_WRITTEN] if bundled.CASES in given else given


def suite_of(shipped_case: str) -> str:
    return next((area for area in shipped_case.split("/")[:-1] if area in _OTHER_SUITES), LIFECYCLE)


def shipped_ids(root: Path) -> list[str]:
    return [case_id(path, root) for path in yaml_files(root)]


def _files(roots: Iterable[Path], suite: str | None) -> Iterator[tuple[Path, Path]]:
    """A user's own cases belong to whichever suite runs, whatever their folders are called."""
    for root in roots:
        is_whole = suite is None or root not in (bundled.CASES, bundled.AS_WRITTEN)
        yield from ((path, root) for path in yaml_files(root) if is_whole or suite_of(case_id(path, root)) == suite)


def load_cases(*roots: Path, suite: str | None = LIFECYCLE) -> list[CaseFile]:
    """Loads the cases of a suite, or of all, passing over files of other types, and reports all errors at once."""
    return _load(_files(roots, suite))


def load_matching(root: Path, patterns: Sequence[str], *more_roots: Path, suite: str = LIFECYCLE) -> list[CaseFile]:
    """Reads only the files that the patterns name; none, if one of them names nothing."""
    files = list(_files((root, *more_roots), suite)) if patterns else []
    named = [{file for file in files if matches(case_id(*file), pattern)} for pattern in patterns]
    return _load(sorted(set().union(*named))) if all(named) else []


def read_case(path: Path, root: Path, documents: list[Document]) -> CaseFile:
    if root not in (bundled.CASES, bundled.AS_WRITTEN):
        load_conftests(path, root)
    return parse_case(only_document(path, documents), case_id(path, root))


def _load(files: Iterable[tuple[Path, Path]]) -> list[CaseFile]:
    cases: dict[str, CaseFile] = {}
    errors = []
    for path, root in files:
        try:
            if file_type(documents := read_any(path)) == "case":
                file = read_case(path, root, documents)
                if (other := cases.setdefault(file.id, file)) is not file:
                    errors.append(f"{path}: has the same id as {other.path}; rename one")
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(dict.fromkeys(errors)))
    return list(cases.values())


def known_dialects(own: Iterable[Dialect] = ()) -> list[Dialect]:
    return list({each.name: each for each in (*shipped_dialects(), *own)}.values())


def matches(case: str, pattern: str) -> bool:
    """A pattern is a glob, an area such as `ttl`, or a case's file name."""
    for suffix in (*SUFFIXES, "/"):
        pattern = pattern.removesuffix(suffix)
    return any(
        case == each or fnmatchcase(case, each) or case.startswith(each + "/")
        for each in (pattern, pattern.removeprefix("cases/"))
    )


def select(cases: Sequence[CaseFile], patterns: Sequence[str]) -> list[CaseFile]:
    ids = [file.id for file in cases]
    for pattern in patterns:
        if not any(matches(each, pattern) for each in ids):
            advice = suggestion(pattern, ids)
            elsewhere = {suite_of(each) for each in shipped_ids(bundled.CASES) if matches(each, pattern)}
            if other := elsewhere - {LIFECYCLE, *map(suite_of, ids)}:
                raise InputError(f"'{pattern}' is in another suite; give it with --suite {min(other)}")
            if any(matches(each, pattern) for each in shipped_ids(bundled.AS_WRITTEN)):
                raise InputError(
                    f"'{pattern}' is about your own job file; give it with --template, beside the catalogue"
                )
            advice = advice if advice.startswith("did") else "`conformance list` shows the ids"
            raise InputError(f"no case matches '{pattern}'; {advice}")
    return [file for file in cases if not patterns or any(matches(file.id, pattern) for pattern in patterns)]


def digest(cases: Iterable[CaseFile]) -> str:
    """The digest is the same for the same cases, however their files are laid out."""
    content = [(file.id, [each.to_json() for each in file.variants.values()], file.manifest) for file in cases]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def load_conftests(file: Path, root: Path) -> None:
    """Loads those beside a case file and above it, up to its root or to the working directory that holds the root."""
    file, root = Path(os.path.abspath(file)), Path(os.path.abspath(root))
    _load_down_to(file.parent, root.parent if root == file else root, Path.cwd())


@cache
def _load_down_to(last: Path, root: Path, working: Path) -> None:
    top = working if root.is_relative_to(working) else root
    for folder in (*reversed(last.parents), last):
        if folder.is_relative_to(top):
            _load_conftest(folder / "conftest.py")


@cache
def _load_conftest(path: Path) -> None:
    # Any other belongs to the tests that lie around the cases, and may need what only their pytest has.
    if not (path.is_file() and _IMPORTS_API.search(path.read_bytes())):
        return
    if any(getattr(module, "__file__", None) == str(path) for module in list(sys.modules.values())):
        return  # pytest has loaded it
    spec = importlib.util.spec_from_file_location(f"conformance_conftest_{abs(hash(path))}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[spec.name]
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise InputError(f"{path}:{line}: {type(error).__name__}: {error}") from error
