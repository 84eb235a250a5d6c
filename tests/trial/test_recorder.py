import base64
import json

import pytest
from scripts import UP, Script

from conformance.judge import timeline
from conformance.judge.entries import parse
from conformance.judge.replay import judge, judge_file
from conformance.report.publish import publish
from conformance.store.runs import rejudge
from conformance.trial.recorder import Recorder

TOKEN = "hf_madeUpValue123456"
JOB = {"roles": {"leader": {"env": {"HF_TOKEN": TOKEN, "PIN_PASSWORD": "q7z"}}}}


def record(folder, script, check=lambda text: None):
    (path := folder / timeline.FILE_NAME).parent.mkdir(parents=True, exist_ok=True)
    recorder = Recorder(path, script.plan, "ns")
    for entry in json.loads(json.dumps(script.entries[1:])):
        entry.get("object", {}).get("metadata", {})["resourceVersion"] = "1"
        recorder.now = lambda t=entry["t"]: t
        recorder.add(parse(entry))
        check(path.read_text())
    recorder.close()
    return recorder.trial()


def about_the_token(condition):
    script = Script({"eventually": {"pod": "leader", **condition}, "within": 5}, job=JOB).pod("Running")
    variables = [{"name": name, "value": value} for name, value in JOB["roles"]["leader"]["env"].items()]
    script.entries[-1]["object"]["spec"]["containers"][0]["env"] += variables
    script.add("log", uid="p1", pod="p1", text=f"I read {TOKEN} {'.' * 66}", truncated=False)
    return script.at(6).close(1)


def has_no_token(text):
    assert not any(part in text for part in (TOKEN[-12:], "q7z"))


CLAIMS = [
    ({"env": {"HF_TOKEN": TOKEN}}, "pass"),
    ({"env": {"HF_TOKEN": "hf_somethingElse"}}, "fail"),
    ({"env": {"PIN_PASSWORD": "other"}}, "fail"),
    ({"where": f"env.HF_TOKEN == '{TOKEN}'"}, "pass"),
    ({"where": "env.HF_TOKEN.startsWith('hf_')"}, "pass"),
    ({"where": "size(env.HF_TOKEN) == 10"}, "fail"),
    ({"log": f"read {TOKEN}"}, "pass"),
    ({"log": "read hf_"}, "pass"),
    ({"log": "redacted"}, "fail"),
    ({"log": "absent"}, "fail"),
]


@pytest.mark.parametrize(("condition", "verdict"), CLAIMS, ids=str)
def test_a_claim_about_a_credential_is_judged_on_its_value_which_is_never_written(tmp_path, condition, verdict):
    live = record(tmp_path, about_the_token(condition), has_no_token)
    has_no_token(live.model_dump_json() + (tmp_path / timeline.FILE_NAME).read_text())
    assert live.verdict == verdict
    assert rejudge(tmp_path).results[0].trials == [live.model_copy(update={"evidence": "."})]


@pytest.mark.parametrize(("condition", "verdict"), CLAIMS[3:6], ids=str)
def test_an_older_timeline_keeps_its_verdict_when_a_report_redacts_it(tmp_path, condition, verdict):
    entries = about_the_token(condition).add("end").entries
    (path := tmp_path / "evidence/a" / timeline.FILE_NAME).parent.mkdir(parents=True)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    run = rejudge(tmp_path)
    (tmp_path / "results.json").write_text(run.model_dump_json())
    publish(run, tmp_path, None)
    has_no_token(path.read_text())
    assert run.results[0].verdict == rejudge(tmp_path).results[0].verdict == verdict


def test_a_timeline_is_judged_afresh_where_the_value_does_not_matter(tmp_path):
    live = record(tmp_path, about_the_token({"phase": "Running"}))
    entries = timeline.read_timeline(tmp_path / timeline.FILE_NAME)
    assert "trial" not in entries[-1]
    assert judge(entries, Script({"eventually": {"pod": "leader", "phase": "Running"}, "within": 5}).plan) == live


def test_variants_that_differ_in_a_credential_stay_apart(tmp_path):
    for number, (token, phase) in enumerate({TOKEN: "Running", TOKEN[::-1]: "Pending"}.items(), 1):
        script = Script({"eventually": UP["given"], "within": 5}, job={"roles": {"leader": {"env": {"TOKEN": token}}}})
        script.plan = script.plan.model_copy(update={"variant": f"value={token}"})
        record(tmp_path / f"job_variant{number}", script.pod(phase).at(6).close(1), has_no_token)
    assert rejudge(tmp_path).results[0].verdict == "fail"


def test_a_watched_secret_is_hidden_also_in_what_came_before_it(tmp_path):
    script = Script({"eventually": {"job": "Failed"}}).pod("Running", annotations={"copy": TOKEN})
    data = base64.b64encode(TOKEN.encode()).decode()
    record(tmp_path, script.object("s", "Secret", data={"ssh": data}).job("Failed"))
    text = (tmp_path / timeline.FILE_NAME).read_text()
    assert (TOKEN in text, data in text, rejudge(tmp_path).results[0].verdict) == (False, False, "pass")


@pytest.mark.parametrize(
    ("limit", "value", "text"), [("MAX_ENTRIES", 20, str), ("MAX_BYTES", 50_000, lambda _: "x" * 1000)]
)
def test_log_reads_count_towards_the_limits(tmp_path, monkeypatch, limit, value, text):
    monkeypatch.setattr(timeline, limit, value)
    script = Script({"never": {"pod": "leader", "log": "absent"}, "for": 5}).pod("Running")
    for number in range(200):
        script.add("log", uid="p1", pod="p1", text=text(number), truncated=False)
    trial = record(tmp_path, script.at(6).close(1))
    assert (trial.verdict, "truncated at the limit" in trial.message) == ("error", True)
    assert len(timeline.read_timeline(tmp_path / timeline.FILE_NAME)) < 60


@pytest.mark.parametrize("where", ["pod", "secret"])
def test_a_spec_that_seemed_clean_is_searched_again_for_a_later_credential(tmp_path, where):
    script = Script("eventually: {job: Running}").pod("Pending", script="plainword")
    if where == "secret":
        script.object("s", "Secret", stringData={"key": "plainword"})
    script.pod("Running", script="plainword", annotations={"password": "plainword"} if where == "pod" else {})
    record(tmp_path, script.pod("Running", script="plainword"))
    assert "plainword" not in (tmp_path / timeline.FILE_NAME).read_text()


@pytest.mark.parametrize(("between", "verdict"), [(None, "pass"), ({"type": "gap", "reason": "cut"}, "error")])
def test_a_test_that_goes_on_is_judged_as_its_whole_timeline_is(tmp_path, between, verdict):
    steps = [{"submit": {}}, UP, {"submit": {"as": "twin"}}, {"eventually": {"of": "twin", "pod": "all"}}]
    whole = Script(*steps).plan
    plans = [
        whole.model_construct(
            **{name: getattr(whole, name) for name in whole.model_fields_set}
            | {"case": whole.case.model_copy(update={"steps": whole.case.steps[:n]}), "stepwise": True}
        )
        for n in range(1, 5)
    ]
    script = Script(*steps).pod("Running").add("submitted", job="twin", manifests=[], uid="twin").act(2)
    entries = script.pod("Running", "p2", owner="twin").entries
    recorder = Recorder(path := tmp_path / timeline.FILE_NAME, plans[0], "ns")
    for position, own in enumerate((entries[1:5], [entries[5], between], entries[6:9], entries[9:])):
        recorder.extend(plans[position])
        for entry in ({"type": "begin", "step": position}, *filter(None, own)):
            entry.get("object", {}).get("metadata", {})["resourceVersion"] = "1"
            recorder.add(parse(entry))
        assert recorder.referee.passing
    recorder.close()
    assert recorder.trial().verdict == verdict and recorder.trial() == judge_file(path)[1]


def test_a_timeline_with_no_credential_is_not_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(Recorder, "_written", lambda _: pytest.fail("a large one would take hundreds of megabytes"))
    used = {"cpu": {"operator": 1.5}, "calls": {"POST secrets": 1}, "wrote_at": 1, "wrote": "POST secrets"}
    script = Script("eventually: {quiet: 3s}").pod("Running").pod("Running").at(5).add("sample", **used)
    assert record(tmp_path, script).verdict == "pass"
