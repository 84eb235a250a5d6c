import jsonschema
import pytest

from conformance import bundled
from conformance.judge.results import Environment, Result, Run
from conformance.spec import catalogue
from conformance.spec.model import read_document
from conformance.store.baseline import load_baseline
from tools.generate import generated
from tools.matrix import RED, load_matrix, missing_cases
from tools.matrix_page import _parity, reproduced
from tools.parity import differences
from tools.schemas import schemas

MATRIX = load_matrix()


@pytest.fixture(scope="module")
def wanted():
    return generated()


def test_generated_files_are_current(wanted):
    assert [path.name for path, text in wanted.items() if path.read_text() != text] == [], "run make generate"


@pytest.mark.parametrize(
    ("schema", "folder"),
    [
        ("case", bundled.CASES),
        ("dialect", bundled.DIALECTS),
        ("operator", bundled.OPERATORS),
        ("baseline", bundled.BASELINES),
    ],
)
def test_the_schemas_accept_what_is_shipped_and_refuse_a_stray_key(schema, folder):
    validator = jsonschema.Draft202012Validator(schemas()[schema])
    for path in catalogue.yaml_files(folder):
        data = read_document(path).data
        assert [error.message for error in validator.iter_errors(data)] == [], path
    assert not validator.is_valid(data | {"stray": 1})


def test_every_red_cell_has_a_cause_and_every_cause_a_cell():
    red = [(run, result) for run in MATRIX.all_runs for result in run.results if result.verdict in RED]
    assert [(run.environment.operator_version, r.case, r.dialect) for run, r in red if not MATRIX.cause(run, r)] == []
    assert [cause.why for cause in MATRIX.causes if not MATRIX.cells(cause)] == []
    assert [cause.why for cause in MATRIX.causes if not (cause.reports or cause.source)] == []


def test_every_shipped_pin_has_an_identity():
    entries = [entry for path in bundled.BASELINES.glob("*.yaml") for entry in load_baseline(str(path)).known]
    assert {entry.case for entry in entries for pin in entry.pins or () if not pin.id} == set()


def test_no_shipped_baseline_falls_behind_the_catalogue(wanted):
    assert set(bundled.BASELINES.glob("*.yaml")) - wanted.keys() == set()


def test_the_matrix_covers_the_catalogue_and_every_dialect():
    cases = catalogue.load_cases(bundled.CASES)
    for run in MATRIX.newest:
        assert missing_cases(run, cases) == set(), run.environment.operator
    assert {file.id for file in cases} <= {result.case for run in MATRIX.runs for result in run.results}
    judged = {result.dialect for run in MATRIX.newest for result in run.results if result.verdict == "pass"}
    assert judged == {dialect.name for dialect in catalogue.known_dialects() if dialect.verified_on}
    assert len(reproduced(MATRIX)) >= 25


@pytest.mark.parametrize(
    ("local", "kind", "different"),
    [("pass", "pass", 0), ("fail", "fail", 0), ("pass", "fail", 1), ("error", "error", 1)],
)
def test_parity(local, kind, different):
    def run(node, verdict):
        result = Result(case="a/b", dialect="job", level="core", verdict=verdict, message="")
        return Run(environment=Environment(operator="x", node=node), results=[result])

    assert len(differences(run("scripted", local), run("real", kind))) == different


def test_a_cell_that_only_kind_has_is_no_difference():
    def run(node, cases):
        results = [Result(case=each, dialect="job", level="core", verdict="pass", message="") for each in cases]
        return Run(environment=Environment(operator="x", node=node), results=results)

    assert _parity(run("scripted", "a"), run("real", "ab")) == "1 results, 0 different"
