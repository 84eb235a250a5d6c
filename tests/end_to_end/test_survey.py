import json

import pytest
import yaml

from conformance import bundled

pytestmark = pytest.mark.cluster

# No case asks for one process on each node, so only a generated boundary value meets this defect.
ONE_MEANS_AUTO = """\
import sys
sys.path.insert(0, sys.argv.pop(1))
from reference_operator.controller import Controller
usual = Controller.processes
Controller.processes = lambda self: "auto" if usual(self) == "1" else usual(self)
import reference_operator.__main__
"""
EXAMPLE = """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: example, namespace: kube-system}
spec:
  unheardOf: 1
  pytorchReplicaSpecs:
    Master: {template: {spec: {nodeName: any, containers: [{name: pytorch, image: busybox}]}}}
"""
CHOSEN = ("--dialect=pytorchjob", "--case=survey/plain/spec.elasticPolicy.nProcPerNode=*")


def test_a_defect_that_only_a_generated_submission_meets_fails_the_gate(conformance):
    operator = yaml.safe_load((bundled.OPERATORS / "reference.yaml").read_text())
    operator["survey"] = {"examples": ["*.example"]}
    (file := conformance.folder / "operator.yaml").write_text(yaml.safe_dump(operator))
    (conformance.folder / "mnist.example").write_text(EXAMPLE)
    (conformance.folder / "broken.example").write_text("a: [")
    flags = (f"--operator={file}", f"--source={conformance.folder}", *CHOSEN)
    assert conformance.run(*flags, "--case=survey/mnist", "--account").code == 0, conformance.text
    assert "The survey leaves out" in conformance.text
    outcomes = {each["case"].rpartition("=")[2]: each["message"] for each in conformance.report["survey"]}
    assert [outcomes[each] for each in ("1", "0", "survey/mnist")] == ["admitted", "refused", "admitted"]
    [example] = conformance.out.glob("evidence/survey/pytorchjob/mnist-????????/account.json")
    assert '"Pod ' not in example.read_text()
    sections = json.loads(example.read_text())["sections"]
    assert sections["admission"] == {"PyTorchJob": r'admitted; warning "unknown field \"spec.unheardOf\""'}
    assert "POST pods" in sections["writes at first"]
    assert "POST services" not in sections["writes when woken at rest"]
    assert conformance("snapshot", conformance.out).code == 0

    (conformance.folder / "defect.py").write_text(ONE_MEANS_AUTO)
    operator["processes"][0]["command"] = ["${python}", "${here}/defect.py", "${fixtures}"]
    file.write_text(yaml.safe_dump(operator))
    assert conformance.run(*flags, "--case=survey/plain/spec.nprocPerNode=*", "--snapshot=snapshot.yaml").code == 1
    assert "env[PET_NPROC_PER_NODE] was `1`, is `auto`" in conformance.text
    check = conformance.report["snapshot"]
    assert {case for each in check["differences"] for case in each["cases"]} == {CHOSEN[1][7:-1] + "1"}
    assert "survey/plain/spec.nprocPerNode=Not_a_name" in check["unknown"]  # new, and so no difference
