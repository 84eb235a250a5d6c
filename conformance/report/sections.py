"""The parts of a report that the terminal and Markdown both show, as text that has no format yet."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from conformance.gate.compare import Change, Comparison, Move, Pair
from conformance.gate.costs import samples_of
from conformance.gate.snapshot import SIGNAL
from conformance.gate.standing import Gate, Standing
from conformance.judge.results import FAILING, WORST_FIRST, Difference, Result, Run, is_about_your_job, label
from conformance.report import unlocks, your_job
from conformance.report.text import count
from conformance.report.wording import MAX_NAMED, note, setting, shown_verdict, some_cases, stale_advice, update_command
from conformance.spec.timing import USUAL
from conformance.store.baseline import Edits

_LONGEST_VALUE, _CONTEXT = 100, 30  # characters
_MOST_CASES = 3
_MOST_UNLOCKS = 8
_MOST_DIFFERENCES = 40
_CHANGE_STYLES = {Change.BROKEN: "bold red", Change.FIXED: "bold green", Change.NOT_JUDGED: "bold magenta"}


@dataclass(frozen=True)
class Note:
    name: str
    text: str
    style: str = "bold"


@dataclass(frozen=True)
class Table:
    """The terminal shows a row as `line`, filled with its cells, and its last cell below that."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    line: str = "{0}"
    style: str = "bold"
    most_printed: int | None = None


@dataclass(frozen=True)
class Document:
    title: str
    parts: Sequence[Note | Table]
    totals: str


@dataclass(frozen=True)
class AsWritten:
    """What happens to the user's job as it is written."""

    title: str
    notes: list[str]
    results: list[Result]


def as_written(gate: Gate) -> AsWritten | None:
    results = [each for each in gate.run.results if is_about_your_job(each.case)]
    if not results:
        return None
    results.sort(key=lambda each: (WORST_FIRST.index(each.verdict), each.case))
    notes = your_job.notes(results)
    if any(gate.standing(each) is Standing.UNGATED for each in results):
        command = update_command(gate)
        notes.append(f"The baseline has none of these results, so they do not count. To add them: {command}")
    return AsWritten(f"What happens to {gate.run.environment.template or 'your job'} as written", notes, results)


def beside_the_results(gate: Gate) -> Iterator[Note | Table]:
    """Yield what bears on the gate's verdict and belongs to no one result."""
    for title, rows in unlocks.unlocks(gate.run):
        yield Table(title, unlocks.COLUMNS, rows, "{0}: {1}", most_printed=_MOST_UNLOCKS)
    if gate.differences:
        yield differences_table("Differences from the snapshot", gate.differences, mark_unconfirmed=True)
    if lag := _lag(gate.run):
        yield Note("Lag", lag, "yellow")
    yield from cautions(gate)
    yield from (Note("Stale baseline", stale_advice(gate, entry), "bold cyan") for entry in gate.stale)
    if doubtful := [each for each in gate.having(Standing.FIXED) if gate.new_failure_beside(each)]:
        passed = f"{count(len(doubtful), 'known failure')} passed, in {some_cases(doubtful)}."
        advice = "That may be an effect of a new failure, so keep their entries in the baseline until it is mended."
        yield Note("Baseline", f"{passed} {advice}", "bold cyan")
    if outcomes := Counter(each.message if each.verdict == "pass" else "with no account" for each in gate.run.survey):
        parts = "; ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
        yield Note("Survey", f"{count(outcomes.total(), 'generated submission')}: {parts}.", "bold cyan")
    yield from (Note("Snapshot", text, "bold cyan") for text in snapshot_notes(gate))
    yield from problems(gate.obstacles)


def cautions(gate: Gate) -> Iterator[Note]:
    """Yield what a reader should know before trusting the verdict."""
    if new := [each for each in gate.having(Standing.UNGATED) if not is_about_your_job(each.case)]:
        what = f"{count(len(new), 'result')} of cases newer than the last release did not pass: {some_cases(new)}."
        yield Note("Provisional", f"{what} They count once a baseline has them: {update_command(gate)}", "yellow")
    yield from (Note("Warning", text, "bold yellow") for text in gate.run.environment.warnings)
    unknown = [each for each in gate.run.results if samples_of(each).keys() - gate.known_costs(each).keys()]
    if unknown and gate.baseline:
        text = f"The baseline has no limits for {some_cases(unknown)} at this size. To add them: {update_command(gate)}"
        yield Note("Cost", text, "bold cyan")


def other_surprises(gate: Gate) -> list[list[Result]]:
    """List what is unexpected and yet has no cause to be told by: together, where the same can be said of all."""
    groups: dict[object, list[Result]] = {}
    for result in gate.having(*(each for each in Standing if each.unexpected)):
        if note(gate, result) if is_about_your_job(result.case) else result.verdict not in FAILING:
            key = (result.step or result.message) if result.verdict == "error" else result.cell
            is_in_doubt = gate.standing(result) is Standing.FIXED and gate.new_failure_beside(result)
            groups.setdefault(Standing.FIXED if is_in_doubt else key, []).append(result)
    return list(groups.values())


def problems(obstacles: Sequence[str]) -> list[Note]:
    return [Note("Problem", text, "bold magenta") for text in obstacles]


def left_out(gate: Gate, briefly: bool = False) -> Iterator[Note]:
    """Yield what the verdict does not cover: each exclusion, and each limit of the set-up or else their sum."""
    for exclusion in gate.exclusions:
        verdicts = sorted(
            {each.verdict for each in gate.having(Standing.EXCLUDED) if gate.exclusion(each) is exclusion}
        )
        yield Note("Excluded", f"{exclusion.label} ({', '.join(verdicts) or 'not run'}): {exclusion.reason}", "yellow")
    unchecked = [each for each in gate.having(Standing.UNTESTABLE) if not is_about_your_job(each.case)]
    by_message: dict[str, list[Result]] = {}
    for result in unchecked:
        by_message.setdefault(result.message, []).append(result)
    if briefly and len(by_message) > 1:
        text = f"{_amount(gate, unchecked)}, which this set-up cannot test; --verbose and the report say why"
        yield Note("Not checked", text, "yellow")
        return
    for message, results in by_message.items():
        yield Note("Not checked", f"{some_cases(results)} ({_amount(gate, results)}): {message}", "yellow")


def _amount(gate: Gate, results: Sequence[Result]) -> str:
    recorded = sum(gate.is_recorded(*each.cell) for each in results)
    return count(len(results), "result") + (f", {recorded} in the baseline" if recorded else "")


def _lag(run: Run) -> str:
    """Say why the run took long, if the operator was behind."""
    trials = [trial for each in run.results if not each.exposed_by for trial in each.trials]
    lag, slowed = max((each.lag for each in trials), default=0), sum(each.slowed > 1 for each in trials)
    if lag <= USUAL.prompt * run.environment.time_scale:
        return ""
    again = f", and {count(slowed, 'trial')} ran again with longer times" if slowed else ""
    return f"the operator was up to {lag:.1f}s behind, so windows stayed open for longer{again}."


def snapshot_notes(gate: Gate) -> list[str]:
    if not (check := gate.run.snapshot):
        return []
    command = shlex.join(["conformance", "snapshot", str(gate.folder or "RUN"), "--out", check.path])
    found = count(len(gate.differences), "difference") if gate.differences else "no difference"
    notes = [f"{found} from {check.path} in {count(check.compared, 'account')}."]
    if gate.differences:
        notes.append(f"If they are intended: {command}")
    elif check.differences:
        notes.append(f"{count(len(check.differences), 'difference')} could not be confirmed, and did not count.")
    if check.unknown:
        named = ", ".join(check.unknown[:MAX_NAMED]) + (", …" if len(check.unknown) > MAX_NAMED else "")
        notes.append(f"It lacks {count(len(check.unknown), 'new or changed case')} ({named}); to add: {command}")
    return notes


def differences_table(title: str, found: Sequence[Difference], mark_unconfirmed: bool = False) -> Table:
    rows = [(sentence(each), where(each, mark_unconfirmed)) for each in found]
    return Table(title, ("Difference", "Where"), rows, style="bold red", most_printed=_MOST_DIFFERENCES)


def sentence(difference: Difference) -> str:
    """Put a difference in words, such as: Pod <job>-worker-0, as made: spec.priority was `1`, is `4`."""
    first, *others = difference.subjects
    if first == SIGNAL:
        return f"{'New' if difference.now else 'Gone'}: {difference.field}"
    subject = first + (f" and {len(others)} more" if others else "")
    if moment := difference.moment or ("as made" if first[0].isupper() else ""):
        subject += f", {moment}"
    texts = [each for each in (*difference.was, difference.now) if each is not None]
    same = next((at for at, letters in enumerate(zip_longest(*texts)) if len(set(letters)) > 1), 0)

    def shown(text: str | None) -> str:
        if text is None:
            return "not set" if difference.field else "never made"
        return f"`{_excerpt(text, same)}`" if difference.field else text

    was = " or ".join(map(shown, difference.was))
    return f"{subject}: {difference.field or 'it'} was {was}, is {shown(difference.now)}"


def where(difference: Difference, mark_unconfirmed: bool = False) -> str:
    more = len(difference.cases) - _MOST_CASES
    named = ", ".join(difference.cases[:_MOST_CASES]) + (f" and {count(more, 'more case')}" if more > 0 else "")
    doubt = " (not run again)" if mark_unconfirmed and not difference.confirmed else ""
    return f"{difference.dialect}: {named}{doubt}"


def _excerpt(text: str, same: int) -> str:
    """Cut a long value down to the part from just before it starts to differ."""
    start = max(0, same - _CONTEXT) if len(text) > _LONGEST_VALUE else 0
    part = text[start : start + _LONGEST_VALUE].replace("\n", r"\n")
    return "…" * bool(start) + part + "…" * (start + _LONGEST_VALUE < len(text))


def of_edits(edits: Edits, errors: Sequence[Result]) -> Iterator[Note]:
    yield from (Note("added", f"{case} [{dialect}]") for case, dialect in edits.added)
    yield from (Note("updated", f"{case} [{dialect}]") for case, dialect in edits.updated)
    yield from (Note("costs", f"{case} [{dialect}]") for case, dialect in edits.costs)
    for entry in edits.removed.values():
        yield Note("removed", f"{entry.label}: {entry.reason}" if entry.reason else entry.label)
    yield from (Note("error, so not recorded", label(result)) for result in errors)


def of_comparison(comparison: Comparison, doings: Sequence[Difference] = (), caveat: str = "") -> Document:
    """`doings` is what the operator did otherwise, and `caveat` says what of that could not be compared."""
    environments = {side: run.environment for side, run in comparison.sides.items()}
    parts: list[Note | Table] = [Note(side, f"{e.operator_name} on {setting(e)}") for side, e in environments.items()]
    if len({each.catalogue_version for each in environments.values()}) > 1:
        parts.append(Note("note", "the runs used different catalogues, so a difference may come from a changed case"))
    if caveat:
        parts.append(Note("note", caveat))
    columns = ("Behaviour", "Dialect", "Level", "Base", "Head", "Detail")
    for change, pairs in comparison.groups.items():
        if pairs and change is not Change.UNCHANGED:
            rows, style = [_compared(pair, change) for pair in pairs], _CHANGE_STYLES.get(change, "bold")
            parts.append(Table(change.capitalize(), columns, rows, "{0} [{1}]: {3} → {4}", style))
    totals = totals_of(comparison.groups, Change.BROKEN, Change.FIXED, Change.UNCHANGED)
    if doings:
        parts.append(differences_table("What the operator did otherwise", doings))
        totals += f"; {count(len(doings), 'difference')} in what the operator did"
    return Document("Conformance", [*parts, *problems(comparison.obstacles)], totals)


def _compared(pair: Pair, change: Change) -> list[str]:
    base, head, latest = pair.base, pair.head, pair.latest
    if base and change is Change.CHANGED_STEP:
        detail = f"failed at “{base.step}”, now at “{latest.step}”"
    elif base and (change is Change.FIXED or base.verdict == "error"):
        detail = f"was: {base.message}"
    else:
        detail = head.message if head and head.verdict != "pass" else ""
    verdicts = (shown_verdict(each) if each else "not run" for each in (base, head))
    return [your_job.with_caveat(latest.case, latest), latest.dialect, latest.level, *verdicts, detail]


def totals_of(groups: Mapping[Change, list[Pair]] | Mapping[Move, list[Pair]], *even_if_empty: str) -> str:
    return ", ".join(f"{len(pairs)} {name}" for name, pairs in groups.items() if pairs or name in even_if_empty)
