"""The cases under template/ set every field of a pod and of a container, or say why not."""

import json

import pytest

from conformance import bundled
from conformance.spec import catalogue, podspec

TOO_NEW = "newer than Kubernetes 1.31, so an older CRD would make the whole case unsupported"
LEFT_OUT = {
    podspec.POD: {
        "ephemeralContainers": "a pod cannot be created with any",
        "hostname": "operators set it, for their replicas to find each other",
        "subdomain": "operators set it, for their replicas to find each other",
        "nodeName": "not allowed beside a scheduling gate",
        "restartPolicy": "the role's own policy decides; see restart/role-policy-overrides-template",
        "serviceAccount": "an old name for serviceAccountName, which the API server fills in",
        **dict.fromkeys(("evictionResponders", "hostnameOverride", "resources", "schedulingGroup"), TOO_NEW),
    },
    podspec.CONTAINER: {"restartPolicyRules": TOO_NEW},
}


@pytest.mark.parametrize("kind", LEFT_OUT)
def test_every_field_is_set_or_has_a_reason_not_to_be(kind):
    files = catalogue.load_matching(bundled.CASES, ["template/*"])
    pods = [role.pod for file in files for role in file.case.job.roles.values()]
    given = pods if kind == podspec.POD else [each for pod in pods for each in podspec.containers(pod)]
    known = json.loads(podspec.FIELDS_FILE.read_bytes())[kind]
    assert known.keys() - {name for each in given for name in each} == LEFT_OUT[kind].keys()
