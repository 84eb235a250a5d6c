"""A run folder's timelines, logs and manifests, as reports need them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from conformance import ownfiles
from conformance.errors import InputError
from conformance.gate.standing import Gate
from conformance.judge.history import History, history
from conformance.judge.results import INVARIANT_PREFIX, Result, Run, Trial
from conformance.judge.timeline import ATTEMPT, OBJECTS_NAME, read_timeline

TIMELINE = "timeline.jsonl"


@dataclass(frozen=True)
class Evidence:
    history: History | None = None
    manifest: str = ""
    operator_log: str = ""
    """The operator's lines about this trial; looked up only when the trial did not pass."""
    no_operator_log: str = ""
    """Why that is empty."""
    trouble: str = ""
    """Why there is no history."""


class Sheet:
    """One run in a report, with its evidence read once for all renderings."""

    def __init__(self, name: str, folder: Path, gate: Gate) -> None:
        self.name, self.folder, self.gate = name, folder, gate
        self._evidence: dict[tuple[str | None, bool], Evidence] = {}

    def evidence(self, result: Result, trial: Trial) -> Evidence:
        key = (trial.evidence, result.verdict != "pass")
        if key not in self._evidence:
            self._evidence[key] = self._read(*key)
        return self._evidence[key]

    def _read(self, relative: str | None, with_operator_log: bool) -> Evidence:
        if not relative or (timeline := self.folder / relative / TIMELINE) not in self._files:
            return Evidence(trouble="No timeline was saved.")
        job = timeline.with_name("job.yaml")
        manifest = read_text(job) if job in self._files else ""
        try:
            past = history(read_timeline(timeline))
        except (InputError, LookupError, TypeError, ValueError) as error:
            # The verdicts are already in; one damaged file must not cost the whole report.
            return Evidence(manifest=manifest, trouble=f"The timeline cannot be read: {error}")
        about = re.compile(rf"{re.escape(past.namespace)}(?![a-z0-9])")
        lines = self._operator_lines if with_operator_log and past.namespace else []
        log = "\n".join(line for line in lines if past.namespace in line and about.search(line))
        if not with_operator_log:
            why = "For a case that passed, the operator's log is only in the run folder."
        elif lines:
            why = "The operator logged no line that names this job's namespace."
        else:
            why = (
                "The run has no log of the operator: it is built into the control plane, or its log could not be read."
            )
        return Evidence(past, manifest, log, no_operator_log=why)

    @cached_property
    def _files(self) -> set[Path]:
        return set(evidence_files(self.gate.run, self.folder))

    @cached_property
    def _operator_lines(self) -> list[str]:
        evidence = {self.folder / trial.evidence for trial in _trials(self.gate.run) if trial.evidence}
        logs = [path for path in self._files if path.match("operator*.log") and path.parent.parent not in evidence]
        return [line for path in sorted(logs) for line in read_text(path).split("\n")]


def telling_trials(result: Result) -> list[Trial]:
    """The deciding trial, and for a flaky result one that went the other way."""
    if result.verdict == "pass" and result.case.startswith(INVARIANT_PREFIX):
        return []
    first = result.trials[:1]
    others = [trial for trial in result.trials if result.verdict == "flaky" and trial.verdict != first[0].verdict]
    return first + sorted(others, key=lambda trial: (trial.variant != first[0].variant, trial.verdict == "error"))[:1]


def evidence_folders(run: Run, folder: Path) -> set[Path]:
    named = {Path(trial.evidence) for trial in _trials(run) if trial.evidence}
    folders = {folder / path for path in named if not path.is_absolute() and ".." not in path.parts}
    return folders | {attempt for each in folders for attempt in each.glob(f"{ATTEMPT}*")}


def evidence_files(run: Run, folder: Path) -> list[Path]:
    """The files that belong to a run. A results file or a link cannot point them outside its folder."""
    evidence = {path.relative_to(folder) for path in evidence_folders(run, folder)}
    found = [folder / path / name for path in evidence for name in (TIMELINE, OBJECTS_NAME, "job.yaml")]
    # A merged run keeps each shard's logs beside that shard's evidence.
    for parent in evidence | {parent for path in evidence for parent in path.parents} | {Path()}:
        found += (folder / parent / "logs").glob("*.log")
    root = folder.resolve()
    found = ownfiles.listed(folder, found)
    return sorted(path for path in found if path.is_file() and path.resolve().is_relative_to(root))


def _trials(run: Run) -> Iterator[Trial]:
    return (trial for result in run.results for trial in (*result.trials, *result.rechecks))


def read_text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")
