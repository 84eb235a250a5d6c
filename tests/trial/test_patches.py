"""A step that changes a job, while another controller writes to it too."""

from types import SimpleNamespace

import pytest
from scripts import plan_for

from conformance.kube.rest import ApiError
from conformance.spec import paths


class Server:
    """Another controller writes between the step's first read and its first write."""

    def __init__(self, job):
        self.job, self.raced = job, False

    def path_of(self, *_):
        return "job"

    def get(self, _):
        return paths.merged({}, self.job)

    def call(self, method, path, patch, query, content_type):
        if not self.raced:
            self.raced = True
            theirs = {"metadata.resourceVersion": "2", "spec.parallelism": 5, "spec.template.spec.volumes[name=b]": {}}
            for field, value in theirs.items():
                paths.write(self.job, field, value)
        if patch["metadata"].get("resourceVersion", "2") != "2":
            raise ApiError(path, 409, "the object has been modified")
        self.job = paths.merged(self.job, patch)
        return self.job


@pytest.mark.parametrize(
    ("step", "volumes"),
    [({"suspend": "main"}, "ab"), ({"patch": {"roles": {"leader": {"pod": {"volumes": [{"name": "c"}]}}}}}, "abc")],
)
def test_the_other_controllers_write_stays(step, volumes):
    plan = plan_for([step, {"eventually": {"job": "Failed"}}], "job")
    metadata = {"name": "j", "namespace": "n", "uid": "u", "resourceVersion": "1"}
    spec = {"parallelism": 1, "template": {"spec": {"volumes": [{"name": "a"}]}}}
    server = Server({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec})
    cached = SimpleNamespace(raw=server.get(""), deleted=False)
    trial = SimpleNamespace(
        api=server,
        observed=SimpleNamespace(job=lambda _: cached),
        plan=plan,
        await_version=lambda _: None,
    )
    plan.steps[1].action.perform(trial)
    spec = server.job["spec"]
    assert (spec["parallelism"], "".join(each["name"] for each in spec["template"]["spec"]["volumes"])) == (5, volumes)
    assert spec.get("suspend", False) == ("suspend" in step)
