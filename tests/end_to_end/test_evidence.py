"""What a run folder keeps, and what it never holds."""

import base64
import json
from pathlib import Path

import bake_operator
import pytest
from end_to_end.test_own_operator import DIALECT
from report.samples import unpacked

pytestmark = pytest.mark.cluster

# It logs every job. Once, it takes back the end of a job named `fickle`; only after that does `poison` crash it.
OPERATOR = """
import json, os, sys, time
from contextlib import suppress
from bake_operator import MERGE_PATCH, Api, ApiError, reconcile

api, mark = Api(sys.argv[1]), sys.argv[2]
watch = api.open("GET", "/api/v1/pods", query={"watch": "true"})  # the sign that it has started
while True:
    with suppress(ApiError):
        pods = api.get("/api/v1/pods")["items"]
        for job in api.get("/apis/kitchen.example/v1/bakejobs")["items"]:
            name, namespace = job["metadata"]["name"], job["metadata"]["namespace"]
            print("baking", json.dumps(job), flush=True)
            if name == "fickle" and not os.path.exists(mark):
                for stage in ("Done", "Baking"):
                    path = f"/apis/kitchen.example/v1/namespaces/{namespace}/bakejobs/{name}"
                    api.call("PATCH", path, {"status": {"stage": stage}}, content_type=MERGE_PATCH)
                open(mark, "w").close()
            elif name != "poison" or os.path.exists(mark):
                reconcile(api, job, pods)
    time.sleep(0.3)
"""
TOKEN, PASSWORD, STORED = "hf_madeUpValue123456", "made Up{1} $Value", "madeUpInASecret99"
LEAKS = ["madeUp", "Up{1}", base64.b64encode(STORED.encode()).decode()[:20]]


@pytest.fixture
def flags(conformance):
    folder = conformance.folder
    process = {"name": "bake", "command": ["${python}", str(folder / "bake.py")], "objects": [bake_operator.CRD]}
    process["args"] = ["${kubeconfig}", str(folder / "mark")]
    process["env"] = {"PYTHONPATH": str(Path(bake_operator.__file__).parent)}
    (folder / "bake.py").write_text(OPERATOR)
    (folder / "bakejob.yaml").write_text(DIALECT)
    (folder / "bake.yaml").write_text(json.dumps({"name": "b", "dialects": ["./bakejob.yaml"], "processes": [process]}))
    return ["--operator", "bake.yaml", "--cases", folder / "cases"]


def verdicts(run):
    return {each["case"]: (each["verdict"], each["message"]) for each in run["results"]}


def leaks(folder):
    texts = {path: path.read_text() for path in folder.rglob("*") if path.is_file()}
    texts |= {path: texts[path] + unpacked(path) for path in folder.glob("index.html")}
    return [(path, leak) for path, text in texts.items() for leak in LEAKS if leak in text]


def test_an_invariant_broken_before_a_crash_stays_broken(conformance, flags):
    steps = "steps: [{never: {job: Failed}, for: 3s}]"
    conformance.case("guilty", steps, "{name: poison, roles: {leader: {}}}")
    conformance.case("fickle", steps, "{name: fickle, roles: {leader: {}}}")
    live = verdicts(conformance.run(*flags).report)
    assert (live["guilty"][0], live["fickle"][0]) == ("fail", "pass"), conformance.text
    verdict, message = live["invariant/terminal-state-is-final"]
    assert (verdict, "attempt-1" in message) == ("fail", True)
    assert verdicts(json.loads(conformance("judge", conformance.out, "--json").text)) == live
    conformance("report", conformance.out, "--out", "copy")
    assert verdicts(json.loads(conformance("judge", "copy", "--json").text)) == live


def test_no_credential_reaches_the_folder_of_a_killed_or_a_finished_run(conformance, flags):
    role = {"env": {"HF_TOKEN": TOKEN, "DB_PASSWORD": PASSWORD, "COPY": PASSWORD}, "print": f"I read {TOKEN}"}
    job = json.dumps({"roles": {"leader": role}})
    claims = f"{{pod: leader, env: {{HF_TOKEN: {TOKEN}}}, log: read hf_, where: \"env.HF_TOKEN.endsWith('456')\"}}"
    conformance.case("holds", f"steps: [{{eventually: {claims}}}]", job)
    conformance.case("differs", "steps: [{eventually: {pod: leader, env: {HF_TOKEN: madeUpToo}}, within: 2s}]", job)
    container = {"name": "oven", "image": "x", "args": [STORED], "env": [{"name": "MAX_TOKENS", "value": "512"}]}
    spec = {"ovens": 1, "recipe": {"spec": {"restartPolicy": "Never", "containers": [container]}}, "note": STORED}
    objects = [
        {"apiVersion": "v1", "kind": "Secret", "data": {"a": base64.b64encode(STORED.encode()).decode()}},
        {"apiVersion": "kitchen.example/v1", "kind": "BakeJob", "spec": spec},
    ]
    manifest = "\n---\n".join(json.dumps(each | {"metadata": {"name": "own"}}) for each in objects)
    (conformance.folder / "job.yaml").write_text(manifest)
    steps = "steps: [{eventually: {pod: leader, env: {MAX_TOKENS: '512'}}}, {never: {job: Failed}, for: 3s}]"
    conformance.case("own", f"manifest: ../job.yaml\nworkload: scripted\n{steps}", job=None)

    conformance.start("run", *flags, "--out", conformance.out, "--", "-n2")
    conformance.await_timeline('"type":"end"', "holds")
    conformance.await_timeline('"kind":"Pod"', "own")
    conformance.process.kill()
    conformance.finish()
    assert '"note": "[redacted]"' in (conformance.out / "logs/operator.log").read_text()
    assert leaks(conformance.out) == []

    done = conformance.run(*flags)
    assert done.verdicts == {"holds": "pass", "differs": "fail", "own": "pass"}, done.text
    assert (leaks(conformance.out), [leak for leak in LEAKS if leak in done.text]) == ([], [])
    assert verdicts(json.loads(conformance("judge", conformance.out, "--json").text)) == verdicts(done.report)
