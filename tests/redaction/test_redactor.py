import base64
import io
import json
from urllib.parse import quote

import pytest
import trustme
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance import bundled
from conformance.redaction.redactor import Redactor, copy_redacted
from conformance.redaction.shapes import credentials_in
from conformance.report.text import redact

VALUE = "made Up{1} Value"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def hidden(value):
    return Redactor(credentials_in(value, in_text=True)).json(value)


@pytest.mark.parametrize(
    "holder",
    [
        *({"env": {name: VALUE}} for name in ("HF_TOKEN", "MY_SECRET", "PGPASSWORD", "WANDB_KEY", "DB_PASSWORD_PROD")),
        {"env": [{"name": "apiKey", "value": VALUE}]},
        {"kind": "Secret", "data": {"any": encoded(VALUE)}},
        {"kind": "Secret", "stringData": {"any": VALUE}},
        {"args": ["--hub-token", VALUE]},
        {"args": [f"export HF_TOKEN='{VALUE}'; train"]},
        {"where": f"env['HF_TOKEN'] == '{VALUE}'"},
        {"last-applied-configuration": json.dumps({"kind": "Secret", "data": {"any": encoded(VALUE)}})},
    ],
    ids=str,
)
def test_a_credential_is_found_anywhere_and_hidden_where_it_recurs(holder):
    clean = hidden({"any": [{"depth": holder}], "text": f"I read {VALUE} and {encoded(VALUE)}."})
    assert clean["text"] == "I read [redacted] and [redacted]."
    assert not any(part in json.dumps(clean) for part in ("made", "Up{1}", "Value", encoded(VALUE)[:8]))


@pytest.mark.parametrize(
    "harmless",
    [
        {
            "env": {
                "TOKENIZERS_PARALLELISM": "false",
                "MAX_TOKENS": "512",
                "TOKENIZER": "bert-base",
                "USE_TOKEN": "true",
            }
        },
        {"env": [{"name": "PASSWORD_FILE", "value": "/etc/password"}, {"name": "PWD", "value": "/workspace"}]},
        {"env": [{"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "hub-login", "key": "token"}}}]},
        {"secret": {"secretName": "hub-login"}, "automountServiceAccountToken": False, "topologyKey": "zone-label"},
        {"args": ["--max-tokens", "512000", "--use-token", "--verbose", "MAX_TOKENS=512 train"]},
        {"where": "env.HF_TOKEN==env.HUB_TOKEN && env.MAX_TOKENS == '512'"},
    ],
    ids=str,
)
def test_names_that_only_look_secret_change_nothing(harmless):
    assert hidden(harmless) == harmless


def test_a_common_word_as_a_password_leaves_what_things_are_called():
    job = {"apiVersion": "kubeflow.org/v1", "metadata": {"name": "kubeflow-job"}, "env": {"DB_PASSWORD": "kubeflow"}}
    assert hidden(job) == job | {"env": {"DB_PASSWORD": "[redacted]"}}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("ab \"'\\$<&/é{", min_size=1, max_size=20), st.text("xy:", max_size=3))
def test_no_spelling_of_a_known_value_survives(middle, before):
    value = f"QQQQ{middle}ZZZZ"
    redactor = Redactor([value])
    go = json.dumps(value, ensure_ascii=False).replace("<", r"\u003c").replace("&", r"\u0026")
    texts = [value, go, json.dumps(json.dumps(value)), yaml.safe_dump(value, allow_unicode=True), quote(value, safe="")]
    for text in [*texts, value.replace("$", "$$")]:
        assert "QQQQ" not in redactor.text(text)
    assert len(redactor.text(encoded(before + value + "!")).replace("[redacted]", "")) <= 12


def test_no_shipped_case_or_pinned_step_looks_like_a_credential():
    for path in [*bundled.CASES.rglob("*.yaml"), *bundled.CASES.parent.glob("fixtures/baselines/*.yaml")]:
        assert redact(text := path.read_text()) == text, path


def test_output_is_redacted_however_it_is_cut_up(tmp_path):
    class Trickle(io.BytesIO):
        def read1(self):
            return self.read(7)

    key = trustme.CA().private_key_pem.bytes()
    copy_redacted(Trickle(b"\xff token=abcdefghijkl\n" + key + b"last"), (tmp_path / "log").open("wb"))
    lines = (tmp_path / "log").read_bytes().split(b"\n")
    assert (lines[0], lines[-1]) == (b"\xff token=[redacted]", b"last")
    assert set(lines[2:-2]) == {b"[redacted]"}
