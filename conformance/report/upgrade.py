"""An upgrade's decision as one page, and in the terminal."""

from pathlib import Path

from rich.console import Console

from conformance import ownfiles
from conformance.gate.upgrade import Decision
from conformance.report.html import static_page
from conformance.report.terminal import VERDICT_STYLES, print_fact, say
from conformance.report.text import one_line
from conformance.report.wording import operator_name
from conformance.store.runs import PAGE, write_file


def publish_decision(decision: Decision, out: Path, console: Console) -> None:
    old, new = (operator_name(run.environment) for run in (decision.before, decision.after))
    write_file(ownfiles.claim(out / PAGE), static_page("upgrade.html", decision=decision, old=old, new=new))
    for title, findings in (
        ("Breaks", decision.breaks),
        ("Fixed", decision.fixed),
        ("Not tested", decision.not_tested),
    ):
        say(console)
        say(console, (f"{title} ({len(findings)})", "bold"))
        for each in findings:
            say(console, f"  {each.title} ", (f"[{', '.join(result.dialect for result in each.results)}]", "dim"))
            if title != "Fixed":
                say(console, (f"    {one_line(each.detail, 200)}", "dim"))
    say(console)
    for problem in decision.problems:
        print_fact(console, ("Problem: ", "bold magenta"), problem)
    verdict = (f"{decision.verdict}: {decision.because}", VERDICT_STYLES[decision.exit_code])
    say(console, verdict, f" (from {old} to {new})")
    say(console, f"Report: {out / PAGE}")
