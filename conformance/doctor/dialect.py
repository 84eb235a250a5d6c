"""The checks of a user's own dialects: on paper, against the CRD, and on the operator."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import yaml

from conformance.doctor.checkup import CannotTellError, Checkup
from conformance.errors import InputError
from conformance.judge.results import Trial
from conformance.operator.binary import crds_of
from conformance.operator.selection import Selection
from conformance.options import Options
from conformance.report.text import count, one_line
from conformance.spec import paths, render
from conformance.spec.claims import FEATURE, claims, made_by
from conformance.spec.dialect import DialectFile
from conformance.spec.dialect_checks import against_schema, fields, plain_job, require_sound
from conformance.spec.model import Json, Location
from conformance.spec.schema import schema_of
from conformance.suite.claims import play_claims, without_results
from conformance.suite.session import Session, open_session, own_dialects


def check_on_paper(checkup: Checkup, settings: Options, selection: Selection, manifests: list[Json]) -> None:
    for file in own_dialects(settings):
        if not checkup.check("Dialect", partial(_sound, file)):
            continue
        rendered = render.render_job(file.dialect, plain_job(file.dialect), settings.cluster.workload_image)
        shown = paths.with_texts([*rendered.supporting, rendered.job], lambda text: one_line(text, 70))
        for line in yaml.safe_dump_all(
            shown, default_flow_style=None, sort_keys=False, allow_unicode=True
        ).splitlines():
            checkup.note(line)
        crds = crds_of(selection.spec, selection.build) if selection.way == "binary" else manifests
        if schema := schema_of(crds, file.dialect):
            checkup.check("CRD", partial(_paths, file, schema))


def _sound(file: DialectFile) -> str:
    return f"{require_sound(file).name} can write each of its jobs. The plainest is sent like this, long texts cut:"


def _paths(file: DialectFile, schema: Json) -> str:
    if found := [f"{file.at(where)}: {what}" for where, what in against_schema(file.dialect, schema)]:
        raise (CannotTellError if file.dialect.verified_on else InputError)("\n".join(found))
    return f"it has the dialect's {count(len({path for _, path in fields(file.dialect)}), 'path')}"


def check_on_the_operator(checkup: Checkup, settings: Options, files: Sequence[DialectFile]) -> None:
    with ExitStack() as stack:
        sessions: list[Session] = []

        def basics() -> str:
            options, dialects = stack.enter_context(without_results(settings)), [each.dialect for each in files]
            sessions.append(stack.enter_context(open_session(options, dialects, lambda _: None, files)))
            return "the operator took a job, its pods were found, and its success and its failure were read"

        for file in files if checkup.check("Basics", basics) else ():
            keys = made_by(file.dialect)
            played = play_claims(sessions[0], file.dialect, keys)
            for key, (plan, trial) in played.items():
                checkup.check(key, partial(_claim, file, key, plan.id, trial))
            if unplayed := [key for key in keys if claims()[key].cases and key not in played]:
                checkup.note(f"Not played, as their cases need more of {file.dialect.name}: {', '.join(unplayed)}")


def _claim(file: DialectFile, key: str, case: str, trial: Trial) -> str:
    if trial.verdict == "pass":
        return f"held in {case}"
    name, listed = key.removeprefix(FEATURE), file.dialect.features
    where: Location = ("features", listed.index(name)) if name in listed else tuple(key.split("."))
    remedy = f"list {name} under `lacks`" if key.startswith(FEATURE) and name not in listed else "mend or remove that"
    raise CannotTellError(
        f"{file.at(where)}: did not hold in {case}: {one_line(trial.message)}\n"
        f"It stands for: {claims()[key].says}. If your API promises that, the operator is wrong; if not, {remedy}."
    )
