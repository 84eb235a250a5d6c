"""Two job APIs side by side: which behaviours a team loses and gains by moving from one to the other."""

import re

from rich.console import Console

from conformance.errors import ExitCode, InputError
from conformance.gate.compare import Pair
from conformance.gate.standing import gate
from conformance.judge.results import LEVELS, Result, Run
from conformance.report.markdown import escape, table
from conformance.report.terminal import say
from conformance.report.text import one_line
from conformance.report.wording import operator_name
from conformance.spec.model import suggestion

LOST, GAINED, UNKNOWN, ONE_API, KEPT, ON_NEITHER = "lost", "gained", "not known", "about one API", "kept", "on neither"
_FOR_ONE_API = re.compile(r"the case is about .* only|a patch of the case sets raw fields")


class Migration:
    def __init__(self, base: Run, head: Run, base_dialect: str | None, head_dialect: str | None) -> None:
        before, after = _of_one(base, base_dialect, "--base-dialect"), _of_one(head, head_dialect, "--head-dialect")
        sides = {"base": (base, before), "head": (head, after)}
        names = [f"{next(iter(rs.values())).dialect} ({operator_name(run.environment)})" for run, rs in sides.values()]
        self.title = "From {} to {}".format(*names)
        self.obstacles = [f"{side}: {text}" for side, (run, _) in sides.items() for text in gate(run, None).obstacles]
        pairs = [Pair(before.get(case), after.get(case)) for case in sorted(before | after)]
        pairs.sort(key=lambda pair: LEVELS.index(pair.latest.level))
        order = (LOST, GAINED, UNKNOWN, ONE_API, KEPT, ON_NEITHER)
        self.groups = {name: [pair for pair in pairs if _group_of(pair) == name] for name in order}

    @property
    def exit_code(self) -> ExitCode:
        if self.groups[LOST]:
            return ExitCode.FAILED
        unjudged = any("error" in pair.verdicts for pair in self.groups[UNKNOWN])
        return ExitCode.UNJUDGED if unjudged or self.obstacles else ExitCode.OK

    @property
    def totals(self) -> str:
        shown = {name: pairs for name, pairs in self.groups.items() if pairs or name in (LOST, GAINED)}
        return ", ".join(f"{len(pairs)} {name}" for name, pairs in shown.items())

    def print(self, console: Console) -> None:
        say(console, (self.title, "bold"))
        for name, rows in self._sections():
            say(console)
            say(console, (f"{name} ({len(rows)})", "bold"))
            for case, level, title, why in rows:
                say(console, f"  {title or case} ", (f"({case}, {level})", "dim"))
                say(console, (f"    {why}", "dim"))
        say(console)
        for obstacle in self.obstacles:
            say(console, ("Problem: ", "bold magenta"), one_line(obstacle))
        say(console, (self.totals, "bold"))

    def markdown(self) -> str:
        parts = [f"## {escape(self.title)}: {self.totals}", *(f"**Problem:** {escape(e)}" for e in self.obstacles)]
        for name, rows in self._sections():
            parts += [f"### {name} ({len(rows)})", table(("Case", "Level", "Behaviour", "Why"), rows)]
        return "\n\n".join(parts) + "\n"

    def _sections(self) -> list[tuple[str, list[tuple[str, str, str, str]]]]:
        titles = {LOST: "You lose", GAINED: "You gain", UNKNOWN: "Not known"}
        return [
            (title, [(p.latest.case, p.latest.level, p.latest.title, _why(p)) for p in self.groups[name]])
            for name, title in titles.items()
            if self.groups[name]
        ]


def _of_one(run: Run, dialect: str | None, flag: str) -> dict[str, Result]:
    dialects = sorted({each.dialect for each in run.results})
    if not dialects:
        raise InputError(f"the run of {operator_name(run.environment)} has no results")
    if dialect is None and len(dialects) > 1:
        raise InputError(f"to compare two APIs, choose one of {', '.join(dialects)} with {flag}")
    if dialect and dialect not in dialects:
        raise InputError(f"{flag}: that run has no '{dialect}'; {suggestion(dialect, dialects)}")
    return {each.case: each for each in run.results if dialect in (None, each.dialect)}


def _group_of(pair: Pair) -> str:
    sides = [each for each in (pair.base, pair.head) if each]
    if "pass" not in pair.verdicts and {*pair.verdicts} & {"fail", "flaky", "unsupported"} == {*pair.verdicts}:
        return ON_NEITHER
    if any(each.verdict == "unsupported" and _FOR_ONE_API.match(each.message) for each in sides):
        return ONE_API  # the other may well have the behaviour, in fields of its own
    if {*pair.verdicts} - {"pass", "fail", "flaky", "unsupported"}:
        return UNKNOWN
    return {(True, True): KEPT, (True, False): LOST}.get(
        (pair.verdicts[0] == "pass", pair.verdicts[1] == "pass"), GAINED
    )


def _why(pair: Pair) -> str:
    lacking = [each for each in (pair.head, pair.base) if each and each.verdict != "pass"]
    if not lacking:
        return "only one of the runs has it"
    first = lacking[0]
    return one_line(f"{first.dialect} fails it: {first.seen or first.message}" if first.step else first.message)
