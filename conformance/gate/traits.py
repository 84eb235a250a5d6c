"""What a trial had and did, for finding what failures have in common."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from conformance.judge.results import Trial
from conformance.judge.timeline import FILE_NAME
from conformance.spec.actions import actions

_THE_WORKLOADS = ("command", "args", "env")
_CHOICE = re.compile(r"[A-Z][A-Za-z]{1,40}")
_POD_CHANGE = re.compile(rb'[^{]*\{[^{]*"object": ?\{"apiVersion": ?"v1", ?"kind": ?"Pod"')


class Trait(NamedTuple):
    words: str
    """A clause, with literal text between backticks."""
    is_wrong: bool = False
    """It should never happen, so two failures that share it need no more to be grouped."""


def traits_of(trial: Trial, root: Path | None) -> frozenset[Trait]:
    done = [step.text for step in trial.steps if step.kind == "action" and step.status != "skipped"]
    found = {Trait(f"the case does this: {text}") for text in done}
    if trial.verdict == "fail" and done and any(each.status == "failed" and each.window for each in trial.steps):
        found.add(Trait(f"after “{done[-1]}”, the first to go wrong is “{trial.step}”", is_wrong=True))
    if root and trial.evidence:
        # A damaged or missing timeline costs only its own clues.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            path = root / trial.evidence / FILE_NAME
            found |= _recorded(path, path.stat().st_mtime_ns)
    return frozenset(found)


@lru_cache(maxsize=4096)
def _recorded(timeline: Path, _written: int) -> frozenset[Trait]:
    with timeline.open("rb") as file:
        entries = (json.loads(line) for line in file if not _POD_CHANGE.match(line))
        plan = next(entries)["plan"]
        verbs = {key for step in plan["case"]["steps"] for key in step}
        found = {f"the case has a step of the sort `{verb}`" for verb in verbs & {*actions()}}
        specs = []
        for entry in entries:
            if entry["type"] == "submitted":
                specs += [each.get("spec") for each in entry["manifests"]]
            elif entry["type"] == "object" and entry["object"]["kind"] == plan["dialect"]["kind"]:
                specs += [spec] if [spec := entry["object"].get("spec")] != specs[-1:] else []
                conditions = (entry["object"].get("status") or {}).get("conditions") or []
                found |= {f"the job becomes `{each['type']}`" for each in conditions if each.get("status") == "True"}
            elif entry["type"] == "events":
                warnings = (each["reason"] for each in entry["items"] if each.get("type") == "Warning")
                found |= {f"there is a Warning event `{reason}`" for reason in warnings}
    return frozenset(map(Trait, found | {f"the job has `{setting}`" for setting in _settings(specs)}))


def _settings(value: Any) -> Iterator[str]:
    """Name each field by its last key alone, as the path to it differs between roles and APIs."""
    if isinstance(value, list):
        for item in value:
            yield from _settings(item)
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, bool):
            yield f"{key}: {json.dumps(inner)}"
        elif isinstance(inner, str) and _CHOICE.fullmatch(inner):
            yield f"{key}: {inner}"
        elif key not in _THE_WORKLOADS:
            yield key
            yield from _settings(inner)
