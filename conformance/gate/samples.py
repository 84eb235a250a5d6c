"""The accounts in a run folder, by dialect and case. A case that ran several times has several."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.account import ADMISSION, END, Account, account
from conformance.judge.results import INVARIANT_PREFIX, Result, Trial
from conformance.judge.timeline import FILE_NAME, OBJECTS_NAME, Entry, read_timeline

Key = tuple[str, str]  # a dialect, and a case with its parameter values
_ONLY_DESCRIBES = ("title", "level", "basis", "reproduces", "dialects", "needs")


@dataclass
class Sampled:
    digest: str  # of what the case does; accounts of different cases cannot be compared
    accounts: list[Account] = field(default_factory=list)


Samples = dict[Key, Sampled]


def key_of(case: str, dialect: str, variant: str) -> Key:
    return dialect, f"{case} [{variant}]" if variant else case


def case_of(key: Key) -> str:
    return key[1].partition(" [")[0]


def trials_of(results: Iterable[Result]) -> list[tuple[Key, Trial]]:
    return [
        (key_of(result.case, result.dialect, trial.variant), trial)
        for result in results
        for trial in (*result.trials, *result.rechecks)
        if trial.evidence and trial.verdict != "unsupported" and not result.case.startswith(INVARIANT_PREFIX)
    ]


def judged(trials: Iterable[tuple[Key, Trial]]) -> list[tuple[Key, Trial]]:
    """Nothing is learnt from an error."""
    return [(key, trial) for key, trial in trials if trial.verdict != "error"]


def is_whole(folder: Path, trials: Iterable[tuple[Key, Trial]]) -> bool:
    """Was it run with --account?"""
    return any((folder / str(trial.evidence) / OBJECTS_NAME).is_file() for _, trial in trials)


def add_samples(samples: Samples, folder: Path, trials: Iterable[tuple[Key, Trial]], whole: bool = True) -> Samples:
    """Unless `whole`, from the timelines alone."""
    for key, trial in trials:
        evidence = folder / str(trial.evidence)
        if not (evidence / FILE_NAME).is_file() or (whole and not (evidence / OBJECTS_NAME).is_file()):
            continue
        timeline = read_timeline(evidence / FILE_NAME)
        if trial.slowed != 1 or any(each["type"] == "gap" for each in timeline):  # a slowed job has other timers
            continue
        try:
            found = account(timeline, _read_objects(evidence / OBJECTS_NAME) if whole else None)
            digest = _digest(timeline[0]["plan"])
        except (LookupError, TypeError, ValueError, AttributeError, OSError) as error:
            raise InputError(f"{evidence}: damaged evidence ({error!r})") from error
        if trial.verdict == "fail":
            found.sections.pop(END, None)  # it stopped half way, amid a bug that often is a race
        if trial.verdict == "error" and not _is_an_unmet_given(trial, timeline):
            found.sections.pop(END, None)  # where it stopped may be the harness's doing
            found.sections.pop(ADMISSION)
        if samples.setdefault(key, Sampled(digest)).digest != digest:
            raise InputError(f"{key[1]} is not the same case in all of these runs; name runs of one catalogue")
        samples[key].accounts.append(found)
    return samples


def _is_an_unmet_given(trial: Trial, timeline: list[Entry]) -> bool:
    is_given = any(each.kind == "given" and each.status == "error" for each in trial.steps)
    return is_given and not any(each["type"] == "abort" for each in timeline)


def _read_objects(path: Path) -> list[Entry]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _digest(plan: Entry) -> str:
    case = {key: value for key, value in plan["case"].items() if key not in _ONLY_DESCRIBES}
    inputs = [case, plan.get("manifest") or [], plan.get("template") or []]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:8]
