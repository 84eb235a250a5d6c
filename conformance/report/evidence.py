"""A run's timelines, logs and manifests as reports show them, and the log line that says what went wrong."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.standing import Gate
from conformance.judge.history import History, history
from conformance.judge.results import Result, Trial
from conformance.judge.timeline import FILE_NAME, stream_timeline
from conformance.operator.panics import panic_text
from conformance.report.text import one_line, printable
from conformance.report.timers import Timer, Timers
from conformance.store.archive import unpacked
from conformance.store.files import MANIFEST, evidence_files, read_text

# klog, zap's console and JSON forms, logrus, and Python's logging.
_ERROR = re.compile(r"""^[EF]\d{4} |\b(ERROR|PANIC|FATAL)\b|level"?[=:] ?"?(error|fatal)|\bpanic: """)
_WARNING = re.compile(r"""^W\d{4} |\bWARN(ING)?\b|level"?[=:] ?"?warn""")
# What every controller logs in the course of its races, and when a trial's job is removed.
_ROUTINE = re.compile(
    r"has been modified|already exists|not found|being terminated|StorageError|is not ready|failed to find job"
)
_OWN_WORDS = re.compile(r"""\b(?:error|err|msg)"?[=:] ?"((?:[^"\\]|\\.)+)\"""")


@dataclass(frozen=True)
class Evidence:
    history: History | None = None
    manifest: str = ""
    operator_log: str = ""  # its lines about this trial; looked up only when the trial did not pass
    no_operator_log: str = ""  # why that is empty
    trouble: str = ""  # why there is no history
    timers: Sequence[Timer] = ()


class Sheet:
    """One run in a report, with its evidence read once for all renderings."""

    def __init__(self, gate: Gate, name: str = "") -> None:
        self.gate, self.folder = gate, gate.folder or Path()
        self.name = name or gate.run.environment.operator_name
        self._evidence: dict[tuple[str | None, bool], Evidence] = {}

    @cached_property
    def root(self) -> Path:
        """The folder in which its evidence can be read."""
        return unpacked(self.folder) if self.gate.folder else self.folder

    def evidence(self, result: Result, trial: Trial) -> Evidence:
        key = (trial.evidence, result.verdict != "pass")
        if key not in self._evidence:
            self._evidence[key] = self._read(*key)
        return self._evidence[key]

    def _read(self, relative: str | None, with_operator_log: bool) -> Evidence:
        if not relative or (timeline := self.root / relative / FILE_NAME) not in self._files:
            return Evidence(trouble="No timeline was saved.")
        job = timeline.with_name(MANIFEST)
        manifest, timers = read_text(job) if job in self._files else "", Timers()
        try:
            past = history(timers.following(stream_timeline(timeline)))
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
            why = "The run has no log of the operator: "
            why += "it is built into the control plane, or its log could not be read."
        return Evidence(past, manifest, log, no_operator_log=why, timers=timers.of_the_job)

    @cached_property
    def _files(self) -> set[Path]:
        return set(evidence_files(self.gate.run, self.root))

    @cached_property
    def _operator_lines(self) -> list[str]:
        trials = (trial for result in self.gate.run.results for trial in result.all_trials)
        evidence = {self.root / trial.evidence for trial in trials if trial.evidence}
        logs = [path for path in self._files if path.match("operator*.log") and path.parent.parent not in evidence]
        return [line for path in sorted(logs) for line in read_text(path).split("\n")]


def telling_trials(result: Result) -> list[Trial]:
    """Choose the deciding trial, and for a flaky result one that went the other way."""
    if result.verdict == "pass" and result.is_invariant:
        return []
    first = result.trials[:1]
    others = [trial for trial in result.trials if result.verdict == "flaky" and trial.verdict != first[0].verdict]
    return first + sorted(others, key=lambda trial: (trial.variant != first[0].variant, trial.verdict == "error"))[:1]


def telling_line(log: str) -> str:
    """Pick a panic, whole, or else the error or warning that was logged most often. Empty if there is none."""
    if panic := next(filter(None, (panic_text(line) for line in log.splitlines() if "panic" in line)), None):
        return "panic: " + printable(panic)
    lines = [line for line in log.splitlines() if not _ROUTINE.search(line)]
    for level in (_ERROR, _WARNING):
        if found := Counter(_words(line) for line in lines if level.search(line)):
            [(words, times)] = found.most_common(1)
            return one_line(words, 300) + (f" ({times} times)" if times > 1 else "")
    return ""


def without_repeats(log: str) -> str:
    """Fold the lines that a retrying controller repeats. Each stays where it last stood."""
    latest: dict[str, tuple[str, int]] = {}
    for line in log.splitlines():
        _, times = latest.pop(key := re.sub(r"[0-9a-f-]{36}|\d{3,}|\d+[:.]\d+([:.]\d+)*", "", line), ("", 0))
        latest[key] = line, times + 1
    return "\n".join(line + (f" ({times} times)" if times > 1 else "") for line, times in latest.values())


def _words(line: str) -> str:
    quoted = _OWN_WORDS.findall(line)
    return str(quoted[-1]).replace('\\"', '"') if quoted else re.sub(r"^[A-Z]\d{4} [^\]]*\] |^\S+\t\w+\t", "", line)
