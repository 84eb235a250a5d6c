"""Markdown, for a job summary or a pull request: `summary.md`, and a comparison."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from conformance.gate.grouping import Group, by_cause
from conformance.gate.standing import Gate, Standing
from conformance.judge.results import Result, is_about_your_job
from conformance.report import sections, wording, your_job
from conformance.report.sections import Document, Note, Table
from conformance.report.text import one_line, printable, redact

# GitHub takes 65,536 characters in a comment and 1 MiB in a job summary.
MAX_ROWS = 100
MAX_EXPLAINED = 20
MOST_OF_A_CAUSE = 3

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SPECIAL = re.compile(r"[\\`*_\[\]|~$#!]")
# GitHub links these, and notifies people, even when they are escaped; an invisible word joiner stops it.
_AUTOMATIC = re.compile(r"(@|#)(?=\w)|(:)(?=//|:)|(www)(?=\.)")


def escape(text: str) -> str:
    """Put `text` on one line, with nothing that Markdown or GitHub would act on."""
    line = re.sub("[&<>]", lambda found: _ENTITIES[found[0]], one_line(redact(text)))
    return _SPECIAL.sub(r"\\\g<0>", _AUTOMATIC.sub("\\g<0>\u2060", line))


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([escape(cell) for cell in row] for row in rows[:MAX_ROWS])]
    more = f"\n\n… and {len(rows) - MAX_ROWS} more." if len(rows) > MAX_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more


def _rendered(parts: Iterable[Note | Table]) -> Iterator[str]:
    notes: Counter[str] = Counter()
    for part in parts:
        if isinstance(part, Table):
            yield f"### {part.title} ({len(part.rows)})\n\n{table(part.columns, part.rows)}"
        elif notes[part.name] < MAX_ROWS:
            notes[part.name] += 1
            yield f"**{part.name}:** {escape(part.text)}"


def document(content: Document) -> str:
    return "\n\n".join([f"## {escape(content.title)}: {content.totals}", *_rendered(content.parts)]) + "\n"


def summary(gate: Gate) -> str:
    environment, results = gate.run.environment, gate.run.results
    tested = f"**{escape(environment.operator_name)}** on {escape(wording.setting(environment))}"
    parts = [
        f"## {wording.verdict(gate)}: {wording.because(gate)}",
        f"{tested}: {wording.totals(results)}.",
        *_rendered(Note(*each) for each in wording.particulars(environment).items()),
        *_your_job(gate),
        *([your_job.CATALOGUE] if any(each.overrides and not is_about_your_job(each.case) for each in results) else []),
        *_rendered(sections.beside_the_results(gate)),
    ]
    unexpected = [each for each in gate.to_explain if not is_about_your_job(each.case)]
    if groups := by_cause(gate, unexpected):
        parts += [f"### {wording.tally(groups)}", _causes(groups)]
    repetitive = {each.cell for group in groups for each in group.results[MOST_OF_A_CAUSE:]}
    explained = {each.cell: each for each in [r for r in unexpected if r.cell not in repetitive][:MAX_EXPLAINED]}
    parts += [_explained(gate, result) for result in explained.values()]
    parts += _rendered(sections.left_out(gate))
    parts += _folded(gate, "More unexpected results", [each for each in unexpected if each.cell not in explained])
    parts += _folded(gate, "Known failures", known := gate.having(Standing.KNOWN), by_cause(gate, known))
    parts += _folded(gate, f"Below the gate's level, {gate.level}", gate.having(Standing.BELOW_LEVEL))
    return "\n\n".join(parts) + "\n"


def _causes(groups: Sequence[Group]) -> str:
    rows = []
    for group in groups:
        shared = "".join(f", and {clue.words}" for clue in group.clues[1:])
        history = "in the baseline" if group.reason else wording.history(group.cause)
        rows.append(
            (wording.headline(group) + shared, history, str(len(group.results)), wording.some_cases(group.results))
        )
    return table(("Cause", "History", "Results", "Behaviours"), rows)


def _folded(gate: Gate, title: str, results: Sequence[Result], groups: Sequence[Group] = ()) -> list[str]:
    rows = [
        (your_job.with_caveat(each.case, each), each.dialect, each.verdict, each.message, wording.note(gate, each))
        for each in results
    ]
    listed = table(("Behaviour", "Dialect", "Verdict", "Message", "Note"), rows)
    causes = [_causes(groups)] if 0 < len(groups) < len(results) else []
    return [f"<details><summary>{title} ({len(results)})</summary>", *causes, listed, "</details>"] if results else []


def _your_job(gate: Gate) -> list[str]:
    if not (own := sections.as_written(gate)):
        return []
    rows = [
        (f"{result.title} ({result.case})", wording.heading(gate, result), line.text, line.fields)
        for result in own.results
        for line in your_job.lines(result)
    ]
    return [f"### {escape(own.title)}", *map(escape, own.notes), table(("Claim", "Verdict", "Outcome", "Fields"), rows)]


def _explained(gate: Gate, result: Result) -> str:
    found = wording.facts(gate, result)
    rerun = printable(found.pop("rerun", "")).replace("\n", r"\n")
    parts = (
        f"### {wording.heading(gate, result).capitalize()}: {escape(wording.named(result))}",
        result.title and f"Behaviour: {escape(result.title)}",
        "\n".join(f"- **{name.capitalize()}:** {escape(text)}" for name, text in found.items()),
        rerun and fenced(rerun, "sh"),
    )
    return "\n\n".join(part for part in parts if part)
