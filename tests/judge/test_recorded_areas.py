"""Cases about one API never run on the reference operator, so recorded timelines are their only red and green."""

import gzip
import json
from pathlib import Path

import pytest

from conformance import bundled
from conformance.spec import catalogue
from tools.mutants import as_played

TIMELINES = Path(__file__).parents[1] / "timelines"


def recorded_case(path):
    with gzip.open(path) as lines:
        return json.loads(next(lines))["plan"]["case"]


@pytest.mark.parametrize("area", ["jobset", "mpi", "volcano"])
def test_each_case_as_it_is_today_is_recorded_on_a_release_and_on_a_changed_build(area):
    """`make mutants` judges them, which is too slow for here."""
    lacking = []
    for file in catalogue.load_matching(bundled.CASES, [f"{area}/*"]):
        paths = TIMELINES.glob(f"*/*/{file.id}/*.jsonl.gz")
        current = (path for path in paths if as_played(recorded_case(path)) == as_played(file.case.to_json()))
        if {"-with-" in path.relative_to(TIMELINES).parts[0] for path in current} != {True, False}:
            lacking.append(file.id)
    assert lacking == []
