"""`summary.md`: the gate's findings, for a job summary or a pull request."""

import re
from collections.abc import Sequence

from conformance.gate.causes import by_cause, tally
from conformance.gate.standing import Gate, Standing, label
from conformance.judge.results import Difference, Result, is_about_your_job
from conformance.report import your_job
from conformance.report.differences import sentence, where
from conformance.report.text import one_line, printable
from conformance.report.wording import (
    doubtful_fixes,
    facts,
    heading,
    left_out,
    operator_name,
    particulars,
    setting,
    snapshot_notes,
    some_cases,
)
from conformance.store.secrets import redact

# GitHub takes 65,536 characters in a comment and 1 MiB in a job summary.
MAX_ROWS = 100
MAX_EXPLAINED = 20

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SPECIAL = re.compile(r"[\\`*_\[\]|~$#!]")
# GitHub links these, and notifies people, even when they are escaped; an invisible word joiner stops it.
_AUTOMATIC = re.compile(r"(@|#)(?=\w)|(:)(?=//|:)|(www)(?=\.)")


def escape(text: str) -> str:
    """`text` on one line, with nothing that Markdown or GitHub would act on."""
    line = re.sub("[&<>]", lambda found: _ENTITIES[found[0]], one_line(redact(text)))
    return _SPECIAL.sub(r"\\\g<0>", _AUTOMATIC.sub("\\g<0>\u2060", line))


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([escape(cell) for cell in row] for row in rows[:MAX_ROWS])]
    more = f"\n\n… and {len(rows) - MAX_ROWS} more." if len(rows) > MAX_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more


def differences_section(title: str, found: Sequence[Difference], mark_unconfirmed: bool = False) -> list[str]:
    rows = [(sentence(each), where(each, mark_unconfirmed)) for each in found]
    return [f"### {title} ({len(found)})", table(("Difference", "Where"), rows)] if found else []


def summary(gate: Gate) -> str:
    environment = gate.run.environment
    parts = [
        f"## {gate.verdict}: {gate.because}",
        f"**{escape(operator_name(environment))}** on {escape(setting(environment))}: {gate.totals}.",
        *(f"**{name}:** {escape(text)}" for name, text in particulars(environment).items()),
        *_your_job(gate),
        *([your_job.CATALOGUE] if any(r.overrides and not is_about_your_job(r.case) for r in gate.run.results) else []),
        *(f"**Warning:** {escape(warning)}" for warning in environment.warnings[:MAX_ROWS]),
        *(f"**Problem:** {escape(obstacle)}" for obstacle in gate.obstacles[:MAX_ROWS]),
        *(f"**Stale baseline:** {escape(stale.advice)}" for stale in gate.stale[:MAX_ROWS]),
        *(f"**Baseline:** {escape(doubt)}" for doubt in [doubtful_fixes(gate)] if doubt),
        *differences_section("Differences from the snapshot", gate.differences, mark_unconfirmed=True),
        *(f"**Snapshot:** {escape(note)}" for note in snapshot_notes(gate)),
    ]
    unexpected = [each for each in gate.to_explain if not is_about_your_job(each.case)]
    if groups := by_cause(environment, unexpected):
        rows = [(each.headline, each.pointer, str(len(each.results)), some_cases(each.results)) for each in groups]
        parts += [f"### {tally(groups)}", table(("Cause", "History", "Results", "Behaviours"), rows)]
    parts += [_explained(gate, result) for result in unexpected[:MAX_EXPLAINED]]
    parts += [f"**{standing.capitalize()}:** {escape(text)}" for standing, text in left_out(gate)[:MAX_ROWS]]
    for title, results in (
        ("More unexpected results", unexpected[MAX_EXPLAINED:]),
        ("Known failures", gate.having(Standing.KNOWN)),
        (f"Below the gate's level, {gate.level}", gate.having(Standing.BELOW_LEVEL)),
    ):
        if results:
            cells = [
                (your_job.with_caveat(each.case, each), each.dialect, each.verdict, each.message, gate.note(each))
                for each in results
            ]
            listed = table(("Behaviour", "Dialect", "Verdict", "Message", "Note"), cells)
            parts.append(f"<details><summary>{title} ({len(results)})</summary>\n\n{listed}\n\n</details>")
    return "\n\n".join(parts) + "\n"


def _your_job(gate: Gate) -> list[str]:
    if not (own := your_job.section(gate)):
        return []
    rows = [
        (f"{result.title} ({result.case})", heading(gate, result), line.text, line.fields)
        for result in own.results
        for line in your_job.lines(result)
    ]
    return [f"### {escape(own.title)}", *map(escape, own.notes), table(("Claim", "Verdict", "Outcome", "Fields"), rows)]


def _explained(gate: Gate, result: Result) -> str:
    found = facts(gate, result)
    rerun = printable(found.pop("rerun", "")).replace("\n", r"\n")
    parts = (
        f"### {heading(gate, result).capitalize()}: {escape(your_job.with_caveat(label(result), result))}",
        result.title and f"Behaviour: {escape(result.title)}",
        "\n".join(f"- **{name.capitalize()}:** {escape(text)}" for name, text in found.items()),
        rerun and fenced(rerun, "sh"),
    )
    return "\n\n".join(part for part in parts if part)
