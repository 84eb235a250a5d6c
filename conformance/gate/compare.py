"""What changed between two runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rich.console import Console

from conformance.errors import ExitCode
from conformance.gate.standing import Standing, gate, label, shown_verdict
from conformance.judge.results import Difference, Result, Run
from conformance.report import your_job
from conformance.report.markdown import differences_section, escape, table
from conformance.report.terminal import print_differences, say
from conformance.report.text import count, one_line
from conformance.report.wording import operator_name, setting


class Change(StrEnum):
    BROKEN = "broken"
    FIXED = "fixed"
    CHANGED_STEP = "changed step"
    NOT_JUDGED = "not judged"
    NOT_CHECKED = "not checked"
    ADDED = "added"
    REMOVED = "removed"
    UNCHANGED = "unchanged"


_DOINGS = "What the operator did otherwise"
_STYLES = {Change.BROKEN: "bold red", Change.FIXED: "bold green", Change.NOT_JUDGED: "bold magenta"}


@dataclass(frozen=True)
class Pair:
    """One behaviour on one dialect, in both runs or in one of them."""

    base: Result | None
    head: Result | None

    @property
    def latest(self) -> Result:
        result = self.head or self.base
        assert result
        return result

    @property
    def verdicts(self) -> tuple[str, str]:
        before, after = (shown_verdict(each) if each else "not run" for each in (self.base, self.head))
        return before, after

    @property
    def change(self) -> Change:
        match self.verdicts:
            case ("error", _) | (_, "error"):
                return Change.NOT_JUDGED
            case (Standing.UNTESTABLE, "pass" | "fail" | "flaky") | ("pass" | "fail" | "flaky", Standing.UNTESTABLE):
                return Change.NOT_CHECKED
            case ("pass", "fail" | "flaky" | "unsupported"):
                return Change.BROKEN
            case ("fail" | "flaky", "pass"):
                return Change.FIXED
            case ("not run", _) | ("unsupported", "pass" | "fail" | "flaky"):
                return Change.ADDED
            case (_, "not run") | ("fail" | "flaky", "unsupported"):
                return Change.REMOVED
        moved = self.base and self.base.step != self.latest.step
        return Change.CHANGED_STEP if moved else Change.UNCHANGED

    @property
    def detail(self) -> str:
        if self.base and self.change is Change.CHANGED_STEP:
            return f"failed at “{self.base.step}”, now at “{self.latest.step}”"
        if self.base and self.base.verdict != "pass" and (self.change is Change.FIXED or self.base.verdict == "error"):
            return f"was: {self.base.message}"
        return self.head.message if self.head and self.head.verdict != "pass" else ""


class Comparison:
    def __init__(self, base: Run, head: Run, doings: Sequence[Difference] = (), note: str = "") -> None:
        """`doings` is what the operator did otherwise, which changes no exit code."""
        self._doings, self._note = doings, note
        self.sides = {"base": base, "head": head}
        before, after = ({(each.case, each.dialect): each for each in run.results} for run in (base, head))
        pairs = [Pair(before.get(key), after.get(key)) for key in sorted(before | after)]
        self.groups = {change: [pair for pair in pairs if pair.change is change] for change in Change}
        self.obstacles = [f"{side}: {text}" for side, run in self.sides.items() for text in gate(run, None).obstacles]
        if not before.keys() & after.keys():
            self.obstacles.append("The runs have no behaviour and dialect in common.")

    @property
    def exit_code(self) -> ExitCode:
        if self.groups[Change.BROKEN]:
            return ExitCode.FAILED
        return ExitCode.UNJUDGED if self.groups[Change.NOT_JUDGED] or self.obstacles else ExitCode.OK

    @property
    def totals(self) -> str:
        always = (Change.BROKEN, Change.FIXED, Change.UNCHANGED)
        verdicts = (f"{len(pairs)} {change}" for change, pairs in self.groups.items() if pairs or change in always)
        doings = f"; {count(len(self._doings), 'difference')} in what the operator did" if self._doings else ""
        return ", ".join(verdicts) + doings

    def print(self, console: Console) -> None:
        for side, description in self._descriptions():
            say(console, (f"{side}: ", "bold"), description)
        for change, pairs in self._differences():
            say(console)
            say(console, (f"{change.capitalize()} ({len(pairs)})", _STYLES.get(change, "bold")))
            for pair in pairs:
                say(console, your_job.with_caveat(f"  {label(pair.latest)}: {' → '.join(pair.verdicts)}", pair.latest))
                if pair.detail:
                    say(console, (f"    {one_line(pair.detail)}", "dim"))
        print_differences(console, _DOINGS, self._doings)
        say(console)
        for obstacle in self.obstacles:
            say(console, ("Problem: ", "bold magenta"), one_line(obstacle))
        say(console, (self.totals, "bold"))

    def markdown(self) -> str:
        parts = [f"## Conformance: {self.totals}"]
        parts.append("\n".join(f"- **{side}:** {escape(description)}" for side, description in self._descriptions()))
        parts += [f"**Problem:** {escape(obstacle)}" for obstacle in self.obstacles]
        for change, pairs in self._differences():
            rows = [
                (your_job.with_caveat(p.latest.case, p.latest), p.latest.dialect, p.latest.level, *p.verdicts, p.detail)
                for p in pairs
            ]
            parts.append(f"### {change.capitalize()} ({len(pairs)})")
            parts.append(table(("Behaviour", "Dialect", "Level", "Base", "Head", "Detail"), rows))
        return "\n\n".join(parts + differences_section(_DOINGS, self._doings)) + "\n"

    def _differences(self) -> list[tuple[Change, list[Pair]]]:
        return [(change, pairs) for change, pairs in self.groups.items() if pairs and change is not Change.UNCHANGED]

    def _descriptions(self) -> Iterator[tuple[str, str]]:
        for side, run in self.sides.items():
            yield side, f"{operator_name(run.environment)} on {setting(run.environment)}"
        if len({run.environment.catalogue_version for run in self.sides.values()}) > 1:
            yield "note", "the runs used different catalogues, so a difference may come from a changed case"
        if self._note:
            yield "note", self._note
