"""The causes of the published matrix, in the form that ships with the harness."""

import json

from conformance.gate.accept import as_pins
from conformance.spec.model import Json
from tools.matrix import Cause, Matrix


def causes_file(matrix: Matrix) -> str:
    rows = [json.dumps(_entry(matrix, cause)) for cause in matrix.causes]
    return "[\n" + ",\n".join(rows) + "\n]\n"


def _entry(matrix: Matrix, cause: Cause) -> Json:
    """`on` has, for each release, its place among all of them and the dialects. No steps means any step."""
    cells: dict[tuple[str, str], Json] = {}
    for place, run in enumerate(matrix.all_runs):
        for result in run.results:
            is_red = result.verdict in ("fail", "flaky") or (cause.racy and result.verdict == "pass")
            if is_red and cause.covers(run, result) and matrix.cause(run, result) is cause:
                steps = [] if cause.racy or cause.any_step else as_pins(result.failing_steps)
                cell = cells.setdefault((result.case, str(steps)), {"case": result.case, "steps": steps, "on": {}})
                cell["on"].setdefault(run.environment.operator_version, [place, []])[1].append(result.dialect)
    fixed_in, others_red = matrix.green_on(cause)
    return {
        **cause.model_dump(include={"operator", "why", "reports", "source", "racy"}),
        "fixedIn": "" if others_red or cause.racy else fixed_in,
        "cells": list(cells.values()),
    }
