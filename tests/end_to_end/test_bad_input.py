import json
import socket

import pytest


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--case", "ttl/deleted-after-sucess"], "did you mean 'ttl/deleted-after-success'"),
        (["--dialect", "pytorch"], "did you mean 'pytorchjob'"),
        (["--shard", "3/2"], "I from 1 to N"),
        (["--case", "ttl/zero-deletes-at-once", "--shard", "2/2"], "is empty"),
        (["--cases", "nowhere"], "no such file or folder"),
        (["--cases", "."], "no cases here"),
        (["--node-image", "x"], "needs --cluster kind"),
        (["--baseline", "missing.yaml"], "no such file"),
        (["ttl"], "--case GLOB"),
    ],
)
def test_bad_usage_exits_2_with_one_message(conformance, arguments, words):
    done = conformance.run(*arguments)
    assert (done.code, len(done.text.splitlines())) == (2, 1), done.text
    assert words in done.text


def test_an_invalid_case_stops_the_run_before_any_cluster(conformance):
    cases = conformance.case("typo", "steps:\n  - eventualy: {job: Succeeded}\n")
    for done in (conformance.run("--cases", cases), conformance("lint", cases)):
        assert done.code == 2
        assert done.text == f"error: {cases}/typo.yaml:6: unknown key 'eventualy'; did you mean 'eventually'?\n"


def test_lint_of_many_files_knows_their_dialects_and_checks_and_lists_errors_in_order(conformance):
    good = "dialects: [mine]\nsteps:\n  - eventually: {check: fine}\n"
    for number in range(250):
        cases = conformance.case(f"{number:03}", good.replace("fine", "fin") if number % 100 == 7 else good)
    (cases / "zz.yaml").write_text("name: mine\nextends: pytorchjob\n")
    (cases / "conftest.py").write_text("from conformance.api import check\ncheck('fine')(lambda job: True)\n")
    done = conformance("lint", cases)
    errors = [f"{cases}/{name}.yaml:7: unknown check 'fin'; did you mean 'fine'?" for name in ("007", "107", "207")]
    assert (done.code, done.text.removeprefix("error: ").splitlines()) == (2, errors)


def test_a_missing_docker_exits_3(conformance):
    done = conformance.run("--cluster", "kind", env={"PATH": str(conformance.folder)})
    assert (done.code, "Docker" in done.text) == (3, True), done.text
    assert not done.report["complete"]


def test_an_unreachable_cluster_exits_3(conformance):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{closed.getsockname()[1]}"
        config = {
            "clusters": [{"name": "c", "cluster": {"server": server}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "users": [{"name": "u", "user": {"token": "t"}}],
        }
        (conformance.folder / "config").write_text(json.dumps(config))
        done = conformance.run("--context", "c", "--kubeconfig", "config")
    assert (done.code, server in done.text) == (3, True), done.text


def test_a_folder_of_the_users_is_not_emptied(conformance):
    (conformance.out / "logs").mkdir(parents=True)
    (conformance.out / "logs" / "mine.txt").write_text("keep")
    assert conformance.run().code == 2
    assert (conformance.out / "logs" / "mine.txt").read_text() == "keep"


def test_list_has_the_fixed_ids_and_every_dialect(conformance):
    cases = {each["case"]: each["level"] for each in json.loads(conformance("list", "--json").text)}
    assert cases.items() >= {
        ("ttl/deleted-after-success", "core"),
        ("exit-code/permanent-code-fails-job", "core"),
        ("restart/restarting-makes-progress", "core"),
        ("restart/on-failure-replaces-failed-pod", "advisory"),
        ("logs/kept-after-backoff-limit", "extended"),
        ("logs/kept-after-deadline", "extended"),
        ("discovery/primary-pod-logs", "extended"),
    }
    assert len({each["dialect"] for each in json.loads(conformance("list", "--dialects", "--json").text)}) == 14
