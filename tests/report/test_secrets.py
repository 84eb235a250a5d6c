import base64
import json

import pytest
import trustme
from report.samples import recorded, terminal, unpacked

from conformance.judge.replay import judge_file
from conformance.report.publish import publish
from conformance.report.text import redact

CANARY = "c4nary-9f8e7d6c5b4a"
ENCODED = base64.b64encode(CANARY.encode()).decode()
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": {"anything": ENCODED}}


@pytest.mark.parametrize(
    "text",
    [
        f"Authorization: Bearer {CANARY}",
        f'headers={{"Authorization":["Basic {CANARY}"]}}',
        f"curl -H 'bearer {CANARY}'",
        f"got eyJhbGciOiJSUzI1NiJ9.eyJ{CANARY}.c2ln from the file",
        f"users:\n- user:\n    token: {CANARY}\n",
        f"    client-key-data: {CANARY}",
        json.dumps(json.dumps({"token": CANARY})),
        f"İ --token={CANARY} --v=2",
        f"client_secret={CANARY}",
        f"AWS_SECRET_ACCESS_KEY={CANARY}",
        f"https://user:{CANARY}@example.org/x",
        f"env:\n- name: HF_TOKEN\n  value: {CANARY}\n",
        f"env: [{{name: DB_PASSWORD, value: {CANARY}}}]",
        f"data:\n  a: {CANARY}\nkind: Secret\n",
        f"- apply:\n    kind: Secret\n    stringData:\n      a: |\n        one\n\n        {CANARY}\n",
        f"- apply: {{kind: Secret, stringData: {{a: {CANARY}}}}}",
        json.dumps({"kind": "Secret", "stringData": {"a": "}", "b": CANARY}}),
        json.dumps(json.dumps({"kind": "Secret", "data": {"a": CANARY}})),
        f"-----BEGIN OPENSSH PRIVATE KEY-----\n{CANARY}\n",
    ],
)
def test_credentials_are_hidden_once_and_lines_keep_their_numbers(text):
    clean = redact(text)
    assert CANARY not in clean
    assert clean.count("\n") == text.count("\n")
    assert redact(clean) == clean


def test_a_real_private_key_is_hidden_in_every_encoding():
    pem = trustme.CA().private_key_pem.bytes().decode()
    line = pem.split("\n")[1]
    assert line not in redact(pem) + redact(json.dumps({"msg": pem}))
    assert redact(f"key: {base64.b64encode(pem.encode()).decode()}") == "key: [redacted]"
    assert redact(f"before\n{pem}after").split("\n")[:: len(pem.split("\n"))] == ["before", "after"]


@pytest.mark.parametrize(
    "text",
    [
        "automountServiceAccountToken: false",
        "the bearer token expired",
        'secret "job-ssh" not found',
        "failed to fetch token: connection refused",
        "kind: ConfigMap\ndata:\n  hostfile: worker-0 slots=1\n",
        "conformance run --operator training-operator@v1.9.4 --case ttl/*",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_nothing_in_the_run_folder_holds_a_secret(tmp_path):
    real = recorded(out := tmp_path / "out")
    subject, timeline = real.results[0], next(out.rglob("timeline.jsonl"))
    entries = [json.loads(line) for line in timeline.read_text().splitlines()]
    next(entry for entry in entries if entry["type"] == "submitted")["manifests"].append(SECRET)
    next(entry for entry in entries if entry.get("text") and entry["type"] == "log")["text"] += f"I read {CANARY}\n"
    timeline.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    with timeline.with_name("job.yaml").open("a") as manifest:
        manifest.write(f"---\n{json.dumps(SECRET)}\n")
    (out / "logs").mkdir(exist_ok=True)
    (out / "logs/operator.log").write_text(f"{entries[0]['namespace']} sent Bearer 0ther-t0ken and {ENCODED}\n")
    subject.seen = subject.message = f"the log ends {CANARY}"
    real.problems = ["a crash: password=0ther-t0ken"]
    verdict = judge_file(timeline)[1]

    printed = terminal(publish(real, out, None))

    shown = unpacked(out / "index.html")
    everything = printed + shown + "".join(path.read_text() for path in out.rglob("*") if path.is_file())
    assert [secret for secret in (CANARY, ENCODED, "0ther-t0ken") if secret in everything] == []
    assert "I read [redacted]" in shown
    assert "sent Bearer [redacted]" in shown
    assert judge_file(timeline)[1] == verdict
