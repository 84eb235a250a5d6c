"""A folder of cases: finding, checking and selecting them."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import render, support
from conformance.spec.case import CaseFile, parse_case
from conformance.spec.dialect import Dialect, load_dialect, shipped_names
from conformance.spec.model import suggestion
from conformance.spec.plan import CORE_KINDS, plans
from conformance.spec.workload import DEFAULT_IMAGE
from conformance.spec.yamlfile import Document, Location, only_document, read_documents

SUFFIXES = (".yaml", ".yml")
SHIPPED = "catalogue"


def yaml_files(root: Path) -> list[Path]:
    if not root.exists():
        raise InputError(f"{root}: no such file or folder")
    if root.is_file():
        return [root]
    found = (path for path in root.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())
    return sorted(path for path in found if not any(part[0] == "." for part in path.relative_to(root).parts))


def file_type(documents: list[Document]) -> str:
    """`case`, `dialect`, `operator`, `baseline` or `manifest`, by the keys that it has."""
    keys = set(documents[0].data) if documents and isinstance(documents[0].data, dict) else set()
    if keys & {"steps", "title", "job"}:
        return "case"
    if keys & {"states", "roles", "extends"}:
        return "dialect"
    if keys >= {"apiVersion", "kind"}:
        return "manifest"
    if keys >= {"name", "dialects"}:
        return "operator"
    return "baseline" if keys & {"known", "passing"} else "case"


def case_id(path: Path, root: Path) -> str:
    return path.stem if path == root else path.relative_to(root).with_suffix("").as_posix()


def roots(names: Sequence[str]) -> list[Path]:
    """The folders and files that `--cases` names."""
    given = (Path(name).expanduser() for name in names)
    found = [bundled.CASES if str(path) == SHIPPED and not path.exists() else path for path in given]
    return list({path.resolve(): path for path in found}.values()) or [bundled.CASES]


def load_cases(*roots: Path) -> list[CaseFile]:
    """Every case under the roots, which may also hold manifests, dialects and operator files. Reports all errors."""
    return _load((path, root) for root in roots for path in yaml_files(root))


def load_matching(root: Path, patterns: Sequence[str]) -> list[CaseFile]:
    """Reads only the files that the patterns name; none, if one of them names nothing."""
    ids = {path: case_id(path, root) for path in yaml_files(root)} if patterns else {}
    named = [{path for path, case in ids.items() if matches(case, pattern)} for pattern in patterns]
    return _load((path, root) for path in sorted(set().union(*named))) if all(named) else []


def _load(files: Iterable[tuple[Path, Path]]) -> list[CaseFile]:
    cases: dict[str, CaseFile] = {}
    errors = []
    for path, root in files:
        try:
            if file_type(documents := read_documents(path)) == "case":
                file = parse_case(only_document(path, documents), case_id(path, root))
                if (other := cases.setdefault(file.id, file)) is not file:
                    errors.append(f"{path}: has the same id as {other.path}; rename one")
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(errors))
    return list(cases.values())


def known_dialects(own: Iterable[Dialect] = ()) -> list[Dialect]:
    return list({each.name: each for each in (*map(load_dialect, shipped_names()), *own)}.values())


def check_names(file: CaseFile, dialects: Sequence[Dialect]) -> None:
    """A misspelt dialect, feature or kind would otherwise read as `unsupported` everywhere."""
    choices = {
        "dialect": [dialect.name for dialect in dialects],
        "feature": sorted(set().union(*map(support.features, dialects))),
        "kind": [*CORE_KINDS, *sorted({owner.kind for dialect in dialects for owner in dialect.owners})],
    }
    for what, name, location in _names(file):
        if name not in choices[what]:
            raise file.document.error(location, f"unknown {what} '{name}'; {suggestion(name, choices[what])}")


def check_renders(file: CaseFile, dialects: Sequence[Dialect]) -> None:
    """Only `fields` and pod overlays can fail to render, and only a manifest can fit no dialect by mistake."""
    case = file.case
    if case.manifest:
        candidates = [plan for dialect in dialects for plan in plans(file, dialect) if plan.manifest_job]
        if not candidates:
            kinds = ", ".join(f"{item['kind']} ({item['apiVersion']})" for item in file.manifest)
            raise file.document.error(("manifest",), f"no dialect knows {kinds}; name your own with --dialect FILE")
        job = candidates[0].manifest_job or {}
        if sum(item["kind"] == job["kind"] for item in file.manifest) > 1:
            raise file.document.error(("manifest",), f"{case.manifest} has several {job['kind']}s; keep one")
    for dialect in dialects:
        if any(job and dialect.name in job.fields for job in case.jobs().values()):
            for plan in plans(file, dialect):
                try:
                    for alias in case.jobs() if support.unsupported(plan) is None else ():
                        render.render(plan, alias, DEFAULT_IMAGE)
                except ValueError as error:
                    raise file.document.error(("job", "fields", dialect.name), str(error)) from error


def _names(file: CaseFile) -> Iterator[tuple[str, str, Location]]:
    for case in file.variants.values():
        yield from (("dialect", name, ("dialects",)) for name in case.dialects)
        yield from (("feature", name, ("needs",)) for name in case.needs)
        yield from (("dialect", name, ("job", "fields", name)) for name in (case.job.fields if case.job else ()))
        applied = {step.apply["kind"] for step in case.steps if step.apply}
        for position, step in enumerate(case.steps):
            owner = step.patch or (step.submit and step.submit.job)
            yield from (("dialect", name, ("steps", position)) for name in (owner.fields if owner else ()))
            kinds = [each.object for _, each in step.condition.walk()] if step.condition else []
            kinds.append(step.delete.object if step.delete else None)
            yield from (("kind", kind, ("steps", position)) for kind in kinds if kind and kind not in applied)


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
            advice = advice if advice.startswith("did") else "`conformance list` shows the ids"
            raise InputError(f"no case matches '{pattern}'; {advice}")
    return [file for file in cases if not patterns or any(matches(file.id, pattern) for pattern in patterns)]


def digest(cases: Iterable[CaseFile]) -> str:
    """The same for the same cases, however their files are laid out."""
    content = [(file.id, [each.to_json() for each in file.variants.values()], file.manifest) for file in cases]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
