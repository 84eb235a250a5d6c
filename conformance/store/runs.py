"""Reading and writing `results.json`, and making it again from a run's timelines."""

import json
import re
from collections import Counter, defaultdict, deque
from pathlib import Path

from pydantic import ValidationError

from conformance import ownfiles
from conformance.errors import InputError
from conformance.judge.aggregate import invariant_results, with_earlier, with_trials
from conformance.judge.replay import judge_file, replay
from conformance.judge.results import Cell, Environment, Result, Run, Selection, Trial
from conformance.judge.timeline import ATTEMPT, OBJECTS_NAME, stream_timeline
from conformance.redaction.redactor import IDENTIFIERS, SHARED, Redactor
from conformance.store import migrations
from conformance.store.archive import unpacked
from conformance.store.files import RESULTS, file_of, secrets_in_yaml, write_file, writing

_RECHECK = rf"_recheck\d+(/{ATTEMPT}\d+)?$"
# The gate goes by these, so one case's password must not change another's.
_RUN_IDENTIFIERS = IDENTIFIERS | {"step", "step_id", "words", "variant", "reason", "catalogue", "cases", "dialects"}
_RUN_IDENTIFIERS |= {"exposed_by", "file", "rerun", "cluster", "node", "operator", "path", "unknown"}


def read_run(path: Path) -> Run:
    """Load a run folder, or its `results.json`."""
    file = file_of(path)
    try:
        data = json.loads(file.read_bytes().decode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; name a folder that `conformance run --out` wrote") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not a run's results: not valid JSON ({error})") from error
    if not isinstance(data, dict) or "format" not in data:
        raise InputError(f"{file}: not a run's results: it has no 'format'")
    if data["format"] != 1:
        raise InputError(f"{file}: results format {data['format']!r} is unknown; upgrade the harness")
    try:
        run = Run.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file}: not a run's results: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    for (case, dialect), times in Counter(result.cell for result in run.results).items():
        if times > 1:
            raise InputError(f"{file}: has {times} results for {case} on {dialect}")
    migrations.complete_results(run, data)
    return run


def write_run(run: Run, out: Path) -> None:
    """Give each result a line, as an indented file is a fifth larger."""
    lines = []
    for key, value in without_secrets(run).model_dump().items():
        is_long = key in ("results", "survey") and value
        text = "[\n" + ",\n".join(map(json.dumps, value)) + "\n]" if is_long else json.dumps(value)
        lines.append(f'"{key}": {text}')
    write_file(out / RESULTS, "{\n" + ",\n".join(lines) + "\n}\n")


def save(run: Run, out: Path) -> Run:
    """Write `results.json`, take secrets out of the folder, and return the run as it was saved."""
    run = without_secrets(run, SHARED.values)
    with writing(out):
        ownfiles.claim(out / RESULTS)
        write_run(run, out)
        secrets = migrations.scrub(run, out)
    if secrets:
        write_run(run := without_secrets(run, secrets), out)
    return run


def without_secrets(run: Run, secrets: frozenset[str] = frozenset()) -> Run:
    redactor = Redactor(secrets.union(*map(secrets_in_yaml, run.sources.values())))
    # A case's id may well end in `token`; as a key, that would hide its whole text.
    sources = {case: redactor.text(text) for case, text in run.sources.items()}
    rest = redactor.json(run.model_dump(exclude={"sources"}), _RUN_IDENTIFIERS)
    return Run.model_validate(rest | {"sources": sources})


def rejudge(path: Path) -> Run:
    """Give a run's verdicts again from its timelines. This also recovers what a killed run had finished."""
    folder = path.parent if path.name == RESULTS else path
    root = unpacked(folder)
    found = [*root.rglob("*.jsonl"), *root.rglob("*.jsonl.gz")]
    found = [each for each in found if each.name != OBJECTS_NAME and not re.search(_RECHECK, each.parent.as_posix())]
    timelines = sorted(ownfiles.listed(root, found)) if folder.is_dir() else [folder]
    # A full disk, or a kill, can leave a timeline with nothing in it.
    timelines = [each for each in timelines if each == folder or each.stat().st_size]
    if not timelines:
        raise InputError(f"{folder}: no timelines here")
    saved = read_run(folder) if (folder / RESULTS).is_file() else None
    results = {each.cell: each for each in saved.results if not each.is_invariant} if saved else {}
    recorded = {trial.evidence: trial for each in results.values() for trial in each.trials if trial.evidence}
    trials: dict[Cell, list[Trial]] = defaultdict(list)
    for timeline, earlier in _with_attempts(timelines).items():
        blank, trial = _judged(timeline)
        trial = with_earlier(trial, [_judged(each)[1] for each in earlier])
        trial.evidence = timeline.parent.relative_to(root).as_posix() if folder.is_dir() else None
        trial.repeat = recorded.pop(trial.evidence or "", trial).repeat
        results.setdefault(blank.cell, blank)
        trials[blank.cell].append(trial)
    for cell, result in results.items():
        trials[cell] += [trial for trial in result.trials if trial.evidence is None]
        lost = [trial for trial in result.trials if trial.evidence in recorded]
        trials[cell] += [Trial(verdict="error", message=f"no timeline in {trial.evidence}") for trial in lost]
    judged = [with_trials(each, trials[cell]) if trials[cell] else each for cell, each in sorted(results.items())]
    run = saved or Run(environment=Environment(operator="unknown"), results=[], selection=Selection(cases=[str(path)]))
    return run.model_copy(update={"results": judged + invariant_results(judged)})


def _with_attempts(timelines: list[Path]) -> dict[Path, list[Path]]:
    """Map each trial's last timeline to the timelines of the attempts before it."""
    trials: dict[Path, list[Path]] = {each: [] for each in timelines}
    attempts = [each for each in timelines if re.fullmatch(rf"{ATTEMPT}\d+", each.parent.name)]
    for attempt in sorted(attempts, key=lambda each: int(each.parent.name.removeprefix(ATTEMPT))):
        if (last := attempt.parent.parent / attempt.name) in trials:
            trials[last].append(attempt)
            del trials[attempt]
    return trials


def _judged(timeline: Path) -> tuple[Result, Trial]:
    """Return a result that says only what the timeline is about, and its trial."""
    header, [last] = next(stream_timeline(timeline)), deque(stream_timeline(timeline), maxlen=1)
    try:
        plan = header["plan"]
        about = {key: value for key, value in plan["case"].items() if key in ("level", "title", "basis", "reproduces")}
        blank = Result(case=plan["id"], dialect=plan["dialect"]["name"], verdict="error", message="", **about)
        return blank, replay([last]) if "trial" in last else judge_file(timeline)[1]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{timeline}: a damaged timeline ({str(error).splitlines()[0]})") from error
