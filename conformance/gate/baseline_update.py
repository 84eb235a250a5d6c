"""Bringing a baseline file up to date with a run, and keeping what its owner wrote."""

import difflib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from conformance.errors import InputError
from conformance.gate.standing import FAILING, Gate, Standing, gate, label
from conformance.judge.results import INVARIANT_PREFIX, Result, Run
from conformance.spec.yamlfile import read_text
from conformance.store.baseline import load_baseline
from conformance.store.runs import write_file

_NEW_FILE = """\
# Known failures. They still run, and each has room for your reason and a link.
# `conformance baseline` updates this file and keeps what you write in it.
format: 1
"""


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Results that say nothing, so whatever the file had for them stays."""


def update_baseline(run: Run, path: Path) -> Changes:
    exists = path.is_dir() or (path.exists() and bool(read_text(path).strip()))
    judged = gate(run, load_baseline(str(path.absolute())) if exists else None, "advisory")
    if judged.obstacles:
        raise InputError(f"cannot make a baseline from this run; run it again. {' '.join(judged.obstacles)}")
    before = read_text(path).replace("\r\n", "\n") if exists else _NEW_FILE
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = next(filter(None, yaml.load_all(before)))  # a stray `---` makes a further, empty one
    changes = _update_known(judged, _section(document, "known", CommentedSeq()))
    _update_passing(judged, _section(document, "passing", CommentedMap()))
    for key in ("known", "passing"):
        if not document[key]:
            document[key] = None  # an empty `[]` cannot follow a comment
    after = io.StringIO()
    yaml.dump(document, after)
    write_file(path, _restore_comments(before, after.getvalue()))
    return changes


def _section(document: CommentedMap, key: str, empty: Any) -> Any:
    if not document.get(key):
        document[key] = empty
    return document[key]


def _update_known(judged: Gate, known: CommentedSeq) -> Changes:
    changes = Changes(errors=[label(result) for result in judged.having(Standing.ERROR)])
    results = {(result.case, result.dialect): result for result in judged.run.results}
    for index, entry in reversed(list(enumerate(known))):
        case, dialect = str(entry["case"]), str(entry["dialect"])
        result = results.get((case, dialect))
        gone = result and judged.standing(result) in (Standing.FIXED, Standing.LOST_SUPPORT)
        if gone or not judged.in_catalogue(case):
            changes.removed.insert(0, f"{case} [{dialect}]" + (f": {entry['reason']}" if entry.get("reason") else ""))
            del known[index]
        elif result and _amend(judged, entry, result):
            changes.updated.insert(0, label(result))
    for result in judged.having(Standing.NEW_FAILURE, Standing.UNSEEN, Standing.UNGATED):
        if result.verdict in FAILING and not judged.entry(result):
            known.append(_entry(judged, result))
            changes.added.append(label(result))
    return changes


def _amend(judged: Gate, entry: CommentedMap, result: Result) -> bool:
    moved = judged.standing(result) is Standing.CHANGED_STEP
    turned_flaky = _is_racy(judged, result) and not entry.get("flaky")
    if moved:
        entry["step"] = result.step
    if turned_flaky:
        entry.insert(2, "flaky", True)
    return _pin(judged, entry, result) | _add_signatures(entry, result) or moved or turned_flaky


def _add_signatures(entry: CommentedMap, result: Result) -> bool:
    found = {each for trial in result.trials for each in trial.signatures.get(result.case, ())}
    if entry.get("signatures") is None or found <= set(entry["signatures"]):
        return False
    entry["signatures"] = sorted({*found, *entry["signatures"]})
    return True


def _pin(judged: Gate, entry: CommentedMap, result: Result) -> bool:
    """A case that did not break the invariant may have been lucky, so it stays until it leaves the catalogue."""
    pinned = entry.get("exposedBy")
    if not result.exposed_by or (pinned is None and (entry.get("flaky") or not judged.is_conclusive(result))):
        return False
    cases = sorted({*result.exposed_by, *filter(judged.in_catalogue, pinned or [])})
    if pinned is not None and set(cases) == set(pinned):
        return False
    entry.insert(min(3, len(entry)), "exposedBy", cases)
    return True


def _is_racy(judged: Gate, result: Result) -> bool:
    """An invariant is if every trial that broke it has a repeat that did not, as then a whole run may hold it."""
    if not result.exposed_by:
        return result.verdict == "flaky"
    return all(judged.is_a_race(result, case) for case in result.exposed_by)


def _entry(judged: Gate, result: Result) -> CommentedMap:
    entry = CommentedMap(case=result.case, dialect=result.dialect)
    if _is_racy(judged, result):
        entry["flaky"] = True
    entry["step"] = result.step
    if result.exposed_by:
        entry["exposedBy"] = sorted(result.exposed_by)
    entry["reason"] = ""
    entry["link"] = result.reproduces[0] if len(result.reproduces) == 1 else ""
    return entry


def _update_passing(judged: Gate, passing: CommentedMap) -> None:
    wanted = {case: set(dialects) for case, dialects in passing.items() if judged.in_catalogue(case)}
    for result in judged.run.results:
        if judged.standing(result) in (Standing.UNTESTABLE, Standing.EXCLUDED):
            continue
        # An invariant is never `unsupported`, so a record of its passes would guard nothing.
        if result.verdict == "pass" and not result.case.startswith(INVARIANT_PREFIX):
            wanted.setdefault(result.case, set()).add(result.dialect)
        elif result.verdict in (*FAILING, "unsupported") and not _only_met_a_race(judged, result):
            wanted.get(result.case, set()).discard(result.dialect)
    for case in [case for case in passing if not wanted.get(case)]:
        del passing[case]
    for case, dialects in sorted(wanted.items()):
        if dialects and dialects != set(passing.get(case, ())):
            listed = CommentedSeq(sorted(dialects))
            listed.fa.set_flow_style()
            if case in passing:
                passing[case] = listed
            else:
                passing.insert(sum(other < case for other in passing), case, listed)


def _only_met_a_race(judged: Gate, result: Result) -> bool:
    return judged.standing(result) is Standing.KNOWN and not judged.entry(result)


def _restore_comments(before: str, after: str) -> str:
    """ruamel.yaml ties a comment line to the entry above it, so deleting one entry takes the next one's comment."""
    old, new = before.splitlines(), after.splitlines()
    surviving = {line.strip() for line in new}
    lines = []
    for _, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        lost = [
            line for line in old[old_from:old_to] if line.lstrip().startswith("#") and line.strip() not in surviving
        ]
        # Any deeper, and the comment could become part of a `|` value above it.
        lines += [line if not line.startswith("     ") else "  " + line.strip() for line in lost] + new[new_from:new_to]
    return "\n".join(lines) + "\n"
