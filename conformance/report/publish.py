"""Writing every rendering of a run into its folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from conformance import ownfiles
from conformance.cluster.workspace import workspace
from conformance.gate.standing import Gate, gate
from conformance.judge.results import Level, Run
from conformance.redaction.redactor import SHARED
from conformance.report.junit import junit
from conformance.report.markdown import summary
from conformance.report.wording import operator_name
from conformance.store.baseline import Baseline
from conformance.store.evidence import Sheet
from conformance.store.outfolder import hold
from conformance.store.runs import ALLURE, JUNIT, PAGE, RESULTS, SUMMARY, write_file, write_run, writing
from conformance.store.scrub import scrub
from conformance.store.secrets import without_secrets


def publish(run: Run, out: Path, baseline: Baseline | None, level: Level = "extended") -> Gate:
    with hold(out):
        judged = gate(save(run, out), baseline, level, out)
        render([Sheet(operator_name(run.environment), out, judged)], out)
    return judged


def save(run: Run, out: Path) -> Run:
    """Write `results.json`, take secrets out of the folder, and return the run as it was saved."""
    run = without_secrets(run, SHARED.values)
    with writing(out):
        ownfiles.claim(out / RESULTS)
        write_run(run, out)
        secrets = scrub(run, out)
    if secrets:
        write_run(run := without_secrets(run, secrets), out)
    return run


def warm_up() -> None:
    """The renderers are slow to load, so a run loads them while its trials wait."""
    from conformance.report import allure, html  # noqa: F401

    html.compile_templates()


def render(sheets: Sequence[Sheet], out: Path) -> None:
    from conformance.report.allure import write_allure
    from conformance.report.html import page

    with writing(out):
        write_file(ownfiles.claim(out / JUNIT), junit({sheet.name: sheet.gate for sheet in sheets}))
        write_file(ownfiles.claim(out / SUMMARY), "\n".join(summary(sheet.gate) for sheet in sheets))
        write_file(ownfiles.claim(out / PAGE), page(sheets, out))
    with writing(out / ALLURE), workspace("report") as space:  # Allure names its files as it writes them
        write_allure(sheets, space.path / ALLURE)
        ownfiles.remove(out / ALLURE)
        (out / ALLURE).mkdir(exist_ok=True)
        for file in (space.path / ALLURE).iterdir():
            shutil.move(file, ownfiles.claim(out / ALLURE / file.name))
