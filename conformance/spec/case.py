"""A case file: its model, and loading it with its parameters and manifest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from conformance.spec.actions import STOPPING
from conformance.spec.conditions import Condition
from conformance.spec.conditions.claim import Reads
from conformance.spec.dialect import Topic
from conformance.spec.job import MAIN, MAX_PODS, MAX_REPLICAS, USUAL_SIZE, Job, JobChanges
from conformance.spec.manifest import read_manifest
from conformance.spec.model import Document, Json, Location, Model, as_list, read_document, suggestion, validate
from conformance.spec.paths import placeholders, substitute
from conformance.spec.steps import Step

MAX_STEPS = 200
MAX_VARIANTS = 50
MAX_NODES = 16
NO_EXPECTATION = "the case has no expectation; add an eventually, never or always step"

Mistake = tuple[Location, str]
Timer = Literal["ttlSecondsAfterFinished", "tolerationSeconds"]


def _link(text: str) -> str:
    if not re.match(r"https?://\S+$", text):
        raise ValueError(f"'{text}' is not a link; write the whole address, from https://")
    return text


Link = Annotated[str, AfterValidator(_link)]
Names = Annotated[list[str], BeforeValidator(as_list, list[str] | str)]


class Nodes(Model):
    """Nodes of the trial's own. Each pod of a role that the case describes takes one slot on them."""

    count: int = Field(1, ge=1, le=MAX_NODES)
    slots: int = Field(1, ge=1, le=MAX_REPLICAS)
    """On each node."""
    racks: int | None = Field(None, ge=1, le=MAX_NODES)
    """The nodes are dealt in turn to this many values of the label `training-conformance/rack`."""


class Outcome(Model):
    when: Condition | None = None
    """What holds at the moment of the verdict."""
    say: str
    """What happened, as a sentence with no full stop. What was seen of the job and its pods is added."""
    decided_by: Topic | None = None
    """Which of the dialect's `decides` names the fields behind it."""
    pod_fields: list[str] = []
    """Fields of a pod's spec that are behind it, on any API."""


class AsWritten(Model):
    passes: Annotated[list[Outcome], Field(min_length=1)]
    """The first that holds is told, if the case passes."""
    fails: Annotated[list[Outcome], Field(min_length=1)]
    """The first that holds is told, if one of its expectations fails."""
    waits_out: dict[Timer, PositiveInt] = {}
    """The longest that these may be in the file. With a longer one the case is not checked."""
    print: str = ""
    """A line for the log of each role that a step names."""


class Case(Model):
    format: Literal[1] = 1
    title: str
    """The behaviour, in one sentence."""
    level: Literal["core", "extended", "advisory"]
    basis: str
    """A link to the API text or upstream decision that promises this."""
    reproduces: Annotated[list[Link], BeforeValidator(as_list, list[str] | str)] = []
    dialects: Names = []
    """Run on these dialects only."""
    needs: Names = []
    """Features that do not follow from what the case uses."""
    with_: Names = Field([], alias="with")
    """The neighbours that it needs, such as `kueue`, or `gang` for any gang scheduler."""
    nodes: Nodes | None = None
    """If left out, a case that acts on nodes gets one for each pod, and a spare."""
    parameters: list[Json] = Field([], max_length=MAX_VARIANTS)
    """The case runs once for each entry, with its values in place of `${name}`."""
    job: Job | None = None
    exact_job: bool = False
    """The case holds only for a job with just these roles, in this order, so `--template` leaves it out."""
    manifest: str | None = None
    """A job file of your own, relative to the case, in place of `job`."""
    as_written: AsWritten | None = None
    """In place of `job`: the file given with `--template`, with its own policies; and how to tell what became of it."""
    workload: Literal["scripted", "own", "torch", "mpi", "training"] | None = None
    """What the main containers run; `training` is whichever of `torch` and `mpi` the API runs.

    A manifest's run their `own` program, unless a step steers them. All others are `scripted` by default.
    """
    instead: str = ""
    """For a case about a trap: what to set, as it follows "instead," in the message of a failure."""
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)

    @model_validator(mode="after")
    def _one_job(self) -> Self:
        if sum(each is not None for each in (self.job, self.manifest, self.as_written)) != 1:
            raise ValueError("a case needs exactly one of 'job' and 'manifest', or else 'asWritten'")
        if self.workload == "own" and not self.manifest:
            raise ValueError("'workload: own' goes with 'manifest' only")
        claims = (each.training or each.held_at for _, each in self.conditions())
        if not self.trains and (any(claims) or any(step.effects.trains for step in self.steps)):
            raise ValueError("'heldAt', 'training' and 'rank' are about real training; add workload: training")
        if self.trains and any(step.effects.steers and not step.effects.container for step in self.steps):
            raise ValueError("only the scripted workload can be told to exit or fill its disk; use the step 'rank'")
        if self.workload == "own" and self.steers:
            raise ValueError("only the scripted workload can be told to exit or fill its disk; remove 'workload: own'")
        return self

    @property
    def steers(self) -> bool:
        return any(step.effects.steers for step in self.steps)

    @property
    def trains(self) -> bool:
        return self.workload in ("torch", "mpi", "training")

    @property
    def scripted(self) -> bool:
        """Does the harness put its own workload in the pods? The training program then takes the script's place."""
        return self.manifest is None or self.workload not in (None, "own") or self.steers

    def conditions(self) -> Iterator[tuple[str, Condition]]:
        for step in self.steps:
            if step.condition:
                yield from step.condition.walk()

    def reads(self) -> list[Reads]:
        return [each.reads for _, each in self.conditions()]

    def pods(self) -> Iterator[tuple[str, str]]:
        """Yields every name for pods that a step uses, with the job that it speaks of."""
        return ((job, pods) for step in self.steps for job, pods in mentions(step) if pods)

    def named_roles(self) -> set[str]:
        return {pods.split("-")[0] for _, pods in self.pods()}

    def jobs(self) -> dict[str, Job | None]:
        """Returns every job by its name in the case; None stands for the manifest, or the template as written."""
        submits = (each for step in self.steps if (each := step.effects).submits)
        return {MAIN: self.job} | {each.job or MAIN: each.new_job or self.job for each in submits}

    def copies(self) -> dict[str, int]:
        """Returns how many there are of each job whose name stands for several."""
        return {each.job or MAIN: each.copies for step in self.steps if (each := step.effects).copies}

    def changes(self) -> list[JobChanges]:
        return [each for step in self.steps if (each := step.effects.sets)]

    def job_descriptions(self) -> list[Job | JobChanges]:
        """Returns each job that the case describes, and each change that it makes to one."""
        return [*filter(None, self.jobs().values()), *self.changes()]

    def submits(self, alias: str) -> bool:
        return any(step.effects.submits and step.effects.job == alias for step in self.steps)


@dataclass(frozen=True)
class CaseFile:
    id: str
    document: Document
    variants: dict[str, Case]  # by parameter values, such as `code=137`; one variant named "" without parameters
    manifest: list[Json]

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def case(self) -> Case:
        return next(iter(self.variants.values()))


def load_case(path: Path, case_id: str) -> CaseFile:
    return parse_case(read_document(path), case_id)


def parse_case(document: Document, case_id: str) -> CaseFile:
    variants = {}
    for values in _parameter_rows(document):
        case = parse_variant(document, substitute(document.data, values) if values else document.data)
        if not any(step.is_expectation for step in case.steps):
            raise document.error(("steps",), NO_EXPECTATION)
        actions = [step.effects.operator for step in case.steps if step.effects.operator]
        if actions and actions[-1] in STOPPING:
            raise document.error(("steps", len(case.steps) - 1), "the operator is left stopped; add operator: start")
        variants[", ".join(f"{name}={value}" for name, value in values.items())] = case
    if len({(each.title, each.level, each.manifest) for each in variants.values()}) > 1:
        raise document.error(("parameters",), "title, level and manifest cannot depend on a parameter")
    manifest = []
    if case.manifest:
        if not (path := document.path.parent / case.manifest).is_file():
            raise document.error(("manifest",), f"no file {path}; the path is relative to the case")
        manifest = read_manifest(path)
    return CaseFile(case_id, document, variants, manifest)


def resized(file: CaseFile, size: int) -> CaseFile:
    """Scales the whole numbers in each set of parameters that has `pods` or `jobs`."""

    def scaled(value: object) -> object:
        return max(1, round(value * size / USUAL_SIZE)) if type(value) is int else value

    rows = [
        {name: scaled(value) for name, value in row.items()} if row.keys() & {"pods", "jobs"} else row
        for row in file.case.parameters
    ]
    if rows == file.case.parameters:
        return file
    return parse_case(replace(file.document, data=file.document.data | {"parameters": rows}), file.id)


def parse_variant(document: Document, data: object) -> Case:
    """Checks only what holds of a case to which more steps may be added."""
    case = validate(Case, document, data)
    for mistake in _misplaced_steps(case):
        raise document.error(*mistake)
    return case


def _parameter_rows(document: Document) -> list[Json]:
    rows: Any = document.data.get("parameters") if isinstance(document.data, dict) else None
    if not rows:
        return [{}]
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise document.error(("parameters",), "parameters is a list of mappings, like [{code: 1}, {code: 137}]")
    used = dict(placeholders(document.data))
    for position, row in enumerate(rows):
        for name in used.keys() - row.keys():
            message = f"entry {position + 1} of parameters has no '{name}'; {suggestion(name, map(str, row))}"
            raise document.error(used[name], message)
        for name in row.keys() - used.keys():
            raise document.error(("parameters", position), f"'{name}' is never used; write ${{{name}}} or remove it")
    return rows


def _misplaced_steps(case: Case) -> Iterator[Mistake]:
    jobs, copies = case.jobs(), case.copies()
    roles = ((alias, role) for alias, job in jobs.items() if job for role in job.roles.values())
    if (pods := sum((role.replicas or 1) * copies.get(alias, 1) for alias, role in roles)) > MAX_PODS:
        yield ("steps",), f"the case's jobs have {pods:,} pods, and the limit is {MAX_PODS:,}"
    submitted = set() if case.submits(MAIN) else {MAIN}
    down = upgraded = False
    measures = [step.measure for step in case.steps]
    for position, step in enumerate(case.steps):
        where, effects = ("steps", position), step.effects
        if step.measure and step.measure in measures[:position]:
            yield (*where, "measure"), f"an earlier step measures '{step.measure}'; choose another name"
        if effects.submits:
            if effects.job in submitted:
                yield where, f"'{effects.job}' is already submitted; name this one with 'as'"
            submitted.add(effects.job or MAIN)
        if effects.job in copies and not effects.only_waits:
            if not effects.submits:
                yield where, f"'{effects.job}' has several copies, and an action is for one job"
            elif (copied := jobs[effects.job]) is None or "name" in copied.model_fields_set:
                yield where, "each copy gets a name of its own, so 'copies' needs a 'job' with no 'name'"
        for job, _ in mentions(step):
            if job not in jobs:
                yield where, f"unknown job '{job}'; {suggestion(job, jobs)}"
            elif effects.before_submit:
                if job in submitted:
                    yield where, f"this step shapes the pods of '{job}', so it goes before a step 'submit: {job}'"
            elif job not in submitted and not effects.only_waits:
                yield where, f"job '{job}' is not submitted yet; move its submit step up"
        if effects.operator:
            if effects.operator == "rollback" and not upgraded:
                yield where, "there is no upgrade to roll back; add operator: upgrade before it"
            upgraded = effects.operator == "upgrade" or (upgraded and effects.operator != "rollback")
            if effects.operator not in ("upgrade", "rollback") and down != (effects.operator == "start"):
                yield where, f"the operator is already {'stopped' if down else 'running'} here"
            down = effects.operator in STOPPING


def mentions(step: Step) -> Iterator[tuple[str, str | None]]:
    """Yields the jobs that a step names, each with the pods that it names."""
    if step.condition:
        for job, condition in step.condition.walk():
            yield from ((job, pods) for pods in (None, *condition.reads.pods))
    elif (about := step.effects.job) is not None:
        yield from ((about, pods) for pods in (None, *step.effects.pods))
