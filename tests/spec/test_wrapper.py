"""A job that another controller creates."""

import os
import subprocess

import pytest
from scripts import Script, plan_for

from conformance.errors import InputError
from conformance.spec import paths, workload
from conformance.spec.render import render, wrap

STEPS = [{"submit": {"through": "katib"}}, {"eventually": {"job": "Succeeded"}}]


def wrapped(dialect, fields=None, **role):
    rendered = render(plan_for(STEPS, dialect, {"roles": {"leader": role}}), "main", "busybox")
    return wrap("katib", rendered, fields or {}, {"container": "c", "primaryLabels": {"role": "boss"}})


def test_the_experiment_holds_an_unnamed_job_and_leaves_the_rest_to_katibs_defaults():
    template = wrapped("job").object["spec"]["trialTemplate"]
    assert template.keys() == {"retain", "primaryContainerName", "trialParameters", "trialSpec"}
    assert template["trialSpec"]["metadata"] == {
        "annotations": {"training-conformance/rate": "${trialParameters.rate}"}
    }
    variables = paths.read(template, "trialSpec.spec.template.spec.containers[0].env")
    assert {"name": workload.PRINT} in variables  # Katib refuses a Job with `value: ""`


def test_a_case_can_name_the_primary_pod():
    outer = wrapped("job", {"spec.trialTemplate.primaryPodLabels": "${primaryLabels}"}).object
    assert outer["spec"]["trialTemplate"]["primaryPodLabels"] == {"role": "boss"}


@pytest.mark.parametrize("code", [0, 3])
def test_the_workload_runs_when_katib_joins_its_words_and_appends_to_them(tmp_path, code):
    [runtime] = wrapped("trainjob", script=[code], print="it's accuracy=0.97").supporting
    main = paths.read(runtime, "spec.template.spec.replicatedJobs[0].template.spec.template.spec.containers[0]")
    words = " ".join(main["command"][2:]).replace("$$", "$").replace(workload.MOUNT, str(tmp_path))
    env = os.environ | {each["name"]: each.get("value", "") for each in main["env"]}
    ended = subprocess.run([*main["command"][:2], f"{words} 1>log 2>&1 && echo >done"], cwd=tmp_path, env=env)
    assert (ended.returncode, (tmp_path / "done").exists()) == (code, code == 0)
    assert (tmp_path / "log").read_text() == "it's accuracy=0.97\n"


@pytest.mark.parametrize(
    ("submit", "words"),
    [({"through": "katip"}, "did you mean 'katib'"), ({"wrapperFields": {"spec.x": 1}}, "goes with 'through' only")],
)
def test_a_mistake_is_named(submit, words):
    with pytest.raises(InputError, match=words):
        plan_for([{"submit": submit}, STEPS[1]])


def script_with_wrapper(step):
    script = Script(step)
    script.entries[2]["wrapper"] = {"uid": "experiment", "ownPods": {"suggests-for": "train"}}
    return script


@pytest.mark.parametrize(("owner", "verdict"), [("experiment", "pass"), ("another", "fail")])
def test_what_the_wrapper_owns_is_the_cases(owner, verdict):
    script = script_with_wrapper("eventually: {object: Trial}")
    script.object("t", "Trial", metadata={"ownerReferences": [{"uid": owner}]})
    assert script.at(10).close(1).verdict() == verdict


@pytest.mark.parametrize(("label", "verdict"), [("train", "pass"), ("other", "error")])
def test_only_the_wrappers_own_pods_are_not_held_against_the_job(label, verdict):
    script = script_with_wrapper("{always: {pod: all, count: 0}, for: 5s}")
    script.at(1).pod("Running", role="", owner="replicaset", labels={"suggests-for": label})
    assert script.at(5).close(1).verdict() == verdict
