"""A move from one job API to another, with a line for each difference: in what pods are given, and in behaviour."""

from collections.abc import Iterator, Sequence

from conformance.gate.causes import cause_of
from conformance.gate.compare import Migration, Move, Pair
from conformance.gate.given import VARIABLE, Given
from conformance.judge.results import LEVELS, Environment, Result
from conformance.report.sections import Document, Note, Table, problems, totals_of
from conformance.report.text import count, one_line
from conformance.report.wording import some_cases
from conformance.spec.dialect import Instead

_COLUMNS, _LINE = ("Difference", "Where", "Instead"), "{0} ({1})"
_IN_PODS = "as recorded"
_MOST_NAMES = 10


def of_migration(migration: Migration, given: Given) -> Document:
    advice = list(given.advice.values())
    variables, others = (list(_lost(given, advice, is_variable)) for is_variable in (True, False))
    # A script that misses a variable fails as it starts, before any behaviour can matter.
    told = {write for *_, write in variables if write}
    losses = [*variables, *(row for row in _behaviours(migration, Move.LOST, advice) if row[-1] not in told), *others]
    changes = [
        (f"The {sort} {name} was `{was}`, is `{now}`", _IN_PODS, "")
        for (sort, name), (was, now) in given.changed.items()
    ]
    gains = [(f"Pods are given the {_named(sort, names)}", _IN_PODS, "") for sort, names in given.gained.items()]
    tables = (
        Table("You lose", _COLUMNS, losses, _LINE, "bold red"),
        Table("Given otherwise", _COLUMNS, changes, _LINE),
        Table("You gain, or are rid of", _COLUMNS, [*gains, *_behaviours(migration, Move.GAINED)], _LINE, "bold green"),
        Table("Not known", _COLUMNS, _behaviours(migration, Move.UNKNOWN), _LINE),
    )
    operators = [run.environment.operator_name for run in migration.sides.values()]
    title = f"From {migration.dialects[0]} ({operators[0]}) to {migration.dialects[1]} ({operators[1]})"
    totals = f"{totals_of(migration.groups, Move.LOST, Move.GAINED)}, counting cases"
    caveat = "the runs have no timeline of a case that both pass, so what pods are given is not compared"
    unread = [] if given.cases else [Note("note", caveat)]
    return Document(title, [*(each for each in tables if each.rows), *problems(migration.obstacles), *unread], totals)


def _lost(given: Given, advice: Sequence[Instead], is_variable: bool) -> Iterator[tuple[str, str, str]]:
    for sort, names in given.lost.items():
        groups: dict[str, list[str]] = {}
        for name in names if (sort == VARIABLE) == is_variable else ():
            groups.setdefault(next((each.write for each in advice if name in each.lacks), ""), []).append(name)
        for write, same in sorted(groups.items(), reverse=True):
            yield f"Pods are no longer given the {_named(sort, same)}", _IN_PODS, write


def _named(sort: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return f"{sort}{'s' if len(names) > 1 else ''} {', '.join(names[:_MOST_NAMES])}{more}"


def _behaviours(migration: Migration, move: Move, advice: Sequence[Instead] = ()) -> list[tuple[str, str, str]]:
    """Join the cases that differ for one reason. The gravest level comes first, and then the most cases."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for pair in migration.groups[move]:
        side = migration.sides["head" if pair.not_passing is pair.head else "base"]
        groups.setdefault(_reason(pair, side.environment, advice), []).append(pair.latest)
    rows = []
    for (why, write), results in sorted(
        groups.items(), key=lambda each: (LEVELS.index(each[1][0].level), -len(each[1]))
    ):
        cases = some_cases(results, 2)
        rows.append((why, f"{count(len(results), 'case')}, {results[0].level}: {cases}", write))
    return rows


def _reason(pair: Pair, environment: Environment, advice: Sequence[Instead]) -> tuple[str, str]:
    """Return why one side does not pass, and what to write instead."""
    if not (result := pair.not_passing):
        return "Only one of the runs has it", ""
    for each in advice:
        if result.case in each.lacks or result.message in (f"{result.dialect} has no {what}" for what in each.lacks):
            return each.difference or one_line(result.message), each.write
    if cause := cause_of(environment, result):
        return f"A fault of {result.dialect}: {cause.why}", ""
    if result.failing_steps:
        return one_line(f"{result.dialect} fails “{result.title or result.case}”: {result.seen or result.message}"), ""
    return one_line(result.message), ""
