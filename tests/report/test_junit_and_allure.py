import json
from xml.etree import ElementTree

import pytest
from report.samples import baseline, recorded, result, run

from conformance.report.publish import publish


def allure(folder):
    tests = [json.loads(path.read_text()) for path in folder.glob("allure-results/*-result.json")]
    return {test["fullName"]: test for test in tests}


@pytest.mark.parametrize(
    ("subject", "known", "tags", "status"),
    [
        (result(), None, [], "passed"),
        (result(verdict="fail"), None, ["failure"], "failed"),
        (result(verdict="flaky"), None, ["failure"], "failed"),
        (result(verdict="error"), baseline({}), ["error"], "broken"),
        (result(verdict="unsupported"), None, ["skipped"], "skipped"),
        (result(verdict="fail"), baseline({}), ["skipped"], "skipped"),
        (result(verdict="fail", level="advisory"), None, ["skipped"], "skipped"),
        (result(), baseline({}), ["failure"], "failed"),
    ],
)
def test_states(tmp_path, subject, known, tags, status):
    publish(run(subject, result("ttl/other")), tmp_path, known)
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [child.tag for child in root.find(".//testcase[@name='ttl/a']")] == tags
    assert (root.get("tests"), root.get("failures")) == ("2", str(tags.count("failure")))
    assert allure(tmp_path)["ttl/a [job]"]["status"] == status


def test_an_interrupted_run_is_not_green(tmp_path):
    publish(run(result(), complete=False), tmp_path, None)
    assert "interrupted" in ElementTree.parse(tmp_path / "junit.xml").find(".//error").text
    assert allure(tmp_path)["the run [gate]"]["status"] == "broken"


def test_history_ids_follow_a_case_across_versions(tmp_path):
    ids = []
    for version, verdict in (("v1", "pass"), ("v2", "fail")):
        publish(run(result(verdict=verdict), result(dialect="tfjob"), version=version), tmp_path, None)
        ids.append({name: test["historyId"] for name, test in allure(tmp_path).items()})
    assert ids[0] == ids[1]
    assert len(set(ids[0].values())) == len(list(tmp_path.glob("allure-results/*-result.json"))) == 2
    assert "operator_version=v2\n" in (tmp_path / "allure-results/environment.properties").read_text()


def test_allure_has_steps_attachments_links_and_severity(tmp_path):
    real = recorded(out := tmp_path / "out")
    publish(real, out, None)
    test = allure(out)["logs/kept-after-backoff-limit [job]"]
    assert [step["status"] for step in test["steps"]].count("failed") == 1
    assert {"name": "severity", "value": "normal"} in test["labels"]
    assert test["links"][0]["url"] == real.results[0].basis
    texts = {each["name"]: (out / "allure-results" / each["source"]).read_text() for each in test["attachments"]}
    assert "kind: Job" in texts["job.yaml"]
    assert "Failed" in texts["timeline"]


def test_a_damaged_timeline_costs_only_its_picture(tmp_path):
    real = recorded(out := tmp_path / "out")
    next(out.rglob("timeline.jsonl")).write_text('{"type": "header", "t": 0, "format": 1}\n')
    assert publish(real, out, None).exit_code == 1
    assert [each["name"] for each in allure(out).popitem()[1]["attachments"]] == ["job.yaml", "case"]
