"""All that is known of the files that earlier releases wrote."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.entries import LogRead
from conformance.judge.replay import reconcile, replay
from conformance.judge.results import FAILING, FailingStep, Reason, Result, Run, Trial
from conformance.judge.timeline import ATTEMPT, FILE_NAME, read_timeline
from conformance.redaction.redactor import SHARED, Redactor
from conformance.redaction.shapes import credentials_in
from conformance.spec.model import Json
from conformance.spec.model import Json as Entry
from conformance.store import files
from conformance.store.files import ALLURE, CARRIED, GENERATOR, JUNIT, MANIFEST, PAGE, RESULTS, SUMMARY

# The messages by which results without a `reason` tell it.
_SET_UP_LIMITS = (
    "the scripted node cannot run a manifest's own containers",
    "API faults need an operator that is run as a binary",
    "no next version was given with --upgrade-to",
    "this run did not create the cluster, so stopping its operator needs --allow-disruption",
    "it is built into the control plane",
    "its Deployment is unknown: ",
)
_FOR_OTHER_APIS = re.compile(r"the case is about .* only|a patch of the case sets raw fields")
_CRASHED, _DID_NOT_START = "the operator crashed", "did not start"

_MARKS = {PAGE: GENERATOR, JUNIT: '<testsuites name="conformance"', SUMMARY: r"\A## Gate "}
_ALLURE_FILE = re.compile(r"[0-9a-f-]{36}-(result\.json|attachment\.txt)|environment\.properties")
_LOGS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "scripted-node", "kind", "operator")


def complete_results(run: Run, stored: Json) -> None:
    """Fill in the reasons and the failing steps of results that have them only as text."""
    for result, fields in zip(run.results, stored["results"], strict=True):
        if "failing_steps" not in fields:
            result.failing_steps = steps_from_words(str(fields.get("step") or ""))
        judged: list[Result | Trial] = [result, *result.all_trials]
        for each in judged:
            if "reason" not in each.model_fields_set:
                each.reason = _reason(each)
                each.untestable = each.reason is Reason.SET_UP


def _reason(judged: Result | Trial) -> Reason | None:
    if judged.verdict in FAILING and _CRASHED in judged.step:
        return Reason.DID_NOT_START if _DID_NOT_START in (judged.seen or judged.message) else Reason.CRASH
    if judged.verdict != "unsupported":
        return None
    is_recorded = "untestable" in judged.model_fields_set
    if judged.untestable if is_recorded else judged.message.startswith(_SET_UP_LIMITS):
        return Reason.SET_UP
    return Reason.OTHER_API if _FOR_OTHER_APIS.match(judged.message) else Reason.NOT_IN_API


def steps_from_words(text: str) -> list[FailingStep]:
    """Read the `step` of a result or of a baseline's entry, such as `[code=1] words | [code=2] words`."""
    parts = (re.fullmatch(r"(?:\[(.+?)\]\s)?(.+)", part, re.DOTALL) for part in text.split(" | "))
    return [FailingStep(variant=found[1] or "", words=found[2]) for found in parts if found]


def word_pins(steps: Iterable[FailingStep]) -> set[str]:
    """Return the steps as a `step` text knows them: whitespace does not count, and ` | ` divides even their words."""
    return {" ".join(part.split()) for step in steps for part in step.label.split(" | ")}


def recognised_files(out: Path) -> set[Path]:
    """Find the harness's files in a folder with no list: release 0.1.0 kept none, and a CI artifact may lose it."""
    rendered = {out / name for name, mark in _MARKS.items() if re.search(mark, _start(out / name))}
    own = rendered | set(_run_files(out))
    if not own:
        return own
    own.add(out / files.ARCHIVE)
    for folder in filter(Path.is_dir, out.glob(f"{CARRIED}/*")):  # of runs that stand side by side
        own.update(_run_files(folder))
    for home in (out, *out.glob(f"{CARRIED}/[0-9]*"), *out.glob(f"{CARRIED}/[0-9]*/{CARRIED}/[0-9]*")):
        own.update(home / "logs" / f"{name}.log" for name in _LOGS)
        own.update(_unnamed_trials(home / "evidence"))
    own = {path for path in own if path.is_file() and not path.is_symlink()}
    # These names are not fixed. The harness emptied their folders, and wrote them before its last other file.
    doubtful = [*out.glob("logs/operator-*.log"), *out.glob(f"{CARRIED}/**/logs/operator-*.log")]
    last = max((path.stat().st_mtime_ns for path in own), default=0)
    own.update(path for path in doubtful if path.is_file() and path.stat().st_mtime_ns <= last)
    return own.union(path for path in out.glob(f"{ALLURE}/*") if path.is_file() and _ALLURE_FILE.fullmatch(path.name))


def _run_files(folder: Path) -> Iterator[Path]:
    with suppress(OSError, ValueError, RecursionError):
        run = Run.model_validate(json.loads((folder / RESULTS).read_bytes()))
        yield folder / RESULTS
        for path in files.evidence_folders(run, folder):
            yield from _trial_files(path, _entries(path / FILE_NAME))


def _unnamed_trials(evidence: Path) -> Iterator[Path]:
    """Find the trials of a killed run, which no results name. A copy under another name is the user's."""
    for timeline in evidence.glob(f"**/{FILE_NAME}"):
        entries = _entries(timeline)
        with suppress(LookupError, TypeError, OSError):
            empty = not timeline.stat().st_size  # as a kill or a full disk can leave it
            plan = None if empty else entries[0]["plan"]
            named = re.escape(f"{plan['id']}/{plan['dialect']['name']}") if plan else ".*"
            place = rf"({named}(_variant\d+)?(_repeat\d+)?|scenarios/\d+)(/{ATTEMPT}\d+)?"
            if re.fullmatch(place, timeline.parent.relative_to(evidence).as_posix()):
                yield from _trial_files(timeline.parent, entries)


def _trial_files(folder: Path, entries: list[Entry]) -> Iterator[Path]:
    yield from (folder / FILE_NAME, folder / MANIFEST)
    yield from (folder / LogRead.model_validate(each).file_name for each in entries if each["type"] == "log")


def _entries(path: Path) -> list[Entry]:
    with suppress(InputError):
        return read_timeline(path) if path.name == FILE_NAME else []
    return []


def _start(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return file.read(1024).decode(errors="replace")
    return ""


def scrub(run: Run, folder: Path) -> frozenset[str]:
    """Redact a run folder in place, and return the credentials that were found.

    A run writes no credential that it knows of. This is for a folder from an earlier release, and for what an operator
    logged before a trial saw that it was one.
    """
    clean = {each for each in files.evidence_folders(run, folder) if _was_redacted(each / FILE_NAME)}
    clean |= {folder / str(trial.evidence) for each in run.survey for trial in each.all_trials}
    paths = [path for path in files.evidence_files(run, folder) if clean.isdisjoint(path.parents[:2])]
    found = frozenset().union(*map(files.secrets_in_yaml, run.sources.values()), *map(_secrets_of, paths))
    redactor = Redactor(found | SHARED.values)
    for path in paths:
        text, entries = files.read_text(path), _entries(path)
        redacted = _redacted_timeline(entries, redactor) if entries else redactor.text(text)
        if redacted and redacted != text:
            with suppress(InputError):  # one that somebody has changed stays theirs
                ownfiles.claim(path)
            files.write_file(path, redacted)
    return found


def _was_redacted(timeline: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError), timeline.open("rb") as file:
        return bool(json.loads(file.readline()).get("redacted"))
    return False


def _redacted_timeline(entries: list[Entry], redactor: Redactor) -> str | None:
    """Return the text of the timeline, or None if it has nothing to hide."""
    if (redacted := redactor.json(entries)) == entries:
        return None
    with suppress(LookupError, TypeError, ValueError):  # a damaged one has no verdict to keep
        reconcile(replay(entries), redacted[:-1], redacted[-1], redactor)
    return "".join(json.dumps(entry) + "\n" for entry in redacted)


def _secrets_of(path: Path) -> set[str]:
    if path.suffix == ".yaml":
        return files.secrets_in_yaml(files.read_text(path))
    return set(credentials_in(_entries(path)))
