"""`--failed RUN`: the settings that run again what was red or not judged there."""

import shlex
from dataclasses import replace
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.results import Run
from conformance.operator.provide import check
from conformance.store.runs import file_of, read_run
from conformance.suite.settings import Settings


def only_failed(settings: Settings, path: Path, has_out: bool) -> Settings:
    run, folder = read_run(path), file_of(path).parent
    red = [each for each in run.results if each.verdict in ("fail", "flaky", "error")]
    cells = frozenset((case, each.dialect) for each in red for case in each.exposed_by or [each.case])
    if not cells:
        raise InputError(f"nothing was red or left unjudged in {path}")
    operator, template = check(settings.operator, settings.cluster).spec.name, str(settings.template or "")
    if operator not in (run.environment.operator, "installed") or bool(template) != bool(run.environment.template):
        what = run.environment.operator + (f" and {run.environment.template}" if run.environment.template else "")
        raise InputError(f"{path} is a run of {what}; give the same flags again: {_command(run, path)}")
    if settings.out.resolve() == folder.resolve():
        if has_out:
            raise InputError(f"this would overwrite the full report in {folder}; choose another --out")
        settings = replace(settings, out=settings.out.with_name(f"{settings.out.name}-failed"))
    return replace(settings, cells=cells)


def _command(run: Run, path: Path) -> str:
    """A result's own command, without its choice of a case."""
    rerun = next((each.rerun for each in run.results if each.rerun.startswith("conformance run ")), "conformance run")
    return f"{rerun.partition(' --case ')[0].partition(' --dialect ')[0]} --failed {shlex.quote(str(path))}"
