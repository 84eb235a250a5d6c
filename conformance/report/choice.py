"""The one result of a saved run that a command was asked about."""

from dataclasses import dataclass
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.standing import gate
from conformance.judge.results import Result
from conformance.report.wording import operator_name
from conformance.spec import catalogue
from conformance.spec.model import suggestion
from conformance.store.evidence import Sheet
from conformance.store.runs import file_of, read_run

_INTEREST = ("fail", "flaky", "error", "pass", "unsupported")


@dataclass(frozen=True)
class Choice:
    sheet: Sheet
    result: Result
    others: list[Result]  # of the same case, on other dialects


def choose(path: Path, case: str, dialect: str | None) -> Choice:
    """Without a dialect, the first on which the case is red."""
    run, folder = read_run(path), file_of(path).parent
    cases = list(dict.fromkeys(each.case for each in run.results))
    named = [case] if case in cases else [each for each in cases if catalogue.matches(each, case)]
    if len(named) != 1:
        advice = f"name one of {', '.join(named)}" if named else suggestion(case, cases)
        advice = advice if named or advice.startswith("did") else "its report shows the ids"
        raise InputError(f"{path} has {'several results' if named else 'no result'} for '{case}'; {advice}")
    found = sorted((each for each in run.results if each.case in named), key=lambda r: _INTEREST.index(r.verdict))
    if (result := next((each for each in found if dialect in (None, each.dialect)), None)) is None:
        raise InputError(
            f"{named[0]} was not run on '{dialect}'; {suggestion(str(dialect), (r.dialect for r in found))}"
        )
    sheet = Sheet(operator_name(run.environment), folder, gate(run, None, "advisory", folder))
    return Choice(sheet, result, [each for each in found if each is not result and dialect is None])
