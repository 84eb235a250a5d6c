"""What `--suite scale`, `--size` and `--settings` make of a run, and where its pods may go."""

import json
from types import SimpleNamespace

import pytest
from scripts import plan_for

from conformance.cluster.local import controller_tuning
from conformance.errors import InputError
from conformance.operator.ledger import AuditLedger
from conformance.spec.operator import load_operator, presets
from conformance.suite.selection import complete_options, prepare
from conformance.trial.setup import Setup


def requests(**flags):
    suite = prepare(complete_options(flags))
    return [each for cell in suite.requests(suite.candidates).values() for each in cell]


@pytest.mark.parametrize(("size", "pods"), [(None, [100, 1000]), (5000, [500, 5000]), (20, [2, 20])])
def test_the_size_scales_every_variant(size, pods):
    found = requests(suite="scale", size=size, case=["scale/one-large-job", "scale/many-small-jobs"])
    assert [each.plan.pods for each in found] == pods * 2 and all(each.plan.metered for each in found)


@pytest.mark.parametrize("size", [20, 5000])
def test_every_shipped_case_is_valid_at_the_ends_of_the_range(size):
    assert max(each.plan.pods for each in requests(suite="scale", size=size)) >= size


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"size": 100}, "--size needs --suite scale"),
        ({"suite": "scale", "size": 5001}, "from 20 to 5000"),
        ({"suite": "scale", "n": 4}, "one case at a time"),
    ],
)
def test_bad_flags(flags, message):
    with pytest.raises(InputError, match=message):
        complete_options(flags)


def test_only_the_scale_suite_has_shipped_settings_unasked():
    asked = ({}, {"suite": "scale"}, {"suite": "scale", "settings": "tuned"})
    assert [complete_options(each).operator.settings for each in asked] == [None, "shipped", "tuned"]


def test_the_controller_manager_is_untuned_only_when_asked():
    assert controller_tuning(complete_options({"suite": "scale"}).cluster)
    assert not controller_tuning(complete_options({"settings": "shipped"}).cluster)


@pytest.mark.parametrize("name", presets())
def test_no_preset_raises_a_rate_limit_or_threads_as_shipped(name):
    shipped = load_operator(name).as_shipped().model_dump_json(include={"processes", "install"})
    assert not [word for word in ("qps", "burst", "thread", "rate-limit", "-concurrency") if word in shipped]


def test_tuning_that_names_nothing_is_a_mistake(tmp_path):
    (tmp_path / "mine.yaml").write_text("{name: a, dialects: [job], tuning: [--qps=9], processes: [{name: a}]}")
    with pytest.raises(InputError, match="'--qps=9' under 'tuning' is neither"):
        load_operator(str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize(
    ("pods", "metered", "owned", "allowed", "fake", "reason"),
    [
        (1000, True, False, False, {}, "it would start 1,000 real pods"),
        (1000, False, False, False, {}, "it would start 1,000 real pods"),
        (1000, False, False, False, {"nodeName": "fake"}, "it would start 1,000 real pods"),
        (100, True, False, False, {}, "it would start 100 real pods"),
        (1000, True, True, True, {}, "1,000 real pods do not fit"),
        (100, False, False, False, {}, None),
        (1000, True, False, True, {}, None),
        (1000, True, False, False, {"nodeName": "fake"}, None),
    ],
)
def test_many_real_pods_need_leave(pods, metered, owned, allowed, fake, reason):
    plan = plan_for([{"eventually": {"pod": "all"}}], job={"roles": {"worker": {"replicas": pods}}})
    setup = Setup(
        *(SimpleNamespace(owned=owned, scripted_node=False), None, SimpleNamespace(proxy=None), {"pytorchjob": None}),
        *(None, None, "", None, allowed),
        SimpleNamespace(fake_nodes=fake, lacks=lambda _: None),
        SimpleNamespace(cannot_lend=lambda _: None),
    )
    lack = setup.lacks(plan.model_copy(update={"metered": metered}))
    assert (lack and lack[0].partition(";")[0]) == reason


def test_the_audit_log_counts_one_controller_and_only_whole_lines(tmp_path):
    def line(client, verb, code=200, **target):
        times = {"requestReceivedTimestamp": "2026-01-01T00:00:00.0Z", "stageTimestamp": "2026-01-01T00:00:00.5Z"}
        event = {"userAgent": f"manager/v1/{client}", "verb": verb, "responseStatus": {"code": code}, **times}
        return json.dumps(event | {"objectRef": {"namespace": "ns", **target}}) + "\n"

    last = line("ours", "update", 409, resource="jobs", subresource="status")
    text = line("ours", "create", resource="pods") + line("others", "delete", resource="pods") + last
    ledger = AuditLedger(log := tmp_path / "audit.log", "ours")
    for written in (text[:-9], text):
        log.write_text(written)
        ledger.refresh()
    assert ledger.calls("ns") == {"POST pods": 1, "PUT jobs/status": 1}
    assert ledger.sums("ns") == {"conflicts": 1, "microseconds": 1_000_000}
