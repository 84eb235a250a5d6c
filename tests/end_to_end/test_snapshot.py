import pytest

pytestmark = pytest.mark.cluster

CASE = """\
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: unwatched}, spec: {hard: {secrets: "7"}}}
  - eventually: {pod: leader, phase: Running}
"""


def test_a_change_that_no_case_looks_for_fails_the_gate_until_it_is_accepted(conformance):
    flags, file = ("--cases", conformance.case("runs", CASE)), conformance.folder / "snapshot.yaml"
    assert conformance.run(*flags, "--account").code == 0
    assert conformance("snapshot", conformance.out).code == 0
    learnt = file.read_text()
    assert "ResourceQuota unwatched" in learnt
    file.write_text(learnt.replace("spec.restartPolicy: Never", "spec.restartPolicy: Always"))

    assert conformance.run(*flags, "--snapshot", file).code == 1
    assert "Gate failed: 1 difference from the snapshot" in conformance.text
    assert "as made: spec.restartPolicy was `Always`, is `Never`" in conformance.text
    assert (conformance.verdicts, len(conformance.results["runs"]["rechecks"])) == ({"runs": "pass"}, 4)
    assert conformance("snapshot", conformance.out).code == 0
    assert "spec.restartPolicy: Never" in file.read_text()
