"""Writing every rendering of a run into its folder."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.results import Level, Run
from conformance.report.baseline import Baseline
from conformance.report.evidence import Sheet, scrub
from conformance.report.gate import Gate, gate
from conformance.report.junit import junit
from conformance.report.markdown import summary
from conformance.report.store import GENERATOR, RESULTS, read_run, without_secrets, write_file, write_run, writing
from conformance.report.wording import operator_name

PAGE, JUNIT, SUMMARY, ALLURE = "index.html", "junit.xml", "summary.md", "allure-results"


def publish(run: Run, out: Path, baseline: Baseline | None, level: Level = "extended") -> Gate:
    judged = gate(save(run, out), baseline, level, out)
    render([Sheet(operator_name(run.environment), out, judged)], out)
    return judged


def save(run: Run, out: Path) -> Run:
    """Write `results.json`, take secrets out of the folder, and return the run as it was saved."""
    write_run(run, out)
    with writing(out):
        secrets = scrub(run, out)
    run = without_secrets(run, secrets)
    if secrets:
        write_run(run, out)
    return run


def warm_up() -> None:
    """The renderers are slow to load, so a run loads them while its trials wait."""
    from conformance.report import allure, html  # noqa: F401

    html.compile_templates()


def render(sheets: Sequence[Sheet], out: Path) -> None:
    from conformance.report.allure import write_allure
    from conformance.report.html import page

    write_file(out / JUNIT, junit({sheet.name: sheet.gate for sheet in sheets}))
    write_file(out / SUMMARY, "\n".join(summary(sheet.gate) for sheet in sheets))
    write_file(out / PAGE, page(sheets, out))
    with writing(out / ALLURE):
        write_allure(sheets, out / ALLURE)


def check_out(out: Path, *also: str) -> None:
    """Refuse a folder in which a report, or the names in `also`, would replace something other than a report."""
    with contextlib.suppress(InputError):
        read_run(out / RESULTS)
        return
    ours = (out / PAGE).is_file() and GENERATOR.encode() in (out / PAGE).read_bytes()[:1024]
    for name in () if ours else (RESULTS, PAGE, JUNIT, SUMMARY, ALLURE, *also):
        if (out / name).exists():
            raise InputError(f"{out / name} is not part of a conformance report; move it, or choose another --out")
