import json
import random
import re

from report.samples import recorded, result, run, unpacked

from conformance.gate.standing import gate
from conformance.report.evidence import Sheet
from conformance.report.html import page
from conformance.report.publish import publish
from conformance.spec.claims import claims


def test_a_thousand_failures_with_noisy_logs_stay_under_10_mb(tmp_path):
    real = recorded(out := tmp_path / "out")
    timeline, noise = next(out.rglob("timeline.jsonl")), random.Random(0)
    entries = [json.loads(line) for line in timeline.read_text().splitlines()]
    for entry in entries:
        entry |= {"text": noise.randbytes(32 * 1024).hex()} if entry["type"] == "log" else {}
    timeline.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    timeline.with_name("job.yaml").write_text(noise.randbytes(4 * 1024).hex())
    real.results = [real.results[0].model_copy(update={"dialect": f"api{n}"}) for n in range(1000)]

    (out / "index.html").write_text(page([Sheet(gate(real, None, folder=out))], out))

    assert (out / "index.html").stat().st_size < 10_000_000
    panels = unpacked(out / "index.html")
    assert panels.count("<h3>Seen</h3>") == 1000
    assert panels.count('class="timeline"') > 100
    assert panels.count('class="timeline"') + panels.count("The evidence is left out") == 1000


def test_a_flaky_result_shows_a_timeline_of_each_outcome(tmp_path):
    real = recorded(out := tmp_path / "out")
    subject = real.results[0]
    subject.verdict = "flaky"
    for repeat, verdict in ((2, "fail"), (3, "pass")):
        subject.trials.append(subject.trials[0].model_copy(update={"repeat": repeat, "verdict": verdict}))
    publish(real, out, None)
    assert re.findall(r"<h3>Timeline <[^>]*>([^<]*)", unpacked(out / "index.html")) == [
        "repeat 1: fail",
        "repeat 3: pass",
    ]


def test_a_broken_invariant_links_to_the_case_that_exposed_it(tmp_path):
    real = recorded(out := tmp_path / "out")
    exposer = real.results[0]
    real.results = [result("invariant/no-hot-loop", "fail", exposed_by=[exposer.case], trials=exposer.trials)]
    publish(real, out, None)
    panel = unpacked(out / "index.html")
    assert f'href="#{exposer.case}@job"' in panel
    assert 'class="timeline"' in panel


def test_the_page_has_provisional_failures_and_the_keys_that_would_unlock_cases(tmp_path):
    made = run(result(), result("elastic/empty-settings-are-no-settings", "fail", "pytorchjob"))
    made.locked = {"mine": {"a/b": [key := next(iter(claims()))]}}
    text = page([Sheet(gate(made, None, folder=tmp_path))], tmp_path)
    for words in ("You may merge.", "Provisional: 1 failure from 1 cause", f"{key}</code> unlocks"):
        assert words in text
