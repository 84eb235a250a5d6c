"""The differential gate, on accounts made from small timelines."""

import base64
import json
import random

import pytest
from report.samples import HOSTILE, command, result, run, saved, terminal

from conformance.errors import InputError
from conformance.gate.snapshot import CONFIRMING, differences, findings, learn
from conformance.gate.standing import gate
from conformance.judge.results import SnapshotCheck, Trial
from conformance.redaction.redactor import Redactor
from conformance.report.publish import publish
from conformance.report.sections import sentence
from conformance.report.wording import because
from conformance.spec import workload
from conformance.store.accounts import END, Account, Masks, Sampled, account, add_samples, trials_of
from conformance.store.merge import Source, merge
from conformance.store.runs import read_run
from conformance.store.snapshot import Snapshot, read_snapshot, write_snapshot
from conformance.trial.after_verdict import without_credentials

RUNNING = {"type": "Running", "status": "True", "reason": "Up"}
DONE = {"type": "Succeeded", "status": "True", "reason": "Done"}


def trial(serial=1, nodes="1:4", conditions=(DONE,), service="there", event="", refusal="", rests=True):
    """A timeline and its objects. Every name, time, UID and address follows from `serial`."""
    namespace, name, time = f"conformance-ab{serial:06}-000{serial}", f"train-{serial}", f"2026-01-0{serial}T00:00:00Z"

    def made(kind, name, number, event="ADDED", metadata=None, **rest):
        uid = f"{serial:08}-0000-0000-0000-{number:012}"
        metadata = {"name": name, "namespace": namespace, "uid": uid, "creationTimestamp": time} | (metadata or {})
        return {"type": "object", "t": 1, "event": event, "object": {"kind": kind, "metadata": metadata, **rest}}

    env = [{"name": "PET_NNODES", "value": nodes}, {"name": "MASTER", "value": f"{name}-0.{namespace}.svc"}]
    spec = {
        "containers": [{"name": "main", "env": env[:: (-1) ** serial]}],
        "volumes": [{"name": f"kube-api-access-{serial}"}],
    }
    objects = [
        made("Toy", name, 1, spec={"size": 1, "suspend": False}),
        made("Pod", f"{name}-w-x{serial}", 2, metadata={"generateName": f"{name}-w-"}, spec=spec),
        made(
            "Service",
            name,
            3,
            metadata={"labels": {"key": f"{serial}" * 40, "run": f"ab{serial:06}"}},
            spec={"clusterIP": f"10.96.0.{serial}"},
        ),
        made(
            "Toy",
            name,
            1,
            "MODIFIED",
            spec={"size": 1, "suspend": False},
            status={"startTime": time, "conditions": list(conditions)},
        ),
    ]
    objects += [objects[2] | {"event": "DELETED"}] * (service == "deleted")
    about = {"involvedObject": {"kind": "Toy"}, "source": {"component": "toy"}, "type": "Warning", "reason": "Odd"}
    objects += [made("Event", "e", 4, message=f"{event} {name}", **about)] * bool(event)
    manifest = {"kind": "Toy", "metadata": {"name": name}, "spec": {"size": 1}}
    timeline = [
        {"type": "header", "t": 0, "format": 1, "namespace": namespace, "plan": {"dialect": {}, "case": {"steps": []}}},
        {
            "type": "submitted",
            "t": 0,
            "job": "main",
            "manifests": [manifest],
            "uid": objects[0]["object"]["metadata"]["uid"],
        },
        *objects,
        {"type": "action", "t": 2, "step": 1, "text": "scale it"},
        {"type": "landed", "t": 2, "step": 1} | ({"rejected": f"{name}: {refusal}"} if refusal else {}),
    ]
    return timeline, objects + [{"type": "rest", "t": 3}] * rests


def samples(*trials, cases=("a",)):
    return {("toy", case): Sampled("d", [account(*each) for each in trials]) for case in cases}


def told(before, after):
    return [sentence(each) for each in differences(findings(learn(Snapshot({}), before), after))]


def folder_of(path, *trials):
    for number, entries in enumerate(trials):
        (path / f"evidence/{number}").mkdir(parents=True)
        for name, lines in zip(("timeline.jsonl", "objects.jsonl"), entries, strict=False):
            (path / f"evidence/{number}" / name).write_text("".join(json.dumps(each) + "\n" for each in lines))
    listed = [Trial(verdict="pass", message="", evidence=f"evidence/{number}") for number in range(len(trials))]
    return saved(path, run(result(trials=listed)))


def test_two_trials_of_one_build_have_one_account():
    assert account(*trial(1)) == account(*trial(2))
    assert account(*trial()).sections["Toy <job>"] == {"spec.suspend": "false"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"nodes": "4:1"}, "Pod <job>-w-*, as made: spec.containers[main].env[PET_NNODES] was `1:4`, is `4:1`"),
        ({"service": "deleted"}, "Service <job>, at the end: it was there, is deleted"),
        (
            {"conditions": [RUNNING, DONE]},
            "Toy <job>, at the end: status.conditions[Running] was not set, is `True: Up`",
        ),
        ({"event": "pod 3 of"}, "New: Warning event Odd on the Toy: pod N of <job>"),
        ({"refusal": "no"}, "admission: refusal of step 1 (scale it) was not set, is `<job>: no`"),
    ],
)
def test_a_change_is_told_in_words(change, words):
    assert words in told(samples(trial(1), cases="abc"), samples(trial(2, **change), cases="abc"))


@pytest.mark.parametrize(
    ("closed_at", "expected"), [(1.5, []), (5, ["Service <job>, after step 0: it was there, is deleted"])]
)
def test_a_window_that_ends_in_stillness_is_compared_too(closed_at, expected):
    def watched(**more):
        timeline, objects = trial(rests=False, **more)
        return samples(([*timeline, {"type": "close", "t": closed_at, "step": 0}], objects))

    assert told(watched(), watched(service="deleted")) == expected


def test_the_harnesss_own_program_is_masked():
    container = workload.container("main", "busybox", ["wait"])
    assert Masks({"x": "x"}).fields(container)["command"] == '["sh", "-c", "<workload>", "main"]'


def test_what_a_race_decides_is_no_difference():
    passed_through = trial(conditions=[RUNNING | {"status": "False"}, DONE])
    assert account(*passed_through).sections == account(*trial()).sections
    assert told(samples(trial()), samples(trial(service="deleted", rests=False))) == []
    assert told(samples(trial(), trial(nodes="2")), samples(trial(nodes="2"))) == []
    assert told(samples(trial()), samples(trial(nodes="2"), trial())) == []


def test_tolerations_that_an_update_shuffles_are_no_difference_but_a_lost_one_is():
    def updated(*keys):
        timeline, objects = trial()
        pod = objects[1]["object"]
        pod["spec"]["tolerations"] = [{"key": "old"}]
        later = pod | {"spec": pod["spec"] | {"tolerations": [{"key": each} for each in keys]}}
        return samples((timeline, [*objects[:-1], objects[1] | {"object": later}, objects[-1]]))

    assert told(updated("old", "a", "b"), updated("b", "old", "a")) == []
    assert told(updated("old", "a", "b"), updated("a", "old")) == [
        "Pod <job>-w-*, at the end: spec.tolerations[2].key was `b`, is not set"
    ]


def test_a_race_that_several_cases_showed_excuses_a_few_others_and_not_many():
    racy = trial(nodes="2", service="deleted")
    before = samples(trial(), racy, cases="yz") | samples(trial(), cases="abcdefg")
    assert told(before, samples(racy, cases="abcdef")) == ["Service <job>, at the end: it was there, is deleted"]
    assert len(told(before, samples(racy, cases="abcdefg"))) == 2


@pytest.mark.parametrize(("showing", "count"), [(["y", "z"], 0), (["y [code=1]", "y [code=2]"], 1)])
def test_one_case_teaches_no_race_however_many_values_it_has(showing, count):
    before = samples(trial(), trial(nodes="2"), cases=showing) | samples(trial())
    assert len(told(before, samples(trial(nodes="2")))) == count


def test_a_race_over_a_condition_is_one_race_whatever_the_message():
    def left_with(message, reason="Again"):
        return trial(conditions=[{"type": "Restarting", "status": "True", "reason": reason, "message": message}, DONE])

    shown = samples(trial(), left_with("a worker failed"), cases="y") | samples(trial(), left_with("a PS"), cases="z")

    def ending(before, after):
        return [each for each in told(shown | samples(before, cases="abc"), samples(after, cases="abc")) if END in each]

    assert ending(left_with("the leader failed"), trial()) == []
    assert len(ending(left_with("the leader failed", "Other"), trial())) == 1
    assert len(ending(left_with("the leader failed"), left_with("reworded"))) == 1


@pytest.mark.parametrize(("cases", "count"), [("ab", 0), ("abc", 1)])
def test_a_status_differs_only_if_several_cases_agree(cases, count):
    before = samples(trial(conditions=[RUNNING, DONE]), cases="abcd")
    assert (
        len(told(before, samples(trial(), cases=cases) | samples(trial(conditions=[RUNNING, DONE]), cases="d")))
        == count
    )


@pytest.mark.parametrize(("cases", "count"), [("ab", 0), ("abc", 1)])
def test_a_race_may_have_a_value_that_the_repeats_missed(cases, count):
    before = samples(trial(), trial(nodes="2"), cases="abc")
    assert len(told(before, samples(trial(nodes="3"), cases=cases))) == count


@pytest.mark.parametrize(("verdict", "has_ending"), [("pass", True), ("fail", False)])
def test_a_trial_that_failed_has_no_ending(tmp_path, verdict, has_ending):
    folder = folder_of(tmp_path / "a", trial())
    trials = [(key, each.model_copy(update={"verdict": verdict})) for key, each in trials_of(read_run(folder).results)]
    [sampled] = add_samples({}, folder, trials).values()
    assert (END in sampled.accounts[0].sections) is has_ending


def test_a_false_alarm_is_accepted_as_a_race():
    snapshot = learn(learn(Snapshot({}), samples(trial())), samples(trial(nodes="2")), as_races=True)
    assert findings(snapshot, samples(trial())) == findings(snapshot, samples(trial(nodes="2"))) == []


def test_an_event_that_a_busy_run_may_have_lost_is_not_new():
    assert told(samples(trial(), cases="ab"), samples(trial(event="x"), cases="ab")) == []
    variants = ["a [code=1]", "a [code=2]", "b"]
    assert told(samples(trial(), cases=variants), samples(trial(event="x"), cases=variants)) == []
    before = samples(trial(event="x"), cases="abcd")
    assert told(before, samples(trial(event="y"), cases="abc")) == []
    assert told(before, samples(trial(event="y"), cases="abcd")) == ["New: Warning event Odd on the Toy: y <job>"]


def test_an_event_is_gone_only_if_it_was_a_rule():
    assert told(samples(trial(event="x")), samples(trial())) == []
    assert told(samples(trial(event="x"), cases="abcde"), samples(trial())) == [
        "Gone: Warning event Odd on the Toy: x <job>"
    ]


def test_a_case_that_has_changed_is_not_compared():
    assert told(samples(trial()), {("toy", "a"): Sampled("other", [account(*trial(nodes="2", event="x"))])}) == []


def test_accepting_keeps_known_races_and_the_ending_of_a_restless_trial():
    snapshot = learn(Snapshot({}), samples(trial(), trial(service="deleted")))
    learn(snapshot, samples(trial(nodes="2")))
    learn(snapshot, samples(trial(nodes="2", rests=False)))
    assert snapshot.cases["toy", "a"].sections[END]["Service <job>"] == {"there", "deleted"}
    assert findings(snapshot, samples(trial(nodes="2"))) == []
    assert findings(snapshot, samples(trial()))


@pytest.mark.parametrize("seed", range(10))
def test_the_file_gives_back_what_was_written(tmp_path, seed):
    draw = random.Random(seed)
    values = ["", "null", "1", "no", "a\nb", "é: #", "2026-01-01", "=", "<<"]

    def some_account():
        names = draw.sample(["Pod a", "Pod b", "Pod c", "Service a", END, "admission"], 4)
        fields = ({key: draw.choice(values[: draw.choice([1, 9])]) for key in draw.sample(values, 7)} for _ in names)
        return Account(dict(zip(names, fields, strict=True)), set(draw.sample(values, 2)))

    drawn = {
        (each, case): Sampled("012", [some_account() for _ in range(draw.randint(1, 2))])
        for each in "xy"
        for case in "abcdef"
    }
    write_snapshot(snapshot := learn(Snapshot({"node": "real"}), drawn), tmp_path / "s.yaml")
    assert read_snapshot(tmp_path / "s.yaml") == snapshot


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "make one from a run with --account"),
        (b"", "not a snapshot"),
        (b"\xff\xff", "not a snapshot"),
        (b"format: 2", "format 2 is unknown"),
        (b"format: 1\nknown: []", "not a snapshot: setting"),
        (b"a: &a [1]\nb: *a", "alias"),
        (b"format: 1\n<<<<<<< HEAD\n", "not a snapshot"),
        (b"format: 1\nsetting: {}\ndialects: {}\nsetting: {}", "setting.* twice"),
        (b"[" * 50, "nests too deep"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused(tmp_path, text, words):
    if text is not None:
        (tmp_path / "s.yaml").write_bytes(text)
    with pytest.raises(InputError, match=words):
        read_snapshot(tmp_path / "s.yaml")


def test_compare_tells_a_difference_and_keeps_its_exit_code(tmp_path):
    base, head = folder_of(tmp_path / "a", trial(1)), folder_of(tmp_path / "b", trial(2, nodes="4:1")[:1])
    compared = command("compare", base, head)
    assert (compared.exit_code, "was `1:4`, is `4:1`" in compared.output) == (0, True)
    assert "run both with --account" in compared.output


def test_snapshot_accepts_a_change_once(tmp_path):
    file, head = tmp_path / "s.yaml", folder_of(tmp_path / "b", trial(2, nodes="4:1"))
    command("snapshot", folder_of(tmp_path / "a", trial(1)), "--out", file)
    before = file.read_text().splitlines()
    assert "was `1:4`, is `4:1`" in command("snapshot", head, "--out", file).output
    assert len(set(file.read_text().splitlines()) - set(before)) == 1
    assert "0 differences accepted" in command("snapshot", head, "--out", file).output
    with pytest.raises(InputError, match="run it again with --account"):
        command("snapshot", folder_of(tmp_path / "c", trial()[:1]), "--out", file)


def checked(trials, nodes="4:1", case="ttl/a", **more):
    found = differences(findings(learn(Snapshot({}), samples(trial())), samples(*[trial(nodes=nodes)] * trials)))
    return run(result(case), snapshot=SnapshotCheck(path="s.yaml", compared=1, differences=found), **more)


def test_only_a_confirmed_difference_fails_the_gate(tmp_path):
    assert gate(checked(CONFIRMING - 1), None).exit_code == 0
    judged = publish(checked(CONFIRMING, nodes="PAYLOAD" + HOSTILE), tmp_path, None)
    assert (judged.exit_code, because(judged)) == (1, "1 difference from the snapshot")
    assert f"conformance snapshot {tmp_path} --out s.yaml" in terminal(judged)
    for name in ("index.html", "summary.md", "junit.xml"):
        text = (tmp_path / name).read_text()
        assert "PAYLOAD" in text
        assert "<script>document.title" not in text


def test_shards_keep_their_differences(tmp_path):
    whole = merge([Source(tmp_path, checked(1)), Source(tmp_path, checked(CONFIRMING, case="ttl/b"))])
    assert (whole.snapshot.compared, [each.confirmed for each in whole.snapshot.differences]) == (2, [True])


def test_a_secret_that_the_operator_made_is_hidden_wherever_it_recurs():
    secret = {"kind": "Secret", "data": {"id": base64.b64encode(b"made-up-value").decode()}}
    entries = [{"object": {"kind": "ConfigMap", "data": {"x": "made-up-value, from-the-case"}}}, {"object": secret}]
    clean = without_credentials(entries, Redactor(["from-the-case"]))
    assert [each["object"]["data"] for each in clean] == [{"x": "[redacted], [redacted]"}, {"id": "[redacted]"}]
