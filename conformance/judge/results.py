"""What a run concluded: the models of `results.json`."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field

Level = Literal["core", "extended", "advisory"]
SuiteName = Literal["lifecycle", "training", "scale"]
Verdict = Literal["pass", "fail", "unsupported", "error", "flaky"]
Cell = tuple[str, str]  # a case and a dialect

LEVELS: tuple[Level, ...] = ("core", "extended", "advisory")
SUITES: tuple[SuiteName, ...] = ("lifecycle", "training", "scale")
WORST_FIRST: tuple[Verdict, ...] = ("fail", "flaky", "error", "pass", "unsupported")
FAILING = ("fail", "flaky")
INVARIANT_PREFIX = "invariant/"


class Reason(StrEnum):
    """Why a trial did not pass, where code has to know. The message is only for people."""

    OTHER_API = "other-api"  # unsupported: the case is written for other APIs, and this one may have the behaviour
    NOT_IN_API = "not-in-api"  # unsupported: the API lacks something that the case needs
    SET_UP = "set-up"  # unsupported: this set-up cannot test it
    CRASH = "crash"  # fail: the operator died
    DID_NOT_START = "did-not-start"  # fail: the version to which the operator was upgraded or rolled back died
    TOO_SLOW = "too-slow"  # error: with longer times the case could be judged
    INTERRUPTED = "interrupted"  # error: a crash of the operator, perhaps over another job, cut it short


def is_about_your_job(case: str) -> bool:
    """Whether the case runs the user's job file as it is written, with its own policies."""
    return case.startswith("your-job/")


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Judged(_Record):
    verdict: Verdict
    message: str
    reason: Reason | None = None
    untestable: bool = False
    """For `unsupported`: the API may well have the behaviour, but this set-up cannot test it."""


class FailingStep(_Record):
    """The step at which a case fails, or cannot be judged, with one set of parameter values."""

    variant: str = ""
    id: str = ""
    """The step as the case language has it, without its times. Files from earlier releases have none."""
    words: str = ""

    @property
    def label(self) -> str:
        return f"[{self.variant}] {self.words}" if self.variant else self.words


def in_words(steps: Iterable[FailingStep]) -> str:
    return " | ".join(step.label for step in steps)


class StepResult(_Record):
    text: str
    """The step in words, such as `the job is deleted within 10s`."""
    kind: Literal["given", "eventually", "never", "always", "action"]
    line: int
    status: Literal["passed", "failed", "error", "skipped"]
    start: float | None = None
    end: float | None = None
    """On the timeline's clock, as `start` is; both are None for a step that was not reached."""
    window: float | None = None
    """The seconds that an expectation was allowed."""
    node_seconds: float = 0
    """For how long its clock stood still while the node was being waited for."""


class FileField(_Record):
    """A field of the user's job file."""

    path: str
    value: Any = None
    """None if the file does not set it."""


class Outcome(_Record):
    """What became of the user's job as written."""

    text: str
    role: str = ""
    """The role that the case acted on, if the job has several."""
    decided_by: list[FileField] = []


class Override(_Record):
    """A policy of the user's job file that was not as written. None stands for not set."""

    path: str
    written: Any = None
    ran: Any = None


class Shrunk(_Record):
    """A role of a job as written that ran with fewer pods."""

    role: str
    written: int
    ran: int


class Trial(_Judged):
    """One execution of a case: one set of parameter values, one repeat."""

    variant: str = ""
    """Parameter values, such as `code=137`."""
    repeat: int = 1
    expected: str = ""
    seen: str = ""
    step: str = ""
    """The step that decided a `fail` or an `error`, in words that survive an edit elsewhere in the case."""
    step_id: str = ""
    """That step as the case language has it, without its times. No rewording of a message changes this."""
    line: int | None = None
    seconds: float = 0
    steps: list[StepResult] = []
    lag: float = 0
    """The most seconds that the operator took to answer a sentinel job while this trial ran."""
    slowed: float = 1
    """By how much the case's times were multiplied, after an attempt for which the operator was too slow."""
    evidence: str | None = None
    """A folder relative to the run, with `timeline.jsonl`, `job.yaml` and `logs/`."""
    api_calls: dict[str, int] = {}
    measurements: dict[str, float] = {}
    """By name. A step with `measure` gives the seconds from the start of the last action until it was met."""
    bottlenecks: dict[str, str] = {}
    """In the scale suite, what held back each step with `measure`. Only `rate limit` and `operator` are its doing."""
    series: dict[str, list[tuple[float, float]]] = {}
    """The lines of its chart, by name: pairs of a time on the timeline's clock and the value from then on."""
    broken: dict[str, str] = {}
    """The invariants that this timeline broke, with what was seen."""
    signatures: dict[str, list[str]] = {}
    """For each of those, every sort of breach, in words that are the same in any case."""
    exercised: list[str] = []
    """The invariants that this timeline could have broken."""
    changes: list[str] = []
    """Every change that the harness made to the user's own job file."""
    overrides: list[Override] = []
    shrunk: list[Shrunk] = []
    outcome: Outcome | None = None


class _Subject(_Record):
    case: str
    dialect: str
    level: Level


class Result(_Judged, _Subject):  # in this order, a result's JSON starts with its case
    seconds: float = 0
    title: str = ""
    basis: str = ""
    reproduces: list[str] = []
    file: str = ""
    line: int | None = None
    failing_steps: list[FailingStep] = []
    """A baseline pins these."""
    expected: str = ""
    seen: str = ""
    rerun: str = ""
    overrides: list[Override] = []
    """The overrides of all its trials. A catalogue result that has any says nothing of the job file as written."""
    trials: list[Trial] = []
    """The deciding trial comes first. An invariant lists the trials that broke it."""
    exposed_by: list[str] = []
    """For an invariant, the cases that broke it."""
    rechecks: list[Trial] = []
    """Trials that only confirm a difference from the snapshot. They change no verdict."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def step(self) -> str:
        """The failing steps as one text, for people."""
        return in_words(self.failing_steps)

    @property
    def cell(self) -> Cell:
        return self.case, self.dialect

    @property
    def is_invariant(self) -> bool:
        return self.case.startswith(INVARIANT_PREFIX)

    @property
    def all_trials(self) -> list[Trial]:
        return [*self.trials, *self.rechecks]


def label(result: Result) -> str:
    return f"{result.case} [{result.dialect}]"


class Difference(_Record):
    """One thing that the operator does otherwise than it did."""

    dialect: str
    subjects: list[str]
    """Objects of one kind, such as `Pod <job>-worker-0`; or `admission`, or `signal`."""
    moment: str
    """In the first of the cases: `at the end`, `after step 2`, or empty for an object as it was first made."""
    field: str
    was: list[str | None]
    now: str | None
    cases: list[str]
    confirmed: bool
    """It came again each time that one of the cases ran again."""


class SnapshotCheck(_Record):
    path: str
    compared: int
    """How many cases were compared, counting each dialect and set of parameter values."""
    unknown: list[str] = []
    """The cases that are newer than the snapshot, or have changed since."""
    differences: list[Difference] = []


class Environment(_Record):
    operator: str
    suite: SuiteName = "lifecycle"
    operator_version: str = "unknown"
    kubernetes_version: str = "unknown"
    cluster: Literal["local", "kind", "existing"] = "local"
    node: Literal["real", "scripted", "fake"] = "scripted"
    catalogue_version: str = ""
    """A digest of all the cases that the run chose from."""
    harness_version: str = ""
    defects: list[str] = []
    time_scale: float = 1
    template: str = ""
    """The user's job file that every case started from."""
    upgrade_version: str = ""
    """The version to which the upgrade cases moved."""
    operator_image: str = ""
    operator_digest: str = ""
    """The digest of that image, as the node that ran it reported."""
    operator_rights: str = ""
    """Whose rights an operator had that ran as a binary."""
    changed_settings: list[str] = []
    """The flags and variables that the run gave the operator."""
    tuning: list[str] = []
    """Those of them that make it quicker than it is shipped."""
    neighbours: dict[str, str] = {}
    """What ran beside the operator, with its version."""
    warnings: list[str] = []
    """What a reader should know of the set-up, such as an image that is not the version asked for."""

    @property
    def operator_name(self) -> str:
        """The operator with its version, and with the defects that were switched on in it."""
        name = self.operator if self.operator_version in ("", "unknown") else f"{self.operator} {self.operator_version}"
        return f"{name} with {', '.join(self.defects)}" if self.defects else name


class Selection(_Record):
    catalogue: list[str] = []
    """Every case and invariant id that the run chose from."""
    cases: list[str] = []
    """The `--case` patterns or pytest filters; empty when nothing was left out."""
    dialects: list[str] = []
    shard: tuple[int, int] | None = None


class Run(_Record):
    format: Literal[1] = 1
    environment: Environment
    results: list[Result]
    selection: Selection = Selection()
    started: str = ""
    seconds: float = 0
    complete: bool = True
    """False when the run was interrupted; such a run passes no gate."""
    problems: list[str] = []
    """Trouble that belongs to no one case, such as a crash that no case repeated. It passes no gate either."""
    sources: dict[str, str] = {}
    """The text of each case, by id."""
    command: str = ""
    """The command that runs the whole suite on the same set-up."""
    locked: dict[str, dict[str, list[str]]] = {}
    """For each of the user's dialects: the cases that it could run with more keys, each with those keys."""
    snapshot: SnapshotCheck | None = None
    survey: list[Result] = []
    """The generated submissions. Only a snapshot judges them, so `pass` says no more than that one has an account."""

    @property
    def all_results(self) -> list[Result]:
        return [*self.results, *self.survey]
