"""Which refusals count, and whose fault the others are. The texts have the forms that Kubernetes 1.34 gives."""

from types import SimpleNamespace

import pytest
from scripts import Script, plan_for

from conformance.errors import InputError
from conformance.judge.entries import Answered
from conformance.judge.refusals import Refusal
from conformance.kube.rest import ApiError
from conformance.operator.model import Neighbours
from conformance.trial.writes import UnknownFieldError, apply_within, refusal_in

DENIED = 'admission webhook "own.example" denied the request: '
INVALID = 'TrainJob "a" is invalid: spec.trainer.numNodes: Invalid value: '
RULE = (422, INVALID + "0: must be positive")
WEBHOOK = (403, DENIED + "spec.trainer.numNodes: Forbidden")
FOREIGN = (403, 'admission webhook "policy.example" denied the request: no host network')
PANIC = (500, DENIED + "panic: runtime error: index out of range [0] with length 0 [recovered]")
ANNOTATION = 'Job.batch "a" is invalid: patch: Invalid value: "{}": json: cannot unmarshal number into Go struct field'
PATCH = {"patch": {"policy": {"ttlSecondsAfterFinished": 1}}}


def owning(*names):
    return SimpleNamespace(owns_webhook=lambda name: name in names)


def refusal(status, text, *neighbours):
    return refusal_in(ApiError("PATCH job", status, text), Neighbours(owning("own.example"), neighbours))


def submitted(fields, *steps, **options):
    script = Script(*steps, **options)
    del script.entries[2:]
    return script.add("submitted", job="main", manifests=[], **fields).add("landed", step=0, **fields)


SORTS = [
    (*RULE, "validation", "pass"),
    (422, INVALID + '"x": Unsupported value: "x": supported values: "y"', "validation", "pass"),
    (
        422,
        "jobs \"a\" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no",
        "policy",
        "pass",
    ),
    (*WEBHOOK, "webhook", "pass"),
    (422, DENIED + 'JobSet "panic" is invalid: <nil>: Internal error: no such role', "webhook", "pass"),
    (429, "Cannot evict pod as it would violate the pod's disruption budget.", "budget", "pass"),
    (*PANIC, "panic", "fail"),
    (422, INVALID + '"integer": spec.keepFor in body must be of type string: "integer"', "malformed", "error"),
    (422, ANNOTATION + " ObjectMeta.metadata.annotations of type string", "malformed", "error"),
    (400, DENIED + "json: cannot unmarshal string into Go struct field", "malformed", "error"),
    (500, "failed to create typed patch object (n/a): .spec.size: expected numeric, got string", "malformed", "error"),
    (403, 'jobs "a" is forbidden: User "me" cannot patch resource "jobs"', "rights", "error"),
    (403, DENIED + 'runtimes "a" is forbidden: User "operator" cannot get resource "runtimes"', "rights", "error"),
    (403, 'jobs "a" is forbidden: exceeded quota: q, requested: count/jobs=1', "quota", "error"),
]


@pytest.mark.parametrize(("status", "text", "sort", "verdict"), SORTS)
@pytest.mark.parametrize("is_old", [False, True])
def test_only_a_proper_refusal_meets_a_case_that_foresees_one(status, text, sort, verdict, is_old):
    fields = {"rejected": text} if is_old else refusal(status, text).fields()
    assert Refusal.on(Answered(**fields)).sort == sort
    scripts = [
        Script(PATCH | {"expect": "rejected"}).add("landed", step=1, **fields),
        Script(PATCH, "eventually: {anyOf: [{job: Deleted}, {patch: rejected}]}").add("landed", step=1, **fields),
        submitted(fields, "eventually: {job: [Rejected, Failed]}"),
    ]
    assert [each.verdict() for each in scripts] == [verdict] * 3
    assert verdict == "pass" or text in scripts[0].trial().message


def test_a_webhook_that_breaks_down_has_refused_nothing():
    assert refusal(500, DENIED + "the cache is not started").flaw
    assert refusal(500, 'failed calling webhook "own.example": EOF') is None


@pytest.mark.parametrize(
    ("refused", "of_job", "of_change"),
    [
        (refusal(*WEBHOOK), "fail", "fail"),
        (refusal(*PANIC), "fail", "fail"),
        (refusal(*FOREIGN), "error", "error"),
        (refusal(500, PANIC[1].replace("own.", "policy.")), "error", "error"),
        (refusal(*WEBHOOK, owning("own.example")), "error", "fail"),
        (refusal(403, DENIED + 'spec.mode: Unsupported value: "new"'), "error", "error"),
        (refusal(*RULE), "error", "fail"),
    ],
)
def test_who_is_blamed_for_a_refusal_that_was_not_foreseen(refused, of_job, of_change):
    assert submitted(refused.fields(), "eventually: {job: Running}").verdict() == of_job
    assert Script(PATCH, "eventually: {job: Running}").add("landed", step=1, **refused.fields()).verdict() == of_change


def test_a_users_own_file_may_well_deserve_its_refusal():
    script = submitted(refusal(*WEBHOOK).fields(), "eventually: {job: Running}")
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "mine"}}
    script.plan = script.plan.model_copy(update={"manifest": [config]})
    assert script.verdict() == "error"


@pytest.mark.parametrize(("words", "verdict"), [("numNodes", "pass"), ("numProcPerNode", "fail")])
def test_a_refusal_must_give_the_reason_that_the_case_names(words, verdict):
    fields = refusal(*WEBHOOK).fields()
    of_job = submitted(fields, {"eventually": {"job": "Rejected", "refusal": words}}).trial()
    patched = Script(PATCH, {"eventually": {"patch": "rejected", "refusal": words}}).add("landed", step=1, **fields)
    for trial in (of_job, patched.trial()):
        assert (trial.verdict, WEBHOOK[1] in trial.seen) == (verdict, verdict == "fail")
        assert f"the refusal says '{words}'" in trial.steps[-1].text


@pytest.mark.parametrize(("status", "verdict"), [(422, "pass"), (403, "fail")])
def test_a_refusal_must_have_the_code_that_the_case_names(status, verdict):
    fields = refusal(status, WEBHOOK[1]).fields()
    of_job = submitted(fields, {"eventually": {"job": "Rejected", "refusalCode": 422}}).trial()
    patched = Script(PATCH, {"eventually": {"patch": "rejected", "refusalCode": 422}}).add("landed", step=1, **fields)
    for trial in (of_job, patched.trial()):
        assert (trial.verdict, "HTTP status 403" in trial.seen) == (verdict, verdict == "fail")


def test_a_job_that_was_accepted_has_no_refusal():
    script = Script({"eventually": {"job": ["Rejected", "Failed"], "refusal": "numNodes"}})
    assert script.job("Failed").at(10).close(1).verdict() == "fail"


@pytest.mark.parametrize(("key", "value"), [("refusal", "numNodes"), ("refusalCode", 422)])
def test_refusal_must_say_of_what(key, value):
    with pytest.raises(InputError, match=f"'{key}' needs job: Rejected"):
        plan_for([{"eventually": {key: value}}])


def test_a_field_that_a_supporting_objects_schema_lacks_is_named():
    def apply(*_):
        detail = 'failed to create typed patch object (n/a; Kind=Runtime): .spec.jobs[name="node"].novel: '
        raise ApiError("PATCH runtime", 500, detail + "field not declared in schema")

    with pytest.raises(UnknownFieldError, match=r"schema for Runtime has no spec.jobs\[name=node\].novel$"):
        apply_within(SimpleNamespace(apply=apply), "n", {"kind": "Runtime", "metadata": {"name": "a"}})
